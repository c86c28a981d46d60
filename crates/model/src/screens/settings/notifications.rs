//! The devices that the hub notifies while the user is away.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{PushRequest, Request};
use autopilot_protocol::push::{PushSetup, Subscription};

use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum NotificationMessage {
    TurnOn,
    /// The outcome of [`Effect::Subscribe`].
    Subscribed(Result<Subscription, String>),
    TurnOff(u64),
}

#[derive(Debug, Default)]
pub struct NotificationSettings {
    /// As the hub last said.
    pub setup: Option<PushSetup>,
    /// Whether the browser or the hub has yet to answer [`NotificationMessage::TurnOn`].
    pub is_turning_on: bool,
    pub failure: Option<String>,
}

impl NotificationSettings {
    pub(super) fn update(&mut self, message: NotificationMessage, effects: &mut Vec<Effect>) {
        self.failure = None;
        match message {
            NotificationMessage::TurnOn => {
                if let Some(setup) = self.setup.as_ref().filter(|_| !self.is_turning_on) {
                    self.is_turning_on = true;
                    effects.push(Effect::Subscribe(setup.public_key.clone()));
                }
            }
            NotificationMessage::Subscribed(Ok(subscription)) => {
                effects.push(Request::Push(PushRequest::Subscribe(subscription)).into());
            }
            NotificationMessage::Subscribed(Err(cause)) => {
                self.is_turning_on = false;
                self.failure = Some(cause);
            }
            NotificationMessage::TurnOff(device) => {
                effects.push(Request::Push(PushRequest::RemoveDevice(device)).into());
            }
        }
    }

    pub(crate) fn on_reply(&mut self, reply: ApiResult<PushSetup>) {
        self.is_turning_on = false;
        match reply {
            Ok(setup) => (self.setup, self.failure) = (Some(setup), None),
            Err(error) => self.failure = Some(error.message),
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        self.setup.is_some() || self.failure.is_some()
    }
}
