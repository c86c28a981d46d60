//! Below a room's chat: trouble, the chosen agent's controls, and the composer.

use autopilot_model::launcher::LaunchMessage;
use autopilot_model::room::{OpenRoom, Picker, RoomMessage};
use autopilot_model::{Model, words};
use autopilot_protocol::access;
use autopilot_protocol::client::Connection;
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::{Link, Origin, Session, Steering};
use wgpui::{Edges, Id, Role, column, row, text};

use super::tasks;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::code::snippet;
use crate::widgets::{Button, Element, Look, composer, notice, spacer, text_field};

pub(super) fn view<'a>(model: &'a Model, room: &'a OpenRoom, look: Look) -> Element<'a> {
    let theme = look.theme;
    let trouble = match (&room.connection, &room.refusal) {
        (Connection::Closed(cause), _) | (_, Some(cause)) => Some((cause, theme.danger)),
        (Connection::Reconnecting(cause), _) => Some((cause, theme.warning)),
        (Connection::Connecting | Connection::Live, None) => None,
    };
    let trouble = trouble
        .map(|(cause, color)| notice(Icon::Warning, cause, theme.metadata().color(color)).role(Role::Alert));
    let chosen = room.session();
    let entry = match (model.role(), chosen) {
        (access::Role::Viewer, _) => notice(Icon::Lock, "This link is read-only.", theme.metadata()),
        (_, Some((_, session))) if !session.is_steerable() => {
            notice(Icon::Terminal, "This agent runs in a terminal. Type to it there.", theme.metadata())
        }
        _ => message_field(model, room, look),
    };
    let plan = room
        .desk
        .agent
        .as_deref()
        .filter(|_| room.is_plan_open)
        .and_then(|agent| tasks::view(&room.conversation.board, Some(agent), Id::new("plan"), look));
    let link = chosen
        .filter(|_| model.role() == access::Role::Operator)
        .and_then(|(name, session)| link(model.launcher.command(&room.id, name), session, look));
    let measure = column()
        .centered_within(size::PROSE)
        .gap(space::S)
        .children(trouble)
        .children(link)
        .children(plan)
        .child(entry.key("composer"))
        .children(controls(model, room, look));
    let bottom = if has_sessions(room) { space::S } else { space::L };
    column().key("footer").padding(Edges { top: space::XS, bottom, ..Edges::all(space::L) }).child(measure)
}

fn has_sessions(room: &OpenRoom) -> bool {
    room.desk.agent.is_some() || room.conversation.board.agents.values().any(|agent| agent.session.is_some())
}

fn message_field(model: &Model, room: &OpenRoom, look: Look) -> Element<'static> {
    let agent = room
        .session()
        .filter(|(_, session)| session.link != Link::Ended)
        .and_then(|(name, _)| room.conversation.board.agents.get(name));
    let is_working = agent.is_some_and(|agent| agent.is_in_turn());
    let placeholder = match &room.desk.agent {
        Some(_) if is_working => "Queue a follow-up".to_owned(),
        Some(name) => format!("Message {name}"),
        None if room.is_supervisor() => "Message the Supervisor".to_owned(),
        None => "Message the room".to_owned(),
    };
    let field = text_field(
        &room.desk.draft,
        &placeholder,
        |draft| RoomMessage::DraftChanged(draft).into(),
        RoomMessage::Send.into(),
        look.theme,
    );
    let stop = is_working
        .then_some(RoomMessage::Steer(Steering::Stop))
        .or(room.active_run.map(|_| RoomMessage::Stop));
    let stop = stop.map(|stop| Button::new("Stop", stop).icon(Icon::Stop).outlined().view(look));
    composer(crate::views::thread_id(model).child("composer"), field, stop, look)
}

