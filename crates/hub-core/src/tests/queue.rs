use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::queue::{Prompt, QueueState};
use autopilot_protocol::room::Record;
use autopilot_protocol::session::{Origin, Steering};
use autopilot_protocol::tunnel::AgentCommand;

use super::fixture::{BEGAN, FINISHED, Hub, INTERRUPTED, checkout, prompt};
use crate::tunnels::{Connector, Launch, Tunnel};
use crate::{AgentRef, Error, Result, originals, queue, rooms, sessions, steering, tunnels};

/// An agent in a turn.
fn busy() -> (Hub, Tunnel) {
    let hub = Hub::new();
    let tunnel =
        hub.connect("/shop", Launch::Hub { program: "bot".to_owned(), folder: "/shop".to_owned() }, None);
    hub.send(&tunnel, [BEGAN]);
    (hub, tunnel)
}

impl Hub {
    pub(super) fn steer(&self, agent: &AgentRef, steering: Steering) -> Result<bool> {
        self.try_write(|tx, now| Ok(steering::steer(tx, &self.operator, agent, steering, now)?.is_some()))
    }

    fn withdraw(&self, tunnel: &Tunnel, seq: u64) -> Result<Prompt> {
        self.try_write(|tx, now| queue::withdraw(tx, &tunnel.agent, seq, now))
    }

    fn send_now(&self, tunnel: &Tunnel, seq: u64) -> Result<()> {
        self.try_write(|tx, now| steering::send_now(tx, &self.operator, &tunnel.agent, seq, now).map(drop))
    }

    /// The prompts that have left the hub and are not yet taken, each with its command's number.
    fn sent(&self, tunnel: &Tunnel) -> Vec<(u64, Prompt)> {
        let commands = tunnels::commands_after(&self.db, &tunnel.id, 0).unwrap().into_iter();
        let prompt = |(number, command)| match command {
            AgentCommand::Prompt(prompt) => Some((number, prompt)),
            _ => None,
        };
        commands.filter_map(prompt).collect()
    }

    fn sent_texts(&self, tunnel: &Tunnel) -> Vec<String> {
        self.sent(tunnel).into_iter().map(|(_, prompt)| prompt.text).collect()
    }

    fn states(&self, tunnel: &Tunnel) -> Vec<QueueState> {
        sessions::get(&self.db, &tunnel.agent).unwrap().queue.iter().map(|message| message.state).collect()
    }
}

#[test]
fn a_message_leaves_the_hub_only_when_its_agent_is_idle_and_can_be_withdrawn_until_then() {
    let (hub, tunnel) = busy();
    let [first, second] = ["One", "Two"].map(|text| hub.queue_prompt(&tunnel, text));
    assert_eq!(hub.sent(&tunnel), []);
    hub.send(&tunnel, [FINISHED]);
    assert_eq!(hub.sent_texts(&tunnel), ["One"]);
    assert_eq!(hub.states(&tunnel), [QueueState::Sent, QueueState::Waiting]);

    assert!(matches!(hub.withdraw(&tunnel, first), Err(Error::Conflict(_))));
    assert_eq!(hub.withdraw(&tunnel, second).unwrap().text, "Two");
    assert!(matches!(hub.withdraw(&tunnel, second), Err(Error::Conflict(_))));
    assert!(hub.records(tunnel.agent.room).iter().all(|record| record.seq() != second));
    assert!(!hub.seqs(&hub.only_task()).contains(&second));
}

#[test]
fn a_withdrawn_message_comes_back_with_its_secret_and_leaves_none_behind() {
    let (hub, tunnel) = busy();
    let text = format!("Use ghp_{}", "a1".repeat(18));
    let seq = hub.queue_prompt(&tunnel, &text);
    assert!(!sessions::get(&hub.db, &tunnel.agent).unwrap().queue[0].preview.contains("a1a1"));
    assert_eq!(hub.withdraw(&tunnel, seq).unwrap().text, text);
    assert_eq!(originals::erasures(&hub.db).unwrap(), 1);
}

#[test]
fn a_pause_holds_what_was_queued_and_a_stop_does_not() {
    for (steering, first_sent) in [(Steering::Pause, "Newer"), (Steering::Stop, "Older")] {
        let (hub, tunnel) = busy();
        hub.queue_prompt(&tunnel, "Older");
        hub.steer(&tunnel.agent, steering).unwrap();
        hub.queue_prompt(&tunnel, "Newer");
        hub.send(&tunnel, [INTERRUPTED]);
        assert_eq!(hub.sent_texts(&tunnel), [first_sent]);
    }
}

