//! How a terminal was told to set its text.

use anstyle_parse::Params;

/// A colour that a program asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tint {
    /// Black, red, green, yellow, blue, magenta, cyan or white, from 0 to 7. A theme says what they look like.
    Named(u8),
    /// Red, green and blue.
    Exact([u8; 3]),
}

/// What escape sequences have set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    /// Of the text.
    pub color: Option<Tint>,
    /// Behind it.
    pub background: Option<Tint>,
    /// Fainter.
    pub is_dim: bool,
}

impl Style {
    /// Applies a "select graphic rendition" sequence.
    pub(super) fn apply(&mut self, parameters: &Params) {
        let mut parameters = parameters.iter();
        while let Some([code, joined @ ..]) = parameters.next() {
            // A colour's numbers follow either after colons or as parameters of their own.
            let mut extended = || match joined {
                [] => extended(parameters.by_ref().filter_map(|numbers| numbers.first().copied())),
                [2, _color_space, red, green, blue] => extended([2, *red, *green, *blue].into_iter()),
                _ => extended(joined.iter().copied()),
            };
            let named = Some(Tint::Named((code % 10) as u8));
            match code {
                0 => *self = Self::default(),
                2 | 22 => self.is_dim = *code == 2,
                30..=37 | 90..=97 => self.color = named,
                38 => self.color = extended(),
                39 => self.color = None,
                40..=47 | 100..=107 => self.background = named,
                48 => self.background = extended(),
                49 => self.background = None,
                58 => _ = extended(),
                _ => {}
            }
        }
    }
}

fn extended(mut numbers: impl Iterator<Item = u16>) -> Option<Tint> {
    let mut next = || numbers.next().and_then(|number| u8::try_from(number).ok());
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    Some(match (next()?, next()?) {
        (2, red) => Tint::Exact([red, next()?, next()?]),
        (5, index @ ..16) => Tint::Named(index % 8),
        (5, index @ 232..) => Tint::Exact([8 + 10 * (index - 232); 3]),
        (5, index) => Tint::Exact([36, 6, 1].map(|place| level((index - 16) / place % 6))),
        _ => return None,
    })
}
