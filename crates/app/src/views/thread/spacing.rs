//! What a row takes from its neighbours: the gap above it, and the byline that starts a turn.

use std::time::Duration;

use autopilot_model::ThreadMessage;
use autopilot_model::stores::rooms::Absence;
use autopilot_model::thread::{Body, Delivery, Entry};
use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{Author, Place, Voice};
use autopilot_protocol::room_state::{RoomState, known};
use autopilot_text::plain::plain;
use wgpui::{Edges, column, row, text};

use super::context::RowContext;
use super::turn_end::TurnLine;
use crate::theme::{Theme, size, space, strength};
use crate::view::{Element, Look, Pixels};
use crate::views::identity;
use crate::widgets::queue_state_label;

/// After this long, the same author gets a new byline.
const TURN_GAP: Duration = Duration::from_secs(5 * 60);
const HELD: &str = "Kept until its computer is back.";
const UNSENT: &str = "Unsent. It goes out when the connection is back.";

#[derive(Default, Hash)]
pub(super) struct Spacing<'a> {
    gap_before: Pixels,
    byline: Option<Byline<'a>>,
    /// Whether it is the first entry that the user has not seen.
    starts_unseen: bool,
    /// The lines of the turns that end with this row.
    pub turn_ends: Vec<TurnLine>,
    pub ends_thread: bool,
}

#[derive(Hash)]
struct Byline<'a> {
    author: Author,
    name: &'a str,
    recipient: Option<&'a str>,
    /// The title of the task that it is from or for, in a thread that has several.
    task: Option<&'a str>,
    is_person: bool,
    is_claimed: bool,
    at: Option<Timestamp>,
    delivery: Delivery,
}

impl<'a> Spacing<'a> {
    /// For the first row of `entry`.
    pub(super) fn between(
        previous: Option<&Entry>,
        entry: &'a Entry,
        follows_catch_up: bool,
        context: &RowContext<'a>,
    ) -> Self {
        let state = context.state;
        let starts_unseen =
            context.left_off.map(Absence::key).zip(previous).is_some_and(|(left_off, previous)| {
                previous.key < left_off && left_off < entry.key && entry.key.place().is_some()
            });
        let starts_turn = starts_unseen
            || follows_catch_up
            || previous.is_none_or(|previous| !continues_turn(previous, entry, context));
        let byline =
            entry.author().zip(name(entry, context)).filter(|_| starts_turn).map(|(author, name)| Byline {
                author: state.author(&author.name),
                name,
                recipient: recipient(entry).filter(|_| !context.names.is_of_one_agent),
                task: context.task_title(recipient(entry).unwrap_or(&author.name)),
                is_person: is_person(entry),
                is_claimed: is_claimed(entry, state),
                at: entry.at(),
                delivery: delivery(entry, state),
            });
        let gap_before = Pixels(gap(previous, entry, byline.is_some()));
        Self { gap_before, byline, starts_unseen, ..Self::default() }
    }

    pub(super) fn around(
        self,
        content: Element<'static, ThreadMessage>,
        look: Look,
    ) -> Element<'static, ThreadMessage> {
        let bottom = if self.ends_thread { space::L } else { 0.0 };
        let measure = column()
            .centered_within(size::PROSE)
            .children(self.starts_unseen.then(|| left_off_line(look.theme)))
            .children(self.byline.map(|byline| byline.view(look)))
            .child(content.key("content"))
            .children(self.turn_ends.into_iter().map(|line| line.view(look)));
        column().padding(Edges { top: self.gap_before.0, bottom, ..Edges::xy(space::L, 0.0) }).child(measure)
    }
}

