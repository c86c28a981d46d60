//! What waits for the user in any room, and when to tell them of it.

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_domain::status::{Stall, assess, stall};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Agent, Status, known};
use autopilot_protocol::session::Link;

use crate::room::Rooms;
use crate::storage::RoomUiState;

/// Work that ended longer ago than this is history rather than news.
const NEWS_FOR: Duration = Duration::from_secs(24 * 3600);
/// How long a window with the focus holds an alert back, if nobody touches it.
pub(crate) const HOLD: Duration = Duration::from_secs(30);

/// Something that the user did in the inbox.
#[derive(Clone, Debug, PartialEq)]
pub enum InboxMessage {
    /// They went to it.
    Show,
    /// They moved the selection by this many items.
    Move(isize),
    /// They opened the item with this [`Item::id`], or else the selected one.
    Open(Option<String>),
    /// They cleared the item with this id, or else the selected one.
    Clear(Option<String>),
    /// They asked for notifications, which a browser must permit.
    AllowNotifications,
    /// An alert that was held back may be due.
    Check,
}

/// Why something is in the inbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Need {
    Approval,
    Question,
    Stuck,
    Error,
    Finished,
}

impl Need {
    /// As the rest of a sentence about the agent.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Approval => "needs approval",
            Self::Question => "has a question",
            Self::Stuck => "is stuck",
            Self::Error => "hit an error",
            Self::Finished => "finished",
        }
    }

    /// Whether it ends by being answered.
    pub fn is_request(self) -> bool {
        matches!(self, Self::Approval | Self::Question)
    }
}

/// One thing that waits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    /// Its room's id.
    pub room: String,
    /// Its room's name.
    pub room_name: String,
    /// The sequence number of the record that caused it.
    pub seq: u64,
    /// Whose it is.
    pub agent: String,
    /// Why it is here.
    pub need: Need,
    /// A few words more.
    pub summary: String,
    /// Since when, on the client's clock.
    pub since: Timestamp,
    /// The request's id.
    pub approval: Option<String>,
}

impl Item {
    /// Names it for good.
    pub fn id(&self) -> String {
        format!("{}#{}", self.room, self.seq)
    }

    /// Who needs what.
    pub fn title(&self) -> String {
        format!("{} in {} {}", self.agent, self.room_name, self.need.describe())
    }

    fn is_cleared(&self, desk: &RoomUiState) -> bool {
        desk.cleared.contains(&self.seq)
    }
}

/// Everything that waits, longest first.
pub fn items(rooms: &Rooms, now: Timestamp) -> Vec<Item> {
    let uncleared = |room| {
        of_room(room, rooms.clock_offset(&room.id), now)
            .filter(|item| !rooms.desk(&item.room).is_some_and(|desk| item.is_cleared(desk)))
    };
    let mut items: Vec<_> = rooms.list.iter().flat_map(uncleared).collect();
    items.sort_by_key(|item| (item.since, item.seq));
    items
}

/// When the first agent that is silent now will count as stuck.
pub(crate) fn next_stall(rooms: &Rooms, now: Timestamp) -> Option<Timestamp> {
    let stalls = rooms.list.iter().flat_map(|room| {
        let offset = rooms.clock_offset(&room.id).saturating_neg();
        room.agents.values().filter_map(move |agent| Some(stall(agent)?.since.shifted(offset)))
    });
    stalls.filter(|since| *since > now).min()
}

/// Also those that were cleared.
pub(crate) fn of_room(room: &Room, clock_offset: i64, now: Timestamp) -> impl Iterator<Item = Item> {
    let item = move |agent: &str, seq, need, summary, since: Timestamp| Item {
        room: room.id.clone(),
        room_name: room.name.clone(),
        seq,
        agent: agent.to_owned(),
        need,
        summary,
        since: since.shifted(clock_offset.saturating_neg()),
        approval: None,
    };
    let requests = room.waiting.iter().map(move |waiting| {
        let need = if waiting.is_question { Need::Question } else { Need::Approval };
        Item {
            approval: waiting.approval.clone(),
            ..item(&waiting.agent, waiting.seq, need, waiting.summary.clone(), waiting.since)
        }
    });
    let states = room.agents.iter().filter_map(move |(name, agent)| {
        let (seq, need, summary, since) = state(agent, now.shifted(clock_offset))?;
        Some(item(name, seq, need, summary, since))
    });
    requests.chain(states)
}

