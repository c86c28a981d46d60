//! The dialog that renames a task, or says what archiving or deleting it would remove.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::task_dialog::{Message, Purpose, Stakes, TaskDialog, is_in_turn};
use autopilot_model::words;
use autopilot_protocol::task::{Removal, Task};
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Role, column, row, scroll_box, text};

use crate::icon::Icon;
use crate::theme::{radius, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, compact_field, dialog, error_notice, notice, text_field};

const LIST_HEIGHT: f32 = 160.0;
/// More names than this are only counted.
const MOST_NAMED: usize = 200;

pub(super) fn view(state: &TaskDialog, task: &Task, cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let theme = look.theme;
    let (title, verb, progress) = match state.purpose {
        Purpose::Rename(_) => ("Rename the task", "Rename", "Renaming…"),
        Purpose::Archive { .. } => ("Archive the task", "Archive", "Archiving…"),
        Purpose::Restore => ("Restore the task", "Restore", "Restoring…"),
        Purpose::Delete => ("Delete the task", "Delete", "Deleting…"),
    };
    let content = match (&state.purpose, &state.stakes) {
        (Purpose::Rename(title), _) => {
            let field =
                text_field(title, "The agent's own title", Message::TitleChanged, Message::Confirm, theme);
            vec![
                compact_field(Id::new("task title"), "Title", field, look)
                    .map(|message| ModalMessage::Task(message).into()),
            ]
        }
        (purpose, stakes) => {
            let mut parts = vec![heading(task, look)];
            match stakes {
                Some(Stakes::Known(removal)) => parts.extend(consequences(purpose, task, removal, look)),
                Some(Stakes::Unknown) if *purpose == Purpose::Delete => {
                    parts.extend(consequences(purpose, task, &Removal::default(), look));
                    parts.push(warning("Autopilot cannot tell what work that would lose.", look));
                }
                _ => {}
            }
            parts
        }
    };
    let confirm = |label| Button::new(label, ModalMessage::Task(Message::Confirm)).filled().view(look);
    let waiting = |words| text(words, theme.control().color(theme.muted)).role(Role::Status);
    let action = match (&state.purpose, &state.stakes) {
        _ if state.is_confirmed => waiting(progress),
        (_, Some(Stakes::Awaited)) => waiting("Looking at its files…"),
        (Purpose::Delete, Some(Stakes::Known(removal))) => {
            let label = if removal.unmerged_work().is_some() { "Delete, and lose that work" } else { verb };
            Button::new(label, ModalMessage::Task(Message::Confirm)).dangerous().view(look).deliberate()
        }
        _ if state.error.is_some() => confirm("Try again"),
        _ => confirm(verb),
    };
    let blind_deletion = state.offers_blind_deletion().then(|| {
        let button = Button::new("Delete whatever it holds", ModalMessage::Task(Message::DeleteBlindly));
        button.view(look).deliberate().key("delete blindly")
    });
    let close =
        Button::new(if state.is_confirmed { "Close" } else { "Cancel" }, ModalMessage::Close).view(look);
    let body = column()
        .gap(space::M)
        .padding(Edges::all(space::L))
        .children(content)
        .children(state.error.as_ref().map(|error| error_notice(&error.message, theme.control(), theme)))
        .child(
            row()
                .key("buttons")
                .wrap()
                .justify_end()
                .gap(space::S)
                .child(close.key("close"))
                .children(blind_deletion)
                .child(action),
        );
    dialog(title, ModalMessage::Close, [scroll_box(Id::new("task dialog"), body)], cx.viewport(), look)
}

/// Siblings have one title, so their agent and their branch tell them apart.
fn heading(task: &Task, look: Look) -> Element<'static> {
    let place = task
        .branch
        .as_ref()
        .map_or_else(|| task.agent.clone(), |branch| format!("{} · {branch}", task.agent));
    column()
        .child(text(plain(task.name()), look.theme.label()))
        .child(text(plain(&place), look.theme.metadata()))
}

fn warning(words: &str, look: Look) -> Element<'static> {
    notice(Icon::Warning, words, look.theme.control().color(look.theme.warning))
}

fn consequences(purpose: &Purpose, task: &Task, removal: &Removal, look: Look) -> Vec<Element<'static>> {
    let theme = look.theme;
    let say = |words: &str| text(words, theme.control().color(theme.muted));
    let has_worktree = task.worktree.is_some();
    let mut parts = vec![say(match (purpose, has_worktree) {
        (Purpose::Delete, true) => {
            "Its conversation, its worktree and the branch that was made for it are removed for good."
        }
        (Purpose::Delete, false) => {
            "Its conversation is removed from Autopilot for good. No file is touched."
        }
        (_, true) => {
            "Its worktree is removed. Its commits and its uncommitted work are kept, and Restore brings them back."
        }
        (_, false) => "It goes among the earlier tasks. No file is touched.",
    })];
    if is_in_turn(task) {
        parts.push(warning("Its agent has not finished its turn.", look));
    }
    if *purpose == Purpose::Delete
        && let Some(work) = removal.unmerged_work()
    {
        let words = format!("It has {work}, which nothing else has. Archiving would keep that work.");
        parts.push(warning(&words, look));
    }
    if !removal.ignored.is_empty() {
        let mut names: Vec<_> =
            removal.ignored.iter().take(MOST_NAMED).map(|name| plain(name).into_owned()).collect();
        let unnamed = removal.ignored.len() - names.len();
        names.extend((unnamed > 0).then(|| format!("and {} more", words::grouped(unnamed as u64))));
        let names = column().padding(Edges::all(space::S)).child(text(names.join("\n"), theme.code()));
        parts.push(say("Git ignores these, so they are removed and not kept:"));
        parts.push(
            scroll_box(Id::new("ignored files"), names)
                .max_height(LIST_HEIGHT)
                .radius(radius::CONTROL)
                .background(theme.app),
        );
    }
    parts
}
