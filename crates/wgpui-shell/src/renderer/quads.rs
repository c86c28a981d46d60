//! Instanced quads. They travel in a vertex buffer, as WebGL2 has no storage buffers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpui::{Quad, Rect, Scene};

use crate::Gpu;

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

const STRIDE: u64 = size_of::<Instance>() as u64;

impl Instance {
    fn new(quad: &Quad, [width, height]: [u32; 2]) -> Self {
        let array = |rect: Rect| [rect.x, rect.y, rect.width, rect.height];
        let drawn = quad.rect.expand(quad.blur).intersection(quad.clip);
        let x = |pixels: f32| 2.0 * pixels / width as f32 - 1.0;
        let y = |pixels: f32| 1.0 - 2.0 * pixels / height as f32;
        Self {
            rect: array(quad.rect),
            drawn: array(drawn),
            drawn_in_clip_space: [x(drawn.x), y(drawn.y), x(drawn.right()), y(drawn.bottom())],
            radii: quad.radii,
            border: [quad.border.top, quad.border.right, quad.border.bottom, quad.border.left],
            fill: quad.fill.0,
            border_color: quad.border_color.0,
            blur: quad.blur,
        }
    }
}

pub(super) struct Quads {
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
    instances: Vec<Instance>,
}

impl Quads {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("quad.wgsl"));
        let attributes = wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4,
            5 => Unorm8x4, 6 => Unorm8x4, 7 => Float32,
        ];
        let instances = wgpu::VertexBufferLayout {
            array_stride: STRIDE,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &attributes,
        };
        let target = wgpu::ColorTargetState {
            format,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        };
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("quads"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some("vertex"),
                buffers: &[Some(instances)],
                compilation_options: wgpu::PipelineCompilationOptions::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some("fragment"),
                targets: &[Some(target)],
                compilation_options: wgpu::PipelineCompilationOptions::default(),
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: wgpu::MultisampleState::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, buffer: instance_buffer(gpu, 256 * STRIDE), instances: Vec::new() }
    }

    /// Uploads the quads if they changed, and counts those that it did.
    pub(super) fn prepare(&mut self, gpu: &Gpu, scene: &Scene, size: [u32; 2]) -> usize {
        let instances =
            scene.layers.iter().flat_map(|layer| &layer.quads).map(|quad| Instance::new(quad, size));
        // Prose scrolls and streams with no quad changing, and an upload costs a staging buffer.
        if instances.clone().eq(self.instances.iter().copied()) {
            return 0;
        }
        self.instances.clear();
        self.instances.extend(instances);
        let bytes: &[u8] = bytemuck::cast_slice(&self.instances);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = instance_buffer(gpu, 2 * bytes.len() as u64);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytes);
        self.instances.len()
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, quads: Range<usize>, [width, height]: [u32; 2]) {
        if quads.is_empty() {
            return;
        }
        pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, 0, width, height);
        pass.set_pipeline(&self.pipeline);
        // WebGL2 cannot start at another instance, but it can start at another byte.
        pass.set_vertex_buffer(0, self.buffer.slice(quads.start as u64 * STRIDE..));
        pass.draw(0..4, 0..quads.len() as u32);
    }
}

fn instance_buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("quads"),
        size,
        usage,
        mapped_at_creation: false,
    })
}
