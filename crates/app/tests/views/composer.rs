//! Mentions and images, in a conversation and in New task.

use std::sync::Arc;

use autopilot_app::Task;
use autopilot_app::samples::room_id;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::stores::pictures::Pixels;
use autopilot_model::{FileMessage, Message};
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{Reply, Request, RoomEvent, TaskRequest};
use autopilot_protocol::explore::RepoSuggestions;
use autopilot_protocol::files::{FileIndex, FileSource};
use autopilot_protocol::image::IMAGE_LIMIT;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::NewMessage;
use serde_json::json;
use wgpui::{Event, Image, Input, Key, KeyPress, Modifiers};

use crate::room::Team;
use crate::{App, SECOND, requests};

const FILES: [&str; 4] = ["README.md", "docs/read me.md", "src/cart.js", "src/chart.js"];
const PNG: &[u8] = b"\x89PNG and so on";

fn team(takes_images: bool) -> Team {
    Team::with_session(
        &json!({"origin": "local", "link": "live", "abilities": {"takes_images": takes_images}}),
    )
}

fn draft(app: &App) -> String {
    app.ui.field_state().unwrap().value
}

/// Answers the request for files, and gives whose were asked for.
fn list_files(app: &mut App, paths: &[&str]) -> FileSource {
    let source = |request| if let Request::Files(source, _) = request { Some(source) } else { None };
    let source = requests(app).into_iter().find_map(source).unwrap();
    let index =
        FileIndex::new(paths.len().to_string(), paths.iter().map(|path| (*path).to_owned()).collect(), false);
    app.send(Reply::Files(source.clone(), Ok(Some(Arc::new(index)))).into());
    source
}

fn drop_file(app: &mut App, name: &str, content: &[u8]) {
    app.input(Input::Event(Event::File(name.to_owned(), Ok(content.to_vec()))));
}

fn decode_as(app: &mut App, pixels: Result<Pixels, String>) {
    let number = |task| if let Task::Decode(decode) = task { Some(decode.number) } else { None };
    let number = app.ui.take_effects().into_iter().find_map(number).unwrap();
    app.send(Message::File(FileMessage::Decoded(number, pixels)));
}

fn sent(app: &mut App) -> Option<(String, NewMessage)> {
    let message =
        |request| if let Request::Send { key, message, .. } = request { Some((key, message)) } else { None };
    requests(app).into_iter().find_map(message)
}

#[test]
fn a_file_is_chosen_by_keys_or_by_a_click_and_enter_then_sends() {
    let app = &mut team(true).app;
    app.type_text("Fix @");
    list_files(app, &FILES);
    app.type_text("cart");
    app.press(Key::Down);
    app.press(Key::Enter);
    assert_eq!(draft(app), "Fix @src/chart.js ");
    app.type_text("and @readme");
    app.click("docs/read me.md");
    app.press(Key::Enter);
    assert_eq!(sent(app).unwrap().1.content, "Fix @src/chart.js and @\"docs/read me.md\" ");
}

#[test]
fn a_mention_in_the_middle_of_several_lines_takes_the_arrows_and_keeps_the_caret() {
    let app = &mut team(true).app;
    app.type_text("First");
    app.press(KeyPress { key: Key::Enter, modifiers: Modifiers { shift: true, ..Modifiers::default() } });
    app.type_text("end");
    app.press(Key::Home);
    app.type_text("@src");
    list_files(app, &FILES);
    app.press(Key::Up);
    app.press(Key::Tab);
    app.type_text("then ");
    assert_eq!(draft(app), "First\n@src/chart.js then end");
}

#[test]
fn escape_leaves_a_mention_as_typed_and_the_next_one_sees_a_new_file() {
    let app = &mut team(true).app;
    app.type_text("@c");
    list_files(app, &FILES);
    app.press(Key::Escape);
    app.type_text("a");
    assert!(!app.shows("src/cart.js"));
    app.type_text(" @new");
    assert!(app.shows("No file has these letters."));
    list_files(app, &["src/new.js"]);
    assert!(app.shows("src/new.js"));
}

#[test]
fn a_folder_that_the_hub_cannot_see_is_said_and_the_typed_path_is_sent() {
    let app = &mut team(true).app;
    app.type_text("@a.js");
    let error = ApiError::new(ErrorKind::Refused, "The hub cannot see this agent's folder.");
    app.send(Reply::Files(FileSource::Agent(room_id(), "bot".to_owned()), Err(error)).into());
    assert!(app.shows("The hub cannot see this agent's folder."));
    app.press(Key::Enter);
    assert_eq!(sent(app).unwrap().1.content, "@a.js");
}

