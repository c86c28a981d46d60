//! The dialog that adds, renames and removes connections.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::backend::NewBackend;
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::BackendId;

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    NameChanged(String),
    UrlChanged(String),
    KeyChanged(String),
    Connect,
    /// Ask whether to remove this connection, or else keep it.
    ProposeRemoval(Option<BackendId>),
    Remove(BackendId),
}

#[derive(Debug, Default)]
pub struct ConnectionsDialog {
    pub form: NewBackend,
    /// Whether the form has been sent and not yet answered.
    pub is_connecting: bool,
    pub error: Option<ApiError>,
    /// The connection about whose removal the user is being asked.
    pub questioned: Option<BackendId>,
}

impl ConnectionsDialog {
    pub(crate) fn update(&mut self, message: Message, effects: &mut Vec<Effect>) {
        match message {
            Message::NameChanged(name) => self.form.name = name,
            Message::UrlChanged(url) => self.form.url = url,
            Message::KeyChanged(key) => self.form.key = key,
            Message::Connect if self.is_connecting => {}
            Message::Connect => {
                self.is_connecting = true;
                self.error = None;
                effects.push(Request::AddBackend(self.form.clone()).into());
            }
            Message::ProposeRemoval(id) => self.questioned = id,
            Message::Remove(id) => {
                self.questioned = None;
                effects.push(Request::RemoveBackend(id).into());
            }
        }
    }

    pub(crate) fn on_error(&mut self, error: ApiError) {
        self.is_connecting = false;
        self.error = Some(error);
    }
}
