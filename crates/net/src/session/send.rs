//! Sending one message until its backend takes or refuses it.

use autopilot_protocol::backend::Kind;
use autopilot_protocol::client::Reply;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room::{NewMessage, Record};

use super::context::RequestContext;
use crate::backoff::Backoff;
use crate::delivery::Delivery;
use crate::{Client, Error, rooms};

impl RequestContext {
    pub(super) async fn send(&mut self, room: &RoomId, key: String, message: &NewMessage) {
        let delivery = Delivery::new(&room.name, &key, message);
        let mut backoff = Backoff::default();
        loop {
            let result = match self.client(&room.backend).await {
                Ok(client) if client.known_kind() == Some(Kind::Supervisor) => {
                    self.ask_supervisor(&client, room, &key, &message.content).await
                }
                Ok(client) => self.post_message(&client, &key, &delivery).await,
                Err(error) => Err(error),
            };
            match result {
                Ok(()) => return,
                Err(error @ Error::Held(_)) => {
                    self.reply(Reply::SendHeld(key.clone())).await;
                    backoff.wait(&error).await;
                }
                Err(error) if error.is_transient() => {
                    self.reply(Reply::SendDelayed(key.clone())).await;
                    backoff.wait(&error).await;
                }
                Err(error) => return self.reply(Reply::Sent(key.clone(), Err(error.into()))).await,
            }
        }
    }

    async fn post_message(
        &mut self,
        client: &Client,
        key: &str,
        delivery: &Delivery<'_>,
    ) -> Result<(), Error> {
        let Some(stored @ Record::Message(_)) = rooms::record(&delivery.attempt(client).await?) else {
            return Err(Error::Malformed(client.host()));
        };
        self.reply(Reply::Sent(key.to_owned(), Ok(Some(stored)))).await;
        Ok(())
    }
}
