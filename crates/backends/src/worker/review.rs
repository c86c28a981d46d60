//! Reviews are chat messages that wait for a decision. A permission review becomes a tool card;
//! a plan or a question stays a message, and its outcome becomes a line below it.

use std::collections::HashMap;

use autopilot_domain::thread;
use autopilot_protocol::Timestamp;
use autopilot_protocol::action::Invocation;
use autopilot_protocol::approval::{self, Approval, Choice, Decision, Waiting};
use autopilot_protocol::arguments::shorten_lines;
use autopilot_protocol::op::{
    Author, CallReport, CallState, CallUpdate, ChatMessage, Place, ThreadOp, Voice,
};
use autopilot_protocol::room::{Message, Record};
use serde_json::{Value, json};

use super::request_text::{self, KEPT_LENGTH};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Permission,
    Plan,
    Question,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Permission, Self::Plan, Self::Question];

    /// The review's field `name` in a message or a decision.
    fn field<'a>(self, frame: &'a Value, name: &str) -> Option<&'a str> {
        let prefix = match self {
            Self::Permission => "permission",
            Self::Plan => "plan",
            Self::Question => "question",
        };
        frame[format!("{prefix}_review_{name}")].as_str()
    }

    fn of(frame: &Value) -> Option<(Self, &str)> {
        Self::ALL.into_iter().find_map(|kind| Some((kind, kind.field(frame, "id")?)))
    }
}

#[derive(Clone)]
struct Outcome {
    status: String,
    by: Option<String>,
    feedback: Option<String>,
    /// History does not say.
    decided_at: Option<Timestamp>,
}

#[derive(Default)]
pub(super) struct Reviews {
    asked: HashMap<String, (Kind, u64)>,
    /// A decision can arrive before its message.
    outcomes: HashMap<String, Outcome>,
}

impl Reviews {
    pub(super) fn pending(&self) -> Vec<String> {
        let waiting = self
            .asked
            .iter()
            .filter(|(id, (kind, _))| *kind == Kind::Permission && !self.outcomes.contains_key(*id));
        waiting.map(|(id, _)| id.clone()).collect()
    }

    /// The ops of any message, whether or not it asks for a review.
    pub(super) fn open(&mut self, frame: &Value, message: Message, order: u64) -> Vec<ThreadOp> {
        let Some((kind, id)) = Kind::of(frame) else {
            return thread::ops(&Record::Message(message), false);
        };
        let at = message.created_at.unwrap_or_default();
        self.asked.insert(id.to_owned(), (kind, message.seq));
        if let Some(status) = kind.field(frame, "status").filter(|status| *status != "pending") {
            let outcome = Outcome {
                status: status.to_owned(),
                by: None,
                feedback: kind.field(frame, "feedback").map(str::to_owned),
                decided_at: None,
            };
            self.outcomes.entry(id.to_owned()).or_insert(outcome);
        }
        let asking = match kind {
            Kind::Permission => {
                vec![request_card(id, kind.field(frame, "tool_name"), &message, order)]
            }
            Kind::Plan | Kind::Question => thread::ops(&Record::Message(message), false),
        };
        asking.into_iter().chain(self.outcome(id, order, at)).collect()
    }

    /// The ops of a decision frame, or of a review as its route gives it.
    pub(super) fn settle(&mut self, frame: &Value, order: u64, now: Timestamp) -> Option<Vec<ThreadOp>> {
        let id = Kind::of(frame).map(|(_, id)| id).or(frame["id"].as_str())?;
        let text = |name: &str| frame[name].as_str().map(str::to_owned);
        let answers = frame["answers"]
            .as_object()
            .map(|answers| answers.values().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
        let outcome = Outcome {
            status: text("status")?,
            by: text("decided_by").or(text("answered_by")),
            feedback: text("feedback").or(answers),
            decided_at: text("decided_at").and_then(|time| time.parse().ok()),
        };
        if outcome.status != "pending" {
            self.outcomes.insert(id.to_owned(), outcome);
        }
        Some(Vec::from_iter(self.outcome(id, order, now)))
    }

    fn outcome(&self, id: &str, order: u64, at: Timestamp) -> Option<ThreadOp> {
        let &(kind, seq) = self.asked.get(id)?;
        let Outcome { status, by, feedback, decided_at } = self.outcomes.get(id)?;
        // It is the review that completes. The call runs elsewhere, and only a log may tell of it.
        let decision = (status == "approved").then(|| Decision {
            by: by.clone(),
            note: Some("The worker does not say whether the call then ran or succeeded.".to_owned()),
            ..Decision::new(id, approval::Outcome::Allowed, decided_at.unwrap_or_default())
        });
        let by = by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
        let feedback = feedback.as_ref().map(|feedback| format!(": {feedback}")).unwrap_or_default();
        let words = format!("{status}{by}{feedback}");
        let remark = |subject| {
            ThreadOp::Say(Place(seq, u64::MAX), ChatMessage::new(Voice::System, format!("{subject} {words}")))
        };
        let (state, result, error) = match (kind, status.as_str()) {
            (Kind::Plan, _) => return Some(remark("Plan")),
            (Kind::Question, _) => return Some(remark("Question")),
            (Kind::Permission, "approved") => (CallState::Completed, Some(json!(words)), None),
            (Kind::Permission, "denied") => (CallState::Denied, None, Some(words)),
            (Kind::Permission, _) => (CallState::Cancelled, None, Some(words)),
        };
        let report = CallReport {
            id: id.to_owned(),
            state: Some(state),
            result,
            error,
            decision,
            ..CallReport::default()
        };
        Some(ThreadOp::Call(Place(seq, 0), Box::new(CallUpdate { order, at, author: None, report })))
    }
}

pub(super) fn waiting(row: &Value) -> Option<Waiting> {
    let (kind, id) = Kind::of(row).filter(|(kind, _)| kind.field(row, "status") == Some("pending"))?;
    let message: Message = serde_json::from_value(row.clone()).ok()?;
    let content = request_text::masked(&message.content);
    let summary = match (kind, request_text::parse(&content)) {
        (Kind::Permission, (Some(tool), input)) => {
            shorten_lines(&format!("{tool} {}", Invocation::new(tool, None, &input).preview()))
        }
        _ => shorten_lines(&content.replace("**", "")),
    };
    Some(Waiting {
        seq: message.seq,
        approval: Some(id.to_owned()),
        agent: message.sender,
        summary,
        wish: None,
        is_question: kind != Kind::Permission,
        since: message.created_at?,
    })
}

/// The message's Markdown is the only description of the request. Only history names the tool.
fn request_card(id: &str, tool: Option<&str>, message: &Message, order: u64) -> ThreadOp {
    let (named, input) = request_text::parse(&message.content);
    let omission = request_text::is_cut(&message.content).then(|| {
        format!(
            "The worker's hook cut this request after {KEPT_LENGTH} characters, where it shows \"...\". \
             The rest cannot be seen here, and would be allowed too."
        )
    });
    let approval = Approval {
        id: id.to_owned(),
        input: input.clone(),
        omissions: Vec::from_iter(omission),
        choices: vec![Choice::allow(), Choice::deny()],
        ..Approval::default()
    };
    let report = CallReport {
        id: id.to_owned(),
        approval: Some(Box::new(approval)),
        name: tool.or(named).map(str::to_owned),
        state: Some(CallState::AwaitingApproval),
        input: Some(input),
        ..CallReport::default()
    };
    let at = message.created_at.unwrap_or_default();
    ThreadOp::Call(
        Place(message.seq, 0),
        Box::new(CallUpdate { order, at, author: Some(Author::named(&message.sender)), report }),
    )
}
