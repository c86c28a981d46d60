//! Writing comments on lines, and keeping them in their places.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{ReviewRequest, Ticket};
use autopilot_protocol::review::{Comment, NewComment, ReviewEdit, Side};
use autopilot_text::plain::first_characters;

use super::drafts::{CommentDraft, Delivery};
use super::fetch::Fetch;
use super::message::DraftMessage;
use super::task_review::TaskReview;
use crate::changes::{Note, NoteId, Row, RowKey, quote};
use crate::effect::{Effect, FocusTarget};

impl TaskReview {
    pub(super) fn follow_comments(&mut self, effects: &mut Vec<Effect>) {
        let Some((review, document)) = self.review.as_ref().zip(self.document.as_ref()) else { return };
        let revision = review.revision;
        if review.comment_count == 0 {
            if self.comments_revision != revision {
                self.comments_fetch = Fetch::default();
                self.comments_revision = revision;
                self.take_comments(Vec::new());
            }
        } else if let Some(ticket) = self.comments_fetch.begin((&document.span, revision), &mut self.tickets)
        {
            self.comments_revision = revision;
            effects.push(self.request(ReviewRequest::Comments(ticket, document.span.clone())));
        }
    }

    pub(crate) fn on_comments(&mut self, ticket: Ticket, comments: ApiResult<Vec<Comment>>) {
        if let Some(comments) = self.comments_fetch.finish(ticket, comments) {
            self.keeping_draft_in_view(|review| review.take_comments(comments));
        }
    }

    /// Begins a comment on a line, or goes on with the comment or the draft that a row has.
    pub(super) fn begin_comment(&mut self, key: RowKey, side: Option<Side>, effects: &mut Vec<Effect>) {
        let id = match self.note_at(key) {
            Some(NoteId::Draft(id)) => Some(id),
            Some(NoteId::Comment(id)) => self.draft_for_comment(id),
            None => self.draft_for_line(key, side),
        };
        let Some(id) = id else { return };
        self.drafts.comments.retain(|draft| draft.id == id || !draft.is_blank());
        self.edited_draft = Some(id);
        self.show_draft(id);
        effects.push(Effect::Focus(FocusTarget::CommentDraft(self.task.clone(), id)));
    }

    pub(super) fn delete_comment(&mut self, key: RowKey, effects: &mut Vec<Effect>) {
        if let Some(NoteId::Comment(id)) = self.note_at(key) {
            self.deleted_comment = self.as_new_comment(id);
            self.edit(ReviewEdit::DeleteComment { id }, effects);
        }
    }

    pub(super) fn restore_comment(&mut self, effects: &mut Vec<Effect>) {
        if let Some(comment) = self.deleted_comment.take() {
            self.edit(ReviewEdit::AddComment(comment), effects);
        }
    }

    fn as_new_comment(&self, id: u64) -> Option<NewComment> {
        let Comment { text, path, side, line, .. } = self.comment(id)?.clone();
        Some(NewComment {
            span: self.document.as_ref()?.span.clone(),
            path,
            side,
            line: line.unwrap_or(1),
            text,
        })
    }

    pub(crate) fn is_commenting(&self) -> bool {
        self.edited_draft.and_then(|id| self.drafts.comment(id)).is_some_and(CommentDraft::is_open)
    }

    pub(crate) fn leave_comment(&mut self) {
        self.edited_draft = None;
    }

    pub(super) fn update_draft(&mut self, id: u64, message: DraftMessage, effects: &mut Vec<Effect>) {
        let Some(index) = self.drafts.comments.iter().position(|draft| draft.id == id) else { return };
        self.edited_draft = Some(id);
        let draft = &mut self.drafts_mut().comments[index];
        if !draft.is_open() {
            return;
        }
        match message {
            DraftMessage::TextChanged(text) => return draft.comment.text = text,
            DraftMessage::MoveUp => return self.move_draft(index, false, effects),
            DraftMessage::MoveDown => return self.move_draft(index, true, effects),
            DraftMessage::Save if !draft.is_blank() => return self.save_draft(index, effects),
            DraftMessage::Leave if !draft.is_blank() => self.leave_comment(),
            DraftMessage::Save | DraftMessage::Leave | DraftMessage::Discard => {
                self.drafts.comments.remove(index);
                self.show_notes();
            }
        }
        effects.push(Effect::Focus(FocusTarget::Changes(self.task.clone())));
    }

    /// Takes the hub's answer, if it is for a draft, and says whether it is. `outcome` is the review's revision.
    pub(super) fn on_draft_answered(&mut self, ticket: Ticket, outcome: Result<u64, &str>) -> bool {
        let is_sent = |draft: &CommentDraft| draft.delivery == Delivery::Sending(ticket);
        let Some(index) = self.drafts.comments.iter().position(is_sent) else { return false };
        self.drafts_mut().comments[index].delivery =
            outcome.map_or_else(|cause| Delivery::Refused(cause.to_owned()), Delivery::Stored);
        // The comments of that revision may have come first.
        if !self.comments_fetch.is_in_flight() && outcome.is_ok_and(|stored| stored <= self.comments_revision)
        {
            self.drafts.comments.remove(index);
            self.show_notes();
        }
        true
    }

    /// A field that is pushed out of view loses the keyboard, and the rest of the sentence would go to the composer.
    pub(super) fn keeping_draft_in_view(&mut self, change: impl FnOnce(&mut Self)) {
        let open = self.drafts.comments.iter().filter(|draft| draft.is_open());
        let shows = |id: &NoteId| self.document.as_ref().is_some_and(|document| document.shows_note(*id));
        let shown = open.map(CommentDraft::note_id).rfind(shows);
        change(self);
        if let Some((document, id)) = self.document.as_mut().zip(shown) {
            document.reveal_note(id);
        }
    }

