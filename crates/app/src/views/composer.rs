//! What is around a draft, wherever one is written: its images, and the files that its `@` offers.

mod attachments;
mod files;

use autopilot_model::composer::{ComposerId, ComposerMessage, FileMenu};
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use wgpui::{Field, Id, Key, column};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, Extras, composer};

/// A conversation's `field`, with all its parts. `control` goes before Send.
pub(crate) fn for_conversation(
    id: Id,
    field: Field<ConversationMessage>,
    control: Option<Element<'static, ConversationMessage>>,
    conversation: ConversationRef<'_>,
    cx: ViewContext<'_>,
) -> Element<'static, ConversationMessage> {
    let parts =
        ComposerParts::new(ComposerId::Conversation(conversation.id.clone()), conversation.draft(), cx);
    let takes_images = conversation.session().is_some_and(|(_, session)| session.takes_images());
    let attach = takes_images.then(|| parts.attach_button().map(ConversationMessage::Composer));
    let extras = Extras {
        controls: attach.into_iter().chain(control).collect(),
        keys: parts.keys(ConversationMessage::Composer),
        has_images: cx.model.stores.composers.has_images(&parts.id),
    };
    // Above a phone's keyboard there is no room for both.
    let attachments = parts.attachments().filter(|_| !cx.look.is_narrow || parts.menu.is_none());
    let above = parts.file_menu().into_iter().chain(attachments);
    column()
        .gap(space::S)
        .children(above.map(|part| part.map(ConversationMessage::Composer)))
        .child(composer(id, field, ConversationMessage::Recall, extras, cx.look))
}

/// The parts of one composer, for its owner to place around its field.
pub(crate) struct ComposerParts<'a> {
    id: ComposerId,
    menu: Option<FileMenu<'a>>,
    cx: ViewContext<'a>,
}

impl<'a> ComposerParts<'a> {
    pub(crate) fn new(id: ComposerId, draft: &str, cx: ViewContext<'a>) -> Self {
        Self { menu: cx.model.stores.composers.file_menu(&id, draft), id, cx }
    }

    pub(crate) fn file_menu(&self) -> Option<Element<'static, ComposerMessage>> {
        self.menu.map(|menu| files::view(menu, self.cx.look))
    }

    /// The keys that the field is to pass on, with [`wgpui::Element::on_key`].
    pub(crate) fn keys<M>(&self, wrap: fn(ComposerMessage) -> M) -> Vec<(Key, M)> {
        self.menu.into_iter().flat_map(files::keys).map(|(key, message)| (key, wrap(message))).collect()
    }

    /// The thumbnails, and why a file was refused.
    pub(crate) fn attachments(&self) -> Option<Element<'static, ComposerMessage>> {
        attachments::view(self.cx.model.stores.composers.attachments(&self.id)?, self.cx)
    }

    pub(crate) fn attach_button(&self) -> Element<'static, ComposerMessage> {
        Button::new("Attach an image", ComposerMessage::PickImages).icon_only(Icon::Plus).view(self.cx.look)
    }
}
