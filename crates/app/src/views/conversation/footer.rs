//! Below a thread: any failure, the composer, and the agent's controls.

use autopilot_model::modals::picker::{Picker, PickerKind};
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_model::{Message, words};
use autopilot_protocol::access;
use autopilot_protocol::client::Connection;
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::{Link, Origin, Session, Steering};
use wgpui::{Edges, Id, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::todos;
use crate::widgets::{Button, code, composer, notice, spacer, text_field};

const STARTING: &str = "Starting the agent. What you send meanwhile waits for it.";
const RUN_COMMAND: &str = "Run this in your checkout, on the machine where the agent is to work. What you \
    send meanwhile waits for it.";
const AWAITING_RELAY: &str = "Waiting for the connector to join the worker's relay.";
const TUNNEL_UNUSED: &str = "Nothing has connected to this tunnel yet.";
const TUNNEL_LOST: &str = "The tunnel dropped. It reconnects and catches up by itself while autopilot \
    connect runs; else start that again.";
const TUNNEL_ENDED: &str = "This agent has ended. To resume it, run autopilot connect again.";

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
    let link = session.filter(|_| stores.is_operator()).and_then(|session| link(conversation, session, cx));
    let plan_owner = id.agent.as_deref().filter(|_| visit.is_plan_open);
    let plan =
        plan_owner.and_then(|agent| todos::view(&room.state, Some(agent), Id::new(("plan", id)), cx.look));
    let entry = if stores.role() == access::Role::Viewer {
        notice(Icon::Lock, "This link is read-only.", theme.metadata())
    } else if session.is_some_and(|session| !session.is_steerable()) {
        notice(Icon::Terminal, "This agent runs in a terminal. Type to it there.", theme.metadata())
    } else {
        message_field(conversation, cx.look).map_with(id.clone(), Message::Conversation)
    };
    let has_sessions = id.agent.is_some() || room.state.agents.values().any(|agent| agent.session.is_some());
    let measure = column()
        .centered_within(size::PROSE)
        .gap(space::S)
        .children(failure)
        .children(link)
        .children(plan)
        .child(entry.key("composer"))
        .children(has_sessions.then(|| controls(conversation, extra_control, cx)));
    let bottom = if has_sessions { space::S } else { space::L };
    column().key("footer").padding(Edges { top: space::XS, bottom, ..Edges::all(space::L) }).child(measure)
}

fn to(conversation: ConversationRef<'_>, message: ConversationMessage) -> Message {
    Message::Conversation(conversation.id.clone(), message)
}

fn message_field(conversation: ConversationRef<'_>, look: Look) -> Element<'static, ConversationMessage> {
    let is_working = conversation.is_agent_working();
    let placeholder = match &conversation.id.agent {
        Some(_) if is_working => "Queue a follow-up".to_owned(),
        Some(name) => format!("Message {name}"),
        None if conversation.id.room.is_supervisor() => "Message the Supervisor".to_owned(),
        None => "Message the room".to_owned(),
    };
    let stop = if is_working {
        Some(ConversationMessage::Steer(Steering::Stop))
    } else {
        conversation.room.active_run.map(|_| ConversationMessage::CancelRun)
    };
    let stop = stop.map(|stop| Button::new("Stop", stop).icon(Icon::Stop).outlined().view(look));
    let draft = conversation.draft();
    let field = text_field(
        draft,
        &placeholder,
        ConversationMessage::DraftChanged,
        ConversationMessage::Send,
        look.theme,
    );
    composer(Id::new(("composer", conversation.id)), field, ConversationMessage::Recall, stop, look)
}

/// What stands between the user and an agent that is not there, and the remedy.
fn link(
    conversation: ConversationRef<'_>,
    session: &Session,
    cx: ViewContext<'_>,
) -> Option<Element<'static>> {
    let look = cx.look;
    let command = cx.model.stores.launcher.command(conversation.id);
    let (explanation, remedy) = match (session.link, session.origin, command) {
        (Link::Live | Link::Unknown, ..) | (_, Origin::Terminal, _) => return None,
        (Link::Awaited, Origin::Local, _) => (STARTING, None),
        (Link::Awaited, _, Some(_)) => (RUN_COMMAND, None),
        (Link::Awaited, Origin::Worker, None) => (AWAITING_RELAY, None),
        (Link::Awaited, _, None) => (TUNNEL_UNUSED, Some("New command")),
        (Link::Lost, ..) => (TUNNEL_LOST, Some("New command")),
        (Link::Ended, Origin::Tunnel, _) => (TUNNEL_ENDED, Some("New command")),
        (Link::Ended, ..) => ("This agent has ended.", Some("Resume")),
    };
    let color = if session.link == Link::Lost { look.theme.warning } else { look.theme.muted };
    let resume = to(conversation, ConversationMessage::Steer(Steering::Resume));
    let line = row()
        .gap(space::S)
        .child(notice(Icon::Info, explanation, look.theme.control().color(color)).role(Role::Status).grow())
        .children(remedy.map(|label| Button::new(label, resume).outlined().view(look)));
    let command = command.filter(|_| session.link == Link::Awaited);
    let snippet = command.map(|command| code::snippet(command, Message::Copy, look));
    Some(column().key("link").gap(space::S).child(line).children(snippet))
}

