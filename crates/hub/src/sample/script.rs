//! What the sample team does: a week on a small shop's code, and then today's troubles.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::approval::{Approval, Choice};
use autopilot_protocol::op::{CallReport, CallState, Diff};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::usage::Tokens;
use serde_json::{Value, json};

pub(super) struct Member {
    pub name: &'static str,
    pub color: &'static str,
    pub branch: &'static str,
    title: &'static str,
    prompt: &'static str,
}

pub(super) const MEMBERS: [Member; 5] = [
    Member {
        name: "builder",
        color: "teal",
        branch: "round-prices-once",
        title: "Round prices once",
        prompt: "The cart rounds each line. Round once, at the end.",
    },
    Member {
        name: "reviewer",
        color: "blue",
        branch: "review-the-checkout",
        title: "Review the checkout",
        prompt: "Review the checkout, and fix what clippy finds.",
    },
    Member {
        name: "migrator",
        color: "purple",
        branch: "orders-schema",
        title: "Move orders to the new schema",
        prompt: "Move the orders table to the new schema.",
    },
    Member {
        name: "terminal",
        color: "orange",
        branch: "main",
        title: "Explain the stock rules",
        prompt: "How does stock get reserved?",
    },
    Member {
        name: "writer",
        color: "pink",
        branch: "document-coupons",
        title: "Document coupons",
        prompt: "Write the manual's page on coupons.",
    },
];
const BUILDER: usize = 0;
/// The demo opens on its task.
pub(super) const REVIEWER: usize = 1;
const MIGRATOR: usize = 2;
/// It stands for a session in a terminal: it cannot be stopped, and its cost is not known.
pub(super) const WATCHED: usize = 3;
const WRITER: usize = 4;

const FILES: [&str; 5] = ["src/cart.rs", "src/tax.rs", "src/orders.rs", "src/stock.rs", "tests/checkout.rs"];
const WELCOME: &str = "This is a **sample team**: nothing here really runs. \
    Answer the request below, go through the tasks in the sidebar, and try **Inbox**, **Timeline** and **Cost**.";
const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const MODELS: [&str; 3] = ["claude-sonnet-4-5", "gpt-5.5", "gemini-2.5-pro"];
const DOLLARS_PER_TOKEN: f64 = 4e-6;

pub(super) struct Step {
    pub at: Timestamp,
    pub member: usize,
    pub action: Action,
}

pub(super) enum Action {
    Update(AgentUpdate),
    Answer { approval: String, allows: bool },
}

/// One member's steps, each after the last.
pub(super) struct Script<'a> {
    member: usize,
    folder: &'a str,
    run: String,
    now: Timestamp,
    parent: Option<String>,
    cost_usd: f64,
    random: fastrand::Rng,
    steps: Vec<Step>,
}

impl<'a> Script<'a> {
    pub(super) fn new(member: usize, folder: &'a str, run: &str, now: Timestamp) -> Self {
        let random = fastrand::Rng::with_seed(member as u64);
        Self {
            member,
            folder,
            run: run.to_owned(),
            now,
            parent: None,
            cost_usd: 0.0,
            random,
            steps: Vec::new(),
        }
    }

    pub(super) fn updates(self) -> impl Iterator<Item = AgentUpdate> {
        self.steps.into_iter().filter_map(|step| match step.action {
            Action::Update(update) => Some(update),
            Action::Answer { .. } => None,
        })
    }

    fn after(&mut self, milliseconds: i64, action: Action) {
        self.now = self.now.shifted(milliseconds);
        self.steps.push(Step { at: self.now, member: self.member, action });
    }

    fn send(&mut self, update: AgentUpdate) {
        self.after(0, Action::Update(update));
    }

    pub(super) fn say(&mut self, text: &str) {
        self.send(AgentUpdate::Text {
            id: self.run.clone(),
            kind: MessageKind::Reply,
            text: text.to_owned(),
        });
        self.send(AgentUpdate::TextEnd);
    }

    fn todo(&mut self, subject: &str, status: &str) {
        self.send(AgentUpdate::Todo {
            id: subject.to_owned(),
            subject: Some(subject.to_owned()),
            status: status.to_owned(),
        });
    }

    fn begin(&mut self, name: &str, input: Value, state: CallState, report: CallReport) -> String {
        let id = format!("{}-{}-{}", self.run, self.member, self.steps.len());
        let report = CallReport {
            name: Some(name.to_owned()),
            input: Some(input),
            parent: self.parent.clone(),
            ..report
        };
        self.send(AgentUpdate::call(&self.run, &id, state, report));
        id
    }

