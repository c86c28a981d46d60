//! The steps from a new process to a session that is signed in and asks before it acts.

use autopilot_agents::acp::{Decoder, sign_in_remedy};
use autopilot_agents::schema::{InitializeResponse, RpcError, method};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::permission_ceiling::{asking_mode, loosest_mode};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;

use super::config::AgentConfig;
use super::handshake::{self, History, Opened};
use super::models::{find_model, not_offered};
use super::rpc::Connection;
use super::sign_in::{Answer, SignIn};
use crate::tunnel::HubChannel;

const NO_LOOSER_MODE: &str = "This agent names no mode that asks less, so it asks as usual.";
const OWN_SETTINGS_DECIDE: &str =
    "This agent names no mode that asks, so its own settings decide when it does.";

/// A session that is ready for prompts.
pub(super) struct Session {
    pub id: String,
    /// The mode in which it asks before each change.
    pub asking_mode: Option<String>,
    pub takes_images: bool,
    pub takes_messages_mid_turn: bool,
}

/// How a step ended.
pub(super) enum Outcome {
    Initialized(Result<Box<InitializeResponse>, RpcError>),
    Opened(Result<Opened, RpcError>),
    ModeSet(Result<Session, RpcError>),
    ModelSet(Session, Result<(), RpcError>),
}

pub(super) type Step = BoxFuture<'static, Outcome>;

pub(super) enum Next {
    Step(Step),
    /// Nothing happens until [`Opening::on_answer`].
    AskUser,
    Ready(Session),
}

pub(super) struct Opening {
    agent: Connection,
    config: AgentConfig,
    /// The conversation to resume.
    earlier: Option<String>,
    initialized: InitializeResponse,
    sign_in: Option<SignIn>,
    sign_in_count: u32,
}

impl Opening {
    pub(super) fn start(agent: Connection, config: AgentConfig, earlier: Option<String>) -> (Self, Step) {
        let step =
            handshake::initialize(agent.clone()).map(|result| Outcome::Initialized(result.map(Box::new)));
        let initialized = InitializeResponse::default();
        (Self { agent, config, earlier, initialized, sign_in: None, sign_in_count: 0 }, step.boxed())
    }

    /// `decoder` has seen the responses behind `outcome`. An error is a sentence with the remedy.
    pub(super) fn advance(
        &mut self,
        outcome: Outcome,
        decoder: &Decoder,
        hub: &HubChannel,
    ) -> Result<Next, String> {
        match outcome {
            Outcome::Initialized(response) => {
                self.initialized = *response.map_err(|error| not_opened(&error))?;
                Ok(Next::Step(self.open(None)))
            }
            Outcome::Opened(opened) => {
                let was_signing_in = self.sign_in.is_some();
                hub.send(self.sign_in.take().map(|sign_in| sign_in.finish(opened.as_ref().err())));
                match opened {
                    Ok(opened) => self.enter_asking_mode(opened, decoder, hub),
                    Err(error) if error.needs_sign_in() || was_signing_in => {
                        self.ask_to_sign_in(&error, decoder, hub)
                    }
                    Err(error) => Err(not_opened(&error)),
                }
            }
            Outcome::ModeSet(session) => {
                self.set_model(session.map_err(|error| not_opened(&error))?, decoder, hub)
            }
            Outcome::ModelSet(session, Ok(())) => Ok(Next::Ready(session)),
            Outcome::ModelSet(session, Err(error)) => {
                let cause = format!("The agent refused the model: {}. Choose another.", error.cause());
                self.do_without_model(session, cause, hub)
            }
        }
    }

    pub(super) fn asks(&self, approval: &str) -> bool {
        self.sign_in.as_ref().is_some_and(|sign_in| sign_in.id == approval)
    }

    pub(super) fn on_answer(&self, verdict: Option<&Verdict>, decoder: &Decoder) -> Result<Step, String> {
        match self.sign_in.as_ref().map_or(Answer::GiveUp, |sign_in| sign_in.read(verdict)) {
            Answer::Use(method) => Ok(self.open(Some(&method))),
            Answer::TryAgain => Ok(self.open(None)),
            Answer::GiveUp => Err(sign_in_remedy(decoder.program())),
        }
    }

