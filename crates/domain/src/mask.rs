//! The one gate through which text passes on its way to storage or to other people.
//!
//! Each implementation takes its type apart without `..`, so a new field or variant does not compile until it
//! is masked here, or is listed as one that holds no text from outside.

mod diff;
mod id;
pub(crate) mod json;
#[cfg(test)]
mod tests;

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Answer, Approval, Choice, Decision, Question, QuestionOption, Verdict};
use autopilot_protocol::fleet::{Collision, Repeat};
use autopilot_protocol::menus::{Setting, SettingChoice, SlashCommand};
use autopilot_protocol::op::{CallReport, Diff, LogLine};
use autopilot_protocol::queue::{Prompt, QueuedMessage};
use autopilot_protocol::room::{AgentEvent, CallRecord, Chunk, Message, Record, SessionRecord, Taken};
use autopilot_protocol::rule::Rule;
use autopilot_protocol::session::{Fact, Mode, Session, TerminalAccess};
use autopilot_protocol::tunnel::AgentCommand;
use autopilot_text::redact::redact_string;

pub use self::diff::CHANGED;
use self::id::mask_id;

/// Something that can hold a secret.
pub trait Mask {
    /// Masks the secrets in all of its text. Doing so twice changes no more.
    fn mask(&mut self);
}

/// What an operator answers for, as the agent asked it.
pub struct OriginalRequest {
    tool: Option<String>,
    approval: Box<Approval>,
}

impl OriginalRequest {
    /// Masks all of `report`, and gives its request as it was, if that had a secret.
    pub fn take_from(report: &mut CallReport) -> Option<Self> {
        let original = report.approval.clone().map(|approval| Self { tool: report.name.clone(), approval });
        report.mask();
        original.filter(|Self { tool, approval }| {
            *tool != report.name || Some(approval) != report.approval.as_ref()
        })
    }

    /// Puts the request back, marked so that whoever gets it knows not to keep it.
    pub fn restore_in(mut self, report: &mut CallReport) {
        self.approval.is_unmasked = true;
        report.name = self.tool.or(report.name.take());
        report.approval = Some(self.approval);
    }
}

/// Masks a report that is on its way to an operator, who must see its request exactly.
pub fn mask_all_but_request(report: &mut CallReport) {
    if let Some(original) = OriginalRequest::take_from(report) {
        original.restore_in(report);
    }
}

/// Masks each of its arguments, whatever their types.
macro_rules! mask {
    ($($part:expr),+) => {{ $($part.mask();)+ }};
}

impl Mask for String {
    fn mask(&mut self) {
        redact_string(self);
    }
}

impl<T: Mask> Mask for Option<T> {
    fn mask(&mut self) {
        self.iter_mut().for_each(T::mask);
    }
}

impl<T: Mask> Mask for Vec<T> {
    fn mask(&mut self) {
        self.iter_mut().for_each(T::mask);
    }
}

impl<T: Mask> Mask for Box<T> {
    fn mask(&mut self) {
        T::mask(self);
    }
}

impl Mask for serde_json::Value {
    fn mask(&mut self) {
        json::mask(self);
    }
}

/// An agent's name is a key to other rows, so it is masked where it is given, in [`post`](crate::post).
impl Mask for Record {
    fn mask(&mut self) {
        match self {
            Self::Message(message) => message.mask(),
            Self::AgentEvent { event } => event.mask(),
            Self::ToolCall { call } => call.mask(),
            Self::Chunk(Chunk {
                id,
                text,
                seq: _,
                first_seq: _,
                agent: _,
                kind: _,
                offset: _,
                created_at: _,
            }) => {
                mask_id(id);
                text.mask();
            }
            Self::Session(record) => {
                let SessionRecord { session, seq: _, agent: _, created_at: _ } = &mut **record;
                session.mask();
            }
            Self::Taken(Taken { seq: _, message_seq: _, agent: _, created_at: _, is_withdrawn: _ }) => {}
        }
    }
}

