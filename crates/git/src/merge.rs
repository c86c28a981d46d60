//! Merges a task into its base branch, and that branch into the task.
//!
//! `git merge` refuses to work beside staged changes, and stays half done if a hook says no. So the commit is
//! made aside, with the same hooks and settings, and only then does a branch move forward to it.

use std::io::Write;
use std::path::Path;

use autopilot_protocol::checkout::Merged;
use autopilot_protocol::review::{ObjectId, Span};
use tempfile::NamedTempFile;

use crate::base::{BaseChoice, Position};
use crate::checkout::Checkout;
use crate::error::{Result, name_some, refuse};
use crate::index::ScratchIndex;
use crate::invocation::parse_id;
use crate::merge_tree::{TreeMerge, apply_span, merge_commits};
use crate::obstacles;
use crate::path::fields;
use crate::restore::restore;

/// With `may_leave_folder`, it may change the files of the worktree that has the base branch.
pub async fn merge_into_base(
    checkout: &Checkout,
    choice: &BaseChoice,
    may_leave_folder: bool,
) -> Result<Merged> {
    checkout.require_whole()?;
    obstacles::require_none(checkout)?;
    let Position { head, branch, base, divergence } = Position::of(checkout, choice).await?;
    let name = &base.name;
    if base.is_remote {
        return refuse(format!(
            "{name} is a remote's branch, so it cannot be merged into here. Open a pull request."
        ));
    }
    if divergence.ahead == 0 {
        return refuse(format!(
            "There is nothing to merge: {name} has all of the task's commits. Commit first."
        ));
    }
    obstacles::require_no_rebase_of(checkout, name)?;
    let holder = worktree_of(checkout, name).await?;
    if let Some(holder) = &holder {
        if !may_leave_folder {
            return refuse(format!(
                "{name} is checked out outside the connector's folder. Merge there, with git."
            ));
        }
        obstacles::require_none(holder)?;
    }
    let style = checkout.setting("merge.ff").await?.map(|style| style.to_lowercase());
    let commit = match (style.as_deref(), divergence.behind) {
        (Some("only"), 1..) => {
            return refuse(format!(
                "Nothing was merged, since {name} has moved and git's merge.ff is \"only\". Update the task first."
            ));
        }
        (Some("false" | "no" | "off" | "0"), _) | (_, 1..) => {
            let tree = merged_tree(checkout, &base.tip, &head, name).await?;
            let message = format!("Merge branch '{}' into {name}", branch.as_deref().unwrap_or(head.short()));
            merge_commit(holder.as_ref().unwrap_or(checkout), &tree, [&base.tip, &head], &message).await?
        }
        _ => head,
    };
    match &holder {
        Some(holder) => fast_forward(holder, name, &commit).await?,
        None => move_reference(checkout, &format!("refs/heads/{name}"), &base.tip, &commit).await?,
    }
    Ok(Merged { base: base.name, commits: divergence.ahead })
}

/// The files must be those of `current`. Uncommitted work is merged too, and stays uncommitted.
pub async fn update_from_base(
    checkout: &Checkout,
    choice: &BaseChoice,
    current: &ObjectId,
) -> Result<Merged> {
    checkout.require_whole()?;
    obstacles::require_none(checkout)?;
    let Position { head, branch, base, divergence } = Position::of(checkout, choice).await?;
    let name = &base.name;
    if divergence.behind == 0 {
        return refuse(format!("The task has all commits of {name} already."));
    }
    let tree = merged_tree(checkout, &head, &base.tip, name).await?;
    let files = match apply_span(checkout, current, &Span { from: head.clone(), to: tree.clone() }).await? {
        TreeMerge::Clean(files) => files,
        TreeMerge::Conflicts(paths) => return conflict(name, &paths),
    };
    let read_tree = || checkout.git(&["read-tree", "-m", "-i"]);
    let trees = [head.as_str(), tree.as_str()];
    let refusal =
        format!("Nothing was changed, since {name} changes a file that is staged. Commit or unstage it.");
    read_tree().args(["--dry-run"]).args(trees).attempt(&refusal).await?;
    let commit = if divergence.ahead == 0 {
        base.tip.clone()
    } else {
        let message = format!("Merge branch '{name}' into {}", branch.as_deref().unwrap_or("HEAD"));
        merge_commit(checkout, &tree, [&head, &base.tip], &message).await?
    };
    // In this order, an update that is cut short shows the base's changes as uncommitted, and the next finishes it.
    restore(checkout, &Span { from: current.clone(), to: files }, &[]).await?;
    read_tree().args(trees).run().await?;
    move_reference(checkout, "HEAD", &head, &commit).await?;
    // Git ignores how this hook ends, too.
    let _ =
        checkout.git_as_user(&["hook", "run", "--ignore-missing", "post-merge", "--", "0"]).attempt("").await;
    Ok(Merged { base: base.name, commits: divergence.behind })
}

