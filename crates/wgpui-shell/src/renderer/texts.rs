//! Text through glyphon, prepared once and kept.
//!
//! glyphon bakes positions into its vertices, so preparing a whole frame costs every glyph on every
//! frame. Here each paragraph is prepared on its own near the origin of a fixed virtual canvas. The
//! viewport then moves that canvas into place and the scissor clips it, so scrolling uploads nothing.

use glyphon::{
    Cache, ColorMode, FontSystem, PrepareError, Resolution, SwashCache, TextArea, TextAtlas, TextBounds,
    TextRenderer, Viewport,
};
use rustc_hash::FxHashMap;
use wgpui::{Color, Rect, Scene, Size, TextRun};

use crate::Gpu;

/// Room on the canvas for glyphs that reach left of or above their box.
const MARGIN: f32 = 64.0;
const LARGEST_CANVAS: u32 = 8192;
/// Vertex buffers kept for reuse.
const SPARE_RENDERERS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    paragraph: u64,
    color: Color,
    /// The paragraph's pixel at the canvas's corner: zero, unless the paragraph outgrows the canvas.
    skipped: [u32; 2],
}

struct Prepared {
    renderer: TextRenderer,
    last_frame: u64,
}

pub(super) struct Texts {
    atlas: TextAtlas,
    canvas: Viewport,
    canvas_side: f32,
    rasterizer: SwashCache,
    prepared: FxHashMap<Key, Prepared>,
    spare: Vec<TextRenderer>,
    scale: f32,
    frame: u64,
}

impl Texts {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let cache = Cache::new(&gpu.device);
        let side = gpu.longest_side().min(LARGEST_CANVAS);
        let mut canvas = Viewport::new(&gpu.device, &cache);
        canvas.update(&gpu.queue, Resolution { width: side, height: side });
        Self {
            atlas: TextAtlas::with_color_mode(&gpu.device, &gpu.queue, &cache, format, ColorMode::Web),
            canvas,
            canvas_side: side as f32,
            rasterizer: SwashCache::new(),
            prepared: FxHashMap::default(),
            spare: Vec::new(),
            scale: 0.0,
            frame: 0,
        }
    }

    /// Prepares the paragraphs that are new, and counts them.
    pub(super) fn prepare(&mut self, gpu: &Gpu, scene: &Scene, fonts: &mut FontSystem) -> usize {
        self.frame += 1;
        if std::mem::replace(&mut self.scale, scene.scale) != scene.scale {
            self.start_over();
        }
        let count = self.prepare_new(gpu, scene, fonts).or_else(|PrepareError::AtlasFull| {
            self.start_over();
            self.prepare_new(gpu, scene, fonts)
        });
        let frame = self.frame;
        self.spare.extend(
            self.prepared.extract_if(|_, text| text.last_frame < frame).map(|(_, text)| text.renderer),
        );
        self.spare.truncate(SPARE_RENDERERS);
        count.unwrap_or_else(|error| {
            tracing::error!(%error, "one frame has more glyphs than the GPU can hold");
            0
        })
    }

    /// Lets the atlas evict any glyph. Kept vertices point into it, so they go too.
    fn start_over(&mut self) {
        self.atlas.trim();
        self.spare.extend(self.prepared.drain().map(|(_, text)| text.renderer));
    }

    fn prepare_new(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        fonts: &mut FontSystem,
    ) -> Result<usize, PrepareError> {
        let mut count = 0;
        for text in scene.texts() {
            let key = self.key(text);
            if let Some(prepared) = self.prepared.get_mut(&key) {
                prepared.last_frame = self.frame;
                continue;
            }
            let mut renderer = self.spare.pop().unwrap_or_else(|| {
                TextRenderer::new(&mut self.atlas, &gpu.device, wgpu::MultisampleState::default(), None)
            });
            let [red, green, blue, alpha] = text.color.0;
            let side = self.canvas_side as i32;
            let area = TextArea {
                buffer: text.paragraph.buffer(),
                left: MARGIN - key.skipped[0] as f32,
                top: MARGIN - key.skipped[1] as f32,
                scale: scene.scale,
                bounds: TextBounds { left: 0, top: 0, right: side, bottom: side },
                default_color: glyphon::Color::rgba(red, green, blue, alpha),
                custom_glyphs: &[],
            };
            renderer.prepare(
                &gpu.device,
                &gpu.queue,
                fonts,
                &mut self.atlas,
                &self.canvas,
                [area],
                &mut self.rasterizer,
            )?;
            self.prepared.insert(key, Prepared { renderer, last_frame: self.frame });
            count += 1;
        }
        Ok(count)
    }

    fn key(&self, text: &TextRun) -> Key {
        let step = self.canvas_side / 4.0;
        let skip = |clipped: f32| ((clipped.max(0.0) / step).floor() * step) as u32;
        let skipped = [skip(text.clip.x - text.origin.x), skip(text.clip.y - text.origin.y)];
        Key { paragraph: text.paragraph.key(), color: text.color, skipped }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, texts: &[TextRun], [width, height]: [u32; 2]) {
        let target = Rect::of_size(Size::new(width as f32, height as f32));
        let mut scissor = None;
        for text in texts {
            let key = self.key(text);
            let clip = text.clip.intersection(target);
            let Some(prepared) = self.prepared.get(&key).filter(|_| !clip.is_empty()) else { continue };
            if scissor.replace(clip) != Some(clip) {
                pass.set_scissor_rect(clip.x as u32, clip.y as u32, clip.width as u32, clip.height as u32);
            }
            let x = text.origin.x + key.skipped[0] as f32;
            let y = text.origin.y + key.skipped[1] as f32;
            pass.set_viewport(x - MARGIN, y - MARGIN, self.canvas_side, self.canvas_side, 0.0, 1.0);
            if let Err(error) = prepared.renderer.render(&self.atlas, &self.canvas, pass) {
                tracing::error!(%error, "a paragraph was not drawn");
            }
        }
    }
}
