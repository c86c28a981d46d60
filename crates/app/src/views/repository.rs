//! A repository: its facts, files, README, issues, pull requests, commits and contributors.

use autopilot_model::intro::{State, open_count, open_total};
use autopilot_model::repository::Repository;
use autopilot_model::{Message, words};
use autopilot_protocol::explore::{EntryKind, Item, Phase, TreeEntry};
use autopilot_protocol::repo::Target;
use wgpui::{Edges, Id, List, Mark, Role, Rows, Time, column, fingerprint, list, row, text};

use super::screen;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Button, Element, Look, caption, icon, markdown, notice, spacer};

const ASIDE_WIDTH: f32 = 360.0;
const FILE_COLUMN_WIDTH: f32 = 180.0;
const MAIN: [Phase; 3] = [Phase::Metadata, Phase::Tree, Phase::Readme];
const ASIDE: [Phase; 4] = [Phase::Issues, Phase::PullRequests, Phase::Commits, Phase::Contributors];
const ONE_COLUMN: [Phase; 7] = [
    Phase::Metadata,
    Phase::Tree,
    Phase::Issues,
    Phase::PullRequests,
    Phase::Commits,
    Phase::Contributors,
    Phase::Readme,
];

pub(super) fn view<'a>(
    model: &autopilot_model::Model,
    repository: &'a Repository,
    width: f32,
    look: Look,
) -> Element<'a> {
    let has_failed = matches!(repository.intro.state(), State::Failed(_));
    let has_aside = width >= 2.4 * ASIDE_WIDTH && !has_failed;
    let main_width = (width - if has_aside { ASIDE_WIDTH } else { 0.0 } - 2.0 * space::XL).min(size::PROSE);
    let sections = |phases| Sections {
        repository,
        phases,
        file_columns: ((main_width / FILE_COLUMN_WIDTH) as usize).max(1),
        look,
    };
    let main = sections(if has_failed {
        &MAIN[..1]
    } else if has_aside {
        &MAIN
    } else {
        &ONE_COLUMN
    });
    let id = Id::new(("repository", repository.number, has_aside));
    let aside = has_aside.then(|| {
        let panel =
            column().width(ASIDE_WIDTH).border(Edges { left: 1.0, ..Edges::ZERO }, look.theme.hairline);
        panel.child(list(id.child("aside"), List::new(sections(&ASIDE))))
    });
    let controls = [
        spacer(),
        Button::new("Explore again", Message::Refresh).icon_only(Icon::Refresh).view(look),
        Button::new("Open Autopilot", Message::ShowOverlay)
            .icon(Icon::Navigation)
            .show_label(!look.is_narrow)
            .outlined()
            .view(look),
    ];
    screen(model, &repository.title(), controls, look)
        .child(row().grow().align_stretch().child(list(id, List::new(main).take_keys())).children(aside))
}

/// What `marks` covers of the README, whose blocks are the rows after its heading.
pub(crate) fn readme_excerpt(repository: &Repository, marks: &std::ops::Range<Mark>) -> String {
    // Only that item has text to select, so both marks are in it, or else around everything.
    let item = marks.start.item;
    let line = |(block, row): (&autopilot_model::markdown::Block, usize)| {
        let parts = block.parts().into_iter().enumerate().filter_map(|(part, text)| {
            let bytes = Mark { item, row, part, byte: 0 }.covered_by(marks);
            text.get(bytes.start..bytes.end.min(text.len())).filter(|text| !text.is_empty())
        });
        Some(parts.collect::<Vec<_>>().join("\t")).filter(|line| !line.is_empty())
    };
    let blocks = repository.readme.iter().flat_map(|readme| readme.blocks());
    blocks.zip(1..).filter_map(line).collect::<Vec<_>>().join("\n")
}

/// One item for each phase: a heading, and then its lines.
struct Sections<'a> {
    repository: &'a Repository,
    phases: &'static [Phase],
    file_columns: usize,
    look: Look,
}

