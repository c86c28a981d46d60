//! Puts files back. Each undo first takes a checkpoint, from which it can be redone.

use autopilot_git::{name_some, overwrites};
use autopilot_hub_api::task_messages;
use autopilot_hub_core::review::undos::{self, Undo};
use autopilot_hub_core::{Caller, Error, Result, review, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{
    Keep, PlanHunkUndo, PlanUndo, Restore, Restored, Snapshot, TakeCheckpoint, UndoPlan, UndoStep,
};
use autopilot_protocol::review::{HunkRef, ObjectId, Span};
use autopilot_protocol::session::{Link, Origin};
use autopilot_protocol::task::TaskMessage;
use autopilot_text::redact::redact;

use super::{TaskReview, choice};

/// How many files the agent is told of by name.
const TOLD_FILES: usize = 200;

/// What an undo is to do.
struct Plan {
    label: String,
    turns: Vec<u64>,
    current: Snapshot,
    target: ObjectId,
    sources: Vec<Snapshot>,
}

pub(super) async fn snapshot(review: &TaskReview) -> Result<Snapshot> {
    Ok(review.ask(TakeCheckpoint { previous: None }).await?.snapshot)
}

/// It fails unless all of the files can be put back.
pub(super) async fn plan_whole(review: &TaskReview, plan: PlanUndo) -> Result<ObjectId> {
    match review.ask(plan).await? {
        UndoPlan { tree, conflicts } if conflicts.is_empty() => Ok(tree),
        UndoPlan { conflicts, .. } => {
            overwrites(&conflicts).map_err(|error| Error::Obstructed(error.to_string()))
        }
    }
}

pub(super) async fn turns(
    review: &TaskReview,
    caller: Caller,
    first: Option<u64>,
    paths: Option<Vec<String>>,
) -> Result<String> {
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let rewind = review.read(move |db, task| undos::rewind(db, task, first)).await?;
    let current = snapshot(review).await?;
    let plan = |paths| {
        plan_whole(review, PlanUndo { current: current.tree.clone(), steps: rewind.steps.clone(), paths })
    };
    let touched = || {
        let spans =
            rewind.steps.iter().map(|step| Span { from: step.before.tree.clone(), to: step.after.clone() });
        choice::changed_in(review, spans.collect())
    };
    let paths = match (paths, rewind.doubt()) {
        (Some(named), _) => Some(choice::among(&touched().await?, &named)?),
        (None, None) => None,
        (None, Some(doubt)) => {
            return Err(Error::Obstructed(format!(
                "Nothing was put back, since {doubt}, so some changes may not be the task's. Name the files to put back, of {}.",
                name_some(&Vec::from_iter(touched().await?))
            )));
        }
    };
    let target = plan(paths.clone()).await?;
    let is_whole = paths.is_none() || plan(None).await.is_ok_and(|whole| whole == target);
    let plan = Plan {
        label: if is_whole { rewind.label() } else { format!("part of {}", rewind.label()) },
        turns: if is_whole { rewind.turns } else { Vec::new() },
        current,
        target,
        sources: rewind.steps.into_iter().rev().map(|step| step.before).collect(),
    };
    let summary = carry_out(review, caller, plan).await?;
    Ok(match rewind.head_move {
        Some(_) => format!(
            "{summary}\nThe commits made meanwhile stay, so commit this to take their changes off the branch."
        ),
        None => summary,
    })
}

pub(super) async fn files(
    review: &TaskReview,
    caller: Caller,
    span: Span,
    paths: Vec<String>,
) -> Result<String> {
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let label = format!("the changes to {}", name_some(&paths));
    let before = checkpoint_of(review, span.from).await?;
    let current = snapshot(review).await?;
    let steps = vec![UndoStep { before: before.clone(), after: span.to }];
    let target =
        plan_whole(review, PlanUndo { current: current.tree.clone(), steps, paths: Some(paths) }).await?;
    carry_out(review, caller, Plan { label, turns: Vec::new(), current, target, sources: vec![before] }).await
}

pub(super) async fn hunk(review: &TaskReview, caller: Caller, hunk: HunkRef) -> Result<String> {
    let _checkpointing = review.tracker.checkpointing.lock().await;
    // A hunk starts with lines that did not change, so its first line alone would mislead.
    let (first, count) = (hunk.new.start, hunk.new.count);
    let label = match count {
        0 | 1 => format!("the change at line {first} of {:?}", hunk.path),
        _ => format!(
            "the change within lines {first} to {} of {:?}",
            first.saturating_add(count - 1),
            hunk.path
        ),
    };
    let sources = vec![checkpoint_of(review, hunk.span.from.clone()).await?];
    let current = snapshot(review).await?;
    let target = review.ask(PlanHunkUndo { current: current.tree.clone(), hunk }).await?;
    carry_out(review, caller, Plan { label, turns: Vec::new(), current, target, sources }).await
}

/// A checkpoint knows more than its tree: the exact bytes, and what it left out.
async fn checkpoint_of(review: &TaskReview, tree: ObjectId) -> Result<Snapshot> {
    let records = review.read(|db, task| review::checkpoints::since(db, task.number, 1)).await?;
    let mut snapshots =
        records.into_iter().flat_map(|(_, record)| record.before.into_iter().chain(record.after));
    Ok(snapshots.find(|snapshot| snapshot.tree == tree).unwrap_or_else(|| Snapshot::of_tree(tree)))
}

async fn carry_out(review: &TaskReview, caller: Caller, plan: Plan) -> Result<String> {
    let Plan { label, turns, current, target, sources } = plan;
    if target == current.tree {
        return Err(Error::Conflict("There is nothing to put back: those files are as they were."));
    }
    let span = Span { from: current.tree.clone(), to: target.clone() };
    review.ask(Keep(vec![target.clone()])).await?;
    let mut undo = Undo { label: label.clone(), turns, before: current, after: target, is_finished: false };
    let begun = undo.clone();
    review.write(move |tx, task| undos::push(tx.db, task, &begun)).await?;

    let restored = review.ask(Restore { span, sources }).await;
    undo.after = snapshot(review).await?.tree;
    undo.is_finished = restored.is_ok();
    let stored = review.write(move |tx, task| {
        undos::pop(tx.db, task)?;
        if undo.after == undo.before.tree { Ok(()) } else { undos::push(tx.db, task, &undo) }
    });
    stored.await?;
    conclude(review, caller, &format!("undid {label}"), &restored?).await
}

pub(super) async fn redo(review: &TaskReview, caller: Caller) -> Result<String> {
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let undo = review.read(|db, task| undos::all(db, task.number)).await?.pop();
    let Undo { label, before, after, .. } = undo.ok_or(Error::Conflict("There is no undo to take back."))?;
    let current = snapshot(review).await?.tree;
    let steps = vec![UndoStep { before: before.clone(), after }];
    // One file that was edited since must not keep the others, and all earlier undos, out of reach.
    let tree = before.tree.clone();
    let UndoPlan { tree: target, conflicts } =
        review.ask(PlanUndo { current: current.clone(), steps, paths: None }).await?;
    let restored =
        review.ask(Restore { span: Span { from: current, to: target }, sources: vec![before] }).await?;
    review.write(|tx, task| undos::pop(tx.db, task)).await?;
    let summary = conclude(review, caller, &format!("redid {label}"), &restored).await?;
    if conflicts.is_empty() {
        return Ok(summary);
    }
    Ok(format!(
        "{summary}\nThat leaves out {}, which you have edited since. `git show {tree}:PATH` prints such a file as it was before the undo.",
        name_some(&conflicts)
    ))
}

/// Tells the agent what the user did, and returns the same for the user.
async fn conclude(review: &TaskReview, caller: Caller, deed: &str, restored: &Restored) -> Result<String> {
    let Restored { changed, untouched } = restored;
    let mut sentences = vec![match changed[..] {
        [] => format!("You {deed}, which changed no file."),
        _ if deed.ends_with(&name_some(changed)) => format!("You {deed}."),
        _ => format!("You {deed}, which changed {}.", name_some(changed)),
    }];
    if !untouched.is_empty() {
        sentences.push(format!(
            "These stay as they are, since they are submodules or no checkpoint holds what is there: {}.",
            name_some(untouched)
        ));
    }
    if !changed.is_empty() && tell_agent(review, caller, note(deed, changed)).await.is_err() {
        sentences.push("The agent cannot be told from here, so tell it where it runs.".to_owned());
    }
    Ok(sentences.join("\n"))
}

fn note(deed: &str, files: &[String]) -> String {
    let mut note = format!(
        "Note from Autopilot: the user {deed}. That changed these files on disk, so read them again before you edit them:"
    );
    for file in files.iter().take(TOLD_FILES) {
        note += &format!("\n- {file:?}");
    }
    if files.len() > TOLD_FILES {
        note += &format!("\n- and {} more", files.len() - TOLD_FILES);
    }
    note
}

/// What is typed in a terminal never passes through the hub, so there the note must be a message of its own.
async fn tell_agent(review: &TaskReview, caller: Caller, note: String) -> Result<()> {
    let task = review.read(|db, task| tasks::get(db, task.number, Timestamp::now())).await?;
    if task.origin != Some(Origin::Terminal) || task.link == Some(Link::Ended) {
        return review.write(move |tx, task| review::tell_agent(tx, task, &note)).await;
    }
    let text = format!("{}\nDo nothing about this now, and wait for the user's next message.", redact(&note));
    let message = TaskMessage { text, ..TaskMessage::default() };
    task_messages::send(&review.reviews.launcher, caller, review.task.number, message, None, |_| Ok(()))
        .await
        .map(drop)
}
