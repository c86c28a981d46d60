//! The card that says what each agent did while the user was away.

use autopilot_model::ThreadMessage;
use autopilot_model::call::BodyRow;
use autopilot_model::catch_up::{CatchUp, CatchUpMessage, Fact, Row, Topic};
use autopilot_model::markdown::Piece;
use autopilot_model::stores::rooms::Absence;
use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::Author;
use wgpui::{Edges, Role, column, row, text};

use super::context::RowContext;
use super::spacing::left_off_line;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::Look;
use crate::views::names::Names;
use crate::widgets::markdown::framed;
use crate::widgets::{Button, choice_row, code, icon, page_row};

type Element = crate::view::Element<'static, ThreadMessage>;

#[derive(Hash)]
pub(super) struct CatchUpRow<'a> {
    /// `None` is the heading.
    content: Option<&'a Row>,
    /// Only the first row about an agent has one.
    author: Option<Author>,
    is_first_visit: bool,
    since: Option<Timestamp>,
    is_last: bool,
    ends_thread: bool,
    names: Names<'a>,
    look: Look,
}

impl<'a> CatchUpRow<'a> {
    pub(super) fn new(
        card: &'a CatchUp,
        absence: Absence,
        row: usize,
        ends_thread: bool,
        context: &RowContext<'a>,
    ) -> Self {
        let content = row.checked_sub(1).map(|index| &card.rows[index]);
        Self {
            content,
            author: if let Some(Row::Agent { name, .. }) = content {
                Some(context.state.author(name))
            } else {
                None
            },
            is_first_visit: absence.left_off().is_none(),
            since: card.digest.since,
            is_last: row == card.rows.len(),
            ends_thread,
            names: context.names,
            look: context.look,
        }
    }

    pub(super) fn view(self) -> Element {
        let theme = self.look.theme;
        let piece = Piece { is_first: self.content.is_none(), is_last: self.is_last };
        let top = if piece.is_first || self.author.is_some() { space::XS } else { 0.0 };
        let inside = column()
            .padding(Edges { top, bottom: f32::from(piece.is_last) * space::XS, ..Edges::all(space::XS) })
            .child(self.content.map_or_else(|| self.heading(), |content| self.content(content)));
        let card = framed(inside, piece, theme.hairline).background(theme.raised);
        let margin = Edges {
            top: f32::from(piece.is_first) * space::XL,
            bottom: f32::from(piece.is_last && self.ends_thread) * space::L,
            ..Edges::ZERO
        };
        let line = (piece.is_first && !self.is_first_visit).then(|| left_off_line(theme));
        page_row(column().padding(margin).children(line).child(card))
    }

    fn heading(&self) -> Element {
        let look = self.look;
        let period = match self.since {
            _ if self.is_first_visit => "In the last day".to_owned(),
            Some(since) => format!("Since you left, at {}", look.clock(since)),
            None => "Since you left".to_owned(),
        };
        let title = if self.is_last { format!("{period}: nothing to report") } else { period };
        let dismiss = Button::new("Dismiss", ThreadMessage::CatchUp(CatchUpMessage::Dismiss));
        row()
            .padding(Edges { left: space::S, ..Edges::ZERO })
            .gap(space::S)
            .child(icon(Icon::History, look.theme.accent))
            .child(text(title, look.theme.label()).role(Role::Heading).ellipsis().grow())
            .child(dismiss.icon_only(Icon::Cross).view(look).label("Dismiss the catch-up"))
    }

    /// One line, which leads somewhere if it has a `message`.
    fn line(&self, label: String, message: Option<ThreadMessage>) -> Element {
        let line = match message {
            Some(message) => choice_row(label, false, message, self.look.theme),
            None => row(),
        };
        line.grow()
            .min_height(self.look.target(size::CONTROL))
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
    }

    fn fact(&self, Fact { topic, words, code, detail, call }: &Fact) -> Element {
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
        self.line(label, call.map(open))
            .child(mark)
            .child(text(words, theme.control()).when(code.is_none() && detail.is_none(), Element::ellipsis))
            .children(code.as_ref().map(|code| text(code, theme.code().color(theme.muted)).ellipsis()))
            .children(detail.map(|detail| text(detail, theme.control().color(theme.faint)).ellipsis().grow()))
    }

    fn content(&self, content: &Row) -> Element {
        let theme = self.look.theme;
        match content {
            Row::Agent { name, totals, first_call: call } => {
                let name = self.names.agent(name);
                let color = self.author.as_ref().map_or(theme.text, |author| theme.author_color(author));
                let line = self.line(format!("{name}: {totals}"), call.map(open));
                row().child(
                    line.child(text(name, theme.label().color(color)).ellipsis())
                        .child(text(totals, theme.metadata()).ellipsis().grow()),
                )
            }
            Row::Fact(fact) => row().child(self.fact(fact)),
            Row::File { index, path, extent, is_open, call } => {
                let message = is_open
                    .map(|_| ThreadMessage::CatchUp(CatchUpMessage::ToggleFile(*index)))
                    .or(call.map(open));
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
                    Button::new("Card", open(call)).view(self.look).label(format!("Last edit of {path}"))
                });
                row().child(line).children(card)
            }
            Row::Diff(BodyRow::Diff(line)) => code::diff_line(line, theme).unselectable(),
            Row::Diff(_) => row().padding(Edges::xy(space::S, 0.0)).child(text("⋯", theme.metadata())),
        }
    }
}

fn open(call: u64) -> ThreadMessage {
    ThreadMessage::CatchUp(CatchUpMessage::OpenCall(Seq(call)))
}
