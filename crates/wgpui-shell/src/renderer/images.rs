//! Images: one texture for each, uploaded when it first shows.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use wgpui::{Image, ImageQuad, WeakImage};

use super::instanced::{Instanced, to_array, to_clip_space};
use super::mipmaps;
use crate::gpu::Gpu;

const SHADER: &str = concat!(include_str!("rounded_box.wgsl"), include_str!("image.wgsl"));
/// This much is kept of textures that are off screen, so that scrolling back uploads nothing.
const SPARE_BYTES: usize = 64 << 20;

/// Counts of what images have cost a renderer. Tests assert on these instead of on time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageWork {
    /// Textures uploaded since the renderer was made.
    pub uploads: usize,
    /// Textures on the device now.
    pub textures: usize,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct Instance {
    rect: [f32; 4],
    placement: [f32; 4],
    drawn: [f32; 4],
    drawn_in_clip_space: [f32; 4],
    radii: [f32; 4],
    opacity: f32,
}

impl Instance {
    fn new(quad: &ImageQuad, size: [u32; 2]) -> Self {
        let drawn = quad.rect.intersection(quad.clip);
        Self {
            rect: to_array(quad.rect),
            placement: to_array(quad.placement),
            drawn: to_array(drawn),
            drawn_in_clip_space: to_clip_space(drawn, size),
            radii: quad.radii,
            opacity: quad.opacity,
        }
    }
}

struct Uploaded {
    texture: wgpu::Texture,
    bind_group: wgpu::BindGroup,
    image: WeakImage,
    bytes: usize,
    last_frame: u64,
}

pub(super) struct Images {
    instanced: Instanced<Instance>,
    sampler: wgpu::Sampler,
    /// By [`Image::id`].
    uploaded: FxHashMap<u64, Uploaded>,
    uploads: usize,
    frame: u64,
}

impl Images {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let attributes = wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32,
        ];
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self {
            instanced: Instanced::new(gpu, format, "images", SHADER, &attributes),
            sampler,
            uploaded: FxHashMap::default(),
            uploads: 0,
            frame: 0,
        }
    }

    pub(super) fn work(&self) -> ImageWork {
        ImageWork { uploads: self.uploads, textures: self.uploaded.len() }
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, quads: &[ImageQuad], size: [u32; 2]) {
        self.frame += 1;
        for ImageQuad { image, .. } in quads {
            if let Some(uploaded) = self.uploaded.get_mut(&image.id()) {
                uploaded.last_frame = self.frame;
            } else {
                self.upload(gpu, image);
            }
        }
        self.evict();
        self.instanced.upload(gpu, quads.iter().map(|quad| Instance::new(quad, size)));
    }

    /// Draws `quad`, which was at `index` among those prepared.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, index: usize, quad: &ImageQuad, size: [u32; 2]) {
        if let Some(uploaded) = self.uploaded.get(&quad.image.id()) {
            pass.set_bind_group(0, &uploaded.bind_group, &[]);
            self.instanced.draw(pass, index..index + 1, size);
        }
    }

    fn upload(&mut self, gpu: &Gpu, image: &Image) {
        let levels: Vec<_> = mipmaps::levels(image, gpu.longest_side()).collect();
        let extent = |level: &mipmaps::Level| wgpu::Extent3d {
            width: level.width,
            height: level.height,
            depth_or_array_layers: 1,
        };
        let Some(largest) = levels.first() else { return };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("image"),
            size: extent(largest),
            mip_level_count: levels.len() as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let mut bytes = 0;
        for (mip_level, level) in (0..).zip(&levels) {
            let destination = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * level.width), ..Default::default() };
            let data = level.pixels.as_flattened();
            gpu.queue.write_texture(destination, data, layout, extent(level));
            bytes += data.len();
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("image"),
            layout: &self.instanced.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
            ],
        });
        self.uploads += 1;
        let uploaded =
            Uploaded { texture, bind_group, image: image.downgrade(), bytes, last_frame: self.frame };
        self.uploaded.insert(image.id(), uploaded);
    }

    /// Frees the textures of images that were dropped, and those off screen longest that are over the budget.
    fn evict(&mut self) {
        let mut off_screen: Vec<_> =
            self.uploaded.iter().filter(|(_, uploaded)| uploaded.last_frame < self.frame).collect();
        off_screen.sort_unstable_by_key(|(id, uploaded)| (Reverse(uploaded.last_frame), **id));
        let mut kept_bytes = 0;
        let mut freed = Vec::new();
        for (id, uploaded) in off_screen {
            if uploaded.image.upgrade().is_some() && kept_bytes + uploaded.bytes <= SPARE_BYTES {
                kept_bytes += uploaded.bytes;
            } else {
                // In a browser, dropping it would leave the memory to the garbage collector.
                uploaded.texture.destroy();
                freed.push(*id);
            }
        }
        for id in freed {
            self.uploaded.remove(&id);
        }
    }
}