#[test]
fn after_a_restart_a_newer_message_goes_first_and_resume_lets_the_rest_go() {
    let (hub, tunnel) = busy();
    hub.queue_prompt(&tunnel, "Older");
    hub.write(tunnels::recover);
    hub.write(|tx, now| steering::wake(tx, &hub.operator, &tunnel.agent, now));
    hub.queue_prompt(&tunnel, "Newer");
    hub.attach(&tunnel);
    assert_eq!(hub.states(&tunnel), [QueueState::Held, QueueState::Sent]);

    hub.send(&tunnel, [hub.take_command(&tunnel).unwrap(), BEGAN, FINISHED]);
    assert_eq!(hub.sent(&tunnel), []);
    hub.steer(&tunnel.agent, Steering::Resume).unwrap();
    assert_eq!(hub.sent_texts(&tunnel), ["Older"]);
}

#[test]
fn a_message_that_is_sent_now_passes_the_others_and_the_turn() {
    let (hub, tunnel) = busy();
    let [_, second] = ["One", "Two"].map(|text| hub.queue_prompt(&tunnel, text));
    hub.send_now(&tunnel, second).unwrap();
    let [(_, sent)] = hub.sent(&tunnel).try_into().unwrap();
    assert_eq!(sent, Prompt { text: "Two".to_owned(), is_urgent: true, ..Prompt::default() });
}

#[test]
fn whatever_happens_each_message_is_taken_once_or_withdrawn_or_still_listed() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (hub, tunnel) = busy();
        let mut written = Vec::new();
        let mut gone = Vec::new();
        for _ in 0..60 {
            let queue = queue::list(&hub.db, &tunnel.agent).unwrap();
            let chosen = random.choice(&queue).map(|message| message.seq);
            match (random.u8(..8), chosen) {
                (0 | 1, _) => written.push(hub.queue_prompt(&tunnel, "Go on")),
                (2, Some(seq)) => gone.extend(hub.withdraw(&tunnel, seq).ok().map(|_| seq)),
                (3, Some(seq)) => _ = hub.send_now(&tunnel, seq),
                (4, _) => _ = hub.steer(&tunnel.agent, Steering::Pause).unwrap(),
                (5, _) => {
                    hub.write(tunnels::recover);
                    hub.write(|tx, now| steering::wake(tx, &hub.operator, &tunnel.agent, now));
                    hub.attach(&tunnel);
                }
                _ => match hub.sent(&tunnel).into_iter().next() {
                    Some((number, _)) => hub.send(&tunnel, [AgentUpdate::Took(number), BEGAN]),
                    None => hub.send(&tunnel, [FINISHED]),
                },
            }
            let queue = queue::list(&hub.db, &tunnel.agent).unwrap();
            assert_eq!(sessions::get(&hub.db, &tunnel.agent).unwrap().queue, queue, "seed {seed}");
            let on_their_way = queue.iter().filter(|message| message.state == QueueState::Sent);
            assert_eq!(on_their_way.count(), hub.sent(&tunnel).len(), "seed {seed}");
        }
        for record in hub.records(tunnel.agent.room) {
            if let Record::Taken(taken) = record
                && !taken.is_withdrawn
            {
                gone.push(taken.message_seq);
            }
        }
        gone.extend(queue::list(&hub.db, &tunnel.agent).unwrap().iter().map(|message| message.seq));
        gone.sort_unstable();
        assert_eq!(gone, written, "seed {seed}");
    }
}

#[test]
fn a_terminal_session_goes_on_here_under_its_own_name_once_it_is_idle() {
    let hub = Hub::new();
    let shop = checkout("/shop", "/shop", "main");
    hub.hook("session", &shop, [prompt("One"), BEGAN]);
    let agent = AgentRef::new(rooms::find(&hub.db, &hub.operator, &hub.only_task().room_id).unwrap(), "bot");
    assert!(matches!(hub.steer(&agent, Steering::ContinueHere), Err(Error::Conflict(_))));

    hub.hook("session", &shop, [FINISHED]);
    assert!(hub.steer(&agent, Steering::ContinueHere).unwrap());
    assert_eq!(hub.only_task().origin, Some(Origin::Local));
    assert_eq!(hub.only_task().agent_name, "bot");
    assert!(matches!(hub.steer(&agent, Steering::ContinueHere), Err(Error::Conflict(_))));
}

#[test]
fn a_released_connector_is_sent_every_prompt_at_once() {
    let (hub, tunnel) = busy();
    hub.detach(&tunnel);
    let connector = Connector { instance: "released".to_owned(), is_paced: false };
    hub.write(|tx, now| tunnels::attach(tx, &tunnel.id, &connector, "socket", now));
    hub.queue_prompt(&tunnel, "One");
    hub.queue_prompt(&tunnel, "Two");
    assert_eq!(hub.sent_texts(&tunnel), ["One", "Two"]);
}

#[test]
fn an_urgent_message_that_a_stop_overtook_is_held() {
    let (hub, tunnel) = busy();
    hub.send_now(&tunnel, hub.queue_prompt(&tunnel, "Sweep")).unwrap();
    hub.send(&tunnel, [AgentUpdate::Returned(hub.sent(&tunnel)[0].0), INTERRUPTED]);
    assert_eq!(hub.states(&tunnel), [QueueState::Held]);
    assert_eq!(hub.sent(&tunnel), []);
}
