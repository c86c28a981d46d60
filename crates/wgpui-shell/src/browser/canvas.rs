//! The canvas and its graphics backend: WebGPU where that works, else WebGL2.

use futures::channel::mpsc::UnboundedSender;
use web_sys::{Event, HtmlCanvasElement, HtmlElement};
use wgpu::{Backend, Backends, Instance, InstanceDescriptor, SurfaceTarget};
use wgpui::{Application, Environment, Rect, Size, Ui};

use super::dom;
use crate::surface::{Presented, Screen};
use crate::{Gpu, ShellError};

/// The size of `container`, and the user's preferences.
pub fn environment(container: &HtmlElement) -> Environment {
    let bounds = container.get_bounding_client_rect();
    // Safari lays its keyboard over the page, where others shrink the page. A pinch changes neither size.
    let uncovered = dom::window().visual_viewport().map(|visible| visible.height() * visible.scale());
    let height = uncovered.filter(|height| *height < bounds.height() - 1.0).unwrap_or(bounds.height());
    Environment {
        viewport: Size::new(bounds.width() as f32, height as f32),
        has_command_key: dom::window()
            .navigator()
            .platform()
            .is_ok_and(|name| name.starts_with("Mac") || name.starts_with("iP")),
        scale: dom::window().device_pixel_ratio() as f32,
        prefers_light: dom::matches("(prefers-color-scheme: light)"),
        can_ask_to_notify: super::notifications::can_ask(),
        reduced_motion: dom::matches("(prefers-reduced-motion: reduce)"),
    }
}

/// A device of exactly this backend, for drawing offscreen.
pub async fn open_gpu(backend: Backend) -> Result<Gpu, ShellError> {
    Ok(open_screen(dom::create("canvas", ""), backend.into()).await?.gpu)
}

async fn open_screen(canvas: HtmlCanvasElement, backends: Backends) -> Result<Screen, ShellError> {
    let descriptor = InstanceDescriptor { backends, ..InstanceDescriptor::new_without_display_handle() };
    Screen::open(&Instance::new(descriptor), SurfaceTarget::Canvas(canvas)).await
}

pub(super) struct Canvas {
    element: HtmlCanvasElement,
    screen: Screen,
    size: [u32; 2],
}

impl Canvas {
    pub(super) async fn open(
        container: &HtmlElement,
        tries_webgpu: bool,
        lost: UnboundedSender<()>,
    ) -> Result<Self, ShellError> {
        let mut opened = Err(ShellError::no_gpu("WebGPU was not tried"));
        // It can exist and still have no adapter. Asking for one only to find that out would delay every start.
        if tries_webgpu
            && js_sys::Reflect::get(&dom::window().navigator(), &"gpu".into())
                .is_ok_and(|gpu| gpu.is_object())
        {
            opened = Self::with(Backends::BROWSER_WEBGPU).await;
        }
        let canvas = match opened {
            Ok(canvas) => canvas,
            Err(error) if !cfg!(feature = "webgl") => return Err(error),
            Err(_) => Self::with(Backends::GL).await?,
        };
        let on_context_lost = lost.clone();
        dom::on(&canvas.element, "webglcontextlost", move |event: Event| {
            // A canvas that was replaced loses its context too, some time later.
            if event
                .target()
                .is_some_and(|target| web_sys::Node::from(wasm_bindgen::JsValue::from(target)).is_connected())
            {
                let _ = on_context_lost.unbounded_send(());
            }
        });
        canvas.screen.gpu.on_lost(move || drop(lost.unbounded_send(())));
        dom::set_attribute(&canvas.element, "aria-hidden", Some("true"));
        dom::report(container.prepend_with_node_1(&canvas.element));
        Ok(canvas)
    }

    /// A canvas keeps its first kind of context, so each attempt gets a new one.
    async fn with(backends: Backends) -> Result<Self, ShellError> {
        let element: HtmlCanvasElement = dom::create("canvas", "position:absolute");
        Ok(Self { screen: open_screen(element.clone(), backends).await?, element, size: [0; 2] })
    }

    pub(super) fn backend(&self) -> Backend {
        self.screen.gpu.backend()
    }

    pub(super) fn present<App: Application>(&mut self, ui: &mut Ui<App>) -> Presented {
        let Environment { viewport, scale, .. } = ui.environment();
        let pixels = Rect::of_size(viewport).to_physical(scale);
        let size = [pixels.width as u32, pixels.height as u32];
        if std::mem::replace(&mut self.size, size) != size {
            // Sized from its pixels, so that the browser never resamples it.
            dom::place(&self.element, Rect::new(0.0, 0.0, pixels.width / scale, pixels.height / scale));
        }
        self.screen.present(ui, size, || {})
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.screen.gpu.on_lost(|| {});
        self.element.remove();
    }
}
