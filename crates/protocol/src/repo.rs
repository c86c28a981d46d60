//! The ways in which a user names a repository.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The file in which a repository names its set-up and its check.
pub const REPOSITORY_FILE: &str = ".autopilot.toml";

/// A repository on GitHub. Both parts are safe in a URL path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RepoName {
    /// The site that its address named, if it was given as one.
    host: Option<String>,
    owner: String,
    name: String,
}

impl RepoName {
    /// The user or organisation.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    /// Its host, unless that is github.com or was not named.
    pub fn other_host(&self) -> Option<&str> {
        self.host().filter(|host| *host != "github.com")
    }

    /// `owner/name`, after its host if it has one.
    pub fn address(&self) -> String {
        self.host.as_ref().map_or_else(|| self.to_string(), |host| format!("https://{host}/{self}"))
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.owner, self.name)
    }
}

/// Text that names no repository.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a repository. Give owner/name, a GitHub URL, or the path of a git folder, such as ./project."
)]
pub struct NotARepo(pub String);

/// Reads `owner/name`, or any usual web, clone or API address.
impl FromStr for RepoName {
    type Err = NotARepo;

    fn from_str(text: &str) -> Result<Self, NotARepo> {
        let text = text.trim();
        let address = split_address(text);
        let mut segments = match address {
            Some((host, path)) if is_github(host) => {
                let path = path.split(['?', '#']).next().unwrap_or_default();
                let path = if host.starts_with("api.") { path.trim_start_matches("repos/") } else { path };
                path.split('/').take(2).collect::<Vec<_>>()
            }
            Some(_) => Vec::new(),
            None => text.trim_end_matches('/').split('/').collect(),
        };
        if let Some(name) = segments.last_mut() {
            *name = name.strip_suffix(".git").unwrap_or(name);
        }
        let is_word = |part: &str, extra: &str| {
            (1..=100).contains(&part.len())
                && part.chars().all(|letter| letter.is_ascii_alphanumeric() || extra.contains(letter))
        };
        match segments[..] {
            [owner, name] if is_word(owner, "-_") && is_word(name, "-_.") && !matches!(name, "." | "..") => {
                Ok(Self {
                    host: address.map(|(host, _)| site(host)),
                    owner: owner.to_owned(),
                    name: name.to_owned(),
                })
            }
            _ => Err(NotARepo(autopilot_text::plain::first_characters(text, 200).to_owned())),
        }
    }
}

/// The host and the path of a URL, of `git@host:path` or of `host.name/path`.
fn split_address(text: &str) -> Option<(&str, &str)> {
    let (authority, path) = match text.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => text.split_once([':', '/']).filter(|(host, _)| host.contains('.'))?,
    };
    Some((authority.rsplit('@').next()?, path))
}

/// The name that a site's web, API and clone addresses share.
pub fn site(host: &str) -> String {
    let name = host.split(':').next().unwrap_or(host).to_ascii_lowercase();
    ["www.", "api.", "ssh."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name).to_owned()
}

/// GitHub Enterprise hosts can be called anything, so only other forges are ruled out.
fn is_github(host: &str) -> bool {
    let host = host.to_ascii_lowercase();
    !host.starts_with('.')
        && !["gitlab", "bitbucket", "codeberg", "sr.ht", "gitee"].iter().any(|forge| host.contains(forge))
}

/// Something to explore.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum Target {
    /// A repository on GitHub.
    GitHub(RepoName),
    /// A folder on the hub's machine, as typed.
    Folder(String),
}

/// Text is a path if it starts as only a path does.
impl FromStr for Target {
    type Err = NotARepo;

    fn from_str(text: &str) -> Result<Self, NotARepo> {
        // File managers copy a path with quotes or as a URL.
        let text = text.trim().trim_matches(['"', '\'']);
        let has_drive =
            matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
        if text.starts_with(['/', '.', '~', '\\']) || text.starts_with("file://") || has_drive {
            return Ok(Self::Folder(text.to_owned()));
        }
        text.parse().map(Self::GitHub)
    }
}

impl Target {
    /// Its short name: `owner/name`, or a folder's last part.
    pub fn title(&self) -> String {
        match self {
            Self::GitHub(name) => name.to_string(),
            Self::Folder(path) => {
                path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path).to_owned()
            }
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GitHub(name) => name.fmt(formatter),
            Self::Folder(path) => formatter.write_str(path),
        }
    }
}

impl TryFrom<String> for Target {
    type Error = NotARepo;

    fn try_from(text: String) -> Result<Self, NotARepo> {
        text.parse()
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        match target {
            Target::GitHub(name) => name.address(),
            Target::Folder(path) => path,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{RepoName, Target};

    #[test]
    fn every_usual_spelling_names_the_same_repository() {
        for text in [
            "rust-lang/rust.vim",
            " rust-lang/rust.vim/ ",
            "https://github.com/rust-lang/rust.vim",
            "https://www.github.com/rust-lang/rust.vim.git",
            "https://github.com/rust-lang/rust.vim/tree/main/doc?x=1#top",
            "https://github.com/rust-lang/rust.vim#readme",
            "github.com/rust-lang/rust.vim",
            "git@github.com:rust-lang/rust.vim.git",
            "ssh://git@github.com/rust-lang/rust.vim.git",
            "https://api.github.com/repos/rust-lang/rust.vim",
        ] {
            assert_eq!(text.parse::<RepoName>().unwrap().to_string(), "rust-lang/rust.vim", "{text}");
        }
    }

    #[test]
    fn nothing_that_would_change_the_request_path_is_a_name() {
        for text in [
            "",
            "rust",
            "a/b/c",
            "a/..",
            "../a/b",
            "a/b?x",
            "a b/c",
            "a/b%2f",
            "https://github.com/a",
            "https://gitlab.com/a/b",
        ] {
            assert!(text.parse::<RepoName>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_address_keeps_its_site_through_its_text_form() {
        for (text, host) in [
            ("team/app", None),
            ("git@git.corp.test:team/app.git", Some("git.corp.test")),
            ("https://WWW.GitHub.com:443/team/app", Some("github.com")),
            ("https://api.github.com/repos/team/app", Some("github.com")),
        ] {
            let name: RepoName = text.parse().unwrap();
            assert_eq!(name.host(), host);
            assert_eq!(name.address().parse(), Ok(name));
        }
    }

    #[test]
    fn paths_are_folders() {
        for text in [".", "../a/b", "/tmp/my répo", "~/code", r"C:\code"] {
            assert_eq!(text.parse(), Ok(Target::Folder(text.to_owned())));
        }
    }
}
