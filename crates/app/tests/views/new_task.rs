//! The dialog that hands out a task.

use autopilot_app::samples::SampleHub;
use autopilot_model::Launch;
use autopilot_protocol::client::{Reply, TaskReply, TaskRequest};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::session::Program;
use autopilot_protocol::task::{AgentChoice, RepositoryInfo, TaskOrder, Workplace};
use wgpui::Key;

use crate::tasks::{WIDE, Workspace};
use crate::{SECOND, hub_unreachable};

impl Workspace {
    fn begin_new_task(&mut self) {
        self.app.shortcut('e');
        let program = |(name, is_installed): (&str, _)| Program {
            name: name.to_owned(),
            command: name.to_owned(),
            is_installed,
        };
        let programs = [("claude", true), ("codex", true), ("gemini", false)].map(program);
        self.app.send(Reply::Programs(Ok(programs.into())).into());
        self.app.wait(SECOND);
    }

    /// Each order that was sent, with its idempotency key.
    fn orders(&mut self) -> Vec<(TaskOrder, String)> {
        let order = |request| {
            if let TaskRequest::Start { order, key, .. } = request { Some((*order, key)) } else { None }
        };
        self.task_requests().into_iter().filter_map(order).collect()
    }
}

fn choice(agent: &str, model: Option<&str>) -> AgentChoice {
    AgentChoice { agent: agent.to_owned(), model: model.map(str::to_owned) }
}

#[test]
fn a_key_a_prompt_and_enter_start_a_task_in_the_repository_on_screen_and_lead_to_it() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    workspace.app.type_text("Add a coupon");
    workspace.app.press(Key::Enter);
    workspace.app.press(Key::Enter);
    let order = TaskOrder {
        prompt: "Add a coupon".to_owned(),
        repository: "/work/shop".to_owned(),
        agents: vec![choice("claude", None)],
        ..TaskOrder::default()
    };
    assert_eq!(Vec::from_iter(workspace.orders().into_iter().map(|(order, _)| order)), [order]);

    let task = workspace.hub.start("Add a coupon", "claude");
    workspace.reply(TaskReply::Start(
        BackendId::Local,
        "Add a coupon".to_owned(),
        Ok(vec![workspace.hub.tasks[task].clone()]),
    ));
    assert_eq!(workspace.title(), "Add a coupon");
    workspace.begin_new_task();
    assert_eq!(workspace.app.ui.field_state().unwrap().value, "");
}

#[test]
fn one_prompt_goes_to_several_agents_with_their_models_from_a_chosen_base() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    let branches = vec!["release-2".to_owned(), "main".to_owned(), "release".to_owned()];
    let info =
        RepositoryInfo { branches, current_branch: Some("main".to_owned()), ..RepositoryInfo::default() };
    workspace.reply(TaskReply::Repository("/work/shop".to_owned(), Ok(info)));
    workspace.app.type_text("Add a coupon");
    assert!(!workspace.app.shows("gemini"), "it is not installed");
    workspace.app.click("codex");
    workspace.app.click("Model of codex: codex: default");
    let small = SettingChoice { value: "s".to_owned(), name: "Small".to_owned(), description: None };
    workspace.reply(TaskReply::Models("codex".to_owned(), Ok(vec![small])));
    workspace.app.click("Small");
    workspace.app.click("Base branch: main");
    workspace.app.type_text("release");
    workspace.app.press(Key::Enter);
    workspace.app.click("Start 2 tasks");

    let (order, _) = workspace.orders().remove(0);
    assert_eq!(order.agents, [choice("claude", None), choice("codex", Some("s"))]);
    assert_eq!(order.base.as_deref(), Some("release"));
    assert_eq!(order.workplace, Workplace::Worktree);
}

#[test]
fn a_failure_keeps_the_prompt_and_a_second_try_cannot_start_it_twice() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    workspace.app.type_text("Add a coupon");
    workspace.app.press(Key::Enter);
    let first = workspace.orders();
    workspace.reply(TaskReply::Start(BackendId::Local, "Add a coupon".to_owned(), Err(hub_unreachable())));
    assert!(workspace.app.shows("Cannot reach the hub."));
    workspace.app.press(Key::Enter);
    assert_eq!(workspace.orders(), first);

    workspace.reply(TaskReply::Start(BackendId::Local, "Add a coupon".to_owned(), Err(hub_unreachable())));
    workspace.app.type_text("!");
    workspace.app.press(Key::Enter);
    assert_ne!(workspace.orders()[0].1, first[0].1);
}

#[test]
fn the_prompt_outlasts_escape_and_a_restart() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    workspace.app.type_text("Add a coupon");
    workspace.app.click("Repository: shop");
    workspace.app.press(Key::Escape);
    assert!(workspace.app.shows("Start task"), "the first Escape closes only the list");
    workspace.app.press(Key::Escape);

    let launch = Launch { stored: workspace.stored(), ..Launch::default() };
    let mut workspace = Workspace::launch(SampleHub::busy(), launch, WIDE);
    workspace.begin_new_task();
    assert_eq!(workspace.app.ui.field_state().unwrap().value, "Add a coupon");
}

#[test]
fn the_checkout_is_asked_for_each_time() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    workspace.app.click("The checkout");
    workspace.app.press(Key::Escape);
    workspace.begin_new_task();
    workspace.app.type_text("Add a coupon");
    workspace.app.press(Key::Enter);
    assert_eq!(workspace.orders()[0].0.workplace, Workplace::Worktree);
}

#[test]
fn a_prompt_that_fails_after_another_has_taken_its_place_comes_back_beside_that() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    workspace.app.type_text("First");
    workspace.app.press(Key::Enter);
    workspace.app.press(Key::Escape);
    workspace.begin_new_task();
    workspace.app.shortcut('a');
    workspace.app.type_text("Second");
    workspace.reply(TaskReply::Start(BackendId::Local, "First".to_owned(), Err(hub_unreachable())));
    assert_eq!(workspace.app.ui.field_state().unwrap().value, "First\nSecond");
}

#[test]
fn with_no_agent_installed_the_dialog_gives_the_remedy_and_no_empty_choice() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.begin_new_task();
    assert!(workspace.app.shows("Agents"));

    let missing = Program { name: "claude".to_owned(), command: "claude".to_owned(), is_installed: false };
    workspace.app.send(Reply::Programs(Ok(vec![missing])).into());
    assert!(workspace.app.shows("autopilot doctor"));
    assert!(!workspace.app.shows("Agents"));
}
