//! A card for each agent, with what it did while the user was away.

use autopilot_model::call::BodyRow;
use autopilot_model::catch_up::{Fact, Row, Topic};
use autopilot_model::markdown::Piece;
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_model::{Action, ConversationId, Message};
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::Author;
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::markdown::framed;
use crate::widgets::{Button, choice_row, code, icon, page_row};

/// The most of the window that the cards take from the thread.
const SHARE: f32 = 0.3;

pub(super) fn view<'a>(conversation: ConversationRef<'a>, cx: ViewContext<'a>) -> Option<Element<'a>> {
    let ConversationRef { id, room, visit, .. } = conversation;
    let look = cx.look;
    let theme = look.theme;
    let cards = visit.catch_up.as_ref()?;
    let send = |message| Message::Conversation(id.clone(), message);
    let title = match (visit.left_off, cards.digest.since) {
        (Some(_), Some(since)) => format!("Since you left, at {}", look.clock(since)),
        _ => "In the last day".to_owned(),
    };
    let jump = Button::new("Where you left off", send(ConversationMessage::GoToLeftOff))
        .icon(Icon::History)
        .show_label(!look.is_narrow);
    let heading = row()
        .height(look.target(size::HEADER))
        .child(text(title, theme.label()).role(Role::Heading).ellipsis().grow())
        .children(visit.left_off.map(|_| jump.view(look)))
        .child(
            Button::new("Dismiss", send(ConversationMessage::DismissCatchUp))
                .icon_only(Icon::Cross)
                .view(look)
                .label("Dismiss the catch-up"),
        );
    let needed = cards.rows.len() as f32 * look.target(size::CONTROL)
        + cards.digest.agents.len() as f32 * (space::S + 2.0 * space::XS);
    let rows = List::from_fn(cards.rows.len(), move |index| {
        let content = &cards.rows[index];
        let author = if let Row::Agent { name, .. } = content { Some(room.state.author(name)) } else { None };
        let ends_card = cards.rows.get(index + 1).is_none_or(|next| matches!(next, Row::Agent { .. }));
        LazyRow::new(CardRow { id, content, author, ends_card, look }, CardRow::view)
    });
    let rows = list(Id::new(("catch-up", id)), rows);
    Some(
        column()
            .key("catch-up")
            .role(Role::Region)
            .label("Catch-up")
            .background(theme.app)
            .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
            .padding(Edges { bottom: space::S, ..Edges::ZERO })
            .child(page_row(heading))
            .child(column().height(needed.min(SHARE * cx.viewport().height)).child(rows)),
    )
}

#[derive(Hash)]
struct CardRow<'a> {
    id: &'a ConversationId,
    content: &'a Row,
    /// Only the first row of a card has one.
    author: Option<Author>,
    ends_card: bool,
    look: Look,
}

impl CardRow<'_> {
    fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        let piece = Piece { is_first: self.author.is_some(), is_last: self.ends_card };
        let top = f32::from(piece.is_first) * space::XS;
        let bottom = f32::from(piece.is_last) * space::XS;
        let inside = column().padding(Edges { top, bottom, ..Edges::all(space::XS) }).child(self.content());
        let card = framed(inside, piece, theme.hairline).background(theme.raised);
        page_row(column().padding(Edges { bottom: 2.0 * bottom, ..Edges::ZERO }).child(card))
    }

    fn open(&self, call: u64) -> Message {
        Action::OpenCall(self.id.room.clone(), Seq(call)).into()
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

    fn content(&self) -> Element<'static> {
        let theme = self.look.theme;
        match self.content {
            Row::Agent { name, totals, first_call: call } => {
                let color = self.author.as_ref().map_or(theme.text, |author| theme.author_color(author));
                let line = self.line(format!("{name}: {totals}"), call.map(|call| self.open(call)));
                row().child(
                    line.child(text(name, theme.label().color(color)).ellipsis())
                        .child(text(totals, theme.metadata()).ellipsis().grow()),
                )
            }
            Row::Fact(fact) => row().child(self.fact(fact)),
            Row::File { index, path, extent, is_open, call } => {
                let message = is_open
                    .map(|_| {
                        Message::Conversation(self.id.clone(), ConversationMessage::ToggleChangedFile(*index))
                    })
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
