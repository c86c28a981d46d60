//! A thread as a list: one row for each block of a message and each part of a card.

mod catch_up;
mod context;
mod fold;
mod images;
mod message;
mod spacing;
mod turn_end;

use std::ops::Range;

use autopilot_model::catch_up::{CatchUp, CatchUpMessage};
use autopilot_model::find::Find;
use autopilot_model::stores::pictures::Pictures;
use autopilot_model::stores::reviews::TaskReview;
use autopilot_model::stores::rooms::Absence;
use autopilot_model::stores::tasks::Tasks;
use autopilot_model::thread::{Body, Bookmark, Delivery, Entry, EntryKey, Spot, Thread};
use autopilot_model::{Message, ThreadId, ThreadMessage};
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::op::Place;
use autopilot_protocol::room_state::{RoomState, known};
use wgpui::{
    Anchor, Edges, Highlight, Id, ItemKey, LazyRow, List, ListSource, Mark, Role, Scroll, column, list, row,
    text,
};

use super::names::Names;
use super::tool_card::{AnswerPlace, CardContext, CardRow, Clock};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::icon;
use catch_up::CatchUpRow;
use context::RowContext;
use fold::FoldLine;
use images::ImageRow;
use message::MessageRow;
use spacing::Spacing;
use turn_end::TurnLine;

/// Each thread has its own list, and so keeps its own position.
pub(crate) fn list_id(id: &ThreadId) -> Id {
    Id::new(("thread", id))
}

pub(crate) fn scroll_to(Bookmark { key, row, offset }: Bookmark) -> Scroll {
    Scroll::At(Anchor { item: item_key(key), row, offset })
}

fn bookmark(scroll: Scroll) -> Option<Bookmark> {
    let Scroll::At(Anchor { item, row, offset }) = scroll else { return None };
    Some(Bookmark { key: entry_key(item), row, offset })
}

pub(crate) fn mark(Spot { key, row, part, byte }: Spot) -> Mark {
    Mark { item: item_key(key), row, part, byte }
}

fn spot(Mark { item, row, part, byte }: Mark) -> Spot {
    Spot { key: entry_key(item), row, part, byte }
}

fn entry_key(item: ItemKey) -> EntryKey {
    [(item >> 64) as u64, item as u64].into()
}

fn item_key(key: EntryKey) -> ItemKey {
    let [high, low]: [u64; 2] = key.into();
    ItemKey::from(high) << 64 | ItemKey::from(low)
}

pub(crate) struct ThreadView<'a> {
    pub id: ThreadId,
    pub thread: &'a Thread,
    /// The agents behind it.
    pub state: &'a RoomState,
    pub clock: Clock,
    pub can_answer: bool,
    pub can_load_older: bool,
    /// Whether queued messages are left out, because they are listed below.
    pub hides_queued: bool,
    pub find: Option<&'a Find>,
    pub pictures: &'a Pictures,
    /// Whether an agent's totals may count work from before its first entry here.
    pub has_older: bool,
    pub names: Names<'a>,
    /// What the user missed before they came back.
    pub absence: Option<Absence>,
    /// The card about that.
    pub catch_up: Option<&'a CatchUp>,
    /// The tasks behind a room's channel, by which a request there is told from the others.
    pub channel_tasks: Option<(&'a Tasks, &'a RoomId)>,
    /// They say how far each agent's cost can be trusted.
    pub tasks: &'a Tasks,
    /// What git says of its turns.
    pub review: Option<&'a TaskReview>,
    pub look: Look,
}

impl<'a> ThreadView<'a> {
    /// A thread that is only read.
    pub(crate) fn new(id: ThreadId, thread: &'a Thread, state: &'a RoomState, cx: ViewContext<'a>) -> Self {
        Self {
            find: cx.model.find.as_ref().filter(|find| find.thread == id),
            pictures: &cx.model.stores.pictures,
            id,
            thread,
            state,
            clock: Clock::Ahead(0),
            can_answer: false,
            can_load_older: false,
            hides_queued: false,
            has_older: false,
            names: Names::default(),
            absence: None,
            catch_up: None,
            channel_tasks: None,
            tasks: &cx.model.stores.tasks,
            review: None,
            look: cx.look,
        }
    }

