//! The dialog that hands out a task.

mod chooser;
mod context;
mod places;

use autopilot_model::composer::ComposerId;
use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::new_task::{Message, NewTaskDialog, Subject};
use autopilot_protocol::repo::Target;
use autopilot_protocol::task::{AgentChoice, Place, RepositoryInfo, Workplace};
use wgpui::{Edges, Field, Id, Role, column, row, scroll_box, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::composer::ComposerParts;
use crate::widgets::{
    Button, dialog_within, error_notice, field_frame, labelled_field, notice, text_field, with_keys,
};

const WIDTH: f32 = 600.0;
const LABEL_WIDTH: f32 = 80.0;
const WIDEST_CHOICE: f32 = 260.0;
const PROMPT_LINES: u8 = 10;
const NO_AGENT: &str = "No agent program is installed where the hub runs. Claude Code and Codex each need an adapter. Run autopilot doctor for the commands that install them.";
const SET_UP_UNSEEN: &str =
    "This repository has a set-up that you have not accepted. The task shows it, and asks before it runs.";
const NO_CLONE: &str = "A task needs a clone on the hub's machine. Choose the folder that has one.";
const SANDBOX_NEEDS_WORKTREE: &str = "A sandbox needs a new worktree.";
const IN_SANDBOX: &str =
    "It can change only its worktree, and cannot read your keys. It can still use the network.";
const ON_RUNNER: &str =
    "It starts from the runner's own clone, which lacks whatever has not been pulled there.";
const IN_CHECKOUT: &str = "The agent changes the files of your own checkout.";

pub(super) fn view<'a>(state: &'a NewTaskDialog, cx: ViewContext<'a>) -> Element<'a> {
    let content = match &state.chooser {
        Some(open) => chooser::view(open, state, cx),
        None => scroll_box(Id::new("new task"), form(state, cx)),
    };
    let content = content.map(|message| ModalMessage::NewTask(message).into());
    dialog_within(WIDTH, "New task", ModalMessage::Close, [content], cx.viewport(), cx.look)
}

fn form<'a>(state: &NewTaskDialog, cx: ViewContext<'a>) -> Element<'a, Message> {
    let look = cx.look;
    let theme = look.theme;
    let stores = &cx.model.stores;
    let draft = stores.task_draft.get();
    let agents = state.agents(stores);

    let repository = draft.repository.clone().map(|folder| Target::Folder(folder).title());
    let repository =
        pick("Repository", repository.as_deref().unwrap_or("Choose one"), Subject::Repository, look);
    let models = agents.iter().map(|agent| model_picker(agent, agents.len() > 1, state, look));
    let places = places::choices(state, stores, look);
    let is_here = state.chosen_runners(stores).is_empty();
    let start = match agents.len() {
        _ if state.starting.is_some() => "Starting…".to_owned(),
        0 | 1 => "Start task".to_owned(),
        count => format!("Start {count} tasks"),
    };
    let hint =
        (!look.is_narrow).then(|| text("Enter starts it. Shift+Enter makes a new line.", theme.metadata()));
    let start = Button::new(start, Message::Start)
        .filled()
        .view(look)
        .key("start")
        .disabled(state.starting.is_some());
    let toggles = agent_toggles(state, &agents, cx);
    column()
        .gap(space::S)
        .padding(Edges::all(space::L))
        .child(prompt(&draft.prompt, cx))
        .children(draft.context.as_ref().map(|context| context::view(context, cx.viewport(), look)))
        .child(setting("Repository", [repository], look))
        .children((!places.is_empty()).then(|| setting("Runs on", places, look)))
        .children((!toggles.is_empty()).then(|| setting("Agents", toggles, look)))
        .children((!agents.is_empty()).then(|| setting("Model", models, look)))
        .children(is_here.then(|| setting("Works in", workplace(state, look), look)))
        .children(
            state
                .may_ask_less(stores)
                .then(|| setting("Asking", [places::ask_less_toggle(state, look)], look)),
        )
        .children(base_picker(state, look).map(|picker| setting("From", [picker], look)))
        .children(set_up_toggle(state, look).map(|toggle| setting("Set-up", [toggle], look)))
        .children(remark(state, agents.is_empty(), cx))
        .child(row().key("buttons").gap(space::S).child(row().grow().children(hint)).child(start))
}

/// Its images and files come below it, so that the field stays where it is.
fn prompt(value: &str, cx: ViewContext<'_>) -> Element<'static, Message> {
    let theme = cx.look.theme;
    let parts = ComposerParts::new(ComposerId::NewTask, value, cx);
    let field = text_field(value, "What should be done?", Message::PromptChanged, Message::Start, theme);
    let field = labelled_field(Id::new("task prompt"), "Prompt", Field { max_lines: PROMPT_LINES, ..field });
    let field = with_keys(field, parts.keys(Message::Composer)).min_height(3.0 * theme.prose().line_height);
    let frame = field_frame(theme)
        .align_end()
        .padding(Edges::all(space::S))
        .child(row().grow().padding(Edges::all(space::XS)).child(field))
        .child(parts.attach_button().map(Message::Composer));
    let below = parts.file_menu().into_iter().chain(parts.attachments());
    column()
        .gap(space::S)
        .padding(Edges { bottom: space::S, ..Edges::ZERO })
        .child(frame)
        .children(below.map(|part| part.map(Message::Composer)))
}

fn setting(
    label: &str,
    controls: impl IntoIterator<Item = Element<'static, Message>>,
    look: Look,
) -> Element<'static, Message> {
    let name = text(label, look.theme.control().color(look.theme.muted)).decorative();
    row()
        .key(label)
        .role(Role::Group)
        .label(label)
        .align_start()
        .child(row().width(LABEL_WIDTH).height(look.target(size::CONTROL)).child(name))
        .child(row().grow().wrap().gap(space::XS).children(controls))
}

