//! What the user asks the overlay once the intro is over, and the answers.

use autopilot_protocol::Timestamp;
use autopilot_protocol::inquiry::{Check, CheckState, Inquiry, InquiryEvent, Manifest, Match};
use autopilot_protocol::op::{
    CallReport, CallState, CallUpdate, ChatMessage, LogLine, Place, ThreadOp, Voice,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::code::syntax;
use crate::intro::path_link;
use crate::location::Location;
use crate::markdown::{code, escape, fenced, link};
use crate::overlay::{FIRST_QUESTION_GROUP, Overlay};
use crate::storage::Merge;
use crate::words::count;

/// Each command, what follows it, and what it does.
const COMMANDS: [(&str, &str, &str); 3] = [
    ("/search", "TEXT", "Find it in the code"),
    ("/deps", "", "List the dependencies"),
    ("/ci", "", "Show the latest checks"),
];

const OFFER: &str = "That needs an agent, and none is running here. Choose **Start Claude** and I will pass \
    it on, or type `/` for what I can do by myself.";
const INTERRUPTED: &str = "It was cut short when Autopilot closed. Ask again.";

/// The commands that a draft could still become.
pub fn suggestions(draft: &str) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    COMMANDS
        .into_iter()
        .filter(move |(name, ..)| !draft.is_empty() && name.starts_with(&draft.to_lowercase()))
}

/// What a draft asks for.
pub(crate) enum Question {
    Inquiry(Inquiry),
    /// The start of this command, which needs more.
    Incomplete(&'static str),
    UnknownCommand(String),
    FreeText,
}

pub(crate) fn parse(draft: &str) -> Question {
    let (word, rest) = draft.trim().split_once(char::is_whitespace).unwrap_or((draft.trim(), ""));
    // A path is no command.
    if !word.starts_with('/') || word[1..].contains(['/', '.']) {
        return Question::FreeText;
    }
    match (&suggestions(word).map(|(name, ..)| name).collect::<Vec<_>>()[..], rest.trim()) {
        (["/search"], "") => Question::Incomplete("/search"),
        (["/search"], text) => Question::Inquiry(Inquiry::Search { text: text.to_owned() }),
        (["/deps"], _) => Question::Inquiry(Inquiry::Deps),
        (["/ci"], _) => Question::Inquiry(Inquiry::Ci),
        _ => Question::UnknownCommand(format!(
            "There is no command {word}. There are /search TEXT, /deps and /ci."
        )),
    }
}

/// Keeps every question of both, each with the longer of its answers.
impl Merge for Vec<Exchange> {
    fn merge(&mut self, later: Self) {
        for mut exchange in later {
            let is_same = |known: &&mut Exchange| {
                (known.asked_at, &known.typed) == (exchange.asked_at, &exchange.typed)
            };
            if let Some(known) = self.iter_mut().find(is_same) {
                known.is_waiting &= exchange.is_waiting;
                if exchange.events.len() > known.events.len() {
                    known.events = exchange.events;
                }
                continue;
            }
            while self.iter().any(|known| known.number == exchange.number) {
                exchange.number += 1;
            }
            self.push(exchange);
        }
        self.sort_by_key(|exchange| exchange.number);
    }
}

/// One question and its answer, as stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exchange {
    /// Tells its events from any other's, and is its place in the thread.
    pub number: u64,
    pub typed: String,
    /// Free text has none.
    pub inquiry: Option<Inquiry>,
    pub asked_at: Timestamp,
    #[serde(rename = "clues")]
    pub events: Vec<(Timestamp, InquiryEvent)>,
    /// Whether it is free text that has yet to be passed on to an agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_waiting: bool,
}

impl Exchange {
    pub(crate) fn is_pending(&self) -> bool {
        self.inquiry.is_some() && !self.events.last().is_some_and(|(_, event)| event.is_last())
    }

    /// Ends an answer that an earlier run of the program was still waiting for.
    pub(crate) fn interrupt(&mut self) {
        let at = self.events.last().map_or(self.asked_at, |(at, _)| *at);
        if self.is_pending() {
            self.events.push((at, InquiryEvent::Failed(INTERRUPTED.to_owned())));
        }
    }

