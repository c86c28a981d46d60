//! A thread as a list: one row for each block of a message and each part of a card.

use std::time::Duration;

use autopilot_model::call::Call;
use autopilot_model::conversation::Conversation;
use autopilot_model::find::Find;
use autopilot_model::markdown::{Block, Content, Piece};
use autopilot_model::storage::Bookmark;
use autopilot_model::thread::{Body, DOCK, Delivery, Entry, Said, Spot};
use autopilot_model::{Message, Model};
use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{Author, Place, Voice};
use autopilot_protocol::room_state::known;
use wgpui::{
    Anchor, Color, Edges, Highlight, Id, ItemKey, List, Mark, Role, Rows, Scroll, Time, column, fingerprint,
    row, text,
};

use super::tool_card::{Clock, ToolCard};
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{Button, Element, Look, icon, markdown};

/// After this long, the same author gets a new byline.
const TURN_GAP: Duration = Duration::from_secs(5 * 60);

pub(crate) fn scroll_to(bookmark: Bookmark) -> Scroll {
    Scroll::At(Anchor { item: item_key(bookmark.place), row: bookmark.row, offset: bookmark.offset })
}

pub(crate) fn bookmark(scroll: Scroll) -> Option<Bookmark> {
    let Scroll::At(Anchor { item, row, offset }) = scroll else { return None };
    Some(Bookmark { place: place(item), row, offset })
}

pub(crate) fn mark(Spot { place, row, part, byte }: Spot) -> Mark {
    Mark { item: item_key(place), row, part, byte }
}

pub(crate) fn spot(Mark { item, row, part, byte }: Mark) -> Spot {
    Spot { place: place(item), row, part, byte }
}

fn place(item: ItemKey) -> Place {
    Place((item >> 64) as u64, item as u64)
}

fn item_key(place: Place) -> ItemKey {
    ItemKey::from(place.0) << 64 | ItemKey::from(place.1)
}

pub(crate) struct ThreadView<'a> {
    pub conversation: &'a Conversation,
    pub clock: Clock,
    pub can_answer: bool,
    pub find: Option<&'a Find>,
    /// The last sequence number that the user had seen before they came back.
    pub left_off: Option<u64>,
    pub look: Look,
}

/// What a row takes from its neighbours.
#[derive(Hash)]
struct Setting {
    gap_before: u8,
    byline: Option<Byline>,
    starts_news: bool,
    ends_thread: bool,
}

#[derive(Hash)]
struct Byline {
    author: Author,
    to: Option<String>,
    is_person: bool,
    at: Option<Timestamp>,
    delivery: Delivery,
}

impl<'a> ThreadView<'a> {
    /// A thread that is only read.
    pub(crate) fn new(conversation: &'a Conversation, model: &'a Model, look: Look) -> Self {
        Self {
            conversation,
            clock: Clock::Ahead(0),
            can_answer: false,
            find: model.find.as_ref(),
            left_off: None,
            look,
        }
    }

