//! Tasks that were imported, and agents that have long ended.

use autopilot_app::Task;
use autopilot_app::samples::{SampleHub, room_id};
use autopilot_model::{Action, Message, Opening, Timer};
use autopilot_protocol::client::{LobbyEvent, Reply, Request, RoomEvent, TaskRequest};
use autopilot_protocol::ids::{BackendId, Seq};
use autopilot_protocol::import::ImportedThread;
use autopilot_protocol::room::{Page, Room};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::{TaskId, TaskPage};
use wgpui::Key;

use crate::tasks::{WIDE, Workspace};
use crate::{App, SECOND, launch, requests};

fn pages_asked_for(app: &mut App) -> Vec<u64> {
    let before = |request| if let Request::OlderOfTask(.., Seq(seq)) = request { Some(seq) } else { None };
    requests(app).into_iter().filter_map(before).collect()
}

fn lobby(event: LobbyEvent) -> Message {
    Reply::Lobby(BackendId::Local, event).into()
}

/// An imported task on screen, beside live ones whose records have the same numbers.
fn open_imported() -> (Workspace, usize) {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let Workspace { app, hub } = &mut workspace;
    let task = hub.import("Bread", &["Leave the rye alone."]);
    app.send(hub.task_updated(task));
    app.send(Action::OpenTask(hub.key(task)).into());
    assert_eq!(pages_asked_for(app), [(1 << 53) - 1]);
    app.send(hub.imported_page(task, None, usize::MAX));
    (workspace, task)
}

#[test]
fn an_imported_task_says_what_it_is_and_takes_a_message() {
    let (Workspace { mut app, .. }, _) = open_imported();
    assert!(app.shows("Leave the rye alone."));
    assert!(app.shows("Task Bread, claude, imported"));
    assert!(app.shows("$0.42 at list prices"));
    assert!(app.shows("Continue here"));
    assert!(!requests(&mut app).iter().any(|request| matches!(request, Request::Fleet(_))));

    app.wait(SECOND);
    app.type_text("Go on");
    app.press(Key::Enter);
    let recipient = requests(&mut app).into_iter().find_map(|request| match request {
        Request::Send { message, .. } => message.to,
        _ => None,
    });
    assert_eq!(recipient.as_deref(), Some("claude-4"));

    app.shortcut('g');
    assert!(app.shows("This task has no checkpoints"));
}

#[test]
fn a_new_revision_replaces_the_thread_once_it_has_come() {
    let (Workspace { mut app, .. }, task) = open_imported();
    let mut rewritten = SampleHub::busy();
    rewritten.import("Bread", &["Use spelt."]);
    for revision in [2, 3] {
        rewritten.tasks[task].imported = Some(ImportedThread { revision, is_whole_task: true });
        app.send(rewritten.task_updated(task));
    }
    assert_eq!(pages_asked_for(&mut app).len(), 1);
    assert!(app.shows("Leave the rye alone."));

    app.send(rewritten.imported_page(task, None, usize::MAX));
    assert!(app.shows("Use spelt."));
    assert!(!app.shows("Leave the rye alone."));
    assert_eq!(pages_asked_for(&mut app).len(), 1, "that page may have been read before revision 3");
}

#[test]
fn a_burst_of_imported_tasks_is_quiet_and_only_the_latest_are_kept() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    let waiting = workspace.model().stores.inbox.items().len();
    let Workspace { app, hub } = &mut workspace;
    let first = hub.import("Session", &[]);
    app.ui.take_effects();
    for number in 0..10_000 {
        let mut task = hub.tasks[first].clone();
        task.id = TaskId::new(format!("imported-{number}"));
        task.agent_name = format!("imported-{number}");
        task.title = Some(format!("Session {number}."));
        task.created_at = task.created_at.map(|at| at.shifted(-number));
        app.ui.send(lobby(LobbyEvent::TaskChanged(Box::new(task))), app.now);
    }
    let effects = app.ui.take_effects();
    assert!(effects.len() <= 2, "{effects:?}");
    assert!(!effects.iter().any(|effect| matches!(effect, Task::Store(..))));

    app.send(Timer::FollowHistory.into());
    assert!(app.shows("Session 0."));
    assert!(!app.shows("Session 3."));
    app.click("Earlier");
    assert!(requests(app).contains(&Request::Task(TaskRequest::Earlier(room_id(), None))));
    assert!(workspace.model().stores.tasks.iter().count() <= 500);
    assert_eq!(workspace.model().stores.inbox.items().len(), waiting);
}

#[test]
fn a_long_ended_task_gets_its_state_from_its_own_page() {
    let mut hub = SampleHub::default();
    let old = hub.start("Old", "claude");
    hub.end(old);
    let own = hub.records.clone();
    hub.start("New", "codex");
    let mut app = launch(Opening::Resume, WIDE);
    let older = own.len() as u64 + 1;
    let page = Page { older: Some(older), last_seq: hub.records.len() as u64, ..Page::default() };
    for message in [
        hub.lobby(),
        vec![Action::OpenTask(hub.key(old)).into(), Reply::Room(room_id(), RoomEvent::Latest(page)).into()],
    ]
    .concat()
    {
        app.send(message);
    }
    assert_eq!(pages_asked_for(&mut app), [older]);

    let page = TaskPage { items: own, older: None, newer: None };
    app.send(
        Reply::Room(room_id(), RoomEvent::OlderOfTask(hub.tasks[old].id.clone(), Seq(older), Ok(page)))
            .into(),
    );
    assert!(app.shows("This agent has ended."));
}

#[test]
fn finished_work_stays_in_the_inbox_after_the_lobby_has_dropped_its_agent() {
    let mut hub = SampleHub::default();
    let tasks: Vec<_> = (0..60).map(|number| hub.start(&format!("Job {number}"), "claude")).collect();
    let Workspace { mut app, mut hub } = Workspace::open(hub, WIDE);
    app.click("Timeline");
    let inbox = |app: &App| app.ui.app().model.stores.inbox.items().len();
    for task in tasks {
        hub.set_status(task, Status::Idle);
        hub.end(task);
        app.send(lobby(LobbyEvent::Changed(hub.summary_of(task))));
    }
    let bare = Room { agents: Default::default(), ..hub.summary_of(0) };
    app.send(lobby(LobbyEvent::Changed(bare)));
    assert_eq!(inbox(&app), 50);

    app.send(lobby(LobbyEvent::TaskDeleted(hub.tasks[59].id.clone())));
    hub.tasks[58].archived_at = hub.tasks[58].created_at;
    app.send(hub.task_updated(58));
    assert_eq!(inbox(&app), 48);
    assert_eq!(app.ui.app().model.stores.rooms.get(&room_id()).unwrap().agents.len(), 48);
}
