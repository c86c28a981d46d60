//! One card for every tool: a header row, and more rows while it is open.

use std::time::Duration;

use autopilot_model::call::{BodyRow, Call, Disclosure, FileLabel};
use autopilot_model::code::Code;
use autopilot_model::markdown::Piece;
use autopilot_model::thread::EntryKey;
use autopilot_model::{ThreadMessage, words};
use autopilot_protocol::Timestamp;
use autopilot_protocol::action::{Invocation, ToolKind, Topic};
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::{CallState, LogLevel};
use autopilot_text::plain::plain;
use wgpui::{Color, Edges, Id, Role, Span, SpanStyle, Time, column, row, text};

use super::approval::{self, Controls};
use super::names::Names;
use crate::icon::Icon;
use crate::theme::{Theme, size, space, strength};
use crate::view::{Element, Look};
use crate::widgets::markdown::{self, framed};
use crate::widgets::{Button, caption, code, icon, notice, spacer};

const ARGUMENT_WIDTH: f32 = 72.0;
const TICK_MS: u64 = 500;
/// Wide enough for `59.9s`, so that the marks of stacked cards line up.
const DURATION_WIDTH: f32 = 36.0;

/// What running cards tick by.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Clock {
    /// The backend's, which is this many milliseconds ahead.
    Ahead(i64),
    /// A moment of the past.
    Stopped(Timestamp),
}

/// Where an agent's call is answered if it waits with no request on its card.
#[derive(Clone, Copy, Hash)]
pub(super) enum AnswerPlace {
    Here,
    Terminal,
    /// The agent only posts, so nothing can be sent to it.
    WhereItRuns,
}

/// What all cards of a thread share.
#[derive(Clone, Copy)]
pub(super) struct CardContext<'a> {
    pub clock: Clock,
    pub can_answer: bool,
    pub names: Names<'a>,
    pub look: Look,
}

/// All that one row of a card draws. It holds no call, so it cannot draw what its revision leaves out.
#[derive(Hash)]
pub(super) struct CardRow<'a> {
    key: EntryKey,
    state: CallState,
    disclosure: Disclosure,
    is_asking: bool,
    /// Whether a subagent made the call.
    is_nested: bool,
    is_last: bool,
    content: Content<'a>,
    names: Names<'a>,
    look: Look,
}

#[derive(Hash)]
enum Content<'a> {
    Header(Header<'a>),
    Body { row: &'a BodyRow, is_first: bool, controls: Option<Controls<'a>> },
}

#[derive(Hash)]
struct Header<'a> {
    symbol: Icon,
    name: &'a str,
    preview: String,
    duration: Option<Duration>,
    running_since: Option<Timestamp>,
    clock: Clock,
    is_question: bool,
    answer_place: AnswerPlace,
}

impl Header<'_> {
    /// The duration to show, and when it next changes.
    fn duration(&self, now: Time) -> (Option<String>, Option<Time>) {
        let Some(since) = self.running_since else { return (self.duration.map(words::duration), None) };
        let since = match self.clock {
            Clock::Ahead(offset) => Time(since.0.saturating_sub(offset)),
            Clock::Stopped(at) => return (Some(words::duration(at.since(since))), None),
        };
        let elapsed = Duration::from_millis(now.since(since).as_millis() as u64 / TICK_MS * TICK_MS);
        let shown = if elapsed.is_zero() { "0.0s".to_owned() } else { words::duration(elapsed) };
        (Some(shown), Some(since + elapsed + Duration::from_millis(TICK_MS)))
    }
}

