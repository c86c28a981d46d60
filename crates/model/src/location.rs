//! The places in a repository, and their addresses.

use std::fmt;
use std::str::FromStr;

use autopilot_protocol::browse::{ItemId, ListKind, ListQuery};
use autopilot_protocol::repo::Target;
use autopilot_text::plain::first_characters;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

const ROOT: &str = "/repository";
/// What would end a value, or a link in Markdown. All else stays readable.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'&').add(b'#').add(b'<').add(b'>').add(b'\\');

/// Lines of a file, counted from 1, with both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineRange {
    pub first: u32,
    pub last: u32,
}

impl LineRange {
    pub fn one(line: u32) -> Self {
        Self::between(line, line)
    }

    pub fn between(one: u32, other: u32) -> Self {
        Self { first: one.min(other).max(1), last: one.max(other).max(1) }
    }

    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }

    pub fn describe(self) -> String {
        format!("{} {self}", if self.first == self.last { "line" } else { "lines" })
    }
}

impl fmt::Display for LineRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { first, last } if first == last => write!(formatter, "{first}"),
            Self { first, last } => write!(formatter, "{first}-{last}"),
        }
    }
}

/// Takes `3` and `3-9`, and GitHub's `L3-L9` and `L3C1-L9C5`.
impl FromStr for LineRange {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let number = |text: &str| text.trim_start_matches('L').split('C').next().unwrap_or_default().parse();
        Ok(Self::between(number(first)?, number(last)?))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Location {
    #[default]
    Overview,
    /// A folder or a file, as it is now or `at` a branch or a commit.
    Path {
        path: String,
        at: Option<String>,
        lines: Option<LineRange>,
    },
    List(ListQuery),
    Issue(u32),
    Pull(u32),
    PullChanges(u32),
    Commit(String),
    Checks,
}

impl Location {
    pub fn path(path: impl Into<String>) -> Self {
        Self::Path { path: path.into(), at: None, lines: None }
    }

    pub fn line(path: impl Into<String>, line: Option<u32>) -> Self {
        Self::Path { path: path.into(), at: None, lines: line.map(LineRange::one) }
    }

    pub fn list(kind: ListKind) -> Self {
        Self::List(ListQuery::new(kind))
    }

    /// Where a relative link in a Markdown file in `folder` leads. One that climbs out of the repository keeps its
    /// `..`, so that following it says why it does not open.
    pub(crate) fn of_link(link: &str, folder: &str, at: Option<&str>) -> Option<Self> {
        let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
        let path = path.split_once('?').map_or(path, |(path, _)| path);
        if path.is_empty() || path.starts_with("//") || path.split('/').next()?.contains(':') {
            return None;
        }
        let path = percent_decode_str(path).decode_utf8_lossy();
        let start = if path.starts_with('/') { "" } else { folder };
        let mut names = Vec::new();
        for name in start.split('/').chain(path.split('/')) {
            match name {
                "" | "." => {}
                ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
                name => names.push(name),
            }
        }
        let lines = fragment.strip_prefix('L').and_then(|lines| lines.parse().ok());
        Some(Self::Path { path: names.join("/"), at: at.map(str::to_owned), lines })
    }

    /// The page that an address on GitHub's site names. A branch with a slash in its name is not recognised there.
    pub fn of_github_url(url: &str) -> Option<Self> {
        let url = url.trim().trim_matches(['"', '\'']);
        let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
        let url = url.split_once("://").map_or(url, |(_, rest)| rest).split('?').next()?;
        // The host, the owner and the name come first.
        let segments: Vec<_> = url.trim_end_matches('/').split('/').skip(3).collect();
        Some(match segments[..] {
            ["issues", number] => Self::Issue(number.parse().ok()?),
            ["pull", number, "files" | "changes"] => Self::PullChanges(number.parse().ok()?),
            ["pull", number, ..] => Self::Pull(number.parse().ok()?),
            ["commit", revision] => Self::Commit(revision.to_owned()),
            ["blob" | "tree", "refs", _, at, ref path @ ..] | ["blob" | "tree", at, ref path @ ..] => {
                Self::of_link(&format!("/{}#{fragment}", path.join("/")), "", Some(at))?
            }
            [list] => Self::list(ListKind::ALL.into_iter().find(|kind| kind.name() == list)?),
            _ => return None,
        })
    }

    /// A link to it, within whichever repository is open.
    pub fn link(self) -> String {
        Address { repository: None, location: self }.link()
    }

    /// Its part of the window's title.
    pub(crate) fn title(&self) -> Option<String> {
        Some(match self {
            Self::Overview => return None,
            Self::Path { path, .. } => {
                path.rsplit('/').find(|name| !name.is_empty()).unwrap_or("Files").to_owned()
            }
            Self::List(query) => query.kind.title().to_owned(),
            Self::Issue(number) | Self::Pull(number) | Self::PullChanges(number) => format!("#{number}"),
            Self::Commit(revision) => first_characters(revision, 7).to_owned(),
            Self::Checks => "Checks".to_owned(),
        })
    }

