//! The toolkit's keys in the command table's terms.

use autopilot_model::keys::{Key, Keystroke};
use wgpui::KeyPress;

/// `None` for a key that no command can have.
pub(crate) fn keystroke(press: KeyPress) -> Option<Keystroke> {
    let key = match press.key {
        wgpui::Key::Character(character) => Key::Char(character),
        wgpui::Key::Backspace => Key::Backspace,
        wgpui::Key::Delete => Key::Delete,
        wgpui::Key::Enter => Key::Enter,
        wgpui::Key::Escape => Key::Escape,
        wgpui::Key::F2 => Key::F2,
        wgpui::Key::Up => Key::Up,
        wgpui::Key::Down => Key::Down,
        wgpui::Key::Left => Key::Left,
        wgpui::Key::Right => Key::Right,
        _ => return None,
    };
    Some(Keystroke { key, ctrl: press.modifiers.command, shift: press.modifiers.shift })
}
