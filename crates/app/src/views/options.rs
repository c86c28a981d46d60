//! A list of things to pick from: conversations, agents to start, past sessions, modes and settings.

mod filters;
mod line;
mod review;

use autopilot_domain::status::assess;
use autopilot_model::modals::picker::Picker;
use autopilot_model::stores::launcher::{AgentLaunch, PastSessions};
use autopilot_model::stores::rooms::ConversationRef;
use autopilot_model::{ConversationId, Message, TaskAction};
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::menus::{Setting, SettingKind};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::{Link, Origin, Session, Steering};
use autopilot_protocol::task::Task;
use wgpui::{LazyRow, List};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::ViewContext;
use line::{Line, Pick};

pub(crate) struct Options<'a> {
    lines: Vec<Line>,
    cx: ViewContext<'a>,
}

impl<'a> Options<'a> {
    pub(crate) fn new(cx: ViewContext<'a>) -> Self {
        Self { lines: Vec::new(), cx }
    }

    /// The ways to start an agent, where the user may.
    pub(crate) fn add_launchers(&mut self) {
        let model = self.cx.model;
        let Some(target) = model.workplace().filter(|_| model.stores.is_operator()) else { return };
        self.lines.push(Line::Heading("New agent".to_owned()));
        let programs: &[_] =
            if matches!(target, Target::Folder(_)) { &model.stores.launcher.programs } else { &[] };
        // The default is offered even if it is missing, so that the user learns what to install.
        for (_, program) in
            programs.iter().enumerate().filter(|(index, program)| program.is_installed || *index == 0)
        {
            let missing = if program.is_installed { "" } else { " (not installed)" };
            self.lines.push(Line::Option {
                symbol: Icon::Play,
                title: format!("Start {}", program.name),
                detail: Some(format!("{}{missing}", program.command)),
                is_chosen: false,
                pick: Pick::Launch(AgentLaunch::Program(program.name.clone())),
            });
        }
        if programs.iter().any(|program| program.is_installed) {
            self.lines.push(Line::Option {
                symbol: Icon::History,
                title: "Resume a session".to_owned(),
                detail: Some("One that an agent has kept of this folder".to_owned()),
                is_chosen: false,
                pick: Pick::Open(Picker::PastSessions),
            });
        }
        self.lines.push(Line::Option {
            symbol: Icon::Terminal,
            title: "Connect through a tunnel".to_owned(),
            detail: Some("Any ACP agent, on any machine that reaches this hub".to_owned()),
            is_chosen: false,
            pick: Pick::Launch(AgentLaunch::Tunnel),
        });
    }

