//! The user's rules, and those that are about to be saved.

use autopilot_protocol::approval::{Approval, ChoiceKind};
use autopilot_protocol::client::{FleetRequest, Sentence};
use autopilot_protocol::rule::{Preview, Rule, RuleBook};

use crate::Effect;
use crate::call::FormMessage;
use crate::room::RoomMessage;

/// Something that the user did about rules.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleMessage {
    /// They went to the settings.
    Show,
    /// They chose "always allow" on the request with this id.
    Propose(String),
    /// They began a rule of their own, from this.
    New(Rule),
    /// They changed the draft's rule at this index.
    Change(usize, Rule),
    /// They saved the draft.
    Save,
    /// They gave it up.
    Close,
    /// They removed a rule.
    Remove(Rule),
    /// They pressed Enter in a field. Only the button saves.
    Preview,
}

/// Rules that are not saved yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// One for each part of the request.
    pub rules: Vec<Rule>,
    /// What they would have done, as they now stand, or what is wrong with them. Nothing is saved unseen.
    pub preview: Option<Result<Preview, Sentence>>,
    /// The request that saving them allows too.
    pub request: Option<Asked>,
}

/// A request that waits.
#[derive(Clone, Debug, PartialEq)]
pub struct Asked {
    /// Its room's id.
    pub room: String,
    approval: String,
    choice: String,
}

/// The rules.
#[derive(Debug, Default)]
pub struct Rules {
    /// As the hub last said.
    pub book: Option<Result<RuleBook, Sentence>>,
    /// The dialog, while it is open.
    pub draft: Option<Draft>,
}

impl Rules {
    pub(crate) fn propose(&mut self, room: &str, approval: &Approval, effects: &mut Vec<Effect>) {
        let Some(allow) = approval.choices.iter().find(|choice| choice.kind == ChoiceKind::AllowOnce) else {
            return;
        };
        let request =
            Asked { room: room.to_owned(), approval: approval.id.clone(), choice: allow.id.clone() };
        self.draft = Some(Draft { rules: approval.rules.clone(), preview: None, request: Some(request) });
        self.preview(effects);
    }

    /// Gives the answer to a request, if one is due.
    pub(crate) fn update(
        &mut self,
        message: RuleMessage,
        is_waiting: impl Fn(&str) -> bool,
        effects: &mut Vec<Effect>,
    ) -> Option<RoomMessage> {
        let change = |add, remove| FleetRequest::Rules { add, remove }.into();
        match message {
            RuleMessage::Show => effects.push(change(Vec::new(), Vec::new())),
            RuleMessage::Propose(_) | RuleMessage::Preview => self.preview(effects),
            RuleMessage::New(rule) => {
                self.draft = Some(Draft { rules: vec![rule], preview: None, request: None })
            }
            RuleMessage::Change(index, rule) => {
                *self.draft.as_mut()?.rules.get_mut(index)? = rule;
                self.preview(effects);
            }
            RuleMessage::Close => self.draft = None,
            RuleMessage::Remove(rule) => effects.push(change(Vec::new(), vec![rule])),
            RuleMessage::Save => {
                let Draft { rules, request, .. } =
                    self.draft.take_if(|draft| matches!(draft.preview, Some(Ok(_))))?;
                match request {
                    Some(Asked { approval, choice, .. }) if is_waiting(&approval) => {
                        return Some(RoomMessage::Answer(approval, FormMessage::Grant(choice, rules)));
                    }
                    _ => effects.push(change(rules, Vec::new())),
                }
            }
        }
        None
    }

    fn preview(&mut self, effects: &mut Vec<Effect>) {
        if let Some(Draft { rules, preview, request }) = &mut self.draft {
            *preview = None;
            let room = request.as_ref().map(|request| request.room.clone()).unwrap_or_default();
            effects.push(FleetRequest::Preview(room, rules.clone()).into());
        }
    }
}