fn state(agent: &Agent, now: Timestamp) -> Option<(u64, Need, String, Timestamp)> {
    let is_stuck = |_: &Stall| assess(agent, now).status == Status::Stuck;
    if let Some(Stall { seq, since, reason }) =
        stall(agent).filter(|stall| stall.since <= now).filter(is_stuck)
    {
        // Counted from the other end, as the same record can later name the finished work.
        return Some((u64::MAX - seq, Need::Stuck, reason, since));
    }
    let (changed, session) = (agent.changed_at?, known(&agent.session));
    let is_news = now.since(changed.value) < NEWS_FOR;
    let (detail, title) =
        (known(&agent.detail).cloned().flatten(), session.and_then(|session| session.title.clone()));
    let (seq, need, summary) = match (known(&agent.error).cloned().flatten(), known(&agent.said)) {
        (Some(error), _) if is_news || session.is_none_or(|session| session.link != Link::Ended) => {
            (agent.error.as_ref()?.seq, Need::Error, error)
        }
        (None, Some(Status::Stuck)) => (changed.seq, Need::Stuck, detail.unwrap_or_default()),
        // Named after its start, so that going offline afterwards is no second item.
        (None, Some(Status::Idle | Status::Offline)) if is_news => (
            agent.has_worked.filter(|worked| worked.value)?.seq,
            Need::Finished,
            detail.or(title).unwrap_or_default(),
        ),
        _ => return None,
    };
    Some((seq, need, summary, changed.value))
}

/// How far telling the user of an item has got.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Alert {
    HeldSince(Timestamp),
    Settled,
}

/// The inbox's own state. Its items are computed from the rooms.
#[derive(Debug, Default)]
pub struct Inbox {
    /// What waits, longest first.
    pub items: Vec<Item>,
    selected: Option<String>,
    selected_index: usize,
    alerts: BTreeMap<String, Alert>,
}

/// Whether the user is looking.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attention {
    pub began_at: Timestamp,
    pub is_away: bool,
    pub last_input_at: Timestamp,
    /// When the inbox is next looked over by itself.
    pub check_at: Option<Timestamp>,
}

impl Inbox {
    /// The index of the selected item.
    pub fn selected(&self) -> usize {
        self.selected_index
    }

    pub(crate) fn select(&mut self, index: usize) {
        self.selected_index = index.min(self.items.len().saturating_sub(1));
        self.selected = self.items.get(self.selected_index).map(Item::id);
    }

    pub(crate) fn find(&self, id: Option<&str>) -> Option<&Item> {
        id.map_or_else(
            || self.items.get(self.selected_index),
            |id| self.items.iter().find(|item| item.id() == id),
        )
    }

    /// Takes the present items. It gives those to alert for now, and whether any is newly held back.
    pub(crate) fn refresh(
        &mut self,
        items: Vec<Item>,
        attention: Attention,
        is_on_screen: impl Fn(&Item) -> bool,
        now: Timestamp,
    ) -> (Vec<Item>, bool) {
        // The selection stays on its item while others come and go.
        let index =
            items.iter().position(|item| Some(item.id()) == self.selected).unwrap_or(self.selected_index);
        self.items = items;
        self.select(index);
        let (mut due, mut is_newly_held) = (Vec::new(), false);
        for item in &self.items {
            let alert = self.alerts.entry(item.id()).or_insert_with(|| {
                let is_new = item.since >= attention.began_at;
                is_newly_held |= is_new && !attention.is_away;
                if is_new { Alert::HeldSince(now) } else { Alert::Settled }
            });
            let Alert::HeldSince(since) = *alert else { continue };
            if is_on_screen(item) && attention.last_input_at > since {
                *alert = Alert::Settled;
            } else if attention.is_away || now.since(since) >= HOLD {
                *alert = Alert::Settled;
                due.push(item.clone());
            }
        }
        // An item can drop out while its connection is down, so the alerts are forgotten only in bulk.
        if self.alerts.len() > self.items.len() + 1_000 {
            let present: Vec<_> = self.items.iter().map(Item::id).collect();
            self.alerts.retain(|id, _| present.contains(id));
        }
        (due, is_newly_held)
    }
}