    /// Signing in has no time limit, since it waits for a person in a browser.
    fn open(&self, sign_in_method: Option<&str>) -> Step {
        let signing_in =
            sign_in_method.map(|id| self.agent.request(method::AUTHENTICATE, &json!({"methodId": id})));
        let capabilities = self.initialized.agent_capabilities.clone();
        let opening =
            handshake::open(self.agent.clone(), self.config.clone(), capabilities, self.earlier.clone());
        let step = async {
            if let Some(signing_in) = signing_in {
                signing_in.await?;
            }
            opening.await
        };
        step.map(Outcome::Opened).boxed()
    }

    fn ask_to_sign_in(
        &mut self,
        refusal: &RpcError,
        decoder: &Decoder,
        hub: &HubChannel,
    ) -> Result<Next, String> {
        self.sign_in_count += 1;
        let id = format!("{}-sign-in-{}", hub.instance, self.sign_in_count);
        let asking = SignIn::ask(id, decoder.program(), &self.initialized.auth_methods, refusal);
        let (sign_in, card) = asking.ok_or_else(|| sign_in_remedy(decoder.program()))?;
        self.sign_in = Some(sign_in);
        hub.send([card]);
        Ok(Next::AskUser)
    }

    fn enter_asking_mode(
        &self,
        Opened { session_id, history }: Opened,
        decoder: &Decoder,
        hub: &HubChannel,
    ) -> Result<Next, String> {
        let notice = |text: &str| hub.send([AgentUpdate::Notice(text.to_owned())]);
        match &history {
            History::None => {}
            History::Resumed => notice("Resumed."),
            History::Forked => {
                notice("The agent could not resume the conversation itself, so it goes on in a copy.")
            }
            History::Lost(cause) => {
                notice(&format!(
                    "The agent could not resume the conversation ({cause}), so it starts without it."
                ));
            }
        }
        if let Some(dialect) = decoder.program().map(|program| program.dialect())
            && (history != History::Resumed || self.config.reports_history)
        {
            let remote_caveat = dialect.remote_caveat().filter(|_| self.config.is_remote);
            dialect.caveat().into_iter().chain(remote_caveat).for_each(notice);
        }
        let settings = decoder.settings();
        let session = Session {
            id: session_id,
            asking_mode: asking_mode(settings.modes(), settings.mode()).map(str::to_owned),
            takes_images: self.initialized.agent_capabilities.prompt_capabilities.image,
            takes_messages_mid_turn: self.initialized.meta.steering.supported,
        };
        let loosest = loosest_mode(settings.modes()).filter(|_| self.config.asks_less);
        if self.config.asks_less && loosest.is_none() {
            notice(NO_LOOSER_MODE);
        }
        let Some(mode) = loosest.or(session.asking_mode.as_deref()) else {
            notice(OWN_SETTINGS_DECIDE);
            return self.set_model(session, decoder, hub);
        };
        let response = handshake::in_time(self.agent.change(&session.id, settings.change_mode(mode)));
        Ok(Next::Step(response.map(|response| Outcome::ModeSet(response.map(|_| session))).boxed()))
    }

    fn set_model(&self, session: Session, decoder: &Decoder, hub: &HubChannel) -> Result<Next, String> {
        let Some(wanted) = &self.config.model else { return Ok(Next::Ready(session)) };
        let settings = decoder.settings();
        let change = match settings.model() {
            Some(setting) if setting.value == wanted.name => return Ok(Next::Ready(session)),
            Some(setting) => find_model(&setting.choices, &wanted.name)
                .map(|choice| settings.change(setting, &choice.value)),
            None => Err(not_offered(&[], &wanted.name)),
        };
        match change {
            Ok(change) => {
                let response = handshake::in_time(self.agent.change(&session.id, change));
                Ok(Next::Step(
                    response.map(|response| Outcome::ModelSet(session, response.map(drop))).boxed(),
                ))
            }
            Err(cause) => self.do_without_model(session, cause, hub),
        }
    }

    fn do_without_model(&self, session: Session, cause: String, hub: &HubChannel) -> Result<Next, String> {
        if self.config.model.as_ref().is_some_and(|wanted| wanted.is_required) {
            return Err(cause);
        }
        hub.send([AgentUpdate::Notice(format!("{cause} Until then, it uses its own default."))]);
        Ok(Next::Ready(session))
    }
}

fn not_opened(error: &RpcError) -> String {
    format!("The agent did not open a session: {}. Run it in a terminal to see why.", error.cause())
}
