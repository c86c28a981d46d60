//! Each finding in a sentence or a short list. Text from the repository is escaped, so it stays text.

use autopilot_protocol::explore::{EntryKind, Exploration, Item, LISTED_ITEMS, Phase, Repo};
use autopilot_protocol::op::Voice;
use autopilot_text::plain::first_characters;

use crate::location::Location;
use crate::markdown::{Content, Document, IMAGE_MARK, code, escape, link};
use crate::words::{count, grouped};

/// The repository view has the rest.
const SHORT_LIST: usize = 3;
const NAMED_FOLDERS: usize = 6;
const OPENING_BLOCKS: usize = 12;
const QUOTE_LENGTH: usize = 240;

/// The number of open issues or pull requests: `42`, or `10+` if only a full list is known.
pub fn open_total(phase: Phase, exploration: &Exploration) -> String {
    let (items, total) = listing(phase, exploration);
    match total {
        Some(total) => grouped(total),
        None if items.len() >= LISTED_ITEMS => format!("{}+", items.len()),
        None => items.len().to_string(),
    }
}

/// The total for a heading: only of issues and pull requests, and only if any are open.
pub fn open_count(phase: Phase, exploration: &Exploration) -> Option<String> {
    matches!(phase, Phase::Issues | Phase::PullRequests)
        .then(|| open_total(phase, exploration))
        .filter(|total| total != "0")
}

/// Where an issue or a pull request opens.
pub fn location_of(phase: Phase, item: &Item) -> Location {
    let number = u32::try_from(item.number).unwrap_or(u32::MAX);
    if phase == Phase::PullRequests { Location::Pull(number) } else { Location::Issue(number) }
}

/// A path, and perhaps a line, as a link that opens there.
pub(crate) fn path_link(path: &str, line: Option<u32>) -> String {
    let words = line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}"));
    link(&code(&words), &Location::line(path, line).link())
}

fn listing(phase: Phase, exploration: &Exploration) -> (&[Item], Option<u64>) {
    let repo = exploration.repo.as_ref();
    match phase {
        Phase::PullRequests => (&exploration.pull_requests, repo.and_then(|repo| repo.open_prs_count)),
        _ => (&exploration.issues, repo.and_then(|repo| repo.open_issues_count)),
    }
}

pub(super) fn narrate(phase: Phase, exploration: &Exploration, readme: Option<&Document>) -> (Voice, String) {
    if let Some(cause) = exploration.failed.get(&phase) {
        let is_told = exploration.failed.iter().any(|(other, same)| *other != phase && same == cause);
        return (
            Voice::Error,
            if is_told { "This failed for the same reason.".to_owned() } else { cause.clone() },
        );
    }
    if let Some(reason) = exploration.unavailable.get(&phase) {
        return (Voice::Assistant, escape(reason));
    }
    let text = match phase {
        Phase::Metadata => metadata(&exploration.repo.clone().unwrap_or_default()),
        Phase::Issues => items(phase, "open issue", exploration),
        Phase::PullRequests => items(phase, "open pull request", exploration),
        Phase::Tree => tree(exploration),
        Phase::Readme => readme.map_or_else(|| "There is no README.".to_owned(), quote),
        Phase::Commits if exploration.commits.is_empty() => "There are no commits yet.".to_owned(),
        Phase::Commits => {
            let lines = exploration.commits.iter().map(|commit| {
                format!(
                    "{} {}",
                    link(&code(&commit.sha), &Location::Commit(commit.sha.clone()).link()),
                    escape(&commit.message)
                )
            });
            format!("The latest commits:{}", bullets(lines))
        }
        Phase::Contributors if exploration.contributors.is_empty() => {
            "There are no contributors yet.".to_owned()
        }
        Phase::Contributors => {
            let people = exploration
                .contributors
                .iter()
                .map(|person| format!("**{}** ({})", escape(&person.login), grouped(person.contributions)));
            let is_shallow = exploration.repo.as_ref().is_some_and(|repo| repo.is_shallow);
            let scope = if is_shallow { " among the few that this shallow clone has" } else { "" };
            format!("Most commits{scope}: {}.", people.collect::<Vec<_>>().join(", "))
        }
    };
    (Voice::Assistant, text)
}

