//! Every measured target, in one run. `scripts/bench` builds and runs this, and docs/performance.md has the method.
// A browser runs only the workloads.
#![cfg_attr(target_arch = "wasm32", expect(dead_code))]

#[cfg(not(target_arch = "wasm32"))]
mod frames;
#[cfg(not(target_arch = "wasm32"))]
mod hub;
#[cfg(not(target_arch = "wasm32"))]
mod launch;
mod measured;
#[cfg(not(target_arch = "wasm32"))]
mod timeline;
#[cfg(not(target_arch = "wasm32"))]
mod transcript;
mod workloads;

pub use workloads::mean_frames;

/// Anything that keeps a figure from being measured.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T> = std::result::Result<T, Error>;

/// Measures what the command line asks for, and prints it.
#[cfg(not(target_arch = "wasm32"))]
pub fn run() -> Result<()> {
    if let Some(side) = std::env::var_os(frames::MEMORY_PROBE) {
        return frames::probe_memory(&side.to_string_lossy());
    }
    let has_flag = |flag: &str| std::env::args().any(|argument| argument == flag);
    let wants = |part| has_flag(part) || !["--frames", "--hub", "--launch"].into_iter().any(has_flag);
    let is_quick = has_flag("--quick");
    let frames = if is_quick { 150 } else { 1_200 };

    let mut results = Vec::new();
    if wants("--frames") {
        results.extend(frames::measure(frames)?);
        results.extend(timeline::measure(frames)?);
        results.push(transcript::measure()?);
    }
    let launched = wants("--launch").then(|| launch::measure(is_quick, frames, &mut results)).transpose()?;
    // Meanwhile, the window and the tab stop blinking their carets.
    if wants("--hub") {
        results.extend(hub::measure(is_quick)?);
    }
    results.extend(launched.map(|open| open.idle(is_quick)).transpose()?.into_iter().flatten());

    if has_flag("--json") {
        println!("{}", serde_json::to_string_pretty(&results)?);
        return Ok(());
    }
    for measured::Measured { name, figure, target, holds, detail } in results {
        let verdict = if holds { "holds " } else { "MISSED" };
        println!("{name:<68}{figure:>9}  target {target:<6}{verdict}  ({detail})");
    }
    Ok(())
}

/// A file that `scripts/bench` built, by its path in the release folder.
#[cfg(not(target_arch = "wasm32"))]
fn built(path: &str) -> Result<std::path::PathBuf> {
    let file = std::env::current_exe()?.ancestors().nth(2).map(|release| release.join(path));
    Ok(file.filter(|file| file.exists()).ok_or_else(|| format!("run scripts/bench, which builds {path}"))?)
}
