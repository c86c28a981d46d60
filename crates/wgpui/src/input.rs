//! The conversation between a shell and a [`Ui`](crate::Ui).

use crate::event::{Event, Notification};
use crate::field_state::Selection;
use crate::geometry::Point;
use crate::id::Id;
use crate::text::fonts::FontData;

/// Something that the user or the platform did.
#[derive(Clone, Debug)]
pub enum Input {
    /// The pointer is now here.
    PointerMoved(Point),
    /// The primary button or a finger went down.
    PointerPressed(Point, PointerKind, Modifiers),
    /// It came up again.
    PointerReleased(Point),
    /// The pointer left the surface, or the platform took the gesture over.
    PointerLeft,
    /// A wheel or touchpad scrolled.
    Wheel(Point, Wheel),
    /// It scrolled sideways, by this many logical pixels towards the right.
    WheelSideways(Point, f32),
    /// Two fingers spread by this factor, on a screen or a touchpad.
    Pinch(Point, f32),
    /// A key went down.
    Key(KeyPress),
    /// Text was typed, pasted or confirmed in an input method.
    Text(String),
    /// An input method's unconfirmed text. Empty when the composition ends.
    Composition(String),
    /// The platform's own text control, which mirrors the focused field, changed.
    FieldChanged(String, Selection),
    /// Assistive technology activated this element.
    Activate(Id),
    /// Assistive technology moved the focus here.
    Focus(Id),
    /// Something happened to the window as a whole.
    Event(Event),
    /// A font arrived for a [`Request::Font`].
    Font(FontData),
}

/// What is pointing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerKind {
    /// A mouse or a pen.
    Mouse,
    /// A finger, which scrolls when it drags.
    Touch,
}

/// A scroll gesture. Positive values move towards the end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wheel {
    /// Small steps that the platform has already smoothed, in logical pixels.
    Smooth(f32),
    /// One jump, in logical pixels, which the list spreads over a few frames.
    Notch(f32),
}

/// A key with the modifiers held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyPress {
    /// The key.
    pub key: Key,
    /// What was held with it.
    pub modifiers: Modifiers,
}

impl From<Key> for KeyPress {
    fn from(key: Key) -> Self {
        Self { key, modifiers: Modifiers::default() }
    }
}

/// The keys that mean something besides text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Key {
    Backspace,
    /// A key that types this character, in lower case.
    Character(char),
    Delete,
    Down,
    End,
    Enter,
    Escape,
    F2,
    Home,
    Left,
    PageDown,
    PageUp,
    Right,
    Tab,
    Up,
}

/// Modifier keys by what they do, so that views need not know the platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// The key for shortcuts: Command on a Mac, Control elsewhere.
    pub command: bool,
    /// The key for moving by words: Option on a Mac, Control elsewhere.
    pub word: bool,
}

/// The pointer's shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cursor {
    /// An arrow.
    #[default]
    Default,
    /// A hand.
    Pointer,
    /// An I-beam.
    Text,
}

/// Something that only the shell can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// Put this on the clipboard.
    Copy(String),
    /// Save text as a file of this name, and answer with [`Event::Saved`](crate::Event::Saved).
    Save(String, String),
    /// Answer with the clipboard as [`Input::Text`].
    Paste,
    /// Show this address in the user's browser.
    OpenLink(String),
    /// Show this outside the window.
    Notify(Notification),
    /// Ask the user to permit that.
    AskToNotify,
    /// No loaded font has this character. Answer with [`Input::Font`] if one can be found.
    Font(char),
}

impl KeyPress {
    /// Whether holding it down should not repeat it. That is so of every shortcut but those that edit text.
    pub fn acts_once(self) -> bool {
        let edits = matches!(self.key, Key::Character('v' | 'y' | 'z'));
        self.modifiers.command && matches!(self.key, Key::Enter | Key::Character(_)) && !edits
    }
}
