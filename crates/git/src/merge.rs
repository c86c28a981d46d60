//! Merges a task into its base branch, and that branch into the task.
//!
//! `git merge` refuses to work beside staged changes, and stays half done if a hook says no. So the commit is
//! made aside, with the same hooks and settings, and only then does a branch move forward to it.

use std::collections::HashSet;
use std::path::Path;

use autopilot_protocol::checkout::Merged;
use autopilot_protocol::review::{ObjectId, Span};

use crate::base::{BaseChoice, Position};
use crate::changes::{TreeChange, tree_changes};
use crate::checkout::Checkout;
use crate::command::NO_HOOKS;
use crate::error::{Result, name_some, refuse};
use crate::merge_commit::merge_commit;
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
            "There is nothing to merge: {name} has all of the task's commits, and only commits are merged."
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
            if tree_changes(checkout, &Span { from: base.tip.clone(), to: tree.clone() }).await?.is_empty() {
                return refuse(format!(
                    "There is nothing to merge: {name} has all that the task's commits change."
                ));
            }
            let message = format!("Merge branch '{}' into {name}", branch.as_deref().unwrap_or(head.short()));
            // The hooks run on the agent's files, and so where the agent did.
            let judge = holder.as_ref().filter(|_| !checkout.is_confined()).unwrap_or(checkout);
            merge_commit(judge, &tree, [&base.tip, &head], &message).await?
        }
        _ => head,
    };
    match &holder {
        Some(holder) => {
            let settings = if checkout.is_confined() { &NO_HOOKS[..] } else { &[] };
            fast_forward(holder, settings, Some(name), &commit).await?
        }
        None => move_reference(checkout, &format!("refs/heads/{name}"), &base.tip, &commit).await?,
    }
    let changes = tree_changes(checkout, &Span { from: base.tip, to: commit }).await?;
    Ok(Merged {
        base: base.name,
        commits: divergence.ahead,
        moves_submodules: changes.iter().any(TreeChange::is_submodule),
    })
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
        return Ok(Merged { base: base.name, commits: 0, moves_submodules: false });
    }
    let tree = merged_tree(checkout, &head, &base.tip, name).await?;
    let incoming = Span { from: head.clone(), to: tree };
    let files = match apply_span(checkout, current, &incoming).await? {
        TreeMerge::Clean(files) => files,
        TreeMerge::Conflicts(paths) => return conflict(name, &paths),
    };
    let commit = if divergence.ahead == 0 {
        base.tip.clone()
    } else {
        let message = format!("Merge branch '{name}' into {}", branch.as_deref().unwrap_or("HEAD"));
        merge_commit(checkout, &incoming.to, [&head, &base.tip], &message).await?
    };
    let changes = tree_changes(checkout, &incoming).await?;
    let uncommitted = tree_changes(checkout, &Span { from: head.clone(), to: current.clone() }).await?;
    let uncommitted: HashSet<_> = uncommitted.iter().map(|change| &change.path).collect();
    if changes.iter().any(|change| uncommitted.contains(&change.path)) {
        forward_under_edits(
            checkout,
            &Span { from: head, to: commit },
            &Span { from: current.clone(), to: files },
        )
        .await?;
    } else {
        fast_forward(checkout, &[], branch.as_deref(), &commit).await?;
    }
    let moves_submodules = changes.iter().any(TreeChange::is_submodule);
    Ok(Merged { base: base.name, commits: divergence.behind, moves_submodules })
}

/// Moves `HEAD` along `commits` and the files along `files`, where git would refuse for their uncommitted edits.
async fn forward_under_edits(checkout: &Checkout, commits: &Span, files: &Span) -> Result<()> {
    let mut ignored = tree_changes(checkout, files).await?;
    ignored.retain(|change| {
        change.old.is_none()
            && checkout.file(&change.path).symlink_metadata().is_ok_and(|there| !there.is_dir())
    });
    if !ignored.is_empty() {
        let paths: Vec<_> = ignored.iter().map(|change| &change.path).collect();
        return refuse(format!(
            "Nothing was changed, since the base adds {}, where the task has files that no checkpoint holds. Move those away.",
            name_some(&paths)
        ));
    }
    let read_tree = |options: &[&str]| {
        checkout
            .git(&["read-tree", "-m", "-i"])
            .args(options)
            .args([commits.from.as_str(), commits.to.as_str()])
    };
    read_tree(&["--dry-run"])
        .attempt("Nothing was changed, since the base changes a file that is staged. Commit or unstage it.")
        .await?;
    // In this order, an update that is cut short shows the base's changes as uncommitted, and the next finishes it.
    restore(checkout, files, &[]).await?;
    read_tree(&[]).run().await?;
    move_reference(checkout, "HEAD", &commits.from, &commits.to).await?;
    // Git ignores how this hook ends, too.
    let _ =
        checkout.git_as_user(&["hook", "run", "--ignore-missing", "post-merge", "--", "0"]).attempt("").await;
    Ok(())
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

/// Git itself checks that no uncommitted or ignored file is overwritten.
async fn fast_forward(
    holder: &Checkout,
    settings: &[&str],
    branch: Option<&str>,
    commit: &ObjectId,
) -> Result<()> {
    // The hooks may have taken minutes.
    if holder.branch().await?.as_deref() != branch {
        return refuse(format!(
            "Nothing was merged, since {:?} has left its branch meanwhile. Try again.",
            holder.top
        ));
    }
    let options = ["--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
    let refusal = format!("Git refused to merge in {:?}, so nothing was changed.", holder.top);
    holder
        .git_as_user(settings)
        .args(["merge"])
        .args(options)
        .args([commit.as_str()])
        .detached()
        .attempt(&refusal)
        .await
        .map(drop)
}

async fn move_reference(checkout: &Checkout, name: &str, from: &ObjectId, to: &ObjectId) -> Result<()> {
    let arguments = ["update-ref", "-m", "merge", name, to.as_str(), from.as_str()];
    let command = if name == "HEAD" {
        checkout.git_as_user(&arguments)
    } else {
        checkout.git_on_repository(&arguments)
    };
    command.attempt(&format!("Git refused to move {name}. Try again.")).await.map(drop)
}

/// The worktree that has `branch` checked out, if one has.
async fn worktree_of(checkout: &Checkout, branch: &str) -> Result<Option<Checkout>> {
    let listing = Checkout::without_files(&checkout.common_folder)
        .git(&["worktree", "list", "--porcelain", "-z"])
        .bytes()
        .await?;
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
