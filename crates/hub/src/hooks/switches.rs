//! Looks for the settings that keep a program from running its hooks.

use std::path::{Path, PathBuf};
use std::{env, fs};

use autopilot_agents::install::{Condition, HookPlace, Switch};
use autopilot_agents::program::Program;
use autopilot_protocol::items;
use serde_json::Value;

/// A sentence for each of `switches` that is set. `places` are those of Autopilot's hooks.
pub(super) fn warnings(program: &dyn Program, switches: &[Switch], places: &[HookPlace]) -> Vec<String> {
    let title = program.title();
    let mut warnings = Vec::new();
    for switch in switches {
        let found = match switch {
            Switch::Variable(name) => {
                let is_set =
                    env::var(name).is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
                Vec::from_iter(is_set.then(|| format!("{title} will not report while {name} is set.")))
            }
            Switch::Setting { file, name, when } => {
                files(file).iter().filter_map(|file| warning(program, file, name, when, places)).collect()
            }
        };
        // In the home folder, a project's settings are the user's own.
        for warning in found {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

fn warning(
    program: &dyn Program,
    file: &Path,
    name: &str,
    when: &Condition,
    places: &[HookPlace],
) -> Option<String> {
    let settings = read(file).unwrap_or_default();
    let value = name.split('.').fold(&settings, |value, part| &value[part]);
    let (title, file) = (program.title(), file.display());
    match when {
        Condition::Is(flag) => (value == flag)
            .then(|| format!("{title} will not run the hooks while {name} is {flag} in {file}.")),
        Condition::ListsHook => {
            let is_listed = items(value).any(|listed| places.iter().any(|place| *listed == place.command));
            is_listed.then(|| format!("{title} will not run the hooks while {name} lists them in {file}."))
        }
        Condition::LacksTrustIn(hooks) => (!places.iter().all(|place| is_trusted(value, hooks, place)))
            .then(|| format!("{title} will not run the hooks until you trust them as it starts.")),
    }
}

fn is_trusted(table: &Value, file: &Path, place: &HookPlace) -> bool {
    let spellings = [Some(file.to_owned()), fs::canonicalize(file).ok()];
    let ending = format!(":{}:{}", place.group, place.index);
    table.as_object().into_iter().flatten().any(|(key, entry)| {
        let Some((path, event)) = key.strip_suffix(&ending).and_then(|rest| rest.rsplit_once(':')) else {
            return false;
        };
        spellings.iter().flatten().any(|spelling| spelling == Path::new(path))
            && event.replace('_', "").eq_ignore_ascii_case(&place.event)
            && entry["trusted_hash"].is_string()
            && entry["enabled"] != false
    })
}

/// The files in a folder, or else the path itself.
fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => Vec::from_iter(std::path::absolute(path)),
    }
}

/// A file that cannot be read switches nothing off, as far as can be told.
fn read(file: &Path) -> Option<Value> {
    let text = fs::read_to_string(file).ok()?;
    let text = text.trim_start_matches('\u{feff}');
    if file.extension()? == "toml" {
        return serde_json::to_value(text.parse::<toml::Table>().ok()?).ok();
    }
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    parsed.ok()?.value.map(Value::from)
}
