//! The design's values: every colour, tint and text style, and the spaces, sizes and radii that views share.
//!
//! A measure that belongs to one view, such as a chart's height, is in that view's file.

use std::time::Duration;

use autopilot_domain::usage::BudgetStatus;
use autopilot_model::code::Token;
use autopilot_model::storage::Appearance;
use autopilot_protocol::op::{Author, CallState};
use autopilot_protocol::room_state::Status;
use autopilot_text::plain::{Style, Tint};
use wgpui::{Color, Environment, Family, Shadow, SystemColors, TextStyle, Weight};

/// Distances between things.
pub mod space {
    pub const XS: f32 = 4.0;
    pub const S: f32 = 8.0;
    pub const M: f32 = 12.0;
    pub const L: f32 = 16.0;
    pub const XL: f32 = 24.0;
    pub const XXL: f32 = 32.0;
}

/// Sizes of things.
pub mod size {
    pub const ICON: f32 = 16.0;
    pub const CONTROL: f32 = 28.0;
    pub const ROW: f32 = 32.0;
    pub const HEADER: f32 = 40.0;
    pub const TOUCH: f32 = 44.0;
    /// The height of an image in a draft.
    pub const ATTACHMENT: f32 = 64.0;
    /// The height of an image in a thread.
    pub const THUMBNAIL: f32 = 128.0;
    /// A row of two lines.
    pub const TALL_ROW: f32 = 48.0;
    pub const ASIDE: f32 = 240.0;
    pub const PROSE: f32 = 720.0;
    pub const SIDEBAR: f32 = 264.0;
    pub const EMPTY_STATE: f32 = 520.0;
    /// Below this width the sidebar and the activity panel become drawers, and controls grow for fingers.
    pub const NARROW_BELOW: f32 = 720.0;
}

/// Corner radii.
pub mod radius {
    pub const CHIP: f32 = 4.0;
    pub const CONTROL: f32 = 6.0;
    pub const OVERLAY: f32 = 12.0;
}

/// How much of a colour shows, as its opacity or as its share of a mix.
pub mod strength {
    /// Behind inline code.
    pub const CODE: f32 = 0.08;
    /// Behind a whole row: a warning, or a changed line.
    pub const WASH: f32 = 0.12;
    /// Behind a badge, or a control that is switched on.
    pub const SELECTED: f32 = 0.16;
    pub const SELECTED_HOVER: f32 = 0.24;
    /// The text colour in a filled button under the pointer.
    pub const FILLED_HOVER: f32 = 0.2;
    /// Behind a hidden character.
    pub const HIDDEN_CHARACTER: f32 = 0.2;
    pub const CHANGED_WORD: f32 = 0.28;
    /// The danger colour in a failed card's border.
    pub const FAILED_BORDER: f32 = 0.4;
    /// The line at which the user left off.
    pub const DIVIDER: f32 = 0.5;
    /// A line across a chart.
    pub const GUIDE: f32 = 0.6;
    pub const BAR: f32 = 0.55;
    /// A timeline's bar that has a name on it.
    pub const LABELLED_BAR: f32 = 0.28;
    /// The same for a call that runs, waits or has failed.
    pub const LABELLED_URGENT_BAR: f32 = 0.45;
}

/// How long a floating layer takes to appear.
pub const OPENING: Duration = Duration::from_millis(150);
/// How long it takes to go.
pub const CLOSING: Duration = Duration::from_millis(100);
/// A QR code is dark on light in both themes, which is what scanners expect.
pub const QR_INK: Color = Color::hex(0);
pub const QR_PAPER: Color = Color::hex(0xFFFFFF);
/// The contrast that WCAG AA asks of text.
pub const TEXT_CONTRAST: f32 = 4.5;

/// Greys carry rank, and colour means state.
#[derive(Debug, PartialEq, Eq)]
pub struct Theme {
    pub appearance: Appearance,
    pub app: Color,
    pub panel: Color,
    pub raised: Color,
    pub hover: Color,
    pub hairline: Color,
    pub field_border: Color,
    pub text: Color,
    pub muted: Color,
    pub faint: Color,
    pub accent: Color,
    pub success: Color,
    pub warning: Color,
    /// An agent that waits for the user, which must not be taken for one that idles.
    pub waiting: Color,
    pub danger: Color,
    magenta: Color,
    cyan: Color,
    shadow: Color,
}

/// Every visible row hashes its theme in every frame, and there is one theme to an appearance.
impl std::hash::Hash for Theme {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.appearance.hash(hasher);
    }
}

