//! Each modal's view. The model's stack gives their order.

mod connections;
mod image;
mod new_task;
mod palette;
mod picker;
mod quit;
mod review_dialog;
mod room_dialog;
mod rule_editor;
mod share;
mod shortcuts;
mod stop_all;
mod task_dialog;

use autopilot_model::modals::Modal;

use crate::view::{Element, ViewContext};

pub(crate) fn view<'a>(modal: &'a Modal, cx: ViewContext<'a>) -> Option<Element<'a>> {
    Some(match modal {
        Modal::Connections(dialog) => connections::view(dialog, cx),
        Modal::NewTask(dialog) => new_task::view(dialog, cx),
        Modal::Image(viewer) => image::view(viewer, cx),
        Modal::Palette(palette) => palette::view(palette, cx),
        Modal::Picker(picker) => picker::view(picker, cx)?,
        Modal::Quit(dialog) => quit::view(dialog, cx),
        Modal::Review(dialog) => review_dialog::view(dialog, cx)?,
        Modal::Room(dialog) => room_dialog::view(dialog, cx),
        Modal::RuleEditor(editor) => rule_editor::view(editor, cx),
        Modal::Share(dialog) => share::view(dialog, cx),
        Modal::Shortcuts => shortcuts::view(cx),
        Modal::StopAll(dialog) => stop_all::view(dialog, cx),
        Modal::Task(dialog) => task_dialog::view(dialog, cx.model.stores.tasks.get(&dialog.task)?, cx),
    })
}
