//! Makes a merge's commit as `git merge` would, with no change to any branch, index or file.

use std::io::Write;
use std::path::PathBuf;

use autopilot_protocol::review::ObjectId;
use tempfile::NamedTempFile;

use crate::checkout::Checkout;
use crate::confinement;
use crate::error::Result;
use crate::index::ScratchIndex;
use crate::invocation::{Invocation, parse_id};

const TREE_HOOK: &str = "pre-merge-commit";

/// A commit of `tree` that has passed the user's hooks, and is signed if their commits are.
pub(crate) async fn merge_commit(
    checkout: &Checkout,
    tree: &ObjectId,
    parents: [&ObjectId; 2],
    message: &str,
) -> Result<ObjectId> {
    let index = ScratchIndex::empty(checkout)?;
    index.read_tree(tree).await?;
    run_tree_hook(checkout, &index).await?;
    let mut message_file = NamedTempFile::new_in(index.path().with_file_name(""))?;
    writeln!(message_file, "{message}")?;
    let file = message_file.path().as_os_str();
    for (hook, arguments) in [("prepare-commit-msg", &[file, "merge".as_ref()][..]), ("commit-msg", &[file])]
    {
        let command = checkout.git_as_user(&["hook", "run", "--ignore-missing", hook, "--"]).args(arguments);
        command.env("GIT_INDEX_FILE", index.path()).env("GIT_EDITOR", ":").attempt(&refusal_by(hook)).await?;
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

/// This hook judges the merged files, so it gets a folder that has them.
async fn run_tree_hook(checkout: &Checkout, index: &ScratchIndex<'_>) -> Result<()> {
    let question = checkout.git_as_user(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
    let hooks = question.text().await?;
    if !PathBuf::from(&hooks).join(TREE_HOOK).exists() {
        return Ok(());
    }
    let folder = confinement::temporary_folder(&checkout.top, "autopilot-merge-")?;
    let in_folder = |git: Invocation| {
        git.env("GIT_DIR", &checkout.git_folder)
            .env("GIT_WORK_TREE", folder.path())
            .env("GIT_INDEX_FILE", index.path())
    };
    in_folder(Invocation::plumbing(folder.path(), &["checkout-index", "--all"])).run().await?;
    let arguments = ["-c", &format!("core.hooksPath={hooks}"), "hook", "run", "--ignore-missing", TREE_HOOK];
    in_folder(Invocation::as_user(folder.path(), &arguments)).attempt(&refusal_by(TREE_HOOK)).await.map(drop)
}

fn refusal_by(hook: &str) -> String {
    format!("The {hook} hook refused the merge, so nothing was changed.")
}
