//! The parts of a card with which a request is answered.

use std::hash::{Hash, Hasher};

use autopilot_model::ThreadMessage;
use autopilot_model::call::{Form, FormMessage, exact};
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Decision, Outcome};
use autopilot_protocol::arguments::shorten;
use autopilot_text::plain::plain;
use wgpui::{Edges, Field, Id, Role, column, row, text};

use super::names::Names;
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{Button, compact_field, error_notice, notice, option, text_field};

const NARROWEST_REASON: f32 = 160.0;
const HELD: &str = "It goes to the agent when its computer is back, unless you change it first.";
const ALWAYS: &str = "Always allow…";
const RULE_REACH: &str = "Autopilot keeps it, and you see what it covers before it is saved";

/// Where the keyboard is led: to the field for the reason, or a question's first control. Nothing typed there allows.
pub(crate) fn reason_id(approval: &str) -> Id {
    Id::new(("reason", approval))
}

#[derive(Clone, Copy)]
pub(super) struct Controls<'a> {
    pub approval: &'a Approval,
    pub form: &'a Form,
    pub can_answer: bool,
    pub look: Look,
}

/// A request never changes, so its id stands for all of it.
impl Hash for Controls<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { approval, form, can_answer, look } = self;
        (&approval.id, form, can_answer, look).hash(hasher);
    }
}