    /// Takes the next piece of its answer, and says whether it was waiting for that.
    pub(crate) fn take_event(&mut self, number: u64, event: &InquiryEvent, now: Timestamp) -> bool {
        let is_awaited = self.number == number && self.is_pending();
        if is_awaited {
            self.events.push((now, event.clone()));
        }
        is_awaited
    }

    /// Adds all that is known so far to the overlay.
    pub(crate) fn show(&self, overlay: &mut Overlay) {
        self.say(overlay, 0, Voice::User, self.typed.clone());
        let Some(inquiry) = &self.inquiry else {
            return self.say(overlay, 1, Voice::Assistant, OFFER.to_owned());
        };
        let (name, input) = match inquiry {
            Inquiry::Search { text } => ("search", json!({"query": text})),
            Inquiry::Deps => ("list_dependencies", json!({})),
            Inquiry::Ci => ("list_checks", json!({})),
        };
        self.report(
            overlay,
            0,
            self.asked_at,
            CallReport {
                name: Some(name.to_owned()),
                input: Some(input),
                state: Some(CallState::Running),
                ..CallReport::default()
            },
        );
        for index in 0..self.events.len() {
            self.show_event(overlay, index);
        }
    }

    pub(crate) fn show_event(&self, overlay: &mut Overlay, index: usize) {
        let (at, event) = &self.events[index];
        // The question, its card and the summary come first.
        let slot = index as u64 + 3;
        let report = match event {
            InquiryEvent::Match(found) => {
                return self.say(overlay, slot, Voice::Assistant, describe_match(found));
            }
            InquiryEvent::Manifest(manifest) => {
                return self.say(overlay, slot, Voice::Assistant, describe_manifest(manifest));
            }
            InquiryEvent::Check(check) => {
                return self.say(overlay, slot, Voice::Assistant, describe_check(check));
            }
            // The summary has these.
            InquiryEvent::Total(_) | InquiryEvent::Commit(_) => return,
            InquiryEvent::Remark(remark) => return self.say(overlay, slot, Voice::System, remark.clone()),
            InquiryEvent::Step(message) => CallReport {
                log: Some(LogLine { message: message.clone(), level: Default::default() }),
                ..CallReport::default()
            },
            InquiryEvent::Failed(cause) => {
                self.say(overlay, slot, Voice::Error, cause.clone());
                CallReport {
                    state: Some(CallState::Failed),
                    error: Some(cause.clone()),
                    ..CallReport::default()
                }
            }
            InquiryEvent::Done => {
                self.say(overlay, 2, Voice::Assistant, self.summary());
                let found = self.found().map(|event| json!(event)["value"].take());
                CallReport {
                    state: Some(CallState::Completed),
                    result: Some(found.collect()),
                    ..CallReport::default()
                }
            }
        };
        self.report(overlay, slot, *at, report);
    }

    fn found(&self) -> impl Iterator<Item = &InquiryEvent> {
        self.events.iter().map(|(_, event)| event).filter(|event| {
            matches!(event, InquiryEvent::Match(_) | InquiryEvent::Manifest(_) | InquiryEvent::Check(_))
        })
    }

    fn summary(&self) -> String {
        let total = self.found().count() as u64;
        match (&self.inquiry, total) {
            (Some(Inquiry::Search { text }), _) => self.search_summary(&code(text), total),
            (Some(Inquiry::Deps), 0) => "There is no Cargo, npm, Python or Go manifest.".to_owned(),
            (Some(Inquiry::Deps), _) => format!("I read {}:", count(total, "manifest")),
            (_, 0) => format!("{} has no checks.", self.checked_commit()),
            _ => {
                let states: Vec<_> = self
                    .found()
                    .filter_map(
                        |event| if let InquiryEvent::Check(check) = event { Some(check.state) } else { None },
                    )
                    .collect();
                let tally = states
                    .chunk_by(PartialEq::eq)
                    .map(|same| format!("**{}** {}", same.len(), same[0].describe()));
                format!(
                    "{} has {}: {}.",
                    self.checked_commit(),
                    count(total, "check"),
                    tally.collect::<Vec<_>>().join(", ")
                )
            }
        }
    }

