//! What the user has chosen and written in a review, and the hub does not have. It outlasts the program.

use autopilot_protocol::client::Ticket;
use autopilot_protocol::review::{NewComment, Operation, OperationKind, OperationState, Range};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::changes::{Note, NoteId};
use crate::storage::Merge;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Drafts {
    #[serde(serialize_with = "write_range", deserialize_with = "read_range")]
    pub range: Range,
    pub comments: Vec<CommentDraft>,
    /// These three are `None` while the default stands.
    pub commit_message: Option<String>,
    pub pull_request_title: Option<String>,
    pub pull_request_text: Option<String>,
    pub is_draft_pull_request: bool,
    /// The files that were left out of a commit that has not succeeded.
    pub unticked: Vec<String>,
    pub check_command: String,
    /// The last operation that was begun here. The texts that it took are kept until it has succeeded.
    pub(super) operation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct CommentDraft {
    pub id: u64,
    pub comment: NewComment,
    pub quote: String,
    /// The comment that it is a new text for.
    pub replaces: Option<u64>,
    #[serde(skip)]
    pub delivery: Delivery,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub enum Delivery {
    #[default]
    Unsent,
    Sending(Ticket),
    /// With the cause.
    Refused(String),
    /// The review has it from this revision on. It shows until the comments of that have been read.
    Stored(u64),
}

/// Of two choices, such as a range, the later stands.
impl Merge for Drafts {
    fn merge(&mut self, later: Self) {
        let earlier = std::mem::replace(self, later);
        self.commit_message.merge(earlier.commit_message);
        self.pull_request_title.merge(earlier.pull_request_title);
        self.pull_request_text.merge(earlier.pull_request_text);
        if self.check_command.is_empty() {
            self.check_command = earlier.check_command;
        }
        for draft in earlier.comments {
            let is_same = |known: &&mut CommentDraft| {
                let (one, other) = (&known.comment, &draft.comment);
                (known.replaces, &one.path, one.side, one.line)
                    == (draft.replaces, &other.path, other.side, other.line)
            };
            match self.comments.iter_mut().find(is_same) {
                Some(known) => known.comment.text.merge(draft.comment.text),
                None => {
                    let id =
                        self.comments.iter().map(|known| known.id.saturating_add(1)).fold(draft.id, u64::max);
                    self.comments.push(CommentDraft { id, ..draft });
                }
            }
        }
    }
}

impl Drafts {
    pub fn comment(&self, id: u64) -> Option<&CommentDraft> {
        self.comments.iter().find(|draft| draft.id == id)
    }

    /// The draft of a new text for the comment with this id.
    pub fn replacement(&self, comment: u64) -> Option<&CommentDraft> {
        self.comments.iter().find(|draft| draft.replaces == Some(comment))
    }

    /// The comments that have been written and not added.
    pub fn unsaved_comments(&self) -> impl Iterator<Item = &CommentDraft> {
        self.comments.iter().filter(|draft| draft.is_open() && !draft.is_blank())
    }

    /// What is written from now on is not the text that an operation took, so its success leaves that alone.
    pub(crate) fn rewriting(&mut self) -> &mut Self {
        self.operation = None;
        self
    }

    /// Whether this is the success of the operation that took some of these texts.
    pub(super) fn are_used_by(&self, operation: &Operation) -> bool {
        self.operation.as_ref() == Some(&operation.id)
            && matches!(operation.state, OperationState::Done { .. })
    }

    pub(super) fn clear_texts_of(&mut self, kind: OperationKind) {
        self.operation = None;
        match kind {
            OperationKind::Commit => {
                self.commit_message = None;
                self.unticked.clear();
            }
            OperationKind::PullRequest => {
                self.pull_request_title = None;
                self.pull_request_text = None;
                self.is_draft_pull_request = false;
            }
            OperationKind::Undo | OperationKind::Redo | OperationKind::Update | OperationKind::Merge => {}
        }
    }
}

impl CommentDraft {
    pub fn is_blank(&self) -> bool {
        self.comment.text.trim().is_empty()
    }

    /// Whether the user can write in it.
    pub fn is_open(&self) -> bool {
        matches!(self.delivery, Delivery::Unsent | Delivery::Refused(_))
    }

    pub(super) fn is_stored(&self) -> bool {
        matches!(self.delivery, Delivery::Stored(_))
    }

    /// The note in whose row it shows.
    pub(super) fn note_id(&self) -> NoteId {
        self.replaces.map_or(NoteId::Draft(self.id), NoteId::Comment)
    }

    pub(super) fn note(&self) -> Note {
        let NewComment { path, side, line, .. } = &self.comment;
        Note {
            id: NoteId::Draft(self.id),
            path: path.clone(),
            side: *side,
            line: Some(*line),
            quote: self.quote.clone(),
        }
    }
}

fn write_range<S: Serializer>(range: &Range, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(range)
}

/// A range of a later release is not worth losing the texts for.
fn read_range<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Range, D::Error> {
    Ok(String::deserialize(deserializer)?.parse().unwrap_or_default())
}
