//! The task list and a task's screen.

use std::collections::BTreeMap;

use autopilot_app::samples::{START, SampleHub, room_id};
use autopilot_app::{Autopilot, Task};
use autopilot_model::screens::ScreenKind;
use autopilot_model::sidebar::task_list::Row;
use autopilot_model::{Launch, Message, Model, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{LobbyEvent, Reply, Request, RoomEvent, TaskChange, TaskReply, TaskRequest};
use autopilot_protocol::ids::{BackendId, Seq};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::{Discard, Removal, TaskPage, Worktree};
use kittest::Queryable;
use wgpui::harness::Harness;
use wgpui::{Environment, Input, Key, Point, Role, Size};

use crate::{App, SECOND, requests};

pub(crate) const WIDE: Size = Size::new(1440.0, 900.0);
pub(crate) const PHONE: Size = Size::new(390.0, 844.0);

pub(crate) struct Workspace {
    pub app: App,
    pub hub: SampleHub,
}

impl Workspace {
    pub(crate) fn open(hub: SampleHub, viewport: Size) -> Self {
        Self::launch(hub, Launch::default(), viewport)
    }

    pub(crate) fn launch(hub: SampleHub, launch: Launch, viewport: Size) -> Self {
        let app = Harness::new(Autopilot::start(launch, Environment::new(viewport), START), START);
        let mut workspace = Self { app, hub };
        workspace.sync();
        workspace
    }

    /// Tells the client all that the hub has now.
    pub(crate) fn sync(&mut self) {
        self.receive([self.hub.lobby(), self.hub.room(usize::MAX)].concat());
    }

    pub(crate) fn receive(&mut self, messages: Vec<Message>) {
        for message in messages {
            self.app.send(message);
        }
    }

    pub(crate) fn reply(&mut self, reply: TaskReply) {
        self.app.send(Reply::Task(reply).into());
        self.app.wait(SECOND);
    }

    pub(crate) fn task_requests(&mut self) -> Vec<TaskRequest> {
        let of_task = |request| if let Request::Task(request) = request { Some(request) } else { None };
        requests(&mut self.app).into_iter().filter_map(of_task).collect()
    }

    pub(crate) fn stored(&mut self) -> Vec<(String, String)> {
        let change = |task| if let Task::Store(key, value) = task { Some((key, value)) } else { None };
        let latest: BTreeMap<_, _> = self.app.ui.take_effects().into_iter().filter_map(change).collect();
        latest.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    pub(crate) fn model(&self) -> &Model {
        &self.app.ui.app().model
    }

    pub(crate) fn title(&self) -> String {
        self.model().title().unwrap_or_default()
    }

    fn listed(&self) -> Vec<&str> {
        let model = self.model();
        model.sidebar.list.tasks().map(|key| model.stores.tasks.get(key).unwrap().name()).collect()
    }

    /// For a label that the dialog's title holds too.
    pub(crate) fn press_button(&mut self, label: &str) {
        let button = self.app.root().get_by_role_and_label(Role::Button, label).bounds();
        self.app.click_at(button.center());
    }

    pub(crate) fn run(&mut self, command: &str) {
        self.app.shortcut('k');
        self.app.type_text(command);
        self.app.press(Key::Enter);
        self.app.wait(SECOND);
    }
}

#[test]
fn what_needs_the_user_is_listed_first_and_what_is_over_is_folded_away() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    assert_eq!(workspace.title(), "Fix rounding in the cart", "it opens on the newest task");
    assert_eq!(workspace.listed(), ["Tax table", "Fix rounding in the cart", "Rename the flag"]);
    assert!(workspace.app.shows("Task Tax table, codex, waiting for you, psql -f tax.sql"));
    assert!(workspace.app.shows("Task Rename the flag, gemini, idle, unread"));

    workspace.app.click("1 earlier");
    workspace.app.click("Task Update the changelog, claude, ended");
    assert_eq!(workspace.title(), "Update the changelog");
}

#[test]
fn an_ended_task_stays_listed_while_it_has_a_worktree() {
    let mut hub = SampleHub::busy();
    hub.tasks[0].worktree = Some(Worktree { base: "main".to_owned(), port: None });
    let mut workspace = Workspace::open(hub, WIDE);
    assert!(workspace.listed().contains(&"Update the changelog"));

    workspace.hub.tasks[0].archived_at = Some(Timestamp(START.0));
    workspace.sync();
    assert!(!workspace.listed().contains(&"Update the changelog"));
}

#[test]
fn no_row_moves_under_the_pointer_whatever_happens() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.app.input(Input::PointerMoved(Point::new(100.0, 400.0)));
    for _ in 0..40 {
        let before = workspace.model().sidebar.list.rows().to_vec();
        let hub = &mut workspace.hub;
        let task = random.usize(..hub.tasks.len());
        match random.u8(..4) {
            0 => _ = hub.start("Another", "codex"),
            1 => _ = hub.ask(task, "ls"),
            2 => hub.end(task),
            _ => hub.set_status(task, Status::Idle),
        }
        workspace.sync();
        assert!(workspace.model().sidebar.list.rows().starts_with(&before));
    }
    assert!(workspace.listed().contains(&"Another"), "a new task shows all the same");

    workspace.app.input(Input::PointerMoved(Point::new(800.0, 400.0)));
    assert!(!workspace.model().sidebar.list.rows().contains(&Row::Newcomers));
}

