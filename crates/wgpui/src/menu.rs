//! What a context menu offers, and how menus look.

use crate::color::Color;
use crate::style::Shadow;
use crate::text::description::TextStyle;

/// One choice of a [context menu](crate::Element::context_menu).
#[derive(Clone, Debug)]
#[must_use]
pub struct MenuItem<Message> {
    pub(crate) label: String,
    pub(crate) message: Message,
    pub(crate) shortcut: Option<String>,
    pub(crate) color: Option<Color>,
    pub(crate) is_enabled: bool,
    pub(crate) starts_group: bool,
}

impl<Message> MenuItem<Message> {
    /// An enabled item that closes the menu and sends `message`.
    pub fn new(label: impl Into<String>, message: Message) -> Self {
        Self {
            label: label.into(),
            message,
            shortcut: None,
            color: None,
            is_enabled: true,
            starts_group: false,
        }
    }

    /// A disabled item is dimmed, cannot be chosen, and is skipped by the arrow keys.
    pub fn enabled(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    /// Shows `keys` at the right as a reminder. Handling them is up to the application.
    pub fn shortcut(self, keys: impl Into<String>) -> Self {
        Self { shortcut: Some(keys.into()), ..self }
    }

    /// Sets the label in `color` while it is enabled, as for an item that destroys something.
    pub fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Draws a line above the item, unless it is the first.
    pub fn starts_group(self) -> Self {
        Self { starts_group: true, ..self }
    }
}

/// The look of every context menu. Start from [`Self::new`] and change the fields that differ.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MenuStyle {
    /// For the labels of enabled items.
    pub text: TextStyle,
    /// For shortcuts.
    pub muted: Color,
    /// For disabled items. It should be fainter than `muted`, or they look as if they could be chosen.
    pub disabled: Color,
    /// Should be opaque, as the menu covers text.
    pub background: Color,
    /// Behind the item that Enter would choose.
    pub highlight: Color,
    /// For the outline and the lines between groups.
    pub border: Color,
    /// Sets the menu off from what it covers.
    pub shadow: Shadow,
    /// Of the menu's corners. An item's corners follow them.
    pub radius: f32,
    /// The height of an item in a menu that a mouse or a key opened.
    pub item_height: f32,
    /// The height of an item in a menu that a finger opened.
    pub touch_item_height: f32,
}

impl MenuStyle {
    /// A neutral style that can be read on `background`, whether that is dark or light.
    pub fn new(background: Color) -> Self {
        const BLACK: Color = Color::hex(0x000000);
        const WHITE: Color = Color::hex(0xFFFFFF);
        let is_dark = background.contrast(WHITE) > background.contrast(BLACK);
        let ink = if is_dark { WHITE } else { BLACK };
        let raised = background.mix(WHITE, if is_dark { 0.06 } else { 0.8 });
        Self {
            text: TextStyle::new(13.0, 20.0, raised.mix(ink, 0.9)),
            muted: raised.mix(ink, 0.62),
            disabled: raised.mix(ink, 0.38),
            background: raised,
            highlight: raised.mix(ink, 0.08),
            border: raised.mix(ink, 0.12),
            shadow: Shadow { drop: 8.0, blur: 24.0, color: BLACK.opacity(if is_dark { 0.4 } else { 0.12 }) },
            radius: 12.0,
            item_height: 28.0,
            touch_item_height: 44.0,
        }
    }
}
