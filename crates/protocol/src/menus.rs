//! What an agent offers to choose from: its settings, its slash commands and its past sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// The reply of `GET /api/rooms/{id}/agents/{name}/menus`. These lists can be long, so they are no part of a
/// [`Session`](crate::session::Session), which every client is sent each time that it changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Menus {
    pub settings: Vec<Setting>,
    pub commands: Vec<SlashCommand>,
}

/// Something that can be set for a session, other than its mode.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Setting {
    /// The agent's id for it.
    pub id: String,
    pub name: String,
    pub kind: SettingKind,
    /// The present value, which need not be among the choices.
    pub value: String,
    pub choices: Vec<SettingChoice>,
}

impl Setting {
    pub fn current(&self) -> SettingChoice {
        let listed = self.choices.iter().find(|choice| choice.value == self.value).cloned();
        listed.unwrap_or_else(|| SettingChoice {
            value: self.value.clone(),
            name: self.value.clone(),
            description: None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SettingKind {
    Model,
    /// How hard the model thinks.
    Effort,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SettingChoice {
    pub value: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// It is run by sending a slash, its name and any arguments as a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    /// What its arguments are, if it takes any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// A session that an agent program has kept, and can go on with.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PastSession {
    /// The program's id for it.
    pub id: String,
    pub title: Option<String>,
    pub changed_at: Option<Timestamp>,
}
