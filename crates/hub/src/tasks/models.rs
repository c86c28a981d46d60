//! The models that an agent program offers.

use std::path::Path;

use autopilot_connector::acp;
use autopilot_hub_core::{Error, Owner, Result, sessions};
use autopilot_protocol::menus::SettingChoice;

use super::Tasks;
use crate::{programs, worktrees};

impl Tasks {
    /// What the program last offered. One that has never run here is asked.
    pub(crate) async fn models(&self, program: &str) -> Result<Vec<SettingChoice>> {
        programs::find(&self.launcher.data_dir, Some(program))?;
        if let Some(known) = self.known_models(program).await? {
            return Ok(known);
        }
        // An agent reads the settings of the folder that it starts in, and this one has none.
        let folder = worktrees::make_root(&self.launcher.data_dir)?;
        self.ask_for_models(program, &folder).await
    }

    /// The program's id for the model that the user named. It fails if the program does not offer that in `folder`.
    pub(super) async fn choose_model(&self, program: &str, wanted: &str, folder: &Path) -> Result<String> {
        let known = self.known_models(program).await?.unwrap_or_default();
        if let Ok(choice) = acp::find_model(&known, wanted) {
            return Ok(choice.value.clone());
        }
        // One that cannot be asked may have to sign in first, which its task offers. The model is checked then.
        let Ok(offered) = self.ask_for_models(program, folder).await else { return Ok(wanted.to_owned()) };
        acp::find_model(&offered, wanted).map(|choice| choice.value.clone()).map_err(Error::Unusable)
    }

    pub(crate) async fn known_models(&self, program: &str) -> Result<Option<Vec<SettingChoice>>> {
        let name = program.to_owned();
        let stored = self.store.read(move |db| sessions::last_offered_models(db, Owner::HOST, &name)).await?;
        Ok(if stored.is_empty() { self.asked_models.lock().get(program).cloned() } else { Some(stored) })
    }

    async fn ask_for_models(&self, program: &str, folder: &Path) -> Result<Vec<SettingChoice>> {
        let (name, command) = programs::find(&self.launcher.data_dir, Some(program))?;
        let offered = acp::offered_models(&command, folder).await.map_err(Error::Unavailable)?;
        self.asked_models.lock().insert(name, offered.clone());
        Ok(offered)
    }
}
