//! A thread as a list: one row for each block of a message and each part of a card.

mod message;
mod spacing;

use autopilot_model::find::Find;
use autopilot_model::thread::{Body, Bookmark, Delivery, Entry, EntryKey, Spot, Thread};
use autopilot_model::{Message, ThreadId, ThreadMessage};
use autopilot_protocol::ids::Seq;
use autopilot_protocol::room_state::{RoomState, known};
use wgpui::{Anchor, Edges, Highlight, Id, ItemKey, LazyRow, List, ListSource, Mark, Scroll, column, list};

use super::tool_card::{AnswerPlace, CardContext, CardRow, Clock};
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::Button;
use message::MessageRow;
use spacing::Spacing;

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
    /// The last record that the user had seen before they came back.
    pub left_off: Option<Seq>,
    pub look: Look,
}

impl<'a> ThreadView<'a> {
    /// A thread that is only read.
    pub(crate) fn new(id: ThreadId, thread: &'a Thread, state: &'a RoomState, cx: ViewContext<'a>) -> Self {
        Self {
            find: cx.model.find.as_ref().filter(|find| find.thread == id),
            id,
            thread,
            state,
            clock: Clock::Ahead(0),
            can_answer: false,
            can_load_older: false,
            hides_queued: false,
            left_off: None,
            look: cx.look,
        }
    }

    /// A list that follows the newest entry until the reader scrolls up.
    pub(crate) fn view(self) -> Element<'a> {
        let id = self.id.clone();
        let jump =
            Button::new("Jump to latest", ThreadMessage::JumpToLatest).icon(Icon::ArrowDown).outlined();
        let jump = jump.view(self.look).floating().shadow(self.look.theme.shadow());
        let corner = column().center().justify_end().padding(Edges::all(space::M)).child(jump);
        let load_older = self.can_load_older.then_some(ThreadMessage::LoadOlder);
        let rows = List::from_source(self)
            .follow_end(corner)
            .take_keys()
            .on_near_start(load_older)
            .on_scroll(|scroll| ThreadMessage::Scrolled(bookmark(scroll)))
            .on_copy(|selection| {
                ThreadMessage::CopyExcerpt(spot(selection.marks.start)..spot(selection.marks.end))
            });
        list(list_id(&id), rows).map_with(id, Message::Thread)
    }

    fn entry(&self, index: usize) -> &'a Entry {
        &self.thread.entries()[index]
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
}

impl ListSource<ThreadMessage> for ThreadView<'_> {
    fn item_count(&self) -> usize {
        self.thread.entries().len()
    }

    fn key(&self, index: usize) -> ItemKey {
        item_key(self.entry(index).key)
    }

    fn row_count(&self, index: usize) -> usize {
        let entry = self.entry(index);
        match &entry.body {
            _ if self.is_hidden(entry) => 1,
            Body::Said(said) => said.document().block_count().max(1),
            Body::Call(call) => 1 + call.body().len(),
        }
    }

    fn row(&self, index: usize, row: usize) -> LazyRow<'_, ThreadMessage> {
        let entry = self.entry(index);
        if self.is_hidden(entry) {
            return LazyRow::new((), |()| column());
        }
        let mut spacing = Spacing::default();
        if row == 0 {
            let previous = self.thread.entries().range(..index).rfind(|entry| !self.is_hidden(entry));
            spacing = Spacing::between(previous, entry, self.state, self.left_off);
        }
        let mut later = self.thread.entries().range(index + 1..);
        spacing.ends_thread = row + 1 == self.row_count(index) && later.all(|entry| self.is_hidden(entry));
        match &entry.body {
            Body::Said(said) => {
                let data = (spacing, MessageRow::new(said, entry.key, row), self.look);
                LazyRow::new(data, |(spacing, message, look)| spacing.around(message.view(look), look))
            }
            Body::Call(call) => {
                let context = CardContext { clock: self.clock, can_answer: self.can_answer, look: self.look };
                let card = CardRow::new(call, entry.key, row, self.answer_place(entry), context);
                LazyRow::timed((spacing, card, self.look), |(spacing, card, look), now| {
                    spacing.around(card.view(now), look)
                })
            }
        }
    }

    fn highlights(&self, index: usize, row: usize) -> Vec<Highlight> {
        let Some(find) = self.find else { return Vec::new() };
        let entry = self.entry(index);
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
