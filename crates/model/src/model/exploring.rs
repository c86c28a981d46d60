//! Exploring a repository, and asking its overlay.

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::User;
use autopilot_protocol::client::Request;
use autopilot_protocol::explore::Finding;
use autopilot_protocol::inquiry::InquiryEvent;
use autopilot_protocol::repo::Target;

use super::{Model, Screen};
use crate::repository::Repository;
use crate::repository::shelf::Shelved;
use crate::repository::talk::{self, Meaning};
use crate::{Effect, ScrollTarget};

/// Whether stored findings will do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Findings {
    Stored,
    Fresh,
}

impl Model {
    pub(super) fn explore(
        &mut self,
        target: Target,
        findings: Findings,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        self.show(Screen::Repository, effects);
        self.start.set_query(String::new());
        // The greeting waits for the name. A folder must work with no network, so it asks nobody but the hub.
        effects.push(Request::User { offline: matches!(target, Target::Folder(_)) }.into());
        let mut shelved = self.shelf.get(&target);
        shelved.told.take_if(|_| findings == Findings::Fresh);
        effects.extend(shelved.told.as_ref().map(|_| Request::Remember(target.clone()).into()));
        let mut repository =
            Repository::new(self.repository.as_ref().map_or(1, |last| last.number + 1), target);
        repository.restore(shelved);
        repository.overlay.show(self.user.as_ref().and_then(User::display_name), now);
        (self.repository, self.launcher.first_prompt) = (Some(repository), None);
    }

    pub(super) fn greet(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some(repository) = &mut self.repository else { return };
        if repository.greet(self.user.as_ref().and_then(User::display_name), now) {
            effects.push(Request::Explore(repository.number, repository.target.clone()).into());
        }
    }

    pub(super) fn hear_finding(
        &mut self,
        number: u64,
        finding: &Finding,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.number == number)
        else {
            return;
        };
        repository.absorb(finding, now);
        if matches!(finding, Finding::Metadata(_)) {
            // Only now is it known under the name that its conversation was stored by.
            repository.restore(Shelved { told: None, ..self.shelf.get(&repository.target) });
            effects.push(Request::Remember(repository.target.clone()).into());
        }
        if let Some(told) = repository.told() {
            self.shelf.keep_told(told, effects);
        }
    }

    pub(super) fn hear_clue(
        &mut self,
        number: u64,
        clue: InquiryEvent,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let (Some(repository), is_last) = (&mut self.repository, clue.is_last()) else { return };
        repository.hear_clue(number, clue, now);
        if is_last {
            self.shelf.keep_exchanges(&repository.target, &repository.exchanges, effects);
        }
    }

    pub(super) fn change_question(&mut self, draft: String, effects: &mut Vec<Effect>) {
        let Some(repository) = &mut self.repository else { return };
        self.shelf.keep_draft(&repository.target, &draft, effects);
        (repository.draft, repository.complaint) = (draft, None);
    }

    pub(super) fn ask(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let has_agent = self.connected_agent().is_some();
        let Some(repository) =
            self.repository.as_mut().filter(|repository| !repository.draft.trim().is_empty())
        else {
            return;
        };
        match talk::meaning(&repository.draft) {
            Meaning::Unfinished(command) => return self.change_question(format!("{command} "), effects),
            Meaning::Unknown(complaint) => return repository.complaint = Some(complaint),
            Meaning::Inquiry(inquiry) => {
                let number = repository.ask(Some(inquiry.clone()), now);
                effects.push(Request::Inquire(number, repository.target.clone(), inquiry).into());
            }
            Meaning::FreeText if has_agent => {
                self.launcher.first_prompt = Some(repository.draft.clone());
                self.open_workbench(now, effects);
                return self.change_question(String::new(), effects);
            }
            Meaning::FreeText => {
                self.launcher.first_prompt = Some(repository.draft.clone());
                repository.ask(None, now);
            }
        }
        self.shelf.keep_exchanges(&repository.target, &repository.exchanges, effects);
        self.change_question(String::new(), effects);
        effects.push(Effect::Scroll(ScrollTarget::Thread(None)));
    }
}
