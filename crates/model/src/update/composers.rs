//! Joins each composer to its draft, and gives it the files that the user drops or picks.

use std::sync::Arc;

use autopilot_protocol::client::RecordingSource;
use autopilot_protocol::files::FileSource;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::queue::{ImageType, Prompt};

use super::Update;
use crate::action::Action;
use crate::composer::ComposerId;
use crate::ids::ConversationId;
use crate::message::FileMessage;
use crate::modals::Modal;
use crate::screens::task::TaskScreen;
use crate::stores::rooms::ConversationMessage;
use crate::toast::ToastKind;

const NOWHERE_TO_ATTACH: &str = "An image goes with a message to an agent. Open a task, or start a new one.";
const RECORDING_EXTENSIONS: [&str; 3] = [".json", ".jsonl", ".ndjson"];

impl Update<'_> {
    pub(super) fn on_file(&mut self, message: FileMessage) {
        match message {
            FileMessage::Dropped(name, content) if self.is_for_replay(&name, content.as_deref().ok()) => {
                self.perform(Action::OpenRecording(name, content.map(RecordingSource::Bytes)));
            }
            FileMessage::Dropped(name, content) | FileMessage::Picked(name, content) => {
                self.attach(name, &content)
            }
            FileMessage::PickFailed(cause) => {
                self.cx.toast(
                    ToastKind::Warning,
                    format!("Cannot choose an image: {cause}. Or drop or paste it."),
                );
            }
            FileMessage::Decoded(number, pixels) => {
                let failure = pixels.as_ref().err().cloned();
                let stores = &mut *self.cx.stores;
                if let Some((image, cause)) = stores.pictures.on_decoded(number, pixels).zip(failure) {
                    stores.composers.reject_image(image, &cause);
                }
            }
        }
    }

    /// Lets a conversation's composer see a message before the conversation does.
    pub(super) fn update_composer(&mut self, id: &ConversationId, message: &ConversationMessage) {
        let stores = &mut *self.cx.stores;
        let composer = ComposerId::Conversation(id.clone());
        match message {
            ConversationMessage::DraftChanged(draft) => {
                let screen = self.screens.get::<TaskScreen>();
                if let Some(task) = screen.and_then(|screen| screen.reviewed_task(stores)) {
                    stores.reviews.get_mut(task).leave_comment();
                }
                let source = id.agent.clone().map(|agent| FileSource::Agent(id.room.clone(), agent));
                stores.composers.on_edit(
                    &composer,
                    (stores.rooms.draft_mut(id), draft),
                    source,
                    self.cx.effects,
                );
            }
            ConversationMessage::Composer(message) => {
                stores.composers.update(
                    &composer,
                    message.clone(),
                    stores.rooms.draft_mut(id),
                    self.cx.effects,
                );
            }
            _ => {}
        }
    }

    /// Puts a message that did not go back in its composer.
    pub(super) fn take_back(&mut self, id: &ConversationId, prompt: &Prompt) {
        self.cx.stores.rooms.return_to_composer(id, &prompt.text);
        let attachments = self.cx.stores.composers.attachments_mut(&ComposerId::Conversation(id.clone()));
        attachments.restore(prompt.images.iter().map(ImageRef::from));
    }

    /// Where an agent can be written to, only what looks like a recording takes the user away from their draft.
    fn is_for_replay(&self, name: &str, content: Option<&[u8]>) -> bool {
        if content.and_then(ImageType::of_content).is_some() {
            return false;
        }
        let has_extension =
            RECORDING_EXTENSIONS.iter().any(|extension| name.to_lowercase().ends_with(extension));
        let is_json = content.is_some_and(|bytes| bytes.trim_ascii_start().starts_with(b"{\""));
        has_extension || is_json || self.composer_on_screen().is_none()
    }

    fn attach(&mut self, name: String, content: &Result<Arc<[u8]>, String>) {
        let Some((id, takes_images)) = self.composer_on_screen() else {
            return self.cx.toast(ToastKind::Warning, NOWHERE_TO_ATTACH.to_owned());
        };
        let attachments = self.cx.stores.composers.attachments_mut(&id);
        if takes_images {
            attachments.add(name, content.as_deref().map_err(String::as_str));
        } else {
            attachments.refuse(
                &name,
                "this agent takes only text from here. Save it in its folder, and name it with @",
            );
        }
    }

    /// The composer that an image would go to, and whether its agent takes one.
    fn composer_on_screen(&self) -> Option<(ComposerId, bool)> {
        if let Some(Modal::NewTask(_)) = self.modals.top() {
            return Some((ComposerId::NewTask, true));
        }
        let id = self
            .screens
            .focused_conversation(self.cx.shared())
            .filter(|id| self.cx.stores.steers(&id.room))?;
        let (_, session) = self.cx.stores.rooms.conversation(&id)?.session()?;
        session.takes_messages().then(|| (ComposerId::Conversation(id.clone()), session.takes_images()))
    }
}
