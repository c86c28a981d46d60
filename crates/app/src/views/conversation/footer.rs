//! Below a thread: any failure, the composer, and the agent's controls.

use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_model::{ConversationId, Message};
use autopilot_protocol::access;
use autopilot_protocol::api_error::ErrorKind;
use autopilot_protocol::client::Connection;
use autopilot_protocol::session::Steering;
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Role, column, row};

use super::{controls, presence, queue, slash_commands};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, ViewContext};
use crate::views::{composer, todos};
use crate::widgets::{Button, notice, text_field};

const CHANNEL: &str = "Messages here are for the people in this room, and reach no task. Open a task to tell its agent something.";

pub(crate) fn composer_id(conversation: &ConversationId) -> Id {
    Id::new(("composer", conversation))
}

pub(super) fn view<'a>(
    conversation: ConversationRef<'a>,
    extra_control: Option<Element<'static>>,
    cx: ViewContext<'a>,
) -> Element<'a> {
    let ConversationRef { id, room, visit, .. } = conversation;
    let stores = &cx.model.stores;
    let theme = cx.look.theme;
    let failure = match (&room.connection, &room.refusal) {
        (Connection::Closed(error), _) | (_, Some(error)) => Some((error, theme.danger)),
        (Connection::Reconnecting(error), _) => Some((error, theme.warning)),
        (Connection::Connecting | Connection::Live, None) => None,
    };
    let failure = failure.map(|(error, color)| {
        notice(Icon::Warning, &error.message, theme.metadata().color(color)).role(Role::Alert)
    });
    let session = conversation.session().map(|(_, session)| session);
    let operated = session.filter(|_| stores.steers(&id.room));
    let publisher = stores.rooms.get(&id.room).and_then(|room| room.publisher.as_ref());
    let absent_publisher =
        publisher.filter(|publisher| !publisher.is_connected && !publisher.is_revoked()).map(|publisher| {
            let words = format!("{} This is what it last said.", publisher.absence());
            notice(Icon::Warning, &words, theme.metadata().color(theme.warning)).role(Role::Status)
        });
    let undelivered = publisher.and_then(|publisher| publisher.undelivered.as_deref()).map(|cause| {
        let words = format!("A message that was kept for this room was not taken. {}", plain(cause));
        notice(Icon::Warning, &words, theme.metadata().color(theme.warning))
    });
    let presence = operated
        .filter(|_| absent_publisher.is_none())
        .and_then(|session| presence::view(conversation, session, cx));
    let queue = operated.and_then(|session| queue::view(session, conversation.is_agent_working(), cx.look));
    let in_conversation = |element: Element<'static, _>| element.map_with(id.clone(), Message::Conversation);
    let plan_owner = id.agent.as_deref().filter(|_| visit.is_plan_open);
    let plan =
        plan_owner.and_then(|agent| todos::view(&room.state, Some(agent), Id::new(("plan", id)), cx.look));
    let entry = if matches!(&room.connection, Connection::Closed(error) if error.kind == ErrorKind::NotFound)
    {
        None
    } else if stores.role_on(&id.room.backend) == access::Role::Viewer {
        let words =
            if stores.is_operator() { "This connection is read-only." } else { "This link is read-only." };
        Some(notice(Icon::Lock, words, theme.metadata()))
    } else if let Some(refusal) = stores.steering_refusal(&id.room) {
        Some(notice(Icon::Lock, &refusal, theme.metadata()))
    } else if session.is_none_or(|session| session.takes_messages())
        || (conversation.is_only_imported && stores.steers(&id.room))
    {
        Some(in_conversation(message_field(conversation, cx)))
    } else {
        None
    };
    let has_sessions = id.agent.is_some() || room.state.agents.values().any(|agent| agent.session.is_some());
    let measure = column()
        .centered_within(size::PROSE)
        .gap(space::S)
        .children(failure)
        .children(absent_publisher)
        .children(undelivered)
        .children(presence)
        .children(
            (has_sessions && id.agent.is_none() && stores.steering_refusal(&id.room).is_none())
                .then(|| notice(Icon::Info, CHANNEL, theme.metadata())),
        )
        .children(plan)
        .children(queue.map(in_conversation))
        .children(slash_commands::view(conversation, cx.look).map(in_conversation))
        .children(entry.map(|entry| entry.key("composer")))
        .children(if has_sessions {
            Some(controls::view(conversation, extra_control, cx))
        } else {
            controls::catch_up_button(conversation, cx.look).map(|button| row().child(button))
        });
    let bottom = if has_sessions { space::S } else { space::L };
    column().key("footer").padding(Edges { top: space::XS, bottom, ..Edges::all(space::L) }).child(measure)
}

fn message_field(
    conversation: ConversationRef<'_>,
    cx: ViewContext<'_>,
) -> Element<'static, ConversationMessage> {
    let look = cx.look;
    let room = &conversation.id.room;
    let is_working = conversation.is_agent_working();
    let placeholder = match &conversation.id.agent {
        Some(_) if is_working => "Queue a follow-up".to_owned(),
        Some(name) => {
            format!("Message {}", cx.model.stores.tasks.of_agent(room, name).map_or(name, |task| &task.agent))
        }
        None if room.is_supervisor() => "Message the Supervisor".to_owned(),
        None => "Message the room".to_owned(),
    };
    let stop = if conversation.can_stop_agent() {
        Some(ConversationMessage::Steer(Steering::Pause))
    } else {
        conversation.room.active_run.map(|_| ConversationMessage::CancelRun)
    };
    let is_stopping = conversation.session().is_some_and(|(_, session)| session.is_stopping);
    let stop = stop.map(|stop| {
        Button::new(if is_stopping { "Stopping…" } else { "Stop" }, stop)
            .icon(Icon::Stop)
            .outlined()
            .view(look)
    });
    let draft = conversation.draft();
    let field = text_field(
        draft,
        &placeholder,
        ConversationMessage::DraftChanged,
        ConversationMessage::Send,
        look.theme,
    );
    composer::for_conversation(composer_id(conversation.id), field, stop, conversation, cx)
}
