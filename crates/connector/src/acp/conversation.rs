//! One session: its turns, and the limits on what the far end may allow.

use std::time::Duration;

use autopilot_agents::acp::{Change, Decoder};
use autopilot_agents::schema::{Message, method};
use autopilot_domain::update::can_show_whole;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::session::Fact;
use autopilot_protocol::tunnel::AgentCommand;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep;

use super::config::AgentConfig;
use super::opening::{self, Next, Opening, Session};
use super::outbox::{Outbox, Outgoing};
use super::prompt;
use super::requests::{Offer, Requests};
use super::rpc::{CloseReason, Connection, Event};
use crate::enclosure::Enclosure;
use crate::files::{are_in_files, compare_with_files, lies_in};
use crate::tunnel::HubChannel;

/// After this long a pause, whatever the decoder holds back is shown.
const FLUSH_DELAY: Duration = Duration::from_millis(700);
const STOP_TIMEOUT: Duration = Duration::from_secs(4);
const REASON_UNSENT: &str =
    "Your reason for denying was not sent, as that would have started the agent again.";
const MADE_AFTER_ALL: &str = "The agent said that this edit failed, but the files hold it.";

/// Why a conversation ended early.
pub(super) enum Failure {
    Closed(CloseReason),
    /// The agent cannot be used. The text has the cause and the remedy.
    Refused(String),
}

/// The end of something that went on in the background, where more must follow.
enum FollowUp {
    Opening(opening::Outcome),
    /// The command with this number has joined the turn.
    Joined(u64),
    /// This did not join the turn. The counts are from when it was tried.
    NotJoined {
        outgoing: Outgoing,
        turn: u64,
        stops: u64,
    },
    Notice(String),
    /// The turn of this number was told to stop a while ago.
    StopTimedOut(u64),
}

pub(super) struct Conversation {
    agent: Connection,
    config: AgentConfig,
    hub: HubChannel,
    decoder: Decoder,
    opening: Opening,
    session: Option<Session>,
    outbox: Outbox,
    /// The changes of mode and of settings that came while the agent was starting.
    early_changes: Vec<AgentCommand>,
    is_working: bool,
    turn: u64,
    /// How often it was told to stop.
    stops: u64,
    requests: Requests,
    follow_ups: FuturesUnordered<BoxFuture<'static, Option<FollowUp>>>,
}

impl Conversation {
    pub(super) fn new(agent: Connection, config: AgentConfig, hub: HubChannel) -> Self {
        let (opening, first_step) = Opening::start(agent.clone(), config.clone(), hub.conversation.clone());
        let conversation = Self {
            decoder: Decoder::new(&hub.instance, !config.reports_history),
            requests: Requests::new(agent.clone()),
            agent,
            config,
            hub,
            opening,
            session: None,
            outbox: Outbox::default(),
            early_changes: Vec::new(),
            is_working: false,
            turn: 0,
            stops: 0,
            follow_ups: FuturesUnordered::new(),
        };
        conversation.await_step(first_step);
        conversation
    }

    pub(super) async fn run(mut self, events: UnboundedReceiver<Event>) -> Result<(), Failure> {
        let outcome = self.converse(events).await;
        self.hub.send(self.decoder.finish());
        outcome
    }

    async fn converse(&mut self, mut events: UnboundedReceiver<Event>) -> Result<(), Failure> {
        loop {
            tokio::select! {
                // What the agent has said goes first, so that nothing is decided on an old picture.
                biased;
                Some(event) = events.recv() => self.on_event(event)?,
                Some(follow_up) = self.follow_ups.next() => {
                    follow_up.map_or(Ok(()), |follow_up| self.on_follow_up(follow_up))?;
                }
                () = sleep(FLUSH_DELAY), if self.is_working => {
                    let updates = self.decoder.flush();
                    self.report(updates);
                }
                command = self.hub.commands.recv() => match command {
                    Some((_, AgentCommand::End)) | None => return Ok(()),
                    Some((number, command)) => self.on_command(number, command)?,
                },
            }
            self.begin_next_turn();
        }
    }

