//! The question before a retention deletes anything.

use autopilot_model::screens::settings::storage::{Proposal, StorageMessage};
use autopilot_model::words;
use wgpui::{Edges, Role, column, row, text};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, dialog};

pub(super) fn question(
    Proposal { days, tasks }: Proposal,
    cx: ViewContext<'_>,
) -> Element<'static, StorageMessage> {
    let look = cx.look;
    let period = words::count(days.into(), "day");
    let confirm = |label: String| Button::new(label, StorageMessage::Confirm);
    let (words, confirm) = match tasks {
        None => ("Counting the tasks that this would delete…".to_owned(), None),
        Some(0) => (
            format!(
                "No task is deleted now. From here on, each is deleted for good after {period} without activity."
            ),
            Some(confirm("Set the limit".to_owned()).filled()),
        ),
        Some(count) => {
            let tasks = words::count(count, "task");
            let words =
                format!("This deletes {tasks} now, and others as they grow that old. It cannot be undone.");
            (words, Some(confirm(format!("Delete {tasks}")).dangerous()))
        }
    };
    let status = column()
        .role(Role::Status)
        .padding(Edges { bottom: space::S, ..Edges::all(space::L) })
        .child(text(words, look.theme.control()));
    let buttons = row()
        .justify_end()
        .gap(space::S)
        .padding(Edges::all(space::M))
        .child(Button::new("Cancel", StorageMessage::Cancel).view(look))
        .children(confirm.map(|button| button.view(look).deliberate()));
    dialog(
        &format!("Keep tasks for {period}?"),
        StorageMessage::Cancel,
        [status, buttons],
        cx.viewport(),
        look,
    )
}
