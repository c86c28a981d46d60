//! The renderer's pixels and work, on a device whose textures are small.

use futures::executor::block_on;
use wgpui::{
    Application, Color, Command, Context, Edges, Element, Environment, Event, Fit, Fonts, Image, KeyPress,
    Point, Size, SystemColors, TextStyle, Time, Ui, column, image, text,
};

use crate::offscreen::{self, Offscreen};
use crate::{Gpu, ImageWork, RenderWork};

const LONGEST_SIDE: u32 = 256;
const BLACK: Color = Color::hex(0x000000);
const WHITE: Color = Color::hex(0xFFFFFF);
const RED: Color = Color::hex(0xFF0000);
const GREEN: Color = Color::hex(0x00FF00);
const BLUE: Color = Color::hex(0x0000FF);

/// Shows `view` of `state` on black.
struct Still<State> {
    state: State,
    view: fn(&State) -> Element<'_, ()>,
}

impl<State: 'static> Application for Still<State> {
    type Message = ();
    type Effect = ();

    fn update(&mut self, (): (), _: Time) -> Vec<Command<()>> {
        Vec::new()
    }

    fn view(&self, _: &Context) -> Element<'_, ()> {
        column().child((self.view)(&self.state))
    }

    fn key(&self, _: KeyPress) -> Option<()> {
        None
    }

    fn event(&self, _: Event) {}

    fn colors(&self, _: &Environment) -> SystemColors {
        SystemColors {
            background: BLACK,
            accent: BLACK,
            selection: BLACK,
            highlight: BLACK,
            scrollbar: BLACK,
        }
    }

    fn title(&self) -> String {
        String::new()
    }

    fn address(&self) -> String {
        String::new()
    }
}

fn start<State: 'static>(state: State, view: fn(&State) -> Element<'_, ()>) -> Ui<Still<State>> {
    let inter = include_bytes!("../../../../assets/fonts/Inter-Regular.otf");
    let fonts = Fonts { files: vec![inter.as_slice().into()], sans: "Inter", mono: "Inter", icons: "Inter" };
    Ui::new(Still { state, view }, fonts, Environment::new(Size::new(160.0, 160.0)))
}

fn small_device() -> Offscreen {
    let mut gpu = block_on(Gpu::headless()).unwrap();
    let required_limits =
        wgpu::Limits { max_texture_dimension_2d: LONGEST_SIDE, ..wgpu::Limits::downlevel_webgl2_defaults() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let adapter = block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    (gpu.device, gpu.queue) = block_on(adapter.request_device(&descriptor)).unwrap();
    Offscreen::new(gpu)
}

fn draw<App: Application>(device: &mut Offscreen, ui: &mut Ui<App>) -> (offscreen::Image, RenderWork) {
    ui.frame(Time(0));
    block_on(device.capture(ui)).unwrap()
}

fn picture_of(source: Image, view: fn(&Image) -> Element<'_, ()>) -> offscreen::Image {
    draw(&mut small_device(), &mut start(source, view)).0
}

fn painted(width: u32, height: u32, color_at: impl Fn(u32, u32) -> Color) -> Image {
    let rgba = (0..width * height).flat_map(|index| color_at(index % width, index / width).0).collect();
    Image::from_rgba(width, height, rgba).unwrap()
}

#[track_caller]
fn assert_near(pixel: Color, expected: Color) {
    let is_near = pixel.0.iter().zip(expected.0).all(|(channel, expected)| channel.abs_diff(expected) <= 3);
    assert!(is_near, "{pixel:?} is not {expected:?}");
}

#[test]
fn a_full_atlas_is_emptied_and_the_picture_is_as_on_a_fresh_one() {
    let mut ui = start(20.0, |size| {
        let line = |content, size| text(content, TextStyle::new(size, size, WHITE));
        column().child(line("Kept", 14.0)).child(line("ABCDEFGHIJ", *size))
    });
    let mut worn = small_device();
    let mut restarts = 0;
    for step in 0..60 {
        ui.app_mut().state = 30.0 + step as f32 / 4.0;
        let (picture, work) = draw(&mut worn, &mut ui);
        if step > 0 && work.paragraphs_prepared == 2 {
            restarts += 1;
            assert!(picture == draw(&mut small_device(), &mut ui).0);
        }
    }
    assert!(restarts > 0);
}

#[test]
fn an_image_at_its_natural_size_keeps_every_pixel() {
    let color_at = |x: u32, y: u32| Color([x as u8 * 8, y as u8 * 12, (x + y) as u8 % 2 * 255, 255]);
    let picture = picture_of(painted(30, 20, color_at), |source| image(source, "").width(30.0));
    for y in 0..20 {
        for x in 0..30 {
            assert_near(picture.pixel(x, y), color_at(x, y));
        }
    }
    assert_eq!(picture.pixel(30, 10), BLACK);
    assert_eq!(picture.pixel(10, 20), BLACK);
}

#[test]
fn a_covering_image_shows_its_middle_within_round_corners() {
    let stripes = painted(120, 40, |x, _| [RED, GREEN, BLUE][x as usize / 40]);
    let picture = picture_of(stripes, |source| image(source, "").square(40.0).fit(Fit::Cover).radius(12.0));
    assert_near(picture.pixel(1, 20), GREEN);
    assert_near(picture.pixel(38, 20), GREEN);
    assert_eq!(picture.pixel(41, 20), BLACK);
    assert_eq!(picture.pixel(0, 0), BLACK);
}

#[test]
fn an_image_blends_over_its_background_and_lies_under_later_boxes() {
    let picture = picture_of(painted(40, 40, |_, _| RED.opacity(0.5)), |source| {
        let framed = image(source, "").square(40.0).background(BLUE).border(Edges::all(2.0), WHITE);
        column().child(framed).child(column().at(Point::new(25.0, 25.0)).square(10.0).background(GREEN))
    });
    assert_near(picture.pixel(10, 10), BLUE.mix(RED, 0.5));
    assert_near(picture.pixel(1, 20), WHITE);
    assert_near(picture.pixel(30, 30), GREEN);
}

#[test]
fn an_image_too_large_for_the_device_is_scaled_down_smoothly() {
    let side = 2 * LONGEST_SIDE + 2;
    let checkers = painted(side, side, |x, y| if (x + y) % 2 == 0 { WHITE } else { BLACK });
    let picture = picture_of(checkers, |source| image(source, "").square(37.0));
    for x in 0..37 {
        assert_near(picture.pixel(x, 18), BLACK.mix(WHITE, 0.5));
    }
}

#[test]
fn a_texture_is_uploaded_once_and_lives_as_long_as_its_image() {
    let source = painted(8, 8, |_, _| RED);
    let mut device = small_device();
    let mut ui = start(Vec::new(), |images: &Vec<Image>| {
        column().children(images.iter().map(|source| image(source, "").square(8.0)))
    });
    let mut show = |images| {
        ui.app_mut().state = images;
        draw(&mut device, &mut ui);
        device.image_work()
    };
    assert_eq!(show(Vec::new()), None);

    let kept = Some(ImageWork { uploads: 1, textures: 1 });
    assert_eq!(show(vec![source.clone(), source.clone()]), kept);
    assert_eq!(show(Vec::new()), kept);
    assert_eq!(show(vec![source]), kept);
    assert_eq!(show(Vec::new()), Some(ImageWork { uploads: 1, textures: 0 }));
}