    fn on_event(&mut self, event: Event) -> Result<(), Failure> {
        match event {
            Event::Sent(message) => {
                let mut updates = self.decoder.sent(&message, Timestamp::now());
                // The hub has the prompt and the decision already, with who they came from.
                updates.retain(|update| !matches!(update, AgentUpdate::Prompt(_) | AgentUpdate::Call(_)));
                self.hub.send(updates);
            }
            Event::Received(message) => {
                self.accept_request(&message);
                let updates = self.decoder.received(&message);
                self.report(updates);
            }
            Event::Closed(reason) => return Err(Failure::Closed(reason)),
        }
        Ok(())
    }

    fn report(&mut self, updates: Vec<AgentUpdate>) {
        for mut update in updates {
            self.enforce_limits(&mut update);
            // It is ready only once it is in the mode that asks.
            if update != AgentUpdate::Turn(TurnEvent::Ready) {
                self.hub.send([update]);
            }
        }
        self.requests.cancel_unshown(|id| self.decoder.is_incomplete(id));
    }

    /// Remembers `message` if it is a request for the user. Any other request is refused.
    fn accept_request(&mut self, message: &Value) {
        let Message::Request { id, method, params } = Message::parse(message) else { return };
        let form = match method {
            _ if message.get("id").is_none() => return,
            method::REQUEST_PERMISSION => None,
            method::ELICIT => Some(params.clone()),
            _ => return self.agent.respond_unknown_method(id),
        };
        self.requests.insert(self.decoder.approval_id(id), id.clone(), form);
    }

    fn await_step(&self, step: opening::Step) {
        self.follow_ups.push(step.map(FollowUp::Opening).map(Some).boxed());
    }

    fn on_follow_up(&mut self, follow_up: FollowUp) -> Result<(), Failure> {
        match follow_up {
            FollowUp::Opening(outcome) => {
                match self.opening.advance(outcome, &self.decoder, &self.hub).map_err(Failure::Refused)? {
                    Next::Step(step) => self.await_step(step),
                    Next::AskUser => {}
                    Next::Ready(session) => {
                        self.hub.send([AgentUpdate::Turn(TurnEvent::Ready)]);
                        self.session = Some(session);
                        self.make_early_changes();
                    }
                }
            }
            FollowUp::Joined(command) => self.hub.send([AgentUpdate::Took(command)]),
            FollowUp::NotJoined { outgoing, stops, .. } if stops != self.stops => self.give_up(&outgoing),
            FollowUp::NotJoined { outgoing, turn, .. } => {
                if outgoing.prompt.is_urgent && turn == self.turn {
                    self.cancel_turn();
                }
                self.outbox.push(outgoing);
            }
            FollowUp::Notice(text) => self.notice(text),
            FollowUp::StopTimedOut(turn) => {
                if self.is_working && self.turn == turn {
                    self.notice("The agent has not stopped. The power button below ends its process.");
                }
            }
        }
        Ok(())
    }

    fn notice(&self, text: impl Into<String>) {
        self.hub.send([AgentUpdate::Notice(text.into())]);
    }

    fn enforce_limits(&mut self, update: &mut AgentUpdate) {
        let ceiling = self.config.ceiling;
        match update {
            AgentUpdate::Call(call) => {
                self.offer(call);
                self.check_failed_edit(call);
            }
            AgentUpdate::Withdraw { approval, .. } => self.answer(approval, None),
            AgentUpdate::Session(Fact::Modes(modes)) => modes.retain(|mode| ceiling.allows(&mode.id)),
            AgentUpdate::Session(Fact::Settings(settings)) => {
                settings.retain(|setting| ceiling.allows_setting(setting));
            }
            AgentUpdate::Session(Fact::Mode(mode)) if !ceiling.allows(mode) => {
                if let Some(asking) = self.session.as_ref().and_then(|session| session.asking_mode.as_ref()) {
                    self.change("mode", self.decoder.settings().change_mode(asking));
                }
            }
            AgentUpdate::Turn(TurnEvent::Finished | TurnEvent::Interrupted) => {
                self.is_working = false;
                self.requests.cancel_all();
            }
            _ => {}
        }
    }

