//! One session: a queue of prompts, the requests that wait, and the limits of its terms.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    CancelNotification, ContentBlock, PromptRequest, SetSessionModeRequest, TextContent,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Error, UntypedMessage};
use autopilot_agents::acp::{Decoder, form};
use autopilot_domain::update::can_show_whole;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::{Choice, ChoiceKind, Verdict};
use autopilot_protocol::arguments::preview;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::session::Fact;
use autopilot_protocol::tunnel::AgentCommand;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep;

use super::opening::{self, Opened};
use super::{Event, Failure, Terms};
use crate::Line;

const PAUSE: Duration = Duration::from_millis(700);
const TIME_TO_STOP: Duration = Duration::from_secs(4);
const PERMISSION: &str = "session/request_permission";
const QUESTIONS: &str = "elicitation/create";

struct Prompt {
    order: Option<u64>,
    blocks: Vec<String>,
}

/// What the user was shown of a request.
struct Offer {
    choices: Vec<Choice>,
    summary: String,
}

/// The end of something that was asked of the agent, where more must follow.
enum Sequel {
    Opened(Result<Opened, Failure>),
    /// These words did not reach the turn, so they become the next prompt.
    Unheard(String),
    Notice(String),
    /// The turn of this number was told to stop a while ago.
    StopIsDue(u64),
}

pub(super) struct Conversation {
    agent: ConnectionTo<Agent>,
    terms: Terms,
    line: Line,
    decoder: Decoder,
    session: Option<Opened>,
    prompts: VecDeque<Prompt>,
    is_working: bool,
    turn: u64,
    offers: HashMap<String, Offer>,
    requests: HashMap<String, (UntypedMessage, Responder)>,
    sequels: FuturesUnordered<BoxFuture<'static, Option<Sequel>>>,
}

impl Conversation {
    pub(super) fn new(agent: ConnectionTo<Agent>, terms: Terms, line: Line) -> Self {
        let opening = opening::open(agent.clone(), terms.clone(), line.conversation.clone());
        Self {
            decoder: Decoder::new(&line.instance, true),
            sequels: FuturesUnordered::from_iter([opening.map(Sequel::Opened).map(Some).boxed()]),
            agent,
            terms,
            line,
            session: None,
            prompts: VecDeque::new(),
            is_working: false,
            turn: 0,
            offers: HashMap::new(),
            requests: HashMap::new(),
        }
    }

    pub(super) async fn run(mut self, mut events: UnboundedReceiver<Event>) -> Result<(), Failure> {
        let agent = self.agent.clone();
        let outcome = loop {
            // What the agent has said goes first, so that nothing is decided on an old picture.
            tokio::select! {
                            biased;
                            Some(event) = events.recv() => self.hear(event),
                            () = agent.incoming_closed() => break Err(Failure::Gone),
                            Some(sequel) = self.sequels.next() => match sequel {
                                Some(Sequel::Opened(Ok(session))) => {
                                    self.line.report(session.remarks.iter().map(|remark| AgentUpdate::Notice((*remark).to_owned())));
                                    self.line.report([AgentUpdate::Turn(TurnEvent::Ready)]);
            self.session = Some(session);
                                }
                                Some(Sequel::Opened(Err(failure))) => break Err(failure),
                                Some(Sequel::Unheard(text)) => self.prompts.push_front(Prompt { order: None, blocks: vec![text] }),
                                Some(Sequel::Notice(text)) => self.line.report([AgentUpdate::Notice(text)]),
                                Some(Sequel::StopIsDue(turn)) if self.is_working && self.turn == turn => {
                        self.line.report([AgentUpdate::Notice("The agent has not stopped. The power button below ends its process.".to_owned())]);
                    }
                    Some(Sequel::StopIsDue(_)) | None => {}
                },
                () = sleep(PAUSE), if self.is_working => self.line.report(self.decoder.flush()),
                            order = self.line.orders.recv() => match order {
                                Some((_, AgentCommand::End)) | None => break Ok(()),
                                Some((number, order)) => self.obey(number, order),
                            },
                        }
            self.begin_next_turn();
        };
        self.line.report(self.decoder.finish());
        outcome
    }

    fn hear(&mut self, event: Event) {
        match event {
            Event::Sent(message) => {
                // The hub has the prompt and the decision already, with who they came from.
                let reports = self.decoder.sent(&message, Timestamp::now());
                self.line.report(
                    reports
                        .into_iter()
                        .filter(|report| !matches!(report, AgentUpdate::Prompt(_) | AgentUpdate::Call(_))),
                );
            }
            Event::Received(message) => {
                for mut report in self.decoder.received(&message) {
                    self.vet(&mut report);
                    // It is ready only once it is in the mode that asks.
                    self.line.report((report != AgentUpdate::Turn(TurnEvent::Ready)).then_some(report));
                }
            }
            Event::Asked(request, responder) => {
                let id = self.decoder.approval_id(&json!(responder.raw_id()));
                if !matches!(request.method(), PERMISSION | QUESTIONS) {
                    return drop(responder.respond_with_error(Error::method_not_found()));
                }
                self.requests.insert(id.clone(), (request, *responder));
                if !self.offers.contains_key(&id) {
                    self.settle(&id, None);
                }
            }
        }
    }

