//! The user's approval rules.

use autopilot_model::call::exact;
use autopilot_model::rules::RuleMessage;
use autopilot_model::{Message, Model};
use autopilot_protocol::action::ToolKind;
use autopilot_protocol::client::Sentence;
use autopilot_protocol::rule::{Effect, Rule, RuleBook};
use wgpui::{Edges, Id, List, Role, Rows, Time, column, fingerprint, list, row, text};

use super::screen;
use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Button, Element, Look, icon, notice, page_row, spacer};

const ABOUT: &str = "A rule answers a request before it reaches you. Deny rules win, and whatever a rule cannot be sure of still asks.";

pub(super) fn view<'a>(model: &'a Model, look: Look) -> Element<'a> {
    let repository = model.rooms.list.iter().find_map(|room| room.repository.clone()).unwrap_or_default();
    let page = Page { book: model.rules.book.as_ref(), repository, look };
    screen(model, "Settings", [spacer()], look).child(list(Id::new("settings"), List::new(page).take_keys()))
}

pub(super) fn effect_mark(effect: Effect, look: Look) -> (Element<'static>, &'static str) {
    match effect {
        Effect::Allow => (icon(Icon::Check, look.theme.success), "Allow"),
        Effect::Deny => (icon(Icon::Ban, look.theme.danger), "Deny"),
    }
}

/// A heading, and then the rules.
struct Page<'a> {
    book: Option<&'a Result<RuleBook, Sentence>>,
    /// What a new rule starts with.
    repository: String,
    look: Look,
}

impl Page<'_> {
    fn rules(&self) -> &[Rule] {
        self.book.and_then(|book| book.as_ref().ok()).map_or(&[], |book| &book.rules)
    }

    fn heading(&self) -> Element<'static> {
        let theme = self.look.theme;
        let blank = Rule {
            tool: ToolKind::DEFAULT_RULE_TOOL.to_owned(),
            repository: self.repository.clone(),
            ..Rule::default()
        };
        let add =
            Button::new("New rule", RuleMessage::New(blank)).icon(Icon::Plus).outlined().view(self.look);
        let state = self.book.map(|book| match book {
            Ok(book) if book.rules.is_empty() => {
                text("None yet. Choose Always allow on a request, or write one.", theme.control())
            }
            Ok(book) => {
                text(format!("They are kept in {}, which you can edit.", book.file), theme.metadata())
            }
            Err(cause) => notice(Icon::Warning, cause, theme.control().color(theme.danger)).role(Role::Alert),
        });
        column()
            .gap(space::S)
            .padding(Edges::xy(0.0, space::L))
            .child(row().child(text("Approval rules", theme.title()).role(Role::Heading).grow()).child(add))
            .child(text(ABOUT, theme.control().color(theme.muted)))
            .children(state)
    }

    fn rule(&self, rule: &Rule) -> Element<'static> {
        let (theme, (mark, verb)) = (self.look.theme, effect_mark(rule.effect, self.look));
        let words = column()
            .grow()
            .child(text(exact::show(&rule.pattern).text, theme.code()))
            .child(text(format!("{verb} {} in {}", rule.tool, rule.repository), theme.metadata()));
        let remove =
            Button::new("Remove", RuleMessage::Remove(rule.clone())).icon_only(Icon::Trash).view(self.look);
        row()
            .key(rule)
            .gap(space::M)
            .padding(Edges::xy(0.0, space::S))
            .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
            .children([mark, words, remove.label(format!("Remove: {verb} {rule}")).deliberate()])
    }
}

impl Rows<Message> for Page<'_> {
    fn item_count(&self) -> usize {
        1 + self.rules().len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        let state = self.book.map(|book| book.as_ref().map(|book| (&book.file, book.rules.is_empty())));
        fingerprint((
            self.look,
            state,
            &self.repository,
            index.checked_sub(1).map(|index| &self.rules()[index]),
        ))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        page_row(index.checked_sub(1).map_or_else(|| self.heading(), |index| self.rule(&self.rules()[index])))
    }
}
