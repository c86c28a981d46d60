//! Warnings on the terminal, and spans for a profiler.

use std::fs::File;

use anyhow::{Context, Result};
use tracing::Level;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// The trace, if `AUTOPILOT_TRACE` names a file for one, is complete once the guard is dropped.
pub(crate) fn start() -> Result<Option<FlushGuard>> {
    let (trace, guard) = match std::env::var_os("AUTOPILOT_TRACE") {
        Some(path) => {
            let file = File::create(path).context("the file that AUTOPILOT_TRACE names cannot be written")?;
            let (layer, guard) = ChromeLayerBuilder::new().writer(file).build();
            let spans = Targets::new()
                .with_targets([("wgpui", Level::TRACE), ("autopilot_wgpui_shell", Level::TRACE)]);
            (Some(layer.with_filter(spans)), Some(guard))
        }
        None => (None, None),
    };
    // Libraries warn of much that a user can do nothing about.
    let warnings = Targets::new()
        .with_default(Level::ERROR)
        .with_target("autopilot", Level::WARN)
        // This one fails aloud wherever there is no OpenGL, though Vulkan then does the work.
        .with_target("wgpu_hal::gles::egl", LevelFilter::OFF);
    let terminal = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time();
    tracing_subscriber::registry().with(terminal.with_filter(warnings)).with(trace).init();
    Ok(guard)
}