    /// A list that follows the newest entry until the reader scrolls up.
    pub(crate) fn list(self) -> List<'a, Message> {
        let jump = Button::new("Jump to latest", Message::JumpToLatest)
            .icon(Icon::ArrowDown)
            .outlined()
            .view(self.look);
        let jump = jump.floating().shadow(self.look.theme.shadow());
        let corner = column().center().justify_end().padding(Edges::all(space::M)).child(jump);
        List::new(self).follow_end(corner).take_keys()
    }

    fn entry(&self, index: usize) -> &'a Entry {
        &self.conversation.thread.entries()[index]
    }

    fn card(&self, call: &'a Call, place: Place) -> ToolCard<'a> {
        let agent = call.author.as_ref().and_then(|author| self.conversation.board.agents.get(&author.name));
        ToolCard {
            call,
            is_in_terminal: agent
                .and_then(|agent| known(&agent.session))
                .is_some_and(|session| !session.is_steerable()),
            place,
            clock: self.clock,
            can_answer: self.can_answer,
            look: self.look,
        }
    }

    fn delivery(&self, entry: &Entry) -> Delivery {
        let Body::Said(said) = &entry.body else { return Delivery::Stored };
        let session = said
            .utterance
            .to
            .as_ref()
            .and_then(|agent| known(&self.conversation.board.agents.get(agent)?.session));
        // Being taken moves a message to another slot.
        let is_queued = session.is_some_and(|session| session.is_steerable() && entry.place.1 == 0);
        if is_queued && said.delivery == Delivery::Stored { Delivery::Queued } else { said.delivery }
    }

    fn setting(&self, index: usize, row: usize) -> Setting {
        let ends_thread = index + 1 == self.item_count() && row + 1 == self.row_count(index);
        if row > 0 {
            return Setting { gap_before: 0, byline: None, starts_news: false, ends_thread };
        }
        let (entry, previous) = (self.entry(index), index.checked_sub(1).map(|index| self.entry(index)));
        let starts_news = self.left_off.zip(previous).is_some_and(|(seen, previous)| {
            previous.place.0 <= seen && (seen + 1..DOCK).contains(&entry.place.0)
        });
        let continues_turn = !starts_news
            && previous.is_some_and(|previous| {
                let is_soon =
                    entry.at().zip(previous.at()).is_none_or(|(at, before)| at.since(before) < TURN_GAP);
                let name = |entry: &'a Entry| entry.author().map(|author| &author.name);
                name(previous) == name(entry)
                    && is_person(previous) == is_person(entry)
                    && self.delivery(previous) == self.delivery(entry)
                    && recipient(previous) == recipient(entry)
                    && is_soon
            });
        let byline = entry.author().filter(|_| !continues_turn);
        let gap_before = match (previous.map(|previous| &previous.body), &entry.body) {
            (None, _) => space::L,
            (Some(Body::Said(before)), _) if before.utterance.voice == Voice::System && byline.is_some() => {
                space::L
            }
            _ if byline.is_some() || is_person(entry) && entry.author().is_none() => space::XL,
            (Some(Body::Call(_)), Body::Call(_)) => space::XS,
            // With no bylines, a card and what follows it read as one step.
            (Some(Body::Said(_)), Body::Call(_)) if entry.author().is_none() => space::L,
            (Some(Body::Said(before)), Body::Said(said))
                if before.utterance.voice == said.utterance.voice =>
            {
                space::S
            }
            (_, Body::Said(said)) if said.utterance.voice == Voice::System => space::L,
            _ => space::S,
        };
        let byline = byline.map(|author| Byline {
            author: self.conversation.board.author(&author.name),
            to: recipient(entry).cloned(),
            is_person: is_person(entry),
            at: entry.at(),
            delivery: self.delivery(entry),
        });
        Setting { gap_before: gap_before as u8, byline, starts_news, ends_thread }
    }

    fn byline(&self, byline: &Byline) -> Element<'static> {
        let theme = self.look.theme;
        let has_color = !byline.is_person || byline.author.color.is_some();
        let name = text(
            &byline.author.name,
            theme.label().color(if has_color { theme.author_color(&byline.author) } else { theme.text }),
        );
        let note = match byline.delivery {
            Delivery::Stored => byline.at.map(|at| text(self.look.clock(at), theme.metadata())),
            Delivery::Queued => Some(text("Queued", theme.metadata().color(theme.accent))),
            Delivery::Sending => Some(text("Sending…", theme.metadata())),
            Delivery::Unsent => Some(
                text(
                    "Unsent. It goes out when the connection is back.",
                    theme.metadata().color(theme.warning),
                )
                .ellipsis(),
            ),
        };
        row()
            .gap(space::S)
            .padding(Edges { bottom: space::XS, ..Edges::ZERO })
            .child(name.ellipsis())
            .children(
                byline.to.as_ref().map(|agent| text(format!("to {agent}"), theme.metadata()).ellipsis()),
            )
            .children(note)
    }

    fn left_off_line(&self) -> Element<'static> {
        let theme = self.look.theme;
        let rule = || row().grow().height(1.0).background(theme.accent.opacity(0.5));
        let words = text("You left off here", theme.metadata().color(theme.accent));
        row().key("left off").gap(space::S).padding(Edges { bottom: space::L, ..Edges::ZERO }).children([
            rule(),
            words,
            rule(),
        ])
    }

    fn message_row(&self, said: &Said, place: Place, row_index: usize) -> Element<'static> {
        let (theme, document) = (self.look.theme, said.document());
        let Some((block, _)) = document.block(row_index) else { return column() };
        let piece = Piece { is_first: row_index == 0, is_last: row_index + 1 == document.block_count() };
        let gap =
            Edges { top: if piece.is_first { 0.0 } else { markdown::gap_before(block) }, ..Edges::ZERO };
        let prose =
            |color: Color| markdown::block(block, theme.prose().color(color), Id::new(place), self.look);
        match said.utterance.voice {
            Voice::Assistant => column().padding(gap).child(prose(theme.text)),
            Voice::Thinking => {
                let bar = column()
                    .border(Edges { left: 2.0, ..Edges::ZERO }, theme.hairline)
                    .padding(Edges { left: space::M, ..gap });
                let style = theme.control().color(theme.faint);
                bar.children(
                    piece.is_first.then(|| text("Thinking", theme.metadata().weight(wgpui::Weight::Medium))),
                )
                .child(markdown::block(block, style, Id::new(place), self.look))
            }
            Voice::User => {
                let end = |is_end: bool, length: f32| if is_end { length } else { 0.0 };
                let padding = Edges {
                    top: gap.top + end(piece.is_first, space::S),
                    bottom: end(piece.is_last, space::S),
                    ..Edges::xy(space::M, 0.0)
                };
                let color = if said.delivery == Delivery::Stored { theme.text } else { theme.muted };
                let bubble =
                    column().radii(end(piece.is_first, radius::CONTROL), end(piece.is_last, radius::CONTROL));
                bubble.background(theme.hover).padding(padding).child(prose(color))
            }
            Voice::System => row().center().child(self.remark(block).shrink()),
            Voice::Error => {
                let mark = row()
                    .width(size::ICON)
                    .height(theme.prose().line_height)
                    .children(piece.is_first.then(|| icon(Icon::Warning, theme.danger)));
                row()
                    .role(Role::Alert)
                    .align_start()
                    .gap(space::S)
                    .child(mark)
                    .child(prose(theme.danger).grow())
            }
        }
    }

    fn remark(&self, block: &Block) -> Element<'static> {
        let theme = self.look.theme;
        let words = if let Content::Paragraph(inline) = &block.content { inline.text.as_str() } else { "" };
        text(words, theme.metadata().color(theme.muted)).selectable(0)
    }
}