#[test]
fn keys_go_round_the_tasks_from_the_composer_and_each_keeps_its_draft() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.app.type_text("Half up");
    workspace.app.shortcut(']');
    assert_eq!(workspace.title(), "Rename the flag");
    assert_eq!(workspace.app.ui.field_state().unwrap().value, "");
    workspace.app.shortcut(']');
    assert_eq!(workspace.title(), "Tax table");
    workspace.app.shortcut('[');
    workspace.app.shortcut('[');
    assert_eq!(workspace.app.ui.field_state().unwrap().value, "Half up");
}

#[test]
fn one_key_goes_through_all_that_need_the_user_even_if_none_is_answered() {
    let mut hub = SampleHub::default();
    for title in ["First", "Second", "Third"] {
        let task = hub.start(title, "claude");
        hub.ask(task, "ls");
    }
    hub.start("Busy", "claude");
    let mut workspace = Workspace::open(hub, WIDE);
    let visit = |_| {
        workspace.app.shortcut('j');
        workspace.title()
    };
    assert_eq!([(); 4].map(visit), ["First", "Second", "Third", "First"]);
}

#[test]
fn the_palette_finds_a_task_by_its_branch_and_asks_the_hub_for_those_that_it_lacks() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.run("tax-tab");
    assert_eq!(workspace.title(), "Tax table");
    assert_eq!(workspace.task_requests(), [], "the hub has listed them all");

    let old = workspace.hub.tasks.remove(0);
    let event = LobbyEvent::Tasks { tasks: workspace.hub.tasks.clone(), is_complete: false };
    workspace.app.send(Reply::Lobby(BackendId::Local, event).into());
    workspace.app.shortcut('k');
    workspace.app.type_text("the changelog");
    assert_eq!(
        workspace.task_requests().pop(),
        Some(TaskRequest::Search(BackendId::Local, "changelog".to_owned()))
    );
    workspace.reply(TaskReply::Search(BackendId::Local, vec![old]));
    workspace.app.press(Key::Enter);
    assert_eq!(workspace.title(), "Update the changelog");
}

#[test]
fn an_old_task_reads_its_own_records_and_those_of_its_earlier_agent() {
    let mut hub = SampleHub::default();
    let before_resuming = hub.start("Old", "claude");
    hub.say(before_resuming, "Said long ago");
    let old_records = hub.records.clone();
    let old = hub.start("Old", "claude");
    let busy = hub.start("Busy", "codex");
    hub.say(busy, "Noise");
    hub.tasks[old].earlier_names = vec![hub.tasks[before_resuming].agent_name.clone()];
    let id = hub.tasks[old].id.clone();
    hub.tasks.remove(before_resuming);

    let mut app = crate::launch(Opening::Address(format!("/task/{id}")), WIDE);
    for message in [hub.lobby(), hub.room(2)].concat() {
        app.send(message);
    }
    let asked = requests(&mut app);
    assert!(asked.contains(&Request::OlderOfTask(room_id(), id.clone(), Seq(hub.records.len() as u64 - 1))));
    assert!(!asked.iter().any(|request| matches!(request, Request::Older(..))));
    let page = TaskPage { items: old_records, older: None, newer: None };
    app.send(
        Reply::Room(room_id(), RoomEvent::OlderOfTask(id, Seq(hub.records.len() as u64 - 1), Ok(page)))
            .into(),
    );
    assert!(app.shows("Said long ago"));
    assert!(!app.shows("Noise"));
}

