//! What a process costs, and how long two take in turns.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;
use web_time::Instant;

use crate::Result;
use crate::measured::Times;

/// Linux counts CPU time in these.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    /// In all its threads, and in the children that it has waited for.
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

impl Cost {
    /// So far. It fails once the process has ended.
    pub(super) fn of(process: u32) -> Result<Self> {
        let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
        let (_, after_name) = stat.rsplit_once(')').ok_or("a process has a name")?;
        let ticks: f64 = after_name.split_whitespace().skip(11).take(4).flat_map(str::parse::<f64>).sum();
        let status = fs::read_to_string(format!("/proc/{process}/status"))?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("the process has ended")?;
        let kibibytes: f64 = peak.trim_end_matches("kB").trim().parse()?;
        Ok(Self { cpu_seconds: ticks / TICKS_PER_SECOND, peak_megabytes: kibibytes * 1024.0 / 1e6 })
    }
}

pub(super) fn json_of<T: DeserializeOwned>(command: &mut Command) -> Result<T> {
    let output = command.output()?;
    serde_json::from_slice(&output.stdout)
        .map_err(|error| format!("{command:?} printed no JSON: {error}").into())
}

pub(super) fn http() -> Result<reqwest::blocking::Client> {
    Ok(reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build()?)
}

/// Each side's median in milliseconds, after one round that is not counted.
pub(super) fn in_turns(rounds: usize, sides: [&dyn Fn() -> Result<()>; 2]) -> Result<[f64; 2]> {
    let mut times: [Vec<Duration>; 2] = Default::default();
    for _ in 0..=rounds {
        for (side, times) in sides.iter().zip(&mut times) {
            let start = Instant::now();
            side()?;
            times.push(start.elapsed());
        }
    }
    Ok(times.map(|times| Times::of(times[1..].to_vec()).median))
}
