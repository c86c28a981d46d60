//! Rules before they are saved, with what they would have done so far.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::rule_editor::{self, RuleEditor};
use autopilot_model::{Action, Message, words};
use autopilot_protocol::Timestamp;
use autopilot_protocol::action::ToolKind;
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::op::CallState;
use autopilot_protocol::rule::{Effect, Rule};
use wgpui::{Edges, Field, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, choice_row, compact_field, dialog, notice, rule_mark, text_field};

/// It is fixed, so that Save stays still while the preview comes and goes.
const CONTENT_HEIGHT: f32 = 340.0;
/// The form and the summary come before the past requests.
const FIRST_REQUEST_ROW: usize = 2;

fn message(message: rule_editor::Message) -> Message {
    ModalMessage::RuleEditor(message).into()
}

pub(super) fn view<'a>(editor: &'a RuleEditor, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let preview = editor.preview.as_ref().and_then(|preview| preview.as_ref().ok());
    let (title, verb) =
        if editor.answers_request() { ("Always allow", "Save and allow") } else { ("New rule", "Save") };
    let save = Button::new(verb, message(rule_editor::Message::Save));
    let save = if preview.is_some() { save.filled() } else { save.outlined() };
    let buttons = row()
        .key("buttons")
        .justify_end()
        .gap(space::S)
        .padding(Edges::all(space::M))
        .border(Edges { top: 1.0, ..Edges::ZERO }, look.theme.hairline)
        .child(Button::new("Cancel", ModalMessage::Close).view(look))
        .child(save.view(look).deliberate());

    let contradicted = preview.into_iter().flat_map(|preview| &preview.contradicted).map(|call| (call, true));
    let agreed = preview.into_iter().flat_map(|preview| &preview.agreed).map(|call| (call, false));
    let requests: Vec<_> = contradicted.chain(agreed).collect();
    let rows = List::from_fn(FIRST_REQUEST_ROW + requests.len(), move |index| match index {
        0 => LazyRow::new(
            Form { rules: &editor.rules, answers_request: editor.answers_request(), look },
            Form::view,
        ),
        1 => LazyRow::new((Summary::new(editor), look), Summary::view),
        _ => {
            let (call, is_contradicted) = requests[index - FIRST_REQUEST_ROW];
            let request = PastRequest {
                room: editor.backend().room(&call.room_id),
                seq: Seq(call.seq),
                preview: &call.preview,
                state: call.state,
                at: call.began_at,
                is_contradicted,
                look,
            };
            LazyRow::new(request, PastRequest::view)
        }
    });
    let content = column().height(CONTENT_HEIGHT).shrink().child(list(Id::new("rule draft"), rows));
    dialog(title, ModalMessage::Close, [content, buttons], cx.viewport(), look)
}

fn inset(content: Element<'static>) -> Element<'static> {
    column().padding(Edges::xy(space::S, 0.0)).child(content)
}

fn syntax(tool: &str) -> &'static str {
    match ToolKind::of_tool(tool) {
        ToolKind::Run => "A command matches word for word. End it with * for any more arguments.",
        ToolKind::Read | ToolKind::Edit => {
            "A path is within the repository. * stands for part of a name, and src/** for all in src."
        }
        ToolKind::Fetch | ToolKind::Other => "Give * for every call, or a host such as docs.rs.",
        _ => "Give * for every call.",
    }
}

#[derive(Hash)]
struct Form<'a> {
    rules: &'a [Rule],
    /// A request fixes the effect, the tool and the repository, and leaves only the patterns.
    answers_request: bool,
    look: Look,
}

