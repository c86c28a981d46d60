//! How a checkout stands to the branch that it is to be merged into.

use autopilot_protocol::checkout::{BaseState, HeadMove, Observation};
use autopilot_protocol::review::{BaseBranch, ObjectId, Span};

use crate::changes::{count_changes, tree_changes};
use crate::checkout::Checkout;
use crate::error::{Error, Result, refuse};
use crate::invocation::parse_id;
use crate::keep::Keeper;
use crate::merge_tree::{TreeMerge, merge_commits, passing_commit};
use crate::snapshot;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BaseChoice {
    /// What the worktree was made from. If that is no branch, there is no base branch.
    Named(String),
    /// The branch that `origin` has as its default, or else `main` or `master`.
    Default,
}

pub(crate) struct Base {
    pub name: String,
    pub tip: ObjectId,
    /// Whether it only tracks a remote's branch.
    pub is_remote: bool,
}

/// How two branches have moved since they parted.
pub(crate) struct Divergence {
    pub fork: ObjectId,
    pub ahead: u64,
    pub behind: u64,
}

/// A branch is not its own base.
async fn find(checkout: &Checkout, choice: &BaseChoice, branch: Option<&str>) -> Result<Option<Base>> {
    let names = match choice {
        BaseChoice::Named(name) => vec![name.clone()],
        BaseChoice::Default => {
            let question = checkout.git(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
            match question
                .optional_text()
                .await?
                .as_deref()
                .and_then(|name| name.strip_prefix("refs/remotes/origin/"))
            {
                Some(name) => vec![name.to_owned(), format!("origin/{name}")],
                None => vec!["main".to_owned(), "master".to_owned()],
            }
        }
    };
    for name in names {
        if Some(name.as_str()) == branch {
            break;
        }
        for (folder, is_remote) in [("heads", false), ("remotes", true)] {
            // This takes only a whole name, where `rev-parse` would also take `main~2`.
            let question = checkout.git(&["show-ref", "--hash", &format!("refs/{folder}/{name}")]);
            if let Some(tip) = question.optional_text().await? {
                return Ok(Some(Base { name, tip: parse_id(tip.as_bytes())?, is_remote }));
            }
        }
    }
    Ok(None)
}

/// `None` if they have no commit in common.
async fn divergence(checkout: &Checkout, head: &ObjectId, tip: &ObjectId) -> Result<Option<Divergence>> {
    let Some(fork) = checkout.git(&["merge-base", head.as_str(), tip.as_str()]).optional_text().await? else {
        return Ok(None);
    };
    let counts =
        checkout.git(&["rev-list", "--count", "--left-right", &format!("{head}...{tip}")]).text().await?;
    let (ahead, behind) = counts.split_once('\t').ok_or(Error::Unreadable)?;
    let number = |text: &str| text.parse().map_err(|_| Error::Unreadable);
    Ok(Some(Divergence { fork: parse_id(fork.as_bytes())?, ahead: number(ahead)?, behind: number(behind)? }))
}

/// A checkout that has a base branch.
pub(crate) struct Position {
    pub head: ObjectId,
    pub branch: Option<String>,
    pub base: Base,
    pub divergence: Divergence,
}

impl Position {
    pub(crate) async fn of(checkout: &Checkout, choice: &BaseChoice) -> Result<Self> {
        let branch = checkout.branch().await?;
        let Some(head) = checkout.commit_of("HEAD").await? else {
            return refuse("The checkout has no commit yet. Commit first.");
        };
        let Some(base) = find(checkout, choice, branch.as_deref()).await? else {
            return refuse(match choice {
                BaseChoice::Named(name) if branch.as_ref() != Some(name) => {
                    format!("The task started from {name:?}, and no branch has that name, so it has no base branch. Use git in its worktree.")
                }
                _ => "The task has no base branch: it works on the main branch itself, or the repository has none. \
                      Start a task in a worktree to get a branch of its own."
                    .to_owned(),
            });
        };
        let Some(divergence) = divergence(checkout, &head, &base.tip).await? else {
            return refuse(format!(
                "The task has no commit in common with {}. Use git in its checkout.",
                base.name
            ));
        };
        Ok(Self { head, branch, base, divergence })
    }
}

/// Looks at the files and the branch, and keeps the snapshot until the next look.
pub async fn observe(checkout: &Checkout, keeper: &Keeper, choice: &BaseChoice) -> Result<Observation> {
    let (snapshot, branch) = tokio::try_join!(snapshot::take(checkout), checkout.branch())?;
    keeper.keep_latest(&snapshot.trees()).await?;
    let base = match (&snapshot.head, find(checkout, choice, branch.as_deref()).await?) {
        (Some(head), Some(base)) => base_state(checkout, head, &snapshot.tree, base).await?,
        _ => None,
    };
    let head = checkout.or_empty(snapshot.head.clone()).await?;
    let uncommitted_files =
        count_changes(checkout, &Span { from: head.clone(), to: snapshot.tree.clone() }).await?;
    Ok(Observation { snapshot, head, branch, uncommitted_files, base, is_watched: false })
}

async fn base_state(
    checkout: &Checkout,
    head: &ObjectId,
    tree: &ObjectId,
    base: Base,
) -> Result<Option<BaseState>> {
    let Some(Divergence { fork, ahead, behind }) = divergence(checkout, head, &base.tip).await? else {
        return Ok(None);
    };
    let mut conflicts = Vec::new();
    let mut has_the_changes = false;
    if behind > 0 {
        let work = passing_commit(checkout, tree, Some(head)).await?;
        match merge_commits(checkout, &work, &base.tip).await? {
            TreeMerge::Clean(to) => {
                has_the_changes =
                    ahead > 0 && tree_changes(checkout, &Span { from: base.tip, to }).await?.is_empty();
            }
            TreeMerge::Conflicts(paths) => conflicts = paths,
        }
    }
    Ok(Some(BaseState {
        branch: BaseBranch { name: base.name, ahead, behind },
        fork,
        conflicts,
        has_the_changes,
    }))
}

pub async fn describe_move(checkout: &Checkout, commits: &Span) -> Result<HeadMove> {
    let Span { from, to } = commits;
    let branch = checkout.branch().await?.unwrap_or_default();
    let (is_forward, _) =
        checkout.git(&["merge-base", "--is-ancestor", from.as_str(), to.as_str()]).verdict().await?;
    let count = || checkout.git(&["rev-list", "--count", &format!("{from}..{to}")]);
    let elsewhere =
        [&format!("--exclude={branch}"), "--branches", &format!("--exclude=*/{branch}"), "--remotes"];
    let (all, own) =
        tokio::try_join!(count().text(), count().args(["--no-merges", "--not"]).args(elsewhere).text())?;
    Ok(if is_forward && all == own { HeadMove::Committed } else { HeadMove::Other })
}
