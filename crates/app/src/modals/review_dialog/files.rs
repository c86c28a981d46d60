//! The list of files with ticks, for an undo or a commit.

use autopilot_model::call::exact;
use autopilot_model::modals::review_dialog::{FileChoice, Message};
use autopilot_model::words;
use autopilot_protocol::review::FileChange;
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, LazyRow, List, column, list, text};

use super::parts::{failure, say, waiting, warning, well};
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::views::changes::file_label;
use crate::widgets::tick_row;

/// Half a row shows that there are more.
const ROWS_SHOWN: f32 = 6.5;

/// `if_none` is what to say where there is no file.
pub(super) fn parts<'a>(choice: &'a FileChoice, if_none: &str, look: Look) -> Vec<Element<'a, Message>> {
    let changes = match &choice.changes {
        None => return vec![waiting("Looking at the files…", look)],
        Some(Err(error)) => return vec![failure(error, look)],
        Some(Ok(changes)) => changes,
    };
    let mut parts = Vec::from_iter(changes.remark.as_deref().map(|remark| warning(&plain(remark), look)));
    let count = changes.files.len();
    if count == 0 {
        parts.push(say(if_none, look));
        return parts;
    }
    if !changes.unrelated.is_empty() {
        let files = words::count(changes.unrelated.len() as u64, "file");
        parts.push(say(
            format!("{files} started with no tick, since the changes there may not all be this task's."),
            look,
        ));
    }
    let rows = List::from_fn(count, move |index| {
        LazyRow::new((&changes.files[index], index, choice.ticks[index], look), file)
    });
    let height = (count as f32).min(ROWS_SHOWN) * look.target(size::CONTROL);
    let all = (count > 1).then(|| {
        let words = format!(
            "{} of {}",
            words::grouped(choice.chosen().count() as u64),
            words::count(count as u64, "file")
        );
        tick_row("All files", choice.has_all(), Message::ToggleAllFiles, look)
            .child(text(words, look.theme.metadata()))
    });
    let files = column().height(height).child(list(Id::new("files to choose"), rows.take_keys()));
    parts.push(well(look).key("files").padding(Edges::all(space::XS)).children(all).child(files));
    parts
}

fn file((change, index, is_ticked, look): (&FileChange, usize, bool, Look)) -> Element<'static, Message> {
    tick_row(
        format!("Include {}", exact::one_line(&change.path)),
        is_ticked,
        Message::ToggleFile(index),
        look,
    )
    .child(file_label(change, !is_ticked, look.theme))
}
