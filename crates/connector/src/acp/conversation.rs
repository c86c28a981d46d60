//! One session: a queue of prompts, the requests that wait, and the limits on what the far end may allow.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use autopilot_agents::acp::{Decoder, form};
use autopilot_agents::schema::{Message, method};
use autopilot_domain::update::can_show_whole;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::{Choice, ChoiceKind, Verdict};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::session::Fact;
use autopilot_protocol::tunnel::AgentCommand;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep;

use super::config::AgentConfig;
use super::handshake::{self, Session};
use super::rpc::{CloseReason, Connection, Event};
use crate::files::compare_with_files;
use crate::tunnel::HubChannel;

/// After this long a pause, the word that is held back for redaction is shown.
const FLUSH_DELAY: Duration = Duration::from_millis(700);
const STOP_TIMEOUT: Duration = Duration::from_secs(4);
const REASON_UNSENT: &str =
    "Your reason for denying was not sent, as that would have started the agent again.";

/// Why a conversation ended early.
pub(super) enum Failure {
    Closed(CloseReason),
    /// The agent cannot be used. The text has the cause and the remedy.
    Refused(String),
}

struct Prompt {
    /// The number of the hub's command, if it came from one.
    command: Option<u64>,
    blocks: Vec<String>,
}

/// A request of the agent's that has yet to be answered.
struct Request {
    rpc_id: Value,
    /// The request's parameters, if it is a form rather than a request for permission.
    form: Option<Value>,
    /// What the user is offered, once the request is shown.
    offer: Option<Offer>,
}

struct Offer {
    choices: Vec<Choice>,
    summary: String,
}

/// The end of something that went on in the background, where more must follow.
enum FollowUp {
    Opened(Result<Session, String>),
    /// These words did not reach the turn, so they become the next prompt, unless there was a stop since.
    Undelivered {
        text: String,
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
    session: Option<Session>,
    prompts: VecDeque<Prompt>,
    is_working: bool,
    turn: u64,
    /// How often it was told to stop.
    stops: u64,
    /// By approval id.
    requests: HashMap<String, Request>,
    follow_ups: FuturesUnordered<BoxFuture<'static, Option<FollowUp>>>,
}

impl Conversation {
    pub(super) fn new(agent: Connection, config: AgentConfig, hub: HubChannel) -> Self {
        let opening = handshake::open(agent.clone(), config.clone(), hub.conversation.clone());
        Self {
            decoder: Decoder::new(&hub.instance, true),
            follow_ups: FuturesUnordered::from_iter([opening.map(FollowUp::Opened).map(Some).boxed()]),
            agent,
            config,
            hub,
            session: None,
            prompts: VecDeque::new(),
            is_working: false,
            turn: 0,
            stops: 0,
            requests: HashMap::new(),
        }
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
                () = sleep(FLUSH_DELAY), if self.is_working => self.hub.send(self.decoder.flush()),
                command = self.hub.commands.recv() => match command {
                    Some((_, AgentCommand::End)) | None => return Ok(()),
                    Some((number, command)) => self.on_command(number, command),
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
            Event::Received(message) => self.on_message(&message),
            Event::Closed(reason) => return Err(Failure::Closed(reason)),
        }
        Ok(())
    }

    fn on_message(&mut self, message: &Value) {
        let request = self.accept_request(message);
        for mut update in self.decoder.received(message) {
            self.enforce_limits(&mut update);
            // It is ready only once it is in the mode that asks.
            if update != AgentUpdate::Turn(TurnEvent::Ready) {
                self.hub.send([update]);
            }
        }
        // Nobody could answer a request that was not shown.
        if let Some(id) = request
            && self.requests.get(&id).is_some_and(|request| request.offer.is_none())
        {
            self.answer(&id, None);
        }
    }

    /// If `message` is a request for the user, remembers it and gives its approval id. Others are refused.
    fn accept_request(&mut self, message: &Value) -> Option<String> {
        let Message::Request { id, method, params } = Message::parse(message) else { return None };
        let form = match method {
            _ if message.get("id").is_none() => return None,
            method::REQUEST_PERMISSION => None,
            method::ELICIT => Some(params.clone()),
            _ => {
                self.agent.respond_unknown_method(id);
                return None;
            }
        };
        let approval = self.decoder.approval_id(id);
        let request = Request { rpc_id: id.clone(), form, offer: None };
        self.requests.insert(approval.clone(), request);
        Some(approval)
    }