#[test]
fn archiving_names_the_ignored_files_first_and_then_moves_on() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let key = workspace.hub.key(3);
    workspace.app.click("Archive");
    assert_eq!(workspace.task_requests(), [TaskRequest::Removal(key.clone())]);
    let removal = Removal { ignored: vec![".env".to_owned()], ..Removal::default() };
    workspace.reply(TaskReply::Removal(key.clone(), Ok(removal.clone())));
    assert!(workspace.app.shows(".env"));
    assert_eq!(workspace.task_requests(), []);

    workspace.press_button("Archive");
    let change = TaskChange::Archive(removal);
    assert_eq!(workspace.task_requests(), [TaskRequest::Change(key.clone(), change.clone())]);
    let mut archived = workspace.hub.tasks[3].clone();
    archived.archived_at = Some(Timestamp(START.0));
    workspace.reply(TaskReply::Change(key, change, Ok(Some(Box::new(archived)))));
    assert_eq!(workspace.title(), "Rename the flag");
    assert!(workspace.app.shows("2 earlier"));
}

#[test]
fn archiving_asks_nothing_if_it_loses_nothing() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let key = workspace.hub.key(1);
    workspace.app.shortcut(']');
    workspace.run("archive this");
    let removal = Removal { uncommitted_files: 2, ..Removal::default() };
    workspace.reply(TaskReply::Removal(key.clone(), Ok(removal.clone())));
    let change = TaskChange::Archive(removal.clone());
    assert_eq!(workspace.task_requests().pop(), Some(TaskRequest::Change(key.clone(), change.clone())));

    workspace.reply(TaskReply::Change(key.clone(), change, Err(refusal("The disk is full."))));
    workspace.reply(TaskReply::Removal(key.clone(), Ok(removal)));
    assert_eq!(workspace.task_requests(), [TaskRequest::Removal(key)]);
    assert!(workspace.app.shows("The disk is full."));
}

#[test]
fn deleting_discards_only_the_work_that_the_user_was_told_of() {
    for (unmerged_commits, button) in [(0, "Delete"), (2, "Delete, and lose that work")] {
        let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
        let key = workspace.hub.key(3);
        workspace.run("delete this");
        let removal = Removal { unmerged_commits, ..Removal::default() };
        workspace.reply(TaskReply::Removal(key.clone(), Ok(removal.clone())));
        assert_eq!(workspace.task_requests(), [TaskRequest::Removal(key.clone())]);
        workspace.press_button(button);
        let change = TaskChange::Delete(Discard::Shown(removal));
        assert_eq!(workspace.task_requests(), [TaskRequest::Change(key, change)]);
    }
}

fn refusal(message: &str) -> ApiError {
    ApiError::new(ErrorKind::Refused, message)
}

#[test]
fn a_deletion_that_is_refused_shows_what_is_at_stake_by_then() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let key = workspace.hub.key(3);
    workspace.run("delete this");
    workspace.reply(TaskReply::Removal(key.clone(), Ok(Removal::default())));
    assert!(workspace.app.shows("Its agent has not finished its turn."));
    workspace.press_button("Delete");
    workspace.task_requests();

    let change = TaskChange::Delete(Discard::Shown(Removal::default()));
    workspace.reply(TaskReply::Change(key.clone(), change, Err(refusal("Nothing was removed."))));
    assert_eq!(workspace.task_requests(), [TaskRequest::Removal(key.clone())]);
    let removal = Removal { unmerged_commits: 2, uncommitted_files: 1, ..Removal::default() };
    workspace.reply(TaskReply::Removal(key.clone(), Ok(removal.clone())));

    assert!(workspace.app.shows(
        "It has 2 unmerged commits and 1 uncommitted file, which nothing else has. Archiving would keep that work."
    ));
    workspace.press_button("Delete, and lose that work");
    let change = TaskChange::Delete(Discard::Shown(removal));
    assert_eq!(workspace.task_requests(), [TaskRequest::Change(key, change)]);
}

