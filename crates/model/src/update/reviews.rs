//! What a review needs from the rest of the application: its pane, its dialogs, the thread and the clipboard.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::ReviewRequest;
use autopilot_protocol::client::{ReviewReply, Ticket};
use autopilot_protocol::ids::{Seq, TaskKey};
use autopilot_protocol::review::{Review, ReviewEdit};

use super::Update;
use crate::action::TaskAction;
use crate::changes::{Excerpt, short_prompt};
use crate::effect::{Effect, FocusTarget};
use crate::modals::Modal;
use crate::modals::picker::Picker;
use crate::modals::review_dialog::{Form, ReviewDialog};
use crate::screens::Screen;
use crate::screens::task::Tab;
use crate::stores::reviews::{Attention, ReviewMessage, Sheet};
use crate::toast::ToastKind;

impl Update<'_> {
    /// Has the review of the task on screen ask for what it lacks.
    pub(super) fn follow_review(&mut self) {
        let shown = match self.screens.current() {
            Screen::Task(screen) => screen.reviewed_task(self.cx.stores).map(|task| {
                let layout = self.cx.stores.preferences.diff_layout();
                (
                    task,
                    if screen.shows_changes(self.cx.stores) {
                        Attention::Pane(layout)
                    } else {
                        Attention::Thread
                    },
                )
            }),
            _ => None,
        };
        let stores = &mut *self.cx.stores;
        stores.reviews.follow(shown, &stores.tasks, self.cx.effects);
        if let Some((task, _)) = shown
            && let Some(dialog) = self.modals.review_dialog_mut(task)
        {
            dialog.follow(stores.reviews.get_mut(task), self.cx.effects);
        }
    }

    /// A command is for the task on screen, and shows its changes first.
    pub(super) fn run_review_command(&mut self, message: ReviewMessage) {
        if let Some(task) = self.screens.focused_task(self.cx.shared()) {
            self.show_changes(&task);
            self.update_review(&task, message);
        }
    }

    pub(super) fn show_changes(&mut self, task: &TaskKey) {
        if let Screen::Task(screen) = self.screens.current_mut()
            && screen.task() == Some(task)
            && !screen.shows_changes(self.cx.stores)
        {
            screen.show_tab(Tab::Changes, &mut self.cx);
        }
    }

    pub(super) fn update_review(&mut self, task: &TaskKey, message: ReviewMessage) {
        if !matches!(message, ReviewMessage::Shown(_)) && matches!(self.modals.top(), Some(Modal::Picker(_)))
        {
            self.modals.close_picker();
            self.cx.emit(Effect::Focus(FocusTarget::Changes(task.clone())));
        }
        let review = self.cx.stores.reviews.get_mut(task);
        match message {
            ReviewMessage::ToggleLayout => self.cx.stores.preferences.toggle_diff_layout(),
            ReviewMessage::Copy(excerpt) => self.copy_changes(task, excerpt),
            ReviewMessage::UndoLastTurn => {
                if let Some(turn) = review.undoable_turn().map(|turn| turn.number) {
                    self.open_sheet(task, Sheet::Undo(turn));
                }
            }
            ReviewMessage::Open(sheet) => self.open_sheet(task, sheet),
            ReviewMessage::GoToTurn(number) => self.go_to_turn(task, number),
            message => review.update(message, self.cx.effects),
        }
    }

    pub(super) fn on_review_reply(&mut self, task: &TaskKey, reply: ReviewReply) {
        // It was deleted meanwhile.
        if self.cx.stores.reviews.get(task).is_none() {
            return;
        }
        let room = self.cx.stores.tasks.get_with_room(task).map(|(_, room)| room);
        let is_read_only = room.is_some_and(|room| self.cx.stores.steering_refusal(room).is_some());
        let review = self.cx.stores.reviews.get_mut(task);
        review.is_read_only = is_read_only;
        match (reply, self.modals.review_dialog_mut(task)) {
            (ReviewReply::Review(ticket, result), _) => review.on_review(ticket, result),
            (ReviewReply::Edit(ticket, result), _) => self.on_review_edited(task, ticket, result),
            (ReviewReply::Changes(ticket, changes), Some(dialog)) if dialog.awaits_changes(ticket) => {
                dialog.on_changes(changes, review);
            }
            (ReviewReply::Changes(ticket, changes), _) => review.on_changes(ticket, changes),
            (ReviewReply::Diff(query, diff), _) => review.on_diff(query, diff),
            (ReviewReply::Comments(ticket, comments), _) => review.on_comments(ticket, comments),
            (ReviewReply::Find(span, query, matches), _) => review.on_matches(&span, &query, matches),
            (ReviewReply::Origin(hunk, turns), _) => {
                if review.take_traced_hunk(&hunk) {
                    self.on_origin(task, &turns);
                }
            }
            (ReviewReply::CheckOffer(offer), Some(dialog)) => {
                let folder = self
                    .cx
                    .stores
                    .tasks
                    .get(task)
                    .filter(|task| task.runner.is_none())
                    .and_then(|task| task.folder.clone());
                if let (Ok(None), Some(folder)) = (&offer, folder) {
                    self.cx.effects.push(review.request(ReviewRequest::CheckSuggestion(folder)));
                }
                dialog.on_offer(offer);
            }
            (ReviewReply::CheckSuggestion(step), Some(dialog)) => dialog.on_suggestion(step),
            (ReviewReply::CheckOutput { number, offset, output }, Some(dialog)) => {
                dialog.on_output(number, offset, output)
            }
            (ReviewReply::Report(digest), Some(dialog)) => dialog.on_report(digest),
            (
                ReviewReply::CheckOffer(_)
                | ReviewReply::CheckSuggestion(_)
                | ReviewReply::CheckOutput { .. }
                | ReviewReply::Report(_),
                None,
            ) => {}
        }
    }

    fn open_sheet(&mut self, task: &TaskKey, sheet: Sheet) {
        let (review, effects) = (self.cx.stores.reviews.get_mut(task), &mut *self.cx.effects);
        let form = match sheet {
            Sheet::Ranges => return self.open_picker(Picker::Ranges(task.clone())),
            Sheet::Actions => return self.open_picker(Picker::ReviewActions(task.clone())),
            Sheet::Archive => return self.manage_task(task.clone(), TaskAction::Archive),
            Sheet::Undo(turn) => Form::undo(turn, review, effects),
            Sheet::Check => Form::check(review, effects),
            Sheet::Commit => Form::commit(review, effects),
            Sheet::Merge => Form::merge(review, effects),
            Sheet::Push => Form::push(review, effects),
            Sheet::PullRequest => Form::pull_request(review, effects),
        };
        self.modals.open(Modal::Review(Box::new(ReviewDialog::new(task.clone(), form))));
    }

    fn on_review_edited(&mut self, task: &TaskKey, ticket: Ticket, result: ApiResult<Box<Review>>) {
        let review = self.cx.stores.reviews.get_mut(task);
        let dialog = self.modals.review_dialog_mut(task).filter(|dialog| dialog.awaits_edit(ticket));
        let is_in_dialog = dialog.is_some();
        if let Some(dialog) = dialog {
            dialog.on_edited(result.as_ref().err().cloned(), review, self.cx.effects);
        }
        let Some(edit) = review.on_edited(ticket, result, is_in_dialog) else { return };
        match edit {
            ReviewEdit::Send(_) => self.cx.toast(ToastKind::Success, "Sent to the agent".to_owned()),
            ReviewEdit::FinishReview { .. } => {
                self.cx.toast(ToastKind::Success, "Reviewed. Since my review starts here.".to_owned());
            }
            // The pane says how the operation goes.
            ReviewEdit::Start { .. } if is_in_dialog => self.show_changes(task),
            _ => {}
        }
        if is_in_dialog && matches!(edit, ReviewEdit::Send(_) | ReviewEdit::Start { .. }) {
            self.modals.close_review_dialog();
        }
    }

    fn on_origin(&mut self, task: &TaskKey, turns: &ApiResult<Vec<u64>>) {
        match turns.as_deref() {
            Ok([]) => {
                let words = "No turn is known to have made this. It may have been changed between turns.";
                self.cx.toast(ToastKind::Warning, words.to_owned());
            }
            Ok([turn]) => self.go_to_turn(task, *turn),
            Ok(turns) => self.open_picker(Picker::Origins(task.clone(), turns.to_vec())),
            Err(error) => self.cx.toast(ToastKind::Warning, error.message.clone()),
        }
    }

    fn go_to_turn(&mut self, task: &TaskKey, number: u64) {
        let turn = self.cx.stores.reviews.get(task).and_then(|review| review.turn(number));
        let Some((turn, conversation)) = turn.zip(self.cx.stores.tasks.conversation(task)) else {
            return self.cx.toast(ToastKind::Warning, format!("Turn {number} is too old to be found."));
        };
        let start = Seq(turn.prompt_seq.unwrap_or(turn.first_seq));
        // A thread that is short does not move, so the user is told as well.
        let words = match short_prompt(turn) {
            Some(prompt) => format!("Turn {number}: {prompt}"),
            None => format!("Turn {number}"),
        };
        self.cx.toast(ToastKind::Success, words);
        if let Screen::Task(screen) = self.screens.current_mut() {
            screen.uncover_conversation();
        }
        self.cx.stores.rooms.go_to_record(&conversation, start, self.cx.effects);
    }

    fn copy_changes(&mut self, task: &TaskKey, excerpt: Excerpt) {
        let document = self.cx.stores.reviews.get(task).and_then(|review| review.document.as_ref());
        if let Some(excerpt) = document.map(|document| document.excerpt(excerpt)) {
            self.copy_diff(excerpt);
        }
    }

    pub(super) fn copy_diff(&mut self, (text, has_gaps): (String, bool)) {
        if has_gaps {
            self.cx.emit(Effect::Copy(text));
            let words = "Copied only the files near the view. The lines of the others are not loaded.";
            self.cx.toast(ToastKind::Warning, words.to_owned());
        } else {
            self.copy(text, "Copied");
        }
    }
}