fn controls(
    conversation: ConversationRef<'_>,
    extra_control: Option<Element<'static>>,
    cx: ViewContext<'_>,
) -> Element<'static> {
    let look = cx.look;
    let pick = |subject: &str, choice: &str, kind| {
        let open = Message::OpenPicker(Picker { conversation: conversation.id.clone(), kind });
        Button::new(choice, open).opens_list().view(look).label(format!("{subject}: {choice}"))
    };
    let can_steer = |session: &Session| session.is_steerable() && session.link != Link::Ended;
    let steered =
        conversation.session().filter(|(_, session)| can_steer(session) && cx.model.stores.is_operator());
    let mode = steered
        .filter(|(_, session)| session.link == Link::Live)
        .and_then(|(_, session)| session.current_mode());
    let end = steered.map(|(name, _)| {
        let end = to(conversation, ConversationMessage::Steer(Steering::End));
        Button::new(format!("End {name}"), end).icon_only(Icon::Power).view(look)
    });
    row()
        .key("controls")
        .wrap()
        .gap(space::XS)
        .child(pick(
            "Conversation",
            conversation.id.agent.as_deref().unwrap_or("Whole room"),
            PickerKind::Conversation,
        ))
        .children(mode.map(|mode| pick("Mode", &mode.name, PickerKind::Mode)))
        .children(plan_button(conversation, look))
        .children(extra_control.filter(|_| steered.is_some()))
        .child(spacer())
        .children(usage(conversation).map(|line| text(line, look.theme.metadata().tabular()).ellipsis()))
        .children(end)
}

fn plan_button(conversation: ConversationRef<'_>, look: Look) -> Option<Element<'static>> {
    let steps = todos::of(&conversation.room.state, Some(conversation.id.agent.as_deref()?));
    if steps.is_empty() {
        return None;
    }
    let done = steps.iter().filter(|(_, todo)| todo.is_done()).count();
    let is_open = conversation.visit.is_plan_open;
    let toggle = to(conversation, ConversationMessage::ShowPlan(!is_open));
    let button =
        Button::new(format!("Plan {done}/{}", steps.len()), toggle).icon(Icon::ListChecks).selected(is_open);
    Some(button.view(look).key("plan"))
}

/// The agent's branch, context and cost, as far as they are known.
fn usage(conversation: ConversationRef<'_>) -> Option<String> {
    let (_, session) = conversation.session()?;
    let context = session.context.filter(|context| context.size > 0);
    let context = context.map(|context| {
        format!("{} of {} context", words::compact(context.used), words::compact(context.size))
    });
    let cost = known(&conversation.agent()?.cost_usd).map(|cost| format!("${cost:.2}"));
    [session.branch.clone(), context, cost]
        .into_iter()
        .flatten()
        .reduce(|line, part| format!("{line}  ·  {part}"))
}
