//! Rules before they are saved, with what they would have done so far.

use autopilot_model::rules::{Draft, RuleMessage};
use autopilot_model::timeline::TimelineMessage;
use autopilot_model::{Message, words};
use autopilot_protocol::action::ToolKind;
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::rule::{Effect, Preview, Rule};
use wgpui::{Edges, Field, Id, List, Role, Rows, Size, Time, column, fingerprint, list, row, text};

use super::settings::effect_mark;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Button, Element, Look, choice_row, compact_field, dialog, notice, text_field};

const CONTENT_HEIGHT: f32 = 340.0;

pub(super) fn view<'a>(draft: &'a Draft, viewport: Size, look: Look) -> Element<'a> {
    let (title, verb) =
        if draft.request.is_some() { ("Always allow", "Save and allow") } else { ("New rule", "Save") };
    let save = Button::new(verb, RuleMessage::Save);
    let save = if matches!(draft.preview, Some(Ok(_))) { save.filled() } else { save.outlined() };
    let buttons = row()
        .key("buttons")
        .justify_end()
        .gap(space::S)
        .padding(Edges::all(space::M))
        .border(Edges { top: 1.0, ..Edges::ZERO }, look.theme.hairline)
        .child(Button::new("Cancel", RuleMessage::Close).view(look))
        .child(save.view(look).deliberate());
    // Its height is fixed, so that Save stays still while the preview comes and goes.
    let content = column()
        .height(CONTENT_HEIGHT)
        .shrink()
        .child(list(Id::new("rule draft"), List::new(Content { draft, look })));
    dialog(title, RuleMessage::Close.into(), [content, buttons], viewport, look)
}

fn syntax(tool: &str) -> &'static str {
    match ToolKind::of_tool(tool) {
        ToolKind::Run => "A command matches word for word. End it with * for any more arguments.",
        ToolKind::Read | ToolKind::Edit => {
            "A path is within the repository. * stands for part of a name, and src/** for all in src."
        }
        _ => "Give * for every call, or a host such as docs.rs.",
    }
}

/// The rules, a summary, and then each past request.
struct Content<'a> {
    draft: &'a Draft,
    look: Look,
}

impl Content<'_> {
    fn preview(&self) -> Option<&Preview> {
        self.draft.preview.as_ref()?.as_ref().ok()
    }

    fn field(
        &self,
        index: usize,
        label: &'static str,
        part: fn(&mut Rule) -> &mut String,
    ) -> Element<'static> {
        let mut rule = self.draft.rules[index].clone();
        let value = part(&mut rule).clone();
        let on_change = move |text| {
            let mut rule = rule.clone();
            *part(&mut rule) = text;
            RuleMessage::Change(index, rule).into()
        };
        let field = text_field(&value, label, on_change, RuleMessage::Preview.into(), self.look.theme);
        let field = Field { autofocus: label == "Pattern", ..field };
        compact_field(Id::new(("rule", index, label)), label, field, self.look).grow()
    }

    fn rules(&self) -> Element<'static> {
        let (theme, rules) = (self.look.theme, &self.draft.rules);
        let scope = rules.first().map(|rule| match self.draft.request {
            Some(_) => {
                text(format!("From now on, in {}:", rule.repository), theme.control().color(theme.muted))
            }
            None => {
                let effect = |effect| {
                    let change = RuleMessage::Change(0, Rule { effect, ..rule.clone() });
                    Button::new(effect_mark(effect, self.look).1, change)
                        .outlined()
                        .selected(rule.effect == effect)
                        .view(self.look)
                };
                let what = row().gap(space::S).children([
                    effect(Effect::Allow),
                    effect(Effect::Deny),
                    self.field(0, "Tool", |rule| &mut rule.tool),
                ]);
                column()
                    .gap(space::S)
                    .child(what)
                    .child(row().child(self.field(0, "Repository", |rule| &mut rule.repository)))
            }
        });
        let patterns = rules.iter().enumerate().map(|(index, rule)| {
            let tool = self
                .draft
                .request
                .as_ref()
                .map(|_| text(&rule.tool, theme.code().color(theme.muted)).ellipsis());
            row().gap(space::S).children(tool).child(self.field(index, "Pattern", |rule| &mut rule.pattern))
        });
        column()
            .gap(space::S)
            .padding(Edges::xy(space::S, space::M))
            .children(scope)
            .children(patterns)
            .child(text(syntax(rules.first().map_or("", |rule| &rule.tool)), theme.metadata()))
    }

    fn summary(&self) -> Element<'static> {
        let theme = self.look.theme;
        let denies = self.draft.rules.iter().any(|rule| rule.effect == Effect::Deny);
        let (done, opposite) = if denies { ("denied", "allowed") } else { ("allowed", "denied") };
        let line = match &self.draft.preview {
            None => column(),
            Some(Err(cause)) => notice(Icon::Warning, cause, theme.control().color(theme.danger)),
            Some(Ok(Preview { considered, agreed, contradicted })) => {
                let all = words::count(*considered as u64, "request");
                let warning = format!("You {opposite} {} of those.", contradicted.len());
                column()
                    .child(text(
                        format!(
                            "It would have {done} {} of {all} so far.",
                            agreed.len() + contradicted.len()
                        ),
                        theme.label(),
                    ))
                    .children(
                        (!contradicted.is_empty())
                            .then(|| notice(Icon::Warning, &warning, theme.label().color(theme.danger))),
                    )
            }
        };
        column().role(Role::Status).padding(Edges::xy(space::S, space::XS)).child(line)
    }

    fn request(&self, index: usize) -> Option<(&CallSummary, bool)> {
        let Preview { agreed, contradicted, .. } = self.preview()?;
        contradicted
            .get(index)
            .map(|deed| (deed, true))
            .or_else(|| Some((agreed.get(index - contradicted.len())?, false)))
    }

    fn past(&self, deed: &CallSummary, is_contradicted: bool) -> Element<'static> {
        let (theme, when) = (self.look.theme, self.look.clock(deed.began_at));
        let open = TimelineMessage::OpenCall(deed.room_id.clone(), deed.seq);
        choice_row(format!("{}, {}, {when}", deed.preview, deed.state.describe()), false, open.into(), theme)
            .height(self.look.target(size::CONTROL))
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
            .child(
                text(
                    &deed.preview,
                    theme.code().color(if is_contradicted { theme.danger } else { theme.muted }),
                )
                .ellipsis()
                .grow(),
            )
            .child(text(when, theme.metadata()))
    }
}

impl Rows<Message> for Content<'_> {
    fn item_count(&self) -> usize {
        2 + self.preview().map_or(0, |preview| preview.agreed.len() + preview.contradicted.len())
    }

    fn revision(&self, _: usize, _: usize) -> u64 {
        let preview =
            self.draft.preview.as_ref().map(|preview| preview.as_ref().map(|preview| preview.considered));
        fingerprint((self.look, &self.draft.rules, preview))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        column().padding(Edges::xy(space::S, 0.0)).children(match index {
            0 => Some(self.rules()),
            1 => Some(self.summary()),
            _ => self.request(index - 2).map(|(deed, is_contradicted)| self.past(deed, is_contradicted)),
        })
    }
}
