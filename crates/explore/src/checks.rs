//! The checks of a repository's present commit, or of the nearest one that GitHub has.

use autopilot_hub_core::Result;
use autopilot_protocol::browse::Checks;
use autopilot_protocol::inquiry::CheckedCommit;
use autopilot_protocol::repo::RepoName;
use autopilot_text::plain::first_characters;

use crate::folder::{Folder, Head};
use crate::source::{Location, Source, explain};

impl Source {
    pub async fn checks(&self) -> Result<Checks> {
        let name = self.on_github("checks").await?;
        let (commit, substitution) = match &self.location {
            Location::GitHub(_) => (self.github.checked_commit(&name, None).await?, None),
            Location::Folder(folder) => self.nearest_pushed(&**folder, &name).await?,
        };
        let Some(commit) = commit else { return Ok(Checks::default()) };
        let (checks, omission) =
            self.github.checks(&name, &commit.sha).await.map_err(|error| explain(&name, error))?;
        Ok(Checks {
            commit: Some(commit),
            checks,
            remarks: substitution.into_iter().chain(omission).collect(),
        })
    }

    /// With a sentence if that is not the folder's own commit.
    async fn nearest_pushed(
        &self,
        folder: &dyn Folder,
        name: &RepoName,
    ) -> Result<(Option<CheckedCommit>, Option<String>)> {
        let Some(Head { commit: head, branch }) = folder.head().await else {
            return Ok((self.github.checked_commit(name, None).await?, None));
        };
        if let Some(commit) = self.github.checked_commit(name, Some(&head)).await? {
            return Ok((Some(commit), None));
        }
        let instead = |other: &str| {
            let head = first_characters(&head, 7);
            Some(format!(
                "The folder is at {head}, which is not on GitHub. These are the checks of {other} there."
            ))
        };
        if let Some(branch) = branch
            && let Some(commit) = self.github.checked_commit(name, Some(&branch)).await?
        {
            return Ok((Some(commit), instead(&branch)));
        }
        Ok((self.github.checked_commit(name, None).await?, instead("the default branch")))
    }
}