    /// Whether the two differ at most in the lines that are marked, or in what a list is narrowed to.
    pub(crate) fn is_same_page(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path { path, at, .. }, Self::Path { path: other_path, at: other_at, .. }) => {
                (path, at) == (other_path, other_at)
            }
            (Self::List(one), Self::List(other)) => one.kind == other.kind,
            _ => self == other,
        }
    }

    fn parameters(&self) -> Vec<(&'static str, Option<String>)> {
        let only = |name, value: &dyn fmt::Display| vec![(name, Some(value.to_string()))];
        match self {
            Self::Overview => Vec::new(),
            Self::Path { path, at, lines } => vec![
                ("path", Some(path.clone())),
                ("at", at.clone()),
                ("lines", lines.map(|lines| lines.to_string())),
            ],
            Self::List(ListQuery { kind, closed, filter }) => vec![
                ("list", Some(kind.name().to_owned())),
                ("state", closed.then(|| "closed".to_owned())),
                ("filter", (!filter.is_empty()).then(|| filter.clone())),
            ],
            Self::Issue(number) => only("issue", number),
            Self::Pull(number) => only("pull", number),
            Self::PullChanges(number) => only("changes", number),
            Self::Commit(revision) => only("commit", revision),
            Self::Checks => only("list", &"checks"),
        }
    }

    fn of_parameter(name: &str, value: String, other: impl Fn(&str) -> Option<String>) -> Option<Self> {
        Some(match name {
            "path" => Self::Path {
                path: value,
                at: other("at"),
                lines: other("lines").and_then(|lines| lines.parse().ok()),
            },
            "list" if value == "checks" => Self::Checks,
            "list" => Self::List(ListQuery {
                kind: ListKind::ALL.into_iter().find(|kind| kind.name() == value)?,
                closed: other("state").is_some_and(|state| state == "closed"),
                filter: other("filter").unwrap_or_default(),
            }),
            "issue" => Self::Issue(value.parse().ok()?),
            "pull" => Self::Pull(value.parse().ok()?),
            "changes" => Self::PullChanges(value.parse().ok()?),
            "commit" => Self::Commit(value),
            _ => return None,
        })
    }
}

impl From<ItemId> for Location {
    fn from(id: ItemId) -> Self {
        match id {
            ItemId::Issue(number) => Self::Issue(number),
            ItemId::Pull(number) => Self::Pull(number),
            ItemId::Commit(sha) => Self::Commit(sha),
        }
    }
}

/// Such as `/repository?repo=octo/widgets&path=src/lib.rs&lines=3-9`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// `None` is the one that is open.
    pub repository: Option<Target>,
    pub location: Location,
}

impl Address {
    /// What cannot be read of a location leaves the overview.
    pub fn parse(text: &str) -> Option<Self> {
        let query = text.strip_prefix(ROOT).filter(|rest| rest.is_empty() || rest.starts_with('?'))?;
        let parameters = || {
            let pairs = query.trim_start_matches('?').split('&').filter_map(|pair| pair.split_once('='));
            pairs.map(|(name, value)| (name, percent_decode_str(value).decode_utf8_lossy().into_owned()))
        };
        let get = |wanted: &str| parameters().find(|(name, _)| *name == wanted).map(|(_, value)| value);
        Some(Self {
            repository: get("repo").map(|name| name.parse()).transpose().ok()?,
            location: parameters()
                .find_map(|(name, value)| Location::of_parameter(name, value, get))
                .unwrap_or_default(),
        })
    }

    /// As text links to it.
    pub fn link(&self) -> String {
        format!("#{self}")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(ROOT)?;
        let repository = ("repo", self.repository.clone().map(String::from));
        let mut separator = '?';
        for (name, value) in [repository].into_iter().chain(self.location.parameters()) {
            if let Some(value) = value {
                write!(formatter, "{separator}{name}={}", utf8_percent_encode(&value, ESCAPED))?;
                separator = '&';
            }
        }
        Ok(())
    }
}

/// What a link in text leads to, if it stays in Autopilot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InnerLink {
    Address(Address),
    /// A new task for the briefing's lead at this index.
    Lead(usize),
}

impl InnerLink {
    const LEAD: &str = "#/repository/lead/";

    pub fn parse(link: &str) -> Option<Self> {
        match link.strip_prefix(Self::LEAD) {
            Some(index) => index.parse().ok().map(Self::Lead),
            None => Address::parse(link.strip_prefix('#')?).map(Self::Address),
        }
    }

    pub(crate) fn to_lead(index: usize) -> String {
        format!("{}{index}", Self::LEAD)
    }
}