fn recipient(entry: &Entry) -> Option<&String> {
    if let Body::Said(said) = &entry.body { said.utterance.to.as_ref() } else { None }
}

fn is_person(entry: &Entry) -> bool {
    matches!(&entry.body, Body::Said(said) if said.utterance.voice == Voice::User)
}

impl Rows<Message> for ThreadView<'_> {
    fn item_count(&self) -> usize {
        self.conversation.thread.entries().len()
    }

    fn key(&self, index: usize) -> ItemKey {
        item_key(self.entry(index).place)
    }

    fn row_count(&self, index: usize) -> usize {
        match &self.entry(index).body {
            Body::Said(said) => said.document().block_count().max(1),
            Body::Call(call) => 1 + call.body().len(),
        }
    }

    fn revision(&self, index: usize, row: usize) -> u64 {
        let entry = self.entry(index);
        let content = match &entry.body {
            Body::Said(said) => {
                // Only a bubble looks different at its end, so only its last row changes when a block is added.
                let closes_bubble = said.utterance.voice == Voice::User && row + 1 == self.row_count(index);
                fingerprint((
                    said.utterance.voice,
                    said.delivery,
                    said.document().block(row).map(|(_, hash)| hash),
                    closes_bubble,
                ))
            }
            Body::Call(call) => self.card(call, entry.place).revision(row),
        };
        fingerprint((self.look, self.setting(index, row), content))
    }

    fn highlights(&self, index: usize, row: usize) -> Vec<Highlight> {
        let (Some(find), entry) = (self.find, self.entry(index)) else { return Vec::new() };
        let in_part = |(part, text)| {
            find.within(text).into_iter().map(move |bytes| Highlight {
                is_current: find.current_match()
                    == Some(Spot { place: entry.place, row, part, byte: bytes.start }),
                part,
                bytes,
            })
        };
        entry.parts(row).into_iter().enumerate().flat_map(in_part).collect()
    }

    fn build(&self, index: usize, row: usize, now: Time) -> Element<'static> {
        let (entry, setting) = (self.entry(index), self.setting(index, row));
        let content = match &entry.body {
            Body::Said(said) => self.message_row(said, entry.place, row),
            Body::Call(call) => self.card(call, entry.place).row(row, now),
        };
        let bottom = if setting.ends_thread { space::L } else { 0.0 };
        let measure = column()
            .centered_within(size::PROSE)
            .children(setting.starts_news.then(|| self.left_off_line()))
            .children(setting.byline.map(|byline| self.byline(&byline)));
        column()
            .padding(Edges { top: setting.gap_before.into(), bottom, ..Edges::xy(space::L, 0.0) })
            .child(measure.child(content.key("content")))
    }
}