impl Byline<'_> {
    fn view<M>(self, look: Look) -> Element<'static, M> {
        let theme = look.theme;
        let has_color = !self.is_person || self.author.color.is_some();
        let color = if has_color { theme.author_color(&self.author) } else { theme.text };
        let note = match self.delivery {
            Delivery::Stored => self.at.map(|at| text(look.clock(at), theme.metadata())),
            Delivery::Queued(state) => {
                Some(text(queue_state_label(state), theme.metadata().color(theme.accent)))
            }
            Delivery::Sending => Some(text("Sending…", theme.metadata())),
            Delivery::Held => Some(text(HELD, theme.metadata().color(theme.warning)).ellipsis()),
            Delivery::Unsent => Some(text(UNSENT, theme.metadata().color(theme.warning)).ellipsis()),
        };
        row()
            .gap(space::S)
            .padding(Edges { bottom: space::XS, ..Edges::ZERO })
            .child(text(self.name, theme.label().color(color)).ellipsis())
            .children(self.is_claimed.then(|| identity::claimed(theme)))
            .children(self.recipient.map(|agent| text(format!("to {agent}"), theme.metadata()).ellipsis()))
            .children(
                self.task.map(|title| text(plain(title), theme.metadata().color(theme.muted)).ellipsis()),
            )
            .children(note)
    }
}

pub(super) fn left_off_line<M>(theme: &Theme) -> Element<'static, M> {
    let rule = || row().grow().height(1.0).background(theme.accent.opacity(strength::DIVIDER));
    let label = text("You left off here", theme.metadata().color(theme.accent));
    row().key("left off").gap(space::S).padding(Edges { bottom: space::L, ..Edges::ZERO }).children([
        rule(),
        label,
        rule(),
    ])
}

fn continues_turn(previous: &Entry, entry: &Entry, context: &RowContext<'_>) -> bool {
    let state = context.state;
    let is_soon = entry.at().zip(previous.at()).is_none_or(|(at, before)| at.since(before) < TURN_GAP);
    is_soon
        && name(previous, context) == name(entry, context)
        && is_person(previous) == is_person(entry)
        && is_claimed(previous, state) == is_claimed(entry, state)
        && recipient(previous) == recipient(entry)
        && delivery(previous, state) == delivery(entry, state)
}

fn name<'a>(entry: &'a Entry, context: &RowContext<'a>) -> Option<&'a str> {
    let name = &entry.author()?.name;
    Some(if is_person(entry) { context.names.person(name) } else { context.names.agent(name) })
}

fn gap(previous: Option<&Entry>, entry: &Entry, has_byline: bool) -> f32 {
    let Some(previous) = previous else { return space::L };
    let has_author = entry.author().is_some();
    match (voice(previous), voice(entry)) {
        (Some(Voice::System), _) if has_byline => space::L,
        _ if has_byline => space::XL,
        (_, Some(Voice::User)) if !has_author => space::XL,
        // Two cards.
        (None, None) => space::XS,
        // With no bylines, a card and what follows it read as one step.
        (Some(_), None) if !has_author => space::L,
        (before, after) if before == after => space::S,
        (_, Some(Voice::System)) => space::L,
        _ => space::S,
    }
}

/// `None` for a card.
fn voice(entry: &Entry) -> Option<Voice> {
    if let Body::Said(said) = &entry.body { Some(said.chat_message.voice) } else { None }
}

fn is_person(entry: &Entry) -> bool {
    voice(entry) == Some(Voice::User)
}

/// Nothing vouches for an agent that only posts, and anyone may post a message under any name.
fn is_claimed(entry: &Entry, state: &RoomState) -> bool {
    let agent =
        entry.author().filter(|_| !is_person(entry)).and_then(|author| state.agents.get(&author.name));
    agent.is_some_and(|agent| agent.session.is_none())
        || matches!(&entry.body, Body::Said(said) if said.chat_message.is_claimed)
}

fn recipient(entry: &Entry) -> Option<&str> {
    if let Body::Said(said) = &entry.body { said.chat_message.to.as_deref() } else { None }
}

pub(super) fn delivery(entry: &Entry, state: &RoomState) -> Delivery {
    let Body::Said(said) = &entry.body else { return Delivery::Stored };
    let session = recipient(entry).and_then(|agent| known(&state.agents.get(agent)?.session));
    // Being taken moves a message out of its group's first slot.
    let Some(Place(seq, 0)) = entry.key.place() else { return said.delivery };
    session.and_then(|session| session.queue_state(seq)).map_or(said.delivery, Delivery::Queued)
}