impl Mask for Message {
    fn mask(&mut self) {
        let Self {
            sender,
            content,
            color,
            id: _,
            room_id: _,
            sender_type: _,
            seq: _,
            created_at: _,
            // Its sender knows the message again by it.
            idempotency_key: _,
            kind: _,
            to: _,
            first_seq: _,
            before_seq: _,
            images: _,
            is_claimed: _,
        } = self;
        mask!(sender, content, color);
    }
}

impl Mask for AgentEvent {
    fn mask(&mut self) {
        let Self { event_type, data, color, id: _, room_id: _, agent: _, created_at: _, seq: _ } = self;
        mask!(event_type, color);
        json::mask_fields(data);
    }
}

impl Mask for CallRecord {
    fn mask(&mut self) {
        let Self {
            color,
            repeat,
            report,
            room_id: _,
            seq: _,
            call_seq: _,
            root_seq: _,
            agent: _,
            created_at: _,
            open_calls: _,
            by_hub: _,
        } = self;
        mask!(color, repeat, report);
    }
}

impl Mask for Repeat {
    fn mask(&mut self) {
        let Self { summary, times: _, seq: _, since: _ } = self;
        summary.mask();
    }
}

impl Mask for CallReport {
    fn mask(&mut self) {
        let Self {
            id,
            run_id,
            parent,
            name,
            input,
            action,
            result,
            error,
            error_details,
            log,
            diffs,
            approval,
            decision,
            collisions,
            state: _,
            images: _,
            exit_code: _,
            duration_ms: _,
        } = self;
        [id, run_id].into_iter().chain(parent).for_each(mask_id);
        action.take_if(|action| !action.is_storable());
        mask!(name, input, result, error, error_details, log, diffs, approval, decision, collisions);
    }
}

impl Mask for LogLine {
    fn mask(&mut self) {
        let Self { message, level: _ } = self;
        message.mask();
    }
}

impl Mask for Diff {
    fn mask(&mut self) {
        let Self { path, old, new, line: _ } = self;
        path.mask();
        match old {
            Some(old) => diff::mask_sides(old, new),
            None => new.mask(),
        }
    }
}

impl Mask for Collision {
    fn mask(&mut self) {
        let Self { path, agent: _, at: _, room_id: _, seq: _ } = self;
        path.mask();
    }
}

/// A request's id is made by Autopilot, and its agent needs that back with the answer.
impl Mask for Approval {
    fn mask(&mut self) {
        let Self {
            input,
            action,
            diffs,
            agent_diffs,
            omissions,
            folder,
            choices,
            questions,
            remark,
            rules,
            why_no_rule,
            is_lasting: _,
            is_unmasked,
            id: _,
        } = self;
        action.take_if(|action| !action.is_storable());
        if let Some(own) = agent_diffs.take() {
            *diffs = own;
            omissions.push("The lines that it replaces are left out of this request's record.".to_owned());
        }
        mask!(input, diffs, omissions, folder, choices, questions, remark, rules, why_no_rule);
        *is_unmasked = false;
    }
}

impl Mask for Choice {
    fn mask(&mut self) {
        let Self { id, label, kind: _ } = self;
        mask_id(id);
        label.mask();
    }
}

impl Mask for Question {
    fn mask(&mut self) {
        let Self { id, text, options, allows_several: _, allows_text: _, is_optional: _ } = self;
        mask_id(id);
        mask!(text, options);
    }
}

impl Mask for QuestionOption {
    fn mask(&mut self) {
        let Self { value, label, description } = self;
        mask!(value, label, description);
    }
}

impl Mask for Rule {
    fn mask(&mut self) {
        let Self { tool, pattern, repository, effect: _ } = self;
        mask!(tool, pattern, repository);
    }
}

impl Mask for Decision {
    fn mask(&mut self) {
        let Self { by, note, approval: _, outcome: _, key_id: _, at: _, in_terminal: _ } = self;
        mask!(by, note);
    }
}