    /// Settles what the user is offered for the request in `call`, if it has one.
    fn offer(&mut self, call: &mut CallReport) {
        let Some(approval) = &mut call.approval else { return };
        if !can_show_whole(&approval.input) || !can_show_whole(&json!(approval.diffs)) {
            call.approval = None;
            call.state = Some(CallState::Denied);
            call.error = Some("The request is too large to show whole, so it was refused.".to_owned());
            return;
        }
        if self.may_read(&approval.diffs) {
            compare_with_files(approval, self.config.data_folder.as_deref());
        }
        self.config.ceiling.restrict(approval);
        let summary = approval.invocation(call.name.as_deref().unwrap_or_default()).preview();
        self.requests.set_offer(&approval.id, Offer { choices: approval.choices.clone(), summary });
    }

    /// No file is read for an enclosed agent that it may be kept from.
    fn may_read(&self, diffs: &[Diff]) -> bool {
        self.config.surroundings.enclosure == Enclosure::None
            || diffs.iter().all(|diff| lies_in(&self.config.folder, &diff.path))
    }

    fn check_failed_edit(&self, call: &mut CallReport) {
        if call.state == Some(CallState::Failed)
            && self.may_read(self.decoder.doubtful_diffs(&call.id))
            && are_in_files(self.decoder.doubtful_diffs(&call.id), &self.config.folder)
        {
            call.state = Some(CallState::Completed);
            call.result = Some(MADE_AFTER_ALL.into());
        }
    }

    fn on_command(&mut self, number: u64, command: AgentCommand) -> Result<(), Failure> {
        match command {
            // It counts as taken only when the agent begins on it.
            AgentCommand::Prompt(prompt) => {
                self.send(Outgoing { command: Some(number), prompt });
                return Ok(());
            }
            AgentCommand::Settle { approval, verdict } if self.opening.asks(&approval) => {
                let step = self.opening.on_answer(verdict.as_ref(), &self.decoder);
                self.await_step(step.map_err(Failure::Refused)?);
            }
            AgentCommand::Settle { approval, verdict } => self.answer(&approval, verdict.as_ref()),
            AgentCommand::Stop => self.stop(),
            change @ (AgentCommand::SetMode(_) | AgentCommand::Set { .. }) if self.session.is_none() => {
                self.early_changes.push(change);
            }
            AgentCommand::SetMode(mode) => self.set_mode(&mode),
            AgentCommand::Set { setting, value } => self.set(&setting, &value),
            AgentCommand::End => {}
        }
        self.hub.send([AgentUpdate::Took(number)]);
        Ok(())
    }

    fn send(&mut self, outgoing: Outgoing) {
        if outgoing.prompt.is_urgent && self.is_working {
            self.join_turn(outgoing);
        } else {
            self.outbox.push(outgoing);
        }
    }

    fn begin_next_turn(&mut self) {
        let Some(session) = self.session.as_ref().filter(|_| !self.is_working) else { return };
        let Some(Outgoing { command, prompt }) = self.outbox.pop() else { return };
        self.is_working = true;
        self.turn += 1;
        // What the agent said while idle is no part of this turn.
        self.hub.send(self.decoder.finish());
        self.hub.send(command.map(AgentUpdate::Took));
        if !prompt.images.is_empty() && !session.takes_images {
            self.notice("This agent takes no images, so it got only the text.");
        }
        // The decoder reads how the turn ended.
        drop(self.agent.request(method::PROMPT, &self.prompt_params(session, &prompt)));
    }