    /// A list that follows the newest entry until the reader scrolls up.
    pub(crate) fn view(self) -> Element<'a> {
        let id = self.id.clone();
        let jump = jump_bar(self.look);
        let card_key = self.absence.filter(|_| self.catch_up.is_some()).map(Absence::key);
        let card_position = card_key.map(|card| self.thread.shown_keys().partition_point(|key| *key < card));
        let shown = card_key.map(|key| (item_key(key), ThreadMessage::CatchUp(CatchUpMessage::Shown)));
        let load_older = self.can_load_older.then_some(ThreadMessage::LoadOlder);
        let rows = List::from_source(Items {
            positions: 0..self.thread.shown_keys().len(),
            card_position,
            view: self,
        })
        .follow_end(jump)
        .on_shown(shown)
        .take_keys()
        .on_near_start(load_older)
        .on_scroll(|scroll| ThreadMessage::Scrolled(bookmark(scroll)))
        .on_copy(|selection| {
            ThreadMessage::CopyExcerpt(spot(selection.marks.start)..spot(selection.marks.end))
        });
        list(list_id(&id), rows).map_with(id, Message::Thread)
    }

    /// The rows of the entries at these indices alone, for a list of the caller's.
    pub(crate) fn excerpt(self, entries: Range<usize>) -> impl ListSource<ThreadMessage> + 'a {
        let thread = self.thread;
        let shown_through =
            |index: usize| thread.shown_keys().partition_point(|key| *key <= thread.entries()[index].key);
        // An entry that a fold hides is stood for by that fold.
        let positions = if entries.is_empty() {
            0..0
        } else {
            shown_through(entries.start) - 1..shown_through(entries.end - 1)
        };
        Items { view: Self { absence: None, catch_up: None, ..self }, positions, card_position: None }
    }

    /// The entry at `position` among those that no fold hides.
    fn entry(&self, position: usize) -> &'a Entry {
        &self.thread.entries()[self.thread.index_of_shown(position)]
    }

    fn row_context(&self) -> RowContext<'a> {
        // A catch-up draws that line itself.
        let left_off = self.absence.filter(|absence| absence.left_off().is_some() && self.catch_up.is_none());
        RowContext {
            state: self.state,
            names: self.names,
            left_off,
            channel_tasks: self.channel_tasks,
            look: self.look,
        }
    }

    fn is_hidden(&self, entry: &Entry) -> bool {
        self.hides_queued && matches!(spacing::delivery(entry, self.state), Delivery::Queued(_))
    }

    fn answer_place(&self, entry: &Entry) -> AnswerPlace {
        let agent = entry.author().and_then(|author| self.state.agents.get(&author.name));
        match agent.map(|agent| known(&agent.session)) {
            Some(None) => AnswerPlace::WhereItRuns,
            Some(Some(session)) if !session.is_steerable() => AnswerPlace::Terminal,
            Some(Some(_)) | None => AnswerPlace::Here,
        }
    }

    fn row_count(&self, position: usize) -> usize {
        let entry = self.entry(position);
        let image_rows = usize::from(!entry.images().is_empty());
        match &entry.body {
            _ if self.is_hidden(entry) => 1,
            Body::Said(said) => (said.document().block_count() + image_rows).max(1),
            Body::Call(call) => 1 + call.body().len() + image_rows,
        }
    }

    fn row(&self, position: usize, row: usize, card: Option<Side>) -> LazyRow<'a, ThreadMessage> {
        let index = self.thread.index_of_shown(position);
        let entry = &self.thread.entries()[index];
        let mut spacing = Spacing::default();
        if row == 0 && !self.is_hidden(entry) {
            let previous = self.thread.entries().range(..index).rfind(|entry| !self.is_hidden(entry));
            spacing = Spacing::between(previous, entry, card == Some(Side::Above), &self.row_context());
        }
        if row + 1 == self.row_count(position) {
            let mut later = (position + 1..self.thread.shown_keys().len()).map(|later| self.entry(later));
            let is_last = card != Some(Side::Below) && later.all(|entry| self.is_hidden(entry));
            spacing.ends_thread = is_last && !self.is_hidden(entry);
            spacing.turn_ends = self.turn_ends_after(position);
        }
        let look = self.look;
        match &entry.body {
            _ if self.is_hidden(entry) => {
                LazyRow::new((spacing, look), |(spacing, look)| spacing.around(column(), look))
            }
            _ if !entry.images().is_empty() && row + 1 == self.row_count(position) => {
                let data = (spacing, ImageRow::new(entry.images(), self.id.room(), self.pictures), look);
                LazyRow::new(data, |(spacing, images, look)| spacing.around(images.view(look), look))
            }
            Body::Said(said) => {
                let data = (spacing, MessageRow::new(said, entry.key, row), look);
                LazyRow::new(data, |(spacing, message, look)| spacing.around(message.view(look), look))
            }
            Body::Call(call) => {
                let context =
                    CardContext { clock: self.clock, can_answer: self.can_answer, names: self.names, look };
                let card = (!self.thread.is_folded(index))
                    .then(|| CardRow::new(call, entry.key, row, self.answer_place(entry), context));
                let fold = if row == 0 { self.thread.fold_at(index) } else { None };
                let fold =
                    fold.map(|fold| FoldLine { fold, key: entry.key, is_nested: call.parent.is_some() });
                LazyRow::timed((spacing, fold, card, look), |(spacing, fold, card, look), now| {
                    let card = card.map(|card| card.view(now));
                    let content = match fold {
                        Some(fold) => fold.above(card, look),
                        None => card.unwrap_or_else(column),
                    };
                    spacing.around(content, look)
                })
            }
        }
    }

    /// The lines of the turns that ended between the entry at `position` and the next that shows.
    fn turn_ends_after(&self, position: usize) -> Vec<TurnLine> {
        let group = |position| self.thread.shown_keys().get(position)?.place().map(|Place(group, _)| group);
        let Some(start) = group(position) else { return Vec::new() };
        let ends =
            self.thread.turns.ended_in(start..group(position + 1).unwrap_or(u64::MAX), !self.has_older);
        // An agent that only posts may change its status for any reason, so it has no turns to speak of.
        let has_session = |name| self.state.agents.get(name).is_some_and(|agent| agent.session.is_some());
        let is_alone = self.names.is_of_one_agent || self.state.agents.len() == 1;
        ends.filter(|end| has_session(end.agent))
            .map(|end| {
                let certainty = self.id.room().map(|room| self.tasks.cost_certainty(room, end.agent));
                let words = end.describe(certainty.unwrap_or_default());
                let words = if is_alone { words } else { format!("{} · {words}", end.agent) };
                TurnLine::new(words, end.seq, self.review)
            })
            .collect()
    }

    fn highlights(&self, position: usize, row: usize) -> Vec<Highlight> {
        let Some(find) = self.find else { return Vec::new() };
        let entry = self.entry(position);
        let in_part = |(part, text)| {
            find.within(text).into_iter().map(move |bytes| Highlight {
                is_current: find.current_match()
                    == Some(Spot { key: entry.key, row, part, byte: bytes.start }),
                part,
                bytes,
            })
        };
        entry.parts(row).into_iter().enumerate().flat_map(in_part).collect()
    }
}

