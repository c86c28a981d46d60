//! What each side is asked to do, frame by frame. This much runs in a browser too.

mod ours;
mod panes;
mod prose;
mod side;

use std::time::Duration;

use wgpui_shell::Gpu;
use wgpui_shell::offscreen::Offscreen;

use crate::measured::Times;
pub use ours::AfterFrame;
pub(crate) use ours::Ours;
pub(crate) use panes::Panes;
pub(crate) use prose::Prose;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use side::HEIGHT;
#[cfg(feature = "peer")]
pub(crate) use side::{ENTRY_BYTES, TASK_TITLES, changed_files};
pub(crate) use side::{Side, Step, WIDTH};

const PARAGRAPH_BYTES: usize = 400;
pub(crate) const ENTRIES: usize = 100_000;
/// How many files the task has changed.
pub(crate) const FILES: usize = 4;
pub(crate) const WARM_UP_FRAMES: usize = 20;

const WARM_UP_RUN: usize = 200;

pub(crate) struct Workload {
    pub name: &'static str,
    /// The most that it may cost by means, as a share of egui's time.
    pub target: f64,
    /// The same by medians, where frames differ so much that both matter.
    pub median_target: Option<f64>,
    pub steps: Vec<Step>,
}

/// Upwards through rows that were never seen, with a new one about every other frame.
pub(crate) fn scrolling(frames: usize) -> Vec<Step> {
    (0..frames).map(|_| Step::Scroll(-40.0)).collect()
}

/// A word a frame into a message of `bytes`, whose paragraphs are `paragraph_bytes` long.
fn streaming(bytes: usize, paragraph_bytes: usize, frames: usize) -> Vec<Step> {
    let mut prose = Prose::new((bytes + paragraph_bytes) as u64);
    let paragraphs: Vec<_> =
        (0..bytes.div_ceil(paragraph_bytes)).map(|_| prose.paragraph(paragraph_bytes.min(bytes))).collect();
    let mut open_bytes = paragraph_bytes.min(bytes);
    let tokens = std::iter::repeat_with(|| {
        let token = prose.token();
        open_bytes += token.len();
        if open_bytes < paragraph_bytes {
            return Step::Token(token);
        }
        open_bytes = 0;
        Step::Token(format!("\n\n{}", token.trim()))
    });
    [Step::Begin(paragraphs.join("\n\n"))].into_iter().chain(tokens.take(frames)).collect()
}

pub(crate) fn workloads(frames: usize) -> [Workload; 5] {
    let widths = (0..frames).map(|frame| Step::Width(WIDTH - 20.0 - (frame * 3 % 240) as f32));
    let workload = |name, target, steps| Workload { name, target, median_target: None, steps };
    [
        Workload { median_target: Some(0.8), ..workload("scroll", 0.5, scrolling(frames)) },
        workload("width change", 0.6, widths.chain([Step::Width(WIDTH)]).collect()),
        workload("token into a 2 KB message", 0.6, streaming(2_000, PARAGRAPH_BYTES, frames)),
        workload("token into a 100 KB message", 0.6, streaming(100_000, PARAGRAPH_BYTES, frames)),
        workload("token into a 100 KB paragraph", 0.05, streaming(100_000, usize::MAX, frames / 3)),
    ]
}

pub(crate) fn run<const SIDES: usize>(sides: [&mut dyn Side; SIDES], steps: &[Step]) -> [Times; SIDES] {
    alternate(sides, steps.len(), |side, index| side.frame(&steps[index]))
}

/// Has each side take each of `frames` in turn.
pub(crate) fn alternate<S: ?Sized, const SIDES: usize>(
    sides: [&mut S; SIDES],
    frames: usize,
    mut frame: impl FnMut(&mut S, usize) -> Duration,
) -> [Times; SIDES] {
    let mut sides = sides.map(|side| (side, Vec::new()));
    for index in 0..frames {
        // Whoever goes first finds the processor's caches coldest.
        for turn in 0..SIDES {
            let (side, samples) = &mut sides[(index + turn) % SIDES];
            samples.push(frame(side, index));
        }
    }
    sides.map(|(_, mut samples)| Times::of(samples.split_off(WARM_UP_FRAMES)))
}

/// The mean time of a frame in each workload, in milliseconds, with no other side running.
pub fn mean_frames(gpu: Gpu, frames: usize, after_frame: Option<AfterFrame>) -> Vec<f64> {
    let ours = Ours::new(Some(Offscreen::new(gpu))).with_after_frame(after_frame);
    let mut panes = Panes::new(ours, 1_000, FILES);
    // A browser first runs a module unoptimised, and optimises what it then finds in use.
    for workload in workloads(WARM_UP_RUN) {
        run([&mut panes], &workload.steps);
    }
    let Ours { gpu, after_frame, .. } = panes.ours;
    let mut panes = Panes::new(Ours::new(gpu).with_after_frame(after_frame), ENTRIES, FILES);
    workloads(frames).iter().map(|workload| run([&mut panes], &workload.steps)[0].mean).collect()
}
