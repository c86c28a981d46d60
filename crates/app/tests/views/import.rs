//! Offering an import, following it, and the settings for what is stored.

use autopilot_app::samples::SampleHub;
use autopilot_app::samples::history::{flawed_run, offer, reply, run, storage};
use autopilot_protocol::access::{Role, User};
use autopilot_protocol::client::{HistoryReply, HistoryRequest, Reply};
use autopilot_protocol::import::{ImportOffer, ImportState};
use autopilot_protocol::storage::Retention;

use crate::tasks::{PHONE, WIDE, Workspace};
use crate::{SECOND, history_requests};

#[test]
fn an_import_is_offered_with_its_size_and_followed_from_any_screen() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::default(), WIDE);
    assert_eq!(history_requests(&mut app), [HistoryRequest::ImportOffer]);
    app.send(reply(HistoryReply::ImportOffer(Ok(offer()))));
    assert!(app.shows("1,000 sessions, 486 MB"));
    assert!(app.shows("Claude Code: 812, 401 MB  ·  Codex: 188, 85 MB"));

    app.click("Import past sessions");
    app.send(reply(HistoryReply::StartImport(Ok(run(ImportState::Running, 0)))));
    app.click("Inbox");
    app.send(reply(HistoryReply::ImportRun(Ok(Some(run(ImportState::Running, 412))))));
    assert!(app.shows("Importing: 412 of 1,000 sessions"));
    assert!(app.shows("Import, 41% done"));
    let polls = [HistoryRequest::StartImport, HistoryRequest::ImportRun, HistoryRequest::ImportRun];
    assert_eq!(history_requests(&mut app), polls);

    app.send(reply(HistoryReply::ImportRun(Ok(Some(flawed_run())))));
    assert_eq!(history_requests(&mut app), []);
    assert!(app.shows("Imported 999 sessions. Skipped 3 damaged or unknown lines. Could not read 1 file."));
    app.click("Details");
    assert!(app.shows("41f336fd.jsonl"));
    assert!(app.shows("Permission denied"));
}

#[test]
fn a_page_picks_a_run_up_without_walking_the_disk_and_can_stop_it() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), PHONE);
    app.send(Reply::User(User::default()).into());
    assert_eq!(history_requests(&mut app), [HistoryRequest::ImportRun]);
    app.send(reply(HistoryReply::ImportRun(Ok(Some(run(ImportState::Running, 5))))));

    app.click("Stop importing");
    assert!(history_requests(&mut app).contains(&HistoryRequest::StopImport));
    app.send(reply(HistoryReply::ImportRun(Ok(Some(run(ImportState::Stopped, 7))))));
    assert!(app.shows("Stopped after importing 7 sessions."));
    app.click("Dismiss the import");
    assert!(!app.shows("Stopped after"));
}

#[test]
fn an_old_run_is_no_news_but_one_that_a_restart_cut_off_is() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    app.send(reply(HistoryReply::ImportRun(Ok(Some(flawed_run())))));
    assert!(!app.shows("Imported 999"));
    app.send(reply(HistoryReply::ImportRun(Ok(Some(run(ImportState::Running, 5))))));
    app.send(reply(HistoryReply::ImportRun(Ok(None))));
    assert!(app.shows("The hub restarted during the import"));
}

#[test]
fn a_viewer_asks_nothing_about_imports() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    app.send(Reply::User(User { role: Some(Role::Viewer), ..User::default() }).into());
    assert_eq!(history_requests(&mut app), []);
}

#[test]
fn retention_asks_first_with_a_fresh_count_and_following_can_be_stopped() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.run("Storage and retention");
    let app = &mut workspace.app;
    app.send(reply(HistoryReply::Storage(Ok(storage()))));
    app.send(reply(HistoryReply::ImportOffer(Ok(ImportOffer { is_following: true, ..offer() }))));
    assert!(app.shows("1,042 in 12 rooms, 999 of them imported"));
    assert!(app.shows("autopilot backup FILE"));
    app.ui.take_effects();

    app.click("Keep tasks: 90 days");
    assert_eq!(history_requests(app), [HistoryRequest::Storage]);
    assert!(!app.shows("Delete 412 tasks"));
    app.send(reply(HistoryReply::Storage(Ok(storage()))));
    app.wait(SECOND);
    app.click("Delete 412 tasks");
    assert_eq!(history_requests(app), [HistoryRequest::SetRetention(Retention { task_days: Some(90) })]);

    app.click("Stop following");
    assert_eq!(history_requests(app), [HistoryRequest::StopImport]);
}
