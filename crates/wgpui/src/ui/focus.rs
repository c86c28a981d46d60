//! Which control has the keyboard.

use std::rc::Rc;

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::field::FieldSpec;
use crate::field_state::FieldState;
use crate::id::Id;
use crate::input::Key;
use crate::motion::Motion;
use crate::target::{Action, Target};
use crate::text::paragraph::Paragraph;
use crate::time::Time;
use crate::tree::Content;

/// Room left around a control that Tab scrolls into view, so that its neighbour is laid out too.
const REVEAL_MARGIN: f32 = 48.0;

/// A field's id, its description and the text that it shows.
type FocusedField<'a, Message> = (Id, &'a FieldSpec<Message>, &'a Rc<Paragraph>);

impl<App: Application> Ui<App> {
    /// The focused text field, if there is one.
    pub fn field_state(&self) -> Option<FieldState> {
        let (id, field, _) = self.focused_field()?;
        let target = self.targets.get(id)?;
        let Action::Edit { caret, .. } = target.action else { return None };
        let editor = self.editors.get(&id)?;
        Some(FieldState {
            value: editor.value.clone(),
            selection: editor.selection,
            rect: target.rect,
            caret,
            label: self.root.as_ref()?.find(id)?.semantics.label.clone().unwrap_or_default(),
            multiline: field.is_multiline(),
        })
    }

    /// Whether the focused field holds a secret, which a shell must keep from screen readers too.
    pub fn is_field_secret(&self) -> bool {
        self.focused_field().is_some_and(|(_, field, _)| field.is_secret)
    }

    /// The keys that the focused field has taken with [`Element::on_key`](crate::Element::on_key). A shell whose
    /// platform does the editing must pass these on, and not act on them.
    pub fn claimed_keys(&self) -> Vec<Key> {
        let claims = self.focused_field().into_iter().flat_map(|(_, field, _)| &field.claimed_keys);
        claims.map(|(key, _)| *key).collect()
    }

    pub(super) fn focused_target(&self) -> Option<&Target<App::Message>> {
        self.targets.get(self.interaction.focused?)
    }

    pub(super) fn focused_field(&self) -> Option<FocusedField<'_, App::Message>> {
        let id = self.interaction.focused?;
        match &self.root.as_ref()?.find(id)?.content {
            Content::Field(field, paragraph) => Some((id, field.as_ref(), paragraph)),
            _ => None,
        }
    }

    pub(super) fn focus(&mut self, id: Option<Id>, shows_ring: bool, now: Time) {
        let before = std::mem::replace(&mut self.interaction.focused, id);
        // The input method's word that it has finished would go to the new field.
        if let Some(left) = before.filter(|_| before != id)
            && let Some(editor) = self.editors.get_mut(&left).filter(|editor| !editor.composition.is_empty())
        {
            editor.composition.clear();
            self.forget_rows_around(left);
            self.invalidate(Invalidation::Layout);
        }
        self.interaction.shows_ring = shows_ring;
        if let Some(editor) = id.and_then(|id| self.editors.get_mut(&id)) {
            editor.last_touched = now;
        }
        self.invalidate(Invalidation::Paint);
    }

    /// Moves to the next or previous control, and says whether there was any.
    pub(super) fn cycle_focus(&mut self, backwards: bool, now: Time) -> bool {
        let mut order: Vec<_> = self.targets.iter().filter(|target| target.is_focusable()).collect();
        // A link that wraps has a target on each line.
        order.dedup_by_key(|target| target.id);
        if backwards {
            order.reverse();
        }
        let current = order.iter().position(|target| Some(target.id) == self.interaction.focused);
        let Some(next) = current.and_then(|index| order.get(index + 1)).or(order.first()) else {
            return false;
        };
        let id = next.id;
        // What floats over a list does not move with it.
        let list = next.list.and_then(|list| self.targets.get(list)).filter(|list| list.layer == next.layer);
        let list = list.map(|list| (list.id, list.rect));
        if let Some(mut rect) = self.reveal_in_boxes(id)
            && let Some((list, viewport)) = list
        {
            rect = rect.expand(REVEAL_MARGIN);
            let distance = (rect.y - viewport.y).min(0.0) + (rect.bottom() - viewport.bottom()).max(0.0);
            self.scroll_list(list, distance, Motion::Instant);
            self.reveal_in_boxes(list);
        }
        self.focus(Some(id), true, now);
        true
    }

    /// Keeps the focus on something that exists, and says whether the frame must be painted again.
    pub(super) fn settle_focus(&mut self, now: Time) -> bool {
        let modal_before = std::mem::replace(&mut self.modal, self.targets.modal);
        let wanted = match (modal_before, self.targets.modal) {
            (None, Some(_)) => {
                self.focus_beneath_modal = self.interaction.focused;
                None
            }
            (Some(_), None) => self.focus_beneath_modal.take(),
            _ => self.interaction.focused,
        };
        let requested = self.pending_focus.take_if(|id| self.targets.get(*id).is_some());
        if let Some(id) = requested {
            self.reveal_in_boxes(id);
        }
        let wanted = requested.or(wanted);
        let wants_focus = |target: &&Target<_>| matches!(target.action, Action::Edit { autofocus: true, .. });
        let target =
            wanted.and_then(|id| self.targets.get(id).or_else(|| self.targets.get(self.focus_home?)));
        let target = target.or_else(|| self.targets.iter().find(wants_focus));
        // What was being typed into a field must not go on as commands.
        self.focus_home = target
            .filter(|target| !matches!(target.action, Action::Edit { .. }))
            .and_then(|target| target.focus_home);
        let focused = target.map(|target| target.id);
        let moved = focused != self.interaction.focused;
        if moved {
            self.focus(focused, self.interaction.shows_ring, now);
        }
        moved || requested.is_some()
    }
}
