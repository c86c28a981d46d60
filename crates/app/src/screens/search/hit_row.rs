//! One hit: where it is, and the words around it.

use std::time::Duration;

use autopilot_model::screens::search::{Message, SearchScreen};
use autopilot_model::words;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::search::{Hit, HitKind};
use autopilot_text::plain::plain;
use wgpui::{Edges, Span, SpanStyle, Time, column, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, space, strength};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{aside, choice_row, icon, page_row};

/// An older hit gives its date, which is easier to place than a count of days.
const DATED_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Hash)]
pub(super) struct HitRow<'a> {
    index: usize,
    hit: &'a Hit,
    /// The connection that it is on, unless that is the user's own hub.
    hub: Option<&'a str>,
    age: String,
    /// When `age` changes.
    expires: Option<Time>,
    is_selected: bool,
    look: Look,
}

impl<'a> HitRow<'a> {
    pub(super) fn new(
        index: usize,
        hub: &BackendId,
        hit: &'a Hit,
        screen: &SearchScreen,
        cx: ViewContext<'a>,
    ) -> Self {
        let stores = &cx.model.stores;
        let (age, expires) = match cx.time_on(hub).since(hit.at) {
            age if age < DATED_AFTER => {
                let (words, lasts) = words::age(age);
                (words, Some(cx.now + lasts))
            }
            _ => (stores.calendar.day_of(hit.at).describe(), None),
        };
        let hub = stores.backends.remotes().find(|(id, _)| *id == hub).map(|(_, backend)| &*backend.name);
        Self { index, hit, hub, age, expires, is_selected: index == screen.selected, look: cx.look }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        let Self { index, hit, hub, age, expires, is_selected, look } = self;
        let theme = look.theme;
        let title = plain(&hit.title);
        let room = hit.task.is_some().then_some(&*hit.room);
        let facts = [Some(hit.kind.name()), Some(&*hit.agent), room, hub];
        let facts = plain(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")).into_owned();
        let (snippet, marks) = marked_snippet(hit, theme);
        let label = format!("{title}: {snippet} ({facts}, {age})");

        let facts = text(facts, theme.metadata());
        let (beside, below) =
            if look.is_narrow { (None, Some(facts.ellipsis())) } else { (Some(aside(facts)), None) };
        let heading = row()
            .gap(space::S)
            .child(text(title, theme.label()).ellipsis())
            .children(beside)
            .child(row().grow())
            .child(text(age, theme.metadata()));
        let is_prose =
            matches!(hit.kind, HitKind::Title | HitKind::Prompt | HitKind::Reply | HitKind::Message);
        let style = if is_prose { theme.control() } else { theme.code() };
        let snippet = text(snippet, style.color(theme.muted)).spans(marks);
        let line = choice_row(label, is_selected, Message::Open(index), theme)
            .align_start()
            .gap(space::S)
            .padding(Edges::all(space::S))
            .expires(expires)
            .child(row().height(theme.label().line_height).child(icon(symbol(hit.kind), theme.faint)))
            .child(column().grow().children([heading, snippet]).children(below));
        page_row(line)
    }
}

fn symbol(kind: HitKind) -> Icon {
    match kind {
        HitKind::Title => Icon::ListChecks,
        HitKind::Prompt => Icon::People,
        HitKind::Reply => Icon::Robot,
        HitKind::Message => Icon::Hash,
        HitKind::Command => Icon::Terminal,
        HitKind::Path => Icon::File,
        HitKind::Input => Icon::Pencil,
        HitKind::Output => Icon::FileText,
    }
}

/// A connected hub may send anything, so a mark that is out of order or splits a character is passed over.
fn marked_snippet(hit: &Hit, theme: &Theme) -> (String, Vec<Span>) {
    let style = SpanStyle {
        color: Some(theme.text),
        background: Some(theme.warning.opacity(strength::CHANGED_WORD)),
        ..SpanStyle::default()
    };
    let mut shown = String::new();
    let mut spans = Vec::new();
    let mut done = 0;
    for mark in &hit.marks {
        let Some((before, marked)) = hit.snippet.get(done..mark.start).zip(hit.snippet.get(mark.clone()))
        else {
            continue;
        };
        shown += &plain(before);
        let start = shown.len();
        shown += &plain(marked);
        spans.push(Span { range: start..shown.len(), style: style.clone() });
        done = mark.end;
    }
    shown += &plain(&hit.snippet[done..]);
    (shown, spans)
}
