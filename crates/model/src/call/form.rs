//! What the user has filled in on a request's card.

use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::approval::{Approval, ChoiceKind, Question, Verdict};
use autopilot_protocol::rule::Rule;

/// Something that the user did on a request's card.
#[derive(Clone, Debug, PartialEq)]
pub enum FormMessage {
    /// The reason for denying changed.
    Reason(String),
    /// They picked or dropped the option at these indices.
    Pick { question: usize, option: usize },
    /// Their own answer to the question at this index changed.
    Write(usize, String),
    /// They pressed Enter in the reason, which denies if there is one.
    SubmitReason,
    /// They pressed Enter in an answer. Only a button sends it.
    SubmitAnswer,
    /// They opened or closed the ways to allow for good.
    ShowGrants(bool),
    /// They chose the choice with this id.
    Choose(String),
    /// The same, and they saved these rules with it.
    Grant(String, Vec<Rule>),
}

/// An answer in the making.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    pub verdict: Verdict,
    /// Whether it has been sent. Only the backend's word changes the card, as another screen may be first.
    pub is_sending: bool,
    /// The choice that a team hub keeps until the agent's computer is back. Another answer replaces it.
    pub held_choice: Option<String>,
    /// What became of the last try, if that failed.
    pub error: Option<String>,
    /// Whether the ways to allow for good are listed.
    pub shows_grants: bool,
    /// Whether they tried to send it with a question left blank.
    was_incomplete: bool,
}

impl Form {
    /// Whether to point out that the answer was not sent for want of this question's.
    pub fn is_held_back_by(&self, question: &Question) -> bool {
        self.was_incomplete && question.is_unanswered(&self.verdict)
    }

    /// Whether a question must be answered before the choice with this id can be sent.
    pub fn is_incomplete(&self, approval: &Approval, choice: &str) -> bool {
        let skips = approval.choices.iter().any(|known| known.id == choice && known.kind == ChoiceKind::Deny);
        !skips && approval.questions.iter().any(|question| question.is_unanswered(&self.verdict))
    }

    pub(crate) fn on_undecided(&mut self, ApiError { kind, message }: &ApiError) {
        self.is_sending = false;
        let choice = std::mem::take(&mut self.verdict.choice);
        match kind {
            ErrorKind::Held => self.held_choice = Some(choice),
            ErrorKind::Unreachable => {
                self.error = Some(format!("Your answer may not have arrived. {message}"))
            }
            _ => self.error = Some(format!("Your answer was not taken. {message}")),
        }
    }

    /// Gives the verdict if it is to be sent now.
    pub(crate) fn update(&mut self, approval: &Approval, message: FormMessage) -> Option<Verdict> {
        match message {
            _ if self.is_sending => {}
            FormMessage::ShowGrants(are_shown) => self.shows_grants = are_shown,
            FormMessage::Reason(reason) => self.verdict.reason = reason,
            FormMessage::Write(question, text) => {
                let question = approval.questions.get(question)?;
                self.verdict.answers.entry(question.id.clone()).or_default().text = text;
            }
            FormMessage::Pick { question, option } => {
                let question = approval.questions.get(question)?;
                let value = &question.options.get(option)?.value;
                let picked = &mut self.verdict.answers.entry(question.id.clone()).or_default().picked;
                let was_picked = picked.contains(value);
                picked.retain(|other| question.allows_several && other != value);
                if !was_picked {
                    picked.push(value.clone());
                }
            }
            FormMessage::SubmitReason if !self.verdict.reason.trim().is_empty() => {
                let deny = approval.choices.iter().find(|choice| choice.kind == ChoiceKind::Deny)?;
                return self.update(approval, FormMessage::Choose(deny.id.clone()));
            }
            FormMessage::SubmitReason | FormMessage::SubmitAnswer => {}
            FormMessage::Grant(choice, rules) => {
                return Some(Verdict { rules, ..self.update(approval, FormMessage::Choose(choice))? });
            }
            FormMessage::Choose(choice) if self.is_incomplete(approval, &choice) => {
                self.was_incomplete = true
            }
            FormMessage::Choose(choice) => {
                self.was_incomplete = false;
                self.is_sending = true;
                self.error = None;
                self.held_choice = None;
                self.verdict.choice = choice;
                return Some(self.verdict.clone());
            }
        }
        None
    }
}
