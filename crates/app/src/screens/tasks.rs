//! The task list, where it has the screen to itself.

use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_protocol::about::Capability;
use wgpui::{Edges, column, row};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::ViewContext;
use crate::views::page::Page;
use crate::views::sidebar;
use crate::widgets::{Button, empty_state, spacer};

const ADVICE: &str = "Pick a task in the sidebar, or hand out a new one. Each gets a worktree of its own.";
const TEAM_ADVICE: &str =
    "Pick a task in the sidebar. To start your own, pair a runner or publish a repository, in Settings.";

pub(super) fn view(cx: ViewContext<'_>) -> Page<'_, Message> {
    let look = cx.look;
    let new_task = Button::new("New task", Command::NewTask).icon(Icon::Plus).filled().view(look);
    let new_task = cx.model.stores.can_start_tasks().then_some(new_task);
    let page = Page::new("Tasks").controls([spacer()]);
    if look.is_narrow {
        let within_reach = new_task.map(|button| column().padding(Edges::all(space::L)).child(button));
        return page.child(sidebar::as_screen(cx)).children(within_reach);
    }
    let advice = if new_task.is_some() || cx.model.stores.backends.hub_has(Capability::Machine) {
        ADVICE
    } else {
        TEAM_ADVICE
    };
    let content = empty_state("What is next?", advice, look.theme).child(row().children(new_task));
    page.child(
        column()
            .grow()
            .center()
            .padding(Edges::all(space::L))
            .child(content.centered_within(size::EMPTY_STATE)),
    )
}
