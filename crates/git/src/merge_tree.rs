//! Merges in git's objects, with no index and no files.

use std::collections::HashSet;

use autopilot_protocol::checkout::WorkState;
use autopilot_protocol::review::{ObjectId, Span};

use crate::changes::tree_changes;
use crate::checkout::Checkout;
use crate::error::Result;
use crate::invocation::parse_id;
use crate::path::{GitPath, fields};

pub(crate) enum TreeMerge {
    Clean(ObjectId),
    /// The paths within the scope. Git may name none, as for two renames of a folder.
    Conflicts(Vec<String>),
}

impl TreeMerge {
    pub(crate) fn into_conflicts(self) -> Vec<String> {
        match self {
            Self::Clean(_) => Vec::new(),
            Self::Conflicts(paths) => paths,
        }
    }
}

/// As `git merge` would merge them.
pub(crate) async fn merge_commits(
    checkout: &Checkout,
    ours: &ObjectId,
    theirs: &ObjectId,
) -> Result<TreeMerge> {
    merge(checkout, &[], ours, theirs).await
}

/// Makes the change of `span` to the tree `ours`.
pub(crate) async fn apply_span(checkout: &Checkout, ours: &ObjectId, span: &Span) -> Result<TreeMerge> {
    if *ours == span.from {
        return Ok(TreeMerge::Clean(span.to.clone()));
    }
    // Before 2.45, git merges only commits.
    let base = passing_commit(checkout, &span.from, None).await?;
    let (ours, theirs) = tokio::try_join!(
        passing_commit(checkout, ours, Some(&base)),
        passing_commit(checkout, &span.to, Some(&base))
    )?;
    merge(checkout, &["-c", "merge.directoryRenames=false"], &ours, &theirs).await
}

async fn merge(
    checkout: &Checkout,
    settings: &[&str],
    ours: &ObjectId,
    theirs: &ObjectId,
) -> Result<TreeMerge> {
    let command =
        checkout.git(settings).args(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"]);
    let (is_clean, output) = command.args([ours.as_str(), theirs.as_str()]).verdict().await?;
    let mut fields = fields(&output);
    let tree = parse_id(fields.next().unwrap_or_default())?;
    if is_clean {
        return Ok(TreeMerge::Clean(tree));
    }
    let paths = fields.map(GitPath::new).filter(|path| !path.is_top() && path.is_in(&checkout.scope));
    // A file that is in a folder's way gets its side's name after a tilde.
    let suffixes = [format!("~{ours}"), format!("~{theirs}")];
    let plain = |path: String| suffixes.iter().fold(path, |path, suffix| path.replace(suffix, ""));
    Ok(TreeMerge::Conflicts(paths.map(|path| plain(path.to_string())).collect()))
}

/// A commit that nothing refers to. Its author and time are fixed, so the same one is never stored twice.
pub(crate) async fn passing_commit(
    checkout: &Checkout,
    tree: &ObjectId,
    parent: Option<&ObjectId>,
) -> Result<ObjectId> {
    let mut command = checkout.git(&["commit-tree", "-m", "Snapshot", &format!("{tree}^{{tree}}")]);
    if let Some(parent) = parent {
        command = command.args(["-p", parent.as_str()]);
    }
    for role in ["AUTHOR", "COMMITTER"] {
        command = command
            .env(&format!("GIT_{role}_NAME"), "Autopilot")
            .env(&format!("GIT_{role}_EMAIL"), "autopilot@localhost")
            .env(&format!("GIT_{role}_DATE"), "@0 +0000");
    }
    command.id().await
}

/// The files in which `own` would conflict with each of `others`.
pub async fn forecast(
    checkout: &Checkout,
    own: &WorkState,
    others: &[WorkState],
) -> Result<Vec<Vec<String>>> {
    let own_paths = paths_of(checkout, own).await?;
    let own_commit = passing_commit(checkout, &own.tree, Some(&own.head)).await?;
    let mut conflicts = Vec::new();
    for other in others {
        // Two tasks that share no file can still conflict through their bases, which is not the other's doing.
        let paths = paths_of(checkout, other).await?;
        if touches(&own_paths, &paths) || touches(&paths, &own_paths) {
            let commit = passing_commit(checkout, &other.tree, Some(&other.head)).await?;
            conflicts.push(merge_commits(checkout, &own_commit, &commit).await?.into_conflicts());
        } else {
            conflicts.push(Vec::new());
        }
    }
    Ok(conflicts)
}

async fn paths_of(checkout: &Checkout, work: &WorkState) -> Result<HashSet<GitPath>> {
    let changes = tree_changes(checkout, &Span { from: work.base.clone(), to: work.tree.clone() }).await?;
    Ok(changes.into_iter().map(|change| change.path).collect())
}

/// Whether any of `paths` is one of `others`, or lies in a folder of that name.
fn touches(paths: &HashSet<GitPath>, others: &HashSet<GitPath>) -> bool {
    paths.iter().any(|path| others.contains(path) || path.folders().any(|folder| others.contains(&folder)))
}