    fn prompt_params(&self, session: &Session, prompt: &Prompt) -> Value {
        json!({"sessionId": session.id, "prompt": prompt::blocks(prompt, &self.config.folder, session.takes_images)})
    }

    /// Adds to the turn that is under way, or else makes the next prompt.
    fn join_turn(&self, outgoing: Outgoing) {
        let response =
            self.session.as_ref().filter(|session| session.takes_messages_mid_turn).map(|session| {
                let mut params = self.prompt_params(session, &outgoing.prompt);
                params["_meta"] = json!({"steering": {"idleBehavior": "promptRequired"}});
                self.agent.request(method::STEER, &params)
            });
        let (turn, stops) = (self.turn, self.stops);
        self.follow_ups.push(Box::pin(async move {
            let has_joined = match response {
                Some(response) => response.await.is_ok_and(|result| result["outcome"] == "injected"),
                None => false,
            };
            if has_joined {
                outgoing.command.map(FollowUp::Joined)
            } else {
                Some(FollowUp::NotJoined { outgoing, turn, stops })
            }
        }));
    }

    fn stop(&mut self) {
        self.stops += 1;
        for outgoing in self.outbox.take_urgent() {
            self.give_up(&outgoing);
        }
        self.cancel_turn();
    }

    /// For what was meant for a turn that has been stopped since.
    fn give_up(&self, outgoing: &Outgoing) {
        match outgoing.command {
            Some(number) => self.hub.send([AgentUpdate::Returned(number)]),
            None => self.notice(REASON_UNSENT),
        }
    }

    fn cancel_turn(&mut self) {
        let Some(session) = self.session.as_ref().filter(|_| self.is_working) else { return };
        self.agent.notify(method::CANCEL, &json!({"sessionId": session.id}));
        let timed_out = FollowUp::StopTimedOut(self.turn);
        self.follow_ups.push(sleep(STOP_TIMEOUT).map(|()| Some(timed_out)).boxed());
        self.requests.cancel_all();
    }

    fn make_early_changes(&mut self) {
        for change in std::mem::take(&mut self.early_changes) {
            let differs = |id: &str, value: &str| {
                self.decoder.settings().find(id).is_some_and(|setting| setting.value != value)
            };
            match change {
                AgentCommand::SetMode(mode) => self.set_mode(&mode),
                AgentCommand::Set { setting, value } if differs(&setting, &value) => {
                    self.set(&setting, &value)
                }
                _ => {}
            }
        }
    }

    fn set_mode(&self, mode: &str) {
        if self.config.ceiling.allows(mode) {
            self.change("mode", self.decoder.settings().change_mode(mode));
        } else {
            self.notice(format!(
                "The mode {mode:?} is looser than autopilot connect allows. Start that with --loosest-mode."
            ));
        }
    }

    fn set(&self, id: &str, value: &str) {
        let settings = self.decoder.settings();
        match settings.find(id).filter(|setting| self.config.ceiling.allows_setting(setting)) {
            Some(setting) => self.change(&setting.name.to_lowercase(), settings.change(setting, value)),
            None => self.notice(format!("The agent has no setting {id:?} that can be changed from here.")),
        }
    }

    fn change(&self, subject: &str, change: Change) {
        let kept = format!("The agent kept its {subject}");
        let Some(session) = &self.session else {
            return self.notice(format!("{kept}, as it is still starting."));
        };
        let response = self.agent.change(&session.id, change);
        self.follow_ups.push(Box::pin(async move {
            Some(FollowUp::Notice(format!("{kept}: {}.", response.await.err()?.cause())))
        }));
    }

    fn answer(&mut self, id: &str, verdict: Option<&Verdict>) {
        if let Some(text) = self.requests.answer(id, verdict) {
            self.join_turn(Outgoing { command: None, prompt: Prompt { text, ..Prompt::default() } });
        }
    }
}