async fn merged_tree(
    checkout: &Checkout,
    ours: &ObjectId,
    theirs: &ObjectId,
    base: &str,
) -> Result<ObjectId> {
    match merge_commits(checkout, ours, theirs).await? {
        TreeMerge::Clean(tree) => Ok(tree),
        TreeMerge::Conflicts(paths) => conflict(base, &paths),
    }
}

fn conflict<T>(base: &str, paths: &[String]) -> Result<T> {
    refuse(format!(
        "Nothing was changed, since the task conflicts with {base} in {}. Ask the agent to resolve that.",
        name_some(paths)
    ))
}

/// A commit of `tree` that has passed the hooks of `git merge`, and is signed if the user's commits are.
async fn merge_commit(
    checkout: &Checkout,
    tree: &ObjectId,
    parents: [&ObjectId; 2],
    message: &str,
) -> Result<ObjectId> {
    let index = ScratchIndex::copy_of_users(checkout)?;
    index.read_tree(tree).await?;
    let mut message_file = NamedTempFile::new()?;
    writeln!(message_file, "{message}")?;
    let file = message_file.path().as_os_str();
    let hooks = [
        ("pre-merge-commit", vec![]),
        ("prepare-commit-msg", vec![file, "merge".as_ref()]),
        ("commit-msg", vec![file]),
    ];
    for (hook, arguments) in hooks {
        let command = checkout.git_as_user(&["hook", "run", "--ignore-missing", hook, "--"]).args(arguments);
        let command = command.env("GIT_INDEX_FILE", index.path()).env("GIT_EDITOR", ":");
        command.attempt(&format!("The {hook} hook refused the merge, so nothing was changed.")).await?;
    }
    let signs = checkout.git(&["config", "--type=bool", "--get", "commit.gpgSign"]).optional_text().await?;
    let signing = if signs.as_deref() == Some("true") { "--gpg-sign" } else { "--no-gpg-sign" };
    let [first, second] = parents.map(ObjectId::as_str);
    let command =
        checkout.git_as_user(&["commit-tree", signing, "-p", first, "-p", second, tree.as_str(), "-F"]);
    parse_id(
        &command.args([file]).attempt("Git cannot make the merge's commit, so nothing was changed.").await?,
    )
}

/// Git itself checks that no uncommitted or ignored file is overwritten.
async fn fast_forward(holder: &Checkout, branch: &str, commit: &ObjectId) -> Result<()> {
    // The hooks may have taken minutes.
    if holder.branch().await?.as_deref() != Some(branch) {
        return refuse(format!(
            "Nothing was merged, since {:?} has left {branch} meanwhile. Try again.",
            holder.top
        ));
    }
    let options = ["--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
    let refusal = format!("Git refused to merge in {:?}, so nothing was changed.", holder.top);
    holder.git_as_user(&["merge"]).args(options).args([commit.as_str()]).attempt(&refusal).await.map(drop)
}

async fn move_reference(checkout: &Checkout, name: &str, from: &ObjectId, to: &ObjectId) -> Result<()> {
    let command = checkout.git_as_user(&["update-ref", "-m", "merge", name, to.as_str(), from.as_str()]);
    command.attempt(&format!("Git refused to move {name}. Try again.")).await.map(drop)
}

/// The worktree that has `branch` checked out, if one has.
async fn worktree_of(checkout: &Checkout, branch: &str) -> Result<Option<Checkout>> {
    let listing = checkout.git(&["worktree", "list", "--porcelain", "-z"]).bytes().await?;
    let wanted = format!("branch refs/heads/{branch}");
    let mut folder = None;
    for line in fields(&listing) {
        if let Some(path) = line.strip_prefix(b"worktree ") {
            folder = Some(String::from_utf8_lossy(path));
        } else if let Some(folder) = folder.as_deref().filter(|_| line == wanted.as_bytes()) {
            return Checkout::open(Path::new(folder)).await.map(Some);
        }
    }
    Ok(None)
}