    pub(super) fn show_notes(&mut self) {
        let Some(document) = &mut self.document else { return };
        let note = |comment: &Comment| Note {
            id: NoteId::Comment(comment.id),
            path: comment.path.clone(),
            side: comment.side,
            line: comment.line,
            quote: quote(&comment.quote).to_owned(),
        };
        let new_drafts = self.drafts.comments.iter().filter(|draft| draft.replaces.is_none());
        document
            .set_notes(self.comments.iter().map(note).chain(new_drafts.map(CommentDraft::note)).collect());
    }

    fn take_comments(&mut self, comments: Vec<Comment>) {
        let revision = self.comments_revision;
        self.drafts
            .comments
            .retain(|draft| !matches!(draft.delivery, Delivery::Stored(stored) if stored <= revision));
        // A comment that was sent or deleted elsewhere does not take its half-written new text with it.
        for draft in &mut self.drafts.comments {
            draft.replaces.take_if(|id| !comments.iter().any(|comment| comment.id == *id));
        }
        self.comments = comments;
        self.show_notes();
    }

    fn note_at(&self, key: RowKey) -> Option<NoteId> {
        match self.document.as_ref()?.row_at(key)? {
            (section, Row::Note(index) | Row::LooseNote(index)) => Some(section.notes[*index].id),
            _ => None,
        }
    }

    /// An empty comment on a row's line, and the line's text.
    fn comment_on(&self, key: RowKey, side: Option<Side>) -> Option<(NewComment, String)> {
        let document = self.document.as_ref()?;
        let line = document.line_at(key, side)?;
        let query = &document.section(key)?.lines.as_ref()?.query;
        let side = line.side();
        let path = query.old_path.as_ref().filter(|_| side == Side::Old).unwrap_or(&query.path).clone();
        let comment = NewComment {
            span: query.span.clone(),
            path,
            side,
            line: line.number(side)?,
            text: String::new(),
        };
        Some((comment, quote(line.text()).to_owned()))
    }

    fn draft_for_line(&mut self, key: RowKey, side: Option<Side>) -> Option<u64> {
        let (comment, quote) = self.comment_on(key, side)?;
        let is_there = |draft: &&CommentDraft| {
            let NewComment { path, side, line, .. } = &draft.comment;
            let is_open = draft.replaces.is_none() && draft.is_open();
            is_open
                && (path, side, line, &draft.quote) == (&comment.path, &comment.side, &comment.line, &quote)
        };
        let begun = self.drafts.comments.iter().find(is_there).map(|draft| draft.id);
        Some(begun.unwrap_or_else(|| self.add_draft(comment, quote, None)))
    }

    fn draft_for_comment(&mut self, id: u64) -> Option<u64> {
        if let Some(draft) = self.drafts.replacement(id) {
            return Some(draft.id);
        }
        let quoted = quote(&self.comment(id)?.quote).to_owned();
        Some(self.add_draft(self.as_new_comment(id)?, quoted, Some(id)))
    }

    fn add_draft(&mut self, comment: NewComment, quote: String, replaces: Option<u64>) -> u64 {
        // Above those that were stored, and above any that a field may still have an undo history of.
        let unused = self.take_ticket().0;
        let id = self.drafts.comments.iter().map(|draft| draft.id.saturating_add(1)).fold(unused, u64::max);
        self.drafts_mut().comments.push(CommentDraft {
            id,
            comment,
            quote,
            replaces,
            delivery: Delivery::Unsent,
        });
        id
    }

    fn show_draft(&mut self, id: u64) {
        self.show_notes();
        if let Some((document, draft)) = self.document.as_mut().zip(self.drafts.comment(id)) {
            document.reveal_note(draft.note_id());
        }
    }

    fn move_draft(&mut self, index: usize, is_forward: bool, effects: &mut Vec<Effect>) {
        let id = self.drafts.comments[index].id;
        let Some(document) = &mut self.document else { return };
        let next =
            document.key_of_note(NoteId::Draft(id)).and_then(|key| document.line_next_to(key, is_forward));
        document.cursor = next.or(document.cursor);
        if let Some((comment, quote)) = next.and_then(|next| self.comment_on(next, None)) {
            let draft = &mut self.drafts.comments[index];
            draft.comment = NewComment { text: std::mem::take(&mut draft.comment.text), ..comment };
            draft.quote = quote;
            self.show_draft(id);
        }
        effects.push(Effect::Focus(FocusTarget::CommentDraft(self.task.clone(), id)));
    }

    fn save_draft(&mut self, index: usize, effects: &mut Vec<Effect>) {
        let draft = &self.drafts.comments[index];
        let text = draft.comment.text.trim().to_owned();
        if first_characters(&text, NewComment::TEXT_LIMIT).len() < text.len() {
            let cause = format!("A comment has at most {} characters. Shorten it.", NewComment::TEXT_LIMIT);
            return self.drafts.comments[index].delivery = Delivery::Refused(cause);
        }
        let edit = match draft.replaces {
            Some(id) => ReviewEdit::EditComment { id, text },
            None => ReviewEdit::AddComment(NewComment { text, ..draft.comment.clone() }),
        };
        self.drafts.comments[index].delivery = Delivery::Sending(self.edit(edit, effects));
        effects.push(Effect::Focus(FocusTarget::Changes(self.task.clone())));
    }
}