fn metadata(repo: &Repo) -> String {
    let facts = [
        repo.language.as_deref().map(|language| format!("is mostly **{}**", escape(language))),
        repo.stargazers_count.map(|stars| format!("has {}", count(stars, "star"))),
        repo.default_branch
            .as_deref()
            .filter(|_| repo.stargazers_count.is_none())
            .map(|branch| format!("is on the branch {}", code(branch))),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    let description =
        repo.description.as_deref().map(str::trim).filter(|description| !description.is_empty());
    let description = description.map(|text| {
        format!("{}{} ", escape(text), if text.ends_with(char::is_alphanumeric) { "." } else { "" })
    });
    match (description, facts.is_empty()) {
        (description, false) => format!("{}It {facts}.", description.unwrap_or_default()),
        (description, true) => description.unwrap_or_else(|| "It has no description.".to_owned()),
    }
}

fn items(phase: Phase, noun: &str, exploration: &Exploration) -> String {
    let (items, _) = listing(phase, exploration);
    let lines = bullets(items.iter().map(|item| {
        format!(
            "{} {}",
            link(&format!("\\#{}", item.number), &location_of(phase, item).link()),
            escape(&item.title)
        )
    }));
    match open_total(phase, exploration).as_str() {
        "0" => format!("There are no {noun}s."),
        "1" => format!("There is **1** {noun}:{lines}"),
        total if items.is_empty() => format!("There are **{total}** {noun}s."),
        total if items.len() <= SHORT_LIST => format!("There are **{total}** {noun}s:{lines}"),
        total => format!("There are **{total}** {noun}s. The most recently active:{lines}"),
    }
}

fn tree(exploration: &Exploration) -> String {
    let folders: Vec<_> = exploration.tree.iter().filter(|entry| entry.kind == EntryKind::Tree).collect();
    let files = count((exploration.tree.len() - folders.len()) as u64, "file");
    let names: Vec<_> =
        folders.iter().take(NAMED_FOLDERS).map(|folder| path_link(&folder.path, None)).collect();
    match folders.len() {
        _ if exploration.tree.is_empty() => "The repository is empty.".to_owned(),
        0 => format!("The top level has {files} and no folders."),
        total => {
            let lead = if total > NAMED_FOLDERS { ", among them" } else { ":" };
            format!(
                "The top level has {files} and {}{lead} {}.",
                count(total as u64, "folder"),
                names.join(", ")
            )
        }
    }
}

/// Quotes the first paragraph that is prose, rather than a title or a row of badges.
fn quote(readme: &Document) -> String {
    let opening = || readme.blocks().take(OPENING_BLOCKS);
    let paragraphs = opening().filter_map(|block| match &block.content {
        Content::Paragraph(inline) => {
            let links = inline.spans.iter().filter(|(_, emphasis)| emphasis.link.is_some());
            let is_mostly_links = 2 * links.map(|(range, _)| range.len()).sum::<usize>() >= inline.text.len();
            // A worker's excerpt can end inside a badge, which then is no link.
            (!is_mostly_links && !inline.text.contains("![")).then_some(&inline.text)
        }
        _ => None,
    });
    let headings = opening().filter_map(|block| match &block.content {
        Content::Heading(_, inline) => Some(&inline.text),
        _ => None,
    });
    // A lone word is a title too.
    let (sentences, words): (Vec<_>, Vec<_>) =
        paragraphs.partition(|text| text.contains(char::is_whitespace));
    let Some(text) = sentences.into_iter().chain(words).chain(headings).next() else {
        return "There is a README, but it opens with no prose.".to_owned();
    };
    let text = &text.replace(IMAGE_MARK, "");
    let start = first_characters(text, QUOTE_LENGTH);
    let whole_words = start.rsplit_once(' ').map_or(start, |(whole_words, _)| whole_words);
    let shown = if start.len() < text.len() { format!("{whole_words}…") } else { text.clone() };
    format!("The README opens with:\n> {}", escape(&shown))
}

fn bullets(lines: impl Iterator<Item = String>) -> String {
    lines.take(SHORT_LIST).flat_map(|line| ["\n- ".to_owned(), line]).collect()
}
