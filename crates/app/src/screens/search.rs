//! Searching all that was said and done.

mod filters;
mod hit_row;

use autopilot_model::screens::search::{LIST, Message, SearchScreen};
use autopilot_model::words;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::ids::BackendId;
use autopilot_text::plain::plain;
use wgpui::{Edges, Field, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::widgets::{
    Button, empty_state, error_notice, field_frame, icon, labelled_field, notice, page_row, spacer,
    text_field,
};
use hit_row::HitRow;

const ADVICE: &str = "Prompts, replies, commands, paths and output, in every task and room. A hit has all your \
    words. Put a phrase in double quotes to find it as written.";
const INDEXING: &str = "Older records are still being indexed, so some hits may be missing.";
const AT_LIMIT: &str = "There are more hits than these. Add a word or a filter to narrow them.";

pub(crate) fn field_id() -> Id {
    Id::new("search")
}

pub(super) fn view<'a>(screen: &'a SearchScreen, cx: ViewContext<'a>) -> Page<'a, autopilot_model::Message> {
    let look = cx.look;
    let theme = look.theme;
    let hits = screen.hits();
    let muted = theme.control().color(theme.muted);
    let top = column()
        .role(Role::Search)
        .gap(space::S)
        .padding(Edges { top: space::L, bottom: space::S, ..Edges::ZERO })
        .child(field(screen, hits.len(), look).map(Into::into))
        .child(filters::view(screen, cx))
        .children(screen.failures().map(|(hub, error)| failure(hub, error, cx).map(Into::into)))
        .children(screen.is_indexing().then(|| notice(Icon::Hourglass, INDEXING, muted).role(Role::Status)));
    let body = if hits.is_empty() {
        page_row(column().padding(Edges::xy(0.0, space::XL)).children(absence(screen, look)))
    } else {
        let rows = List::from_fn(hits.len() + 1, move |index| match hits.get(index) {
            Some((hub, hit)) => LazyRow::new(HitRow::new(index, hub, hit, screen, cx), HitRow::view),
            None => LazyRow::new((screen.has_more(), screen.can_show_more(), look), last_row),
        });
        list(Id::new(LIST), rows.take_keys())
    };
    Page::new("Search").controls([spacer()]).child(page_row(top)).child(body.map(Into::into))
}

fn field(screen: &SearchScreen, hit_count: usize, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let placeholder = "Words, a path, or a \"phrase\"";
    let field = Field {
        on_recall: Some(Message::MoveSelection),
        ..text_field(&screen.text, placeholder, Message::TextChanged, Message::OpenSelected, theme)
    };
    let count = match hit_count as u64 {
        0 if screen.is_loading() => "Searching…".to_owned(),
        0 => String::new(),
        count if screen.has_more() => format!("{}+ hits", words::grouped(count)),
        count => words::count(count, "hit"),
    };
    field_frame(theme)
        .height(look.target(size::HEADER))
        .padding(Edges::xy(space::M, 0.0))
        .child(icon(Icon::Search, theme.faint))
        .child(labelled_field(field_id(), "Search for", field))
        .children((!count.is_empty()).then(|| text(count, theme.metadata().tabular()).role(Role::Status)))
}

fn failure(hub: &BackendId, error: &ApiError, cx: ViewContext<'_>) -> Element<'static, Message> {
    let theme = cx.look.theme;
    let remote = cx.model.stores.backends.remotes().find(|(id, _)| *id == hub);
    let name = plain(remote.map_or("Your hub", |(_, backend)| &backend.name));
    if error.kind == ErrorKind::NotFound {
        let words = format!("{name} was not searched. Its release has no search, or the room is gone.");
        return notice(Icon::Info, &words, theme.control().color(theme.muted)).key(hub);
    }
    row()
        .key(hub)
        .gap(space::M)
        .child(error_notice(&format!("{name} was not searched. {error}"), theme.control(), theme).grow())
        .child(Button::new("Try again", Message::Retry).outlined().view(cx.look))
}

/// Why there are no hits, once that is known.
fn absence(screen: &SearchScreen, look: Look) -> Option<Element<'static, Message>> {
    let (title, advice) = match screen {
        _ if screen.is_blank() => ("Find anything that was said or done", ADVICE),
        _ if !screen.has_results() => return None,
        _ if screen.is_indexing() => ("No hits so far", "The search is repeated until all is indexed."),
        _ if screen.is_filtered() => ("No hits", "Nothing within these filters has all those words."),
        _ => ("No hits", "Nothing has all those words. Try fewer, or take the quotes off a phrase."),
    };
    Some(empty_state(title, advice, look.theme).max_width(size::EMPTY_STATE))
}

fn last_row((has_more, can_show_more, look): (bool, bool, Look)) -> Element<'static, Message> {
    let content = if can_show_more {
        Some(Button::new("Show more hits", Message::ShowMore).outlined().view(look))
    } else {
        has_more.then(|| text(AT_LIMIT, look.theme.metadata()).shrink())
    };
    page_row(row().center().padding(Edges::xy(0.0, space::L)).children(content))
}
