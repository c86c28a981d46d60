//! What waits for the user, in every room.

use autopilot_model::inbox::{Inbox, InboxMessage, Item, Need};
use autopilot_model::{Message, words};
use autopilot_protocol::Timestamp;
use autopilot_text::plain::plain;
use wgpui::{Color, Context, Edges, Id, List, Rows, Time, column, fingerprint, list, row, text};

use super::screen;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Button, Element, Look, choice_row, empty_state, icon, spacer};

const KEYS: &str = "Up and Down choose, Enter opens, E clears. Ctrl+I comes back here.";

pub(crate) fn list_id() -> Id {
    Id::new("inbox")
}

pub(super) fn view<'a>(model: &'a autopilot_model::Model, look: Look, context: &Context) -> Element<'a> {
    let (theme, inbox) = (look.theme, &model.inbox);
    let allow = context.environment.can_ask_to_notify.then(|| {
        Button::new("Turn on notifications", InboxMessage::AllowNotifications).icon(Icon::Bell).view(look)
    });
    let screen = screen(model, "Inbox", [spacer()].into_iter().chain(allow), look);
    if inbox.items.is_empty() {
        let empty = empty_state(
            "Nothing needs you",
            "Approvals, questions, errors and finished work from every room show here.",
            theme,
        );
        return screen.child(
            column().grow().center().padding(Edges::all(space::L)).child(empty.centered_within(520.0)),
        );
    }
    let keys =
        (!look.is_narrow).then(|| row().height(size::HEADER).center().child(text(KEYS, theme.metadata())));
    screen.child(list(list_id(), List::new(Items { inbox, look }).take_keys())).children(keys)
}

struct Items<'a> {
    inbox: &'a Inbox,
    look: Look,
}

impl Rows<Message> for Items<'_> {
    fn item_count(&self) -> usize {
        self.inbox.items.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((self.look, &self.inbox.items[index], index == self.inbox.selected()))
    }

    fn build(&self, index: usize, _: usize, now: Time) -> Element<'static> {
        let (theme, item, is_selected) =
            (self.look.theme, &self.inbox.items[index], index == self.inbox.selected());
        let Item { agent, room_name, need, .. } = item;
        let (symbol, color) = match need {
            Need::Approval => (Icon::Shield, theme.warning),
            Need::Question => (Icon::Question, theme.warning),
            Need::Stuck | Need::Error => (Icon::Warning, theme.danger),
            Need::Finished => (Icon::Check, theme.success),
        };
        let ((age, lasts), summary) =
            (words::age(Timestamp(now.0).since(item.since)), plain(&item.summary).replace('\n', " "));
        let headline = format!("{agent} {}", need.describe());
        let first = row()
            .gap(space::S)
            .child(text(&headline, theme.label()).ellipsis())
            .child(text(room_name, theme.control().color(theme.faint)).ellipsis().grow());
        let words = column().grow().child(first.child(text(&age, theme.metadata().tabular())));
        let open = choice_row(
            format!("{headline} in {room_name}, {age}. {summary}"),
            is_selected,
            InboxMessage::Open(Some(item.id())).into(),
            theme,
        )
        .key(item.id())
        .grow()
        .align_start()
        .gap(space::M)
        .padding(Edges::all(space::M))
        .when(self.look.is_narrow, |item| item.background(Color::TRANSPARENT))
        .expires(now + lasts)
        .child(row().height(theme.label().line_height).child(icon(symbol, color)))
        .child(words.children(
            (!summary.is_empty()).then(|| text(summary, theme.control().color(theme.muted)).ellipsis()),
        ));
        let clear = Button::new("Clear", InboxMessage::Clear(Some(item.id())))
            .icon_only(Icon::Cross)
            .view(self.look)
            .label(format!("Clear: {agent} in {room_name}"));
        let side = if self.look.is_narrow { space::XS } else { space::L };
        let line = row().centered_within(size::PROSE).gap(space::XS).child(open).child(clear);
        column()
            .padding(Edges { top: if index == 0 { side } else { 0.0 }, ..Edges::xy(side, 0.0) })
            .child(line)
    }
}
