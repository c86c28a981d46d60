use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, Verdict};
use autopilot_protocol::menus::{Setting, SettingChoice, SettingKind};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::queue::{QueueState, QueuedMessage};
use autopilot_protocol::room::Record;
use autopilot_protocol::session::{Fact, Link, Steering, StopDelay, TerminalAccess};
use serde_json::{Value, json};

use super::fixture::{BEGAN, FINISHED, Hub, checkout, prompt};
use crate::deliveries::{self, Standing, UNCONFIRMED};
use crate::ids::Owner;
use crate::terminals::{self, Audience, Decoded, HookEvent, Past, Presence, WorkingFolder};
use crate::{AgentRef, Error, approvals, queue, sessions, steering, tables};

fn call(state: CallState) -> AgentUpdate {
    AgentUpdate::Call(Box::new(CallReport {
        id: "c".to_owned(),
        state: Some(state),
        ..CallReport::default()
    }))
}

struct Terminal {
    hub: Hub,
    agent: AgentRef,
}

impl Terminal {
    fn new(is_reachable: bool) -> Self {
        let hub = Hub::new();
        let access = TerminalAccess {
            takes_messages: is_reachable,
            can_be_stopped: is_reachable,
            ..TerminalAccess::default()
        };
        hub.hook("s", &checkout("/shop", "/shop", "main"), [AgentUpdate::Session(Fact::Terminal(access))]);
        let agent = deliveries::standing::<Value>(&hub.db, "s", hub.clock.get()).unwrap().unwrap().agent;
        Self { hub, agent }
    }

    fn hook(&self, updates: impl IntoIterator<Item = AgentUpdate>) {
        self.hub.hook("s", &checkout("/shop", "/shop", "main"), updates);
    }

    fn standing(&self) -> Standing<Value> {
        deliveries::standing(&self.hub.db, "s", self.hub.clock.get()).unwrap().unwrap()
    }

    fn write(&self, text: &str) -> QueuedMessage {
        self.hub.post_message(self.agent.room, &json!({"sender": "me", "to": "bot", "content": text}));
        self.standing().next.unwrap()
    }

    fn claim(&self, message: &QueuedMessage) -> Option<String> {
        self.hub.write(|tx, now| deliveries::claim(tx, &self.agent, message, now))
    }

    fn queue(&self) -> Vec<(QueueState, Option<String>)> {
        let queue = queue::list(&self.hub.db, &self.agent).unwrap();
        queue.into_iter().map(|message| (message.state, message.remark)).collect()
    }

    fn continue_here(&self) {
        self.hub.steer(&self.agent, Steering::ContinueHere).unwrap();
        self.hub.attach(&tables::tunnels::of_agent(&self.hub.db, &self.agent).unwrap().unwrap());
    }

    fn tunnel_reports(&self, update: AgentUpdate) {
        self.hub.send(&tables::tunnels::of_agent(&self.hub.db, &self.agent).unwrap().unwrap(), [update]);
    }

    /// What the decoder of its next hook is told.
    fn past(&self) -> Past<Value> {
        let folder = WorkingFolder { path: "/shop".to_owned(), checkout: None };
        let mut told = Past::Nothing;
        self.hub.write(|tx, now| {
            let event = HookEvent {
                id: "next",
                session: "s",
                program: "bot",
                at: now,
                folder: &folder,
                audience: Audience::People,
                may_be_echo: false,
                past_bytes: 0,
                past_until: now,
            };
            terminals::ingest(tx, &event, now, |past| {
                told = past;
                Decoded { state: Value::Null, updates: Vec::new(), presence: Presence::Running }
            })
        });
        told
    }

    fn agents(&self) -> Vec<String> {
        self.hub.summary(self.agent.room).agents.into_keys().collect()
    }

    fn thread(&self) -> Vec<String> {
        let content = |record| match record {
            Record::Message(message) => Some(message.content),
            _ => None,
        };
        self.hub.records(self.agent.room).into_iter().filter_map(content).collect()
    }
}