impl Controls<'_> {
    fn message(&self, message: FormMessage) -> ThreadMessage {
        ThreadMessage::Answer(self.approval.id.clone(), message)
    }

    /// A field that never takes the focus by itself.
    fn field(
        &self,
        value: &str,
        placeholder: &str,
        change: impl Fn(String) -> FormMessage + 'static,
        submit: FormMessage,
    ) -> Field<ThreadMessage> {
        let id = self.approval.id.clone();
        let on_change = move |text| ThreadMessage::Answer(id.clone(), change(text));
        Field {
            autofocus: false,
            ..text_field(value, placeholder, on_change, self.message(submit), self.look.theme)
        }
    }

    pub(super) fn question(&self, index: usize) -> Element<'static, ThreadMessage> {
        let theme = self.look.theme;
        let question = &self.approval.questions[index];
        let answer = self.form.verdict.answers.get(&question.id).cloned().unwrap_or_default();
        let options = question.options.iter().enumerate().map(|(position, offered)| {
            let is_picked = answer.picked.contains(&offered.value);
            let symbol = match (question.allows_several, is_picked) {
                (true, true) => (Icon::SquareCheck, theme.accent),
                (true, false) => (Icon::Square, theme.muted),
                (false, true) => (Icon::CircleCheck, theme.accent),
                (false, false) => (Icon::Circle, theme.muted),
            };
            let pick = self.message(FormMessage::Pick { question: index, option: position });
            option(symbol, &offered.label, offered.description.as_deref(), pick, self.look)
                .key(position)
                .when(index == 0 && position == 0, |first| first.id(reason_id(&self.approval.id)))
                .selected(is_picked)
        });
        let free_text = (question.allows_text && self.can_answer).then(|| {
            let field = self.field(
                &answer.text,
                "Your own answer",
                move |text| FormMessage::Write(index, text),
                FormMessage::SubmitAnswer,
            );
            let is_first_control = index == 0 && question.options.is_empty();
            let id = if is_first_control {
                reason_id(&self.approval.id)
            } else {
                Id::new(("answer", &self.approval.id, index))
            };
            compact_field(id, "Your own answer", field, self.look)
        });
        column()
            .gap(space::XS)
            .child(text(plain(&question.text), theme.prose()))
            .child(column().children(options))
            .children(free_text)
    }

    /// Names the first question that kept the answer from being sent.
    fn blank_question(&self) -> Option<Element<'static, ThreadMessage>> {
        let questions = &self.approval.questions;
        let blank = questions.iter().find(|question| self.form.is_held_back_by(question))?;
        let which = match questions.len() {
            1 => "the question".to_owned(),
            _ => format!("“{}”", shorten(&blank.text)),
        };
        let words = format!("Nothing was sent. Answer {which} first, or choose Skip.");
        Some(error_notice(&words, self.look.theme.metadata(), self.look.theme))
    }

    pub(super) fn choices(&self) -> Element<'static, ThreadMessage> {
        let theme = self.look.theme;
        let approval = self.approval;
        if !self.can_answer {
            return notice(
                Icon::Lock,
                "It waits for someone who may answer it.",
                theme.metadata().color(theme.muted),
            );
        }
        let first = |kind| approval.choices.iter().find(|choice| choice.kind == kind);
        let allow = first(ChoiceKind::AllowOnce);
        let deny = first(ChoiceKind::Deny);
        let choose = |choice: &Choice| self.message(FormMessage::Choose(choice.id.clone()));
        let is_plan = approval.is_plan();
        let (allow_words, deny_words) = match approval {
            _ if !approval.questions.is_empty() => ("Send answer", "Skip"),
            _ if is_plan => ("Approve plan", "Deny"),
            _ if approval.is_lasting => ("Accept and run", "Skip"),
            _ => ("Allow once", "Deny"),
        };
        let others = approval.choices.iter().filter(|choice| ![allow, deny].contains(&Some(choice)));
        let (grants, others): (Vec<_>, Vec<_>) =
            others.partition(|choice| choice.kind == ChoiceKind::AllowAlways && !is_plan);
        let propose_rule = (allow.is_some() && !approval.rules.is_empty())
            .then(|| ThreadMessage::ProposeRule(approval.id.clone()));
        let shows_grants = self.form.shows_grants;
        // What the agent would grant must be read before it is chosen, so that is always one step away.
        let always = if grants.is_empty() {
            propose_rule.clone().map(|propose| Button::new(ALWAYS, propose).outlined().view(self.look))
        } else {
            let toggle = Button::new(ALWAYS, self.message(FormMessage::ShowGrants(!shows_grants)));
            Some(toggle.outlined().selected(shows_grants).view(self.look).expanded(shows_grants))
        };
        let why_no_rule = approval.why_no_rule.as_ref().filter(|_| shows_grants || grants.is_empty());
        let ways_to_always_allow = shows_grants.then(|| {
            let rule =
                propose_rule.map(|propose| self.boxed(Icon::Shield, "Save a rule…", RULE_REACH, propose));
            column()
                .key("always")
                .gap(space::S)
                .children(rule)
                .children(grants.iter().map(|grant| self.other(grant)))
        });
        let reason = self.field(
            &self.form.verdict.reason,
            "Reason, if you deny",
            FormMessage::Reason,
            FormMessage::SubmitReason,
        );
        let reason = approval.questions.is_empty().then(|| {
            compact_field(reason_id(&approval.id), "Reason for denying", reason, self.look)
                .grow()
                .min_width(NARROWEST_REASON)
        });
        let buttons = [
            deny.map(|choice| Button::new(deny_words, choose(choice)).outlined().view(self.look)),
            always,
            allow.map(|choice| {
                let button = Button::new(allow_words, choose(choice));
                // It still takes a press, to say which question is left.
                let is_ready = !self.form.is_incomplete(approval, &choice.id);
                if is_ready { button.filled() } else { button.dimmed() }.view(self.look)
            }),
        ];
        let buttons = row().gap(space::S).children(buttons.into_iter().flatten().map(Element::deliberate));
        let held = approval.choices.iter().find(|choice| Some(&choice.id) == self.form.held_choice.as_ref());
        let status = match (&self.form.error, held) {
            (Some(cause), _) => Some(error_notice(cause, theme.metadata(), theme)),
            (None, Some(choice)) => {
                let words = match choice.kind {
                    ChoiceKind::Deny => deny_words,
                    ChoiceKind::AllowOnce => allow_words,
                    ChoiceKind::AllowAlways if is_plan => "Approve, and change the mode",
                    ChoiceKind::AllowAlways => "Allow, and have the agent stop asking",
                };
                Some(
                    text(format!("Your answer is kept: {words}. {HELD}"), theme.metadata())
                        .role(Role::Status),
                )
            }
            (None, None) => self
                .form
                .is_sending
                .then(|| text("Sending your answer…", theme.metadata()).role(Role::Status)),
        };
        let status = self.blank_question().or(status);
        column()
            .key(&approval.id)
            .gap(space::S)
            .children(others.into_iter().map(|choice| self.other(choice)))
            .child(row().key("answer").wrap().justify_end().gap(space::S).children(reason).child(buttons))
            .children(ways_to_always_allow)
            .children(why_no_rule.map(|why| text(plain(why), theme.metadata())))
            .children(status)
    }

    /// A choice that has no button, in the agent's own words.
    fn other(&self, choice: &Choice) -> Element<'static, ThreadMessage> {
        let (symbol, title) = match choice.kind {
            ChoiceKind::AllowAlways if self.approval.is_plan() => {
                (Icon::ListChecks, "Approve, and change the mode")
            }
            ChoiceKind::AllowAlways => (Icon::ListChecks, "Allow, and have the agent stop asking"),
            ChoiceKind::AllowOnce => (Icon::Check, "Allow once"),
            ChoiceKind::Deny => (Icon::Ban, "Deny"),
        };
        let choose = self.message(FormMessage::Choose(choice.id.clone()));
        self.boxed(symbol, title, &exact::show(&choice.label).text, choose).key(&choice.id)
    }

    fn boxed(
        &self,
        symbol: Icon,
        title: &str,
        detail: &str,
        message: ThreadMessage,
    ) -> Element<'static, ThreadMessage> {
        let theme = self.look.theme;
        option((symbol, theme.muted), title, Some(detail), message, self.look)
            .background(theme.raised)
            .border(Edges::all(1.0), theme.hairline)
            .deliberate()
    }
}

/// What was decided, by whom and when.
pub(super) fn decided(decision: &Decision, names: Names<'_>, look: Look) -> Element<'static, ThreadMessage> {
    let verb = match decision.outcome {
        Outcome::Allowed => "Allowed",
        Outcome::AlwaysAllowed => "Always allowed",
        Outcome::Answered => "Answered",
        Outcome::Denied => "Denied",
        Outcome::Withdrawn => "Withdrawn",
    };
    let by = match &decision.by {
        Some(name) => format!(" by {}", names.person(name)),
        None if decision.in_terminal => " in the terminal".to_owned(),
        None => String::new(),
    };
    let note = decision.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    let is_dated = decision.at != Timestamp::default();
    let at = if is_dated { format!(" at {}", look.clock(decision.at)) } else { String::new() };
    text(plain(&format!("{verb}{by}{at}{note}")), look.theme.metadata())
}
