//! What screens and modals may reach outside their own state.

use autopilot_protocol::Timestamp;

use crate::calendar::Day;
use crate::effect::Effect;
use crate::repository::Repository;
use crate::stores::Stores;
use crate::toast::{Toast, ToastKind};

/// For handling one message.
pub(crate) struct Context<'a> {
    pub stores: &'a mut Stores,
    pub repository: &'a mut Option<Repository>,
    /// On the client's clock.
    pub now: Timestamp,
    pub effects: &'a mut Vec<Effect>,
}

impl Context<'_> {
    pub(crate) fn emit(&mut self, effect: impl Into<Effect>) {
        self.effects.push(effect.into());
    }

    /// Shows a passing word, and has a screen reader say it.
    pub(crate) fn toast(&mut self, kind: ToastKind, text: String) {
        self.emit(Effect::Announce(text.clone()));
        self.stores.toast = Some(Toast { kind, text, shown_at: self.now });
    }

    pub(crate) fn today(&self) -> Day {
        self.stores.calendar.day_of(self.now)
    }

    pub(crate) fn shared(&self) -> Shared<'_> {
        Shared { stores: self.stores, repository: self.repository.as_ref() }
    }
}

/// The same state, for reading only.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub stores: &'a Stores,
    pub repository: Option<&'a Repository>,
}
