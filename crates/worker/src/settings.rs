//! The variables and secrets of the deployment. A blank one counts as absent.

use std::num::NonZeroU32;
use std::time::Duration;

use autopilot_hub_core::{Error, Result};
use worker::Env;

const DEFAULT_EVENT_RATE: u32 = 120;
const DEFAULT_RETENTION_DAYS: u32 = 7;
const DAY: Duration = Duration::from_secs(24 * 3600);
/// In bytes. A shorter secret was made up, and could be guessed.
const SECRET_LENGTH: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a>(pub &'a Env);

/// Who may sign in. With neither, nobody may.
pub(crate) struct Admission {
    /// In lower case.
    pub logins: Vec<String>,
    pub organization: Option<String>,
}

impl Settings<'_> {
    pub(crate) fn text(self, name: &str) -> Option<String> {
        // A number in the configuration arrives as one.
        let value = js_sys::Reflect::get(self.0, &name.into()).ok()?;
        let text = value.as_string().or_else(|| value.as_f64().map(|number| number.to_string()))?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn list(self, name: &str) -> Vec<String> {
        let text = self.text(name).unwrap_or_default();
        text.split([',', ' ']).filter(|item| !item.is_empty()).map(str::to_lowercase).collect()
    }

    fn count(self, name: &str, default: u32) -> Result<Option<NonZeroU32>> {
        let count = self.text(name).map_or(Ok(default), |text| text.parse());
        count
            .map(NonZeroU32::new)
            .map_err(|_| Error::DataDir(format!("needs a whole number in its variable {name}")))
    }

    pub(crate) fn secret(self, name: &str) -> Result<Option<String>> {
        match self.text(name) {
            Some(secret) if secret.len() < SECRET_LENGTH => {
                Err(Error::DataDir(format!("needs at least {SECRET_LENGTH} characters in its secret {name}")))
            }
            secret => Ok(secret),
        }
    }

    /// Events a minute for each key.
    pub(crate) fn event_rate(self) -> Result<Option<NonZeroU32>> {
        self.count("EVENT_RATE", DEFAULT_EVENT_RATE)
    }

    pub(crate) fn event_retention(self) -> Result<Option<Duration>> {
        Ok(self.count("EVENT_RETENTION_DAYS", DEFAULT_RETENTION_DAYS)?.map(|days| DAY * days.get()))
    }

    pub(crate) fn push_services(self) -> Vec<String> {
        self.list("PUSH_SERVICES")
    }

    /// The names that the hub answers to. On Cloudflare only its own reach it, so none need be listed.
    pub(crate) fn host_names(self) -> Vec<String> {
        self.list("HOST_NAMES")
    }

    pub(crate) fn admission(self) -> Admission {
        Admission { logins: self.list("GITHUB_USERS"), organization: self.text("GITHUB_ORGANIZATION") }
    }
}

impl Admission {
    pub(crate) fn names(&self, login: &str) -> bool {
        self.logins.contains(&login.to_lowercase())
    }
}
