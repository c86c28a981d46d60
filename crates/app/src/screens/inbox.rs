//! What waits for the user, in every room.

mod answer;
mod item;

use autopilot_model::screens::inbox::{InboxScreen, LIST, Message, Row};
use autopilot_model::stores::backends::{Backends, Unheard};
use autopilot_protocol::backend::Kind;
use autopilot_protocol::client::Connection;
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::widgets::{Button, caption, empty_state, notice, spacer};
pub(crate) use answer::reply_id;
use item::ItemRow;

const LIST_WIDTH: f32 = 340.0;
const PANE_FITS_FROM: f32 = 730.0;
const KEYS: &str = "Up and Down choose, Enter opens, E clears, S snoozes, R restores, Z undoes.";
const ADVICE: &str = "Approvals, questions, errors and finished work from every room show here.";
const WORKER_ADVICE: &str = "Of a Rooms worker, only the latest messages of its newest rooms are read.";

pub(super) fn view<'a>(screen: &'a InboxScreen, cx: ViewContext<'a>) -> Page<'a, autopilot_model::Message> {
    let (look, stores) = (cx.look, &cx.model.stores);
    let can_undo = stores.inbox.can_undo();
    let allow = Button::new("Turn on notifications", Message::AllowNotifications)
        .icon(Icon::Bell)
        .show_label(!(look.is_narrow && can_undo));
    let page = Page::<Message>::new("Inbox")
        .controls([spacer()])
        .controls(can_undo.then(|| Button::new("Undo", Message::Undo).view(look)))
        .controls(cx.environment.can_ask_to_notify.then(|| allow.view(look)))
        .map(autopilot_model::Message::from);
    let rows = screen.rows(stores);
    if rows.iter().all(|row| row.item().is_none()) {
        return page.child(empty(&rows, &stores.backends, look).map(Into::into));
    }
    let has_pane = cx.screen_width() >= PANE_FITS_FROM;
    let rows = List::from_fn(rows.len(), move |index| {
        let is_first = index == 0;
        match rows[index] {
            Row::Item(item) => {
                let data =
                    (ItemRow { item, is_selected: screen.is_selected(item), has_pane, look }, is_first);
                LazyRow::timed(data, |(item, is_first), now| list_row(item.view(now), is_first, item.look))
            }
            other => LazyRow::new((other, is_first, look), |(other, is_first, look)| {
                // A heading stays close to its items.
                let bottom = if matches!(other, Row::Unheard(_)) { space::M } else { space::XS };
                let padding = Edges { bottom, ..Edges::all(space::M) };
                list_row(column().padding(padding).children(note(other, look)), is_first, look)
            }),
        }
    });
    let keys = row().height(size::HEADER).center().child(text(KEYS, look.theme.metadata()).ellipsis());
    let keys = keys.border(Edges { top: 1.0, ..Edges::ZERO }, look.theme.hairline);
    let items = list(Id::new(LIST), rows.take_keys()).map(Into::into);
    let pane = match screen.selected(stores) {
        _ if !has_pane => None,
        Some(item) => Some(answer::view(item, cx)),
        None => screen.is_cut_off().then(|| answer::cut_off(look)),
    };
    let body = match pane {
        Some(pane) => {
            let items = column()
                .width(LIST_WIDTH)
                .border(Edges { right: 1.0, ..Edges::ZERO }, look.theme.hairline)
                .child(items);
            row().grow().align_stretch().child(items).child(pane)
        }
        None => items,
    };
    page.child(body).children((!look.is_narrow).then_some(keys))
}

/// It says that nothing waits only if every backend has been heard.
fn empty(rows: &[Row<'_>], backends: &Backends, look: Look) -> Element<'static, Message> {
    let title = if backends.unheard().any(|backend| *backend.connection != Connection::Connecting) {
        "Cannot tell what needs you"
    } else if backends.unheard().next().is_some() || !backends.are_listed() {
        "Checking what needs you"
    } else {
        "Nothing needs you"
    };
    let has_worker = backends.remotes().any(|(_, backend)| backend.kind == Some(Kind::RoomsWorker));
    let advice = if has_worker { format!("{ADVICE} {WORKER_ADVICE}") } else { ADVICE.to_owned() };
    let content = empty_state(title, &advice, look.theme)
        .children(rows.iter().filter_map(|row| note(*row, look)))
        .centered_within(size::EMPTY_STATE);
    column().grow().center().padding(Edges::all(space::L)).child(content)
}

fn list_row(content: Element<'static, Message>, is_first: bool, look: Look) -> Element<'static, Message> {
    let side = if look.is_narrow { space::XS } else { space::S };
    column()
        .padding(Edges { top: if is_first { side } else { 0.0 }, ..Edges::xy(side, 0.0) })
        .child(content.centered_within(size::PROSE))
}

/// Any row but an item.
fn note(content: Row<'_>, look: Look) -> Option<Element<'static, Message>> {
    Some(match content {
        Row::Item(_) => return None,
        Row::Unheard(backend) => unheard(backend, look),
        Row::SnoozedHeading => caption("Snoozed", look.theme),
        Row::ClearedHeading { count, is_expanded } => {
            let label = format!("{} {count} cleared", if is_expanded { "Hide" } else { "Show" });
            let toggle = Button::new(label, Message::ShowCleared(!is_expanded)).outlined().view(look);
            row().child(toggle.key("cleared").expanded(is_expanded))
        }
    })
}

fn unheard(Unheard { name, connection }: Unheard<'_>, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let name = name.unwrap_or("your hub");
    let (symbol, color, words) = match connection {
        Connection::Reconnecting(error) | Connection::Closed(error) => (
            Icon::Warning,
            theme.warning,
            format!("What waits on {name} may be missing or out of date. {error}"),
        ),
        Connection::Connecting | Connection::Live => {
            (Icon::Hourglass, theme.muted, format!("Connecting to {name}…"))
        }
    };
    notice(symbol, &words, theme.control().color(color)).gap(space::M).role(Role::Status)
}