    fn search_summary(&self, text: &str, listed: u64) -> String {
        let told = self.events.iter().find_map(|(_, event)| match event {
            InquiryEvent::Total(total) => Some(*total),
            _ => None,
        });
        match (told.unwrap_or(Some(listed)), listed) {
            (Some(0), _) => format!("Nothing has {text}."),
            (None, 0) => format!("I found no {text}, but the search was not complete."),
            (None, _) => format!("I found {text} on at least {}:", count(listed, "line")),
            (Some(total), _) if total > listed => {
                format!("I found {text} on {}. Here are {listed}:", count(total, "line"))
            }
            (Some(_), _) => format!("I found {text} on {}:", count(listed, "line")),
        }
    }

    fn checked_commit(&self) -> String {
        let commit = self.events.iter().find_map(|(_, event)| match event {
            InquiryEvent::Commit(commit) => Some(commit),
            _ => None,
        });
        let Some(commit) = commit else { return "The latest commit".to_owned() };
        let name = link(&code(commit.short_sha()), &Location::Commit(commit.sha.clone()).link());
        let date = commit.committed_at.map(|at| at.format(", %b %-d %Y, %H:%M UTC")).unwrap_or_default();
        format!("The commit {name} ({}{date})", escape(&commit.title))
    }

    fn say(&self, overlay: &mut Overlay, slot: u64, voice: Voice, text: String) {
        overlay.conversation.apply(ThreadOp::Say(
            Place(FIRST_QUESTION_GROUP + self.number, slot),
            ChatMessage::new(voice, text),
        ));
    }

    fn report(&self, overlay: &mut Overlay, order: u64, at: Timestamp, report: CallReport) {
        let report = CallReport { id: self.number.to_string(), run_id: "talk".to_owned(), ..report };
        overlay.conversation.apply(ThreadOp::Call(
            Place(FIRST_QUESTION_GROUP + self.number, 1),
            Box::new(CallUpdate { order, at, author: None, report }),
        ));
    }
}

fn describe_match(found: &Match) -> String {
    let indent = found
        .context
        .iter()
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(_, line)| line.len() - line.trim_start_matches([' ', '\t']).len())
        .min();
    let line = |(_, text): &(usize, String)| {
        let text = text.get(indent.unwrap_or(0)..).unwrap_or_default();
        text.replace(|letter: char| letter.is_control() && letter != '\t', " ")
    };
    let lines = found.context.iter().map(line).collect::<Vec<_>>().join("\n");
    let place = path_link(&found.path, u32::try_from(found.line).ok());
    format!("{place}\n{}", fenced(&lines, syntax::language_of(&found.path)))
}

fn describe_manifest(manifest: &Manifest) -> String {
    let heading = link(&format!("**{}**", escape(&manifest.path)), &Location::path(&manifest.path).link());
    if let Some(error) = &manifest.error {
        return format!("{heading}: {}", escape(error));
    }
    let mut dependencies: Vec<_> = manifest.dependencies.iter().collect();
    dependencies.sort_by_key(|dependency| &dependency.group);
    let groups = dependencies.chunk_by(|one, other| one.group == other.group).map(|group| {
        let names = group.iter().map(|entry| {
            format!("{} {}", code(&entry.name), escape(&entry.requirement)).trim_end().to_owned()
        });
        let label = group[0].group.as_deref().map(|name| format!("{}: ", escape(name))).unwrap_or_default();
        format!("\n- {label}{}", names.collect::<Vec<_>>().join(", "))
    });
    if dependencies.is_empty() {
        format!("{heading} lists none.")
    } else {
        groups.fold(heading, |text, group| text + &group)
    }
}

fn describe_check(check: &Check) -> String {
    let name = match &check.url {
        Some(url) => link(&escape(&check.name), url),
        None => escape(&check.name),
    };
    let state = check.state.describe();
    let has_failed = check.state == CheckState::Failed;
    let summary = check
        .summary
        .as_deref()
        .filter(|_| check.state != CheckState::Passed)
        .map(|summary| format!(": {}", escape(summary)));
    format!(
        "- {name} {}{}{}",
        if has_failed { format!("**{state}**") } else { state.to_owned() },
        summary.unwrap_or_default(),
        if has_failed { format!(" · {}", link("Details", &Location::Checks.link())) } else { String::new() }
    )
}