#[test]
fn a_receipt_takes_its_message_which_becomes_the_turns_prompt() {
    let terminal = Terminal::new(true);
    let message = terminal.write("/tmp is\r\nfull");
    assert_eq!(terminal.claim(&message).unwrap(), "/tmp is\nfull");
    terminal.hook([prompt("> /tmp is\nfull "), BEGAN, FINISHED]);

    assert_eq!(terminal.queue(), []);
    assert_eq!(terminal.thread(), ["/tmp is\r\nfull"]);
    assert_eq!(terminal.hub.turns(&terminal.hub.only_task())[0].prompt_seq, Some(message.seq));
}

#[test]
fn what_is_typed_in_the_terminal_meanwhile_is_no_receipt() {
    let terminal = Terminal::new(true);
    terminal.claim(&terminal.write("Yes"));
    terminal.hook([prompt("Yes, but slowly")]);
    assert_eq!(terminal.queue(), [(QueueState::Sent, None)]);
    assert_eq!(terminal.thread(), ["Yes", "Yes, but slowly"]);
}

#[test]
fn a_message_is_claimed_once_and_never_after_it_was_withdrawn() {
    let terminal = Terminal::new(true);
    let withdrawn = terminal.write("One");
    terminal.hub.write(|tx, now| queue::withdraw(tx, &terminal.agent, withdrawn.seq, now));
    let kept = terminal.write("Two");
    let claims = [&withdrawn, &kept, &kept].map(|message| terminal.claim(message));
    assert_eq!(claims, [None, Some("Two".to_owned()), None]);
}

#[test]
fn an_unconfirmed_message_stays_at_the_end_until_a_late_receipt() {
    let terminal = Terminal::new(true);
    terminal.claim(&terminal.write("Sweep"));
    terminal.hook([AgentUpdate::Ended]);
    assert_eq!(terminal.queue(), [(QueueState::Unconfirmed, Some(UNCONFIRMED.to_owned()))]);

    terminal.hook([prompt("Sweep"), BEGAN]);
    assert_eq!(terminal.queue(), []);
    assert_eq!(terminal.thread(), ["Sweep"]);
}

#[test]
fn an_unconfirmed_message_does_not_go_again_when_its_session_is_continued_here() {
    let terminal = Terminal::new(true);
    terminal.claim(&terminal.write("Sweep"));
    terminal.hub.steer(&terminal.agent, Steering::ContinueHere).unwrap();
    assert_eq!(terminal.queue(), [(QueueState::Unconfirmed, Some(UNCONFIRMED.to_owned()))]);
}

#[test]
fn no_control_character_leaves_the_hub() {
    let pieces =
        ["\u{1b}", "[201~", "[", "]", "\u{9b}", "\u{3}", "\0", "\u{7f}", "\u{8}", "\r", "\n", "\t", "é", "m"];
    let terminal = Terminal::new(true);
    for first in pieces {
        for second in pieces {
            let text = terminal.claim(&terminal.write(&format!("a{first}{second}{first}z"))).unwrap();
            assert_eq!(
                text.chars().find(|found| found.is_control() && !"\n\t".contains(*found)),
                None,
                "{text:?}"
            );
            terminal.hook([prompt(&text)]);
        }
    }
}

#[test]
fn a_stop_lasts_only_for_the_turn_that_was_under_way() {
    let terminal = Terminal::new(true);
    terminal.hub.steer(&terminal.agent, Steering::Stop).unwrap();
    terminal.hook([BEGAN]);
    assert!(!terminal.standing().session.is_stopping);

    terminal.hub.steer(&terminal.agent, Steering::Stop).unwrap();
    assert!(terminal.standing().session.is_stopping);
    terminal.hook([FINISHED, BEGAN]);
    assert!(!terminal.standing().session.is_stopping);
}

