//! The share dialog.

use autopilot_protocol::access::{Link, MadeLink, Role};
use autopilot_protocol::client::{Reply, Request, Sentence};

use crate::Effect;

/// Something that the user did in the share dialog.
#[derive(Clone, Debug, PartialEq)]
pub enum ShareMessage {
    /// They asked for a link of this role, which opens the dialog if it is closed.
    Make(Role),
    /// They revoked the link with this id.
    Revoke(String),
    /// They closed the dialog.
    Close,
}

/// The share dialog's state.
#[derive(Clone, Debug)]
pub struct Share {
    /// What the link on show grants.
    pub role: Role,
    /// The link on show, once it is made.
    pub made: Option<Result<MadeLink, Sentence>>,
    /// Every link that still grants something.
    pub links: Vec<Link>,
}

impl Share {
    pub(super) fn update(
        dialog: &mut Option<Self>,
        room: &str,
        message: ShareMessage,
        effects: &mut Vec<Effect>,
    ) {
        match message {
            ShareMessage::Make(role) => {
                let last = dialog.take();
                // A link that was only looked at on the way to another must not stay valid.
                let unused = last.as_ref().and_then(Self::shown_link).filter(|link| !link.claimed);
                effects.extend(unused.map(|link| Request::Revoke(room.to_owned(), link.id.clone()).into()));
                effects.push(Request::Share(room.to_owned(), role).into());
                *dialog =
                    Some(Self { role, made: None, links: last.map(|last| last.links).unwrap_or_default() });
            }
            ShareMessage::Revoke(id) => {
                if let Some(dialog) =
                    dialog.as_mut().filter(|dialog| dialog.shown_link().is_some_and(|link| link.id == id))
                {
                    dialog.made =
                        Some(Err("This link was revoked. Choose a role to make a new one.".to_owned()));
                }
                effects.push(Request::Revoke(room.to_owned(), id).into());
            }
            ShareMessage::Close => *dialog = None,
        }
    }

    pub(super) fn hear(&mut self, room: &str, reply: Reply, effects: &mut Vec<Effect>) {
        match reply {
            Reply::Shared(role, made) if role == self.role => {
                effects.extend(made.is_ok().then_some(Request::Links(room.to_owned()).into()));
                self.made = Some(made);
            }
            Reply::Links(Ok(links)) => self.links = links,
            Reply::Links(Err(error)) => self.made = Some(Err(error)),
            _ => {}
        }
    }

    /// The listed link that is on show.
    pub fn shown_link(&self) -> Option<&Link> {
        let made = self.made.as_ref()?.as_ref().ok()?;
        self.links.iter().find(|link| link.id == made.id)
    }
}
