//! One conversation: its thread and its composer. Every message that it sends names the
//! conversation, so any number can be drawn at once.

mod controls;
mod footer;
mod presence;
mod queue;
mod slash_commands;

use autopilot_model::screens::ScreenKind;
use autopilot_model::stores::rooms::{ConversationRef, Older};
use autopilot_model::{Message, ThreadId};
use autopilot_protocol::access;
use autopilot_protocol::client::Connection;
use wgpui::{Edges, column};

use super::find;
use super::names::Names;
use super::thread::ThreadView;
use super::tool_card::Clock;
use crate::theme::{size, space};
use crate::view::{Element, ViewContext};
use crate::widgets::{code, empty_state};
pub(crate) use footer::composer_id;

const EMPTY: &str = "Nothing here yet";

/// `extra_control` goes among the agent's controls, while the agent can be steered.
pub(crate) fn view<'a>(
    conversation: ConversationRef<'a>,
    extra_control: Option<Element<'static>>,
    cx: ViewContext<'a>,
) -> Element<'a> {
    column()
        .key(conversation.id)
        .grow()
        .children(find::bar(&conversation.id.clone().into(), cx))
        .child(chat(conversation, cx))
        .child(footer::view(conversation, extra_control, cx))
}

/// The thread alone.
pub(crate) fn chat<'a>(conversation: ConversationRef<'a>, cx: ViewContext<'a>) -> Element<'a> {
    let ConversationRef { id, room, thread, .. } = conversation;
    if thread.entries().is_empty() && (!conversation.older.exists() || id.agent.is_some()) {
        let content = if matches!(room.connection, Connection::Closed(_)) {
            Some(empty_state("This room cannot be opened", "Pick another in the sidebar.", cx.look.theme))
        } else {
            let is_known = room.is_loaded && !matches!(conversation.older, Older::Loading(_));
            is_known.then(|| first_steps(conversation, cx))
        };
        return column().grow().center().padding(Edges::all(space::L)).children(content);
    }
    thread_view(conversation, cx).view()
}

pub(crate) fn thread_view<'a>(conversation: ConversationRef<'a>, cx: ViewContext<'a>) -> ThreadView<'a> {
    let ConversationRef { id, room, thread, visit, .. } = conversation;
    let task = id.agent.as_ref().and_then(|agent| cx.model.stores.tasks.of_agent(&id.room, agent));
    let is_on_task_screen = cx.model.screens.current().kind() == ScreenKind::Task;
    ThreadView {
        clock: Clock::Ahead(cx.model.stores.backends.clock_offset(&room.id.backend)),
        can_answer: cx.model.stores.steers(&id.room),
        can_load_older: conversation.older.can_be_loaded(),
        hides_queued: conversation.session().is_some_and(|(_, session)| !session.queue.is_empty())
            && cx.model.stores.steers(&id.room),
        has_older: conversation.older.exists() || task.is_some_and(|task| !task.earlier_names.is_empty()),
        names: Names {
            user: cx.model.stores.host_of(&id.room),
            is_of_one_agent: id.agent.is_some(),
            program: task.map(|task| task.agent.as_str()),
        },
        channel_tasks: id.agent.is_none().then_some((&cx.model.stores.tasks, &id.room)),
        review: cx
            .model
            .stores
            .tasks
            .key_of_conversation(id)
            .and_then(|key| cx.model.stores.reviews.get(key))
            .filter(|_| is_on_task_screen),
        absence: visit.absence,
        catch_up: visit.catch_up.as_ref(),
        ..ThreadView::new(ThreadId::Conversation(id.clone()), thread, &room.state, cx)
    }
}

fn first_steps(conversation: ConversationRef<'_>, cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let theme = look.theme;
    let id = conversation.id;
    if let Some(agent) = &id.agent {
        let takes_messages = conversation.session().is_none_or(|(_, session)| session.takes_messages());
        let title = if takes_messages { format!("What should {agent} do?") } else { EMPTY.to_owned() };
        return empty_state(
            &title,
            "Its replies, its tool calls and its requests for approval show here.",
            theme,
        );
    }
    if cx.model.stores.role_on(&id.room.backend) == access::Role::Viewer {
        return empty_state(EMPTY, "What people and agents write in this room shows here.", theme);
    }
    if !id.room.backend.is_local() {
        return empty_state(EMPTY, "Write a message below to begin.", theme);
    }
    if cx.model.stores.tasks.has_any_in(&id.room) {
        let advice = "Its imported tasks are listed under its name, and Search finds what was said in them.";
        return empty_state("Nothing live here yet", advice, theme);
    }
    let command =
        format!(r#"autopilot push-event {} my-agent status_change --data '{{"status":"working"}}'"#, id.room);
    column()
        .centered_within(size::EMPTY_STATE)
        .gap(space::L)
        .child(empty_state(EMPTY, "Write a message below, or have an agent report from a terminal:", theme))
        .child(code::snippet(&command, Message::Copy, look))
}