#[test]
fn a_task_that_cannot_be_looked_at_can_still_be_deleted() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let key = workspace.hub.key(3);
    workspace.run("delete this");
    assert!(!workspace.app.shows("Delete whatever it holds"));
    workspace.reply(TaskReply::Removal(key.clone(), Err(refusal("Its repository is gone."))));
    workspace.task_requests();

    workspace.press_button("Delete whatever it holds");

    let change = TaskChange::Delete(Discard::Everything);
    assert_eq!(workspace.task_requests(), [TaskRequest::Change(key, change)]);
}

#[test]
fn a_task_is_renamed_from_its_rows_menu() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace
        .app
        .right_click_at(workspace.app.bounds_of("Task Rename the flag, gemini, idle, unread").center());
    workspace.app.click("Rename");
    workspace.app.type_text(" again");
    workspace.app.press(Key::Enter);
    let change = TaskChange::Rename("Rename the flag again".to_owned());
    assert_eq!(workspace.task_requests(), [TaskRequest::Change(workspace.hub.key(1), change)]);
}

#[test]
fn a_phone_opens_on_the_task_list_and_back_goes_up_to_it() {
    for opening in [Opening::Resume, Opening::Room("r".to_owned())] {
        let mut workspace =
            Workspace::launch(SampleHub::busy(), Launch { opening, ..Launch::default() }, PHONE);
        assert_eq!(workspace.model().screens.current().kind(), ScreenKind::Tasks);
        workspace.app.click("Task Tax table, codex, waiting for you, psql -f tax.sql");
        workspace.sync();
        assert!(workspace.app.shows("Allow once"));
        workspace.app.click("Back to tasks, 2 new");
        assert_eq!(workspace.model().screens.current().kind(), ScreenKind::Tasks);
    }
}

#[test]
fn the_next_start_opens_on_the_last_task_with_the_panes_as_they_were() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.app.shortcut('[');
    workspace.app.click("Cost");
    workspace.app.shortcut('b');
    let launch = Launch { stored: workspace.stored(), ..Launch::default() };

    let mut workspace = Workspace::launch(SampleHub::busy(), launch, WIDE);
    assert_eq!(workspace.title(), "Tax table");
    assert!(!workspace.app.shows("New task"));
    workspace.app.shortcut('b');
    assert!(workspace.app.shows("New task"));
}

#[test]
fn in_a_room_an_agent_that_waits_leads_to_its_own_request() {
    let mut hub = SampleHub::busy();
    hub.ask(3, "rm -r build");
    let launch = Launch { opening: Opening::Room("r".to_owned()), ..Launch::default() };
    let mut workspace = Workspace::launch(hub, launch, WIDE);
    assert!(
        workspace.app.ui.scene().texts().filter(|text| text.paragraph.content() == "Tax table").count() > 1,
        "the channel names its task too"
    );
    workspace.app.click("codex-2: waiting for you");
    assert_eq!(workspace.title(), "Tax table");
    assert!(!workspace.model().stores.rooms.visible()[0].includes("claude-3"));
}

#[test]
fn the_overlay_never_takes_a_worktrees_agent_for_the_checkouts_own() {
    let workspace = Workspace::open(SampleHub::busy(), WIDE);
    let agent_in =
        |folder: &str| workspace.model().stores.rooms.connected_agent(&Target::Folder(folder.to_owned()));
    assert_eq!(agent_in("/work/shop"), None);
    assert_eq!(agent_in("/work/trees/2"), Some("codex-2"));
}

#[test]
fn a_task_that_is_deleted_elsewhere_hands_no_typing_to_another() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let key = workspace.hub.key(3);
    workspace.app.send(Reply::Lobby(BackendId::Local, LobbyEvent::TaskDeleted(key.id.clone())).into());
    assert!(workspace.app.ui.field_state().is_none());
    workspace.reply(TaskReply::Get(key, Err(ApiError::new(ErrorKind::NotFound, "task not found"))));
    assert!(workspace.app.shows("This task is gone"));
}
