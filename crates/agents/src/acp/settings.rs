//! A session's modes, models and other settings.
//!
//! ACP offers each of them as a config option, and modes and models in an older way too. An agent may use both.

use autopilot_protocol::menus::{Setting, SettingChoice, SettingKind, SlashCommand};
use autopilot_protocol::session::{Fact, Mode};
use autopilot_text::plain::first_characters;
use serde_json::{Value, json};

use crate::schema::{
    AvailableCommand, ConfigOption, ConfigValue, Models, OptionCategory, SessionResponse, method,
};

/// The id of the setting that stands for [`Models`].
const MODEL: &str = "model";
/// In characters. A skill's description can run to pages.
const DESCRIPTION_LENGTH: usize = 200;

/// A request that changes a setting, less the session's id.
#[derive(Debug, PartialEq)]
pub struct Change {
    pub method: &'static str,
    pub params: Value,
}

#[derive(Debug, Default)]
pub struct Settings {
    /// The id of the option that holds the mode, if the agent offers modes in no other way.
    mode_option: Option<String>,
    has_own_modes: bool,
    modes: Vec<Mode>,
    mode: Option<String>,
    /// From [`Models`]. An option for the model takes its place.
    own_model: Option<Setting>,
    options: Vec<Setting>,
}

impl Settings {
    pub fn modes(&self) -> &[Mode] {
        &self.modes
    }

    /// The id of the present mode.
    pub fn mode(&self) -> Option<&str> {
        self.mode.as_deref()
    }

    /// Any setting but the mode.
    pub fn find(&self, id: &str) -> Option<&Setting> {
        self.all().find(|setting| setting.id == id)
    }

    pub fn model(&self) -> Option<&Setting> {
        self.all().find(|setting| setting.kind == SettingKind::Model)
    }

    pub fn change_mode(&self, mode: &str) -> Change {
        match &self.mode_option {
            Some(option) => set_option(option, mode),
            None => Change { method: method::SET_MODE, params: json!({"modeId": mode}) },
        }
    }

    pub fn change(&self, setting: &Setting, value: &str) -> Change {
        if self.options.iter().any(|option| option.id == setting.id) {
            set_option(&setting.id, value)
        } else {
            Change { method: method::SET_MODEL, params: json!({"modelId": value}) }
        }
    }

    pub(super) fn on_opened(&mut self, response: SessionResponse) -> Vec<Fact> {
        let mut facts = Vec::new();
        self.own_model = own_model(&response.models);
        if let Some(modes) = response.modes.available_modes {
            self.has_own_modes = true;
            self.modes.clone_from(&modes);
            facts.push(Fact::Modes(modes));
        }
        facts.extend(self.on_options(&response.config_options.unwrap_or_default()));
        facts.extend(response.modes.current_mode_id.map(|mode| self.on_mode(mode)));
        facts
    }

    pub(super) fn on_mode(&mut self, mode: String) -> Fact {
        self.mode = Some(mode.clone());
        Fact::Mode(mode)
    }

    pub(super) fn on_model(&mut self, model: String) -> Fact {
        if let Some(setting) = &mut self.own_model {
            setting.value = model;
        }
        Fact::Settings(self.all().cloned().collect())
    }

    /// `options` replace all that were known.
    pub(super) fn on_options(&mut self, options: &[ConfigOption]) -> Vec<Fact> {
        let mut facts = Vec::new();
        self.options.clear();
        for option in options {
            let Some(setting) = setting(option) else { continue };
            if option.category != OptionCategory::Mode {
                self.options.push(setting);
                continue;
            }
            if !self.has_own_modes {
                let mode = |SettingChoice { value, name, description }| Mode { id: value, name, description };
                self.modes = setting.choices.into_iter().map(mode).collect();
                self.mode_option = Some(setting.id);
                facts.push(Fact::Modes(self.modes.clone()));
            }
            facts.push(self.on_mode(setting.value));
        }
        facts.push(Fact::Settings(self.all().cloned().collect()));
        facts
    }

    fn all(&self) -> impl Iterator<Item = &Setting> {
        let has_model_option = self.options.iter().any(|option| option.kind == SettingKind::Model);
        self.own_model.iter().filter(move |_| !has_model_option).chain(&self.options)
    }
}

pub(super) fn slash_commands(commands: &[AvailableCommand]) -> Vec<SlashCommand> {
    let command = |command: &AvailableCommand| {
        Some(SlashCommand {
            name: command.name.clone()?,
            description: clip(&command.description),
            hint: command.input.hint.as_deref().map(clip),
        })
    };
    commands.iter().filter_map(command).collect()
}

fn set_option(id: &str, value: &str) -> Change {
    Change { method: method::SET_OPTION, params: json!({"configId": id, "value": value}) }
}

/// An option that is no list of values has no text for its value, and is left out.
fn setting(option: &ConfigOption) -> Option<Setting> {
    let id = option.id.clone()?;
    let values = option.options.iter().flat_map(|value| [value].into_iter().chain(value.options.iter()));
    let choices = values.filter_map(|ConfigValue { value, name, description, .. }| {
        Some(choice(value.as_deref()?, name.as_deref(), description.as_deref()))
    });
    Some(Setting {
        name: option.name.clone().unwrap_or_else(|| id.clone()),
        id,
        kind: match option.category {
            OptionCategory::Model => SettingKind::Model,
            OptionCategory::ThoughtLevel => SettingKind::Effort,
            OptionCategory::Mode | OptionCategory::Other => SettingKind::Other,
        },
        value: option.current_value.clone()?,
        choices: choices.collect(),
    })
}

fn own_model(models: &Models) -> Option<Setting> {
    let choices = models.available_models.iter().filter_map(|model| {
        Some(choice(model.model_id.as_deref()?, model.name.as_deref(), model.description.as_deref()))
    });
    Some(Setting {
        id: MODEL.to_owned(),
        name: "Model".to_owned(),
        kind: SettingKind::Model,
        value: models.current_model_id.clone()?,
        choices: choices.collect(),
    })
}

fn choice(value: &str, name: Option<&str>, description: Option<&str>) -> SettingChoice {
    SettingChoice {
        value: value.to_owned(),
        name: name.unwrap_or(value).to_owned(),
        description: description.map(clip),
    }
}

fn clip(text: &str) -> String {
    first_characters(text, DESCRIPTION_LENGTH).to_owned()
}
