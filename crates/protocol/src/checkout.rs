//! What a hub asks of a task's checkout, whether that is on its own machine or behind a tunnel.
//!
//! No request names a folder or a branch. Whoever holds the checkout decides those. Wherever a tree is
//! wanted, a commit may stand for its own.

mod snapshot;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use snapshot::{BaseState, HeadMove, Observation, Snapshot, TakenCheckpoint, WorkState};

use crate::review::{Access, CheckOutput, DiffQuery, FileChange, FileDiff, HunkRef, Matches, ObjectId, Span};

/// Ties a request to the type of its answer.
pub trait Request: Into<CheckoutRequest> {
    type Answer: Serialize + DeserializeOwned;
}

macro_rules! requests {
    ($($access:ident $name:ident -> $answer:ty;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum CheckoutRequest {
            $($name($name),)*
        }

        impl CheckoutRequest {
            pub fn needed_access(&self) -> Access {
                match self {
                    $(Self::$name(_) => Access::$access,)*
                }
            }
        }

        $(
            impl From<$name> for CheckoutRequest {
                fn from(request: $name) -> Self {
                    Self::$name(request)
                }
            }

            impl Request for $name {
                type Answer = $answer;
            }
        )*
    };
}

requests! {
    Read TakeCheckpoint -> TakenCheckpoint;
    Read Observe -> Observation;
    Read DescribeMove -> HeadMove;
    Read Keep -> ();
    Read Forget -> ();
    Read ListChanges -> Vec<FileChange>;
    Read ListPaths -> Vec<String>;
    Read DiffQuery -> FileDiff;
    Read ReadPatch -> Base64;
    Read ReadFile -> Base64;
    Read Find -> Matches;
    Read TraceHunk -> Vec<usize>;
    Read FollowLines -> Vec<Option<LinePlace>>;
    Read Forecast -> Vec<Vec<String>>;
    Read PlanUndo -> UndoPlan;
    Read PlanHunkUndo -> ObjectId;
    Read ReadRepositoryFile -> Option<String>;
    Read ReadCheck -> CheckOutput;
    Edit Restore -> Restored;
    Run StartCheck -> ();
    Run StopCheck -> ();
    Run Commit -> ObjectId;
    Run Merge -> Merged;
    Run Update -> Merged;
    Run DescribeRemote -> Remote;
    Run Push -> ();
}

/// Takes a snapshot that is kept until [`Forget`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakeCheckpoint {
    /// The checkpoint before, against which to tell when the files last changed.
    pub previous: Option<ObjectId>,
}

/// Looks at the files and the branch. The snapshot is kept until the next look.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observe {}

/// Asks how `HEAD` has just moved between these two commits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DescribeMove(pub Span);

/// Keeps trees until [`Forget`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keep(pub Vec<ObjectId>);

/// Lets go of all that is kept for the task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forget {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListChanges(pub Span);

/// Cheaper than [`ListChanges`], since it reads no file. A rename gives both its paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListPaths(pub Span);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadPatch(pub Span);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadFile {
    pub tree: ObjectId,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Base64(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Find {
    pub span: Span,
    pub text: String,
}

/// Asks which of these spans, which follow each other within the hunk's own, made it. The answer indexes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceHunk {
    pub hunk: HunkRef,
    pub spans: Vec<Span>,
}

/// Asks where each of these lines is in another tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowLines(pub Vec<(LinePlace, ObjectId)>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinePlace {
    pub tree: ObjectId,
    pub path: String,
    /// Counts from 1.
    pub line: u32,
}

/// Asks in which files `own` would conflict with each of `others`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub own: WorkState,
    pub others: Vec<WorkState>,
}

/// Works out the tree that `current` would be with the `steps` taken back, one after the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanUndo {
    pub current: ObjectId,
    pub steps: Vec<UndoStep>,
    /// By default, all.
    pub paths: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UndoPlan {
    pub tree: ObjectId,
    /// The files that it leaves as they are, since later edits are on the same lines.
    pub conflicts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UndoStep {
    pub before: Snapshot,
    pub after: ObjectId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanHunkUndo {
    pub current: ObjectId,
    pub hunk: HunkRef,
}

/// Changes the files from `span.from`, which is how they are, to `span.to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restore {
    pub span: Span,
    /// Where to look for a file's exact bytes, in order.
    pub sources: Vec<Snapshot>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    pub changed: Vec<String>,
    /// The paths that stay as they are: submodules, and wherever something is that no checkpoint holds.
    pub untouched: Vec<String>,
}

/// Asks for the text of `.autopilot.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadRepositoryFile {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartCheck {
    pub number: u64,
    pub command: String,
}

/// Waits a while if the check runs and there is nothing to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadCheck {
    pub number: u64,
    pub from: OutputPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputPlace {
    Offset(u64),
    /// This many bytes before the end, once the check has ended.
    Tail(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopCheck {}

/// Commits these paths as `tree` has them, and no others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub tree: ObjectId,
    pub paths: Vec<String>,
    pub message: String,
}

/// Merges the checkout's commits into its base branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {}

/// Merges the base branch into the checkout, whose files are those of `current`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub current: ObjectId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merged {
    pub base: String,
    /// How many the receiving branch gained, apart from the merge itself.
    pub commits: u64,
    /// Git leaves the submodules themselves at their old commits.
    pub moves_submodules: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DescribeRemote {}

/// Where the checkout's branch would be pushed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub name: String,
    /// As it is configured, without any user or password.
    pub url: String,
    pub branch: String,
    /// That of the base branch's remote, which is another if the branch goes to a fork.
    pub base_url: String,
    /// The base branch's name there.
    pub base: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Push {}
