//! Which files an undo or a commit takes.

use std::collections::BTreeSet;

use autopilot_hub_core::review::{checkpoints, looks};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::ListPaths;
use autopilot_protocol::review::Span;

use super::TaskReview;

pub(super) async fn changed_in(review: &TaskReview, spans: Vec<Span>) -> Result<BTreeSet<String>> {
    let mut paths = BTreeSet::new();
    for span in spans.into_iter().filter(|span| span.from != span.to) {
        paths.extend(review.ask(ListPaths(span)).await?);
    }
    Ok(paths)
}

/// Those of the `changed` files that are `named`, or lie in a folder that is.
pub(super) fn among(changed: &BTreeSet<String>, named: &[String]) -> Result<Vec<String>> {
    let mut chosen = BTreeSet::new();
    for name in named {
        let name = name.strip_prefix("./").unwrap_or(name);
        let folder = format!("{}/", name.trim_end_matches('/'));
        let within = changed.range(folder.clone()..).take_while(|path| path.starts_with(&folder));
        // A file that has taken a folder's place is chosen by itself.
        let found: Vec<_> = changed.get(name).map_or_else(|| within.collect(), |path| vec![path]);
        if found.is_empty() {
            return Err(Error::Unusable(format!(
                "Nothing was changed, since {name:?} is not among the changes. Paths start at the top of the checkout."
            )));
        }
        chosen.extend(found.into_iter().cloned());
    }
    Ok(chosen.into_iter().collect())
}

/// Who changed which files of a shared checkout.
pub(super) struct Authorship {
    /// The paths that changed during the task's turns.
    pub own: BTreeSet<String>,
    /// Those of them that hold changes from before or between the turns too, or from a turn that it did not have to itself.
    pub doubtful: BTreeSet<String>,
}

/// `None` if a checkpoint is missing.
pub(super) async fn authorship(review: &TaskReview) -> Result<Option<Authorship>> {
    let read = review.read(|db, task| {
        let is_known = looks::base_caveat(db, task)?.is_none();
        Ok((
            checkpoints::paths_since(db, task.number, 1)?.filter(|_| is_known),
            checkpoints::since(db, task.number, 1)?,
        ))
    });
    let (Some(own), records) = read.await? else { return Ok(None) };
    let mut spans = Vec::new();
    for (_, record) in records {
        if !record.others.is_empty() || record.coverage.caveat().is_some() {
            spans.extend(record.span());
        }
        spans.extend(record.previous.zip(record.before).map(|(from, before)| Span { from, to: before.tree }));
    }
    let doubtful = &changed_in(review, spans).await? & &own;
    Ok(Some(Authorship { own, doubtful }))
}