pub static DARK: Theme = Theme {
    appearance: Appearance::Dark,
    app: Color::hex(0x101114),
    panel: Color::hex(0x17181C),
    raised: Color::hex(0x1E2025),
    hover: Color::hex(0x272A30),
    hairline: Color::hex(0x2C2F36),
    field_border: Color::hex(0x70757F),
    text: Color::hex(0xE6E7EA),
    muted: Color::hex(0xA9ADB6),
    faint: Color::hex(0x8F949E),
    accent: Color::hex(0x7FA8FF),
    success: Color::hex(0x62C58B),
    warning: Color::hex(0xE3B457),
    waiting: Color::hex(0xFF9B4D),
    danger: Color::hex(0xF58A85),
    magenta: Color::hex(0xC9A0F5),
    cyan: Color::hex(0x5FC9D6),
    shadow: Color::hex(0).opacity(0.4),
};

pub static LIGHT: Theme = Theme {
    appearance: Appearance::Light,
    app: Color::hex(0xF5F5F7),
    panel: Color::hex(0xFCFCFD),
    raised: Color::hex(0xFFFFFF),
    hover: Color::hex(0xEAEBEF),
    hairline: Color::hex(0xDDDFE4),
    field_border: Color::hex(0x80858F),
    text: Color::hex(0x1B1D22),
    muted: Color::hex(0x4D525C),
    faint: Color::hex(0x636873),
    accent: Color::hex(0x2759CE),
    success: Color::hex(0x17703F),
    warning: Color::hex(0x855A00),
    waiting: Color::hex(0xB03F00),
    danger: Color::hex(0xB92D2B),
    magenta: Color::hex(0x8036C2),
    cyan: Color::hex(0x0B6C7A),
    shadow: Color::hex(0).opacity(0.12),
};

/// For authors who name a colour, or give none. Red is left to failures unless it is asked for.
const NAMED_COLORS: [(&str, u32); 12] = [
    ("blue", 0x6EA8FE),
    ("cyan", 0x4CC3D9),
    ("magenta", 0xD982D9),
    ("orange", 0xE59B5C),
    ("purple", 0xAE93F5),
    ("teal", 0x4FC2AE),
    ("pink", 0xEC8DB8),
    ("green", 0x6CC070),
    ("yellow", 0xD9C04C),
    ("red", 0xEE7770),
    ("gray", 0x9AA0AA),
    ("grey", 0x9AA0AA),
];
const ASSIGNED_COLORS: usize = 6;

