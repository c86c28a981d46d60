//! Who works, who idles and who is stuck.

use autopilot_domain::status::{Assessment, assess};
use autopilot_model::{Message, words};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Connection;
use autopilot_protocol::room_state::{RoomState, Status, known};
use autopilot_protocol::session::Link;
use wgpui::{Edges, Role, Time, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, radius, size, space};
use crate::widgets::{Element, Look, icon, spacer};

/// More agents than this would crowd out the chat, so the least urgent are only counted.
const MOST_SHOWN: usize = 12;
const MOST_SHOWN_WHEN_NARROW: usize = 6;
const NOTE_WIDTH: f32 = 200.0;

pub(super) struct StatusBar<'a> {
    pub board: &'a RoomState,
    /// On the backend's clock.
    pub now: Timestamp,
    /// How far that clock is ahead. `None` if it stands still, as in a replay.
    pub clock_offset: Option<i64>,
    pub on_agent: Option<fn(String) -> Message>,
    pub look: Look,
}

impl StatusBar<'_> {
    /// The bar, unless there are no agents.
    pub(super) fn view(&self) -> Option<Element<'static>> {
        let theme = self.look.theme;
        let mut agents: Vec<_> =
            self.board.agents.iter().map(|(name, agent)| (name, assess(agent, self.now))).collect();
        let expires =
            self.clock_offset.and_then(|offset| expiry(agents.iter().map(|(.., standing)| standing), offset));
        // Every run of a session is an agent of its own, so those that are over would pile up.
        let ended = |name: &str| {
            self.board.agents[name]
                .session
                .as_ref()
                .filter(|session| session.value.link == Link::Ended)
                .map(|session| session.seq)
        };
        let last_ended = agents.iter().filter_map(|(name, _)| ended(name)).max();
        agents.retain(|(name, _)| ended(name).is_none() || ended(name) == last_ended);
        let hidden = agents.len().saturating_sub(if self.look.is_narrow {
            MOST_SHOWN_WHEN_NARROW
        } else {
            MOST_SHOWN
        });
        agents.sort_by_key(|(.., standing)| urgency(standing.status));
        agents.truncate(agents.len() - hidden);
        // By name, so that nobody moves when their status changes.
        agents.sort_by_key(|(name, ..)| *name);
        let aside = |words: String| {
            row()
                .height(if self.on_agent.is_some() { self.look.target(size::CONTROL) } else { size::CONTROL })
                .padding(Edges::xy(space::S, 0.0))
                .child(text(words, theme.metadata().tabular()))
        };
        let bar = row()
            .key("status")
            .role(Role::Group)
            .label("Agents")
            .wrap()
            .padding(Edges::xy(space::S, space::XS))
            .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
            .expires(expires)
            .children(agents.iter().map(|(name, standing)| self.chip(name, standing)))
            .children((hidden > 0).then(|| aside(format!("+{hidden} more"))))
            .children((!self.look.is_narrow).then(spacer))
            .children(self.totals().map(aside));
        (!agents.is_empty()).then_some(bar)
    }

    fn chip(&self, name: &str, standing: &Assessment) -> Element<'static> {
        let (theme, status) = (self.look.theme, standing.status);
        let author = self.board.author(name);
        let task = self.board.current_task(name).filter(|_| status == Status::Working);
        let note = standing.note.as_deref().or(task);
        let color = theme.status_color(status);
        let is_urgent = matches!(status, Status::Waiting | Status::Stuck);
        let chip = row()
            .key(name)
            .height(if self.on_agent.is_some() { self.look.target(size::CONTROL) } else { size::CONTROL })
            .max_width(if self.look.is_narrow { 320.0 } else { 2.0 * NOTE_WIDTH })
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
            .radius(radius::CONTROL)
            .label(format!(
                "{name}: {}{}",
                status.describe(),
                note.map(|note| format!(", {note}")).unwrap_or_default()
            ))
            .child(mark(status, theme))
            .child(text(name, theme.label().color(theme.author_color(&author))).ellipsis())
            .child(text(
                status.describe(),
                theme.metadata().color(if is_urgent { color } else { theme.muted }),
            ))
            .children(
                note.filter(|_| !self.look.is_narrow)
                    .map(|note| text(note, theme.metadata()).ellipsis().max_width(NOTE_WIDTH)),
            );
        match self.on_agent {
            Some(message) => chip.role(Role::Button).hover(theme.hover).on_activate(message(name.to_owned())),
            None => chip.role(Role::Group),
        }
    }

    /// Tasks, tokens and cost, over all agents.
    fn totals(&self) -> Option<String> {
        let (agents, tasks) =
            (self.board.agents.values(), Vec::from_iter(self.board.live_tasks().map(|(_, task)| task)));
        let tokens = agents
            .clone()
            .flat_map(|agent| [&agent.tokens_in, &agent.tokens_out])
            .filter_map(known)
            .copied()
            .reduce(u64::saturating_add);
        let is_partial =
            agents.clone().any(|agent| known(&agent.tokens_in).is_some() && known(&agent.cost_usd).is_none());
        let cost = agents.filter_map(|agent| known(&agent.cost_usd)).copied().reduce(|sum, cost| sum + cost);
        let parts = [
            (!tasks.is_empty()).then(|| {
                format!("{}/{} tasks", tasks.iter().filter(|task| task.is_done()).count(), tasks.len())
            }),
            tokens.map(|tokens| format!("{} tokens", words::compact(tokens))),
            cost.map(|cost| format!("{}${cost:.2}", if is_partial { "at least " } else { "" })),
        ];
        parts.into_iter().flatten().reduce(|line, part| format!("{line}  ·  {part}"))
    }
}

/// Each status has its own shape as well as its colour.
pub(crate) fn mark(status: Status, theme: &Theme) -> Element<'static> {
    let color = theme.status_color(status);
    let dot = row().square(space::S).radius(space::XS).border(Edges::all(2.0), color);
    match status {
        Status::Working => dot.background(color),
        Status::Waiting => icon(Icon::Shield, color),
        Status::Idle => dot,
        Status::Stuck => dot.background(color).radius(1.0),
        Status::Offline => dot.height(2.0),
    }
}

/// Lower is more urgent.
pub(super) fn urgency(status: Status) -> u8 {
    match status {
        Status::Waiting => 0,
        Status::Stuck => 1,
        Status::Working => 2,
        Status::Idle => 3,
        Status::Offline => 4,
    }
}

/// When, on the client's clock, the first of `standings` changes by itself.
pub(super) fn expiry<'a>(
    standings: impl IntoIterator<Item = &'a Assessment>,
    clock_offset: i64,
) -> Option<Time> {
    standings
        .into_iter()
        .filter_map(|standing| standing.changes_at)
        .min()
        .map(|at| Time(at.0.saturating_sub(clock_offset)))
}

/// A socket's state in a word. While all is well it is `live_word`, and grey.
pub(super) fn connection(connection: &Connection, live_word: &str, theme: &Theme) -> Element<'static> {
    let (word, color) = match connection {
        Connection::Connecting => ("Connecting…", theme.faint),
        Connection::Live => (live_word, theme.faint),
        Connection::Reconnecting(_) => ("Reconnecting…", theme.warning),
        Connection::Closed(_) => ("Disconnected", theme.danger),
    };
    row().role(Role::Status).child(text(word, theme.metadata().color(color)))
}
