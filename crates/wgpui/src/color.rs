//! Colours as a browser has them: sRGB bytes with straight alpha.

/// Red, green, blue and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self([0; 4]);

    /// The opaque colour `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, u8::MAX])
    }

    /// This colour with its alpha multiplied by `opacity`.
    pub const fn opacity(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (alpha as f32 * opacity + 0.5) as u8])
    }

    /// Whether drawing it changes any pixel.
    pub fn is_visible(self) -> bool {
        self.0[3] > 0
    }

    /// The colour `amount` of the way to `other`.
    pub fn mix(self, other: Self, amount: f32) -> Self {
        Self(std::array::from_fn(|channel| {
            let from = f32::from(self.0[channel]);
            let to = f32::from(other.0[channel]);
            (from + (to - from) * amount).round() as u8
        }))
    }

    /// The WCAG 2 contrast ratio with `other`, from 1 to 21.
    pub fn contrast(self, other: Self) -> f32 {
        let first = self.luminance() + 0.05;
        let second = other.luminance() + 0.05;
        first.max(second) / first.min(second)
    }

    fn luminance(self) -> f32 {
        let linear = |channel: usize| match f32::from(self.0[channel]) / 255.0 {
            value @ ..=0.04045 => value / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        };
        0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2)
    }
}