impl<'a> CardRow<'a> {
    pub(super) fn new(
        call: &'a Call,
        key: EntryKey,
        index: usize,
        answer_place: AnswerPlace,
        context: CardContext<'a>,
    ) -> Self {
        let CardContext { clock, can_answer, names, look } = context;
        let approval = call.pending_approval();
        let content = match index.checked_sub(1) {
            None => Content::Header(Header {
                symbol: tool_icon(&call.invocation()),
                name: call.title(),
                preview: if approval.is_some() { String::new() } else { call.preview() },
                duration: call.duration(),
                running_since: call.running_since(),
                clock,
                is_question: approval.is_some_and(|approval| !approval.questions.is_empty()),
                answer_place,
            }),
            Some(index) => {
                let row = &call.body()[index];
                let answered = approval.filter(|_| matches!(row, BodyRow::Answer | BodyRow::Question(_)));
                let controls =
                    answered.map(|approval| Controls { approval, form: &call.form, can_answer, look });
                Content::Body { row, is_first: index == 0, controls }
            }
        };
        Self {
            key,
            state: call.state(),
            disclosure: call.disclosure(),
            is_asking: approval.is_some(),
            is_nested: call.parent.is_some(),
            is_last: index == call.body().len(),
            content,
            names,
            look,
        }
    }

