//! What waits for the user, in every room.

use autopilot_domain::attention::Need;
use autopilot_model::screens::inbox::{InboxScreen, LIST, Message};
use autopilot_model::stores::inbox::InboxItem;
use autopilot_model::words;
use autopilot_protocol::Timestamp;
use autopilot_text::plain::plain;
use wgpui::{Color, Edges, Id, LazyRow, List, Time, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::widgets::{Button, choice_row, empty_state, icon, spacer};

const KEYS: &str = "Up and Down choose, Enter opens, E clears. Ctrl+I comes back here.";
const ADVICE: &str = "Approvals, questions, errors and finished work from every room show here.";

pub(super) fn view<'a>(screen: &'a InboxScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let look = cx.look;
    let allow = Button::new("Turn on notifications", Message::AllowNotifications).icon(Icon::Bell);
    let page = Page::new("Inbox")
        .controls([spacer()])
        .controls(cx.environment.can_ask_to_notify.then(|| allow.view(look)));
    let items = cx.model.stores.inbox.items();
    if items.is_empty() {
        let empty = empty_state("Nothing needs you", ADVICE, look.theme).centered_within(size::EMPTY_STATE);
        return page.child(column().grow().center().padding(Edges::all(space::L)).child(empty));
    }
    let rows = List::from_fn(items.len(), move |index| {
        let is_selected = index == screen.selected_index();
        LazyRow::timed(
            ItemRow { item: &items[index], is_first: index == 0, is_selected, look },
            ItemRow::view,
        )
    });
    let keys = row().height(size::HEADER).center().child(text(KEYS, look.theme.metadata()));
    page.child(list(Id::new(LIST), rows.take_keys())).children((!look.is_narrow).then_some(keys))
}

#[derive(Hash)]
struct ItemRow<'a> {
    item: &'a InboxItem,
    is_first: bool,
    is_selected: bool,
    look: Look,
}

impl ItemRow<'_> {
    fn view(self, now: Time) -> Element<'static, Message> {
        let Self { item, is_first, is_selected, look } = self;
        let InboxItem { id, agent, room_title, need, .. } = item;
        let theme = look.theme;
        let (symbol, color) = match need {
            Need::Approval => (Icon::Shield, theme.warning),
            Need::Question => (Icon::Question, theme.warning),
            Need::Stuck | Need::Error => (Icon::Warning, theme.danger),
            Need::Finished if item.absence.is_some() => (Icon::Power, theme.muted),
            Need::Finished => (Icon::Check, theme.success),
        };
        let (age, lasts) = words::age(Timestamp(now.0).since(item.since));
        let summary = plain(&item.summary).replace('\n', " ");
        let headline = format!("{agent} {}", item.describe());
        let label = format!("{headline} in {room_title}, {age}. {summary}");
        let first_line = row()
            .gap(space::S)
            .child(text(headline, theme.label()).ellipsis())
            .child(text(room_title, theme.control().color(theme.faint)).ellipsis().grow())
            .child(text(age, theme.metadata().tabular()));
        let second_line =
            (!summary.is_empty()).then(|| text(summary, theme.control().color(theme.muted)).ellipsis());
        let open = choice_row(label, is_selected, Message::Open(id.clone()), theme)
            .key(id)
            .grow()
            .align_start()
            .gap(space::M)
            .padding(Edges::all(space::M))
            .when(look.is_narrow, |item| item.background(Color::TRANSPARENT))
            .expires(now + lasts)
            .child(row().height(theme.label().line_height).child(icon(symbol, color)))
            .child(column().grow().child(first_line).children(second_line));
        let clear = Button::new("Clear", Message::Clear(id.clone()))
            .icon_only(Icon::Cross)
            .view(look)
            .label(format!("Clear: {agent} in {room_title}"));
        let side = if look.is_narrow { space::XS } else { space::L };
        column()
            .padding(Edges { top: if is_first { side } else { 0.0 }, ..Edges::xy(side, 0.0) })
            .child(row().centered_within(size::PROSE).gap(space::XS).child(open).child(clear))
    }
}
