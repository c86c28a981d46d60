//! Draws a frame: for each layer, its quads with the images among them, and then its texts.

pub(crate) mod images;
mod instanced;
mod mipmaps;
mod quads;
#[cfg(test)]
mod tests;
mod texts;

use wgpui::DrawList;

use self::images::{ImageWork, Images};
use self::quads::Quads;
use self::texts::Texts;
use crate::gpu::Gpu;

/// Counts of what the last frame cost the renderer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderWork {
    /// Paragraphs whose glyphs were looked up and uploaded. The rest were drawn from earlier frames.
    pub paragraphs_prepared: usize,
    /// Quads uploaded: all of them, or none if none changed.
    pub quads_uploaded: usize,
}

pub(crate) struct Renderer {
    format: wgpu::TextureFormat,
    quads: Quads,
    texts: Texts,
    /// Made with the first image, since compiling its pipeline would slow every start.
    images: Option<Images>,
}

impl Renderer {
    /// `format` must not be sRGB: blending happens on the stored values, as in a browser.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { format, quads: Quads::new(gpu, format), texts: Texts::new(gpu, format), images: None }
    }

    pub(crate) fn image_work(&self) -> Option<ImageWork> {
        self.images.as_ref().map(Images::work)
    }

    /// Queues the uploads that a target of `size` needs. This part of drawing grows with the text.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, list: &mut DrawList, size: [u32; 2]) -> RenderWork {
        let _span = tracing::trace_span!("prepare").entered();
        if self.images.is_none() && !list.images.is_empty() {
            self.images = Some(Images::new(gpu, self.format));
        }
        if let Some(images) = &mut self.images {
            images.prepare(gpu, list.images, size);
        }
        RenderWork {
            quads_uploaded: self.quads.prepare(gpu, list.scene, size),
            paragraphs_prepared: self.texts.prepare(gpu, list.scene, list.fonts),
        }
    }

    pub(crate) fn draw(&mut self, gpu: &Gpu, mut list: DrawList, target: &wgpu::Texture) -> RenderWork {
        let _span = tracing::trace_span!("render").entered();
        let size = [target.width(), target.height()];
        let work = self.prepare(gpu, &mut list, size);

        let [r, g, b, a] = list.scene.background.0.map(|channel| f64::from(channel) / 255.0);
        let view = target.create_view(&wgpu::TextureViewDescriptor::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        };
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.draw_layers(&mut pass, &list, size);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        work
    }

    fn draw_layers(&self, pass: &mut wgpu::RenderPass, list: &DrawList, size: [u32; 2]) {
        let mut remaining_images = list.images.iter().enumerate().peekable();
        let mut layer_start = 0;
        for (layer_index, layer) in list.scene.layers.iter().enumerate() {
            let mut next_quad = layer_start;
            while let Some(images) = &self.images
                && let Some((index, image)) =
                    remaining_images.next_if(|(_, image)| image.layer == layer_index)
            {
                self.quads.draw(pass, next_quad..layer_start + image.quads_below, size);
                next_quad = layer_start + image.quads_below;
                images.draw(pass, index, image, size);
            }
            layer_start += layer.quads.len();
            self.quads.draw(pass, next_quad..layer_start, size);
            self.texts.draw(pass, &layer.texts, size);
        }
    }
}
