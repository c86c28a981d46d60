//! Runs the parts that the command line names, and prints their figures.

use crate::measured::Measured;
use crate::{Result, changes, frames, history, hub, launch, mentions, tasks, team, timeline, transcript};

const PARTS: [&str; 10] = [
    "--frames",
    "--tasks",
    "--changes",
    "--git",
    "--files",
    "--history",
    "--sandbox",
    "--team",
    "--hub",
    "--launch",
];

/// Measures the parts that the command line names, or all of them if it names none.
pub fn run() -> Result<()> {
    if let Some(side) = std::env::var_os(frames::MEMORY_PROBE) {
        return frames::probe_memory(&side.to_string_lossy());
    }
    let results = measure()?;
    if has_flag("--json") {
        println!("{}", serde_json::to_string_pretty(&results)?);
        return Ok(());
    }
    for Measured { name, figure, target, holds, detail } in results {
        let verdict = if holds { "holds " } else { "MISSED" };
        println!("{name:<68}{figure:>9}  target {target:<6}{verdict}  ({detail})");
    }
    Ok(())
}

fn has_flag(flag: &str) -> bool {
    std::env::args().any(|argument| argument == flag)
}

fn measure() -> Result<Vec<Measured>> {
    let wants = |part| has_flag(part) || !PARTS.into_iter().any(has_flag);
    let is_quick = has_flag("--quick");
    let frame_count = if is_quick { 150 } else { 1_200 };

    let mut results = Vec::new();
    if wants("--frames") {
        results.extend(frames::measure(frame_count)?);
        results.extend(timeline::measure(frame_count)?);
        results.push(mentions::measure()?);
        results.push(transcript::measure()?);
    }
    if wants("--tasks") {
        results.extend(tasks::measure(frame_count)?);
    }
    if wants("--changes") {
        results.extend(changes::measure(frame_count)?);
    }
    if wants("--git") {
        results.extend(hub::checkout::measure(is_quick)?);
    }
    if wants("--files") {
        results.push(hub::file::measure(is_quick)?);
    }
    if wants("--history") {
        results.extend(history::measure(is_quick)?);
    }
    if wants("--sandbox") {
        results.push(hub::measure_sandbox()?);
    }
    // It waits for the rooms' alarms, which no run can shorten.
    if has_flag("--team") || (wants("--team") && !is_quick) {
        results.extend(team::measure(is_quick)?);
    }
    let clients =
        if wants("--launch") { Some(launch::measure(is_quick, frame_count, &mut results)?) } else { None };
    // Meanwhile, the window and the tab stop blinking their carets.
    if wants("--hub") {
        results.extend(hub::measure(is_quick)?);
    }
    if let Some(clients) = clients {
        results.extend(clients.measure_idle(is_quick)?);
    }
    Ok(results)
}
