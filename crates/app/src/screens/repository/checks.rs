//! The checks of a commit, each with the way to a task if it failed.

use autopilot_model::browser::{Location, PageMessage};
use autopilot_model::words;
use autopilot_protocol::browse::Checks;
use autopilot_protocol::inquiry::{Check, CheckState, CheckedCommit};
use autopilot_text::plain::plain;
use wgpui::{Edges, LazyRow, List, column, list, row, text};

use super::ids::list_id;
use super::parts::{facts, link_row, margin, name, remark};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::views::changes::check_mark;
use crate::widgets::{Button, icon, link, page_row, spacer};

const SUMMARY_CHARACTERS: usize = 400;

pub(super) fn view(page: u64, all: &Checks, look: Look) -> Element<'_> {
    let absence = match all.commit {
        None => Some("There are no commits yet."),
        Some(_) => all.checks.is_empty().then_some("This commit has no checks."),
    };
    let remarks: Vec<_> = all.remarks.iter().map(String::as_str).chain(absence).collect();
    let rows = List::from_fn(2 + remarks.len() + all.checks.len(), move |index| {
        let Some(index) = index.checked_sub(1) else {
            return LazyRow::new((all.commit.as_ref(), look), commit_row);
        };
        let Some(index) = index.checked_sub(remarks.len()) else {
            return LazyRow::new((remarks[index], look), remark);
        };
        all.checks
            .get(index)
            .map_or(LazyRow::new((), margin), |check| LazyRow::new((check, index, look), check_row))
    });
    list(list_id(page), rows.take_keys())
}

fn commit_row((commit, look): (Option<&CheckedCommit>, Look)) -> Element<'static> {
    let theme = look.theme;
    let commit = commit.map(|commit| {
        let at = commit.committed_at.map(|at| look.local(at).format("%b %-d, %Y, %H:%M"));
        let words = column()
            .grow()
            .padding(Edges::xy(0.0, space::XS))
            .child(text(name(&commit.title), theme.label()).ellipsis())
            .child(text(facts([Some(commit.short_sha().to_owned()), at]), theme.metadata()));
        let label = format!("Commit {}", commit.short_sha());
        link_row((Icon::Commit, theme.faint), &label, Location::Commit(commit.sha.clone()), look).child(words)
    });
    page_row(column().padding(Edges::xy(0.0, space::S)).children(commit))
}

pub(super) fn check_row((check, index, look): (&Check, usize, Look)) -> Element<'static> {
    let theme = look.theme;
    let title = name(&check.name);
    let (symbol, color) = check_mark(check.state, theme);
    let fix = (check.state == CheckState::Failed).then(|| {
        let button = Button::new("Start a task", PageMessage::FixCheck(index)).outlined().view(look);
        button.label(format!("Start a task to fix {title}"))
    });
    let summary = check.summary.as_deref().filter(|_| check.state != CheckState::Passed).map(|summary| {
        let words =
            text(words::abridged(&plain(summary), SUMMARY_CHARACTERS), theme.metadata().color(theme.muted));
        column().padding(Edges { left: size::ICON + space::S, ..Edges::ZERO }).child(words)
    });
    let line = row()
        .min_height(look.target(size::CONTROL))
        .gap(space::S)
        .child(icon(symbol, color))
        .child(link(&title, check.url.as_deref().unwrap_or_default(), theme.control(), theme).ellipsis())
        .child(text(check.state.describe(), theme.metadata()))
        .child(spacer())
        .children(fix);
    let whole = column().padding(Edges::xy(space::S, space::XS)).child(line).children(summary);
    page_row(whole.border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline))
}
