//! The selected item beside the list: its request or its agent's last words, and the way to answer.

use std::ops::Range;

use autopilot_model::screens::inbox;
use autopilot_model::stores::inbox::InboxItem;
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_model::thread::{Body, Entry, EntryKey};
use autopilot_model::{ConversationId, Message, ThreadId, ThreadMessage};
use autopilot_protocol::ids::Seq;
use autopilot_protocol::inbox::Need;
use autopilot_protocol::op::Voice;
use autopilot_protocol::session::{Link, Origin, Session};
use autopilot_text::plain::plain;
use wgpui::{Edges, Field, Id, List, ListSource, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::{composer, conversation};
use crate::widgets::{Button, empty_state, error_notice, header, notice, page_row, text_field};

/// The most entries that show of an agent's last turn.
const MOST_ENTRIES: usize = 3;

pub(crate) fn reply_id(id: &ConversationId) -> Id {
    Id::new(("inbox reply", id))
}

pub(super) fn view<'a>(item: &'a InboxItem, cx: ViewContext<'a>) -> Element<'a> {
    let stores = &cx.model.stores;
    let theme = cx.look.theme;
    let task = stores.tasks.of_agent(&item.id.room, &item.agent);
    let facts =
        [task.map(|task| &*task.agent), Some(&item.room_title), task.and_then(|task| task.branch.as_deref())];
    let bar = header(cx.look)
        .child(text(plain(item.subject()), theme.label()).role(Role::Heading).ellipsis())
        .child(
            text(facts.into_iter().flatten().collect::<Vec<_>>().join("  ·  "), theme.metadata())
                .ellipsis()
                .grow(),
        )
        .child(Button::new("Open", inbox::Message::Open(item.id.clone())).outlined().view(cx.look));
    let pane = column().key(&item.id).grow().role(Role::Region).label("Selected item").child(bar);

    let shown = stores.rooms.conversation(&stores.conversation_of(item));
    let entries = shown.map(|shown| entries_of(item, shown)).unwrap_or_default();
    let is_summary =
        |entry: &Entry| matches!(&entry.body, Body::Said(said) if said.chat_message.text == item.summary);
    // A thread does not say that its agent is stuck, and may not have loaded.
    let has_summary = !item.summary.is_empty()
        && (entries.is_empty() || matches!(item.need, Need::Stuck | Need::Error))
        && !shown.is_some_and(|shown| shown.thread.entries().range(entries.clone()).any(is_summary));
    let summary = has_summary.then(|| {
        let summary = notice(Icon::Info, &plain(&item.summary), theme.control().color(theme.muted));
        page_row(summary.padding(Edges { top: space::L, ..Edges::ZERO }))
    });
    let Some(shown) = shown else { return pane.children(summary) };
    let excerpt = conversation::thread_view(shown, cx).excerpt(entries);
    let drawn = item.approval.clone().filter(|_| excerpt.item_count() > 0);
    let on_shown = drawn.map(|request| (excerpt.key(0), ThreadMessage::RequestShown(request)));
    let excerpt = List::from_source(excerpt).on_shown(on_shown);
    let excerpt = list(Id::new(("inbox excerpt", &item.id)), excerpt);
    let excerpt = excerpt.map_with(ThreadId::Conversation(shown.id.clone()), Message::Thread);
    pane.children(summary)
        .child(column().key("excerpt").grow().padding(Edges { top: space::S, ..Edges::ZERO }).child(excerpt))
        .children(stores.operates(&item.id.room.backend).then(|| footer(item, shown, cx)))
}

pub(super) fn cut_off(look: Look) -> Element<'static> {
    let advice = "It was answered elsewhere, or its agent went on. Press Esc or click an item to go on.";
    let content = empty_state("That item has gone", advice, look.theme)
        .role(Role::Alert)
        .centered_within(size::EMPTY_STATE);
    column().grow().center().padding(Edges::all(space::L)).child(content)
}

/// A request alone, so that no other can be taken for it, or else what its agent wrote last.
fn entries_of(item: &InboxItem, shown: ConversationRef<'_>) -> Range<usize> {
    let entries = shown.thread.entries();
    if item.approval.is_some() {
        let index = entries.iter().rposition(|entry| entry.key == EntryKey::Docked(Seq(item.id.cause.seq())));
        return index.map(|index| index..index + 1).unwrap_or_default();
    }
    let is_own = |entry: &Entry| entry.author().is_some_and(|author| author.name == item.agent);
    let Some(last) = entries.iter().rposition(is_own) else { return Range::default() };
    let is_own_message = |entry: &&Entry| {
        is_own(entry) && matches!(&entry.body, Body::Said(said) if said.chat_message.voice != Voice::Thinking)
    };
    let count = entries.range(..=last).rev().take(MOST_ENTRIES).take_while(is_own_message).count();
    last + 1 - count.max(1)..last + 1
}

fn footer(item: &InboxItem, shown: ConversationRef<'_>, cx: ViewContext<'_>) -> Element<'static> {
    let theme = cx.look.theme;
    let modifier = if cx.environment.has_command_key { "Cmd" } else { "Ctrl" };
    let session = shown.session().map(|(_, session)| session);
    let mut requests =
        shown.thread.asking().filter_map(|(_, call)| Some((call.pending_approval()?, &call.form)));
    let request = requests.find(|(request, _)| Some(&request.id) == item.approval.as_ref());
    let is_lasting = request.is_some_and(|(request, _)| request.is_lasting);
    let has_reason = request.is_some_and(|(_, form)| !form.verdict.reason.trim().is_empty());
    // A message starts one of the hub's own agents again.
    let is_reachable = |session: &Session| {
        session.takes_messages() && (session.link != Link::Ended || session.origin == Origin::Local)
    };
    let (field, hint) = match item.need {
        Need::Approval if has_reason => (None, "Enter denies it, with that reason.".to_owned()),
        Need::Approval if is_lasting => {
            (None, format!("Only its button accepts this. {modifier}+D skips it."))
        }
        Need::Approval if item.approval.is_some() => {
            (None, format!("{modifier}+Enter allows once, {modifier}+D denies, and A writes a reason."))
        }
        Need::Question if item.approval.is_some() => (
            None,
            format!("A goes to the question, {modifier}+Enter sends the answer, and {modifier}+D skips it."),
        ),
        Need::Approval | Need::Question => (None, "It is answered where it runs.".to_owned()),
        _ if session.is_some_and(|session| !is_reachable(session)) => {
            (None, "No reply can reach it now. Open it to go on with it.".to_owned())
        }
        _ => (Some(reply_field(shown, cx)), "A writes a reply.".to_owned()),
    };
    let refusal =
        shown.room.refusal.as_ref().map(|error| error_notice(&error.message, theme.metadata(), theme));
    let hint = row().center().child(text(hint, theme.metadata()).ellipsis());
    page_row(
        column()
            .gap(space::S)
            .padding(Edges::xy(0.0, space::M))
            .children(refusal)
            .children(field)
            .child(hint),
    )
}

/// It never takes the focus by itself, since the list's keys are letters.
fn reply_field(shown: ConversationRef<'_>, cx: ViewContext<'_>) -> Element<'static> {
    let field = text_field(
        shown.draft(),
        "Reply",
        ConversationMessage::DraftChanged,
        ConversationMessage::Send,
        cx.look.theme,
    );
    let field = Field { autofocus: false, ..field };
    composer::for_conversation(reply_id(shown.id), field, None, shown, cx)
        .map_with(shown.id.clone(), Message::Conversation)
}
