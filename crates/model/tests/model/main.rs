//! The model, driven by messages alone.

mod conversations;
mod folds;
mod inbox;
mod markdown;
mod navigation;
mod reviews;
mod rooms;
mod supervisor;
mod support;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
