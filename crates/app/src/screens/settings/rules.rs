//! The user's approval rules.

use autopilot_model::call::exact;
use autopilot_model::screens::settings::{Message, SettingsScreen};
use autopilot_protocol::rule::{Flag, Rule};
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, error_notice, icon, page_row, rule_mark};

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

pub(super) fn view<'a>(screen: &'a SettingsScreen, cx: ViewContext<'a>) -> Element<'a, Message> {
    let (summary, rules, flags): (_, &[Rule], &[Flag]) = match &screen.rules {
        None => (Summary::Loading, &[], &[]),
        Some(Ok(book)) if book.rules.is_empty() && book.flagged.is_empty() => (Summary::Empty, &[], &[]),
        Some(Ok(book)) => (Summary::KeptIn(&book.file), &book.rules, &book.flagged),
        Some(Err(error)) => (Summary::Failed(&error.message), &[], &[]),
    };
    // What is wrong comes first, so that a long list cannot hide it.
    let is_sound = |rule: &&Rule| flags.iter().all(|flag| flag.rule.as_ref() != Some(rule));
    let sound: Vec<_> = rules.iter().filter(is_sound).collect();
    let rows = List::from_fn(1 + flags.len() + sound.len(), move |index| match index.checked_sub(1) {
        None => LazyRow::new((summary, cx.look), heading),
        Some(index) if index < flags.len() => LazyRow::new((&flags[index], cx.look), flagged_row),
        Some(index) => LazyRow::new((sound[index - flags.len()], cx.look), rule_row),
    });
    let removed = screen.removed.as_ref().filter(|removed| !rules.contains(removed));
    column()
        .grow()
        .child(list(Id::new("settings"), rows.take_keys()))
        .children(removed.map(|rule| removed_row(rule, cx.look)))
}

fn removed_row(rule: &Rule, look: Look) -> Element<'static, Message> {
    let words = text("Removed", look.theme.label()).role(Role::Status);
    let undo = Button::new("Bring it back", Message::UndoRemoval).outlined().view(look);
    page_row(entry(words, description(rule, look), look).child(undo)).key("removed")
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

fn rule_row((rule, look): (&Rule, Look)) -> Element<'static, Message> {
    let (symbol, color, _) = rule_mark(rule.effect, look.theme);
    page_row(entry(icon(symbol, color), description(rule, look), look).key(rule).child(remove(rule, look)))
}

fn flagged_row((flag, look): (&Flag, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    let (about, problem) = match &flag.rule {
        Some(rule) => (description(rule, look), format!("Never matches: its {}", flag.problem)),
        None => (
            column().grow().child(text(format!("Entry {} of the file", flag.position), theme.control())),
            format!("Not a rule: {}", flag.problem),
        ),
    };
    let about = about.child(text(exact::show(&problem).text, theme.metadata().color(theme.warning)));
    let remove = flag.rule.as_ref().map(|rule| remove(rule, look));
    page_row(entry(icon(Icon::Warning, theme.warning), about, look).key(flag).children(remove))
}

fn entry(
    mark: Element<'static, Message>,
    description: Element<'static, Message>,
    look: Look,
) -> Element<'static, Message> {
    row()
        .gap(space::M)
        .padding(Edges::xy(0.0, space::S))
        .border(Edges { top: 1.0, ..Edges::ZERO }, look.theme.hairline)
        .children([mark, description])
}

fn description(rule: &Rule, Look { theme, .. }: Look) -> Element<'static, Message> {
    let (.., verb) = rule_mark(rule.effect, theme);
    column()
        .grow()
        .child(text(exact::show(&rule.pattern).text, theme.code()))
        .child(text(format!("{verb} {} in {}", rule.tool, rule.repository), theme.metadata()))
}

fn remove(rule: &Rule, look: Look) -> Element<'static, Message> {
    let (.., verb) = rule_mark(rule.effect, look.theme);
    let button = Button::new("Remove", Message::Remove(rule.clone())).icon_only(Icon::Trash).view(look);
    button.label(format!("Remove: {verb} {rule}")).deliberate()
}
