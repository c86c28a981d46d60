//! Reviews are chat messages that wait for a decision. Each becomes a card that answers it.

use std::collections::{BTreeMap, HashMap};

use autopilot_domain::thread;
use autopilot_protocol::Timestamp;
use autopilot_protocol::action::Invocation;
use autopilot_protocol::approval::{self, Approval, Choice, ChoiceKind, Decision, Verdict, Waiting};
use autopilot_protocol::arguments::{DESCRIPTION, shorten_lines};
use autopilot_protocol::op::{Author, CallReport, CallState, CallUpdate, Place, ThreadOp};
use autopilot_protocol::room::{Message, Record};
use serde_json::{Value, json};

use super::questions;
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

    /// The id of a review's request says which kind it is, since each has its own route.
    fn id_prefix(self) -> &'static str {
        match self {
            Self::Permission => "",
            Self::Plan => "plan:",
            Self::Question => "question:",
        }
    }

    fn approval_id(self, review: &str) -> String {
        format!("{}{review}", self.id_prefix())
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
            Kind::Plan => vec![plan_card(id, &message, order)],
            Kind::Question => vec![question_card(id, &message, order)],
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
        let is_granted = matches!(status.as_str(), "approved" | "answered");
        let decision = is_granted.then(|| Decision {
            by: by.clone(),
            note: (kind == Kind::Permission)
                .then(|| "The worker does not say whether the call then ran or succeeded.".to_owned()),
            ..Decision::new(
                kind.approval_id(id),
                approval::Outcome::of(ChoiceKind::AllowOnce, kind == Kind::Question),
                decided_at.unwrap_or_default(),
            )
        });
        let by = by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
        let feedback = feedback.as_ref().map(|feedback| format!(": {feedback}")).unwrap_or_default();
        let words = format!("{status}{by}{feedback}");
        let (state, result, error) = match status.as_str() {
            _ if is_granted => (CallState::Completed, Some(json!(words)), None),
            "denied" => (CallState::Denied, None, Some(words)),
            _ => (CallState::Cancelled, None, Some(words)),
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

/// The route under the room that takes `verdict` for the request `approval`, and its body.
pub fn answer<'a>(approval: &'a str, verdict: &Verdict) -> ([&'a str; 3], Value) {
    if let Some(review) = approval.strip_prefix(Kind::Question.id_prefix()) {
        let answers = verdict.answers.iter().filter(|(_, answer)| !answer.is_blank());
        let answers: BTreeMap<_, _> = answers.map(|(question, answer)| (question, answer.words())).collect();
        return (
            ["question-reviews", review, "answer"],
            json!({"answers": answers, "answered_by": verdict.by}),
        );
    }
    let mut body = json!({"approved": verdict.choice == Choice::allow().id, "decided_by": verdict.by});
    if !verdict.reason.trim().is_empty() {
        body["feedback"] = json!(verdict.reason);
    }
    match approval.strip_prefix(Kind::Plan.id_prefix()) {
        Some(review) => (["plan-reviews", review, "decide"], body),
        None => (["permission-reviews", approval, "decide"], body),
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
        approval: Some(kind.approval_id(id)),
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
        input,
        omissions: Vec::from_iter(omission),
        choices: vec![Choice::allow(), Choice::deny()],
        ..Approval::default()
    };
    card(id, tool.or(named), approval, message, order)
}

fn plan_card(id: &str, message: &Message, order: u64) -> ThreadOp {
    let approval = Approval {
        id: Kind::Plan.approval_id(id),
        input: json!({"plan": message.content}),
        choices: vec![Choice::allow(), Choice::deny()],
        ..Approval::default()
    };
    card(id, Some("Plan"), approval, message, order)
}

/// A worker has no way to decline a question.
fn question_card(id: &str, message: &Message, order: u64) -> ThreadOp {
    let approval = Approval {
        id: Kind::Question.approval_id(id),
        input: json!({DESCRIPTION: message.content}),
        questions: questions::parse(&message.content),
        choices: vec![Choice::allow()],
        ..Approval::default()
    };
    card(id, Some("Question"), approval, message, order)
}

fn card(id: &str, name: Option<&str>, approval: Approval, message: &Message, order: u64) -> ThreadOp {
    let report = CallReport {
        id: id.to_owned(),
        name: name.map(str::to_owned),
        state: Some(CallState::AwaitingApproval),
        input: Some(approval.input.clone()),
        approval: Some(Box::new(approval)),
        ..CallReport::default()
    };
    let at = message.created_at.unwrap_or_default();
    ThreadOp::Call(
        Place(message.seq, 0),
        Box::new(CallUpdate { order, at, author: Some(Author::named(&message.sender)), report }),
    )
}
