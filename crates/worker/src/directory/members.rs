//! `members`.

use autopilot_hub_core::Result;
use autopilot_hub_core::sql::params;
use serde::Deserialize;

use super::Directory;

#[derive(Deserialize)]
pub(crate) struct MemberRow {
    pub id: u64,
    pub login: String,
    /// The organisation that let them in, if their name did not.
    pub organization: Option<String>,
    /// Encrypted.
    pub token: String,
}

impl Directory {
    pub(crate) async fn put_member(
        &self,
        MemberRow { id, login, organization, token }: &MemberRow,
    ) -> Result<()> {
        self.execute(
            "INSERT INTO members VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET login = ?2, organization = ?3, token = ?4",
            params![id, login, organization, token],
        )
        .await
    }

    pub(crate) async fn member(&self, id: u64) -> Result<Option<MemberRow>> {
        self.optional("SELECT * FROM members WHERE id = ?1", params![id]).await
    }

    /// It fails while they have a key.
    pub(crate) async fn remove_member(&self, id: u64) -> Result<()> {
        self.execute("DELETE FROM members WHERE id = ?1", params![id]).await
    }

    pub(crate) async fn members(&self) -> Result<Vec<MemberRow>> {
        self.all("SELECT * FROM members", &[]).await
    }
}
