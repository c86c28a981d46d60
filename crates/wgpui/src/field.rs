//! The description of a text field.

use std::rc::Rc;

use crate::color::Color;
use crate::editor::Editor;
use crate::input::Key;
use crate::text::description::{Overflow, Text, TextStyle};

/// A text field. The application owns its value; the toolkit keeps the caret and the undo history.
#[derive(Clone)]
pub struct Field<Message> {
    /// Replaces what the user typed whenever the two differ.
    pub value: String,
    /// For the value and, but for its colour, the placeholder.
    pub style: TextStyle,
    /// What shows while it is empty.
    pub placeholder: String,
    /// The placeholder's colour.
    pub placeholder_color: Color,
    /// How tall it may grow. With more than one line, Shift+Enter breaks the line.
    pub max_lines: u8,
    /// Whether its text is hidden from onlookers and screen readers. A browser hides only a field of one line from
    /// a screen reader.
    pub is_secret: bool,
    /// Whether it takes the focus when nothing else has it.
    pub autofocus: bool,
    /// The message for a new value.
    pub on_change: Rc<dyn Fn(String) -> Message>,
    /// The message for Enter.
    pub on_submit: Message,
    /// The message for Up on its first line or Shift+Enter on its only one (-1), and for Down on its
    /// last (1).
    pub on_recall: Option<fn(isize) -> Message>,
}

/// A [`Field`] as an element holds it. A function pointer cannot be mapped, so `on_recall` is two messages.
pub(crate) struct FieldSpec<Message> {
    pub value: String,
    pub style: TextStyle,
    pub placeholder: String,
    pub placeholder_color: Color,
    pub max_lines: u8,
    pub is_secret: bool,
    pub autofocus: bool,
    pub on_change: Rc<dyn Fn(String) -> Message>,
    pub on_submit: Message,
    pub on_previous: Option<Message>,
    pub on_next: Option<Message>,
    /// See [`Element::on_key`](crate::Element::on_key).
    pub claimed_keys: Vec<(Key, Message)>,
}

impl<Message> From<Field<Message>> for FieldSpec<Message> {
    fn from(field: Field<Message>) -> Self {
        Self {
            value: field.value,
            style: field.style,
            placeholder: field.placeholder,
            placeholder_color: field.placeholder_color,
            max_lines: field.max_lines,
            is_secret: field.is_secret,
            autofocus: field.autofocus,
            on_change: field.on_change,
            on_submit: field.on_submit,
            on_previous: field.on_recall.map(|recall| recall(-1)),
            on_next: field.on_recall.map(|recall| recall(1)),
            claimed_keys: Vec::new(),
        }
    }
}

impl<Message> FieldSpec<Message> {
    pub(crate) fn is_multiline(&self) -> bool {
        self.max_lines > 1
    }

    pub(crate) fn max_height(&self) -> f32 {
        self.style.line_height * f32::from(self.max_lines)
    }

    pub(crate) fn shown_text(&self, editor: &Editor) -> Text {
        let mut content = editor.value.clone();
        content.insert_str(editor.selection.focus, &editor.composition);
        if self.is_secret {
            // One mark a byte, so that the caret's positions still hold.
            content = "*".repeat(content.len());
        }
        if content.is_empty() {
            let mut placeholder = Text::new(self.placeholder.clone(), self.style);
            placeholder.keep_to_one_line();
            return placeholder;
        }
        let overflow = if self.is_multiline() { Overflow::Wrap } else { Overflow::Run };
        Text { overflow, ..Text::new(content, self.style) }
    }
}
