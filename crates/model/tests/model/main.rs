//! The model, driven by messages alone.

mod addresses;
mod conversations;
mod folds;
mod housekeeping;
mod inbox;
mod markdown;
mod navigation;
mod reviews;
mod rooms;
mod spending;
mod supervisor;
mod support;
mod typed;
mod writers;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
