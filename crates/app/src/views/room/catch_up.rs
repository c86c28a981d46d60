//! A card for each agent, with what it did while the user was away.

use autopilot_model::Message;
use autopilot_model::call::BodyRow;
use autopilot_model::catch_up::{CatchUp, Fact, Row, Topic};
use autopilot_model::markdown::Piece;
use autopilot_model::room::{OpenRoom, RoomMessage};
use autopilot_model::timeline::TimelineMessage;
use wgpui::{Context, Edges, Id, List, Role, Rows, Time, column, fingerprint, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::markdown::framed;
use crate::widgets::{Button, Element, Look, choice_row, code, icon, page_row};

/// The most of the window that the cards take from the thread.
const SHARE: f32 = 0.3;

pub(super) fn view<'a>(room: &'a OpenRoom, look: Look, context: &Context) -> Option<Element<'a>> {
    let (theme, cards) = (look.theme, room.visit.catch_up.as_ref()?);
    let title = match (room.visit.left_off, cards.digest.since) {
        (Some(_), Some(since)) => format!("Since you left, at {}", look.clock(since)),
        _ => "In the last day".to_owned(),
    };
    let jump = Button::new("Where you left off", RoomMessage::GoToLeftOff)
        .icon(Icon::History)
        .show_label(!look.is_narrow);
    let heading = row()
        .height(look.target(size::HEADER))
        .child(text(title, theme.label()).role(Role::Heading).ellipsis().grow())
        .children(room.visit.left_off.map(|_| jump.view(look)))
        .child(
            Button::new("Dismiss", RoomMessage::DismissCatchUp)
                .icon_only(Icon::Cross)
                .view(look)
                .label("Dismiss the catch-up"),
        );
    let needed = cards.rows.len() as f32 * look.target(size::CONTROL)
        + cards.digest.agents.len() as f32 * (space::S + 2.0 * space::XS);
    let rows = list(Id::new(("catch-up", &room.id)), List::new(Cards { cards, room, look }));
    Some(
        column()
            .key("catch-up")
            .role(Role::Region)
            .label("Catch-up")
            .background(theme.app)
            .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
            .padding(Edges { bottom: space::S, ..Edges::ZERO })
            .child(page_row(heading))
            .child(column().height(needed.min(SHARE * context.environment.viewport.height)).child(rows)),
    )
}

struct Cards<'a> {
    cards: &'a CatchUp,
    room: &'a OpenRoom,
    look: Look,
}

impl Cards<'_> {
    fn ends_card(&self, index: usize) -> bool {
        self.cards.rows.get(index + 1).is_none_or(|next| matches!(next, Row::Agent(..)))
    }

    fn open(&self, call: u64) -> Message {
        TimelineMessage::OpenCall(self.room.id.clone(), call).into()
    }

    /// One line, which leads somewhere if it has a `message`.
    fn line(&self, label: String, message: Option<Message>) -> Element<'static> {
        let line = match message {
            Some(message) => choice_row(label, false, message, self.look.theme),
            None => row(),
        };
        line.grow()
            .min_height(self.look.target(size::CONTROL))
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
    }

    fn fact(&self, Fact { topic, words, code, detail, call }: &Fact) -> Element<'static> {
        let theme = self.look.theme;
        let mark = match topic {
            Topic::Failure => icon(Icon::Cross, theme.danger),
            Topic::Success => icon(Icon::Check, theme.success),
            Topic::Caution => icon(Icon::Warning, theme.warning),
            Topic::Task => icon(Icon::SquareCheck, theme.muted),
            Topic::Wait => icon(Icon::Clock, theme.muted),
            Topic::Other => icon(Icon::Info, theme.muted),
        };
        let label = [Some(words), code.as_ref(), detail.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(": ");
        let detail = detail.as_ref().filter(|_| !self.look.is_narrow || code.is_none());
        self.line(label, call.map(|call| self.open(call)))
            .child(mark)
            .child(text(words, theme.control()).when(code.is_none() && detail.is_none(), Element::ellipsis))
            .children(code.as_ref().map(|code| text(code, theme.code().color(theme.muted)).ellipsis()))
            .children(detail.map(|detail| text(detail, theme.control().color(theme.faint)).ellipsis().grow()))
    }

    fn content(&self, content: &Row) -> Element<'static> {
        let theme = self.look.theme;
        match content {
            Row::Agent(name, totals, call) => {
                let color = theme.author_color(&self.room.conversation.board.author(name));
                let line = self.line(format!("{name}: {totals}"), call.map(|call| self.open(call)));
                row().child(
                    line.child(text(name, theme.label().color(color)).ellipsis())
                        .child(text(totals, theme.metadata()).ellipsis().grow()),
                )
            }
            Row::Fact(fact) => row().child(self.fact(fact)),
            Row::File { index, path, extent, is_open, call } => {
                let message = is_open
                    .map(|_| RoomMessage::ToggleChangedFile(*index).into())
                    .or(call.map(|call| self.open(call)));
                let line = self
                    .line(format!("Changed {path}, {extent}"), message)
                    .when(is_open.is_some(), |line| line.expanded(*is_open == Some(true)))
                    .child(icon(Icon::Pencil, theme.muted))
                    .child(text(path, theme.code()).ellipsis())
                    .child(text(extent, theme.metadata().tabular()))
                    .children(is_open.map(|is_open| {
                        icon(if is_open { Icon::ChevronUp } else { Icon::ChevronDown }, theme.faint)
                    }));
                let card = call.filter(|_| is_open.is_some()).map(|call| {
                    Button::new("Card", self.open(call)).view(self.look).label(format!("Last edit of {path}"))
                });
                row().child(line).children(card)
            }
            Row::Diff(BodyRow::Diff(line)) => code::diff_line(line, theme).unselectable(),
            Row::Diff(_) => row().padding(Edges::xy(space::S, 0.0)).child(text("⋯", theme.metadata())),
        }
    }
}

impl Rows<Message> for Cards<'_> {
    fn item_count(&self) -> usize {
        self.cards.rows.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((self.look, &self.cards.rows[index], self.ends_card(index)))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, content) = (self.look.theme, &self.cards.rows[index]);
        let piece = Piece { is_first: matches!(content, Row::Agent(..)), is_last: self.ends_card(index) };
        let [top, bottom] = [piece.is_first, piece.is_last].map(|is_end| f32::from(is_end) * space::XS);
        let inside =
            column().padding(Edges { top, bottom, ..Edges::all(space::XS) }).child(self.content(content));
        let card = framed(inside, piece, theme.hairline).background(theme.raised);
        page_row(column().padding(Edges { bottom: 2.0 * bottom, ..Edges::ZERO }).child(card))
    }
}
