//! What is worked out from the log: the timeline, moments, reports and spending. And stopping everyone.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::fleet::{CallSummaries, Spending, Stoppage, When};
use autopilot_protocol::room::{Invalid, Page};
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::Link;
use autopilot_protocol::tunnel::AgentCommand;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::extract::{Body, Parameters};
use super::{Hub, Reply};
use crate::error::Error;
use crate::store::agents::AgentRef;
use crate::store::keys::Caller;
use crate::store::{ledger, moment, rooms, spending, tunnels};

pub(super) async fn calls(State(hub): Hub, caller: Caller, parameters: Parameters) -> Reply<CallSummaries> {
    let (revision, since) =
        (parameters.seq("after")?.unwrap_or(0), parameters.time("since")?.unwrap_or_default());
    hub.store.read(move |db| Ok(ledger::deeds(db, &caller, revision, since)?)).await.map(Json)
}

pub(super) async fn moment(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Page> {
    let when = parameters.seq("call")?.map(When::After).or(parameters.time("at")?.map(When::At));
    let when = when.ok_or_else(|| Invalid::new("at", "is required, unless there is a call"))?;
    let agent = parameters.text("agent").map(str::to_owned);
    hub.read_room(caller, id, move |db, room| moment::page(db, room, &when, agent.as_deref())).await.map(Json)
}

pub(super) async fn report(
    State(hub): Hub,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Digest> {
    let since =
        parameters.time("since")?.map_or(Since::Seq(parameters.seq("since_seq")?.unwrap_or(0)), Since::Time);
    hub.read_room(caller, id, move |db, room| ledger::digest::digest(db, room, since, Timestamp::now()))
        .await
        .map(Json)
}

pub(super) async fn spending(State(hub): Hub, caller: Caller, parameters: Parameters) -> Reply<Spending> {
    let minutes: i16 = parameters.parsed("utc_offset_min", "a whole number of minutes")?.unwrap_or(0);
    hub.store
        .read(move |db| Ok(spending::by_day(db, &caller, i64::from(minutes) * 60_000, Timestamp::now())?))
        .await
        .map(Json)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Budget {
    daily_usd: Option<f64>,
}

pub(super) async fn set_budget(State(hub): Hub, caller: Caller, body: Body) -> Result<StatusCode, Error> {
    caller.require(Role::Operator)?;
    let Budget { daily_usd } = body.parse()?;
    if daily_usd.is_some_and(|dollars| dollars <= 0.0 || !dollars.is_finite()) {
        return Err(Invalid::new("daily_usd", "must be above zero, or null for no budget").into());
    }
    hub.store
        .write(move |write| Ok(write.set_budget(caller.owner, daily_usd)?))
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn stop_all(State(hub): Hub, caller: Caller) -> Reply<Vec<Stoppage>> {
    caller.require(Role::Operator)?;
    let stop = hub.store.write(move |write| {
        let (now, mut stoppages) = (Timestamp::now(), Vec::new());
        for room in rooms::visible(write.db, &caller)? {
            let summary = rooms::summary(write.db, room)?;
            for (name, agent) in summary.agents {
                let (link, status) =
                    (known(&agent.session).map(|session| session.link), assess(&agent, now).status);
                let may_be_there = status != Status::Offline || matches!(link, Some(Link::Live | Link::Lost));
                if !(agent.is_in_turn() || status == Status::Stuck && link.is_none()) || !may_be_there {
                    continue;
                }
                let seat = AgentRef { room, agent: name };
                let obstacle = match tunnels::of_seat(write.db, &seat) {
                    Ok(tunnel) => {
                        write.steer(&seat, &AgentCommand::Stop, now)?;
                        let orders = tunnels::orders(write.db, &tunnel.id, 0)?;
                        if !tunnel.is_attached {
                            Some("Its tunnel is down. It stops if it comes back.")
                        } else {
                            let has_queue = orders.iter().any(|(_, order)| matches!(order, AgentCommand::Prompt { .. }));
                            has_queue.then_some("Its turn was ended, but it goes on to your queued messages. End it in its room.")
                        }
                    }
                    Err(Error::NotFound(_)) if link.is_some() => {
                        Some("It runs in a terminal. Press Esc there.")
                    }
                    Err(Error::NotFound(_)) => Some("It only reports here. Stop it where it runs."),
                    Err(error) => return Err(error),
                };
                stoppages.push(Stoppage {
                    room_id: summary.id.clone(),
                    agent: seat.agent,
                    obstacle: obstacle.map(str::to_owned),
                });
            }
        }
        Ok(stoppages)
    });
    stop.await.map(Json)
}
