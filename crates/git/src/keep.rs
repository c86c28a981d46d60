//! Keeps a task's snapshots from `git gc`, and lets them go with the task.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use autopilot_protocol::review::ObjectId;
use autopilot_protocol::task::TaskId;

use crate::checkout::Checkout;
use crate::error::{Result, refuse};

/// Its references point at trees, so no log shows them, and only a mirror pushes or fetches them.
pub struct Keeper {
    repository: Checkout,
    prefix: String,
    folder: PathBuf,
}

impl Keeper {
    pub fn new(checkout: &Checkout, task: &TaskId) -> Result<Self> {
        let task = task.as_str();
        if task.is_empty() || !task.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return refuse(format!("{task:?} is not the id of a task."));
        }
        Ok(Self {
            repository: Checkout::without_files(&checkout.common_folder),
            prefix: format!("refs/autopilot/checkpoints/{task}"),
            folder: checkout.common_folder.join("autopilot/checks").join(task),
        })
    }

    /// Where the output of the task's checks is kept. It may not exist yet.
    pub fn output_folder(&self) -> &Path {
        &self.folder
    }

    /// Each of `trees` may be a commit.
    pub async fn keep(&self, trees: &[&ObjectId]) -> Result<()> {
        let mut trees = trees.to_vec();
        trees.dedup();
        let prefix = &self.prefix;
        self.update(trees.iter().map(|tree| format!("update {prefix}/{tree} {tree}^{{tree}}\n")).collect())
            .await
    }

    /// Keeps `tree` in place of the last one that was kept this way.
    pub(crate) async fn keep_latest(&self, tree: &ObjectId) -> Result<()> {
        self.update(format!("update {}/latest {tree}\n", self.prefix)).await
    }

    pub async fn forget(&self) -> Result<()> {
        let list = self.repository.git(&["for-each-ref", "--format=delete %(refname)", &self.prefix]);
        self.update(String::from_utf8_lossy(&list.bytes().await?).into_owned()).await?;
        match std::fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    async fn update(&self, orders: String) -> Result<()> {
        // A look and a checkpoint may keep the same tree at once.
        let settings = ["-c", "core.logAllRefUpdates=false", "-c", "core.filesRefLockTimeout=2000"];
        self.repository.git(&settings).args(["update-ref", "--stdin"]).input(orders).run().await
    }
}
