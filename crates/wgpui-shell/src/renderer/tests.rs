//! The renderer on a device whose atlas is small.

use futures::executor::block_on;
use wgpui::{
    Application, Color, Command, Context, Element, Environment, Event, Fonts, KeyPress, Size, SystemColors,
    TextStyle, Time, Ui, column, text,
};

use crate::Gpu;
use crate::offscreen::Offscreen;

/// Letters of one size, beside a word that never changes.
struct Letters(f32);

impl Application for Letters {
    type Message = f32;
    type Effect = ();

    fn update(&mut self, size: f32, _: Time) -> Vec<Command<()>> {
        self.0 = size;
        Vec::new()
    }

    fn view(&self, _: &Context) -> Element<'_, f32> {
        let line = |content, size| text(content, TextStyle::new(size, size, Color::hex(0xFFFFFF)));
        column().child(line("Kept", 14.0)).child(line("ABCDEFGHIJ", self.0))
    }

    fn key(&self, _: KeyPress) -> Option<f32> {
        None
    }

    fn event(&self, _: Event) -> f32 {
        self.0
    }

    fn colors(&self, _: &Environment) -> SystemColors {
        let black = Color::hex(0);
        SystemColors {
            background: black,
            accent: black,
            selection: black,
            highlight: black,
            scrollbar: black,
        }
    }

    fn title(&self) -> String {
        String::new()
    }

    fn address(&self) -> String {
        String::new()
    }
}

fn small_device() -> Offscreen {
    let mut gpu = block_on(Gpu::headless()).unwrap();
    let required_limits =
        wgpu::Limits { max_texture_dimension_2d: 256, ..wgpu::Limits::downlevel_webgl2_defaults() };
    let adapter = block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    (gpu.device, gpu.queue) =
        block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
            .unwrap();
    Offscreen::new(gpu)
}

#[test]
fn a_full_atlas_is_emptied_and_the_picture_is_as_on_a_fresh_one() {
    let inter = include_bytes!("../../../../assets/fonts/Inter-Regular.otf");
    let fonts = Fonts { files: vec![inter.as_slice().into()], sans: "Inter", mono: "Inter", icons: "Inter" };
    let (mut ui, mut worn, mut restarts) =
        (Ui::new(Letters(20.0), fonts, Environment::new(Size::new(160.0, 160.0))), small_device(), 0);
    for step in 0..60 {
        ui.send(30.0 + step as f32 / 4.0, Time(0));
        ui.frame(Time(0));
        let (picture, work) = block_on(worn.capture(&mut ui)).unwrap();
        if step > 0 && work.paragraphs_prepared == 2 {
            restarts += 1;
            assert!(picture == block_on(small_device().capture(&mut ui)).unwrap().0);
        }
    }
    assert!(restarts > 0);
}