/// What stands between the user and an agent that is not there, and the remedy.
fn link(command: Option<&str>, session: &Session, look: Look) -> Option<Element<'static>> {
    let theme = look.theme;
    let (words, remedy) = match (session.link, session.origin, command) {
        (Link::Live | Link::Unknown, ..) | (_, Origin::Terminal, _) => return None,
        (Link::Awaited, Origin::Local, _) => {
            ("Starting the agent. What you send meanwhile waits for it.", None)
        }
        (Link::Awaited, _, Some(_)) => (
            "Run this in your checkout, on the machine where the agent is to work. What you send meanwhile waits for it.",
            None,
        ),
        (Link::Awaited, Origin::Worker, None) => {
            ("Waiting for the connector to join the worker's relay.", None)
        }
        (Link::Awaited, _, None) => ("Nothing has connected to this tunnel yet.", Some("New command")),
        (Link::Lost, ..) => (
            "The tunnel dropped, and nothing is lost. It reconnects by itself while autopilot connect runs; else start that again.",
            Some("New command"),
        ),
        (Link::Ended, Origin::Tunnel, _) => {
            ("This agent has ended. To resume it, run autopilot connect again.", Some("New command"))
        }
        (Link::Ended, ..) => ("This agent has ended.", Some("Resume")),
    };
    let color = if session.link == Link::Lost { theme.warning } else { theme.muted };
    let remedy =
        remedy.map(|label| Button::new(label, RoomMessage::Steer(Steering::Resume)).outlined().view(look));
    let line = row()
        .gap(space::S)
        .child(notice(Icon::Info, words, theme.control().color(color)).role(Role::Status).grow())
        .children(remedy);
    Some(
        column().key("link").gap(space::S).child(line).children(
            command.filter(|_| session.link == Link::Awaited).map(|command| snippet(command, look)),
        ),
    )
}

fn controls(model: &Model, room: &OpenRoom, look: Look) -> Option<Element<'static>> {
    let (board, chosen) = (&room.conversation.board, room.session());
    let pick =
        |label: &str, picker| Button::new(label, RoomMessage::Pick(Some(picker))).opens_list().view(look);
    let who = room.desk.agent.as_deref().unwrap_or("Whole room");
    let live = chosen.filter(|(_, session)| {
        session.is_steerable() && session.link != Link::Ended && model.role() == access::Role::Operator
    });
    let mode = live
        .filter(|(_, session)| session.link == Link::Live)
        .and_then(|(_, session)| session.current_mode())
        .map(|mode| pick(&mode.name, Picker::Mode).label(format!("Mode: {}", mode.name)));
    let steps: Vec<_> = room.desk.agent.iter().flat_map(|agent| tasks::of(board, Some(agent))).collect();
    let plan = (!steps.is_empty()).then(|| {
        let label =
            format!("Plan {}/{}", steps.iter().filter(|(_, task)| task.is_done()).count(), steps.len());
        Button::new(label, RoomMessage::ShowPlan(!room.is_plan_open))
            .icon(Icon::ListChecks)
            .selected(room.is_plan_open)
            .view(look)
            .key("plan")
    });
    let findings = (live.is_some() && model.offers_findings()).then(|| {
        let is_shared = !model.launcher.withholds_findings;
        let toggle = Button::new("Include findings", LaunchMessage::ShareFindings(!is_shared));
        toggle.icon(if is_shared { Icon::SquareCheck } else { Icon::Square }).view(look).selected(is_shared)
    });
    let usage = chosen.and_then(|(name, session)| {
        let context = session.context.filter(|context| context.size > 0);
        let context = context.map(|context| {
            format!("{} of {} context", words::compact(context.used), words::compact(context.size))
        });
        let cost =
            board.agents.get(name).and_then(|agent| known(&agent.cost_usd)).map(|cost| format!("${cost:.2}"));
        let parts = [session.branch.clone(), context, cost].into_iter().flatten();
        parts
            .reduce(|line, part| format!("{line}  ·  {part}"))
            .map(|line| text(line, look.theme.metadata().tabular()).ellipsis())
    });
    let end = live.map(|(name, _)| {
        Button::new(format!("End {name}"), RoomMessage::Steer(Steering::End))
            .icon_only(Icon::Power)
            .view(look)
    });
    let line = row()
        .key("controls")
        .wrap()
        .gap(space::XS)
        .child(pick(who, Picker::Conversation).label(format!("Conversation: {who}")));
    has_sessions(room).then(|| {
        line.children(mode).children(plan).children(findings).child(spacer()).children(usage).children(end)
    })
}
