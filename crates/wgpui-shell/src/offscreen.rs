//! Draws into memory, with the same renderer as a window.

use futures::channel::oneshot;
use wgpui::{Application, Color, Rect, Ui};

use crate::renderer::Renderer;
use crate::{Gpu, ImageWork, RenderWork, ShellError};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A picture in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// In device pixels.
    pub width: u32,
    /// In device pixels.
    pub height: u32,
    /// Four bytes a pixel, row by row.
    pub rgba: Vec<u8>,
}

impl Image {
    /// The pixel at `x`, `y`.
    pub fn pixel(&self, x: u32, y: u32) -> Color {
        Color(self.rgba.as_chunks().0[(y * self.width + x) as usize])
    }

    /// The pixels of `area`, which is in device pixels.
    pub fn pixels(&self, area: Rect) -> impl Iterator<Item = Color> {
        let columns = area.x as u32..(area.right() as u32).min(self.width);
        let rows = area.y as u32..(area.bottom() as u32).min(self.height);
        rows.flat_map(move |y| columns.clone().map(move |x| self.pixel(x, y)))
    }
}

/// A renderer with no surface.
pub struct Offscreen {
    gpu: Gpu,
    renderer: Renderer,
}

impl Offscreen {
    /// A renderer on `gpu`.
    pub fn new(gpu: Gpu) -> Self {
        Self { renderer: Renderer::new(&gpu, FORMAT), gpu }
    }

    /// Does all of drawing the last frame of `ui` that comes before the GPU's commands.
    pub fn prepare<App: Application>(&mut self, ui: &mut Ui<App>) -> RenderWork {
        let area = Rect::of_size(ui.environment().viewport).to_physical(ui.environment().scale);
        self.renderer.prepare(&self.gpu, &mut ui.draw_list(), [area.width as u32, area.height as u32])
    }

    /// What images have cost so far. `None` until the first is drawn, as nothing is set up for them before.
    pub fn image_work(&self) -> Option<ImageWork> {
        self.renderer.image_work()
    }

    /// Sends what was prepared to the GPU, and waits for it where that can be done.
    pub fn upload(&self) {
        self.gpu.queue.submit([]);
        // A lost device is reported through `Gpu::on_lost`.
        let _ = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }

    /// Draws the last frame of `ui` and reads it back.
    pub async fn capture<App: Application>(
        &mut self,
        ui: &mut Ui<App>,
    ) -> Result<(Image, RenderWork), ShellError> {
        let environment = ui.environment();
        let area = Rect::of_size(environment.viewport).to_physical(environment.scale);
        let width = area.width as u32;
        let height = area.height as u32;
        let limit = self.gpu.longest_side();
        if width.max(height) > limit {
            return Err(ShellError::TooLarge { width, height, limit });
        }
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let work = self.renderer.draw(&self.gpu, ui.draw_list(), &texture);
        Ok((Image { width, height, rgba: self.read(&texture).await? }, work))
    }

    async fn read(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, ShellError> {
        let failed = |error: &dyn std::fmt::Display| ShellError::Draw(error.to_string());
        let row_bytes = texture.width() * 4;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size: u64::from(stride) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.gpu.queue.submit([encoder.finish()]);

        let (sender, mut mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., |result| drop(sender.send(result)));
        let outcome = loop {
            self.let_the_gpu_work().await.map_err(|error| failed(&error))?;
            if let Some(outcome) = mapped.try_recv().map_err(|error| failed(&error))? {
                break outcome;
            }
        };
        outcome.map_err(|error| failed(&error))?;
        let padded = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
        Ok(padded.chunks(stride as usize).flat_map(|row| &row[..row_bytes as usize]).copied().collect())
    }

    async fn let_the_gpu_work(&self) -> Result<wgpu::PollStatus, wgpu::PollError> {
        // A browser finishes nothing until its event loop turns, and may not be blocked.
        #[cfg(target_arch = "wasm32")]
        gloo_timers::future::TimeoutFuture::new(4).await;
        let wait = if cfg!(target_arch = "wasm32") {
            wgpu::PollType::Poll
        } else {
            wgpu::PollType::wait_indefinitely()
        };
        self.gpu.device.poll(wait)
    }
}
