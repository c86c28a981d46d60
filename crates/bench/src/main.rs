//! Every measured target, in one run. `scripts/bench` builds and runs this, and docs/performance.md has the method.

mod frames;
mod hub;
mod measured;
mod transcript;

use measured::Measured;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    if let Some(side) = std::env::var_os(frames::MEMORY_PROBE) {
        return frames::probe_memory(&side.to_string_lossy());
    }
    let mut results = Vec::new();
    if !has_flag("--hub") {
        results.extend(frames::measure(has_flag("--quick"))?);
        results.push(transcript::measure()?);
    }
    if !has_flag("--frames") {
        results.extend(hub::measure(has_flag("--quick"))?);
    }
    if has_flag("--json") {
        println!("{}", serde_json::to_string_pretty(&results)?);
        return Ok(());
    }
    for Measured { name, figure, target, holds, detail } in results {
        println!(
            "{name:<68}{figure:>9}  target {target:<6}{}  ({detail})",
            if holds { "holds " } else { "MISSED" }
        );
    }
    Ok(())
}