    fn on_follow_up(&mut self, follow_up: FollowUp) -> Result<(), Failure> {
        match follow_up {
            FollowUp::Opened(session) => {
                let session = session.map_err(Failure::Refused)?;
                session.notices.iter().for_each(|notice| self.notice(*notice));
                self.hub.send([AgentUpdate::Turn(TurnEvent::Ready)]);
                self.session = Some(session);
            }
            FollowUp::Undelivered { stops, .. } if stops != self.stops => self.notice(REASON_UNSENT),
            FollowUp::Undelivered { text, .. } => {
                self.prompts.push_front(Prompt { command: None, blocks: vec![text] })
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
            AgentUpdate::Call(call) => self.offer(call),
            AgentUpdate::Withdraw { approval, .. } => self.answer(approval, None),
            AgentUpdate::Session(Fact::Modes(modes)) => modes.retain(|mode| ceiling.allows(&mode.id)),
            AgentUpdate::Session(Fact::Mode(mode)) if !ceiling.allows(mode) => {
                if let Some(asking) = self.session.as_ref().and_then(|session| session.asking_mode.as_ref()) {
                    self.set_mode(asking);
                }
            }
            AgentUpdate::Turn(TurnEvent::Finished | TurnEvent::Interrupted) => {
                self.is_working = false;
                self.cancel_requests();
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
        compare_with_files(approval, self.config.data_folder.as_deref());
        self.config.ceiling.restrict(approval);
        if let Some(request) = self.requests.get_mut(&approval.id) {
            let summary = approval.invocation(call.name.as_deref().unwrap_or_default()).preview();
            request.offer = Some(Offer { choices: approval.choices.clone(), summary });
        }
    }

    fn on_command(&mut self, number: u64, command: AgentCommand) {
        match command {
            // It counts as taken only when its turn begins.
            AgentCommand::Prompt { text, context } => {
                let blocks = context.into_iter().chain([text]).collect();
                self.prompts.push_back(Prompt { command: Some(number), blocks });
                return;
            }
            AgentCommand::Settle { approval, verdict } => self.answer(&approval, verdict.as_ref()),
            AgentCommand::Stop => self.stop(),
            AgentCommand::SetMode(mode) if self.config.ceiling.allows(&mode) => self.set_mode(&mode),
            AgentCommand::SetMode(mode) => self.notice(format!(
                "The mode {mode:?} is looser than autopilot connect allows. Start that with --loosest-mode."
            )),
            AgentCommand::End => {}
        }
        self.hub.send([AgentUpdate::Took(number)]);
    }

    fn begin_next_turn(&mut self) {
        let Some(session) = self.session.as_ref().filter(|_| !self.is_working) else { return };
        let Some(Prompt { command, blocks }) = self.prompts.pop_front() else { return };
        self.is_working = true;
        self.turn += 1;
        // What the agent said while idle is no part of this turn.
        self.hub.send(self.decoder.finish());
        self.hub.send(command.map(AgentUpdate::Took));
        let prompt: Vec<_> = blocks.iter().map(|text| text_block(text)).collect();
        // The decoder reads how the turn ended.
        drop(self.agent.request(method::PROMPT, &json!({"sessionId": session.id, "prompt": prompt})));
    }

    fn stop(&mut self) {
        self.stops += 1;
        // The user's own messages stay queued, and the hub says so. It does not know of the others.
        if self.prompts.iter().any(|prompt| prompt.command.is_none()) {
            self.prompts.retain(|prompt| prompt.command.is_some());
            self.notice(REASON_UNSENT);
        }
        let Some(session) = self.session.as_ref().filter(|_| self.is_working) else { return };
        self.agent.notify(method::CANCEL, &json!({"sessionId": session.id}));
        let timed_out = FollowUp::StopTimedOut(self.turn);
        self.follow_ups.push(sleep(STOP_TIMEOUT).map(|()| Some(timed_out)).boxed());
        self.cancel_requests();
    }

    fn set_mode(&self, mode: &str) {
        let Some(session) = &self.session else { return };
        let response =
            self.agent.request(method::SET_MODE, &json!({"sessionId": session.id, "modeId": mode}));
        self.follow_ups.push(Box::pin(async {
            let cause = response.await.err()?.message.unwrap_or_default();
            Some(FollowUp::Notice(format!("The agent kept its mode: {cause}")))
        }));
    }

    fn cancel_requests(&mut self) {
        for (_, request) in self.requests.drain() {
            self.agent.respond(&request.rpc_id, &request.response(None));
        }
    }

    /// Anything but a choice that was on offer cancels the request.
    fn answer(&mut self, id: &str, verdict: Option<&Verdict>) {
        let Some(request) = self.requests.remove(id) else { return };
        let chosen = verdict.and_then(|verdict| {
            Some((
                verdict,
                request.offer.as_ref()?.choices.iter().find(|choice| choice.id == verdict.choice)?,
            ))
        });
        self.agent.respond(&request.rpc_id, &request.response(chosen));
        // ACP's denial has no room for a reason, so that goes as a message of its own.
        if let Some((Verdict { reason, .. }, Choice { kind: ChoiceKind::Deny, .. })) = chosen
            && !reason.trim().is_empty()
            && let Some(Offer { summary, .. }) = &request.offer
        {
            self.steer(format!("I denied your request ({summary}). My reason: {reason}"));
        }
    }

    /// Adds `text` to the turn that is under way, or else makes it the next prompt.
    fn steer(&self, text: String) {
        let response = self.session.as_ref().filter(|session| session.can_steer).map(|session| {
            let meta = json!({"steering": {"idleBehavior": "promptRequired"}});
            let params = json!({"sessionId": session.id, "prompt": [text_block(&text)], "_meta": meta});
            self.agent.request(method::STEER, &params)
        });
        let stops = self.stops;
        self.follow_ups.push(Box::pin(async move {
            let was_delivered = match response {
                Some(response) => response.await.is_ok_and(|result| result["outcome"] == "injected"),
                None => false,
            };
            (!was_delivered).then_some(FollowUp::Undelivered { text, stops })
        }));
    }
}

impl Request {
    fn response(&self, chosen: Option<(&Verdict, &Choice)>) -> Value {
        match (&self.form, chosen) {
            (Some(_), None) => json!({"action": "cancel"}),
            (Some(_), Some((_, Choice { kind: ChoiceKind::Deny, .. }))) => json!({"action": "decline"}),
            (Some(params), Some((verdict, _))) => {
                json!({"action": "accept", "content": form::content(params, &verdict.answers)})
            }
            // A denial that the agent did not offer has no id.
            (None, Some((_, choice))) if !choice.id.is_empty() => {
                json!({"outcome": {"outcome": "selected", "optionId": choice.id}})
            }
            (None, _) => json!({"outcome": {"outcome": "cancelled"}}),
        }
    }
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}
