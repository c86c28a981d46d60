//! What a repository's pages share.

use autopilot_model::browser::{Location, PageMessage};
use autopilot_model::call::exact;
use autopilot_model::screens::repository;
use autopilot_model::{Message, words};
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::browse::State;
use autopilot_text::plain::plain;
use wgpui::{Color, Edges, Field, MenuItem, Role, column, row, text};

use super::ids::field_id;
use crate::icon::Icon;
use crate::theme::{Theme, radius, size, space, strength};
use crate::view::{Element, Look};
use crate::widgets::{Button, compact_field, error_notice, icon, notice, page_row, text_field};

/// A title or a name is one line, and a longer one is nobody's.
const LONGEST_NAME: usize = 300;

pub(super) fn open(location: Location) -> Message {
    repository::Message::Open(location).into()
}

pub(super) fn name(text: &str) -> String {
    words::abridged(&exact::one_line(text), LONGEST_NAME)
}

/// With its year, since a repository's history is long.
pub(super) fn date(at: Timestamp, look: Look) -> String {
    look.local(at).format("%b %-d, %Y")
}

pub(super) fn facts(facts: impl IntoIterator<Item = Option<String>>) -> String {
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub(super) fn state_color(state: State, theme: &Theme) -> Color {
    match state {
        State::Open => theme.success,
        State::Merged => theme.accent,
        State::Draft | State::Closed => theme.faint,
    }
}

pub(super) fn chip(words: &str, color: Color, theme: &Theme) -> Element<'static> {
    row()
        .max_width(size::ASIDE)
        .padding(Edges::xy(space::S, 2.0))
        .radius(radius::CHIP)
        .background(color.opacity(strength::WASH))
        .child(text(name(words), theme.metadata().color(color)).ellipsis())
}

/// The strip under the tabs.
pub(super) fn bar(look: Look) -> Element<'static> {
    row()
        .min_height(look.target(size::ROW) + space::S)
        .gap(space::S)
        .padding(Edges::xy(space::S, space::XS))
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
}

pub(super) fn filter_field(value: &str, placeholder: &str, look: Look) -> Element<'static> {
    let field =
        text_field(value, placeholder, PageMessage::FilterChanged, PageMessage::ApplyFilter, look.theme);
    compact_field(field_id(), "Filter", Field { autofocus: false, ..field }, look).map(Message::from)
}

/// A row that opens `location`. The caller adds what follows its icon.
pub(super) fn link_row(
    symbol: (Icon, Color),
    label: &str,
    location: Location,
    look: Look,
) -> Element<'static> {
    let copied = match &location {
        Location::Path { path, .. } => Some(("Copy its path", path.clone())),
        Location::Commit(sha) => Some(("Copy its hash", sha.clone())),
        Location::Issue(number) | Location::Pull(number) => Some(("Copy its number", format!("#{number}"))),
        _ => None,
    };
    let copy = copied.map(|(verb, text)| MenuItem::new(verb, Message::Copy(text.into())));
    row()
        .key(&location)
        .min_height(look.target(size::CONTROL))
        .gap(space::S)
        .padding(Edges::xy(space::S, 0.0))
        .radius(radius::CONTROL)
        .hover(look.theme.hover)
        .role(Role::Button)
        .label(label)
        .context_menu([MenuItem::new("Open", open(location.clone()))].into_iter().chain(copy))
        .on_activate(open(location))
        .child(icon(symbol.0, symbol.1))
}

/// What a page leaves out, or that it has nothing.
pub(super) fn remark((words, look): (&str, Look)) -> Element<'static> {
    let style = look.theme.control().color(look.theme.muted);
    page_row(column().padding(Edges::all(space::S)).child(notice(Icon::Info, &plain(words), style)))
}

pub(super) fn statement(words: &str, look: Look) -> Element<'static> {
    let words = text(plain(words), look.theme.prose().color(look.theme.muted)).role(Role::Status);
    column().key("statement").grow().center().padding(Edges::all(space::XL)).child(words)
}

pub(super) fn waiting(look: Look) -> Element<'static> {
    statement("Loading…", look)
}

pub(super) fn failure(error: &ApiError, has_content: bool, look: Look) -> Element<'static> {
    let rest = if has_content { " What shows was read before that." } else { "" };
    let cause = error_notice(&format!("{}{rest}", plain(&error.message)), look.theme.control(), look.theme);
    row()
        .key("failure")
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .child(cause.grow())
        .child(Button::new("Try again", PageMessage::ReadOn).outlined().view(look))
}

/// The space before a page's first row, or after its last.
pub(super) fn margin((): ()) -> Element<'static> {
    column().height(space::S)
}
