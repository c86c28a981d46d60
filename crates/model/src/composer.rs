//! What goes with a draft wherever one is written: its images, and the files that its `@` offers.
//!
//! The text belongs to whoever shows the field, and is passed in.

mod attachments;
mod mention;

use std::collections::BTreeMap;
use std::sync::Arc;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::Request;
use autopilot_protocol::files::{FileIndex, FileSource};
use serde::{Deserialize, Serialize};

pub use attachments::{Attachment, Attachments};
use mention::Mention;

use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::storage::{Register, Stored, Table};

/// The name of the list of files, for scrolling.
pub const FILE_LIST: &str = "mentioned files";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComposerId {
    Conversation(ConversationId),
    NewTask,
}

impl ComposerId {
    fn storage_name(&self) -> String {
        match self {
            Self::Conversation(id) => id.storage_name(),
            Self::NewTask => "new-task".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ComposerMessage {
    /// Select an earlier (-1) or a later (1) file.
    StepFile(isize),
    /// Put this path in place of the mention that is being typed.
    ChooseFile(String),
    /// Offer no more files for that mention.
    CloseFiles,
    PickImages,
    /// Take out the image with this id.
    RemoveImage(String),
}

/// What to show for the mention that is being typed.
#[derive(Clone, Copy, Debug)]
pub enum FileMenu<'a> {
    Loading,
    Failed(&'a ApiError),
    /// `is_cut` says whether some of the checkout's files were not searched.
    NoMatch {
        is_cut: bool,
    },
    Offers {
        paths: &'a [String],
        selected: usize,
    },
}

#[derive(Debug)]
pub struct Composers {
    register: Register,
    attachments: BTreeMap<ComposerId, Attachments>,
    /// The user types in one place at a time.
    mention: Option<(ComposerId, Mention)>,
    /// The latest that were asked for, and what came.
    files: Option<(FileSource, Option<ApiResult<Arc<FileIndex>>>)>,
}

impl Composers {
    pub(crate) fn load(stored: &Stored<'_>) -> Self {
        let (register, attachments) = Register::load::<(ComposerId, Attachments)>(stored, Table::Attachments);
        Self { register, attachments: attachments.into_values().collect(), mention: None, files: None }
    }

    pub(crate) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        for (id, attachments) in &mut self.attachments {
            if std::mem::take(&mut attachments.has_unsaved_changes) {
                let value = (!attachments.images().is_empty()).then_some((id, &*attachments));
                self.register.store(&id.storage_name(), value.as_ref(), effects);
            }
        }
        self.attachments.retain(|_, kept| !kept.images().is_empty() || kept.refusal().is_some());
    }

    /// Lets go of the images of conversations that are gone.
    pub(crate) fn forget(&mut self, is_gone: impl Fn(&ConversationId) -> bool) {
        for (id, attachments) in &mut self.attachments {
            if matches!(id, ComposerId::Conversation(id) if is_gone(id)) {
                attachments.clear();
            }
        }
    }

    pub(crate) fn move_images(&mut self, from: &ConversationId, to: &ConversationId) {
        let earlier = self.attachments_mut(&ComposerId::Conversation(from.clone()));
        let images = earlier.images().to_vec();
        earlier.clear();
        let later = self.attachments_mut(&ComposerId::Conversation(to.clone()));
        images.into_iter().for_each(|image| later.insert(image));
    }

    pub fn attachments(&self, id: &ComposerId) -> Option<&Attachments> {
        self.attachments.get(id)
    }

    pub fn has_images(&self, id: &ComposerId) -> bool {
        self.attachments(id).is_some_and(|attachments| !attachments.images().is_empty())
    }

    /// `None` unless a mention in `draft` is being typed.
    pub fn file_menu(&self, id: &ComposerId, draft: &str) -> Option<FileMenu<'_>> {
        let (_, mention) =
            self.mention.as_ref().filter(|(owner, mention)| owner == id && mention.is_open_in(draft))?;
        Some(match &self.files.as_ref()?.1 {
            None => FileMenu::Loading,
            Some(Err(error)) => FileMenu::Failed(error),
            Some(Ok(files)) if mention.offers.is_empty() => FileMenu::NoMatch { is_cut: files.is_cut },
            Some(Ok(_)) => FileMenu::Offers { paths: &mention.offers, selected: mention.selected },
        })
    }

    /// Offers nothing more for the mention that is being typed, since its files are no longer the right ones.
    pub(crate) fn forget_mention(&mut self) {
        self.mention = None;
    }

    pub(crate) fn attachments_mut(&mut self, id: &ComposerId) -> &mut Attachments {
        self.attachments.entry(id.clone()).or_default()
    }

    pub(crate) fn all_attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.attachments.values().flat_map(Attachments::images)
    }

