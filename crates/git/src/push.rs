//! Pushes a task's branch. Nothing here can force a push.

use autopilot_protocol::checkout::Remote;

use crate::base::{BaseChoice, Position};
use crate::checkout::Checkout;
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
    if divergence.ahead == 0 {
        return refuse(format!(
            "There is nothing to push: {} has all of the task's commits. Commit first.",
            base.name
        ));
    }
    let name = remote_name(checkout, &branch, &base.name).await?;
    let Some(url) = checkout.setting(&format!("remote.{name}.url")).await? else {
        return refuse(format!("The repository has no remote named {name}. Add one with `git remote add`."));
    };
    let base = match base.name.split_once('/') {
        Some((_, name)) if base.is_remote => name.to_owned(),
        _ => base.name,
    };
    Ok(Remote { name, url: without_user(&url), branch, base })
}

/// In git's own order, and then the base branch's remote.
async fn remote_name(checkout: &Checkout, branch: &str, base: &str) -> Result<String> {
    let settings = [
        format!("branch.{branch}.pushRemote"),
        "remote.pushDefault".to_owned(),
        format!("branch.{branch}.remote"),
        format!("branch.{base}.remote"),
    ];
    for setting in settings {
        // A dot stands for this repository itself.
        if let Some(name) = checkout.setting(&setting).await?.filter(|name| name != ".") {
            return Ok(name);
        }
    }
    Ok("origin".to_owned())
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
    let command = checkout.git_as_user(&["push", "--quiet", "--set-upstream", "--", &name, &refspec]);
    command.attempt(&format!("The push to {name} was refused, so nothing was changed.")).await.map(drop)
}
