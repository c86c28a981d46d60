//! A figure beside its target.

use std::time::Duration;

use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Measured {
    pub name: String,
    pub figure: f64,
    pub target: f64,
    pub holds: bool,
    pub detail: String,
}

impl Measured {
    pub(crate) fn at_most(name: impl Into<String>, figure: f64, target: f64, detail: String) -> Self {
        Self {
            name: name.into(),
            figure: (figure * 1e3).round() / 1e3,
            target,
            holds: figure <= target,
            detail,
        }
    }

    pub(crate) fn at_least(name: impl Into<String>, figure: f64, target: f64, detail: String) -> Self {
        Self { holds: figure >= target, ..Self::at_most(name, figure, target, detail) }
    }
}

/// Some times, in milliseconds.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub median: f64,
    pub mean: f64,
    pub p99: f64,
}

impl Times {
    pub(crate) fn of(mut samples: Vec<Duration>) -> Self {
        samples.sort_unstable();
        let percentile = |percent: usize| samples[(samples.len() - 1) * percent / 100].as_secs_f64() * 1e3;
        let mean = samples.iter().sum::<Duration>().as_secs_f64() * 1e3 / samples.len() as f64;
        Self { median: percentile(50), mean, p99: percentile(99) }
    }
}

impl std::fmt::Display for Times {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "median {:.3}, mean {:.3}, p99 {:.3} ms", self.median, self.mean, self.p99)
    }
}
