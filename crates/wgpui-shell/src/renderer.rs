//! Draws a scene: for each layer, one instanced draw of quads and then its texts.

mod quads;
#[cfg(test)]
mod tests;
mod texts;

use glyphon::FontSystem;
use wgpui::Scene;

use crate::Gpu;

/// Counts of what the last frame cost the renderer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderWork {
    /// Paragraphs whose glyphs were looked up and uploaded. The rest were drawn from earlier frames.
    pub paragraphs_prepared: usize,
    /// Quads uploaded: all of them, or none if none changed.
    pub quads_uploaded: usize,
}

pub(crate) struct Renderer {
    quads: quads::Quads,
    texts: texts::Texts,
}

impl Renderer {
    /// `format` must not be sRGB: blending happens on the stored values, as in a browser.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { quads: quads::Quads::new(gpu, format), texts: texts::Texts::new(gpu, format) }
    }

    /// Queues all that a target of `size` needs uploaded. This is the part of drawing that grows with the text.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        fonts: &mut FontSystem,
        size: [u32; 2],
    ) -> RenderWork {
        let _span = tracing::trace_span!("prepare").entered();
        RenderWork {
            quads_uploaded: self.quads.prepare(gpu, scene, size),
            paragraphs_prepared: self.texts.prepare(gpu, scene, fonts),
        }
    }

    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        fonts: &mut FontSystem,
        target: &wgpu::Texture,
    ) -> RenderWork {
        let _span = tracing::trace_span!("render").entered();
        let size = [target.width(), target.height()];
        let work = self.prepare(gpu, scene, fonts, size);

        let [r, g, b, a] = scene.background.0.map(|channel| f64::from(channel) / 255.0);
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
        let mut first_quad = 0;
        for layer in &scene.layers {
            let quads = first_quad..first_quad + layer.quads.len();
            first_quad = quads.end;
            self.quads.draw(&mut pass, quads, size);
            self.texts.draw(&mut pass, &layer.texts, size);
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        work
    }
}
