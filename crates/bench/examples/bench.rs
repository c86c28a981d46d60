//! What `scripts/bench` runs.

/// The product's own, which egui gets too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), autopilot_bench::Error> {
    autopilot_bench::run()
}