fn pick(name: &str, choice: &str, subject: Subject, look: Look) -> Element<'static, Message> {
    let button = Button::new(choice, Message::OpenChooser(subject)).opens_list().outlined().view(look);
    button.key(name).max_width(WIDEST_CHOICE).label(format!("{name}: {choice}"))
}

fn agent_toggles(
    state: &NewTaskDialog,
    chosen: &[AgentChoice],
    cx: ViewContext<'_>,
) -> Vec<Element<'static, Message>> {
    let toggles = state.programs(&cx.model.stores).into_iter().map(|program| {
        let is_chosen = chosen.iter().any(|chosen| chosen.agent == program);
        Button::new(program, Message::ToggleAgent(program.to_owned()))
            .icon(if is_chosen { Icon::SquareCheck } else { Icon::Square })
            .outlined()
            .selected(is_chosen)
            .view(cx.look)
    });
    toggles.collect()
}

fn model_picker(
    agent: &AgentChoice,
    names_agent: bool,
    state: &NewTaskDialog,
    look: Look,
) -> Element<'static, Message> {
    let choice = match (state.model_name(agent), names_agent) {
        (model, true) => format!("{}: {}", agent.agent, model.unwrap_or("default")),
        (model, false) => model.unwrap_or("Default model").to_owned(),
    };
    pick(&format!("Model of {}", agent.agent), &choice, Subject::Model(agent.agent.clone()), look)
}

fn workplace(state: &NewTaskDialog, look: Look) -> Vec<Element<'static, Message>> {
    let chosen = state.workplace();
    let option = |label, workplace| {
        Button::new(label, Message::SetWorkplace(workplace))
            .outlined()
            .selected(workplace == chosen)
            .view(look)
    };
    vec![option("A new worktree", Workplace::Worktree), option("The checkout", Workplace::Here)]
}

fn base_picker(state: &NewTaskDialog, look: Look) -> Option<Element<'static, Message>> {
    let current = state.repository().into_iter().flatten().find_map(|info| info.current_branch.as_deref());
    let base = state.base.as_deref().or(current).unwrap_or("HEAD");
    (state.workplace() == Workplace::Worktree).then(|| pick("Base branch", base, Subject::Base, look))
}

fn set_up_toggle(state: &NewTaskDialog, look: Look) -> Option<Element<'static, Message>> {
    let has_set_up = state.repository().into_iter().flatten().any(|repository| repository.set_up.is_some());
    let runs = !state.skips_set_up;
    let toggle = Button::new("Run .autopilot.toml first", Message::SkipSetUp(runs)).icon(if runs {
        Icon::SquareCheck
    } else {
        Icon::Square
    });
    (has_set_up && state.workplace() == Workplace::Worktree)
        .then(|| toggle.outlined().selected(runs).view(look))
}

/// What is wrong, or else what to know before starting.
fn remark(
    state: &NewTaskDialog,
    has_no_agent: bool,
    cx: ViewContext<'_>,
) -> Option<Element<'static, Message>> {
    let theme = cx.look.theme;
    let stores = &cx.model.stores;
    let is_here = state.workplace() == Workplace::Here;
    let draft = stores.task_draft.get();
    let is_sandboxed = state.place(stores) == Place::Sandbox;
    let is_without_clone = draft.context.is_some() && draft.repository.is_none();
    let error = |message: &str| Some(error_notice(message, theme.control(), theme));
    let info = |message| Some(notice(Icon::Info, message, theme.metadata().color(theme.muted)));
    match (&state.error, state.repository()) {
        (Some(refusal), _) => error(&refusal.message),
        _ if has_no_agent && !stores.launcher.programs.is_empty() => error(NO_AGENT),
        _ if is_without_clone => info(NO_CLONE),
        _ if is_here && is_sandboxed => info(SANDBOX_NEEDS_WORKTREE),
        _ if is_here => info(IN_CHECKOUT),
        (None, Some(Err(refusal))) => error(&refusal.message),
        (None, Some(Ok(RepositoryInfo { set_up: Some(set_up), .. }))) if !state.skips_set_up => {
            match &set_up.error {
                Some(cause) => error(cause),
                None if set_up.is_accepted => None,
                None => info(SET_UP_UNSEEN),
            }
        }
        (None, _) if is_sandboxed => info(IN_SANDBOX),
        (None, _) if !state.chosen_runners(stores).is_empty() => info(ON_RUNNER),
        (None, _) => None,
    }
}