impl Sections<'_> {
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

    fn summary(&self) -> Element<'static> {
        let (theme, found) = (self.look.theme, &self.repository.exploration);
        let repo = found.repo.clone().unwrap_or_default();
        let path = if let Target::Folder(path) = &self.repository.target { Some(path.clone()) } else { None };
        let facts = [
            (Icon::Code, repo.language),
            (Icon::Star, repo.stargazers_count.map(|stars| words::count(stars, "star"))),
            (Icon::Fork, repo.forks_count.map(|forks| words::count(forks, "fork"))),
            (Icon::Branch, repo.default_branch),
        ];
        let fact = |(symbol, words): (Icon, Option<String>)| {
            Some(
                row()
                    .gap(space::XS)
                    .child(icon(symbol, theme.faint))
                    .child(text(words?, theme.control().color(theme.muted)).ellipsis()),
            )
        };
        let failure = found.error.as_ref().or(found.failed.get(&Phase::Metadata));
        column()
            .gap(space::S)
            .child(text(self.repository.title(), theme.display()).decorative())
            .children(
                repo.description
                    .or(path)
                    .map(|description| text(description, theme.prose().color(theme.muted))),
            )
            .child(row().wrap().gap(space::L).children(facts.into_iter().filter_map(fact)))
            .children(failure.map(|cause| {
                notice(Icon::Warning, cause, theme.prose().color(theme.danger)).role(Role::Alert)
            }))
    }

    fn heading(&self, phase: Phase) -> Element<'static> {
        let (theme, found) = (self.look.theme, &self.repository.exploration);
        let total = open_count(phase, found).map(|total| text(format!("{total} open"), theme.metadata()));
        let line = row()
            .height(space::XL)
            .align_start()
            .child(caption(phase.title(), theme))
            .child(spacer())
            .children(total);
        let rule = line.border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline);
        column().padding(Edges { bottom: space::XS, ..Edges::ZERO }).child(rule)
    }

    /// Why a section has no lines.
    fn absence(&self, phase: Phase) -> Element<'static> {
        let (theme, found) = (self.look.theme, &self.repository.exploration);
        let style = theme.control().color(theme.faint);
        let words = match (found.failed.get(&phase), found.unavailable.get(&phase), phase) {
            (Some(cause), ..) => notice(Icon::Warning, cause, style.color(theme.danger)),
            (_, Some(reason), _) => text(reason, style),
            _ if !self.repository.intro.has_settled(phase) => text("Loading…", style),
            (.., Phase::Issues | Phase::PullRequests) if open_count(phase, found).is_none() => {
                text("None open.", style)
            }
            (.., Phase::Issues | Phase::PullRequests) => text("None was active lately.", style),
            _ => text("None.", style),
        };
        column().padding(Edges::xy(0.0, space::XS)).child(words)
    }

    fn line(&self, phase: Phase, index: usize) -> Element<'static> {
        let (theme, found) = (self.look.theme, &self.repository.exploration);
        let line = |symbol: Icon, title: &str, aside: Element<'static>| {
            row()
                .height(size::CONTROL)
                .gap(space::S)
                .child(icon(symbol, theme.faint))
                .child(text(title, theme.control()).ellipsis().grow())
                .child(aside)
        };
        let numbered = |symbol, item: &Item| {
            line(symbol, &item.title, text(format!("#{}", item.number), theme.metadata().tabular()))
        };
        match phase {
            Phase::Metadata => column(),
            Phase::Issues => numbered(Icon::Issue, &found.issues[index]),
            Phase::PullRequests => numbered(Icon::PullRequest, &found.pull_requests[index]),
            Phase::Commits => {
                let commit = &found.commits[index];
                line(
                    Icon::Commit,
                    &commit.message,
                    text(&commit.sha, theme.metadata().family(wgpui::Family::Mono)),
                )
            }
            Phase::Contributors => {
                let person = &found.contributors[index];
                line(
                    Icon::People,
                    &person.login,
                    text(words::count(person.contributions, "commit"), theme.metadata().tabular()),
                )
            }
            Phase::Tree => {
                let file = |entry: &TreeEntry| {
                    line(
                        if entry.kind == EntryKind::Tree { Icon::Folder } else { Icon::File },
                        &entry.path,
                        row(),
                    )
                };
                let cells = (0..self.file_columns).map(|column| {
                    found.tree.get(index * self.file_columns + column).map_or_else(row, file).grow()
                });
                row().children(cells)
            }
            Phase::Readme => self.repository.readme.iter().filter_map(|readme| readme.block(index)).fold(
                column(),
                |outer, (block, _)| {
                    outer
                        .padding(Edges { top: markdown::gap_before(block), ..Edges::ZERO })
                        .child(markdown::block(block, theme.prose(), Id::new("readme"), self.look))
                },
            ),
        }
    }
}

impl Rows<Message> for Sections<'_> {
    fn item_count(&self) -> usize {
        self.phases.len()
    }

    fn row_count(&self, index: usize) -> usize {
        match self.phases[index] {
            Phase::Metadata => 1,
            phase => 1 + self.line_count(phase).max(1),
        }
    }

    /// A phase's lines never change once it has settled. Only the totals come later.
    fn revision(&self, index: usize, row: usize) -> u64 {
        let (phase, Repository { intro, exploration, .. }) = (self.phases[index], self.repository);
        let heading = (row <= 1).then(|| (open_total(phase, exploration), &exploration.error));
        fingerprint((self.look, phase, intro.has_settled(phase), heading, self.file_columns))
    }

    fn build(&self, index: usize, row: usize, _: Time) -> Element<'static> {
        let phase = self.phases[index];
        let content = match row.checked_sub(1) {
            None if phase == Phase::Metadata => self.summary(),
            None => self.heading(phase),
            Some(_) if self.line_count(phase) == 0 => self.absence(phase),
            Some(line) => self.line(phase, line),
        };
        let is_last = index + 1 == self.item_count() && row + 1 == self.row_count(index);
        let side = if self.look.is_narrow { space::L } else { space::XL };
        let padding = Edges {
            top: if row == 0 { space::XL } else { 0.0 },
            bottom: if is_last { space::XL } else { 0.0 },
            ..Edges::xy(side, 0.0)
        };
        column().padding(padding).child(column().centered_within(size::PROSE).child(content))
    }
}
