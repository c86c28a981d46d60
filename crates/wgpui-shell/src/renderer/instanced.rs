//! Draws one rectangle for each instance.
//!
//! Instances travel in a vertex buffer, as WebGL2 has no storage buffers.

use std::ops::Range;

use bytemuck::Pod;
use wgpui::Rect;

use crate::gpu::Gpu;

const FIRST_CAPACITY: usize = 256;

/// A pipeline, and the instances of the current frame.
pub(super) struct Instanced<Instance> {
    pub pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
    instances: Vec<Instance>,
}

impl<Instance: Pod + PartialEq> Instanced<Instance> {
    const STRIDE: u64 = size_of::<Instance>() as u64;

    /// `shader` has the entry points `vertex` and `fragment`, and gives premultiplied colours.
    pub(super) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        label: &str,
        shader: &str,
        attributes: &[wgpu::VertexAttribute],
    ) -> Self {
        let source = wgpu::ShaderSource::Wgsl(shader.into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source });
        let instances = wgpu::VertexBufferLayout {
            array_stride: Self::STRIDE,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        };
        let target = wgpu::ColorTargetState {
            format,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        };
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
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
        Self {
            pipeline,
            buffer: instance_buffer(gpu, FIRST_CAPACITY as u64 * Self::STRIDE),
            instances: Vec::new(),
        }
    }

    /// Uploads `instances` if they changed, and counts those that it did.
    pub(super) fn upload(&mut self, gpu: &Gpu, instances: impl Iterator<Item = Instance> + Clone) -> usize {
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

    pub(super) fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        instances: Range<usize>,
        [width, height]: [u32; 2],
    ) {
        if instances.is_empty() {
            return;
        }
        pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, 0, width, height);
        pass.set_pipeline(&self.pipeline);
        // WebGL2 cannot start at another instance, but it can start at another byte.
        pass.set_vertex_buffer(0, self.buffer.slice(instances.start as u64 * Self::STRIDE..));
        pass.draw(0..4, 0..instances.len() as u32);
    }
}

fn instance_buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("instances"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

pub(super) fn to_array(rect: Rect) -> [f32; 4] {
    [rect.x, rect.y, rect.width, rect.height]
}

/// The left, top, right and bottom edges of `rect` in the clip space of a target of this size.
pub(super) fn to_clip_space(rect: Rect, [width, height]: [u32; 2]) -> [f32; 4] {
    let x = |pixels: f32| 2.0 * pixels / width as f32 - 1.0;
    let y = |pixels: f32| 1.0 - 2.0 * pixels / height as f32;
    [x(rect.x), y(rect.y), x(rect.right()), y(rect.bottom())]
}