/// It spans the list and is opaque, so it is the list's lower edge and lies on no text or control.
fn jump_bar(look: Look) -> Element<'static, ThreadMessage> {
    const LABEL: &str = "Jump to latest";
    let theme = look.theme;
    let bar = row()
        .center()
        .gap(space::XS)
        .height(look.target(size::CONTROL))
        .background(theme.raised)
        .hover(theme.hover)
        .border(Edges::xy(0.0, 1.0), theme.hairline)
        .role(Role::Button)
        .label(LABEL)
        .on_activate(ThreadMessage::JumpToLatest)
        .child(icon(Icon::ArrowDown, theme.muted))
        .child(text(LABEL, theme.label().color(theme.muted)))
        .floating();
    column().justify_end().child(bar)
}

/// Where the catch-up is, as seen from an entry next to it.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Above,
    Below,
}

/// The entries that show, with the catch-up among them.
struct Items<'a> {
    view: ThreadView<'a>,
    positions: Range<usize>,
    card_position: Option<usize>,
}

enum Item<'a> {
    /// At this position among the entries that show.
    Entry(usize),
    CatchUp(Absence, &'a CatchUp),
}

impl<'a> Items<'a> {
    fn item(&self, index: usize) -> Item<'a> {
        match (self.card_position, self.view.absence.zip(self.view.catch_up)) {
            (Some(position), Some((absence, card))) if index == position => Item::CatchUp(absence, card),
            (Some(position), _) if index > position => Item::Entry(self.positions.start + index - 1),
            _ => Item::Entry(self.positions.start + index),
        }
    }
}

impl ListSource<ThreadMessage> for Items<'_> {
    fn item_count(&self) -> usize {
        self.positions.len() + usize::from(self.card_position.is_some())
    }

    fn key(&self, index: usize) -> ItemKey {
        item_key(match self.item(index) {
            Item::Entry(position) => self.view.thread.shown_keys()[position],
            Item::CatchUp(absence, _) => absence.key(),
        })
    }

    fn row_count(&self, index: usize) -> usize {
        match self.item(index) {
            Item::Entry(position) => self.view.row_count(position),
            Item::CatchUp(_, card) => 1 + card.rows.len(),
        }
    }

    fn row(&self, index: usize, row: usize) -> LazyRow<'_, ThreadMessage> {
        match self.item(index) {
            Item::Entry(position) => {
                let side = match self.card_position {
                    Some(card) if card + 1 == index => Some(Side::Above),
                    Some(card) if card == index + 1 => Some(Side::Below),
                    _ => None,
                };
                self.view.row(position, row, side)
            }
            Item::CatchUp(absence, card) => {
                let ends_thread = index + 1 == self.item_count();
                LazyRow::new(
                    CatchUpRow::new(card, absence, row, ends_thread, &self.view.row_context()),
                    CatchUpRow::view,
                )
            }
        }
    }

    fn highlights(&self, index: usize, row: usize) -> Vec<Highlight> {
        match self.item(index) {
            Item::Entry(position) => self.view.highlights(position, row),
            Item::CatchUp(..) => Vec::new(),
        }
    }
}
