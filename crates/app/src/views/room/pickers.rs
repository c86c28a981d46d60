//! The lists to pick from: conversations, agents to start, and modes.

use autopilot_domain::status::assess;
use autopilot_model::launcher::LaunchMessage;
use autopilot_model::room::{OpenRoom, Picker, RoomMessage};
use autopilot_model::{Message, Model};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::Steering;
use wgpui::{Context, Edges, Id, List, Rows, Time, column, fingerprint, list};

use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Element, Look, caption, dialog, option};

#[derive(Hash)]
enum Line {
    Heading(&'static str),
    Option { symbol: Icon, title: String, detail: Option<String>, is_chosen: bool },
}

impl Line {
    /// Unless its words wrap, and then the list scrolls.
    fn height(&self, look: Look) -> f32 {
        let small = look.theme.metadata().line_height;
        match self {
            Self::Heading(_) => small + space::M,
            Self::Option { detail, .. } => {
                look.target(crate::theme::size::ROW) + detail.as_ref().map_or(0.0, |_| small)
            }
        }
    }
}

struct Lines {
    lines: Vec<(Line, Option<Message>)>,
    look: Look,
}

impl Lines {
    fn add(
        &mut self,
        symbol: Icon,
        title: &str,
        detail: Option<String>,
        is_chosen: bool,
        message: impl Into<Message>,
    ) {
        self.lines.push((
            Line::Option { symbol, title: title.to_owned(), detail, is_chosen },
            Some(message.into()),
        ));
    }

    fn add_starters(&mut self, model: &Model) {
        let Some(target) = model.workplace().filter(|_| model.role() == Role::Operator) else { return };
        self.lines.push((Line::Heading("New agent"), None));
        let programs = model
            .launcher
            .programs
            .iter()
            .enumerate()
            .filter(|(index, program)| program.is_installed || *index == 0);
        for (_, program) in programs.filter(|_| matches!(target, Target::Folder(_))) {
            let detail =
                format!("{}{}", program.command, if program.is_installed { "" } else { " (not installed)" });
            self.add(
                Icon::Play,
                &format!("Start {}", program.name),
                Some(detail),
                false,
                LaunchMessage::Start(Some(program.name.clone())),
            );
        }
        let detail = "Any ACP agent, on any machine that reaches this hub".to_owned();
        self.add(
            Icon::Terminal,
            "Connect through a tunnel",
            Some(detail),
            false,
            LaunchMessage::StartElsewhere,
        );
    }

    fn add_conversations(&mut self, room: &OpenRoom, now: Timestamp) {
        let mut agents: Vec<_> = room
            .conversation
            .board
            .agents
            .iter()
            .filter_map(|(name, agent)| Some((name, agent, known(&agent.session)?)))
            .collect();
        agents.sort_by_key(|(_, agent, _)| {
            (
                assess(agent, now).status == Status::Offline,
                std::cmp::Reverse(known(&agent.last_seen).copied()),
            )
        });
        self.lines.push((Line::Heading("Conversations"), None));
        self.add(Icon::Hash, "Whole room", None, room.desk.agent.is_none(), RoomMessage::ChooseAgent(None));
        for (name, agent, session) in agents {
            let facts = [
                Some(assess(agent, now).status.describe().to_owned()),
                session.branch.clone(),
                known(&agent.last_seen).map(|at| self.look.clock(*at)),
            ];
            let title =
                session.title.as_ref().map_or_else(|| name.clone(), |title| format!("{name}: {title}"));
            let symbol = if session.is_steerable() { Icon::Robot } else { Icon::Terminal };
            let detail = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
            self.add(
                symbol,
                &title,
                Some(detail),
                room.desk.agent.as_ref() == Some(name),
                RoomMessage::ChooseAgent(Some(name.clone())),
            );
        }
    }
}

impl Rows<Message> for Lines {
    fn item_count(&self) -> usize {
        self.lines.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((self.look, &self.lines[index].0))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let theme = self.look.theme;
        let content = match &self.lines[index] {
            (Line::Option { symbol, title, detail, is_chosen }, Some(message)) => {
                let symbol = if *is_chosen { (Icon::Check, theme.accent) } else { (*symbol, theme.muted) };
                option(symbol, title, detail.as_deref(), message.clone(), self.look).selected(*is_chosen)
            }
            (Line::Heading(heading), _) => column()
                .padding(Edges { bottom: space::XS, ..Edges::all(space::S) })
                .child(caption(*heading, theme)),
            (Line::Option { .. }, None) => column(),
        };
        column()
            .padding(Edges { top: if index == 0 { space::S } else { 0.0 }, ..Edges::xy(space::S, 0.0) })
            .child(content)
    }
}

/// The ways to start an agent.
pub(in crate::views) fn starters(model: &Model, look: Look) -> Element<'static> {
    let mut lines = Lines { lines: Vec::new(), look };
    lines.add_starters(model);
    list(Id::new("starters"), List::new(lines))
}

pub(in crate::views) fn view(
    model: &Model,
    room: &OpenRoom,
    look: Look,
    context: &Context,
) -> Option<Element<'static>> {
    let mut lines = Lines { lines: Vec::new(), look };
    let title = match room.picker? {
        Picker::Conversation => {
            lines.add_starters(model);
            lines.add_conversations(
                room,
                Timestamp(context.now.0).shifted(model.rooms.clock_offset(&room.id)),
            );
            "Agents"
        }
        Picker::Mode => {
            let (_, session) = room.session()?;
            for mode in &session.modes {
                let change = RoomMessage::Steer(Steering::SetMode { mode: mode.id.clone() });
                lines.add(
                    Icon::Circle,
                    &mode.name,
                    mode.description.clone(),
                    session.mode.as_ref() == Some(&mode.id),
                    change,
                );
            }
            "Mode"
        }
    };
    let viewport = context.environment.viewport;
    let height = (lines.lines.iter().map(|(line, _)| line.height(look)).sum::<f32>() + space::L)
        .min(viewport.height * 0.6);
    let options =
        column().height(height).child(list(Id::new(("picker", title)), List::new(lines).take_keys()));
    Some(dialog(title, RoomMessage::Pick(None).into(), [options], viewport, look))
}
