//! A text field: its text, selection and caret.

use std::rc::Rc;
use std::time::Duration;

use super::{Inherited, Painter};
use crate::field::FieldSpec;
use crate::geometry::{Point, Rect};
use crate::target::Action;
use crate::text::paragraph::Paragraph;
use crate::tree::Node;

const CARET_WIDTH: f32 = 1.5;
const BLINK: Duration = Duration::from_millis(500);
/// After ten seconds the caret stays lit, as it does in an empty field, so that a window left alone
/// draws nothing.
const BLINKS: u32 = 20;

impl<Message: Clone> Painter<'_, Message> {
    pub(super) fn field(
        &mut self,
        node: &Node<Message>,
        field: &FieldSpec<Message>,
        paragraph: &Rc<Paragraph>,
        rect: Rect,
        outside: Inherited,
    ) {
        let editor = self.state.editors.entry(node.id).or_default();
        let is_empty = editor.value.is_empty() && editor.composition.is_empty();
        let composing = editor.selection.focus..editor.selection.focus + editor.composition.len();
        let selected = editor.selection.range();
        let last_touched = editor.last_touched;
        let caret = Rect { width: CARET_WIDTH, ..paragraph.caret(composing.end) };

        let follow = |scroll: f32, start: f32, end: f32, content: f32, room: f32| {
            scroll.min(content - room).max(end - room).min(start).max(0.0)
        };
        let content = paragraph.size();
        editor.scroll = Point::new(
            follow(editor.scroll.x, caret.x, caret.right(), content.width + CARET_WIDTH, rect.width),
            follow(editor.scroll.y, caret.y, caret.bottom(), content.height, rect.height),
        );
        let text_origin = rect.origin() - editor.scroll;
        let caret = caret.translate(text_origin);
        // The frame around a field is a few pixels wider than its text, and a click there counts too.
        let action = Action::Edit { text_origin, caret, autofocus: field.autofocus };
        self.target(node.id, rect.expand(6.0), action, outside);

        let here = Inherited { clip: outside.clip.intersection(rect), ..outside };
        self.text(
            paragraph,
            text_origin,
            if is_empty { field.placeholder_color } else { field.style.color },
            here,
        );
        if self.state.interaction.focused != Some(node.id) {
            return;
        }
        for line in paragraph.boxes(selected) {
            self.fill(line.translate(text_origin), self.colors.selection, here);
        }
        for line in paragraph.boxes(composing) {
            let underline = Rect { y: line.bottom() - 2.0, height: 1.0, ..line };
            self.fill(underline.translate(text_origin), field.style.color, here);
        }
        let blinks =
            (self.context.now.since(last_touched).as_millis() / BLINK.as_millis()).min(BLINKS.into()) as u32;
        let is_blinking = !is_empty && blinks < BLINKS && !self.context.environment.reduced_motion;
        if is_blinking {
            self.wake_at(last_touched + BLINK * (blinks + 1));
        }
        if !is_blinking || blinks.is_multiple_of(2) {
            self.fill(
                Rect { y: caret.y + 2.0, height: caret.height - 4.0, ..caret },
                self.colors.accent,
                here,
            );
        }
    }
}
