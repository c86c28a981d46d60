//! Pushes a task's branch. Nothing here can force a push.

use autopilot_protocol::checkout::Remote;

use crate::base::{BaseChoice, Position};
use crate::checkout::Checkout;
use crate::confinement;
use crate::error::{Result, refuse};
use crate::obstacles;

/// Fails unless there is something to push.
pub async fn describe_remote(checkout: &Checkout, choice: &BaseChoice) -> Result<Remote> {
    checkout.require_whole()?;
    obstacles::require_none(checkout)?;
    let Position { branch, base, divergence, .. } = Position::of(checkout, choice).await?;
    let Some(branch) = branch else {
        return refuse(
            "The checkout is on no branch, so there is none to push. Use `git switch --create` there.",
        );
    };
    // The agent can point its `HEAD` at any of the user's branches.
    if let Some(own) = confinement::of(&checkout.top).filter(|own| own.branch() != branch) {
        return refuse(format!(
            "Nothing was pushed, since the worktree has left its own branch, {}.",
            own.branch()
        ));
    }
    if divergence.ahead == 0 {
        return refuse(format!(
            "There is nothing to push: {} has all of the task's commits. Commit first.",
            base.name
        ));
    }
    let (base_remote, base) = match base.name.split_once('/') {
        Some((remote, name)) if base.is_remote => (Some(remote.to_owned()), name.to_owned()),
        _ => (remote_in(checkout, &format!("branch.{}.remote", base.name)).await?, base.name),
    };
    let name =
        push_remote(checkout, &branch).await?.or(base_remote.clone()).unwrap_or_else(|| "origin".to_owned());
    let base_remote = base_remote.unwrap_or_else(|| name.clone());
    if let Some(published) = checkout.commit_of(&format!("refs/remotes/{base_remote}/{base}")).await?
        && !checkout
            .git(&["merge-base", "--is-ancestor", divergence.fork.as_str(), published.as_str()])
            .verdict()
            .await?
            .0
    {
        return refuse(format!(
            "Nothing was pushed, since the task builds on commits of {base} that {base_remote} lacks, which would be \
             published with it. Push {base} first."
        ));
    }
    Ok(Remote {
        url: url_of(checkout, &name).await?,
        base_url: url_of(checkout, &base_remote).await?,
        name,
        branch,
        base,
    })
}

async fn url_of(checkout: &Checkout, remote: &str) -> Result<String> {
    match checkout.setting(&format!("remote.{remote}.url")).await? {
        Some(url) => Ok(without_user(&url)),
        None => {
            refuse(format!("The repository has no remote named {remote}. Add one with `git remote add`."))
        }
    }
}

/// In git's own order.
async fn push_remote(checkout: &Checkout, branch: &str) -> Result<Option<String>> {
    for setting in
        [&format!("branch.{branch}.pushRemote"), "remote.pushDefault", &format!("branch.{branch}.remote")]
    {
        if let Some(name) = remote_in(checkout, setting).await? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// A dot stands for this repository itself.
async fn remote_in(checkout: &Checkout, setting: &str) -> Result<Option<String>> {
    Ok(checkout.setting(setting).await?.filter(|name| name != "."))
}

/// An address often holds a token.
fn without_user(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    format!("{scheme}://{}/{path}", authority.rsplit('@').next().unwrap_or_default())
}

pub async fn push(checkout: &Checkout, choice: &BaseChoice) -> Result<()> {
    let Remote { name, branch, .. } = describe_remote(checkout, choice).await?;
    // With both sides spelt out, no configured refspec adds a plus or chooses another branch.
    let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
    let command = checkout.git_on_repository(&["push", "--quiet", "--set-upstream", "--", &name, &refspec]);
    command.attempt(&format!("The push to {name} was refused, so nothing was changed.")).await.map(drop)
}
