//! One task: what it is, its conversation, and its changes.

mod details;

use autopilot_model::modals::picker::Picker;
use autopilot_model::screens::task::{Lookup, TaskScreen};
use autopilot_model::stores::preferences::Pane;
use autopilot_model::stores::rooms::ConversationRef;
use autopilot_model::{Action, Message, TaskAction, words};
use autopilot_protocol::api_error::ErrorKind;
use autopilot_protocol::fleet::Certainty;
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::task::Task;
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Role, column, row, split, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, NARROWEST_DETAILS, NARROWEST_SCREEN, ViewContext};
use crate::views::page::{Navigation, Page};
use crate::views::task_state::TaskState;
use crate::views::{conversation, identity, panes};
use crate::widgets::{Button, empty_state, notice, page_row, spacer};
use details::Details;

/// With less room than this, the tabs of siblings go below the facts.
const NARROWEST_FACTS: f32 = 240.0;

pub(super) fn view<'a>(screen: &'a TaskScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let stores = &cx.model.stores;
    let look = cx.look;
    let found = screen.task().and_then(|key| {
        Some((key, stores.tasks.get(key)?, stores.rooms.conversation(&stores.tasks.conversation(key)?)?))
    });
    let Some((key, task, shown)) = found else { return missing(&screen.lookup, cx) };

    let details = Details { screen, task, conversation: shown, cx };
    let tab = screen.shown_tab(stores);
    let conversation = || {
        let thread =
            if task.is_archived() { archived(key, shown, cx) } else { conversation::view(shown, None, cx) };
        column().key("conversation").grow().child(summary(key, task, shown, cx)).child(thread)
    };
    let has_room = stores.preferences.has_room_for_details;
    let body = if has_room {
        let divider = panes::divider(Pane::TaskDetails, cx).min(NARROWEST_DETAILS).rest_min(NARROWEST_SCREEN);
        let pane = tab.map_or_else(column, |tab| details.pane(tab));
        vec![split(Id::new("details divider"), divider, pane, conversation())]
    } else {
        vec![details.tabs(tab), tab.map_or_else(conversation, |tab| details.content(tab))]
    };

    let can_archive = stores.steers_task(key) && !task.is_archived() && !look.is_narrow;
    let archive =
        Button::new("Archive", Action::ManageTask(key.clone(), TaskAction::Archive)).icon(Icon::Check);
    let more = Button::new("More", Message::OpenPicker(Picker::Task(key.clone()))).icon_only(Icon::More);
    Page::new(plain(task.name()))
        .navigation(Navigation::Back)
        .controls([spacer()])
        .controls((has_room && tab.is_none()).then(|| details.opener()))
        .controls(can_archive.then(|| archive.view(look)))
        .controls([more.view(look)])
        .children(body)
}

fn missing<'a>(lookup: &Lookup, cx: ViewContext<'a>) -> Page<'a, Message> {
    let content = match lookup {
        Lookup::Failed(error) if error.kind == ErrorKind::NotFound => Some(empty_state(
            "This task is gone",
            "It was deleted, or this link does not reach it. Pick another in the task list.",
            cx.look.theme,
        )),
        Lookup::Failed(error) => {
            Some(empty_state("This task cannot be opened", &error.message, cx.look.theme))
        }
        Lookup::Idle | Lookup::InFlight => None,
    };
    let content = content.map(|content| content.centered_within(size::EMPTY_STATE));
    Page::new("Task")
        .navigation(Navigation::Back)
        .child(column().grow().center().padding(Edges::all(space::L)).children(content))
}

/// Its status, its agent and where that works, and the way to its siblings.
fn summary(key: &TaskKey, task: &Task, shown: ConversationRef<'_>, cx: ViewContext<'_>) -> Element<'static> {
    let theme = cx.look.theme;
    let TaskState { phase, expires, .. } = TaskState::new(task, &shown.room.id, cx);
    let worktree = task.worktree.as_ref();
    let branch = task.branch.as_ref().map(|branch| match worktree {
        Some(worktree) if !cx.look.is_narrow => format!("{branch} from {}", worktree.base),
        _ => branch.clone(),
    });
    let port = worktree.and_then(|worktree| worktree.port).filter(|_| !task.is_archived());
    let facts = [
        Some(task.agent.clone()),
        cost(task),
        task.place.as_ref().map(|place| format!("in {place}")),
        cx.model.stores.rooms.label(&shown.room.id, &cx.model.stores.backends),
        branch,
        port.map(|port| format!("port {port}")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join("  ·  ");
    let line = row()
        .grow()
        .min_width(NARROWEST_FACTS)
        .height(size::CONTROL)
        .gap(space::S)
        .child(phase.mark(theme))
        .child(text(phase.describe(), theme.metadata().color(phase.color(theme))).role(Role::Status))
        .children(
            identity::of_task(task, cx.model.stores.rooms.get(&shown.room.id), theme)
                .into_iter()
                .flat_map(|mark| [mark, text("·", theme.metadata()).decorative()]),
        )
        .child(text(plain(&facts), theme.metadata()).ellipsis().grow());
    row()
        .key("summary")
        .wrap()
        .when(!cx.look.is_narrow, |summary| summary.min_height(size::HEADER))
        .expires(expires)
        .padding(Edges { left: space::L, right: space::S, ..Edges::xy(0.0, space::XS / 2.0) })
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(line)
        .children(siblings(key, task, cx))
}

/// A task that spent only tokens with no price has no figure, and must not pass for one that spent nothing.
fn cost(task: &Task) -> Option<String> {
    let amount = task.cost_usd.or((task.cost_certainty == Certainty::Unknown).then_some(0.0))?;
    Some(words::price(amount, task.cost_certainty))
}

/// A tab for each task that got the same prompt.
fn siblings(key: &TaskKey, task: &Task, cx: ViewContext<'_>) -> Option<Element<'static>> {
    let group = task.sibling_group.as_ref()?;
    let is_sibling = |(_, other): &(_, &Task)| other.sibling_group.as_ref() == Some(group);
    let mut siblings: Vec<_> = cx.model.stores.tasks.iter().filter(is_sibling).collect();
    siblings.sort_by_key(|(key, task)| (&task.agent, *key));
    let tabs = siblings.iter().map(|(other, task)| {
        let tab = Button::new(&task.agent, Action::OpenTask((*other).clone()))
            .selected(*other == key)
            .view(cx.look);
        tab.key(other).label(format!("Same prompt, to {}", task.agent))
    });
    (siblings.len() > 1).then(|| row().role(Role::Group).label("Sibling tasks").children(tabs))
}

fn archived<'a>(key: &TaskKey, shown: ConversationRef<'a>, cx: ViewContext<'a>) -> Element<'a> {
    let theme = cx.look.theme;
    let restore = Button::new("Restore", Action::ManageTask(key.clone(), TaskAction::Restore)).outlined();
    let line = row()
        .gap(space::S)
        .padding(Edges::xy(0.0, space::L))
        .child(
            notice(
                Icon::Info,
                "This task is archived. Restore it to go on with it.",
                theme.control().color(theme.muted),
            )
            .grow(),
        )
        .children(cx.model.stores.steers_task(key).then(|| restore.view(cx.look)));
    column()
        .key(shown.id)
        .grow()
        .children(crate::views::find::bar(&shown.id.clone().into(), cx))
        .child(conversation::chat(shown, cx))
        .child(page_row(line))
}
