//! The CPU time of a frame, beside egui's. Both sides take each step in turn, so the machine's load
//! affects them alike.

#[cfg(feature = "peer")]
mod peer;

use futures::executor::block_on;
use wgpui_shell::Gpu;
use wgpui_shell::offscreen::Offscreen;

use crate::Result;
use crate::measured::{Measured, Times};
use crate::workloads::{ENTRIES, Ours, Side, WARM_UP_FRAMES, Workload, run, scrolling, workloads};

/// Set to a side's name, it makes this program print that side's memory and end.
pub(crate) const MEMORY_PROBE: &str = "AUTOPILOT_BENCH_MEMORY";
/// 10,000 a second, at 60 frames a second.
const EVENTS_PER_FRAME: usize = 167;
/// A fast typist: 12 keys a second.
const FRAMES_PER_KEY: usize = 5;

#[cfg(feature = "peer")]
fn peer(entries: usize) -> Result<Box<dyn Side>> {
    Ok(Box::new(peer::Peer::new(entries)))
}

#[cfg(not(feature = "peer"))]
fn peer(_: usize) -> Result<Box<dyn Side>> {
    Err("run scripts/bench, which builds egui too".into())
}

pub(crate) fn ours(entries: usize) -> Result<Ours> {
    Ok(Ours::new(entries, Some(Offscreen::new(block_on(Gpu::headless())?))))
}

pub(crate) fn measure(frames: usize) -> Result<Vec<Measured>> {
    let mut results = Vec::new();
    let quiet_scroll = compare_with_egui(frames, &mut results)?;
    results.extend(compare_sizes(frames)?);
    results.extend(flood(frames, quiet_scroll)?);
    results.push(rich_scroll(frames)?);

    let own = peak_megabytes("autopilot")?;
    let egui = peak_megabytes("egui")?;
    let detail = format!("{own:.0} MB; egui {egui:.0} MB");
    results.push(Measured::at_most("memory at 100,000 entries: over egui's", own / egui, 1.5, detail));
    Ok(results)
}

/// Adds a figure for each workload, and gives our times in the first, which is scrolling.
fn compare_with_egui(frames: usize, results: &mut Vec<Measured>) -> Result<Times> {
    let mut own = ours(ENTRIES)?;
    let mut egui = peer(ENTRIES)?;
    let mut first = None;
    for Workload { name, target, steps } in workloads(frames) {
        let [own, egui] = run([&mut own, &mut *egui], &steps);
        first.get_or_insert(own);
        // Means, since a median would leave out the frames in which a row comes into view.
        let ratio = own.mean / egui.mean;
        results.push(Measured::at_most(
            format!("{name}: over egui's"),
            ratio,
            target,
            format!("{own}; egui {egui}"),
        ));
    }
    Ok(first.ok_or("there is no workload")?)
}

fn compare_sizes(frames: usize) -> Result<Vec<Measured>> {
    let mut small = ours(1_000)?;
    let mut large = ours(1_000_000)?;
    let mut results = Vec::new();
    for Workload { name, steps, .. } in workloads(frames) {
        let [small, large] = run([&mut small, &mut large], &steps);
        let name = format!("{name}: 1,000,000 entries over 1,000");
        results.push(Measured::at_most(name, large.mean / small.mean, 1.2, format!("{large}; {small}")));
    }
    Ok(results)
}

fn flood(frames: usize, quiet_scroll: Times) -> Result<[Measured; 2]> {
    let mut side = ours(0)?;
    let mut samples = Vec::new();
    let mut late_keys = 0;
    for frame in 0..frames {
        let (time, shows_typing) = side.flood(EVENTS_PER_FRAME, frame % FRAMES_PER_KEY == 0)?;
        samples.push(time);
        if !shows_typing {
            late_keys += 1;
        }
    }
    let times = Times::of(samples.split_off(WARM_UP_FRAMES));
    Ok([
        Measured::at_most(
            "10,000 events a second: p99 frame over a quiet scroll frame",
            times.p99 / quiet_scroll.mean,
            4.0,
            format!("{times}; {quiet_scroll}"),
        ),
        Measured::at_most(
            "10,000 events a second: keys not shown in their own frame",
            f64::from(late_keys),
            0.0,
            format!("of {}", frames / FRAMES_PER_KEY),
        ),
    ])
}

/// egui has no equal of this, so it is held to a frame at 120 Hz.
fn rich_scroll(frames: usize) -> Result<Measured> {
    let mut side = ours(0)?;
    side.add_turns(2_000);
    let [times] = run([&mut side], &scrolling(frames));
    let name = "scroll through Markdown, code and cards: p99 frame, ms";
    Ok(Measured::at_most(name, times.p99, 8.3, times.to_string()))
}

/// A side's peak, in a process of its own.
fn peak_megabytes(side: &str) -> Result<f64> {
    let output = std::process::Command::new(std::env::current_exe()?).env(MEMORY_PROBE, side).output()?;
    let printed = String::from_utf8(output.stdout)?;
    let kilobytes: f64 = printed.trim().parse().map_err(|_| "memory is measured on Linux only")?;
    Ok(kilobytes / 1e3)
}

pub(crate) fn probe_memory(side: &str) -> Result<()> {
    let mut side = if side == "egui" { peer(ENTRIES)? } else { Box::new(Ours::new(ENTRIES, None)) };
    for step in scrolling(600) {
        side.frame(&step);
    }
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak is reported")?;
    println!("{}", peak.trim_end_matches("kB").trim());
    Ok(())
}