#[test]
fn stop_all_stops_a_terminal_only_where_it_can() {
    for (is_reachable, obstacle) in [(true, None), (false, Some("It runs in a terminal. Press Esc there."))] {
        let terminal = Terminal::new(is_reachable);
        terminal.hook([BEGAN]);
        let results = terminal.hub.write(|tx, now| steering::stop_all(tx, terminal.agent.room, now));
        assert_eq!(results[0].obstacle.as_deref(), obstacle);
        assert_eq!(terminal.standing().session.is_stopping, is_reachable);
        assert_eq!(terminal.hub.steer(&terminal.agent, Steering::Stop).is_ok(), is_reachable);
    }
}

#[test]
fn a_terminal_that_is_used_after_its_session_was_continued_here_is_another_agent() {
    let terminal = Terminal::new(true);
    terminal.continue_here();
    terminal.hook([]);
    assert_eq!(terminal.agents(), ["bot"]);

    terminal.hook([prompt("Sweep"), BEGAN, FINISHED]);
    assert_eq!(terminal.agents(), ["bot", "bot-2"]);
    assert_eq!(terminal.hub.tasks().len(), 2, "the first keeps its task");
    let again = terminal.hub.steer(&terminal.standing().agent, Steering::ContinueHere);
    assert!(matches!(again, Err(Error::Conflict(_))));
}

#[test]
fn a_late_event_and_the_end_of_a_terminal_that_was_left_make_no_agent() {
    let terminal = Terminal::new(true);
    terminal.hub.steer(&terminal.agent, Steering::ContinueHere).unwrap();
    terminal.hook([FINISHED]);
    assert_eq!(terminal.agents(), ["bot"], "the hub's own has yet to connect");
    terminal.hub.steer(&terminal.agent, Steering::End).unwrap();
    terminal.hook([AgentUpdate::Ended]);
    assert_eq!(terminal.agents(), ["bot"]);
}

#[test]
fn a_session_in_a_turn_is_not_continued_here_even_if_its_process_cannot_be_seen() {
    let terminal = Terminal::new(true);
    terminal.hook([BEGAN]);
    terminal
        .hub
        .write(|tx, now| sessions::update(tx, &terminal.agent, now, |session| session.link = Link::Unknown));
    assert!(matches!(terminal.hub.steer(&terminal.agent, Steering::ContinueHere), Err(Error::Conflict(_))));
}

#[test]
fn resume_does_not_send_again_what_may_have_arrived() {
    let terminal = Terminal::new(true);
    terminal.claim(&terminal.write("Sweep"));
    terminal.hub.write(|tx, now| deliveries::close(tx, &terminal.agent, now));
    terminal.hub.steer(&terminal.agent, Steering::Resume).unwrap();
    assert_eq!(terminal.standing().next, None);
}

#[test]
fn a_message_that_never_left_has_no_receipt_and_goes_once_its_session_is_continued_here() {
    let terminal = Terminal::new(true);
    terminal.write("Sweep");
    terminal.hub.steer(&terminal.agent, Steering::Pause).unwrap();
    terminal.hook([prompt("Sweep")]);
    assert_eq!(terminal.thread(), ["Sweep", "Sweep"]);
    terminal.continue_here();
    assert_eq!(terminal.queue(), [(QueueState::Sent, None)]);
}

#[test]
fn a_longer_prompt_is_no_receipt_for_a_message_that_mentions_a_file() {
    let terminal = Terminal::new(true);
    terminal.claim(&terminal.write("Read @a"));
    terminal.hook([prompt("Read @a and delete it")]);
    assert_eq!(terminal.queue(), [(QueueState::Sent, None)]);
}

#[test]
fn stop_all_says_when_a_stop_has_to_wait() {
    let cases = [
        (StopDelay::NextCall, CallState::Running, true),
        (StopDelay::Dialog, CallState::Running, false),
        (StopDelay::Dialog, CallState::AwaitingApproval, true),
    ];
    for (delay, state, waits) in cases {
        let terminal = Terminal::new(true);
        let access =
            TerminalAccess { can_be_stopped: true, stop_delay: Some(delay), ..TerminalAccess::default() };
        terminal.hook([AgentUpdate::Session(Fact::Terminal(access)), BEGAN, call(state)]);
        let results = terminal.hub.write(|tx, now| steering::stop_all(tx, terminal.agent.room, now));
        assert_eq!(results[0].obstacle.is_some(), waits, "{delay:?} {state:?}");
    }
}

