//! The dialog that picks a conversation or a mode.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::picker::{Picker, PickerKind};
use wgpui::{Id, column, list};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::views::options::Options;
use crate::widgets::dialog;

/// The most of the window's height that the list takes.
const HEIGHT_SHARE: f32 = 0.6;

pub(super) fn view<'a>(picker: &Picker, cx: ViewContext<'a>) -> Option<Element<'a>> {
    let conversation = cx.model.stores.rooms.conversation(&picker.conversation)?;
    let mut options = Options::new(cx);
    let title = match picker.kind {
        PickerKind::Conversation => {
            options.add_launchers();
            options.add_conversations(conversation);
            "Agents"
        }
        PickerKind::Mode => {
            options.add_modes(conversation.id, conversation.session()?.1);
            "Mode"
        }
    };
    let height = (options.height() + space::L).min(HEIGHT_SHARE * cx.viewport().height);
    let content =
        column().height(height).child(list(Id::new(("picker", title)), options.into_list().take_keys()));
    Some(dialog(title, ModalMessage::Close, [content], cx.viewport(), cx.look))
}
