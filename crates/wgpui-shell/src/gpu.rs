//! Finding a graphics device.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a shell cannot show anything.
#[derive(Debug, thiserror::Error)]
pub enum ShellError {
    /// No window system answered.
    #[error("there is no display to open a window on ({0})")]
    NoDisplay(String),
    /// No adapter or device could be had.
    #[error("no usable GPU or software renderer was found ({0})")]
    NoGpu(String),
    /// The picture is larger than the device's textures.
    #[error("{width}x{height} pixels is more than this GPU can draw; its limit is {limit} a side")]
    TooLarge {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
        /// The longest possible side.
        limit: u32,
    },
    /// The device failed while drawing.
    #[error("the GPU failed while drawing ({0})")]
    Draw(String),
}

impl ShellError {
    pub(crate) fn no_gpu(cause: impl std::fmt::Display) -> Self {
        // wgpu goes on to list every backend that it was built without.
        let cause = cause.to_string();
        Self::NoGpu(cause.split(';').next().unwrap_or_default().to_lowercase())
    }
}

/// A device and its queue.
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    lost: Arc<AtomicBool>,
}

impl Gpu {
    /// A device that needs no display. `WGPU_BACKEND` chooses among the backends.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn headless() -> Result<Self, ShellError> {
        Self::open(
            &wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
        )
        .await
    }

    pub(crate) async fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, ShellError> {
        let options = wgpu::RequestAdapterOptions {
            // A tool that stays open all day must not keep a laptop's big GPU awake.
            power_preference: wgpu::PowerPreference::LowPower,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(ShellError::no_gpu)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(ShellError::no_gpu)?;
        // wgpu's default is to panic, which would cost the user their draft.
        device.on_uncaptured_error(Arc::new(|error| tracing::error!(%error, "the GPU refused a command")));
        let gpu = Self { adapter, device, queue, lost: Arc::default() };
        gpu.on_lost(|| {});
        Ok(gpu)
    }

    /// The graphics API in use.
    pub fn backend(&self) -> wgpu::Backend {
        self.adapter.get_info().backend
    }

    /// The adapter's name and its graphics API.
    pub fn describe(&self) -> String {
        format!("{} on {:?}", self.adapter.get_info().name, self.backend())
    }

    /// Calls `wake` if the device is lost, since an idle shell would not notice.
    pub(crate) fn on_lost(&self, wake: impl Fn() + Send + 'static) {
        let lost = Arc::clone(&self.lost);
        self.device.set_device_lost_callback(move |reason, message| {
            tracing::debug!(?reason, message, "the GPU device was lost");
            lost.store(true, Ordering::Relaxed);
            wake();
        });
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    pub(crate) fn longest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}
