//! What the user has filled in on a request's card.

use autopilot_protocol::approval::{Approval, ChoiceKind, Verdict};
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
    /// Why the last try did not count.
    pub error: Option<String>,
}

impl Form {
    /// Gives the verdict if it is to be sent now.
    pub(crate) fn update(&mut self, approval: &Approval, message: FormMessage) -> Option<Verdict> {
        match message {
            _ if self.is_sending => {}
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
            FormMessage::Choose(choice) => {
                self.is_sending = true;
                self.error = None;
                return Some(Verdict { choice, ..self.verdict.clone() });
            }
        }
        None
    }
}
