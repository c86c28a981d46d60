//! What stands between the user and an agent, and the remedy.

use autopilot_model::Message;
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_protocol::session::{Link, Origin, Session, Steering};
use wgpui::{Role, TextStyle, column, row};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, code, notice};

const STARTING: &str = "Starting the agent. What you send meanwhile waits for it.";
const RUN_COMMAND: &str = "Run this in your checkout, on the machine where the agent is to work. What you \
    send meanwhile waits for it.";
const AWAITING_RELAY: &str = "Waiting for the connector to join the worker's relay.";
const TUNNEL_UNUSED: &str = "Nothing has connected to this tunnel yet.";
const TUNNEL_LOST: &str = "The tunnel dropped. It reconnects and catches up by itself while autopilot \
    connect runs; else start that again.";
const IMPORTED: &str = "Imported from its agent's files. Write to continue it.";
const TUNNEL_ENDED: &str = "This agent has ended. To resume it, run autopilot connect again.";

pub(super) fn view(
    conversation: ConversationRef<'_>,
    session: &Session,
    cx: ViewContext<'_>,
) -> Option<Element<'static>> {
    let look = cx.look;
    let command = cx.model.stores.launcher.command(conversation.id);
    let is_asking = conversation.thread.asking().next().is_some();
    let (explanation, remedy) = match (session.link, session.origin, command) {
        (_, Origin::Terminal, _) => return Some(terminal(conversation, session, look)),
        (Link::Live | Link::Unknown, ..) => return None,
        // It has connected, and asks how to sign in.
        (Link::Awaited, ..) if is_asking => return None,
        (Link::Awaited, Origin::Local, _) => (STARTING, None),
        (Link::Awaited, _, Some(_)) => (RUN_COMMAND, None),
        (Link::Awaited, Origin::Worker, None) => (AWAITING_RELAY, None),
        (Link::Awaited, _, None) => (TUNNEL_UNUSED, Some("New command")),
        (Link::Lost, ..) => (TUNNEL_LOST, Some("New command")),
        (Link::Ended, Origin::Tunnel, _) => (TUNNEL_ENDED, Some("New command")),
        (Link::Ended, ..) => ("This agent has ended.", Some("Resume")),
    };
    let color = if session.link == Link::Lost { look.theme.warning } else { look.theme.muted };
    let resume = Message::Conversation(conversation.id.clone(), ConversationMessage::Steer(Steering::Resume));
    let remedy = remedy.map(|label| Button::new(label, resume).outlined());
    let line = line(Icon::Info, explanation, look.theme.control().color(color), remedy, look);
    let command = command.filter(|_| session.link == Link::Awaited);
    let snippet = command.map(|command| code::snippet(command, Message::Copy, look));
    Some(column().key("link").gap(space::S).child(line).children(snippet))
}

fn terminal(conversation: ConversationRef<'_>, session: &Session, look: Look) -> Element<'static> {
    let access = session.terminal.clone().unwrap_or_default();
    let place = format!("It runs in {}.", access.name.as_deref().unwrap_or("a terminal"));
    let explanation = match access.remark {
        _ if conversation.is_only_imported => IMPORTED.to_owned(),
        _ if session.link == Link::Ended => "Its terminal session has ended.".to_owned(),
        Some(remark) => format!("{place} {remark}"),
        None if access.takes_messages => place,
        None => format!("{place} No message can reach it there."),
    };
    let can_continue = !conversation.is_agent_working() && conversation.id.room.backend.is_local();
    let takes_messages = session.takes_messages() || conversation.is_only_imported;
    let remedy = can_continue.then(|| {
        let button = Button::new(
            "Continue here",
            Message::Conversation(
                conversation.id.clone(),
                ConversationMessage::Steer(Steering::ContinueHere),
            ),
        );
        if takes_messages { button } else { button.outlined() }
    });
    let theme = look.theme;
    let style = if takes_messages { theme.metadata() } else { theme.control().color(theme.muted) };
    let symbol = if conversation.is_only_imported { Icon::History } else { Icon::Terminal };
    line(symbol, &explanation, style, remedy, look).key("link")
}

fn line(
    symbol: Icon,
    explanation: &str,
    style: TextStyle,
    remedy: Option<Button<Message>>,
    look: Look,
) -> Element<'static> {
    row()
        .gap(space::S)
        .child(notice(symbol, explanation, style).role(Role::Status).grow())
        .children(remedy.map(|button| button.view(look)))
}
