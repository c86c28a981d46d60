//! An image at its own size and at each half of that, so that it stays smooth when drawn small.
//!
//! Halving is done here and not on the GPU, since the largest levels may be more than the device can hold.

use wgpui::Image;

/// Premultiplied pixels. With straight alpha, filtering would bleed the colour of transparent pixels.
pub(super) struct Level {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
}

/// The levels of `image` that are at most `limit` pixels a side, from the largest down to one pixel.
pub(super) fn levels(image: &Image, limit: u32) -> impl Iterator<Item = Level> {
    let pixels = image.rgba().as_chunks().0.iter().map(|pixel| premultiply(*pixel)).collect();
    let whole = Level { width: image.width(), height: image.height(), pixels };
    std::iter::successors(Some(whole), Level::halved)
        .skip_while(move |level| level.width.max(level.height) > limit)
}

fn premultiply([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let scale = |channel: u8| ((u16::from(channel) * u16::from(alpha) + 127) / 255) as u8;
    [scale(red), scale(green), scale(blue), alpha]
}

impl Level {
    /// Each pixel is the mean of the block that it replaces. Sizes round down, as the GPU's do, so the
    /// last block of an odd side is three wide.
    fn halved(&self) -> Option<Self> {
        if self.width == 1 && self.height == 1 {
            return None;
        }
        let width = (self.width / 2).max(1);
        let height = (self.height / 2).max(1);
        let block = |index: u32, count: u32, side: u32| {
            let end = if index + 1 == count { side } else { 2 * index + 2 };
            2 * index as usize..end as usize
        };
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            let rows = block(y, height, self.height);
            for x in 0..width {
                let columns = block(x, width, self.width);
                let mut sums = [0; 4];
                for row in rows.clone() {
                    for pixel in &self.pixels[row * self.width as usize..][columns.clone()] {
                        sums = std::array::from_fn(|channel| sums[channel] + usize::from(pixel[channel]));
                    }
                }
                let count = rows.len() * columns.len();
                pixels.push(sums.map(|sum| ((sum + count / 2) / count) as u8));
            }
        }
        Some(Self { width, height, pixels })
    }
}

#[cfg(test)]
mod tests {
    use wgpui::Image;

    use super::levels;

    fn sizes(width: u32, height: u32, limit: u32) -> Vec<(u32, u32)> {
        let image = Image::from_rgba(width, height, vec![255; (width * height * 4) as usize]).unwrap();
        levels(&image, limit).map(|level| (level.width, level.height)).collect()
    }

    #[test]
    fn sizes_round_down_to_one_pixel() {
        assert_eq!(sizes(11, 3, 256), [(11, 3), (5, 1), (2, 1), (1, 1)]);
    }

    #[test]
    fn levels_past_the_limit_are_left_out() {
        assert_eq!(sizes(2, 19, 8), [(1, 4), (1, 2), (1, 1)]);
    }

    #[test]
    fn a_transparent_pixel_adds_no_colour_and_an_odd_edge_counts() {
        let clear_green = [0, 255, 0, 0];
        let image = Image::from_rgba(3, 1, [clear_green, clear_green, [255, 0, 0, 255]].concat()).unwrap();
        assert_eq!(levels(&image, 256).last().unwrap().pixels, [[85, 0, 0, 85]]);
    }
}