    fn end(&mut self, id: &str, milliseconds: i64, outcome: Result<&str, &str>) {
        self.exit(id, milliseconds, outcome, None);
    }

    fn exit(&mut self, id: &str, milliseconds: i64, outcome: Result<&str, &str>, exit_code: Option<i32>) {
        let (state, report) = match outcome {
            Ok(result) => {
                (CallState::Completed, CallReport { result: Some(json!(result)), ..CallReport::default() })
            }
            Err(error) => {
                (CallState::Failed, CallReport { error: Some(error.to_owned()), ..CallReport::default() })
            }
        };
        let report = CallReport { exit_code, ..report };
        self.after(milliseconds, Action::Update(AgentUpdate::call(&self.run, id, state, report)));
    }

    fn think(&mut self, longest: i64) {
        self.now = self.now.shifted(self.random.i64(longest / 4..=longest));
    }

    fn run(&mut self, command: &str, milliseconds: i64, outcome: Result<&str, &str>) {
        let id = self.begin("Bash", json!({"command": command}), CallState::Running, CallReport::default());
        self.exit(&id, milliseconds, outcome, Some(i32::from(outcome.is_err())));
    }

    fn read(&mut self, file: &str) {
        let id = self.begin("Read", json!({"file_path": file}), CallState::Running, CallReport::default());
        self.end(&id, 40, Ok("// Sample text. No file was read."));
    }

    fn edit(&mut self, file: &str, old: &str, new: &str) {
        let report = CallReport { diffs: Some(vec![diff(file, old, new)]), ..CallReport::default() };
        let id = self.begin("Edit", json!({"file_path": file}), CallState::Running, report);
        self.end(&id, 30, Ok("Edited."));
    }

    /// Returns the ids of the call and of its request.
    fn ask(&mut self, name: &str, input: Value, diffs: Vec<Diff>) -> (String, String) {
        let id = format!("{}-{}-asks-{}", self.run, self.member, self.steps.len());
        let approval = Approval {
            id: id.clone(),
            input: input.clone(),
            diffs: diffs.clone(),
            folder: Some(self.folder.to_owned()),
            choices: vec![Choice::allow(), Choice::deny()],
            ..Approval::default()
        };
        let report =
            CallReport { approval: Some(Box::new(approval)), diffs: Some(diffs), ..CallReport::default() };
        (self.begin(name, input, CallState::AwaitingApproval, report), id)
    }

    fn run_once_answered(&mut self, command: &str, waits: i64, allows: bool) {
        let (call, approval) = self.ask("Bash", json!({"command": command}), Vec::new());
        self.after(waits, Action::Answer { approval, allows });
        if allows {
            self.exit(&call, 20 * SECOND, Ok("Done."), Some(0));
        }
    }

    fn spend(&mut self) {
        let tokens_in = self.random.u64(250_000..700_000);
        self.cost_usd += tokens_in as f64 * DOLLARS_PER_TOKEN;
        let total_cost_usd = (self.member != WATCHED).then_some(self.cost_usd);
        let cache_read = tokens_in / 4;
        let usage = Usage::of(Tokens::with_cache_inside(tokens_in, cache_read, 0, tokens_in / 40));
        let model = Some(MODELS[self.member % MODELS.len()].to_owned());
        self.send(AgentUpdate::Usage(Usage { total_cost_usd, model, ..usage }));
    }

    fn look_around(&mut self, calls: usize, pace: i64) {
        for _ in 0..calls {
            self.think(pace);
            match self.random.usize(..8) {
                0 => self.run("cargo check", pace, Ok("Finished")),
                1 => self.run("git diff --stat", pace / 8, Ok("2 files changed")),
                index => self.read(FILES[index % FILES.len()]),
            }
        }
    }

    fn delegate(&mut self, description: &str, calls: usize, pace: i64) {
        let id = self.begin(
            "Agent",
            json!({"description": description}),
            CallState::Running,
            CallReport::default(),
        );
        self.parent = Some(id.clone());
        self.look_around(calls, pace);
        self.parent = None;
        self.end(&id, SECOND, Ok("Found three places."));
    }

    fn ordinary_day(&mut self) {
        self.send(AgentUpdate::Turn(TurnEvent::Began));
        for _ in 0..self.random.usize(2..5) {
            self.look_around(12, 2 * MINUTE);
            let outcome = if self.random.usize(..4) == 0 { Err("1 test failed") } else { Ok("48 passed") };
            self.run("cargo test", MINUTE, outcome);
            self.delegate("Find every use of a price", 6, MINUTE);
            self.run_once_answered("cargo test --release", 6 * MINUTE, true);
        }
        self.run("cargo test", MINUTE, Ok("48 passed"));
        self.spend();
        self.send(AgentUpdate::Turn(TurnEvent::Finished));
    }