impl Form<'_> {
    fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        let patterns = self.rules.iter().enumerate().map(|(index, rule)| {
            let tool =
                self.answers_request.then(|| text(&rule.tool, theme.code().color(theme.muted)).ellipsis());
            row()
                .gap(space::S)
                .children(tool)
                .child(self.field(index, "Pattern", true, |rule| &mut rule.pattern))
        });
        let first = self.rules.first();
        inset(
            column()
                .gap(space::S)
                .padding(Edges::xy(space::S, space::M))
                .children(first.map(|rule| self.scope(rule)))
                .children(patterns)
                .child(text(syntax(first.map_or("", |rule| &rule.tool)), theme.metadata())),
        )
    }

    fn scope(&self, rule: &Rule) -> Element<'static> {
        let theme = self.look.theme;
        if self.answers_request {
            return text(format!("From now on, in {}:", rule.repository), theme.control().color(theme.muted));
        }
        let effect = |effect| {
            let (.., verb) = rule_mark(effect, theme);
            let change = message(rule_editor::Message::Change(0, Rule { effect, ..rule.clone() }));
            Button::new(verb, change).outlined().selected(rule.effect == effect).view(self.look)
        };
        let tool = self.field(0, "Tool", false, |rule| &mut rule.tool);
        column()
            .gap(space::S)
            .child(row().gap(space::S).children([effect(Effect::Allow), effect(Effect::Deny), tool]))
            .child(row().child(self.field(0, "Repository", false, |rule| &mut rule.repository)))
    }

    /// A field for one `part` of the rule at `index`.
    fn field(
        &self,
        index: usize,
        label: &str,
        autofocus: bool,
        part: fn(&mut Rule) -> &mut String,
    ) -> Element<'static> {
        let mut rule = self.rules[index].clone();
        let value = part(&mut rule).clone();
        let on_change = move |text| {
            let mut rule = rule.clone();
            *part(&mut rule) = text;
            message(rule_editor::Message::Change(index, rule))
        };
        let field =
            text_field(&value, label, on_change, message(rule_editor::Message::Preview), self.look.theme);
        compact_field(Id::new(("rule", index, label)), label, Field { autofocus, ..field }, self.look).grow()
    }
}

#[derive(Hash)]
enum Summary<'a> {
    Loading,
    Invalid(&'a str),
    Counted { denies: bool, considered: usize, matched: usize, contradicted: usize },
}

impl<'a> Summary<'a> {
    fn new(editor: &'a RuleEditor) -> Self {
        match &editor.preview {
            None => Self::Loading,
            Some(Err(error)) => Self::Invalid(&error.message),
            Some(Ok(preview)) => Self::Counted {
                denies: editor.rules.iter().any(|rule| rule.effect == Effect::Deny),
                considered: preview.considered,
                matched: preview.agreed.len() + preview.contradicted.len(),
                contradicted: preview.contradicted.len(),
            },
        }
    }

    fn view((summary, Look { theme, .. }): (Self, Look)) -> Element<'static> {
        let content = match summary {
            Self::Loading => column(),
            Self::Invalid(error) => notice(Icon::Warning, error, theme.control().color(theme.danger)),
            Self::Counted { denies, considered, matched, contradicted } => {
                let (done, opposite) = if denies { ("denied", "allowed") } else { ("allowed", "denied") };
                let all = words::count(considered as u64, "request");
                let warning = format!("You {opposite} {contradicted} of those.");
                column()
                    .child(text(format!("It would have {done} {matched} of {all} so far."), theme.label()))
                    .children(
                        (contradicted > 0)
                            .then(|| notice(Icon::Warning, &warning, theme.label().color(theme.danger))),
                    )
            }
        };
        inset(column().role(Role::Status).padding(Edges::xy(space::S, space::XS)).child(content))
    }
}

#[derive(Hash)]
struct PastRequest<'a> {
    room: RoomId,
    seq: Seq,
    preview: &'a str,
    state: CallState,
    at: Timestamp,
    /// Whether the user answered it the other way.
    is_contradicted: bool,
    look: Look,
}

impl PastRequest<'_> {
    fn view(self) -> Element<'static> {
        let Self { room, seq, preview, state, at, is_contradicted, look } = self;
        let theme = look.theme;
        let time = look.clock(at);
        let color = if is_contradicted { theme.danger } else { theme.muted };
        let label = format!("{preview}, {}, {time}", state.describe());
        inset(
            choice_row(label, false, Action::OpenCall(room, seq).into(), theme)
                .height(look.target(size::CONTROL))
                .padding(Edges::xy(space::S, 0.0))
                .gap(space::S)
                .child(text(preview, theme.code().color(color)).ellipsis().grow())
                .child(text(time, theme.metadata())),
        )
    }
}
