//! The least that a wgpu and glyphon program does to show a line of text: the peer for starting up.

use glyphon::{
    Attrs, Buffer, Cache, Color, Family, FontSystem, Metrics, Resolution, Shaping, SwashCache, TextArea,
    TextAtlas, TextBounds, TextRenderer, Viewport, fontdb,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: Resolution = Resolution { width: 1280, height: 800 };

async fn draw(instance: wgpu::Instance, target: wgpu::SurfaceTarget<'static>) -> Result<()> {
    let surface = instance.create_surface(target)?;
    let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = instance.request_adapter(&options).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let configuration = surface.get_default_config(&adapter, SIZE.width, SIZE.height).ok_or("no format")?;
    surface.configure(&device, &configuration);

    let mut faces = fontdb::Database::new();
    faces.load_font_data(include_bytes!("../../../assets/fonts/Inter-Regular.otf").to_vec());
    let mut fonts = FontSystem::new_with_locale_and_db("en-US".to_owned(), faces);
    let mut buffer = Buffer::new(&mut fonts, Metrics::new(14.0, 22.0));
    buffer.set_text("A first frame", &Attrs::new().family(Family::Name("Inter")), Shaping::Advanced, None);
    buffer.shape_until_scroll(&mut fonts, false);

    let cache = Cache::new(&device);
    let mut viewport = Viewport::new(&device, &cache);
    viewport.update(&queue, SIZE);
    let mut atlas = TextAtlas::new(&device, &queue, &cache, configuration.format);
    let mut renderer = TextRenderer::new(&mut atlas, &device, Default::default(), None);
    let area = TextArea {
        buffer: &buffer,
        left: 16.0,
        top: 16.0,
        scale: 1.0,
        bounds: TextBounds::default(),
        default_color: Color::rgb(255, 255, 255),
        custom_glyphs: &[],
    };
    renderer.prepare(&device, &queue, &mut fonts, &mut atlas, &viewport, [area], &mut SwashCache::new())?;

    let (wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) =
        surface.get_current_texture()
    else {
        return Err("the surface has no frame".into());
    };
    let attachment = wgpu::RenderPassColorAttachment {
        view: &frame.texture.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), store: wgpu::StoreOp::Store },
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    renderer.render(&atlas, &viewport, &mut encoder.begin_render_pass(&pass))?;
    queue.submit([encoder.finish()]);
    queue.present(frame);
    // The picture stays until the benchmark has seen it.
    std::mem::forget((surface, device, queue));
    Ok(())
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<()> {
    use winit::event::WindowEvent;
    use winit::event_loop::{ActiveEventLoop, EventLoop};
    use winit::window::{Window, WindowId};

    struct Bare;

    impl winit::application::ApplicationHandler for Bare {
        fn resumed(&mut self, event_loop: &ActiveEventLoop) {
            let size = winit::dpi::PhysicalSize::new(SIZE.width, SIZE.height);
            let window = event_loop.create_window(Window::default_attributes().with_inner_size(size));
            let display = Box::new(event_loop.owned_display_handle());
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(display));
            futures::executor::block_on(draw(instance, window.expect("a window").into())).expect("a frame");
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }

    Ok(EventLoop::new()?.run_app(&mut Bare)?)
}

#[cfg(target_arch = "wasm32")]
fn main() -> Result<()> {
    use wasm_bindgen::JsCast;

    let canvas = web_sys::window().and_then(|window| window.document()?.query_selector("canvas").ok()?);
    let target = wgpu::SurfaceTarget::Canvas(canvas.ok_or("the page has no canvas")?.unchecked_into());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    wasm_bindgen_futures::spawn_local(async { draw(instance, target).await.expect("a frame") });
    Ok(())
}
