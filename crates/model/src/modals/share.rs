//! The share dialog: a one-time link to a room, and the links that can be revoked.

use std::collections::BTreeSet;

use autopilot_protocol::access::{Link, MadeLink, Role};
use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::RoomId;

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    MakeLink(Role),
    /// Ask whether to revoke the link with this id.
    Revoke(String),
    ConfirmRevocation,
    KeepLink,
}

#[derive(Debug)]
pub enum LinkState {
    Making,
    Made(MadeLink),
    Revoked,
    Failed(ApiError),
}

#[derive(Debug)]
pub struct ShareDialog {
    pub room: RoomId,
    /// What the link on show grants.
    pub role: Role,
    pub link: LinkState,
    /// Every link that still grants something.
    pub links: Vec<Link>,
    /// The id of the link about whose revocation the user is being asked.
    pub questioned: Option<String>,
    /// Why the links could not be listed, or one could not be revoked.
    pub failure: Option<String>,
    /// The ids of the links that the hub was asked to revoke, until it answers.
    revoking: BTreeSet<String>,
}

/// A request that got no answer may have been carried out all the same.
pub(crate) fn not_revoked(error: &ApiError) -> String {
    format!("A link that was to be revoked may still work. {}", error.message)
}

impl ShareDialog {
    /// Opens on the role that grants least.
    pub(crate) fn open(room: RoomId, effects: &mut Vec<Effect>) -> Self {
        effects.push(Request::Share(room.clone(), Role::Viewer).into());
        Self {
            room,
            role: Role::Viewer,
            link: LinkState::Making,
            links: Vec::new(),
            questioned: None,
            failure: None,
            revoking: BTreeSet::new(),
        }
    }

    /// The listed link that is on show.
    pub fn shown_link(&self) -> Option<&Link> {
        let LinkState::Made(made) = &self.link else { return None };
        self.links.iter().find(|link| link.id == made.id)
    }

    /// How many other links would end with the one of this id.
    pub fn dependents(&self, id: &str) -> usize {
        let maker = |link: &&Link| self.links.iter().find(|other| Some(&other.id) == link.made_by.as_ref());
        let descends = |link: &&Link| {
            std::iter::successors(maker(link), maker).take(self.links.len()).any(|maker| maker.id == id)
        };
        self.links.iter().filter(descends).count()
    }

    pub fn is_revoking(&self, id: &str) -> bool {
        self.revoking.contains(id)
    }

    pub(crate) fn update(&mut self, message: Message, effects: &mut Vec<Effect>) {
        match message {
            Message::MakeLink(role) => {
                effects.push(Request::Share(self.room.clone(), role).into());
                self.role = role;
                self.link = LinkState::Making;
            }
            Message::Revoke(id) => {
                self.questioned = Some(id);
                // It may have been opened since it was listed.
                effects.push(Request::Links(self.room.backend.clone()).into());
            }
            Message::ConfirmRevocation => {
                self.failure = None;
                if let Some(id) = self.questioned.take() {
                    self.revoke(id, effects);
                }
            }
            Message::KeepLink => self.questioned = None,
        }
    }

    fn revoke(&mut self, id: String, effects: &mut Vec<Effect>) {
        if self.revoking.insert(id.clone()) {
            effects.push(Request::Revoke(self.room.backend.clone(), id).into());
        }
    }

    pub(crate) fn on_revoked(&mut self, id: &str, result: ApiResult<()>, effects: &mut Vec<Effect>) {
        self.revoking.remove(id);
        if let Err(error) = result {
            self.failure = Some(not_revoked(&error));
            return;
        }
        if matches!(&self.link, LinkState::Made(made) if made.id == id) {
            self.link = LinkState::Revoked;
        }
        self.links.retain(|link| link.id != id);
        effects.push(Request::Links(self.room.backend.clone()).into());
    }

    pub(crate) fn on_link_made(
        &mut self,
        role: Role,
        result: ApiResult<MadeLink>,
        effects: &mut Vec<Effect>,
    ) {
        if role != self.role {
            return;
        }
        match result {
            Ok(link) => {
                self.link = LinkState::Made(link);
                effects.push(Request::Links(self.room.backend.clone()).into());
            }
            Err(error) => self.link = LinkState::Failed(error),
        }
    }

    pub(crate) fn on_links(&mut self, result: ApiResult<Vec<Link>>) {
        match result {
            Ok(links) => self.links = links,
            Err(error) => self.failure = Some(format!("The links could not be listed. {}", error.message)),
        }
    }
}
