//! The task list as a screen of its own, which is where a phone starts. The sidebar holds its state.

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {}

#[derive(Debug, Default)]
pub struct TasksScreen;

impl TasksScreen {
    #[expect(clippy::unused_self, clippy::needless_pass_by_value, reason = "every screen has this method")]
    pub(crate) fn update(&mut self, message: Message, _: &mut Context<'_>) -> Option<Action> {
        match message {}
    }
}

impl ScreenState for TasksScreen {
    fn address(&self) -> String {
        "/tasks".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Tasks".to_owned())
    }
}
