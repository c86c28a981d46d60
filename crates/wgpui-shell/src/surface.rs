//! Presenting frames on a window or a canvas.

use web_time::Instant;
use wgpu::CurrentSurfaceTexture;
use wgpui::{Application, Time, Ui};

use crate::renderer::Renderer;
use crate::{Gpu, ShellError};

/// What became of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presented {
    /// It is on screen, or there is no screen to show it on until the platform says so.
    Done,
    /// The surface was not ready: draw again.
    Retry,
    /// The device or the surface is gone: open a new [`Screen`].
    Lost,
}

/// A surface with all that draws on it. The [`Ui`] outlives it.
pub(crate) struct Screen {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    renderer: Renderer,
}

impl Screen {
    pub(crate) async fn open(
        instance: &wgpu::Instance,
        target: wgpu::SurfaceTarget<'static>,
    ) -> Result<Self, ShellError> {
        let surface = instance.create_surface(target).map_err(ShellError::no_gpu)?;
        let gpu = Gpu::open(instance, Some(&surface)).await?;
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain);
        let (format, defaults) = format
            .zip(surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| ShellError::no_gpu("the surface has no 8-bit colour format"))?;
        let configuration =
            wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..defaults };
        Ok(Self { renderer: Renderer::new(&gpu, format), gpu, surface, configuration, is_configured: false })
    }

    /// Makes the next frame of `ui`, and shows it on a surface of `size` device pixels.
    /// `before_showing` is called only if there is something to show.
    pub(crate) fn present<App: Application>(
        &mut self,
        ui: &mut Ui<App>,
        size: [u32; 2],
        before_showing: impl FnOnce(),
    ) -> Presented {
        let start = Instant::now();
        ui.frame(Time::now());
        let building = start.elapsed();
        let [width, height] = size.map(|side| side.min(self.gpu.longest_side()));
        if self.gpu.is_lost() {
            return Presented::Lost;
        }
        if width == 0 || height == 0 {
            return Presented::Done;
        }
        if !self.is_configured || (self.configuration.width, self.configuration.height) != (width, height) {
            self.configuration.width = width;
            self.configuration.height = height;
            self.surface.configure(&self.gpu.device, &self.configuration);
            self.is_configured = true;
        }
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                frame
            }
            CurrentSurfaceTexture::Occluded => return Presented::Done,
            CurrentSurfaceTexture::Timeout => return Presented::Retry,
            CurrentSurfaceTexture::Outdated => {
                self.is_configured = false;
                return Presented::Retry;
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => return Presented::Lost,
        };
        // Waiting for the display is no part of a frame's time.
        let start = Instant::now();
        self.renderer.draw(&self.gpu, ui.draw_list(), &frame.texture);
        ui.note_frame_time(building + start.elapsed());
        before_showing();
        self.gpu.queue.present(frame);
        Presented::Done
    }
}
