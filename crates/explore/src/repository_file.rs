//! The fields of a repository's `.autopilot.toml`.

use autopilot_text::redact::redact;
use serde::Deserialize;

const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    version: u32,
    pub setup: Strings,
    pub copy: Strings,
    check: Strings,
}

#[derive(Default, Deserialize)]
#[serde(untagged, expecting = "give a string in quotes, or a list of them")]
pub enum Strings {
    #[default]
    #[serde(skip)]
    Absent,
    One(String),
    Several(Vec<String>),
}

impl Strings {
    pub fn into_script(self) -> Option<String> {
        Some(self.into_list().join("\n")).filter(|script| !script.is_empty())
    }

    pub fn into_list(self) -> Vec<String> {
        let mut list = match self {
            Self::Absent => Vec::new(),
            Self::One(text) => vec![text],
            Self::Several(list) => list,
        };
        list.retain(|text| !text.trim().is_empty());
        list
    }
}

/// The script that a file with this text names as its `check`. An error is the rest of a sentence.
pub fn check_script(text: &str) -> Result<Option<String>, String> {
    Ok(Fields::parse(text)?.check.into_script())
}

impl Fields {
    /// An error is the rest of a sentence.
    pub fn parse(text: &str) -> Result<Self, String> {
        // A shell would take a carriage return for part of a command.
        let source = text.replace("\r\n", "\n");
        let fields: Self = toml::from_str(&source).map_err(|error| {
            let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, redact(error.message().trim_end()))
        })?;
        if fields.version > VERSION {
            return Err(format!("it is of version {}, which needs a newer Autopilot", fields.version));
        }
        Ok(fields)
    }
}
