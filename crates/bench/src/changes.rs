//! Scrolling through a change of 100,000 lines in 2,000 files, beside scrolling through the thread next to it.

use autopilot_model::changes::Document;

use crate::Result;
use crate::frames::ours;
use crate::measured::Measured;
use crate::workloads::{ENTRIES, HEIGHT, Panes, alternate};

const FILES: usize = 2_000;
/// As far as a thread scrolls in a frame of its workload.
const DISTANCE: f32 = 40.0;
/// Nearly a screen, so that every file comes into view.
const LEAP: f32 = HEIGHT - 200.0;
/// A little more than the files hold that lie within the distance at which lines are dropped.
const MOST_LINES_HELD: f64 = 1_200.0;

/// What a frame is asked of.
enum Scrolled {
    Thread(Panes),
    Changes(Panes),
}

pub(crate) fn measure(frames: usize) -> Result<Vec<Measured>> {
    let mut thread = Scrolled::Thread(Panes::new(ours()?, ENTRIES, FILES));
    let mut changes = Scrolled::Changes(Panes::new(ours()?, ENTRIES, FILES));
    let [thread, changes] = alternate([&mut thread, &mut changes], frames, |side, _| match side {
        Scrolled::Thread(panes) => panes.ours.scroll_thread(-DISTANCE),
        Scrolled::Changes(panes) => panes.scroll_changes(DISTANCE),
    });
    let detail = format!("{changes}; a thread {thread}");
    let frame = Measured::at_most(
        "100,000 changed lines over a thread: a scroll",
        changes.median / thread.median,
        2.0,
        detail,
    );

    let mut panes = Panes::new(ours()?, 0, FILES);
    let most_held = scroll_through(&mut panes)?;
    let detail =
        format!("at most, on the way through {FILES} files; {} at the end", document(&panes)?.lines_held());
    Ok(vec![
        frame,
        Measured::at_most(
            "100,000 changed lines: lines in memory",
            most_held as f64,
            MOST_LINES_HELD,
            detail,
        ),
    ])
}

fn document(panes: &Panes) -> Result<&Document> {
    let review = panes.ours.ui.app().model.stores.reviews.get(&panes.task);
    Ok(review.and_then(|review| review.document.as_ref()).ok_or("the changes did not show")?)
}

/// The most lines that are in memory at any time on the way to the end.
fn scroll_through(panes: &mut Panes) -> Result<usize> {
    let mut most_held = 0;
    for _ in 0..document(panes)?.row_count() {
        panes.scroll_changes(LEAP);
        most_held = most_held.max(document(panes)?.lines_held());
        if document(panes)?.files().last().is_some_and(|last| last.lines.is_some()) {
            return Ok(most_held);
        }
    }
    Err("the last file never showed".into())
}
