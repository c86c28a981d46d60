//! The time from a start to the first frame, beside a bare program's.

use std::time::Duration;

use crate::Result;
use crate::measured::{Measured, Times};

#[derive(Clone, Copy)]
pub(super) enum Program {
    /// `examples/bare.rs`.
    Bare,
    Autopilot,
}

/// Starts each program `turns` times, in turn, and compares the medians.
pub(super) fn compare(
    platform: &str,
    target: f64,
    turns: usize,
    mut start: impl FnMut(Program) -> Result<Duration>,
) -> Result<Measured> {
    let mut bare = Vec::new();
    let mut own = Vec::new();
    for _ in 0..turns {
        bare.push(start(Program::Bare)?);
        own.push(start(Program::Autopilot)?);
    }
    let bare = Times::of(bare).median;
    let own = Times::of(own).median;
    let name = format!("start to first frame, {platform}: over a bare program's");
    Ok(Measured::at_most(
        name,
        own / bare,
        target,
        format!("{own:.0} ms and {bare:.0} ms, medians of {turns}"),
    ))
}
