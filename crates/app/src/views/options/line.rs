//! One line of a list of options, and what picking it does.

use std::sync::Arc;

use autopilot_model::command::Command;
use autopilot_model::modals::picker::Picker;
use autopilot_model::period::{Period, PeriodMessage};
use autopilot_model::screens::{cost, search};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::reviews::ReviewMessage;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::{Action, ConversationId, Message, TaskAction};
use autopilot_protocol::ids::{RoomId, TaskKey};
use autopilot_protocol::session::Steering;
use wgpui::{Edges, Role, column, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{caption, option};

#[derive(Clone, Hash)]
pub(super) enum Line {
    Heading(String),
    Remark(String),
    Option { symbol: Icon, title: String, detail: Option<String>, is_chosen: bool, pick: Pick },
}

/// What an option does.
#[derive(Clone, Hash)]
pub(super) enum Pick {
    Launch(AgentLaunch),
    Conversation(ConversationId),
    Steer(ConversationId, Steering),
    Open(Picker),
    Manage(TaskKey, TaskAction),
    Review(TaskKey, ReviewMessage),
    Room(RoomId),
    Copy(Arc<str>),
    Commands,
    SearchRoom(Option<RoomId>),
    SearchAgent(Option<String>),
    SearchPeriod(Period),
    CostPeriod(Period),
}

impl From<Pick> for Message {
    fn from(pick: Pick) -> Self {
        match pick {
            Pick::Launch(launch) => Action::StartAgent(launch).into(),
            Pick::Conversation(id) => Action::ChooseConversation(id).into(),
            Pick::Steer(id, steering) => Self::Conversation(id, ConversationMessage::Steer(steering)),
            Pick::Open(picker) => Self::OpenPicker(picker),
            Pick::Manage(task, action) => Action::ManageTask(task, action).into(),
            Pick::Review(task, message) => Self::Review(task, message),
            Pick::Room(room) => Action::OpenRoom(room).into(),
            Pick::Copy(text) => Self::Copy(text),
            Pick::Commands => Command::TogglePalette.into(),
            Pick::SearchRoom(room) => Self::Picked(search::Message::SetRoom(room).into()),
            Pick::SearchAgent(agent) => Self::Picked(search::Message::SetAgent(agent).into()),
            Pick::SearchPeriod(period) => {
                Self::Picked(search::Message::Period(PeriodMessage::Choose(period)).into())
            }
            Pick::CostPeriod(period) => {
                Self::Picked(cost::Message::Period(PeriodMessage::Choose(period)).into())
            }
        }
    }
}

pub(super) fn view((line, is_first, look): (Line, bool, Look)) -> Element<'static> {
    let theme = look.theme;
    let content = match line {
        Line::Heading(heading) => column()
            .padding(Edges { bottom: space::XS, ..Edges::all(space::S) })
            .child(caption(heading, theme)),
        Line::Remark(remark) => column()
            .padding(Edges::xy(space::S, space::XS))
            .child(text(remark, theme.control().color(theme.muted)).role(Role::Status)),
        Line::Option { symbol, title, detail, is_chosen, pick } => {
            let symbol = if is_chosen { (Icon::Check, theme.accent) } else { (symbol, theme.muted) };
            option(symbol, &title, detail.as_deref(), pick.into(), look).selected(is_chosen)
        }
    };
    column()
        .padding(Edges { top: if is_first { space::S } else { 0.0 }, ..Edges::xy(space::S, 0.0) })
        .child(content)
}
