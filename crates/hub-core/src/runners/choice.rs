//! Chooses the runner for an order.

use std::collections::BTreeSet;

use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Need, Publisher};
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Agent, known};
use autopilot_protocol::runner::{RoomRunner, Runner};
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{Place, RepositoryName, TaskOrder};

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::sql::Database;
use crate::tables;
use crate::transaction::Transaction;

/// By then an order has been answered, or given up on.
const PENDING_MS: i64 = 60_000;
const NO_RUNNER: Error =
    Error::Conflict("No runner is paired with this hub. Pair one in Settings, under Runners.");

/// A room that a runner has offered.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    room: &'a Room,
    publisher: &'a Publisher,
    runner: &'a RoomRunner,
}

/// What came of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// A repeat must go to the same runner, which starts nothing twice.
    MayHaveStarted,
    Refused,
}

/// Whether an order with this key may have started tasks already.
pub fn is_repeat(db: &dyn Database, key: &str) -> Result<bool> {
    Ok(tables::runner_orders::room_of(db, key)?.is_some())
}

/// Gives the id of the room, among the runners' `rooms`, that is to have the order's tasks.
pub fn assign(
    tx: &mut Transaction,
    caller: &Caller,
    order: &TaskOrder,
    key: &str,
    rooms: &[Room],
    now: Timestamp,
) -> Result<String> {
    tables::runner_orders::delete_before(tx.db, now.shifted(-Timestamp::DAY))?;
    if let Some(room_id) = tables::runner_orders::room_of(tx.db, key)? {
        return Ok(room_id);
    }
    let named = named_runners(tables::runners::all(tx.db)?, &order.place)?;
    let mut offered: Vec<_> = rooms.iter().filter_map(Candidate::of).collect();
    offered.retain(|candidate| named.iter().any(|runner| runner.identity == candidate.runner.identity));

    let mut ranked = Vec::new();
    for candidate in suitable(&offered, caller, order)? {
        let id = &candidate.runner.identity.id;
        let (pending, last_ordered_at) =
            tables::runner_orders::of_runner(tx.db, id, now.shifted(-PENDING_MS))?;
        let own_rooms =
            offered.iter().filter(|other| other.runner.identity.id == *id && other.publisher.is_connected);
        let busy = own_rooms.flat_map(|own| own.room.agents.values()).filter(|agent| is_busy(agent)).count();
        // Among equals, they take turns.
        ranked.push((
            busy + pending,
            last_ordered_at,
            &candidate.runner.identity.name,
            id,
            &candidate.room.id,
        ));
    }
    let (.., runner, room_id) = ranked.into_iter().min().ok_or(Error::Bug)?;
    tables::runner_orders::insert(tx.db, key, runner, room_id, now)?;
    Ok(room_id.clone())
}

pub fn settle(tx: &mut Transaction, key: &str, fate: Fate) -> Result<()> {
    match fate {
        Fate::MayHaveStarted => tables::runner_orders::settle(tx.db, key),
        Fate::Refused => tables::runner_orders::delete_if_pending(tx.db, key),
    }
}

fn named_runners(all: Vec<Runner>, place: &Place) -> Result<Vec<Runner>> {
    let Place::Named(name) = place else { return if all.is_empty() { Err(NO_RUNNER) } else { Ok(all) } };
    let names = list(all.iter().map(|runner| &*runner.identity.name));
    let named = all.into_iter().find(|runner| runner.identity.name.eq_ignore_ascii_case(name));
    let unknown = || Error::Unusable(format!("There is no runner named {name:?}. The hub has {names}."));
    Ok(vec![named.ok_or_else(unknown)?])
}

/// At least one. Otherwise the error says what stands in the way of each.
fn suitable<'a>(offered: &[Candidate<'a>], caller: &Caller, order: &TaskOrder) -> Result<Vec<Candidate<'a>>> {
    let wanted = RepositoryName { name: order.repository.clone(), first_commit: order.first_commit.clone() };
    let (mut suitable, mut obstacles) = (Vec::new(), Vec::new());
    for candidate in offered.iter().filter(|candidate| candidate.runner.offer.repository.name == wanted.name)
    {
        match candidate.obstacle(caller, order, &wanted) {
            Some(obstacle) => obstacles.push(obstacle),
            None => suitable.push(*candidate),
        }
    }
    if !suitable.is_empty() {
        return Ok(suitable);
    }
    if obstacles.is_empty() {
        let nobody = match &order.place {
            Place::Named(name) => format!("The runner {name} has not offered"),
            _ => "No runner has offered".to_owned(),
        };
        let names = list(offered.iter().map(|candidate| &*candidate.runner.offer.repository.name));
        obstacles.push(format!(
            "{nobody} a repository named {:?}. On offer: {names}. Add it there with autopilot runner --repo.",
            wanted.name
        ));
    }
    Err(Error::Obstructed(obstacles.join(" ")))
}

impl<'a> Candidate<'a> {
    fn of(room: &'a Room) -> Option<Self> {
        let publisher = room.publisher.as_ref()?;
        Some(Self { room, publisher, runner: publisher.runner.as_ref()? })
    }

    fn obstacle(&self, caller: &Caller, order: &TaskOrder, wanted: &RepositoryName) -> Option<String> {
        let (offer, runner) = (&self.runner.offer, self.publisher.computer());
        if !offer.repository.matches(wanted) {
            return Some(format!(
                "{runner} has another repository named {:?}, with another first commit.",
                wanted.name
            ));
        }
        if !self.publisher.is_connected {
            return Some(format!("{runner} is not connected, or no longer offers {:?}.", wanted.name));
        }
        let refusal = offer.refusal(order).map(|refusal| format!("{runner} {refusal}"));
        Need::Order.refusal(self.publisher, caller.member.as_ref()).or(refusal)
    }
}

/// One that waits for an answer counts, since it will go on.
fn is_busy(agent: &Agent) -> bool {
    known(&agent.session).is_some_and(|session| match session.link {
        Link::Awaited => true,
        Link::Live | Link::Lost => agent.is_in_turn() || session.has_messages_due(),
        Link::Ended | Link::Unknown => false,
    })
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
