//! Reading screenshots.

use wgpui::{Color, Rect};
use wgpui_shell::offscreen::Image;

pub(crate) fn from_png(bytes: &[u8]) -> Image {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let rgba = pixels
        .chunks(frame.color_type.samples())
        .flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255])
        .collect();
    Image { width: frame.width, height: frame.height, rgba }
}

/// The screen that Xvfb keeps in a file, in the X window dump format.
pub(crate) fn from_xwd(bytes: &[u8]) -> Image {
    let field = |index: usize| u32::from_be_bytes(bytes.as_chunks().0[index]);
    let header = field(0);
    let width = field(4);
    let height = field(5);
    let colors = field(19);
    let rgba = bytes[(header + 12 * colors) as usize..]
        .chunks(4)
        .flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255])
        .collect();
    Image { width, height, rgba }
}

/// Whether some pixels of `area` have about this colour.
pub(crate) fn has_color(image: &Image, area: Rect, color: Color) -> bool {
    let is_near = |pixel: &Color| {
        pixel.0.iter().zip(color.0).all(|(channel, expected)| channel.abs_diff(expected) <= 20)
    };
    image.pixels(area).filter(is_near).count() >= 3
}