    pub(super) fn view(&self, now: Time) -> Element<'static, ThreadMessage> {
        let theme = self.look.theme;
        let is_header = matches!(self.content, Content::Header(_));
        let content = match &self.content {
            Content::Header(header) => self.header(header, now).background(self.surface(theme.raised)),
            Content::Body { row, is_first, controls } => {
                self.body_row(row, *is_first, *controls).background(theme.raised)
            }
        };
        let border = match self.state {
            CallState::AwaitingApproval => theme.warning,
            CallState::Failed => theme.hairline.mix(theme.danger, strength::FAILED_BORDER),
            _ => theme.hairline,
        };
        let card = framed(content, Piece { is_first: is_header, is_last: self.is_last }, border);
        if !self.is_nested || self.is_asking {
            return card;
        }
        let branch = row()
            .width(space::XL)
            .height(if is_header { self.look.target(size::ROW) } else { 0.0 })
            .children(is_header.then(|| icon(Icon::Nested, theme.faint)));
        row().align_start().child(branch).child(card.grow())
    }

    /// A waiting approval is the loudest thing on screen.
    fn surface(&self, base: Color) -> Color {
        if self.state == CallState::AwaitingApproval {
            base.mix(self.look.theme.warning, strength::WASH)
        } else {
            base
        }
    }

    fn header(&self, header: &Header<'_>, now: Time) -> Element<'static, ThreadMessage> {
        let Self { state, is_asking, .. } = *self;
        let theme = self.look.theme;
        let is_question = header.is_question;
        let is_open = self.disclosure != Disclosure::Collapsed;
        let (duration, next_tick) = header.duration(now);
        let has_own_word = !matches!(state, CallState::Running | CallState::Completed | CallState::Failed);
        let mark = icon(state_icon(state), theme.call_color(state))
            .when(state == CallState::Running && matches!(header.clock, Clock::Ahead(_)), Element::pulse);
        let is_waiting = state == CallState::AwaitingApproval;
        let advice = match header.answer_place {
            _ if !is_waiting || is_asking => None,
            AnswerPlace::Here => None,
            AnswerPlace::Terminal => Some("answer in its terminal"),
            AnswerPlace::WhereItRuns => Some("answer where it runs"),
        };
        let name = [Some(header.name), Some(state.describe()), advice, duration.as_deref()];
        let name = name.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let word_style = if is_waiting { theme.metadata().color(theme.warning) } else { theme.metadata() };
        let word = if is_question { "awaiting your answer" } else { advice.unwrap_or(state.describe()) };
        let trailing = if has_own_word { Some(word.to_owned()) } else { duration };
        row()
            .height(self.look.target(size::ROW))
            .padding(Edges::xy(space::M, 0.0))
            .gap(space::S)
            .label(name)
            .role(Role::Group)
            // A request cannot be folded, since all of it must show before it is answered.
            .when(!is_asking, |header| {
                let toggle = ThreadMessage::Disclose(
                    self.key,
                    if is_open { Disclosure::Collapsed } else { Disclosure::Expanded },
                );
                header
                    .hover(self.surface(theme.hover))
                    .role(Role::Button)
                    .expanded(is_open)
                    .on_activate(toggle)
            })
            .expires(next_tick)
            .child(icon(header.symbol, theme.muted))
            .child(
                text(if is_question { "Question" } else { header.name }, theme.label())
                    .ellipsis()
                    .when(!is_question, |name| name.selectable(0)),
            )
            .child(
                text(
                    &header.preview,
                    theme.control().color(if is_waiting { theme.text } else { theme.faint }),
                )
                .ellipsis()
                .grow(),
            )
            .child(mark)
            .child(
                row()
                    .justify_end()
                    .min_width(DURATION_WIDTH)
                    .children(trailing.map(|words| text(words, word_style.tabular()))),
            )
    }

    fn long_text(&self, summary: &str, start: &Code) -> Element<'static, ThreadMessage> {
        let is_cut = self.disclosure == Disclosure::Expanded;
        let show = Button::new("Show all", ThreadMessage::Disclose(self.key, Disclosure::Whole))
            .view(self.look)
            .expanded(false);
        let button = |label, symbol, message| Button::new(label, message).icon_only(symbol).view(self.look);
        row()
            .padding(Edges { bottom: space::XS, ..Edges::ZERO })
            .child(text(summary, self.look.theme.metadata()).ellipsis().grow())
            .children(is_cut.then_some(show))
            .child(button("Copy all", Icon::Copy, ThreadMessage::Copy(start.whole().clone())))
            .child(button("Save as a file", Icon::Download, ThreadMessage::Save(start.whole().clone())))
    }

    fn collision(&self, collision: &Collision) -> Element<'static, ThreadMessage> {
        let theme = self.look.theme;
        let Collision { path, agent, at, room_id, seq } = collision;
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let words = format!("{agent} also edited {name} at {}", self.look.clock(*at));
        let warning =
            notice(Icon::People, &plain(&words), theme.metadata().color(theme.warning)).label(words);
        warning.role(Role::Button).on_activate(ThreadMessage::OpenCall(room_id.clone(), Seq(*seq)))
    }

    fn body_row(
        &self,
        content: &BodyRow,
        is_first: bool,
        controls: Option<Controls<'_>>,
    ) -> Element<'static, ThreadMessage> {
        let theme = self.look.theme;
        let (content, top) = match content {
            BodyRow::Label(label) => (caption(label, theme).shrink(), space::S),
            BodyRow::File(label) => (file_label(label, theme), space::S),
            BodyRow::Remark(remark) => (text(remark, theme.metadata()), space::XS),
            BodyRow::Exact(content) => {
                (code::exact(content, theme.code(), theme), if is_first { space::S } else { 0.0 })
            }
            BodyRow::Argument(name, value) => {
                let name =
                    text(name, theme.metadata()).min_width(ARGUMENT_WIDTH).max_width(3.0 * ARGUMENT_WIDTH);
                let value = code::exact(
                    value,
                    theme.metadata().family(wgpui::Family::Mono).color(theme.muted),
                    theme,
                );
                (row().align_start().gap(space::S).child(name).child(value.grow()), space::S)
            }
            BodyRow::Diff(line) => (code::diff_line(line, theme), 0.0),
            BodyRow::Prose(block) => (
                markdown::block(block, theme.prose(), Id::new(self.key), ThreadMessage::Copy, self.look),
                markdown::gap_before(block),
            ),
            BodyRow::Caution(words) => {
                (notice(Icon::Warning, words, theme.metadata().color(theme.warning)), space::S)
            }
            BodyRow::Collision(collision) => {
                (self.collision(collision), if is_first { 0.0 } else { space::S })
            }
            BodyRow::Decided(decision) => {
                (approval::decided(decision, self.names, self.look), if is_first { 0.0 } else { space::S })
            }
            BodyRow::Question(index) => {
                (controls.map_or_else(column, |controls| controls.question(*index)), space::S)
            }
            BodyRow::Answer => (controls.map_or_else(column, |controls| controls.choices()), space::M),
            BodyRow::Lines(lines, level) => {
                let color = match level {
                    LogLevel::Debug => theme.faint,
                    LogLevel::Info => theme.text,
                    LogLevel::Warn => theme.warning,
                    LogLevel::Error => theme.danger,
                };
                (code::colored(lines, theme.code().color(color), theme), 0.0)
            }
            BodyRow::Long { summary, start } => (self.long_text(summary, start), space::XS),
        };
        let is_folded = self.disclosure == Disclosure::Collapsed && !self.is_asking;
        let (left, end) =
            if is_folded { (space::M + size::ICON + space::S, space::S) } else { (space::M, space::M) };
        let padding = Edges { top, bottom: if self.is_last { end } else { 0.0 }, left, right: space::M };
        if !is_first || is_folded || self.is_asking {
            return column().padding(padding).child(content);
        }
        // The toggle is in the first row, so it stays under the pointer whatever it reveals.
        let (label, next) = match self.disclosure {
            Disclosure::Raw => ("Hide Raw", Disclosure::Expanded),
            Disclosure::Collapsed | Disclosure::Expanded | Disclosure::Whole => ("Show Raw", Disclosure::Raw),
        };
        let toggle = Button::new(label, ThreadMessage::Disclose(self.key, next))
            .view(self.look)
            .key("raw")
            .expanded(next == Disclosure::Expanded);
        let line = row()
            .padding(Edges { top: space::XS, right: space::XS, ..padding })
            .child(content)
            .child(spacer())
            .child(toggle);
        column().child(row().height(1.0).background(theme.hairline)).child(line)
    }
}

