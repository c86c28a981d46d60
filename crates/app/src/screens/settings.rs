//! The user's approval rules.

use autopilot_model::call::exact;
use autopilot_model::screens::settings::{Message, SettingsScreen};
use autopilot_protocol::rule::Rule;
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::widgets::{Button, error_notice, icon, page_row, rule_mark, spacer};

const ABOUT: &str = "A rule answers a request before it reaches you. Deny rules win, and whatever a rule \
    cannot be sure of still asks.";

/// What the heading says of the rules.
#[derive(Clone, Copy, Hash)]
enum Summary<'a> {
    Loading,
    Empty,
    KeptIn(&'a str),
    Failed(&'a str),
}

pub(super) fn view<'a>(screen: &'a SettingsScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let (summary, rules): (_, &[Rule]) = match &screen.rules {
        None => (Summary::Loading, &[]),
        Some(Ok(book)) if book.rules.is_empty() => (Summary::Empty, &[]),
        Some(Ok(book)) => (Summary::KeptIn(&book.file), &book.rules),
        Some(Err(error)) => (Summary::Failed(&error.message), &[]),
    };
    let rows = List::from_fn(1 + rules.len(), move |index| match index.checked_sub(1) {
        None => LazyRow::new((summary, cx.look), heading),
        Some(index) => LazyRow::new((&rules[index], cx.look), rule),
    });
    Page::new("Settings").controls([spacer()]).child(list(Id::new("settings"), rows.take_keys()))
}

fn heading((summary, look): (Summary<'_>, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    let add = Button::new("New rule", Message::NewRule).icon(Icon::Plus).outlined().view(look);
    let summary = match summary {
        Summary::Loading => None,
        Summary::Empty => {
            Some(text("None yet. Choose Always allow on a request, or write one.", theme.control()))
        }
        Summary::KeptIn(file) => {
            Some(text(format!("They are kept in {file}, which you can edit."), theme.metadata()))
        }
        Summary::Failed(error) => Some(error_notice(error, theme.control(), theme)),
    };
    page_row(
        column()
            .gap(space::S)
            .padding(Edges::xy(0.0, space::L))
            .child(row().child(text("Approval rules", theme.title()).role(Role::Heading).grow()).child(add))
            .child(text(ABOUT, theme.control().color(theme.muted)))
            .children(summary),
    )
}

fn rule((rule, look): (&Rule, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    let (symbol, color, verb) = rule_mark(rule.effect, theme);
    let description = column()
        .grow()
        .child(text(exact::show(&rule.pattern).text, theme.code()))
        .child(text(format!("{verb} {} in {}", rule.tool, rule.repository), theme.metadata()));
    let remove = Button::new("Remove", Message::Remove(rule.clone())).icon_only(Icon::Trash).view(look);
    page_row(
        row()
            .key(rule)
            .gap(space::M)
            .padding(Edges::xy(0.0, space::S))
            .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
            .children([
                icon(symbol, color),
                description,
                remove.label(format!("Remove: {verb} {rule}")).deliberate(),
            ]),
    )
}
