//! Installs hooks in a JSON settings file of the shape that several agents share:
//! `{"hooks": {EVENT: [{"hooks": [{"type": "command", "command": …, "timeout": …}]}]}}`.

#[cfg(test)]
mod tests;

use autopilot_protocol::items;
use serde_json::{Value, json};

use super::json_text::JsonText;
use super::json_text::Step::{Field, Item};
use super::{Edit, Editor, HookOwner, HookPlace, Installation, OwnerOf};

const HOOKS: &str = "hooks";

pub(crate) struct JsonHooks {
    pub hooks: &'static [Hook],
    pub allows_comments: bool,
    /// What the command line has before and after the hook's own words.
    pub wrapping: (&'static str, &'static str),
}

pub(crate) struct Hook {
    pub event: &'static str,
    /// In the program's own unit.
    pub timeout: u32,
    /// What the terminal shows while it runs.
    pub status: Option<&'static str>,
}

impl Hook {
    pub(crate) const fn new(event: &'static str, timeout: u32) -> Self {
        Self { event, timeout, status: None }
    }

    fn to_json(&self, command: &str) -> Value {
        let mut hook = json!({"type": "command", "command": command, "timeout": self.timeout});
        if let Some(status) = self.status {
            hook["statusMessage"] = status.into();
        }
        hook
    }
}

/// One of Autopilot's hooks in a file.
struct Found {
    event: String,
    group: usize,
    index: usize,
    hook: Value,
    owner: HookOwner,
}

impl Editor for JsonHooks {
    fn inspect(&self, text: &str, owner: OwnerOf) -> Result<Installation, String> {
        let found = self.find(&JsonText::new(text, self.allows_comments), owner)?;
        let is_hooked = |wanted: &Hook| {
            found.iter().any(|found| found.event == wanted.event && found.owner == HookOwner::Autopilot)
        };
        Ok(if self.hooks.iter().all(is_hooked) {
            Installation::Complete
        } else if found.is_empty() {
            Installation::Absent
        } else {
            Installation::Broken
        })
    }

    fn places(&self, text: &str, owner: OwnerOf) -> Vec<HookPlace> {
        let found = self.find(&JsonText::new(text, self.allows_comments), owner).unwrap_or_default();
        let place = |Found { event, group, index, hook, .. }| {
            let command = hook["command"].as_str().unwrap_or_default().to_owned();
            HookPlace { event, group, index, command }
        };
        found.into_iter().map(place).collect()
    }

    /// A hook that is right already keeps its place, since Codex remembers by place which it may trust.
    fn install(&self, text: &str, command: &[String], owner: OwnerOf) -> Result<Edit, String> {
        let mut file = JsonText::new(text, self.allows_comments);
        let (before, after) = self.wrapping;
        // One line for a shell. An agent too old to know a list of arguments would open the window instead.
        let command = format!("{before}{}{after}", shell_words::join(command));
        let mut missing: Vec<_> =
            self.hooks.iter().map(|hook| (hook.event, hook.to_json(&command))).collect();
        let mut stale = self.find(&file, owner)?;
        stale.retain(|found| {
            let wanted =
                missing.iter().position(|(event, hook)| *event == found.event && *hook == found.hook);
            wanted.map(|index| missing.remove(index)).is_none()
        });
        if stale.is_empty() && missing.is_empty() {
            return Ok(Edit::Keep);
        }
        remove(&mut file, &stale)?;
        for (event, hook) in missing {
            add(&mut file, event, &hook)?;
        }
        Ok(Edit::Write(file.into_text()))
    }

    fn uninstall(&self, text: &str, owner: OwnerOf) -> Result<Edit, String> {
        let mut file = JsonText::new(text, self.allows_comments);
        let found = self.find(&file, owner)?;
        remove(&mut file, &found)?;
        Ok(if found.is_empty() { Edit::Keep } else { Edit::Write(file.into_text()) })
    }
}

impl JsonHooks {
    /// In the order of the file.
    fn find(&self, file: &JsonText, owner: OwnerOf) -> Result<Vec<Found>, String> {
        let settings = file.value()?;
        let events = match &settings[HOOKS] {
            Value::Null => return Ok(Vec::new()),
            Value::Object(events) => events,
            _ => return Err("\"hooks\" is not an object".to_owned()),
        };
        let mut found = Vec::new();
        for (event, groups) in events {
            if !groups.is_array() && self.hooks.iter().any(|hook| hook.event == event) {
                return Err(format!("the hooks of {event} are not a list"));
            }
            for (group, hooks) in items(groups).enumerate() {
                for (index, hook) in items(&hooks[HOOKS]).enumerate() {
                    let owner = self.words(hook).map_or(HookOwner::User, |words| owner(&words));
                    if owner != HookOwner::User {
                        found.push(Found { event: event.clone(), group, index, hook: hook.clone(), owner });
                    }
                }
            }
        }
        Ok(found)
    }

    fn words(&self, hook: &Value) -> Option<Vec<String>> {
        let (before, after) = self.wrapping;
        let command = hook["command"].as_str()?;
        let command = command.strip_prefix(before).unwrap_or(command);
        shell_words::split(command.strip_suffix(after).unwrap_or(command)).ok()
    }
}

fn add(file: &mut JsonText, event: &str, hook: &Value) -> Result<(), String> {
    let group = json!({HOOKS: [hook]});
    match file.value()?.get(HOOKS) {
        None => file.append(&[], Some(HOOKS), &json!({event: [group]})),
        Some(Value::Null) => file.remove(&[Field(HOOKS)]).and_then(|()| add(file, event, hook)),
        Some(events) if events.get(event).is_none() => {
            file.append(&[Field(HOOKS)], Some(event), &json!([group]))
        }
        Some(_) => file.append(&[Field(HOOKS), Field(event)], None, &group),
    }
}

/// A group or an event that held nothing else goes too.
fn remove(file: &mut JsonText, hooks: &[Found]) -> Result<(), String> {
    // From the end, so that the places of the rest stay right.
    for found in hooks.iter().rev() {
        let settings = file.value()?;
        let events = &settings[HOOKS];
        let groups = &events[&found.event];
        let path = [Field(HOOKS), Field(&found.event), Item(found.group), Field(HOOKS), Item(found.index)];
        let length = if items(&groups[found.group][HOOKS]).count() > 1 {
            path.len()
        } else if items(groups).count() > 1 {
            3
        } else if events.as_object().is_some_and(|events| events.len() > 1) {
            2
        } else {
            1
        };
        file.remove(&path[..length])?;
    }
    Ok(())
}
