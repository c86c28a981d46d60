//! Fills, borders and shadows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpui::{Quad, Scene};

use super::instanced::{Instanced, to_array, to_clip_space};
use crate::gpu::Gpu;

const SHADER: &str = concat!(include_str!("rounded_box.wgsl"), include_str!("quad.wgsl"));

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct Instance {
    rect: [f32; 4],
    /// The geometry is cut to the clip, so clipped pixels cost nothing.
    drawn: [f32; 4],
    drawn_in_clip_space: [f32; 4],
    radii: [f32; 4],
    border: [f32; 4],
    fill: [u8; 4],
    border_color: [u8; 4],
    blur: f32,
}

impl Instance {
    fn new(quad: &Quad, size: [u32; 2]) -> Self {
        let drawn = quad.rect.expand(quad.blur).intersection(quad.clip);
        Self {
            rect: to_array(quad.rect),
            drawn: to_array(drawn),
            drawn_in_clip_space: to_clip_space(drawn, size),
            radii: quad.radii,
            border: [quad.border.top, quad.border.right, quad.border.bottom, quad.border.left],
            fill: quad.fill.0,
            border_color: quad.border_color.0,
            blur: quad.blur,
        }
    }
}

pub(super) struct Quads(Instanced<Instance>);

impl Quads {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let attributes = wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4,
            5 => Unorm8x4, 6 => Unorm8x4, 7 => Float32,
        ];
        Self(Instanced::new(gpu, format, "quads", SHADER, &attributes))
    }

    /// Uploads the quads if they changed, and counts those that it did.
    pub(super) fn prepare(&mut self, gpu: &Gpu, scene: &Scene, size: [u32; 2]) -> usize {
        let quads = scene.layers.iter().flat_map(|layer| &layer.quads);
        self.0.upload(gpu, quads.map(|quad| Instance::new(quad, size)))
    }

    /// `quads` counts through all layers.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, quads: Range<usize>, size: [u32; 2]) {
        self.0.draw(pass, quads, size);
    }
}
