//! A repository's facts, files, README, issues, pull requests, commits and contributors.

use autopilot_model::browser::Location;
use autopilot_model::intro::{location_of, open_count};
use autopilot_model::markdown::Block;
use autopilot_model::repository::Repository;
use autopilot_model::{Message, words};
use autopilot_protocol::explore::{EntryKind, Item, Phase, TreeEntry};
use autopilot_protocol::repo::Target;
use wgpui::{Edges, Family, Id, LazyRow, ListSource, column, row, text};

use super::parts::{link_row, name};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, Prehashed};
use crate::widgets::{caption, error_notice, icon, markdown, notice, spacer};

/// One item for each phase: a heading, and then its lines.
pub(super) struct Sections<'a> {
    pub repository: &'a Repository,
    pub phases: &'static [Phase],
    pub file_columns: usize,
    pub look: Look,
}

#[derive(Hash)]
struct SectionRow<'a> {
    content: Content<'a>,
    starts_section: bool,
    ends_list: bool,
    look: Look,
}

#[derive(Hash)]
enum Content<'a> {
    Summary {
        title: String,
        description: Option<&'a str>,
        facts: Vec<(Icon, String)>,
        error: Option<&'a str>,
    },
    Heading {
        title: &'static str,
        open_count: Option<String>,
    },
    /// Why a section has no lines.
    Remark(&'a str),
    Failure(&'a str),
    Line {
        symbol: Icon,
        title: &'a str,
        count: String,
        /// What it opens.
        location: Option<Location>,
    },
    Commit {
        message: &'a str,
        sha: &'a str,
    },
    /// One for each column. The last row may not fill them all.
    Files(Vec<Option<(Icon, &'a str)>>),
    Readme(Prehashed<&'a Block>),
}

impl<'a> Sections<'a> {
    fn line_count(&self, phase: Phase) -> usize {
        let found = &self.repository.exploration;
        match phase {
            Phase::Metadata => 0,
            Phase::Issues => found.issues.len(),
            Phase::PullRequests => found.pull_requests.len(),
            Phase::Tree => found.tree.len().div_ceil(self.file_columns),
            Phase::Readme => self.repository.readme.as_ref().map_or(0, |readme| readme.block_count()),
            Phase::Commits => found.commits.len(),
            Phase::Contributors => found.contributors.len(),
        }
    }

    fn summary(&self) -> Content<'a> {
        let found = &self.repository.exploration;
        let facts = found.repo.iter().flat_map(|repo| {
            [
                (Icon::Code, repo.language.clone()),
                (Icon::Star, repo.stargazers_count.map(|stars| words::count(stars, "star"))),
                (Icon::Fork, repo.forks_count.map(|forks| words::count(forks, "fork"))),
                (Icon::Branch, repo.default_branch.clone()),
                (Icon::Globe, repo.remote.clone()),
                (Icon::History, repo.is_shallow.then(|| "shallow clone".to_owned())),
            ]
        });
        let path =
            if let Target::Folder(path) = &self.repository.target { Some(path.as_str()) } else { None };
        Content::Summary {
            title: self.repository.title(),
            description: found.repo.as_ref().and_then(|repo| repo.description.as_deref()).or(path),
            facts: facts.filter_map(|(symbol, fact)| Some((symbol, fact?))).collect(),
            error: found.error.as_ref().or(found.failed.get(&Phase::Metadata)).map(String::as_str),
        }
    }

    /// `None` past the section's last line.
    fn line(&self, phase: Phase, index: usize) -> Option<Content<'a>> {
        let found = &self.repository.exploration;
        let numbered = |symbol, item: &'a Item| Content::Line {
            symbol,
            title: &item.title,
            count: format!("#{}", item.number),
            location: Some(location_of(phase, item)),
        };
        Some(match phase {
            Phase::Metadata => return None,
            Phase::Issues => numbered(Icon::Issue, found.issues.get(index)?),
            Phase::PullRequests => numbered(Icon::PullRequest, found.pull_requests.get(index)?),
            Phase::Commits => {
                let commit = found.commits.get(index)?;
                Content::Commit { message: &commit.message, sha: &commit.sha }
            }
            Phase::Contributors => {
                let person = found.contributors.get(index)?;
                let count = words::count(person.contributions, "commit");
                Content::Line { symbol: Icon::People, title: &person.login, count, location: None }
            }
            Phase::Tree => {
                let entries = found.tree.chunks(self.file_columns).nth(index)?;
                let file = |entry: &'a TreeEntry| {
                    (
                        if entry.kind == EntryKind::Tree { Icon::Folder } else { Icon::File },
                        entry.path.as_str(),
                    )
                };
                Content::Files((0..self.file_columns).map(|column| entries.get(column).map(file)).collect())
            }
            Phase::Readme => {
                let (block, hash) = self.repository.readme.as_ref()?.block(index)?;
                Content::Readme(Prehashed(block, hash))
            }
        })
    }

    fn absence(&self, phase: Phase) -> Content<'a> {
        let found = &self.repository.exploration;
        match (found.failed.get(&phase), found.unavailable.get(&phase), phase) {
            (Some(cause), ..) => Content::Failure(cause),
            (_, Some(reason), _) => Content::Remark(reason),
            _ if !self.repository.intro.has_settled(phase) => Content::Remark("Loading…"),
            (.., Phase::Issues | Phase::PullRequests) => match open_count(phase, found) {
                Some(_) => Content::Remark("None was active lately."),
                None => Content::Remark("None open."),
            },
            _ => Content::Remark("None."),
        }
    }
}

