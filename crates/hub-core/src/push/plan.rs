//! Compares what needs the user in one room with what each device has been sent.

use std::time::Duration;

use autopilot_domain::attention::{self, Absence, Item, NEWS_LIMIT};
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::Standing;
use autopilot_protocol::push::{PushMessage, Subscription};
use autopilot_protocol::room::Room;
use autopilot_text::plain::{first_characters, plain};

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::rooms::Listed;
use crate::sql::Database;
use crate::tables::push::Recipient;
use crate::{rooms, tables, tasks};

/// A screen reports input every 15 seconds, so after this it has had none for a minute.
const AWAY_AFTER: Duration = Duration::from_secs(75);
/// Two names of this length keep a message within the 4 KB that every push service takes.
const NAME_LENGTH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub device: u64,
    pub subscription: Subscription,
    pub room: RoomNumber,
    pub message: PushMessage,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub deliveries: Vec<Delivery>,
    /// When more may be due, even if nothing happens in the room.
    pub next_at: Option<Timestamp>,
}

impl Plan {
    fn look_again(&mut self, at: Option<Timestamp>) {
        self.next_at = self.next_at.into_iter().chain(at).min();
    }

    fn send(&mut self, recipient: &Recipient, room: RoomNumber, message: PushMessage) {
        let subscription = recipient.subscription.clone();
        self.deliveries.push(Delivery { device: recipient.device, subscription, room, message });
    }
}

/// An item of the inbox that is neither snoozed nor cleared.
struct OpenItem {
    message: PushMessage,
    is_request: bool,
    /// When it came up, or came back from a snooze.
    since: Timestamp,
}

impl OpenItem {
    /// A request holds its agent up, so it is sent even if the user was at a screen after it came.
    fn is_news_to(&self, recipient: &Recipient) -> bool {
        self.since >= if self.is_request { recipient.created_at } else { recipient.present_at }
    }
}

pub fn plan(db: &dyn Database, room: RoomNumber, now: Timestamp) -> Result<Plan> {
    let mut plan = Plan::default();
    let recipients = tables::push::recipients(db)?;
    let owner = tables::rooms::owner(db, room)?;
    let is_owner = |recipient: &Recipient| Some(recipient.owner) == owner;
    let items =
        if recipients.iter().any(is_owner) { open_items(db, room, &mut plan, now)? } else { Vec::new() };
    for recipient in &recipients {
        let items = if is_owner(recipient) { &items[..] } else { &[] };
        let mut shown = tables::push::shown_tags(db, recipient.device, room)?;
        let away_at = recipient.present_at + AWAY_AFTER;
        for item in items {
            let is_over = shown.remove(item.message.tag()).unwrap_or(false);
            if is_over || !item.is_news_to(recipient) {
                continue;
            }
            if now < away_at {
                plan.look_again(Some(away_at));
            } else {
                plan.send(recipient, room, item.message.clone());
            }
        }
        for tag in shown.into_keys() {
            plan.send(recipient, room, PushMessage::Withdraw { tag });
        }
    }
    Ok(plan)
}

/// It also notes in `plan` when time alone will change them.
fn open_items(
    db: &dyn Database,
    number: RoomNumber,
    plan: &mut Plan,
    now: Timestamp,
) -> Result<Vec<OpenItem>> {
    let room = rooms::summary(db, number, Listed::WithNews, now)?;
    plan.look_again(attention::next_stall(&room, now));
    let mut items = Vec::new();
    for item in attention::of_room(&room, now) {
        match item.standing(&room.inbox.marks, now) {
            Some(Standing::Cleared) => continue,
            Some(Standing::Snoozed { until }) => {
                plan.look_again(Some(until));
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
        plan.look_again(Some(item.since + NEWS_LIMIT).filter(|expiry| !is_request && *expiry > now));
        items.push(OpenItem { message: message(db, number, &room, &item, now)?, is_request, since });
    }
    Ok(items)
}

/// A locked screen shows it, and masking can miss a secret, so it quotes no prompt, command, question or error.
/// A title that the user did not give is made from the prompt.
fn message(
    db: &dyn Database,
    number: RoomNumber,
    room: &Room,
    item: &Item,
    now: Timestamp,
) -> Result<PushMessage> {
    let (given_title, address) = match tables::tasks::of_agent(db, &AgentRef::new(number, &item.agent))? {
        Some((task, _)) => (
            tables::tasks::user_title(db, task)?,
            format!("/task/{}", tasks::get(db, task, now)?.id.as_str()),
        ),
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
