//! The user's approval rules.

use autopilot_protocol::action::ToolKind;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::rule::{Rule, RuleBook};

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    NewRule,
    Remove(Rule),
}

#[derive(Debug, Default)]
pub struct SettingsScreen {
    /// As the hub last said.
    pub rules: Option<ApiResult<RuleBook>>,
}

impl SettingsScreen {
    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::NewRule => {
                let repository = cx.stores.rooms.iter().find_map(|(_, room)| room.repository.clone());
                let rule = Rule {
                    tool: ToolKind::DEFAULT_RULE_TOOL.to_owned(),
                    repository: repository.unwrap_or_default(),
                    ..Rule::default()
                };
                Some(Action::NewRule(rule))
            }
            Message::Remove(rule) => {
                cx.emit(FleetRequest::ChangeRules { add: Vec::new(), remove: vec![rule] });
                None
            }
        }
    }
}

impl ScreenState for SettingsScreen {
    fn address(&self) -> String {
        "/settings".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Settings".to_owned())
    }

    fn is_settled(&self, _: Shared<'_>) -> bool {
        self.rules.is_some()
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        cx.emit(FleetRequest::Rules);
    }
}
