//! Signing an agent in, as a question on a card.
//!
//! The agent does the signing in itself, on its own machine. No key passes through the hub.

use autopilot_agents::program::Program;
use autopilot_agents::schema::{AuthMethod, RpcError};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, Question, QuestionOption, Verdict};
use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_protocol::op::{CallReport, CallState};
use serde_json::json;

const QUESTION: &str = "method";
/// The answer of a user who has signed in elsewhere meanwhile.
const ALREADY_DONE: &str = "autopilot-signed-in-elsewhere";

/// One asking. A failure is followed by another.
pub(super) struct SignIn {
    /// Of both the call and its request.
    pub id: String,
    /// The ids of the methods on offer.
    methods: Vec<String>,
}

pub(super) enum Answer {
    /// Have the agent sign in by the method with this id.
    Use(String),
    TryAgain,
    GiveUp,
}

impl SignIn {
    /// It gives nothing if the agent has no method that it carries out itself.
    pub(super) fn ask(
        id: String,
        program: Option<&dyn Program>,
        methods: &[AuthMethod],
        refusal: &RpcError,
    ) -> Option<(Self, AgentUpdate)> {
        let mut options: Vec<_> = methods.iter().filter_map(option).collect();
        if options.is_empty() {
            return None;
        }
        let sign_in = Self { id, methods: options.iter().map(|option| option.value.clone()).collect() };
        options.push(QuestionOption {
            value: ALREADY_DONE.to_owned(),
            label: "I have signed in from a terminal".to_owned(),
            description: program.and_then(|program| Some(format!("Run {}", program.sign_in_hint()?))),
        });
        let name = program.map_or("The agent", |program| program.title());
        let text = format!(
            "{name} is not signed in: {}. How should it sign in? A browser opens on the agent's machine, and a \
             key is taken from its environment.",
            refusal.cause()
        );
        let input = json!({DESCRIPTION: format!("{name} is not signed in")});
        let approval = Approval {
            id: sign_in.id.clone(),
            input: input.clone(),
            choices: vec![Choice::allow(), Choice::deny()],
            questions: vec![Question { id: QUESTION.to_owned(), text, options, ..Question::default() }],
            ..Approval::default()
        };
        let report = CallReport {
            name: Some("Sign in".to_owned()),
            input: Some(input),
            approval: Some(Box::new(approval)),
            ..CallReport::default()
        };
        let update = sign_in.update(CallState::AwaitingApproval, report);
        Some((sign_in, update))
    }

    pub(super) fn read(&self, verdict: Option<&Verdict>) -> Answer {
        let verdict = verdict.filter(|verdict| verdict.choice == Choice::allow().id);
        match verdict.and_then(|verdict| verdict.answers.get(QUESTION)?.picked.first()) {
            Some(method) if self.methods.contains(method) => Answer::Use(method.clone()),
            Some(_) => Answer::TryAgain,
            None => Answer::GiveUp,
        }
    }

    /// Closes the card.
    pub(super) fn finish(self, error: Option<&RpcError>) -> AgentUpdate {
        let state = if error.is_some() { CallState::Failed } else { CallState::Completed };
        self.update(state, CallReport { error: error.map(RpcError::cause), ..CallReport::default() })
    }

    fn update(&self, state: CallState, report: CallReport) -> AgentUpdate {
        AgentUpdate::call(&self.id, &self.id, state, report)
    }
}

fn option(method: &AuthMethod) -> Option<QuestionOption> {
    let value = method.id.clone().filter(|_| method.kind.as_deref().is_none_or(|kind| kind == "agent"))?;
    let label = method.name.clone().unwrap_or_else(|| value.clone());
    Some(QuestionOption { value, label, description: method.description.clone() })
}
