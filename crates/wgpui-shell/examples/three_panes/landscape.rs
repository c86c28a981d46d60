//! Paints the pictures, so that the example needs no files and no decoder.

use wgpui::{Color, Image};

const WIDTH: u32 = 480;
const HEIGHT: u32 = 320;
const RIDGES: usize = 4;

/// Hills that fade into the `horizon`, under a sky that darkens towards the `zenith`.
pub(crate) fn paint(zenith: Color, horizon: Color, seed: f32) -> Image {
    let ridges: Vec<[f32; RIDGES]> =
        (0..WIDTH).map(|x| std::array::from_fn(|ridge| ridge_top(x as f32, ridge as f32, seed))).collect();
    let ground = zenith.mix(Color::hex(0x000000), 0.6);
    let hills: [Color; RIDGES] =
        std::array::from_fn(|ridge| horizon.mix(ground, (ridge + 1) as f32 / RIDGES as f32));

    let mut rgba = Vec::new();
    for y in 0..HEIGHT {
        let sky = zenith.mix(horizon, (1.8 * y as f32 / HEIGHT as f32).min(1.0));
        for tops in &ridges {
            let mut pixel = sky;
            for (top, hill) in tops.iter().zip(hills) {
                match y as f32 - top {
                    1.0.. => pixel = hill,
                    coverage @ 0.0.. => pixel = pixel.mix(hill, coverage),
                    _ => {}
                }
            }
            rgba.extend(pixel.0);
        }
    }
    Image::from_rgba(WIDTH, HEIGHT, rgba).expect("every pixel has four bytes")
}

fn ridge_top(x: f32, ridge: f32, seed: f32) -> f32 {
    let phase = seed * 1.7 + ridge * 2.3;
    165.0 + 36.0 * ridge + 18.0 * (x / 70.0 + phase).sin() + 7.0 * (x / 27.0 + 2.0 * phase).sin()
}