#[test]
fn images_are_attached_removed_and_sent_and_come_back_if_they_are_refused() {
    let app = &mut team(true).app;
    drop_file(app, "one.png", PNG);
    drop_file(app, "two.gif", b"GIF89a");
    app.click("Remove one.png");
    app.click("Send");
    let (key, message) = sent(app).unwrap();
    assert_eq!(json!(message.images), json!([{"mime_type": "image/gif", "data": "R0lGODlh"}]));
    assert!(!app.shows("Remove two.gif"));
    assert!(app.shows("Open image 1 of 1"));

    app.send(Reply::Sent(key, Err(ApiError::new(ErrorKind::Refused, "No."))).into());
    assert!(app.shows("Remove image 1"));
}

#[test]
fn a_file_that_cannot_go_gets_its_cause_and_the_text_stays() {
    let huge = [PNG, &vec![0; IMAGE_LIMIT]].concat();
    for (takes_images, content, cause) in [
        (true, &*huge, "larger than 5 MiB"),
        (true, b"<svg/>", "is not a PNG, JPEG, GIF or WebP image"),
        (false, PNG, "takes only text"),
    ] {
        let app = &mut team(takes_images).app;
        app.type_text("Look");
        drop_file(app, "shot.png", content);
        assert!(app.shows(cause), "{cause}");
        assert_eq!(draft(app), "Look");
    }
}

#[test]
fn a_damaged_image_is_taken_out_again() {
    let app = &mut team(true).app;
    drop_file(app, "shot.png", PNG);
    decode_as(app, Err("it is damaged".to_owned()));
    assert!(app.shows("Cannot attach \"shot.png\": it is damaged."));
    assert!(!app.shows("Remove shot.png"));
}

#[test]
fn only_a_recording_leaves_the_conversation_when_it_is_dropped() {
    let app = &mut Team::wide().app;
    drop_file(app, "shot.png", PNG);
    assert!(app.ui.app().model.stores.toast.as_ref().unwrap().text.contains("Open a task"));
    assert_eq!(app.ui.app().model.screens.current().kind(), ScreenKind::Room);
    let app = &mut team(true).app;
    drop_file(app, "session.jsonl", b"{}");
    assert_eq!(app.ui.app().model.screens.current().kind(), ScreenKind::Replay);
}

#[test]
fn a_stored_image_is_fetched_once_and_opens_large() {
    let mut team = team(true);
    let images = json!([{"id": "7-0", "mime_type": "image/png"}]);
    team.record(json!({"type": "message", "id": "m", "room_id": "r", "sender": "bot", "sender_type": "agent", "content": "", "images": images}));
    team.receive(RoomEvent::Remark(None));
    let app = &mut team.app;
    let number = |request| if let Request::Image(number, ..) = request { Some(number) } else { None };
    let [number] = requests(app).into_iter().filter_map(number).collect::<Vec<_>>()[..] else {
        panic!("it is asked for once")
    };
    app.send(Reply::Image(number, Ok(PNG.into())).into());
    decode_as(app, Ok(Pixels::new(Image::from_rgba(2, 1, vec![0; 8]).unwrap())));
    let tile = app.bounds_of("Open image 1 of 1");
    assert_eq!(tile.width, 2.0 * tile.height);

    app.click("Open image 1 of 1");
    assert!(app.shows("Loading…"));
    assert!(matches!(requests(app)[..], [Request::Image(..)]));
}

#[test]
fn a_new_task_takes_mentions_of_its_repository_and_images() {
    let app = &mut Team::wide().app;
    app.send(Command::NewTask.into());
    let current = Some(Target::Folder("/shop".to_owned()));
    app.send(Reply::RepoSuggestions(Ok(RepoSuggestions { current, recent: Vec::new() })).into());
    app.wait(SECOND);
    app.type_text("Fix @cart");
    assert_eq!(list_files(app, &FILES), FileSource::Folder("/shop".to_owned()));
    app.press(Key::Enter);
    drop_file(app, "shot.png", PNG);
    app.press(Key::Enter);
    let order = |request| {
        if let Request::Task(TaskRequest::Start { order, .. }) = request { Some(order) } else { None }
    };
    let order = requests(app).into_iter().find_map(order).unwrap();
    assert_eq!((order.prompt.as_str(), order.images.len()), ("Fix @src/cart.js ", 1));
}
