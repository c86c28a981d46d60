//! The checks that run natively and in the browser alike.

use autopilot_app::samples::{self, DRAWN, GALLERY_SCENE, VIEWPORT};
use autopilot_app::theme::{DARK, LIGHT, Theme};
use autopilot_app::{Autopilot, AutopilotChatPane};
use autopilot_model::storage::Appearance;
use autopilot_protocol::op::CallState;
use wgpui::{Color, Input, Point, Rect, Ui, Wheel};
use wgpui_shell::Gpu;
use wgpui_shell::offscreen::{Image, Offscreen};

pub(crate) fn scene() -> String {
    samples::gallery(Appearance::Dark, 1.5).scene().describe()
}

pub(crate) fn check_scene() {
    let scene = scene();
    let difference = scene.lines().zip(GALLERY_SCENE.lines()).find(|(built, stored)| built != stored);
    assert_eq!(difference, None, "if the change is meant, run the native test with UPDATE_SCENE=1");
    assert_eq!(scene.len(), GALLERY_SCENE.len());
}

pub(crate) async fn check_pixels(gpu: Gpu) {
    let mut offscreen = Offscreen::new(gpu);
    for (theme, scale) in [(&DARK, 1.0), (&LIGHT, 1.5), (&DARK, 2.0)] {
        let mut ui = samples::gallery(theme.appearance, scale);
        let (image, _) = offscreen.capture(&mut ui).await.expect("a picture");
        assert_eq!(
            (image.width as f32, image.height as f32),
            (VIEWPORT.width * scale, VIEWPORT.height * scale)
        );
        check_overlay(&image, theme, scale);
        for state in CallState::ALL {
            check_card(
                &image,
                bounds_of(&ui, &format!(", {}", state.describe())).to_physical(scale),
                state,
                theme,
                scale,
            );
        }
    }
    check_that_scrolling_prepares_no_text(&mut offscreen).await;
}

fn check_overlay(image: &Image, theme: &Theme, scale: f32) {
    let pane = AutopilotChatPane::bounds(VIEWPORT).to_physical(scale);
    let left = pane.x as u32;
    let middle = pane.center().y as u32;
    assert_near(image.pixel(image.width - 4, middle), theme.panel.mix(theme.app, 0.85), 2);
    // A sharp hairline is whole pixels of exactly its colour, with the fill right beside it.
    assert_near(image.pixel(left, middle), theme.hairline, 1);
    assert_near(image.pixel(left + scale as u32, middle), theme.panel, 1);
    assert!(!is_near(image.pixel(left, pane.y as u32), theme.hairline, 8), "the corner is round");
    let title = Rect::new(pane.x + 40.0 * scale, pane.y + 4.0 * scale, 70.0 * scale, 32.0 * scale);
    assert!(
        image.pixels(title).filter(|pixel| is_near(*pixel, theme.text, 12)).count() > 40,
        "the title is drawn"
    );
}

fn check_card(image: &Image, card: Rect, state: CallState, theme: &Theme, scale: f32) {
    let right_half = Rect::new(
        card.center().x,
        card.y + 4.0 * scale,
        card.width / 2.0 - 4.0 * scale,
        card.height - 8.0 * scale,
    );
    let has = |color| image.pixels(right_half).any(|pixel| is_near(pixel, color, 24));
    assert!(has(theme.call_color(state)), "{state:?} has its colour at scale {scale}");
    for other in [theme.accent, theme.success, theme.warning, theme.danger] {
        assert!(other == theme.call_color(state) || !has(other), "{state:?} has no other state's colour");
    }
}

async fn check_that_scrolling_prepares_no_text(offscreen: &mut Offscreen) {
    let mut ui = samples::gallery(Appearance::Dark, 1.0);
    ui.set_environment(wgpui::Environment::new(wgpui::Size::new(900.0, 600.0)));
    let mut scrolled = async |distance| {
        ui.input(Input::Wheel(Point::new(450.0, 300.0), Wheel::Smooth(distance)), DRAWN);
        ui.frame(DRAWN);
        offscreen.capture(&mut ui).await.expect("a picture")
    };
    scrolled(0.0).await;
    let (before, _) = scrolled(-1000.0).await;
    let (after, work) = scrolled(1.0).await;
    let band = |top| Rect::new(170.0, top, 500.0, 200.0);
    assert!(
        before.pixels(band(121.0)).eq(after.pixels(band(120.0))),
        "kept text moves by exactly the distance"
    );
    assert_eq!(work.paragraphs_prepared, 0);
    assert!(work.quads_uploaded > 0);
    let (_, at_rest) = scrolled(0.0).await;
    assert_eq!(at_rest.quads_uploaded, 0);
}

fn bounds_of(ui: &Ui<Autopilot>, label: &str) -> Rect {
    let tree = ui.accessibility_tree();
    let found = tree.nodes.iter().find(|(_, node)| node.label().is_some_and(|own| own.contains(label)));
    let bounds = found.and_then(|(_, node)| node.bounds()).expect(label);
    Rect::new(bounds.x0 as f32, bounds.y0 as f32, bounds.width() as f32, bounds.height() as f32)
}

fn is_near(pixel: Color, expected: Color, tolerance: u8) -> bool {
    pixel.0.iter().zip(expected.0).all(|(channel, expected)| channel.abs_diff(expected) <= tolerance)
}

#[track_caller]
fn assert_near(pixel: Color, expected: Color, tolerance: u8) {
    assert!(is_near(pixel, expected, tolerance), "{pixel:?} is not {expected:?}");
}
