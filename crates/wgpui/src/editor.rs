//! Editable text. The application owns the value; the toolkit keeps the caret and the history.

pub(crate) mod keys;

use unicode_segmentation::UnicodeSegmentation;

use crate::field_state::Selection;
use crate::geometry::Point;
use crate::time::Time;

const UNDO_LIMIT: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Editor {
    pub value: String,
    pub selection: Selection,
    pub composition: String,
    /// How far the text is moved to keep the caret in view.
    pub scroll: Point,
    /// The caret blinks from here.
    pub last_touched: Time,
    undo: Vec<(String, Selection)>,
    redo: Vec<(String, Selection)>,
    /// Where the last typed letter ended: typing on from there is the same undo step.
    typing_at: Option<usize>,
}

impl Editor {
    /// Takes over a value that the application changed. If all that followed the caret is still at its end, as
    /// after completing a word, the caret stays before that.
    pub(crate) fn adopt(&mut self, value: &str) {
        if self.value != value {
            let last_touched = self.last_touched;
            let following = self.value.get(self.selection.focus..).unwrap_or_default();
            let caret = value.strip_suffix(following).unwrap_or(value).len();
            *self = Self {
                value: value.to_owned(),
                selection: Selection::caret(caret),
                last_touched,
                ..Self::default()
            };
        }
    }

    pub(crate) fn select(&mut self, selection: Selection) {
        let valid = |byte| self.value.floor_char_boundary(byte);
        self.selection = Selection { anchor: valid(selection.anchor), focus: valid(selection.focus) };
    }

    pub(crate) fn move_to(&mut self, byte: usize, extend: bool) {
        self.select(Selection { anchor: if extend { self.selection.anchor } else { byte }, focus: byte });
    }

    pub(crate) fn select_word_at(&mut self, byte: usize) {
        let word = self.value.split_word_bound_indices().take_while(|(start, _)| *start <= byte).last();
        if let Some((start, word)) = word {
            self.selection = Selection { anchor: start, focus: start + word.len() };
        }
    }

    pub(crate) fn select_all(&mut self) {
        self.selection = Selection { anchor: 0, focus: self.value.len() };
    }

    /// Replaces the selection with `text`, less what the field cannot hold.
    pub(crate) fn insert(&mut self, text: &str, multiline: bool) {
        let text = text.replace("\r\n", "\n");
        let text = if multiline { text } else { text.trim_matches('\n').replace(['\n', '\t'], " ") };
        let text =
            text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "");
        let range = self.selection.range();
        let is_letter = range.is_empty() && text.chars().count() == 1 && !text.contains(char::is_whitespace);
        if !(is_letter && self.typing_at == Some(range.start)) {
            self.undo.push((self.value.clone(), self.selection));
            self.undo.drain(..self.undo.len().saturating_sub(UNDO_LIMIT));
        }
        self.redo.clear();
        self.selection = Selection::caret(range.start + text.len());
        self.typing_at = is_letter.then_some(self.selection.focus);
        self.value.replace_range(range, &text);
    }

    fn undo(&mut self) {
        if let Some(earlier) = self.undo.pop() {
            let present = self.restore(earlier);
            self.redo.push(present);
        }
    }

    fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            let present = self.restore(later);
            self.undo.push(present);
        }
    }

    fn restore(&mut self, (value, selection): (String, Selection)) -> (String, Selection) {
        self.typing_at = None;
        (std::mem::replace(&mut self.value, value), std::mem::replace(&mut self.selection, selection))
    }

    fn boundary_before(&self, by_word: bool) -> usize {
        let before = &self.value[..self.selection.focus];
        let found = if by_word {
            before.unicode_word_indices().next_back()
        } else {
            before.grapheme_indices(true).next_back()
        };
        found.map_or(0, |(start, _)| start)
    }

    fn boundary_after(&self, by_word: bool) -> usize {
        let after = &self.value[self.selection.focus..];
        let found =
            if by_word { after.unicode_word_indices().next() } else { after.grapheme_indices(true).next() };
        self.selection.focus + found.map_or(after.len(), |(start, piece)| start + piece.len())
    }
}

#[cfg(test)]
mod tests {
    use super::Editor;

    fn typed(text: &str) -> Editor {
        let mut editor = Editor::default();
        for letter in text.chars() {
            editor.insert(&letter.to_string(), false);
        }
        editor
    }

    #[test]
    fn undo_takes_back_a_word_at_a_time() {
        let mut editor = typed("two words");
        editor.undo();
        assert_eq!(editor.value, "two ");
        editor.redo();
        assert_eq!(editor.value, "two words");
    }

    #[test]
    fn the_caret_steps_over_a_whole_emoji() {
        assert_eq!(typed("a👩🏽‍💻").boundary_before(false), 1);
    }

    #[test]
    fn a_pasted_line_loses_its_line_break_in_a_one_line_field() {
        let mut editor = Editor::default();
        editor.insert("owner/name\r\n", false);
        assert_eq!(editor.value, "owner/name");
    }
}
