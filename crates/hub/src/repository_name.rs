//! Asks git what other machines would know a repository by.

use std::path::Path;

use autopilot_git::command::git_text;
use autopilot_hub_core::Result;
use autopilot_protocol::task::RepositoryName;

use crate::worktrees::Source;

/// `folder` is the whole path of any folder of it.
pub async fn name_of_repository(folder: &str) -> Result<RepositoryName> {
    Ok(of(&Source::find(folder).await?).await)
}

pub(crate) async fn of(source: &Source) -> RepositoryName {
    let folder = source.folder();
    let (origin, first_commit) =
        futures::join!(git_text(folder, &["config", "--get", "remote.origin.url"]), first_commit(folder));
    let name =
        origin.as_deref().ok().and_then(last_part).or_else(|| last_part(source.checkout.main_folder()));
    RepositoryName { name: name.unwrap_or_default().to_owned(), first_commit }
}

async fn first_commit(folder: &Path) -> Option<String> {
    git_text(folder, &["rev-parse", "--is-shallow-repository"])
        .await
        .ok()
        .filter(|is_shallow| is_shallow == "false")?;
    git_text(folder, &["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]).await.ok()
}

/// An address may hold a password, but only before its path.
fn last_part(address: &str) -> Option<&str> {
    let mut parts = address.rsplit(['/', '\\', ':']).map(|part| part.strip_suffix(".git").unwrap_or(part));
    parts.find(|part| !matches!(*part, "" | ".")).filter(|part| !part.contains('@'))
}

#[cfg(test)]
mod tests {
    use super::last_part;

    #[test]
    fn every_form_of_address_gives_the_same_name() {
        let addresses = [
            "https://user:secret@example.com/octo/shop.git",
            "https://example.com/octo/shop/",
            "git@example.com:octo/shop.git",
            "laptop:shop",
            "/srv/shop/.git",
            "/srv/shop/.",
            r"C:\work\shop",
        ];
        assert_eq!(addresses.map(last_part), [Some("shop"); 7]);
        assert_eq!(last_part("https://user:secret@example.com"), None);
    }
}