impl Theme {
    /// The user's choice, else the system's.
    pub fn choose(appearance: Option<Appearance>, environment: &Environment) -> &'static Self {
        let is_light =
            appearance.map_or(environment.prefers_light, |appearance| appearance == Appearance::Light);
        if is_light { &LIGHT } else { &DARK }
    }

    /// 12/16, faint.
    pub fn metadata(&self) -> TextStyle {
        TextStyle::new(12.0, 16.0, self.faint)
    }

    /// 13/20.
    pub fn control(&self) -> TextStyle {
        TextStyle::new(13.0, 20.0, self.text)
    }

    /// 13/20, medium.
    pub fn label(&self) -> TextStyle {
        self.control().weight(Weight::Medium)
    }

    /// 13/20, monospaced.
    pub fn code(&self) -> TextStyle {
        self.control().family(Family::Mono)
    }

    /// 14/22.
    pub fn prose(&self) -> TextStyle {
        TextStyle::new(14.0, 22.0, self.text)
    }

    /// 16/24, semibold.
    pub fn title(&self) -> TextStyle {
        TextStyle::new(16.0, 24.0, self.text).weight(Weight::Semibold)
    }

    /// 20/28, semibold.
    pub fn display(&self) -> TextStyle {
        TextStyle::new(20.0, 28.0, self.text).weight(Weight::Semibold)
    }

    /// For what the toolkit draws by itself.
    pub fn system_colors(&self) -> SystemColors {
        SystemColors {
            background: self.panel,
            accent: self.accent,
            selection: self.accent.opacity(0.25),
            highlight: self.warning,
            scrollbar: self.field_border,
        }
    }

    /// Only floating layers cast it.
    pub fn shadow(&self) -> Shadow {
        Shadow { drop: 8.0, blur: 24.0, color: self.shadow }
    }

    /// What dims the view under a floating layer.
    pub fn backdrop(&self) -> Color {
        self.app.opacity(0.85)
    }

    /// The colour of a tool card's mark.
    pub fn call_color(&self, state: CallState) -> Color {
        match state {
            CallState::Pending | CallState::Cancelled | CallState::Lost => self.faint,
            CallState::AwaitingApproval => self.warning,
            CallState::Running => self.accent,
            CallState::Completed => self.success,
            CallState::Failed | CallState::Denied => self.danger,
        }
    }

    /// The colour of an agent's dot.
    pub fn status_color(&self, status: Status) -> Color {
        match status {
            Status::Working => self.success,
            Status::Idle => self.warning,
            Status::Waiting => self.waiting,
            Status::Stuck => self.danger,
            Status::Offline => self.field_border,
        }
    }

    pub fn budget_color(&self, status: BudgetStatus) -> Color {
        match status {
            BudgetStatus::Near => self.warning,
            BudgetStatus::Over => self.danger,
        }
    }

    /// The colour of an author's name: their own or one derived from the name, moved until it can be read.
    pub fn author_color(&self, author: &Author) -> Color {
        let derived = || {
            let hash = author
                .name
                .bytes()
                .fold(0_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1).rotate_left(13));
            Color::hex(NAMED_COLORS[hash as usize % ASSIGNED_COLORS].1)
        };
        self.readable(author.color.as_deref().and_then(parse_color).unwrap_or_else(derived))
    }

    /// Colours for a chart's series. Neighbours differ in hue.
    pub fn series_colors(&self) -> [Color; 7] {
        [0, 3, 5, 4, 6, 1, 2].map(|index| self.readable(Color::hex(NAMED_COLORS[index].1)))
    }

    /// The colour of a stretch of code.
    pub fn token_color(&self, token: Token) -> Color {
        match token {
            Token::Comment => self.faint,
            Token::Keyword => self.magenta,
            Token::String | Token::Inserted => self.success,
            Token::Constant => self.warning,
            Token::Function => self.accent,
            Token::Type => self.cyan,
            Token::Deleted => self.danger,
        }
    }

    /// The colours of and behind a stretch of output. A background is only a tint, so the text stays readable.
    pub fn terminal_colors(&self, style: Style) -> (Option<Color>, Option<Color>) {
        let named = [
            self.faint,
            self.danger,
            self.success,
            self.warning,
            self.accent,
            self.magenta,
            self.cyan,
            self.text,
        ];
        let color = |tint| match tint {
            Tint::Named(index) => named[usize::from(index) % named.len()],
            Tint::Exact([red, green, blue]) => self.readable(Color([red, green, blue, u8::MAX])),
        };
        match style.background {
            Some(background) => (Some(self.text), Some(color(background).opacity(0.25))),
            None => (style.color.map(color).or(style.is_dim.then_some(self.faint)), None),
        }
    }

    fn readable(&self, wanted: Color) -> Color {
        let pole = Color::hex(if self.appearance == Appearance::Dark { 0xFFFFFF } else { 0 });
        let mut steps = (0..=20_u8).map(|step| wanted.mix(pole, f32::from(step) / 20.0));
        steps
            .find(|color| {
                color.contrast(self.hover) >= TEXT_CONTRAST && color.contrast(self.panel) >= TEXT_CONTRAST
            })
            .unwrap_or(self.text)
    }
}

fn parse_color(text: &str) -> Option<Color> {
    let Some(digits) = text.trim().strip_prefix('#') else {
        return NAMED_COLORS
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text.trim()))
            .map(|(_, rgb)| Color::hex(*rgb));
    };
    let digits: String = if digits.len() == 3 {
        digits.chars().flat_map(|digit| [digit; 2]).collect()
    } else {
        digits.to_owned()
    };
    u32::from_str_radix(digits.get(..6)?, 16).ok().map(Color::hex)
}

#[cfg(test)]
mod tests {
    use super::{Author, DARK, LIGHT, TEXT_CONTRAST};

    #[test]
    fn text_and_field_borders_can_be_read_on_every_surface() {
        for theme in [&DARK, &LIGHT] {
            let author = |color: &str| {
                theme.author_color(&Author { name: "lead".to_owned(), color: Some(color.to_owned()) })
            };
            let authors = ["#000", "#fff", "#0000ff", "yellow", "junk", "#é"].map(author);
            for surface in [theme.app, theme.panel, theme.raised, theme.hover] {
                let tokens = [
                    theme.text,
                    theme.muted,
                    theme.faint,
                    theme.accent,
                    theme.success,
                    theme.warning,
                    theme.waiting,
                    theme.danger,
                    theme.magenta,
                    theme.cyan,
                ];
                for color in tokens.into_iter().chain(authors) {
                    assert!(color.contrast(surface) >= TEXT_CONTRAST, "{color:?} on {surface:?}");
                }
                assert!(theme.field_border.contrast(surface) >= 3.0);
            }
            assert!(theme.panel.contrast(theme.accent) >= TEXT_CONTRAST);
        }
    }
}