    /// Holds what the agent reports to the terms.
    fn vet(&mut self, report: &mut AgentUpdate) {
        let latitude = self.terms.latitude;
        match report {
            AgentUpdate::Call(call) => self.vet_request(call),
            AgentUpdate::Withdraw { approval, .. } => self.settle(&approval.clone(), None),
            AgentUpdate::Session(Fact::Modes(modes)) => modes.retain(|mode| latitude.allows(&mode.id)),
            AgentUpdate::Session(Fact::Mode(mode)) if !latitude.allows(mode) => {
                if let Some(asking) = self.session.as_ref().and_then(|session| session.asking_mode.clone()) {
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

    fn vet_request(&mut self, call: &mut CallReport) {
        let Some(approval) = &mut call.approval else { return };
        if !can_show_whole(&approval.input) || !can_show_whole(&json!(approval.diffs)) {
            (call.approval, call.state) = (None, Some(CallState::Denied));
            call.error = Some("The request is too large to show whole, so it was refused.".to_owned());
            return;
        }
        self.terms.latitude.restrict(approval);
        self.offers.insert(
            approval.id.clone(),
            Offer { choices: approval.choices.clone(), summary: preview(&approval.input) },
        );
    }

    fn obey(&mut self, number: u64, order: AgentCommand) {
        match order {
            AgentCommand::Prompt { text, context } => {
                return self.prompts.push_back(Prompt {
                    order: Some(number),
                    blocks: context.into_iter().chain([text]).collect(),
                });
            }
            AgentCommand::Settle { approval, verdict } => self.settle(&approval, verdict.as_ref()),
            AgentCommand::Stop => {
                if let Some(session) = self.session.as_ref().filter(|_| self.is_working) {
                    // If this fails the agent has gone, which the loop hears of next.
                    let _ = self.agent.send_notification(CancelNotification::new(session.id.clone()));
                    let turn = self.turn;
                    self.sequels
                        .push(sleep(TIME_TO_STOP).map(move |()| Some(Sequel::StopIsDue(turn))).boxed());
                    self.cancel_requests();
                }
            }
            AgentCommand::SetMode(mode) if self.terms.latitude.allows(&mode) => self.set_mode(mode),
            AgentCommand::SetMode(mode) => {
                self.line.report([AgentUpdate::Notice(format!("The mode {mode:?} is looser than autopilot connect allows. Start that with --loosest-mode."))]);
            }
            AgentCommand::End => {}
        }
        self.line.report([AgentUpdate::Took(number)]);
    }

    fn begin_next_turn(&mut self) {
        let Some(session) = self.session.as_ref().filter(|_| !self.is_working) else { return };
        let Some(Prompt { order, blocks }) = self.prompts.pop_front() else { return };
        (self.is_working, self.turn) = (true, self.turn + 1);
        self.line.report(order.map(AgentUpdate::Took));
        let blocks = blocks.into_iter().map(|text| ContentBlock::Text(TextContent::new(text))).collect();
        // The decoder reads how the turn ended.
        let turn = self.agent.send_request(PromptRequest::new(session.id.clone(), blocks)).block_task();
        self.sequels.push(turn.map(|_| None).boxed());
    }

    fn set_mode(&mut self, mode: String) {
        let Some(session) = &self.session else { return };
        let change =
            self.agent.send_request(SetSessionModeRequest::new(session.id.clone(), mode)).block_task();
        self.sequels.push(
            change
                .map(|outcome| {
                    Some(Sequel::Notice(format!("The agent kept its mode: {}", outcome.err()?.message)))
                })
                .boxed(),
        );
    }

    fn cancel_requests(&mut self) {
        Vec::from_iter(self.requests.keys().cloned()).iter().for_each(|id| self.settle(id, None));
    }

    /// Anything but a choice that was on offer cancels the request.
    fn settle(&mut self, id: &str, verdict: Option<&Verdict>) {
        let (offer, Some((request, responder))) = (self.offers.remove(id), self.requests.remove(id)) else {
            return;
        };
        let verdict = verdict.zip(offer.as_ref());
        let chosen = verdict.and_then(|(verdict, offer)| {
            Some((verdict, offer.choices.iter().find(|choice| choice.id == verdict.choice)?))
        });
        let answer = match (request.method(), chosen) {
            (QUESTIONS, Some((_, Choice { kind: ChoiceKind::Deny, .. }))) => json!({"action": "decline"}),
            (QUESTIONS, Some((verdict, _))) => {
                json!({"action": "accept", "content": form::content(request.params(), &verdict.answers)})
            }
            (QUESTIONS, None) => json!({"action": "cancel"}),
            (_, Some((_, choice))) if !choice.id.is_empty() => {
                json!({"outcome": {"outcome": "selected", "optionId": choice.id}})
            }
            _ => json!({"outcome": {"outcome": "cancelled"}}),
        };
        // The agent may have stopped waiting.
        let _ = responder.respond(answer);
        if let (Some((Verdict { reason, .. }, Choice { kind: ChoiceKind::Deny, .. })), Some(offer)) =
            (chosen, &offer)
            && !reason.trim().is_empty()
        {
            self.explain(format!("I denied your request ({}). My reason: {reason}", offer.summary));
        }
    }

    /// ACP's denial has no room for a reason, so that goes as words of its own.
    fn explain(&mut self, text: String) {
        let steering = self.session.as_ref().filter(|session| session.can_steer).and_then(|session| {
            let meta = json!({"steering": {"idleBehavior": "promptRequired"}});
            UntypedMessage::new(
                "_session/steering",
                json!({"sessionId": session.id, "prompt": [{"type": "text", "text": text}], "_meta": meta}),
            )
            .ok()
        });
        let answer = steering.map(|request| self.agent.send_request(request).block_task());
        self.sequels.push(Box::pin(async move {
            let was_heard = match answer {
                Some(answer) => answer.await.is_ok_and(|answer: Value| answer["outcome"] == "injected"),
                None => false,
            };
            (!was_heard).then_some(Sequel::Unheard(text))
        }));
    }
}