impl ListSource<Message> for Sections<'_> {
    fn item_count(&self) -> usize {
        self.phases.len()
    }

    fn row_count(&self, index: usize) -> usize {
        match self.phases[index] {
            Phase::Metadata => 1,
            phase => 1 + self.line_count(phase).max(1),
        }
    }

    fn row(&self, index: usize, row: usize) -> LazyRow<'_, Message> {
        let phase = self.phases[index];
        let content = match row.checked_sub(1) {
            None if phase == Phase::Metadata => self.summary(),
            None => Content::Heading {
                title: phase.title(),
                open_count: open_count(phase, &self.repository.exploration),
            },
            Some(line) => self.line(phase, line).unwrap_or_else(|| self.absence(phase)),
        };
        let ends_list = index + 1 == self.item_count() && row + 1 == self.row_count(index);
        LazyRow::new(
            SectionRow { content, starts_section: row == 0, ends_list, look: self.look },
            SectionRow::view,
        )
    }
}

impl SectionRow<'_> {
    fn view(self) -> Element<'static> {
        let side = if self.look.is_narrow { space::L } else { space::XL };
        // A row that can be clicked has a padding of its own, and its text is to line up with the headings.
        let overhang = match self.content {
            Content::Line { .. } | Content::Commit { .. } | Content::Files(_) => space::S,
            _ => 0.0,
        };
        let padding = Edges {
            top: if self.starts_section { space::XL } else { 0.0 },
            bottom: if self.ends_list { space::XL } else { 0.0 },
            ..Edges::xy(side - overhang, 0.0)
        };
        column()
            .padding(padding)
            .child(column().centered_within(size::PROSE + 2.0 * overhang).child(self.content.view(self.look)))
    }
}

impl Content<'_> {
    fn view(self, look: Look) -> Element<'static> {
        let theme = look.theme;
        let remark = |remark| column().padding(Edges::xy(0.0, space::XS)).child(remark);
        match self {
            Self::Summary { title, description, facts, error } => {
                let fact = |(symbol, fact): (Icon, String)| {
                    let fact = text(fact, theme.control().color(theme.muted)).ellipsis();
                    row().gap(space::XS).child(icon(symbol, theme.faint)).child(fact)
                };
                column()
                    .gap(space::S)
                    .child(text(title, theme.display()).decorative())
                    .children(
                        description.map(|description| text(description, theme.prose().color(theme.muted))),
                    )
                    .child(row().wrap().gap(space::L).children(facts.into_iter().map(fact)))
                    .children(error.map(|error| error_notice(error, theme.prose(), theme)))
            }
            Self::Heading { title, open_count } => {
                let line = row()
                    .height(space::XL)
                    .align_start()
                    .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
                    .child(caption(title, theme))
                    .child(spacer())
                    .children(open_count.map(|count| text(format!("{count} open"), theme.metadata())));
                column().padding(Edges { bottom: space::XS, ..Edges::ZERO }).child(line)
            }
            Self::Remark(reason) => remark(text(reason, theme.control().color(theme.faint))),
            Self::Failure(cause) => remark(notice(Icon::Warning, cause, theme.control().color(theme.danger))),
            Self::Line { symbol, title, count, location } => {
                line(symbol, title, location, look).child(text(count, theme.metadata().tabular()))
            }
            Self::Commit { message, sha } => {
                let location = Location::Commit(sha.to_owned());
                line(Icon::Commit, message, Some(location), look)
                    .child(text(sha, theme.metadata().family(Family::Mono)))
            }
            Self::Files(files) => row().children(files.into_iter().map(|file| {
                // The padding is inside the cell, so an empty cell is as wide as a full one.
                column()
                    .grow()
                    .children(file.map(|(symbol, path)| line(symbol, path, Some(Location::path(path)), look)))
            })),
            Self::Readme(Prehashed(block, _)) => column()
                .padding(Edges { top: markdown::gap_before(block), ..Edges::ZERO })
                .child(markdown::block(block, theme.prose(), Id::new("readme"), Message::Copy, look)),
        }
    }
}

fn line(symbol: Icon, title: &str, location: Option<Location>, look: Look) -> Element<'static> {
    let theme = look.theme;
    let title = name(title);
    let start = match location {
        Some(location) => link_row((symbol, theme.faint), &title, location, look),
        None => row()
            .height(size::CONTROL)
            .gap(space::S)
            .padding(Edges::xy(space::S, 0.0))
            .child(icon(symbol, theme.faint)),
    };
    start.child(text(title, theme.control()).ellipsis().grow())
}
