//! Warnings on the terminal, and spans for a profiler.

use anyhow::{Context, Result};
use tracing::Level;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// The trace, if `AUTOPILOT_TRACE` names a file for one, is complete once the guard is dropped.
pub(crate) fn start() -> Result<Option<FlushGuard>> {
    let file = std::env::var_os("AUTOPILOT_TRACE").map(std::fs::File::create).transpose();
    let (trace, guard) = file
        .context("the file that AUTOPILOT_TRACE names cannot be written")?
        .map(|file| ChromeLayerBuilder::new().writer(file).build())
        .unzip();
    // Libraries warn of much that a user can do nothing about.
    let warnings = Targets::new()
        .with_default(Level::ERROR)
        .with_target("autopilot", Level::WARN)
        // This one fails aloud wherever there is no OpenGL, though Vulkan then does the work.
        .with_target("wgpu_hal::gles::egl", LevelFilter::OFF);
    tracing_subscriber::registry()
        .with(
            tracing_subscriber::fmt::layer()
                .with_writer(std::io::stderr)
                .without_time()
                .with_filter(warnings),
        )
        .with(trace.map(|trace| {
            trace.with_filter(
                Targets::new()
                    .with_targets([("wgpui", Level::TRACE), ("autopilot_wgpui_shell", Level::TRACE)]),
            )
        }))
        .init();
    Ok(guard)
}
