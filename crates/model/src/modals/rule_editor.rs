//! Rules before they are saved, with what they would have done so far.

use std::ops::ControlFlow;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::rule::{Preview, Rule};

use crate::call::FormMessage;
use crate::context::Context;
use crate::ids::ConversationId;
use crate::toast::ToastKind;

const NOT_SAVED: &str =
    "That request no longer waits, so its hub did not get the rule. Add it at the next request.";

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// Replace the rule at this index.
    Change(usize, Rule),
    /// Enter in a field. Only the button saves.
    Preview,
    Save,
}

#[derive(Debug)]
pub struct RuleEditor {
    /// One for each part of the request.
    pub rules: Vec<Rule>,
    /// What the rules would have done as they now stand, or what is wrong with them. Nothing is saved unseen.
    pub preview: Option<ApiResult<Preview>>,
    request: Option<PendingRequest>,
}

/// The request that saving the rules allows too.
#[derive(Debug)]
struct PendingRequest {
    conversation: ConversationId,
    approval: String,
    /// The id of its "allow once" choice.
    choice: String,
}

impl RuleEditor {
    pub(crate) fn new(rule: Rule) -> Self {
        Self { rules: vec![rule], preview: None, request: None }
    }

    /// The rules that a waiting request proposes, unless it cannot be allowed.
    pub(crate) fn for_request(id: &ConversationId, approval: &str, cx: &mut Context<'_>) -> Option<Self> {
        let approval = cx.stores.rooms.conversation(id)?.thread.pending_approval(approval)?;
        let allow = approval.choices.iter().find(|choice| choice.kind == ChoiceKind::AllowOnce)?;
        let request = PendingRequest {
            conversation: id.clone(),
            approval: approval.id.clone(),
            choice: allow.id.clone(),
        };
        let mut editor = Self { rules: approval.rules.clone(), preview: None, request: Some(request) };
        editor.request_preview(cx);
        Some(editor)
    }

    pub fn answers_request(&self) -> bool {
        self.request.is_some()
    }

    /// The hub that the rules are for.
    pub fn backend(&self) -> BackendId {
        self.request.as_ref().map_or(BackendId::Local, |request| request.conversation.room.backend.clone())
    }

    /// Breaks once the rules are saved.
    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> ControlFlow<()> {
        match message {
            Message::Change(index, changed) => {
                if let Some(rule) = self.rules.get_mut(index) {
                    *rule = changed;
                    self.request_preview(cx);
                }
            }
            Message::Preview => self.request_preview(cx),
            Message::Save if matches!(self.preview, Some(Ok(_))) => {
                self.save(cx);
                return ControlFlow::Break(());
            }
            Message::Save => {}
        }
        ControlFlow::Continue(())
    }

    /// An answer about rules that have been edited since is dropped.
    pub(crate) fn on_preview(&mut self, rules: &[Rule], result: ApiResult<Preview>) {
        if self.rules == rules {
            self.preview = Some(result);
        }
    }

    fn request_preview(&mut self, cx: &mut Context<'_>) {
        self.preview = None;
        cx.emit(FleetRequest::Preview(self.backend(), self.rules.clone()));
    }

    fn save(&mut self, cx: &mut Context<'_>) {
        let is_local = self.backend().is_local();
        let rules = std::mem::take(&mut self.rules);
        let still_waits = |request: &PendingRequest| {
            let conversation = cx.stores.rooms.conversation(&request.conversation);
            conversation
                .is_some_and(|conversation| conversation.thread.pending_approval(&request.approval).is_some())
        };
        match self.request.take().filter(still_waits) {
            Some(PendingRequest { conversation, approval, choice }) => {
                let user = cx.stores.user_name().to_owned();
                cx.stores.rooms.answer(
                    &conversation,
                    approval,
                    FormMessage::Grant(choice, rules),
                    user,
                    cx.effects,
                );
            }
            None if is_local => cx.emit(FleetRequest::ChangeRules { add: rules, remove: Vec::new() }),
            None => cx.toast(ToastKind::Warning, NOT_SAVED.to_owned()),
        }
    }
}
