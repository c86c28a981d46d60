//! Compares what needs the user in one room with what each device has been sent.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::push::{PushMessage, Subscription};

use super::news::{News, OpenItem, news};
use crate::error::Result;
use crate::ids::{Channel, Owner, RoomNumber};
use crate::sql::Database;
use crate::tables;
use crate::tables::push::Recipient;

/// A screen reports input every 15 seconds, so after this it has had none for a minute.
const AWAY_AFTER: Duration = Duration::from_secs(75);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub device: u64,
    pub subscription: Subscription,
    pub room: Channel,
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

    fn send(&mut self, recipient: &Recipient, room: Channel, message: PushMessage) {
        let subscription = recipient.subscription.clone();
        self.deliveries.push(Delivery { device: recipient.device, subscription, room, message });
    }
}

impl OpenItem {
    /// A request holds its agent up, so it is sent even if the user was at a screen after it came.
    fn is_news_to(&self, recipient: &Recipient) -> bool {
        self.since >= if self.is_request { recipient.created_at } else { recipient.present_at }
    }
}

pub fn plan(db: &dyn Database, room: RoomNumber, now: Timestamp) -> Result<Plan> {
    let owner = tables::rooms::owner(db, room)?;
    let is_owner = |other: Owner| Some(other) == owner;
    let has_devices = tables::push::recipients(db)?.iter().any(|recipient| is_owner(recipient.owner));
    let news = if has_devices { news(db, room, now)? } else { News::default() };
    let mut plan = plan_for(db, room.into(), &news, is_owner, now)?;
    plan.look_again(news.next_at);
    Ok(plan)
}

/// The same for a room that may be in another database. Its news goes to the devices of those who are `concerned`.
pub fn plan_for(
    db: &dyn Database,
    room: Channel,
    news: &News,
    concerned: impl Fn(Owner) -> bool,
    now: Timestamp,
) -> Result<Plan> {
    let mut plan = Plan::default();
    for recipient in &tables::push::recipients(db)? {
        let items = if concerned(recipient.owner) { &news.items[..] } else { &[] };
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
