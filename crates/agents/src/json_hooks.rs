//! Installs hooks in a JSON settings file of the shape that several agents share:
//! `{"hooks": {EVENT: [{"hooks": [{"type": "command", "command": …, "timeout": …}]}]}}`.
//!
//! Only the text of the `hooks` value is replaced, so the rest of the file stays byte for byte.

use std::collections::BTreeMap;
use std::ops::Range;

use autopilot_protocol::items;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::program::{HookOwner, Installation, Installer, OwnerOf};

/// The groups of hooks for each event.
type Events = Map<String, Value>;

pub(crate) struct JsonHooks {
    /// Each event to hook, with its time-out in the program's own unit.
    pub events: &'static [(&'static str, u32)],
}

impl Installer for JsonHooks {
    fn inspect(&self, settings: &str, owner: OwnerOf) -> Result<Installation, String> {
        let file = self.parse(settings)?;
        let is_hooked = |event: &str| {
            let groups = file.events.get(event).into_iter().flat_map(items);
            let mut hooks = groups.flat_map(|group| items(&group["hooks"]));
            hooks.any(|hook| owner_of(hook, owner) == HookOwner::Autopilot)
        };
        Ok(if self.events.iter().all(|(event, _)| is_hooked(event)) {
            Installation::Complete
        } else if file.users_own(owner) != file.events {
            Installation::Broken
        } else {
            Installation::Absent
        })
    }

    fn install(&self, settings: &str, command: &str, owner: OwnerOf) -> Result<Option<String>, String> {
        let file = self.parse(settings)?;
        let mut events = file.users_own(owner);
        for (event, timeout) in self.events {
            if let Value::Array(groups) = events.entry(*event).or_insert(json!([])) {
                groups.push(json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]}));
            }
        }
        Ok(file.replace(events))
    }

    fn uninstall(&self, settings: &str, owner: OwnerOf) -> Result<Option<String>, String> {
        let file = self.parse(settings)?;
        Ok(file.replace(file.users_own(owner)))
    }
}

impl JsonHooks {
    fn parse<'a>(&self, text: &'a str) -> Result<SettingsFile<'a>, String> {
        let text = if without_bom(text).trim().is_empty() { "{}\n" } else { text };
        let fields = field_spans(text).map_err(|error| format!("it is no JSON object: {error}"))?;
        let events: Option<Events> = match fields.get("hooks") {
            Some(span) => serde_json::from_str(&text[span.clone()]).or(Err("\"hooks\" is not an object"))?,
            None => None,
        };
        let events = events.unwrap_or_default();
        for (event, groups) in &events {
            if !groups.is_array() && self.events.iter().any(|(hooked, _)| hooked == event) {
                return Err(format!("the hooks of {event} are not a list"));
            }
        }
        Ok(SettingsFile { text, fields, events })
    }
}

struct SettingsFile<'a> {
    text: &'a str,
    /// Where in `text` each top-level value is.
    fields: BTreeMap<String, Range<usize>>,
    events: Events,
}

impl SettingsFile<'_> {
    /// The events without Autopilot's hooks. A group or an event that held nothing else goes too.
    fn users_own(&self, owner: OwnerOf) -> Events {
        let mut events = self.events.clone();
        events.retain(|_, groups| {
            retain_items(groups, |group| match group.get_mut("hooks") {
                Some(hooks) => retain_items(hooks, |hook| owner_of(hook, owner) == HookOwner::User),
                None => true,
            })
        });
        events
    }

    /// The text with `events` as its hooks, unless they are its hooks already.
    fn replace(&self, events: Events) -> Option<String> {
        if events == self.events {
            return None;
        }
        let text = self.text;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let is_empty = events.is_empty();
        let value = format!("{:#}", Value::Object(events)).replace('\n', &format!("{newline}  "));
        let (span, new) = match (self.fields.get("hooks").cloned(), self.last_end_before(text.len())) {
            (Some(span), _) if is_empty => (self.whole_field(&span), String::new()),
            (Some(span), _) => (span, value),
            (None, Some(end)) => (end..end, format!(",{newline}  \"hooks\": {value}")),
            (None, None) => (self.inside_braces(), format!("{newline}  \"hooks\": {value}{newline}")),
        };
        Some([&text[..span.start], &new, &text[span.end..]].concat())
    }

    /// The span of a value together with its key and one comma.
    fn whole_field(&self, value: &Range<usize>) -> Range<usize> {
        match (self.last_end_before(value.start), self.text[value.end..].find(',')) {
            (Some(previous), _) => previous..value.end,
            (None, Some(comma)) => self.inside_braces().start..value.end + comma + 1,
            (None, None) => self.inside_braces(),
        }
    }

    fn last_end_before(&self, position: usize) -> Option<usize> {
        self.fields.values().map(|span| span.end).filter(|end| *end <= position).max()
    }

    fn inside_braces(&self) -> Range<usize> {
        self.text.find('{').unwrap_or_default() + 1..self.text.rfind('}').unwrap_or_default()
    }
}

fn owner_of(hook: &Value, owner: OwnerOf) -> HookOwner {
    hook["command"].as_str().map_or(HookOwner::User, owner)
}

/// Filters an array, and says whether the array itself should stay: it does unless this emptied it.
fn retain_items(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(list) = list.as_array_mut().filter(|list| !list.is_empty()) else { return true };
    list.retain_mut(keep);
    !list.is_empty()
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn field_spans(text: &str) -> serde_json::Result<BTreeMap<String, Range<usize>>> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(without_bom(text))?;
    let spans = fields.into_iter().map(|(name, value)| {
        let start = value.get().as_ptr().addr() - text.as_ptr().addr();
        (name, start..start + value.get().len())
    });
    Ok(spans.collect())
}
