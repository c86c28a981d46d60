//! The agents that have ended. The lobby tells of each only once, and the inbox needs them for a while longer.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use autopilot_protocol::room_state::{Agent, Status, known};
use autopilot_protocol::session::Link;

/// For each room. It is as many as a hub lists on connecting.
const KEPT: usize = 50;

pub(crate) fn has_ended(agent: &Agent) -> bool {
    match known(&agent.session) {
        Some(session) => session.link == Link::Ended,
        None => known(&agent.said) == Some(&Status::Offline),
    }
}

/// Adds to `listed` those of `before` that ended last.
pub(super) fn carry_over(before: BTreeMap<String, Agent>, listed: &mut BTreeMap<String, Agent>) {
    let mut ended: Vec<_> =
        before.into_iter().filter(|(name, agent)| has_ended(agent) && !listed.contains_key(name)).collect();
    ended.sort_by_key(|(_, agent)| Reverse(last_seq(agent)));
    listed.extend(ended.into_iter().take(KEPT));
}

/// The last record that is known to be the agent's.
pub(super) fn last_seq(agent: &Agent) -> Option<u64> {
    agent.session.as_ref().map(|session| session.seq).max(agent.last_seen.map(|seen| seen.seq))
}