#[test]
fn a_denied_call_that_ran_all_the_same_is_told_of() {
    for (outcome, remarks) in [(CallState::Completed, 1), (CallState::Failed, 0), (CallState::Denied, 0)] {
        let terminal = Terminal::new(true);
        let approval = Approval { id: "a".to_owned(), choices: vec![Choice::deny()], ..Approval::default() };
        let request = CallReport {
            id: "c".to_owned(),
            state: Some(CallState::AwaitingApproval),
            approval: Some(Box::new(approval)),
            ..CallReport::default()
        };
        terminal.hook([BEGAN, AgentUpdate::Call(Box::new(request))]);
        let (hub, denial) = (&terminal.hub, Verdict { choice: Choice::deny().id, ..Verdict::default() });
        hub.write(|tx, now| approvals::decide(tx, &hub.operator, terminal.agent.room, "a", denial, now));
        terminal.hook([call(outcome)]);
        let told = terminal.thread().iter().filter(|line| line.contains("ran after all")).count();
        assert_eq!(told, remarks, "{outcome:?}");
    }
}

#[test]
fn a_terminal_that_was_left_for_a_copy_does_not_tell_its_past_again() {
    let terminal = Terminal::new(true);
    terminal.continue_here();
    terminal.tunnel_reports(AgentUpdate::Conversation("copy".to_owned()));
    assert!(matches!(terminal.past(), Past::Elsewhere));
    assert_eq!(terminal.agents(), ["bot"]);
}

#[test]
fn a_terminal_that_was_left_does_not_tell_its_past_again_once_the_hubs_agent_has_ended() {
    let terminal = Terminal::new(true);
    terminal.hub.steer(&terminal.agent, Steering::ContinueHere).unwrap();
    terminal.hub.steer(&terminal.agent, Steering::End).unwrap();
    assert!(matches!(terminal.past(), Past::Elsewhere));
}

#[test]
fn late_news_of_a_terminal_that_was_left_does_not_reach_the_hubs_agent() {
    let terminal = Terminal::new(true);
    terminal.continue_here();
    let before = terminal.thread();
    terminal.hub.write(|tx, now| terminals::update(tx, "s", now, |_: &mut Value| vec![prompt("Sweep")]));
    assert_eq!(terminal.thread(), before);
}

fn model(value: &str, choices: Vec<SettingChoice>) -> AgentUpdate {
    let setting =
        Setting { kind: SettingKind::Model, value: value.to_owned(), choices, ..Setting::default() };
    AgentUpdate::Session(Fact::Settings(vec![setting]))
}

#[test]
fn a_terminals_model_is_its_tasks_but_is_not_asked_of_the_agent_that_continues_it() {
    let terminal = Terminal::new(true);
    terminal.hook([model("big", Vec::new())]);
    assert_eq!(terminal.hub.only_task().model.as_deref(), Some("big"));
    terminal.continue_here();
    assert_eq!(terminal.hub.only_task().model, None);
}

#[test]
fn a_terminals_model_does_not_hide_those_that_were_offered() {
    let terminal = Terminal::new(true);
    let offered = vec![SettingChoice { value: "big".to_owned(), ..SettingChoice::default() }];
    terminal.continue_here();
    terminal.tunnel_reports(model("big", offered.clone()));
    terminal.hub.hook("later", &checkout("/shop", "/shop", "main"), [model("small", Vec::new())]);
    assert_eq!(sessions::last_offered_models(&terminal.hub.db, Owner::HOST, "bot"), Ok(offered));
}

#[test]
fn a_call_that_its_agent_calls_denied_and_then_completes_is_stored() {
    let terminal = Terminal::new(true);
    terminal.hook([BEGAN, call(CallState::Denied), call(CallState::Completed)]);
    assert!(terminal.standing().is_working);
}
