//! Who works, who idles and who is stuck.

use autopilot_domain::status::{Assessment, assess};
use autopilot_domain::usage::Totals;
use autopilot_model::stores::rooms::OpenRoom;
use autopilot_model::stores::tasks::Tasks;
use autopilot_model::{Message, words};
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::Certainty;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room_state::{RoomState, Status};
use autopilot_protocol::session::Link;
use wgpui::{Edges, Role, Time, row, text};

use crate::theme::{radius, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::spacer;
use crate::widgets::status::mark;

/// More agents than this would crowd out the chat, so the least urgent are only counted.
const MOST_SHOWN: usize = 12;
const MOST_SHOWN_WHEN_NARROW: usize = 6;
/// With more, a chip has words only if its agent needs the user, so that the bar stays a line or two.
const MOST_DESCRIBED: usize = 4;
const NOTE_WIDTH: f32 = 200.0;
const NARROW_CHIP_WIDTH: f32 = 320.0;

pub(crate) struct StatusBar<'a> {
    state: &'a RoomState,
    /// On the backend's clock.
    now: Timestamp,
    /// How far that clock is ahead. `None` if it stands still.
    clock_offset: Option<i64>,
    on_agent: Option<&'a dyn Fn(&str) -> Message>,
    /// Those of a live room, which say how far each agent's cost can be trusted.
    tasks: Option<(&'a Tasks, &'a RoomId)>,
    look: Look,
}

impl<'a> StatusBar<'a> {
    /// A click on an agent sends what `on_agent` makes of its name.
    pub(crate) fn live(
        room: &'a OpenRoom,
        on_agent: &'a dyn Fn(&str) -> Message,
        cx: ViewContext<'a>,
    ) -> Self {
        Self {
            state: &room.state,
            now: cx.time_on(&room.id.backend),
            clock_offset: Some(cx.model.stores.backends.clock_offset(&room.id.backend)),
            on_agent: Some(on_agent),
            tasks: Some((&cx.model.stores.tasks, &room.id)),
            look: cx.look,
        }
    }

    /// The agents as they were at a moment of the past.
    pub(crate) fn frozen(state: &'a RoomState, at: Timestamp, look: Look) -> Self {
        Self { state, now: at, clock_offset: None, on_agent: None, tasks: None, look }
    }

    fn chip_height(&self) -> f32 {
        if self.on_agent.is_some() { self.look.target(size::CONTROL) } else { size::CONTROL }
    }

    /// The bar, unless there are no agents.
    pub(crate) fn view(&self) -> Option<Element<'static>> {
        let theme = self.look.theme;
        let mut agents: Vec<_> =
            self.state.agents.iter().map(|(name, agent)| (name, assess(agent, self.now))).collect();
        let expires = self
            .clock_offset
            .and_then(|offset| expiry(agents.iter().map(|(_, assessment)| assessment), offset));
        // Every run of a session is an agent of its own, so those that are over would pile up.
        let ended_in = |name: &str| {
            let session = self.state.agents[name].session.as_ref()?;
            (session.value.link == Link::Ended).then_some(session.seq)
        };
        let last_ended = agents.iter().filter_map(|(name, _)| ended_in(name)).max();
        agents.retain(|(name, _)| ended_in(name).is_none() || ended_in(name) == last_ended);
        let totals = self.totals(&agents.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>());
        let most_shown = if self.look.is_narrow { MOST_SHOWN_WHEN_NARROW } else { MOST_SHOWN };
        let hidden = agents.len().saturating_sub(most_shown);
        agents.sort_by_key(|(_, assessment)| urgency(assessment.status));
        agents.truncate(most_shown);
        // By name, so that nobody moves when their status changes.
        agents.sort_by_key(|(name, _)| *name);
        let aside = |words: String| {
            row()
                .height(self.chip_height())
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
            .children(
                agents
                    .iter()
                    .map(|(name, assessment)| self.chip(name, assessment, agents.len() > MOST_DESCRIBED)),
            )
            .children((hidden > 0).then(|| aside(format!("+{hidden} more"))))
            .children((!self.look.is_narrow).then(spacer))
            .children(totals.map(aside));
        (!agents.is_empty()).then_some(bar)
    }

    fn chip(&self, name: &str, assessment: &Assessment, is_crowded: bool) -> Element<'static> {
        let theme = self.look.theme;
        let status = assessment.status;
        let author = self.state.author(name);
        let task = self.state.current_todo(name).filter(|_| status == Status::Working);
        let note = assessment.note.as_deref().or(task);
        let color = theme.status_color(status);
        let is_urgent = matches!(status, Status::Waiting | Status::Stuck);
        let chip = row()
            .key(name)
            .height(self.chip_height())
            .max_width(if self.look.is_narrow { NARROW_CHIP_WIDTH } else { 2.0 * NOTE_WIDTH })
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
            .radius(radius::CONTROL)
            .label(format!(
                "{name}: {}{}",
                assessment.describe(),
                note.map(|note| format!(", {note}")).unwrap_or_default()
            ))
            .child(mark(status, theme))
            .child(text(name, theme.label().color(theme.author_color(&author))).ellipsis())
            .children((is_urgent || !is_crowded).then(|| {
                text(
                    assessment.describe(),
                    theme.metadata().color(if is_urgent { color } else { theme.muted }),
                )
            }))
            .children(
                note.filter(|_| !self.look.is_narrow && !is_crowded)
                    .map(|note| text(note, theme.metadata()).ellipsis().max_width(NOTE_WIDTH)),
            );
        match self.on_agent {
            Some(message) => chip.role(Role::Button).hover(theme.hover).on_activate(message(name)),
            None => chip.role(Role::Group),
        }
    }

    /// The todos, and the tokens and cost of the agents `names`. The hub lists only some of those that have ended,
    /// so a sum over them too would mean nothing.
    fn totals(&self, names: &[&str]) -> Option<String> {
        let mut parts = Vec::new();
        let todos = self.state.live_todos().count();
        if todos > 0 {
            let done = self.state.live_todos().filter(|(_, todo)| todo.is_done()).count();
            parts.push(format!("{done}/{todos} tasks"));
        }
        let agents = || names.iter().map(|name| &self.state.agents[*name]);
        if agents().any(|agent| agent.tokens_in.is_some() || agent.tokens_out.is_some()) {
            let counts = agents().map(Totals::of).flat_map(|totals| [totals.tokens_in, totals.tokens_out]);
            parts.push(format!("{} tokens", words::compact(counts.fold(0, u64::saturating_add))));
        }
        if let Some(cost) =
            agents().filter_map(|agent| Totals::of(agent).cost_usd).reduce(|sum, cost| sum + cost)
        {
            let is_partial = agents().any(|agent| agent.tokens_in.is_some() && agent.cost_usd.is_none());
            let of_tasks = names
                .iter()
                .filter_map(|name| self.tasks.map(|(tasks, room)| tasks.cost_certainty(room, name)));
            let certainty = if is_partial { Certainty::Unknown } else { of_tasks.max().unwrap_or_default() };
            parts.push(words::price(cost, certainty));
        }
        (!parts.is_empty()).then(|| parts.join("  ·  "))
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

/// When, on the client's clock, the first of `assessments` changes by itself.
pub(super) fn expiry<'a>(
    assessments: impl IntoIterator<Item = &'a Assessment>,
    clock_offset: i64,
) -> Option<Time> {
    assessments
        .into_iter()
        .filter_map(|assessment| assessment.changes_at)
        .min()
        .map(|at| Time(at.0.saturating_sub(clock_offset)))
}