fn file_label(label: &FileLabel, theme: &Theme) -> Element<'static, ThreadMessage> {
    let link = label.link.clone().map(|link| Span {
        range: 0..label.path_length,
        style: SpanStyle { color: Some(theme.accent), link: Some(link), ..SpanStyle::default() },
    });
    caption(&label.text, theme).spans(Vec::from_iter(link)).selectable(0).shrink()
}

/// Each state has its own shape as well as its colour.
fn state_icon(state: CallState) -> Icon {
    match state {
        CallState::Pending => Icon::Dashed,
        CallState::AwaitingApproval => Icon::Shield,
        CallState::Running => Icon::Hourglass,
        CallState::Completed => Icon::Check,
        CallState::Failed => Icon::Cross,
        CallState::Denied => Icon::Ban,
        CallState::Cancelled => Icon::Stop,
        CallState::Lost => Icon::Question,
    }
}

fn tool_icon(invocation: &Invocation) -> Icon {
    match invocation.topic() {
        Some(Topic::Checks) => Icon::ListChecks,
        Some(Topic::Commits) => Icon::Commit,
        Some(Topic::Contributors) => Icon::People,
        Some(Topic::Email) => Icon::Envelope,
        Some(Topic::FileTree) => Icon::FolderTree,
        Some(Topic::Health) => Icon::Heart,
        Some(Topic::Http) => Icon::Antenna,
        Some(Topic::Issues) => Icon::Issue,
        Some(Topic::Location) => Icon::Pin,
        Some(Topic::Notes) => Icon::Note,
        Some(Topic::PullRequests) => Icon::PullRequest,
        Some(Topic::Readme) => Icon::Book,
        Some(Topic::Repository) => Icon::Repository,
        Some(Topic::Time) => Icon::Clock,
        Some(Topic::Web) => Icon::Globe,
        Some(Topic::Unknown) | None => kind_icon(invocation.kind()),
    }
}

fn kind_icon(kind: ToolKind) -> Icon {
    match kind {
        ToolKind::Read => Icon::FileText,
        ToolKind::Edit => Icon::Pencil,
        ToolKind::Run => Icon::Terminal,
        ToolKind::Search => Icon::Search,
        ToolKind::Fetch => Icon::Link,
        ToolKind::Delegate => Icon::Robot,
        ToolKind::Ask => Icon::Question,
        ToolKind::Plan => Icon::ListChecks,
        ToolKind::Other => Icon::Wrench,
    }
}
