//! The CPU time of a frame, beside egui's. Both sides take each step in turn, so the machine's load
//! affects them alike.

#[cfg(feature = "peer")]
mod peer;

use futures::executor::block_on;
use wgpui_shell::Gpu;
use wgpui_shell::offscreen::Offscreen;

use crate::Result;
use crate::measured::{Measured, Times};
use crate::workloads::{
    ENTRIES, FILES, Ours, Panes, Side, Step, WARM_UP_FRAMES, Workload, run, scrolling, workloads,
};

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

pub(crate) fn ours() -> Result<Ours> {
    Ok(Ours::new(Some(Offscreen::new(block_on(Gpu::headless())?))))
}

fn panes(entries: usize) -> Result<Panes> {
    Ok(Panes::new(ours()?, entries, FILES))
}

pub(crate) fn measure(frames: usize) -> Result<Vec<Measured>> {
    let mut results = compare_with_egui(frames)?;
    results.extend(compare_sizes(frames)?);
    results.extend(flood(frames)?);
    results.push(rich_scroll(frames)?);

    let own = peak_megabytes("autopilot")?;
    let egui = peak_megabytes("egui")?;
    let detail = format!("{own:.0} MB; egui {egui:.0} MB");
    results.push(Measured::at_most("memory at 100,000 entries: over egui's", own / egui, 1.0, detail));
    Ok(results)
}

fn compare_with_egui(frames: usize) -> Result<Vec<Measured>> {
    let mut own = panes(ENTRIES)?;
    let mut egui = peer(ENTRIES)?;
    run([&mut own, &mut *egui], &scrolling(2 * WARM_UP_FRAMES));
    let mut results = vec![compare_screens("the three panes", &own, &*egui)];
    for Workload { name, target, median_target, steps } in workloads(frames) {
        let [own, egui] = run([&mut own, &mut *egui], &steps);
        let detail = format!("{own}; egui {egui}");
        // A median alone would leave out the frames in which a row comes into view.
        results.push(Measured::at_most(format!("{name}: over egui's"), own.mean / egui.mean, target, detail));
        results.extend(median_target.map(|target| {
            let detail = format!("{:.3} and {:.3} ms", own.median, egui.median);
            Measured::at_most(
                format!("{name}: over egui's, by medians"),
                own.median / egui.median,
                target,
                detail,
            )
        }));
    }
    Ok(results)
}

/// A comparison is unfair if egui is given more to draw.
fn compare_screens(name: &str, own: &dyn Side, egui: &dyn Side) -> Measured {
    let (own, egui) = (own.characters_shown(), egui.characters_shown());
    let name = format!("{name}: egui's characters on screen over ours");
    Measured::at_most(name, egui as f64 / own as f64, 1.05, format!("{egui} and {own}"))
}

fn compare_sizes(frames: usize) -> Result<Vec<Measured>> {
    let mut small = panes(1_000)?;
    let mut large = panes(1_000_000)?;
    let mut results = Vec::new();
    for Workload { name, steps, .. } in workloads(frames) {
        let [small, large] = run([&mut small, &mut large], &steps);
        let name = format!("{name}: 1,000,000 entries over 1,000");
        results.push(Measured::at_most(name, large.mean / small.mean, 1.2, format!("{large}; {small}")));
    }
    Ok(results)
}

fn flood(frames: usize) -> Result<[Measured; 3]> {
    let mut own = panes(0)?;
    own.focus_composer();
    let mut egui = peer(0)?;
    let mut samples = [Vec::new(), Vec::new()];
    let mut typed = String::new();
    let mut late_keys = 0;
    for (frame, letter) in (0..frames).zip(('a'..='z').cycle()) {
        let key = (frame % FRAMES_PER_KEY == 0).then_some(letter);
        typed.extend(key);
        let step = Step::Flood(own.next_commands(EVENTS_PER_FRAME)?, key);
        let sides: [&mut dyn Side; 2] = [&mut own, &mut *egui];
        // Whoever goes first finds the processor's caches coldest.
        for turn in [frame % 2, 1 - frame % 2] {
            samples[turn].push(sides[turn].frame(&step));
        }
        late_keys += u32::from(!own.ours.shows(&typed));
    }
    let screens = compare_screens("10,000 events a second", &own, &*egui);
    let [own, egui] = samples.map(|mut samples| Times::of(samples.split_off(WARM_UP_FRAMES)));
    Ok([
        screens,
        Measured::at_most(
            "10,000 events a second: p99 frame over egui's",
            own.p99 / egui.p99,
            1.5,
            format!("{own}; egui {egui}"),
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
    let mut side = panes(0)?;
    side.add_turns(2_000);
    let [times] = run([&mut side], &scrolling(frames));
    let name = "scroll through Markdown, code and cards: p99 frame, ms";
    Ok(Measured::at_most(name, times.p99, 8.3, times.to_string()))
}

/// A side's peak, in a process of its own.
fn peak_megabytes(side: &str) -> Result<f64> {
    let output = std::process::Command::new(std::env::current_exe()?).env(MEMORY_PROBE, side).output()?;
    let printed = String::from_utf8(output.stdout)?;
    let kibibytes: f64 = printed.trim().parse().map_err(|_| "memory is measured on Linux only")?;
    Ok(kibibytes * 1024.0 / 1e6)
}

pub(crate) fn probe_memory(side: &str) -> Result<()> {
    let mut side =
        if side == "egui" { peer(ENTRIES)? } else { Box::new(Panes::new(Ours::new(None), ENTRIES, FILES)) };
    for step in scrolling(600) {
        side.frame(&step);
    }
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak is reported")?;
    println!("{}", peak.trim_end_matches("kB").trim());
    Ok(())
}
