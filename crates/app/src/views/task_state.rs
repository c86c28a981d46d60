//! How a task stands, as its row and its header both show it.

use autopilot_domain::status::assess;
use autopilot_model::stores::inbox::InboxItem;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::inbox::Need;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Link;
use autopilot_protocol::task::Task;
use wgpui::{Color, Edges, Time, row};

use super::status_bar::expiry;
use crate::icon::Icon;
use crate::theme::{Theme, size, space};
use crate::view::{Element, ViewContext};
use crate::widgets::{icon, status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    Starting,
    Working,
    Waiting,
    /// It waits for the teammate who publishes it.
    WaitingForOther,
    /// Its publisher is not connected, so whatever it last did may be over.
    Away,
    Stuck,
    Failed,
    Idle,
    /// Nothing is heard of it, and nothing says that it has ended.
    Offline,
    Ended,
    /// It has ended, and is known only from its agent's own files.
    Imported,
    Archived,
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct TaskState<'a> {
    pub phase: Phase,
    /// What it has in the inbox.
    pub item: Option<&'a InboxItem>,
    /// When it changes by itself.
    pub expires: Option<Time>,
}

impl<'a> TaskState<'a> {
    /// The hub tells of a task only when it changes, so a silence is judged here, by the agent's own state.
    pub(crate) fn new(task: &Task, room: &RoomId, cx: ViewContext<'a>) -> Self {
        let stores = &cx.model.stores;
        let agent = stores.rooms.get(room).and_then(|room| room.agents.get(&task.agent_name));
        let assessment = agent.map(|agent| assess(agent, cx.time_on(&room.backend)));
        let item = stores.inbox.of_agent(room, &task.agent_name);
        let publisher = stores.rooms.get(room).and_then(|room| room.publisher.as_ref());
        let is_away = publisher.is_some_and(|publisher| !publisher.is_connected);
        let phase = match (assessment.as_ref().map_or(task.status, |known| known.status), task.link) {
            _ if task.is_archived() => Phase::Archived,
            _ if task.is_only_imported() => Phase::Imported,
            (Status::Waiting, _) if stores.steering_refusal(room).is_none() => Phase::Waiting,
            _ if is_away && task.link != Some(Link::Ended) => Phase::Away,
            (Status::Waiting, _) => Phase::WaitingForOther,
            _ if item.is_some_and(|item| item.need == Need::Error) => Phase::Failed,
            (_, Some(Link::Awaited)) => Phase::Starting,
            (_, Some(Link::Ended)) => Phase::Ended,
            (Status::Working, _) => Phase::Working,
            (Status::Stuck, _) => Phase::Stuck,
            (Status::Idle, _) => Phase::Idle,
            (Status::Offline, _) => Phase::Offline,
        };
        Self { phase, item, expires: expiry(&assessment, stores.backends.clock_offset(&room.backend)) }
    }
}

impl Phase {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Working => Status::Working.describe(),
            Self::Waiting => Status::Waiting.describe(),
            Self::WaitingForOther => "waiting for its publisher",
            Self::Away => "not connected",
            Self::Stuck => Status::Stuck.describe(),
            Self::Failed => "failed",
            Self::Idle => Status::Idle.describe(),
            Self::Offline => Status::Offline.describe(),
            Self::Ended => "ended",
            Self::Imported => "imported",
            Self::Archived => "archived",
        }
    }

    /// Only what is going on, or has gone wrong, has a colour.
    pub(crate) fn color(self, theme: &Theme) -> Color {
        match self {
            Self::Working => theme.success,
            Self::Waiting | Self::WaitingForOther => theme.waiting,
            Self::Stuck | Self::Failed => theme.danger,
            Self::Starting
            | Self::Idle
            | Self::Away
            | Self::Offline
            | Self::Ended
            | Self::Imported
            | Self::Archived => theme.faint,
        }
    }

    /// As wide as an icon, whatever its shape.
    pub(crate) fn mark<M>(self, theme: &Theme) -> Element<'static, M> {
        let color = self.color(theme);
        let shape = match self {
            Self::Starting => icon(Icon::Dashed, color),
            Self::Working => status::mark(Status::Working, theme),
            Self::Waiting | Self::WaitingForOther => status::mark(Status::Waiting, theme),
            Self::Stuck => status::mark(Status::Stuck, theme),
            Self::Failed => icon(Icon::Warning, color),
            Self::Idle => row().square(space::S).radius(space::XS).border(Edges::all(2.0), color),
            Self::Away | Self::Offline | Self::Ended | Self::Imported => status::mark(Status::Offline, theme),
            Self::Archived => icon(Icon::Check, color),
        };
        row().square(size::ICON).center().child(shape)
    }
}
