//! The CPU time of a frame, beside egui's. Both sides take each step in turn, so they share the machine's moods.

#[cfg(feature = "peer")]
mod peer;

use futures::executor::block_on;
use wgpui_shell::Gpu;
use wgpui_shell::offscreen::Offscreen;

use crate::Result;
use crate::measured::{Measured, Times};
use crate::workloads::{ENTRIES, Ours, Side, WARM_UP_FRAMES, run, scrolling, workloads};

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
    let flood = (0..frames)
        .map(|frame| flooded.flood(EVENTS_PER_FRAME, frame % FRAMES_PER_KEY == 0))
        .collect::<Result<Vec<_>>>()?;
    let late_keys = flood.iter().filter(|(_, shows_typing)| !shows_typing).count();
    let flood = Times::of(flood[WARM_UP_FRAMES..].iter().map(|(time, _)| *time).collect());
    let name = "10,000 events a second: p99 frame over a quiet scroll frame";
    results.push(Measured::at_most(name, flood.p99 / quiet.mean, 4.0, format!("{flood}; {quiet}")));
    let name = "10,000 events a second: keys not shown in their own frame";
    results.push(Measured::at_most(name, late_keys as f64, 0.0, format!("of {}", frames / FRAMES_PER_KEY)));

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
