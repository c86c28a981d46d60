//! The agent's slash commands that fit the draft, above its composer.

use autopilot_model::stores::rooms::{COMMAND_LIST, ConversationMessage, ConversationRef};
use autopilot_protocol::arguments::one_line;
use autopilot_protocol::menus::SlashCommand;
use wgpui::{Edges, Id, LazyRow, List, Role, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::widgets::{choice_row, completions, notice};

pub(super) fn view(
    conversation: ConversationRef<'_>,
    look: Look,
) -> Option<Element<'static, ConversationMessage>> {
    let theme = look.theme;
    let offered: Vec<_> = conversation.offered_commands().into_iter().cloned().collect();
    if offered.is_empty() {
        let has_none = conversation.draft() == "/" && conversation.menus()?.commands.is_empty();
        let remark = "This agent lists no slash commands here.";
        return has_none.then(|| notice(Icon::Info, remark, theme.metadata()).role(Role::Status));
    }
    let count = offered.len();
    let selected = conversation.visit.selected_command;
    let rows = List::from_fn(count, move |index| {
        LazyRow::new((offered[index].clone(), index == selected, look), command_row)
    });
    Some(completions(Id::new(COMMAND_LIST), count, rows, look).key("commands"))
}

fn command_row(
    (command, is_selected, look): (SlashCommand, bool, Look),
) -> Element<'static, ConversationMessage> {
    let theme = look.theme;
    let SlashCommand { name, description, hint } = command;
    let complete = ConversationMessage::CompleteCommand(name.clone());
    let purpose = one_line(&description);
    choice_row(format!("/{name}: {purpose}"), is_selected, complete, theme)
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .child(text(format!("/{name}"), theme.code()))
        .children(
            hint.filter(|_| !look.is_narrow)
                .map(|hint| text(one_line(&hint), theme.code().color(theme.faint)).ellipsis()),
        )
        .child(text(purpose, theme.control().color(theme.muted)).ellipsis().grow())
}
