//! The CPU time of a frame, beside egui's. Both sides take each step in turn, so they share the machine's moods.

mod ours;
#[cfg(feature = "peer")]
mod peer;
mod prose;

use std::time::Duration;

use futures::executor::block_on;
use wgpui_shell::Gpu;
use wgpui_shell::offscreen::Offscreen;

use crate::Result;
use crate::measured::{Measured, Times};
use ours::Ours;
use prose::Prose;

/// Set to a side's name, it makes this program print that side's memory and end.
pub(crate) const MEMORY_PROBE: &str = "AUTOPILOT_BENCH_MEMORY";
const WIDTH: f32 = 1000.0;
const HEIGHT: f32 = 900.0;
const ENTRY_BYTES: usize = 310;
const PARAGRAPH_BYTES: usize = 400;
const ENTRIES: usize = 100_000;
const WARM_UP_FRAMES: usize = 20;
/// 10,000 a second, at 60 frames a second.
const EVENTS_PER_FRAME: usize = 167;

enum Step {
    Scroll(f32),
    Width(f32),
    /// A last message that is this long so far.
    Begin(String),
    Token(String),
}

trait Side {
    /// Takes the step, and gives how long that and its frame took.
    fn frame(&mut self, step: &Step) -> Duration;
}

#[cfg(feature = "peer")]
fn peer(entries: usize) -> Result<Box<dyn Side>> {
    Ok(Box::new(peer::Peer::new(entries)))
}

#[cfg(not(feature = "peer"))]
fn peer(_: usize) -> Result<Box<dyn Side>> {
    Err("run scripts/bench, which builds egui too".into())
}

fn ours(entries: usize) -> Result<Ours> {
    Ok(Ours::new(entries, Some(Offscreen::new(block_on(Gpu::headless())?))))
}

/// Upwards through rows that were never seen, with a new one about every other frame.
fn scrolling(frames: usize) -> Vec<Step> {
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

/// Each with the most that it may cost, as a share of egui's time.
fn workloads(frames: usize) -> [(&'static str, f64, Vec<Step>); 5] {
    let widths = (0..frames).map(|frame| Step::Width(WIDTH - 20.0 - (frame * 3 % 240) as f32));
    [
        ("scroll", 0.7, scrolling(frames)),
        ("width change", 1.0, widths.chain([Step::Width(WIDTH)]).collect()),
        ("token into a 2 KB message", 1.0, streaming(2_000, PARAGRAPH_BYTES, frames)),
        ("token into a 100 KB message", 1.0, streaming(100_000, PARAGRAPH_BYTES, frames)),
        ("token into a 100 KB paragraph", 0.05, streaming(100_000, usize::MAX, frames / 3)),
    ]
}

fn run<const SIDES: usize>(sides: [&mut dyn Side; SIDES], steps: &[Step]) -> [Times; SIDES] {
    let mut sides = sides.map(|side| (side, Vec::new()));
    for (index, step) in steps.iter().enumerate() {
        // Whoever goes first finds the processor's caches coldest.
        for turn in 0..SIDES {
            let (side, samples) = &mut sides[(index + turn) % SIDES];
            samples.push(side.frame(step));
        }
    }
    sides.map(|(_, mut samples)| Times::of(samples.split_off(WARM_UP_FRAMES)))
}

pub(crate) fn measure(is_quick: bool) -> Result<Vec<Measured>> {
    let (frames, mut results) = (if is_quick { 300 } else { 1_200 }, Vec::new());
    let (mut own, mut other) = (ours(ENTRIES)?, peer(ENTRIES)?);
    let mut quiet = None;
    for (name, target, steps) in workloads(frames) {
        let [own, other] = run([&mut own, &mut *other], &steps);
        quiet.get_or_insert(own);
        // Means, since a median would leave out the frames in which a row comes into view.
        results.push(Measured::at_most(
            format!("{name}: over egui's"),
            own.mean / other.mean,
            target,
            format!("{own}; egui {other}"),
        ));
    }
    let quiet = quiet.ok_or("there is no workload")?;
    drop((own, other));

    let (mut small, mut large) = (ours(1_000)?, ours(1_000_000)?);
    for (name, _, steps) in workloads(frames) {
        let [small, large] = run([&mut small, &mut large], &steps);
        let name = format!("{name}: 1,000,000 entries over 1,000");
        results.push(Measured::at_most(name, large.mean / small.mean, 1.2, format!("{large}; {small}")));
    }
    drop((small, large));

    let mut flooded = ours(0)?;
    let flood = (0..frames).map(|_| flooded.flood(EVENTS_PER_FRAME)).collect::<Result<Vec<_>>>()?;
    let flood = Times::of(flood[WARM_UP_FRAMES..].to_vec());
    let name = "10,000 events a second: p99 frame over a quiet scroll frame";
    results.push(Measured::at_most(name, flood.p99 / quiet.mean, 4.0, format!("{flood}; {quiet}")));

    // egui has no equal of this, so it is held to a frame at 120 Hz.
    let mut realistic = ours(0)?;
    realistic.add_turns(2_000);
    let [rich] = run([&mut realistic], &scrolling(frames));
    results.push(Measured::at_most(
        "scroll through Markdown, code and cards: p99 frame, ms",
        rich.p99,
        8.3,
        rich.to_string(),
    ));

    let [own, other] = [memory("autopilot")?, memory("egui")?];
    results.push(Measured::at_most(
        "memory at 100,000 entries: over egui's",
        own / other,
        1.5,
        format!("{own:.0} MB; egui {other:.0} MB"),
    ));
    Ok(results)
}

/// A side's peak, in a process of its own.
fn memory(side: &str) -> Result<f64> {
    let output = std::process::Command::new(std::env::current_exe()?).env(MEMORY_PROBE, side).output()?;
    Ok(String::from_utf8(output.stdout)?
        .trim()
        .parse::<f64>()
        .map_err(|_| "memory is measured on Linux only")?
        / 1e3)
}

pub(crate) fn probe_memory(side: &str) -> Result<()> {
    let mut side = if side == "egui" { peer(ENTRIES)? } else { Box::new(Ours::new(ENTRIES, None)) };
    scrolling(600).iter().for_each(|step| _ = side.frame(step));
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak is reported")?;
    println!("{}", peak.trim_end_matches("kB").trim());
    Ok(())
}
