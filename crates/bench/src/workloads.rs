//! What each side is asked to do, frame by frame. This much runs in a browser too.

mod ours;
mod prose;
mod side;

use std::time::Duration;

use wgpui_shell::Gpu;
use wgpui_shell::offscreen::Offscreen;

use crate::measured::Times;
pub(crate) use ours::Ours;
pub(crate) use prose::Prose;
pub(crate) use side::{ENTRY_BYTES, HEIGHT, Side, Step, WIDTH};

const PARAGRAPH_BYTES: usize = 400;
pub(crate) const ENTRIES: usize = 100_000;
pub(crate) const WARM_UP_FRAMES: usize = 20;

const WARM_UP_RUN: usize = 200;

pub(crate) struct Workload {
    pub name: &'static str,
    /// The most that it may cost, as a share of egui's time.
    pub target: f64,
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
    let workload = |name, target, steps| Workload { name, target, steps };
    [
        workload("scroll", 0.7, scrolling(frames)),
        workload("width change", 1.0, widths.chain([Step::Width(WIDTH)]).collect()),
        workload("token into a 2 KB message", 1.0, streaming(2_000, PARAGRAPH_BYTES, frames)),
        workload("token into a 100 KB message", 1.0, streaming(100_000, PARAGRAPH_BYTES, frames)),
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
    frame: impl Fn(&mut S, usize) -> Duration,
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
pub fn mean_frames(gpu: Gpu, frames: usize) -> Vec<f64> {
    let mut ours = Ours::new(1_000, Some(Offscreen::new(gpu)));
    // A browser first runs a module unoptimised, and optimises what it then finds in use.
    for workload in workloads(WARM_UP_RUN) {
        run([&mut ours], &workload.steps);
    }
    let mut ours = Ours::new(ENTRIES, ours.into_gpu());
    workloads(frames).iter().map(|workload| run([&mut ours], &workload.steps)[0].mean).collect()
}