    /// The channel of the room that `current` is in, and then each agent there that has a session.
    pub(crate) fn add_conversations(&mut self, current: ConversationRef<'_>) {
        let room = current.room;
        let now = self.cx.time_on(&room.id.backend);
        let sessions =
            room.state.agents.iter().filter_map(|(name, agent)| Some((name, agent, known(&agent.session)?)));
        let mut agents: Vec<_> = sessions.collect();
        agents.sort_by_key(|(_, agent, _)| {
            (
                assess(agent, now).status == Status::Offline,
                std::cmp::Reverse(known(&agent.last_seen).copied()),
            )
        });
        self.lines.push(Line::Heading("Conversations".to_owned()));
        self.lines.push(Line::Option {
            symbol: Icon::Hash,
            title: "Whole room".to_owned(),
            detail: None,
            is_chosen: current.id.agent.is_none(),
            pick: Pick::Conversation(ConversationId::channel(room.id.clone())),
        });
        for (name, agent, session) in agents {
            let facts = [
                Some(assess(agent, now).describe().to_owned()),
                session.branch.clone(),
                known(&agent.last_seen).map(|at| self.cx.look.clock(*at)),
            ];
            self.lines.push(Line::Option {
                symbol: if session.is_steerable() { Icon::Robot } else { Icon::Terminal },
                title: session
                    .title
                    .as_ref()
                    .map_or_else(|| name.clone(), |title| format!("{name}: {title}")),
                detail: Some(facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
                is_chosen: current.id.agent.as_ref() == Some(name),
                pick: Pick::Conversation(ConversationId::with_agent(room.id.clone(), name)),
            });
        }
    }

    pub(crate) fn add_task_actions(&mut self, key: &TaskKey, task: &Task) {
        let stores = &self.cx.model.stores;
        let mut add = |symbol, title: &str, pick| {
            self.lines.push(Line::Option {
                symbol,
                title: title.to_owned(),
                detail: None,
                is_chosen: false,
                pick,
            });
        };
        let room = key.backend.room(&task.room_id);
        add(Icon::Hash, "Go to its room", Pick::Room(room));
        if let Some(folder) = task.folder.as_deref().filter(|_| !task.is_archived()) {
            add(Icon::Folder, "Copy the path of its folder", Pick::Copy(folder.into()));
        }
        if let Some(branch) = task.branch.as_deref() {
            add(Icon::Branch, "Copy the name of its branch", Pick::Copy(branch.into()));
        }
        if self.cx.look.is_narrow {
            add(Icon::Search, "Find, and other commands", Pick::Commands);
        }
        let is_running =
            task.link.is_some_and(|link| link != Link::Ended) && task.origin != Some(Origin::Terminal);
        if let Some(id) = stores.tasks.conversation(key).filter(|_| is_running && stores.steers_task(key)) {
            add(Icon::Power, "End its agent", Pick::Steer(id, Steering::End));
        }
        if task.worktree.is_some() && !task.is_archived() && stores.steers_task(key) {
            add(
                Icon::Refresh,
                "Restore its worktree, if that is gone",
                Pick::Manage(key.clone(), TaskAction::Restore),
            );
        }
        for action in TaskAction::offered_for(task).into_iter().filter(|_| stores.steers_task(key)) {
            let symbol = match action {
                TaskAction::Rename => Icon::Pencil,
                TaskAction::Archive => Icon::Check,
                TaskAction::Restore => Icon::Refresh,
                TaskAction::Delete => Icon::Trash,
            };
            add(symbol, action.verb(), Pick::Manage(key.clone(), action));
        }
    }

    pub(crate) fn add_past_sessions(&mut self) {
        for PastSessions { program, sessions } in &self.cx.model.stores.launcher.past_sessions {
            self.lines.push(Line::Heading(program.clone()));
            match sessions {
                None => self.add_remark("Asking…"),
                Some(Err(error)) => self.add_remark(&error.message),
                Some(Ok(sessions)) if sessions.is_empty() => {
                    self.add_remark("It has no sessions of this folder.")
                }
                Some(Ok(sessions)) => self.lines.extend(sessions.iter().map(|session| Line::Option {
                    symbol: Icon::History,
                    title: session.title.clone().unwrap_or_else(|| session.id.clone()),
                    detail: session.changed_at.map(|at| self.cx.look.clock(at)),
                    is_chosen: false,
                    pick: Pick::Launch(AgentLaunch::PastSession {
                        program: program.clone(),
                        id: session.id.clone(),
                    }),
                })),
            }
        }
    }

    pub(crate) fn add_modes(&mut self, id: &ConversationId, session: &Session) {
        if session.modes.is_empty() {
            self.add_remark("This agent offers no modes, so its own settings decide when it asks.");
        }
        self.lines.extend(session.modes.iter().map(|mode| Line::Option {
            symbol: Icon::Circle,
            title: mode.name.clone(),
            detail: mode.description.clone(),
            is_chosen: session.mode.as_ref() == Some(&mode.id),
            pick: Pick::Steer(id.clone(), Steering::SetMode { mode: mode.id.clone() }),
        }));
    }

    pub(crate) fn add_models(&mut self, conversation: ConversationRef<'_>) {
        let Some(settings) = self.settings_of(conversation) else { return };
        match settings.iter().find(|setting| setting.kind == SettingKind::Model) {
            Some(model) => self.add_choices(conversation.id, model),
            None => self.add_remark("This agent offers no choice of model, so its own settings decide."),
        }
    }

    /// The effort, and then each setting that has no picker of its own.
    pub(crate) fn add_other_settings(&mut self, conversation: ConversationRef<'_>) {
        let Some(settings) = self.settings_of(conversation) else { return };
        let of_kind = |kind| settings.iter().filter(move |setting| setting.kind == kind);
        if of_kind(SettingKind::Effort).next().is_none() {
            self.add_remark("This agent offers no choice of effort for this model.");
        }
        for setting in of_kind(SettingKind::Effort).chain(of_kind(SettingKind::Other)) {
            self.lines.push(Line::Heading(setting.name.clone()));
            self.add_choices(conversation.id, setting);
        }
    }

    /// If they are not there, a line says why.
    fn settings_of<'c>(&mut self, conversation: ConversationRef<'c>) -> Option<&'c [Setting]> {
        match &conversation.visit.menus {
            Some(Ok(menus)) => return Some(&menus.settings),
            Some(Err(error)) => self.add_remark(&error.message),
            None => self.add_remark("Loading…"),
        }
        None
    }

    fn add_choices(&mut self, id: &ConversationId, setting: &Setting) {
        self.lines.extend(setting.choices.iter().map(|choice| Line::Option {
            symbol: Icon::Circle,
            title: choice.name.clone(),
            detail: choice.description.clone(),
            is_chosen: choice.value == setting.value,
            pick: Pick::Steer(
                id.clone(),
                Steering::Set { setting: setting.id.clone(), value: choice.value.clone() },
            ),
        }));
    }

    fn add_remark(&mut self, remark: &str) {
        self.lines.push(Line::Remark(remark.to_owned()));
    }

    /// How tall the lines are unless their words wrap, and then the list scrolls.
    pub(crate) fn height(&self) -> f32 {
        let look = self.cx.look;
        let small = look.theme.metadata().line_height;
        let height = |line: &Line| match line {
            Line::Heading(_) => small + space::M,
            Line::Remark(_) => 2.0 * (look.theme.control().line_height + space::XS),
            Line::Option { detail: Some(_), .. } => look.target(size::ROW) + small,
            Line::Option { detail: None, .. } => look.target(size::ROW),
        };
        self.lines.iter().map(height).sum()
    }

    pub(crate) fn into_list(self) -> List<'static, Message> {
        let Self { lines, cx: ViewContext { look, .. } } = self;
        List::from_fn(lines.len(), move |index| {
            LazyRow::new((lines[index].clone(), index == 0, look), line::view)
        })
    }
}
