//! Keys, as the command table names them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A key that types this character, in lower case.
    Char(char),
    Backspace,
    Delete,
    Enter,
    Escape,
    F2,
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keystroke {
    pub key: Key,
    /// Control, or Command on a Mac.
    pub ctrl: bool,
    pub shift: bool,
}

impl Keystroke {
    pub(crate) fn plain(key: Key) -> Self {
        Self { key, ctrl: false, shift: false }
    }

    pub(crate) fn char(character: char) -> Self {
        Self::plain(Key::Char(character))
    }

    pub(crate) fn ctrl(letter: char) -> Self {
        Self::ctrl_key(Key::Char(letter))
    }

    pub(crate) fn ctrl_key(key: Key) -> Self {
        Self { ctrl: true, ..Self::plain(key) }
    }

    pub(crate) fn ctrl_shift(letter: char) -> Self {
        Self { shift: true, ..Self::ctrl(letter) }
    }

    pub(crate) fn shift(letter: char) -> Self {
        Self { shift: true, ..Self::char(letter) }
    }

    /// Whether `pressed` triggers this binding. Many keyboards need Shift for `?` or `+`, so an extra Shift is
    /// ignored, but not with Ctrl: those are other chords, and mostly the browser's.
    pub(crate) fn is_triggered_by(self, pressed: Self) -> bool {
        let may_add_shift = !self.ctrl && pressed.shift;
        self.key == pressed.key && self.ctrl == pressed.ctrl && (self.shift == pressed.shift || may_add_shift)
    }

    /// What is written on each key to press.
    pub(crate) fn caps(self) -> Vec<String> {
        let key = match self.key {
            Key::Char('-') => "−".to_owned(),
            Key::Char(character) => character.to_uppercase().collect(),
            Key::Backspace => "Backspace".to_owned(),
            Key::Delete => "Del".to_owned(),
            Key::Enter => "Enter".to_owned(),
            Key::Escape => "Esc".to_owned(),
            Key::F2 => "F2".to_owned(),
            Key::Up => "↑".to_owned(),
            Key::Down => "↓".to_owned(),
            Key::Left => "←".to_owned(),
            Key::Right => "→".to_owned(),
        };
        let mut caps = Vec::new();
        if self.ctrl {
            caps.push("Ctrl".to_owned());
        }
        if self.shift {
            caps.push("Shift".to_owned());
        }
        caps.push(key);
        caps
    }
}
