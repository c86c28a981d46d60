//! What keys do in a text field.

use super::Editor;
use crate::geometry::Point;
use crate::input::{Key, KeyPress, Request};
use crate::text::paragraph::Paragraph;

/// What came of a key in a field.
pub(crate) enum KeyOutcome {
    /// The key means nothing here, so others may use it.
    Ignored,
    Handled,
    Submit,
    Ask(Request),
}

impl Editor {
    pub(crate) fn press(&mut self, press: KeyPress, shown: &Paragraph, multiline: bool) -> KeyOutcome {
        let KeyPress { key, modifiers } = press;
        // Keys belong to the input method while it composes.
        if !self.composition.is_empty() {
            return KeyOutcome::Handled;
        }
        let selected = self.selection.range();
        let collapses = !selected.is_empty() && !modifiers.shift;
        let caret = shown.caret(self.selection.focus.min(shown.content().len()));
        let on_line =
            |x: f32, lines: f32| shown.byte_at(Point::new(x, caret.center().y + lines * caret.height));
        let has_lines = multiline && !self.value.is_empty() && shown.size().height > caret.height;
        match key {
            Key::Enter if multiline && modifiers.shift => self.insert("\n", true),
            Key::Enter if modifiers.shift => return KeyOutcome::Ignored,
            Key::Enter => return KeyOutcome::Submit,
            Key::Left if collapses => self.move_to(selected.start, false),
            Key::Right if collapses => self.move_to(selected.end, false),
            Key::Left => self.move_to(self.boundary_before(modifiers.word), modifiers.shift),
            Key::Right => self.move_to(self.boundary_after(modifiers.word), modifiers.shift),
            Key::Up if has_lines && caret.y > 0.0 => self.move_to(on_line(caret.x, -1.0), modifiers.shift),
            Key::Down if has_lines && caret.bottom() < shown.size().height => {
                self.move_to(on_line(caret.x, 1.0), modifiers.shift)
            }
            Key::Home | Key::End if self.value.is_empty() => return KeyOutcome::Ignored,
            Key::Home if has_lines && !modifiers.command => self.move_to(on_line(0.0, 0.0), modifiers.shift),
            Key::End if has_lines && !modifiers.command => {
                self.move_to(on_line(f32::MAX, 0.0), modifiers.shift)
            }
            Key::Home => self.move_to(0, modifiers.shift),
            Key::End => self.move_to(self.value.len(), modifiers.shift),
            Key::Backspace => self.delete_towards(self.boundary_before(modifiers.word)),
            Key::Delete => self.delete_towards(self.boundary_after(modifiers.word)),
            Key::Character(letter) if modifiers.command => return self.shortcut(letter, modifiers.shift),
            // No text begins with it, so it may ask for help. If it does not, it follows as text.
            Key::Character('?') if self.value.is_empty() => return KeyOutcome::Ignored,
            // The character itself follows as text.
            Key::Character(_) => {}
            Key::Up | Key::Down | Key::PageUp | Key::PageDown | Key::Escape | Key::F2 | Key::Tab => {
                return KeyOutcome::Ignored;
            }
        }
        KeyOutcome::Handled
    }

    fn shortcut(&mut self, letter: char, shift: bool) -> KeyOutcome {
        let selected = self.value[self.selection.range()].to_owned();
        match letter {
            // These then mean the text around the field.
            'a' if self.value.is_empty() => return KeyOutcome::Ignored,
            'c' | 'x' if selected.is_empty() => return KeyOutcome::Ignored,
            'a' => self.select_all(),
            'c' => return KeyOutcome::Ask(Request::Copy(selected)),
            'x' => {
                self.insert("", false);
                return KeyOutcome::Ask(Request::Copy(selected));
            }
            'v' => return KeyOutcome::Ask(Request::Paste),
            'z' if !shift => self.undo(),
            'z' | 'y' => self.redo(),
            _ => return KeyOutcome::Ignored,
        }
        KeyOutcome::Handled
    }

    fn delete_towards(&mut self, byte: usize) {
        if self.selection.range().is_empty() {
            self.move_to(byte, true);
        }
        if !self.selection.range().is_empty() {
            self.insert("", false);
        }
    }
}
