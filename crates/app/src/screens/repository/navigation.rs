//! The ways from one of a repository's pages to another.

use autopilot_model::browser::Location;
use autopilot_model::screens::repository::{self, RepositoryScreen};
use autopilot_protocol::browse::ListKind;
use autopilot_text::plain::first_characters;
use wgpui::{Id, Role, row, text};

use super::parts::{bar, chip, name, open};
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::Button;

/// A phone names this many folders above a file, besides the top.
const FOLDERS_WHEN_NARROW: usize = 1;
const FOLDERS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Overview,
    Files,
    List(ListKind),
    Checks,
}

impl Tab {
    fn of(location: &Location) -> Self {
        match location {
            Location::Overview => Self::Overview,
            Location::Path { .. } => Self::Files,
            Location::List(query) => Self::List(query.kind),
            Location::Issue(_) => Self::List(ListKind::Issues),
            Location::Pull(_) | Location::PullChanges(_) => Self::List(ListKind::Pulls),
            Location::Commit(_) => Self::List(ListKind::Commits),
            Location::Checks => Self::Checks,
        }
    }

    fn describe(self) -> (&'static str, Icon, Location) {
        match self {
            Self::Overview => ("Overview", Icon::Book, Location::Overview),
            Self::Files => ("Files", Icon::FolderTree, Location::path("")),
            Self::List(kind) => (kind.title(), list_icon(kind), Location::list(kind)),
            Self::Checks => ("Checks", Icon::ListChecks, Location::Checks),
        }
    }
}

pub(super) fn list_icon(kind: ListKind) -> Icon {
    match kind {
        ListKind::Issues => Icon::Issue,
        ListKind::Pulls => Icon::PullRequest,
        ListKind::Commits => Icon::Commit,
    }
}

pub(super) fn tabs(screen: &RepositoryScreen, look: Look) -> Element<'static> {
    let current = Tab::of(&screen.browser.page().location);
    let tab = |tab: Tab| {
        let (title, symbol, location) = tab.describe();
        Button::new(title, open(location))
            .icon(symbol)
            .show_label(!look.is_narrow)
            .selected(tab == current)
            .view(look)
    };
    let all =
        [Tab::Overview, Tab::Files].into_iter().chain(ListKind::ALL.map(Tab::List)).chain([Tab::Checks]);
    let can_go_back = screen.can_go_back();
    let back = Button::new("Back", repository::Message::Back).icon_only(Icon::ArrowLeft).view(look);
    let strip =
        row().grow().gap(space::XS).scroll_sideways(Id::new("repository tabs")).children(all.map(tab));
    bar(look)
        .key("tabs")
        .gap(space::XS)
        .role(Role::Group)
        .label("Pages")
        .child(back.disabled(!can_go_back))
        .child(strip)
}

/// Each folder above `path`, and then `controls`.
pub(super) fn path_bar(
    path: &str,
    at: Option<&str>,
    controls: Vec<Element<'static>>,
    look: Look,
) -> Element<'static> {
    let theme = look.theme;
    let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
    let folder = |label: String, depth: usize| {
        let location =
            Location::Path { path: names[..depth].join("/"), at: at.map(str::to_owned), lines: None };
        [
            Button::new(label, open(location)).view(look).key(depth).shrink(),
            text("/", theme.control().color(theme.faint)).decorative(),
        ]
    };
    let shown = if look.is_narrow { FOLDERS_WHEN_NARROW } else { FOLDERS };
    let first = names.len().saturating_sub(shown).max(1);
    // A whole path, which a card gives, has no folders of the repository to go by until the hub has answered.
    let depths = (first..names.len()).filter(|_| !path.starts_with('/'));
    let top = (!names.is_empty()).then(|| folder(if first > 1 { "Top…" } else { "Top" }.to_owned(), 0));
    let own = text(name(names.last().unwrap_or(&"Top")), theme.label()).ellipsis().role(Role::Heading);
    let revision = at.map(|at| {
        chip(
            &format!("at {}", first_characters(at, if at.len() == 40 { 7 } else { 40 })),
            theme.warning,
            theme,
        )
    });
    let trail = row()
        .grow()
        .clip()
        .children(top.into_iter().flatten())
        .children(depths.flat_map(|depth| folder(name(names[depth - 1]), depth)))
        .child(
            row()
                .shrink()
                .gap(space::S)
                .padding(wgpui::Edges::xy(space::S, 0.0))
                .child(own)
                .children(revision),
        );
    bar(look).key("path").gap(space::XS).child(trail).children(controls)
}
