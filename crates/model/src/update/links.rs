//! Going to an address, and following a link that stays in Autopilot.

use autopilot_protocol::about::Capability;
use autopilot_protocol::session::Origin;

use super::Update;
use crate::action::Action;
use crate::browser::{Address, InnerLink, seed};
use crate::screens::ScreenKind;
use crate::screens::replay::ReplayScreen;
use crate::screens::repository::RepositoryScreen;
use crate::screens::room::RoomScreen;
use crate::screens::task::TaskScreen;
use crate::toast::ToastKind;

const ELSEWHERE: &str = "That file is on its agent's machine, and only the files of this hub's open here.";
const NOT_AN_OPERATOR: &str = "Only an operator can open a repository's files.";
const NO_RECORDING: &str = "A recording that was dropped here is not kept. Drop its file again.";

impl Update<'_> {
    /// An address that leads nowhere goes to the start screen.
    pub(super) fn go_to_address(&mut self, address: &str) {
        if let Some(task) = TaskScreen::task_at(address) {
            return self.open_task(task);
        }
        if let Some(room) = RoomScreen::room_at(address) {
            return self.open_room(room);
        }
        if let Some(place) = Address::parse(address).filter(|place| self.leads_somewhere(place)) {
            self.show(ScreenKind::Repository);
            return self.screens.get_mut::<RepositoryScreen>().visit(place, &mut self.cx);
        }
        match (self.screens.at_address(address, self.cx.shared()), ReplayScreen::recording_at(address)) {
            (Some(kind), _) => self.show(kind),
            (None, Some((name, source))) => self.perform(Action::OpenRecording(name, Ok(source))),
            (None, None) => {
                self.show(ScreenKind::Start);
                if address == ReplayScreen::ADDRESS {
                    self.cx.toast(ToastKind::Warning, NO_RECORDING.to_owned());
                }
            }
        }
    }

    pub(super) fn follow_link(&mut self, link: InnerLink) {
        let address = match link {
            _ if !self.cx.stores.is_operator() => {
                return self.cx.toast(ToastKind::Warning, NOT_AN_OPERATOR.to_owned());
            }
            InnerLink::Lead(index) => return self.begin_lead(index),
            InnerLink::Address(address) if !self.leads_somewhere(&address) => return,
            InnerLink::Address(address) => address,
        };
        if self.shows_distant_agent() {
            return self.cx.toast(ToastKind::Warning, ELSEWHERE.to_owned());
        }
        let from = (self.screens.current().kind() != ScreenKind::Repository).then(|| self.screens.address());
        if from.is_some() {
            self.show(ScreenKind::Repository);
        }
        self.screens.get_mut::<RepositoryScreen>().follow_link(address, from, &mut self.cx);
    }

    fn begin_lead(&mut self, index: usize) {
        let briefing = self.cx.repository.as_ref().and_then(|open| open.exploration.briefing.as_ref());
        if let Some(lead) = briefing.and_then(|briefing| briefing.leads.get(index)) {
            self.begin_task_with(seed::of_lead(lead));
        }
    }

    fn leads_somewhere(&self, address: &Address) -> bool {
        address.repository.is_some() || self.cx.repository.is_some()
    }

    /// A path of such an agent's may exist here too, and would show another file than the one that it means.
    fn shows_distant_agent(&self) -> bool {
        let Some(id) = self.screens.focused_conversation(self.cx.shared()) else { return false };
        let agents = self.cx.stores.rooms.open_room(&id.room).into_iter().flat_map(|room| &room.state.agents);
        let mut sessions =
            agents.filter(|(name, _)| id.includes(name)).filter_map(|(_, agent)| agent.session.as_ref());
        !id.room.backend.is_local()
            || !self.cx.stores.backends.hub_has(Capability::Machine)
            || sessions.any(|session| matches!(session.value.origin, Origin::Tunnel | Origin::Worker))
    }
}
