//! Every public item of release 0.1.0, used as an outside program would use it.
//!
//! A failure to compile here is a breaking change. Fix the library and never this file. The browser's items
//! are checked when this is linted for wasm32.
#![allow(deprecated, reason = "a renamed item must keep working under its old name")]
#![allow(clippy::type_complexity, unused_qualifications, reason = "signatures are spelled out in full")]
#![expect(dead_code, reason = "most of these functions need only compile")]

use std::error::Error;
use std::fmt::Debug;

use autopilot_wgpui_shell::offscreen::{Image, Offscreen};
use autopilot_wgpui_shell::{Backend, Gpu, Host, Inbox, Incoming, RenderWork, ShellError};
use futures::channel::mpsc;
use wgpui::{Application, Color, FontData, Rect, Ui};

/// Implements only what the trait required.
struct IdleHost;

impl<App: Application> Host<App> for IdleHost {
    fn run(&mut self, _: App::Effect) {}

    fn find_fonts(&mut self, _: String) {}
}

fn traits() {
    fn error<T: Error + Send + Sync + 'static>() {}
    fn counts<T: Copy + Debug + Default + Eq + Send + Sync>() {}
    fn value<T: Clone + Debug + Eq + Send + Sync>() {}
    fn message<T: Debug + Send>() {}
    error::<ShellError>();
    counts::<RenderWork>();
    value::<Image>();
    message::<Incoming<u8>>();
}

fn enums<Message>(error: ShellError, incoming: Incoming<Message>) {
    match error {
        ShellError::NoDisplay(cause) | ShellError::NoGpu(cause) | ShellError::Draw(cause) => {
            drop::<String>(cause)
        }
        ShellError::TooLarge { width, height, limit } => {
            let _: [u32; 3] = [width, height, limit];
        }
    }
    match incoming {
        Incoming::Message(message) => drop::<Message>(message),
        Incoming::Fonts(fonts) => drop::<Vec<FontData>>(fonts),
    }
}

fn structs(paragraphs_prepared: usize, quads_uploaded: usize) -> RenderWork {
    RenderWork { paragraphs_prepared, quads_uploaded }
}

async fn on_every_platform<App: Application>(offscreen: &mut Offscreen, ui: &mut Ui<App>) {
    let _: fn(mpsc::Receiver<Incoming<App::Message>>) -> Inbox<App::Message> = |receiver| receiver;
    let _: fn(IdleHost) -> Box<dyn Host<App>> = |host| Box::new(host);
    let _: fn(Backend) -> wgpu::Backend = |backend| backend;
    let _: fn(&Gpu) -> Backend = Gpu::backend;
    let _: fn(&Gpu) -> String = Gpu::describe;
    let _: fn(Gpu) -> Offscreen = Offscreen::new;
    let _: fn(&mut Offscreen, &mut Ui<App>) -> RenderWork = Offscreen::prepare;
    let _: fn(&Offscreen) = Offscreen::upload;
    let _: Result<(Image, RenderWork), ShellError> = offscreen.capture(ui).await;
    let _: fn(&Image, u32, u32) -> Color = Image::pixel;
    let _: fn(&Image, Rect) -> Vec<Color> = |image, area| image.pixels(area).collect();
}

#[cfg(not(target_arch = "wasm32"))]
async fn natively<App: Application>(mut ui: Ui<App>, inboxes: [Inbox<App::Message>; 2]) {
    fn shared<T: Send + Sync>() {}
    fn movable<T: Send>() {}
    shared::<Gpu>();
    movable::<Offscreen>();

    let [first, second] = inboxes;
    let _: Result<Gpu, ShellError> = Gpu::headless().await;
    let _: fn(&Image) -> Result<Vec<u8>, png::EncodingError> = Image::to_png;
    let _: Result<Image, ShellError> =
        autopilot_wgpui_shell::screenshot::take(&mut ui, IdleHost, first, |_: &App| true).await;
    let _: Result<(), ShellError> = autopilot_wgpui_shell::window::run(ui, IdleHost, second);
}

#[cfg(target_arch = "wasm32")]
async fn in_a_browser<App: Application>(
    container: web_sys::HtmlElement,
    ui: Ui<App>,
    inbox: Inbox<App::Message>,
) {
    use autopilot_wgpui_shell::browser;

    let _: fn(&web_sys::HtmlElement) -> wgpui::Environment = browser::environment;
    let _: Result<Gpu, ShellError> = browser::open_gpu(Backend::Gl).await;
    let _: ShellError = browser::run(container, ui, IdleHost, inbox).await;
}

#[test]
fn an_image_is_four_bytes_a_pixel_row_by_row() {
    let image = Image { width: 1_u32, height: 2_u32, rgba: vec![1_u8, 2, 3, 4, 5, 6, 7, 8] };
    assert_eq!(image.pixel(0, 1), Color([5, 6, 7, 8]));
}
