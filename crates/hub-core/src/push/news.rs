//! What needs the user in one room, as notifications.

use autopilot_domain::attention::{self, Absence, Item, NEWS_LIMIT};
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::Standing;
use autopilot_protocol::push::PushMessage;
use autopilot_protocol::room::Room;
use autopilot_text::plain::{first_characters, plain};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::rooms::Listed;
use crate::sql::Database;
use crate::{rooms, tables};

/// Two names of this length keep a message within the 4 KB that every push service takes.
const NAME_LENGTH: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub(super) items: Vec<OpenItem>,
    /// When time alone will change it.
    pub next_at: Option<Timestamp>,
}

impl News {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    fn look_again(&mut self, at: Option<Timestamp>) {
        self.next_at = self.next_at.into_iter().chain(at).min();
    }
}

/// An item of the inbox that is neither snoozed nor cleared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct OpenItem {
    pub message: PushMessage,
    pub is_request: bool,
    /// When it came up, or came back from a snooze.
    pub since: Timestamp,
}

pub fn news(db: &dyn Database, number: RoomNumber, now: Timestamp) -> Result<News> {
    let mut news = News::default();
    let room = rooms::summary(db, number, Listed::WithNews, now)?;
    news.look_again(attention::next_stall(&room, now));
    for item in attention::of_room(&room, now) {
        match item.standing(&room.inbox.marks, now) {
            Some(Standing::Cleared) => continue,
            Some(Standing::Snoozed { until }) => {
                news.look_again(Some(until));
                continue;
            }
            Some(Standing::Open) | None => {}
        }
        let mark = room.inbox.marks.iter().find(|mark| item.is_named_by(mark));
        let since = match mark.map(|mark| mark.standing) {
            Some(Standing::Snoozed { until }) => until,
            _ => item.since,
        };
        let is_request = item.need.is_request();
        news.look_again(Some(item.since + NEWS_LIMIT).filter(|expiry| !is_request && *expiry > now));
        news.items.push(OpenItem { message: message(db, number, &room, &item)?, is_request, since });
    }
    Ok(news)
}

/// A locked screen shows it, and masking can miss a secret, so it quotes no prompt, command, question or error.
/// A title that the user did not give is made from the prompt.
fn message(db: &dyn Database, number: RoomNumber, room: &Room, item: &Item) -> Result<PushMessage> {
    let (given_title, address) = match tables::tasks::of_agent(db, &AgentRef::new(number, &item.agent))? {
        Some((task, _)) => {
            let row = tables::tasks::get(db, task)?;
            // A publisher does not say who gave a title.
            let title = tables::tasks::user_title(db, task)?.filter(|_| row.published.is_none());
            (title, format!("/task/{}", row.id.as_str()))
        }
        None => (None, format!("/room/{}", room.id)),
    };
    let short = |name: &str| plain(first_characters(name, NAME_LENGTH)).into_owned();
    let need = item.absence.map_or(item.need.describe(), Absence::describe);
    Ok(PushMessage::Show {
        // An open page gives its own notification the same tag, so that a device shows only one of the two.
        tag: format!("{}#{}", room.id, item.cause.storage_key()),
        title: short(given_title.as_ref().unwrap_or(&room.name)),
        body: format!("{} {need}", short(&item.agent)),
        address,
    })
}