    /// Takes an image that turned out to be damaged out of every draft.
    pub(crate) fn reject_image(&mut self, id: &str, cause: &str) {
        self.attachments.values_mut().for_each(|attachments| attachments.reject(id, cause));
    }

    /// Follows the user's edit of a draft from `before` to `after`. Each new mention has the files listed anew.
    pub(crate) fn on_edit(
        &mut self,
        id: &ComposerId,
        (before, after): (&str, &str),
        source: Option<FileSource>,
        effects: &mut Vec<Effect>,
    ) {
        self.attachments_mut(id).dismiss_refusal();
        let earlier = self.mention.take().filter(|(owner, _)| owner == id).map(|(_, mention)| mention);
        let Some((mut mention, source)) = Mention::at_edit(before, after).zip(source) else { return };
        let is_listed = self.files.as_ref().is_some_and(|(listed, _)| *listed == source);
        match earlier.filter(|earlier| is_listed && earlier.is_continued_by(&mention, before)) {
            Some(earlier) => mention.is_closed = earlier.is_closed,
            None => self.list_files(source, effects),
        }
        if let Some(files) = self.index().filter(|_| !mention.is_closed) {
            mention.search(files);
            effects.push(Effect::reveal_row(FILE_LIST, 0));
        }
        self.mention = Some((id.clone(), mention));
    }

    pub(crate) fn update(
        &mut self,
        id: &ComposerId,
        message: ComposerMessage,
        draft: &mut String,
        effects: &mut Vec<Effect>,
    ) {
        let mention =
            self.mention.as_mut().filter(|(owner, mention)| owner == id && mention.is_open_in(draft));
        match (message, mention) {
            (ComposerMessage::PickImages, _) => effects.push(Effect::PickImages),
            (ComposerMessage::RemoveImage(image), _) => self.attachments_mut(id).remove(&image),
            (ComposerMessage::StepFile(step), Some((_, mention))) => {
                mention.step(step);
                effects.push(Effect::reveal_row(FILE_LIST, mention.selected));
            }
            (ComposerMessage::CloseFiles, Some((_, mention))) => mention.is_closed = true,
            (ComposerMessage::ChooseFile(path), Some((_, mention))) => {
                mention.complete(draft, &path);
                self.mention = None;
            }
            // The mention was edited away within the same frame.
            (_, None) => {}
        }
    }

    pub(crate) fn on_files(&mut self, source: &FileSource, result: ApiResult<Option<Arc<FileIndex>>>) {
        let Some((_, files)) = self.files.as_mut().filter(|(wanted, _)| wanted == source) else { return };
        let Some(result) = result.transpose() else { return };
        if let (Ok(index), Some((_, mention))) = (&result, &mut self.mention) {
            mention.search(index);
        }
        *files = Some(result);
    }

    /// What was listed before for the same source shows until the answer comes.
    fn list_files(&mut self, source: FileSource, effects: &mut Vec<Effect>) {
        self.files.take_if(|(listed, files)| *listed != source || matches!(files, Some(Err(_))));
        self.files.get_or_insert_with(|| (source.clone(), None));
        effects.push(Request::Files(source, self.index().map(|index| index.revision.clone())).into());
    }

    fn index(&self) -> Option<&FileIndex> {
        self.files.as_ref()?.1.as_ref()?.as_deref().ok()
    }
}
