//! Places comments on their lines, wherever those have moved.

use std::collections::HashMap;

use autopilot_hub_core::review::comments::{self, StoredComment};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::{FollowLines, Keep, LinePlace};
use autopilot_protocol::review::{Comment, NewComment, Span};
use autopilot_text::plain::first_characters;

use super::TaskReview;
use super::content::file_content;

/// In characters.
const QUOTE_LENGTH: usize = 300;

pub(crate) async fn add(review: &TaskReview, comment: NewComment) -> Result<()> {
    let NewComment { span, path, side, line, text } = comment;
    let place = LinePlace { tree: span.tree(side).clone(), path, line };
    if quote(&file_content(review, &place.tree, &place.path).await?, line).is_none() {
        return Err(Error::Unusable(format!("{:?} has no line {line}.", place.path)));
    }
    review.ask(Keep(vec![place.tree.clone()])).await?;
    review.write(move |tx, task| comments::add(tx, task, &StoredComment { place, side, text })).await
}

/// All of the task's comments, as they lie in `span`.
pub(crate) async fn placed(review: &TaskReview, span: &Span) -> Result<Vec<Comment>> {
    let stored = review.read(|db, task| comments::all(db, task.number)).await?;
    if stored.is_empty() {
        return Ok(Vec::new());
    }
    let lines = stored.iter().map(|(_, comment)| (comment.place.clone(), span.tree(comment.side).clone()));
    let places = review.ask(FollowLines(lines.collect())).await?;
    let mut contents = HashMap::new();
    let mut placed = Vec::new();
    for ((id, StoredComment { place, side, text }), now) in stored.into_iter().zip(places) {
        let file = (place.tree, place.path);
        if !contents.contains_key(&file) {
            contents.insert(file.clone(), file_content(review, &file.0, &file.1).await?);
        }
        let quote = quote(&contents[&file], place.line).unwrap_or_default();
        let (path, line) = now.map_or((file.1, None), |now| (now.path, Some(now.line)));
        placed.push(Comment { id, text, path, side, line, quote });
    }
    Ok(placed)
}

fn quote(content: &[u8], line: u32) -> Option<String> {
    let line =
        content.split_inclusive(|byte| *byte == b'\n').nth(usize::try_from(line).ok()?.checked_sub(1)?)?;
    Some(first_characters(String::from_utf8_lossy(line).trim_end(), QUOTE_LENGTH).to_owned())
}
