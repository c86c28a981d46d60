//! A comment under its line, or the field in which it is written.

use autopilot_model::call::exact;
use autopilot_model::changes::{Note, NoteId, RowKey};
use autopilot_model::stores::reviews::{
    CommentDraft, Delivery, DraftMessage, ReviewMessage, RowAction, TaskReview,
};
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::review::ReviewEdit;
use wgpui::{Edges, Field, Id, Key, Role, column, row, text};

use super::line_row::with_cursor;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};
use crate::widgets::{Button, error_notice, field_frame, labelled_field, spacer, text_field};

const FIELD_LINES: u8 = 8;

pub(crate) fn field_id(task: &TaskKey, draft: u64) -> Id {
    Id::new(("comment", task, draft))
}

#[derive(Hash)]
pub(super) struct NoteRow<'a> {
    task: &'a TaskKey,
    note: &'a Note,
    /// What the hub has of it.
    text: &'a str,
    draft: Option<&'a CommentDraft>,
    /// Whether its line does not show above it.
    is_loose: bool,
    key: RowKey,
    has_cursor: bool,
    look: Look,
}

impl<'a> NoteRow<'a> {
    pub(super) fn new(
        review: &'a TaskReview,
        note: &'a Note,
        is_loose: bool,
        key: RowKey,
        has_cursor: bool,
        look: Look,
    ) -> Self {
        let (comment, draft) = match note.id {
            NoteId::Comment(id) => (review.comment(id), review.drafts().replacement(id)),
            NoteId::Draft(id) => (None, review.drafts().comment(id)),
        };
        let text = comment.map_or("", |comment| &comment.text);
        Self { task: &review.task, note, text, draft, is_loose, key, has_cursor, look }
    }

    pub(super) fn view(self) -> Element<'static, ReviewMessage> {
        let content = match self.draft {
            Some(draft) if draft.is_open() => self.editor(draft).map_with(draft.id, ReviewMessage::Draft),
            Some(draft) => self.card(&draft.comment.text, None),
            None => self.card(self.text, self.buttons()),
        };
        let whole = column()
            .gap(space::XS)
            .padding(Edges { left: space::L, right: space::M, ..Edges::all(space::S) })
            .children(self.is_loose.then(|| self.quote()))
            .child(content.key("content").max_width(size::PROSE));
        with_cursor(whole, self.has_cursor, self.look.theme)
    }

    fn quote(&self) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let place = match (self.note.line, self.note.id) {
            (Some(line), NoteId::Comment(_)) => format!("On line {line}, which does not show here:"),
            (Some(line), NoteId::Draft(_)) => format!("Begun on line {line}, which does not show here:"),
            (None, _) => "On a line that is gone:".to_owned(),
        };
        column()
            .child(text(place, theme.metadata()))
            .child(text(exact::one_line(self.note.quote.trim()), theme.code().color(theme.muted)).ellipsis())
    }

    fn buttons(&self) -> Option<Element<'static, ReviewMessage>> {
        let NoteId::Comment(id) = self.note.id else { return None };
        let edit =
            Button::new("Edit the comment", ReviewMessage::Act(Some(self.key), RowAction::Comment(None)));
        let delete = Button::new("Delete the comment", ReviewEdit::DeleteComment { id });
        Some(
            row()
                .child(edit.icon_only(Icon::Pencil).view(self.look))
                .child(delete.icon_only(Icon::Trash).view(self.look)),
        )
    }

    fn card(
        &self,
        words: &str,
        buttons: Option<Element<'static, ReviewMessage>>,
    ) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let around = (self.look.target(size::CONTROL) - theme.control().line_height) / 2.0;
        row()
            .align_start()
            .gap(space::S)
            .padding(Edges { left: space::M, ..Edges::all(space::XS) })
            .radius(radius::CONTROL)
            .background(theme.raised)
            .border(Edges::all(1.0), theme.hairline)
            .child(
                column()
                    .grow()
                    .padding(Edges::xy(0.0, around))
                    .child(text(exact::show(words).text, theme.control())),
            )
            .children(buttons)
    }

    fn editor(&self, draft: &CommentDraft) -> Element<'static, DraftMessage> {
        let look = self.look;
        let theme = look.theme;
        let placeholder = "Tell the agent what to change";
        let field = Field {
            style: theme.control(),
            max_lines: FIELD_LINES,
            autofocus: false,
            ..text_field(
                &draft.comment.text,
                placeholder,
                DraftMessage::TextChanged,
                DraftMessage::Save,
                theme,
            )
        };
        let field = labelled_field(field_id(self.task, draft.id), "Your comment", field)
            .on_key(Key::Escape, DraftMessage::Leave);
        let can_move = look.is_narrow && draft.replaces.is_none() && !self.is_loose;
        let moves = [
            ("Move up a line", Icon::ChevronUp, DraftMessage::MoveUp),
            ("Move down a line", Icon::ChevronDown, DraftMessage::MoveDown),
        ];
        let moves = moves
            .into_iter()
            .filter(|_| can_move)
            .map(|(label, symbol, message)| Button::new(label, message).icon_only(symbol).view(look));
        let save = Button::new(
            if draft.replaces.is_some() { "Save comment" } else { "Add comment" },
            DraftMessage::Save,
        );
        let refusal = match &draft.delivery {
            Delivery::Refused(cause) => Some(error_notice(cause, theme.metadata(), theme)),
            _ => None,
        };
        let buttons = row()
            .key("buttons")
            .gap(space::XS)
            .children(moves)
            .child(spacer())
            .child(Button::new("Discard", DraftMessage::Discard).view(look))
            .child(save.outlined().view(look));
        column()
            .role(Role::Group)
            .gap(space::S)
            .child(
                field_frame(theme)
                    .min_height(look.target(size::ROW))
                    .padding(Edges::xy(space::M, space::S))
                    .child(field),
            )
            .children(refusal)
            .child(buttons)
    }
}