    fn today(&mut self) {
        let Member { title, prompt, .. } = MEMBERS[self.member];
        self.send(AgentUpdate::Prompt(prompt.to_owned()));
        self.send(AgentUpdate::Session(Fact::Title(title.to_owned())));
        self.send(AgentUpdate::Turn(TurnEvent::Began));
        self.todo(title, "in_progress");
        self.look_around(8, 2 * MINUTE);
        match self.member {
            BUILDER => {
                self.delegate("Find where prices are rounded", 9, MINUTE);
                self.edit(FILES[0], "let total = lines.map(round).sum();", "let total = round(lines.sum());");
                self.run_once_answered("cargo test --release", 7 * MINUTE, true);
                self.edit(FILES[1], "round(price * rate)", "price * rate");
                self.todo(title, "completed");
                self.say("The total now rounds once, at the end. All 48 tests pass.");
            }
            REVIEWER => {
                self.run("cargo clippy", 2 * MINUTE, Err("error: unused variable `discount` in src/cart.rs"));
                self.run_once_answered("cargo publish", 4 * MINUTE, false);
                self.read(FILES[0]);
                self.read(FILES[4]);
                self.say("The checkout is sound. Clippy has one finding: `discount` in `src/cart.rs` is never used.");
            }
            WRITER => {
                self.edit("docs/coupons.md", "To be written.", "A coupon takes a share off the whole cart.");
                self.todo(title, "completed");
                self.say("`docs/coupons.md` now covers how coupons stack, and when they expire.");
            }
            MIGRATOR => {
                self.edit(FILES[2], "created: String,", "created: Timestamp,");
                self.run("cargo test orders", 3 * MINUTE, Err("2 tests failed"));
                self.look_around(10, 2 * MINUTE);
            }
            _ => self.look_around(16, 2 * MINUTE),
        }
        self.spend();
        self.send(AgentUpdate::Turn(TurnEvent::Finished));
    }
}

fn diff(file: &str, old: &str, new: &str) -> Diff {
    Diff { path: file.to_owned(), old: Some(format!("{old}\n")), new: format!("{new}\n"), line: Some(42) }
}

/// Every member's last week, in order, ending just before `now`.
pub(super) fn past(folder: &str, now: Timestamp) -> Vec<Step> {
    let mut steps = Vec::new();
    for member in 0..MEMBERS.len() {
        let mut script = Script::new(member, folder, "past", now);
        for days in (1..7).rev().filter(|days| (days + member as i64) % 4 != 0) {
            script.now = now.shifted(-days * Timestamp::DAY - (180 + member as i64 * 25) * MINUTE);
            script.ordinary_day();
        }
        let earlier = script.steps.len();
        script.today();
        if member == WATCHED {
            script.send(AgentUpdate::Turn(TurnEvent::Began));
            script.begin("Bash", json!({"command": "cargo doc"}), CallState::Running, CallReport::default());
        }
        let shift = now.0 - script.now.0 - (1 + member as i64) * 20 * SECOND;
        for step in &mut script.steps[earlier..] {
            step.at = step.at.shifted(shift);
        }
        steps.append(&mut script.steps);
    }
    steps.sort_by_key(|step| step.at);
    steps
}

/// What a member does from the start of the demo.
pub(super) fn present(member: usize, folder: &str, run: &str) -> Vec<Step> {
    if member == WRITER {
        return Vec::new();
    }
    let mut script = Script::new(member, folder, run, Timestamp(0));
    script.send(AgentUpdate::Turn(TurnEvent::Began));
    match member {
        BUILDER => {
            script.now = Timestamp(200);
            script.run("cargo build --release", 25 * SECOND, Ok("Finished"));
            script.look_around(40, 12 * SECOND);
        }
        REVIEWER => {
            script.now = Timestamp(100);
            script.say(WELCOME);
            let change = diff(FILES[0], "let discount = code.value();", "let _ = code.value();");
            script.ask("Edit", json!({"file_path": FILES[0]}), vec![change]);
            script.ask("Bash", json!({"command": "cargo test --release"}), Vec::new());
            script.say("The review is done.");
        }
        _ => {
            for _ in 0..3 {
                script.run("sqlx migrate run", 20, Err("error: column \"created\" cannot be cast"));
            }
            return script.steps;
        }
    }
    script.send(AgentUpdate::Turn(TurnEvent::Finished));
    script.steps
}
