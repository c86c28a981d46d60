//! From an exploration to an agent at work.

use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::{Request, Sentence};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::{Link, NewAgent, Started};

use super::{Model, Screen};
use crate::Effect;
use crate::launcher::{LaunchMessage, Progress};
use crate::room::RoomMessage;

impl Model {
    /// The room of the explored repository's agents, once it has had any.
    pub fn repository_room(&self) -> Option<&Room> {
        let name = self.repository.as_ref()?.target.to_string();
        self.rooms
            .list
            .iter()
            .find(|room| room.repository.as_ref() == Some(&name) && locate(&room.id).0.is_empty())
    }

    /// The explored repository's agent that takes messages and was heard from last.
    pub fn connected_agent(&self) -> Option<&str> {
        self.latest_agent().filter(|(_, link)| *link != Link::Ended).map(|(name, _)| name)
    }

    fn latest_agent(&self) -> Option<(&str, Link)> {
        let sessions = self
            .repository_room()?
            .agents
            .iter()
            .filter_map(|(name, agent)| Some((name, agent.session.as_ref()?)));
        let steerable = sessions.filter(|(_, session)| session.value.is_steerable());
        let latest = steerable.max_by_key(|(_, session)| (session.value.link != Link::Ended, session.seq));
        latest.map(|(name, session)| (name.as_str(), session.value.link))
    }

    /// The repository in which a new agent would work.
    pub fn workplace(&self) -> Option<Target> {
        match self.screen {
            Screen::Repository => self.repository.as_ref().map(|repository| repository.target.clone()),
            _ => self
                .rooms
                .open_summary()
                .filter(|room| locate(&room.id).0.is_empty())?
                .repository
                .as_ref()?
                .parse()
                .ok(),
        }
    }

    /// Whether the next message to the chosen agent would be its first, and could carry the findings.
    pub fn offers_findings(&self) -> bool {
        let has_findings = self.screen == Screen::Repository
            && self.repository.as_ref().is_some_and(|repository| repository.exploration.repo.is_some());
        has_findings
            && self.rooms.open.as_ref().is_some_and(|room| {
                let agent =
                    room.desk.agent.as_ref().and_then(|name| room.conversation.board.agents.get(name));
                !room.has_prompts()
                    && agent
                        .and_then(|agent| known(&agent.session))
                        .is_none_or(|session| session.taken_seq == 0)
            })
    }

    pub(super) fn launch(&mut self, message: LaunchMessage, now: Timestamp, effects: &mut Vec<Effect>) {
        let new = match (message, self.workplace()) {
            (LaunchMessage::Start(_) | LaunchMessage::StartElsewhere, _)
                if self.launcher.progress == Progress::Starting =>
            {
                return;
            }
            (LaunchMessage::Start(program), Some(Target::Folder(path))) => NewAgent::Local { path, program },
            (LaunchMessage::Start(_) | LaunchMessage::StartElsewhere, Some(target)) => {
                NewAgent::Tunnel(target)
            }
            (LaunchMessage::Start(_) | LaunchMessage::StartElsewhere, None) => return,
            (LaunchMessage::Open, _) => return self.open_workbench(now, effects),
            (LaunchMessage::ShareFindings(is_shared), _) => {
                return self.launcher.withholds_findings = !is_shared;
            }
            (message @ (LaunchMessage::Back | LaunchMessage::Close), _) => {
                self.launcher.workbench.set(false, now);
                self.rooms.leave(effects);
                return self.show_overlay(message == LaunchMessage::Back, now);
            }
        };
        self.launcher.progress = Progress::Starting;
        self.rooms.open.iter_mut().for_each(|room| room.picker = None);
        self.show_workbench(now, effects);
        effects.push(Request::StartAgent(new).into());
    }

    pub(super) fn open_workbench(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some(room_id) = self.repository_room().map(|room| room.id.clone()) else { return };
        self.launcher.progress = Progress::Idle;
        self.show_workbench(now, effects);
        self.work_with(&room_id, self.latest_agent().map(|(name, _)| name.to_owned()), now, effects);
    }

    pub(super) fn show_workbench(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        if self.screen == Screen::Repository {
            self.show_overlay(false, now);
            self.launcher.workbench.set(true, now);
            effects.push(Request::Programs.into());
        }
    }

    pub(super) fn agent_started(
        &mut self,
        outcome: Result<Started, Sentence>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let Started { room_id, agent, command } = match outcome {
            Ok(started) => started,
            Err(cause) if self.screen == Screen::Room => {
                self.launcher.progress = Progress::Idle;
                return self.rooms.open.iter_mut().for_each(|room| room.refusal = Some(cause.clone()));
            }
            Err(cause) => return self.launcher.progress = Progress::Failed(cause),
        };
        self.launcher.progress = Progress::Idle;
        self.launcher.commands.extend(command.map(|command| ((room_id.clone(), agent.clone()), command)));
        // The user may have gone elsewhere meanwhile.
        if self.launcher.workbench.is_visible
            || self.rooms.open.as_ref().is_some_and(|room| room.id == room_id)
        {
            self.work_with(&room_id, Some(agent), now, effects);
        }
    }

    fn work_with(&mut self, room: &str, agent: Option<String>, now: Timestamp, effects: &mut Vec<Effect>) {
        self.rooms.enter(room, &self.settings, effects);
        self.update_room(RoomMessage::ChooseAgent(agent), now, effects);
        if let Some(text) = self.launcher.first_prompt.take().filter(|_| self.screen == Screen::Repository) {
            let (context, sender) = (self.context(), self.user_name().to_owned());
            self.rooms.send(&sender, text, context, now, effects);
        }
    }

    /// What goes to the agent before the next message.
    pub(super) fn context(&self) -> Option<String> {
        let repository =
            self.repository.as_ref().filter(|_| self.offers_findings() && !self.launcher.withholds_findings);
        repository.map(|repository| repository.findings_for_agent())
    }
}
