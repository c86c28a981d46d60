//! The main screens and every widget, against stored pictures. `UPDATE_PICTURES=1` stores them anew.
#![cfg(not(target_arch = "wasm32"))]

use std::path::Path;

use autopilot_app::samples::{self, Widgets};
use autopilot_model::storage::Appearance;
use futures::executor::block_on;
use wgpui::{Application, Size, Ui};
use wgpui_shell::Gpu;
use wgpui_shell::offscreen::{Image, Offscreen};

const REFERENCE_FOLDER: &str = "tests/reference";
/// Drivers round a little differently, and nothing else may differ.
const CHANNEL_TOLERANCE: u8 = 12;
const STRAY_PIXELS: usize = 8;

/// The picture's name, if it differs. It is then left in the build folder to be looked at.
fn compare<App: Application>(offscreen: &mut Offscreen, mut ui: Ui<App>, name: &str) -> Option<String> {
    let (image, _) = block_on(offscreen.capture(&mut ui)).expect("a picture");
    let write = |folder: &str| {
        let png = image.to_png().expect("a PNG");
        std::fs::write(Path::new(folder).join(name), png).expect("the picture is written");
    };
    if std::env::var_os("UPDATE_PICTURES").is_some() {
        write(REFERENCE_FOLDER);
    }
    if matches_file(&image, &Path::new(REFERENCE_FOLDER).join(name)) {
        return None;
    }
    write(env!("CARGO_TARGET_TMPDIR"));
    Some(name.to_owned())
}

/// `file` is a PNG with no alpha.
fn matches_file(image: &Image, file: &Path) -> bool {
    let bytes = std::fs::read(file).expect("a stored picture");
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().expect("a PNG");
    let mut stored = vec![0; reader.output_buffer_size().expect("a size")];
    let frame = reader.next_frame(&mut stored).expect("a frame");
    if (frame.width, frame.height) != (image.width, image.height) {
        return false;
    }
    let differs = |(stored, drawn): &(&[u8], &[u8])| {
        stored.iter().zip(*drawn).any(|(one, other)| one.abs_diff(*other) > CHANNEL_TOLERANCE)
    };
    stored.chunks(3).zip(image.rgba.chunks(4)).filter(differs).count() <= STRAY_PIXELS
}

#[test]
fn every_screen_looks_as_it_did() {
    let mut offscreen = Offscreen::new(block_on(Gpu::headless()).unwrap());
    let mut changed = Vec::new();
    for (setting, appearance, viewport) in [
        ("dark", Appearance::Dark, Size::new(1000.0, 800.0)),
        ("light", Appearance::Light, Size::new(1000.0, 800.0)),
        ("phone", Appearance::Dark, Size::new(360.0, 740.0)),
    ] {
        for (screen, messages) in samples::screens() {
            let ui = samples::room(appearance, viewport, messages);
            changed.extend(compare(&mut offscreen, ui, &format!("{screen}-{setting}.png")));
        }
        let wide = if viewport.width < 400.0 { viewport } else { Size::new(1440.0, 860.0) };
        for (screen, messages) in samples::review_screens() {
            let ui = samples::review(appearance, wide, messages);
            changed.extend(compare(&mut offscreen, ui, &format!("{screen}-{setting}.png")));
        }
        let tall = Size { height: if viewport.width < 400.0 { 1200.0 } else { 660.0 }, ..viewport };
        changed.extend(compare(
            &mut offscreen,
            Widgets::drawn(appearance, tall),
            &format!("widgets-{setting}.png"),
        ));
    }
    assert!(changed.is_empty(), "see {changed:?} in {}", env!("CARGO_TARGET_TMPDIR"));
}