impl Mask for Verdict {
    fn mask(&mut self) {
        let Self { choice, reason, answers, by, rules } = self;
        mask_id(choice);
        mask!(reason, by, rules);
        for (mut question, mut answer) in std::mem::take(answers) {
            let Answer { picked, text } = &mut answer;
            mask_id(&mut question);
            mask!(picked, text);
            answers.insert(question, answer);
        }
    }
}

impl Mask for Session {
    fn mask(&mut self) {
        let Self {
            title,
            folder,
            branch,
            modes,
            mode,
            queue,
            model,
            effort,
            terminal,
            is_stopping: _,
            origin: _,
            link: _,
            context: _,
            taken_seq: _,
            abilities: _,
        } = self;
        mode.iter_mut().for_each(mask_id);
        mask!(title, folder, branch, modes, queue, model, effort, terminal);
    }
}

impl Mask for QueuedMessage {
    fn mask(&mut self) {
        let Self { preview, remark, seq: _, state: _ } = self;
        mask!(preview, remark);
    }
}

impl Mask for TerminalAccess {
    fn mask(&mut self) {
        let Self { name, remark, takes_messages: _, can_be_stopped: _, stop_delay: _ } = self;
        mask!(name, remark);
    }
}

impl Mask for Setting {
    fn mask(&mut self) {
        let Self { id, name, value, choices, kind: _ } = self;
        [id, value].into_iter().for_each(mask_id);
        mask!(name, choices);
    }
}

impl Mask for SettingChoice {
    fn mask(&mut self) {
        let Self { value, name, description } = self;
        mask_id(value);
        mask!(name, description);
    }
}

impl Mask for SlashCommand {
    fn mask(&mut self) {
        let Self { name, description, hint } = self;
        mask!(name, description, hint);
    }
}

impl Mask for Mode {
    fn mask(&mut self) {
        let Self { id, name, description } = self;
        mask_id(id);
        mask!(name, description);
    }
}

impl Mask for Fact {
    fn mask(&mut self) {
        match self {
            Self::Title(text) | Self::Folder(text) | Self::Branch(text) => text.mask(),
            Self::Modes(modes) => modes.mask(),
            Self::Mode(id) => mask_id(id),
            Self::Terminal(terminal) => terminal.mask(),
            Self::Settings(settings) => settings.mask(),
            Self::Commands(commands) => commands.mask(),
            Self::Context(_) | Self::Abilities(_) => {}
        }
    }
}

impl Mask for AgentUpdate {
    fn mask(&mut self) {
        match self {
            Self::Prompt(text) | Self::Notice(text) | Self::Failed(text) => text.mask(),
            Self::Text { id, text, kind: _ } => {
                mask_id(id);
                text.mask();
            }
            Self::TextEndBefore { run_id, id } => {
                mask_id(run_id);
                mask_id(id);
            }
            Self::Call(report) => report.mask(),
            Self::Withdraw { reason, approval: _ } => reason.mask(),
            Self::Todo { id, subject, status } => {
                mask_id(id);
                mask!(subject, status);
            }
            Self::Session(fact) => fact.mask(),
            // The agent needs its conversation's id back in order to resume it.
            Self::Conversation(_) => {}
            // The ledger masks the names of models as it stores them.
            Self::Usage(_) | Self::Charge(_) => {}
            Self::TextEnd
            | Self::Image(_)
            | Self::Turn(_)
            | Self::CutShort
            | Self::Took(_)
            | Self::Returned(_)
            | Self::Ended => {}
        }
    }
}

impl Mask for AgentCommand {
    fn mask(&mut self) {
        match self {
            Self::Prompt(prompt) => prompt.mask(),
            Self::Settle { verdict, approval: _ } => verdict.mask(),
            Self::SetMode(id) => mask_id(id),
            Self::Set { setting, value } => [setting, value].into_iter().for_each(mask_id),
            Self::Stop | Self::End => {}
        }
    }
}

impl Mask for Prompt {
    fn mask(&mut self) {
        let Self { text, context, images: _, is_urgent: _ } = self;
        mask!(text, context);
    }
}
