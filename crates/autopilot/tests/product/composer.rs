//! Mentions and images, from the composer to a real agent and back.

use std::fs;
use std::path::PathBuf;

use autopilot_model::composer::{ComposerId, ComposerMessage, FileMenu};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::{FileMessage, Message};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::image::IMAGE_LIMIT;
use autopilot_protocol::queue::QueueAction;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Link;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};
use wgpui::Color;

use crate::support::agents::{Model, Program, Tui, call, hang, read, say};
use crate::support::browser::ENTER;
use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, answer};
use crate::support::picture::{from_png, has_color};
use crate::support::{User, eventually, graphics_turn};

/// WebDriver's codes for these keys.
const SHIFT: &str = "\u{e008}";
const UP: &str = "\u{e013}";

fn picture() -> Vec<u8> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 16, 16).write_header().unwrap().write_image_data(&[90; 256]).unwrap();
    file
}

fn fetch(api: &Api, room: &str, id: &str) -> (u16, Vec<u8>) {
    let response = api.request(Method::GET, &format!("/api/rooms/{room}/images/{id}")).send().unwrap();
    (response.status().as_u16(), response.bytes().unwrap().to_vec())
}

/// The ids of the images in the open thread.
fn image_ids(client: &Headless) -> Vec<String> {
    let entries = client.open_conversation().into_iter().flat_map(|open| open.thread.entries());
    entries
        .flat_map(|entry| entry.images())
        .filter(|image| image.data.is_none())
        .map(|image| image.id.clone())
        .collect()
}

struct Shop {
    client: Headless,
    hub: Hub,
    user: User,
    folder: PathBuf,
    model: Model,
}

impl Shop {
    fn start(program: Program) -> Self {
        let model = Model::start();
        let user = model.user_of(program);
        let folder = user.repository("my shop", &[("logo.png", &picture())]);
        let hub = Hub::start(&user);
        let mut client = Headless::start(&hub, None, Vec::new());
        client.start_agent_in(&folder, AgentLaunch::Program(program.name().to_owned()));
        client.until("it is ready", |client| client.session().link == Link::Live);
        client.until_status(program.name(), Status::Idle);
        Self { client, hub, user, folder, model }
    }

    fn room(&self) -> String {
        self.client.room().id.to_string()
    }

    fn paste_picture(&mut self) {
        self.client.send(Message::File(FileMessage::Dropped("image.png".to_owned(), Ok(picture().into()))));
    }
}

#[test]
fn a_new_file_with_spaces_and_a_pasted_image_reach_the_agent_and_outlast_a_restart() {
    let mut shop = Shop::start(Program::Claude);
    fs::write(shop.folder.join("just made.txt"), "Fresh").unwrap();
    shop.model.script("Compare", [vec![say("They differ.")]]);
    shop.client.in_conversation(ConversationMessage::DraftChanged("Compare @jus".to_owned()));
    let composer = ComposerId::Conversation(shop.client.conversation().id.clone());
    shop.client.until("the file is offered", |client| {
        let menu = client.model.stores.composers.file_menu(&composer, "Compare @jus");
        matches!(menu, Some(FileMenu::Offers { paths, .. }) if paths == ["just made.txt"])
    });
    let choose = ComposerMessage::ChooseFile("just made.txt".to_owned());
    shop.client.in_conversation(ConversationMessage::Composer(choose));
    shop.paste_picture();
    let reopened = Headless::start(&shop.hub, None, shop.client.stored.clone());
    assert!(reopened.model.stores.composers.has_images(&composer), "a draft keeps its image");
    shop.client.in_conversation(ConversationMessage::Send);
    shop.client.until_shown("They differ.");
    let encoded = BASE64_STANDARD.encode(picture());
    assert!(
        shop.client.stored.iter().all(|(_, value)| !value.contains(&encoded)),
        "the client lets go of it"
    );
    assert_eq!(shop.model.requests().last().unwrap().images().len(), 1);
    let conversation = shop.model.last_conversation();
    assert!(conversation.contains("my%20shop/just%20made.txt"), "{conversation}");

    let room = shop.room();
    shop.hub.process.kill();
    shop.hub.restart(&shop.user);
    let records = shop.hub.api.get(&format!("/api/rooms/{room}/records")).to_string();
    assert!(!records.contains(&encoded));
    assert_eq!(fetch(&shop.hub.api, &room, &image_ids(&shop.client)[0]), (200, picture()));
}

#[test]
fn a_queued_message_keeps_its_image_when_it_is_edited_and_the_hub_does_not() {
    let mut shop = Shop::start(Program::Claude);
    shop.model.script("Think long", [vec![say("One moment.\n\n"), hang()]]);
    shop.client.write("Think long");
    shop.client.until_shown("One moment.");
    shop.paste_picture();
    shop.client.in_conversation(ConversationMessage::Send);
    shop.client.until("it waits", |client| {
        client.session().queue.iter().any(|queued| queued.preview == "[1 image]")
    });
    let seq = shop.client.session().queue[0].seq;
    let id = format!("{seq}-0");
    assert_eq!(fetch(&shop.hub.api, &shop.room(), &id).0, 200);

    shop.client.in_conversation(ConversationMessage::ChangeQueue(Seq(seq), QueueAction::Edit));
    let composer = ComposerId::Conversation(shop.client.conversation().id.clone());
    shop.client.until("it is back", |client| client.model.stores.composers.has_images(&composer));
    assert_eq!(fetch(&shop.hub.api, &shop.room(), &id).0, 404);
}

fn an_image_alone_is_a_message(program: Program) {
    let mut shop = Shop::start(program);
    shop.paste_picture();
    shop.client.in_conversation(ConversationMessage::Send);
    eventually("the model has it", || {
        shop.model.requests().iter().any(|request| request.images().len() == 1).then_some(())
    });
}

#[test]
fn each_program_takes_an_image_with_no_text() {
    [Program::Claude, Program::Codex, Program::Gemini, Program::Opencode]
        .into_iter()
        .for_each(an_image_alone_is_a_message);
}

fn assert_shows_what_it_read(client: &mut Headless, api: &Api) {
    client.until_shown("It is grey.");
    client.until("its card has the image", |client| image_ids(client).len() == 1);
    let (status, bytes) = fetch(api, &client.room().id.to_string(), &image_ids(client)[0]);
    assert_eq!(status, 200);
    assert!(bytes.starts_with(b"\x89PNG"));
}

#[test]
fn an_image_that_an_agent_reads_shows_on_its_card() {
    for program in [Program::Claude, Program::Opencode] {
        let mut shop = Shop::start(program);
        shop.model.script("Look", [vec![read(&shop.folder.join("logo.png"))], vec![say("It is grey.")]]);
        shop.client.write("Look");
        assert_shows_what_it_read(&mut shop.client, &shop.hub.api);
    }
}

#[test]
fn an_image_that_claude_reads_in_a_terminal_shows_live_and_in_its_transcript() {
    let model = Model::start();
    let user = model.user_of(Program::Claude);
    let folder = user.repository("shop", &[("logo.png", &picture())]);
    let input = json!({"file_path": folder.join("logo.png")});
    model.script("Look", [vec![call("Read", &input)], vec![say("It is grey.")]]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    user.ok(&["hooks", "install"]);
    let tui = Tui::start(Program::Claude, &model, &user, &folder);
    tui.prompt("Look");
    client.open("shop");
    assert_shows_what_it_read(&mut client, &hub.api);

    let id = hub.api.get("/api/local/claude")["transcripts"][0]["id"].as_str().unwrap().to_owned();
    let transcript = hub.api.get(&format!("/api/local/claude/transcripts/{id}"));
    let mut decoder = autopilot_agents::programs::DEFAULT.history().unwrap().decoder();
    let lines: Vec<Value> =
        transcript.as_str().unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let updates = lines.iter().filter_map(|line| decoder.on_line(line)).flat_map(|line| line.updates);
    let has_image = |update: &AgentUpdate| matches!(update, AgentUpdate::Call(call) if json!(call)["images"][0]["data"].is_string());
    assert_eq!(updates.filter(has_image).count(), 1);
}

/// Paints a magenta PNG in the page, as the one file of `data`.
const PAINT: &str = "const canvas = new OffscreenCanvas(64, 64), pen = canvas.getContext('2d');
    pen.fillStyle = '#f0f';
    pen.fillRect(0, 0, 64, 64);
    const data = new DataTransfer();
    data.items.add(new File([await canvas.convertToBlob()], 'pink.png'));";

#[test]
fn a_page_completes_a_file_takes_an_image_in_each_way_and_shows_it_after_a_reload() {
    let _turn = graphics_turn();
    let shop = Shop::start(Program::Claude);
    fs::write(shop.folder.join("logo.txt"), "").unwrap();
    shop.model.script("See", [vec![say("Seen.")]]);
    let browser = shop.user.browser(&[]);
    browser.open(&shop.hub.open);
    browser.wait_for("Attach an image");
    let wait_for_pixels = |label: &str| {
        let is_pink =
            || Some(has_color(&from_png(&browser.png()), browser.find(label)?, Color::hex(0xff00ff)));
        eventually(label, || is_pink()?.then_some(()));
    };
    let give = |how: &str| {
        browser.script(&format!("{PAINT} {how}"));
        wait_for_pixels("pink.png");
    };
    for event in [
        "DragEvent('drop', {dataTransfer: data})",
        "ClipboardEvent('paste', {clipboardData: data, bubbles: true})",
    ] {
        give(&format!("autopilot.dispatchEvent(new {event})"));
        browser.click("Remove pink.png");
        eventually("it goes", || browser.find("pink.png").is_none().then_some(()));
    }
    browser.devtools("Page.setInterceptFileChooserDialog", &json!({"enabled": true}));
    browser.click("Attach an image");
    give(
        "Object.assign(document.querySelector('[type=file]'), {files: data.files}).dispatchEvent(new Event('change'))",
    );

    // On a second line, the browser would take Up for moving the caret.
    browser.type_text("See");
    browser.chord(SHIFT, ENTER);
    browser.type_text("@logo");
    browser.wait_for("logo.txt");
    browser.type_text(&format!("{UP}{ENTER}{ENTER}"));
    browser.wait_for("Seen.");
    browser.command("/refresh", &json!({}));
    browser.wait_for("@logo.txt");
    wait_for_pixels("Open image 1 of 1");
}

#[test]
fn the_listing_has_what_is_on_disk_and_not_ignored() {
    let user = User::new();
    let tracked: [(&str, &[u8]); 3] = [(".gitignore", b"*.log\n"), ("src/a.js", b""), ("gone.js", b"")];
    let folder = user.repository("shop", &tracked);
    fs::remove_file(folder.join("gone.js")).unwrap();
    for name in ["run.log", "für dich.md"] {
        fs::write(folder.join(name), "").unwrap();
    }
    let hub = Hub::start(&user);
    let list = |folder: &std::path::Path, known: &str| {
        let request = hub.api.request(Method::GET, "/api/local/files");
        answer(request.query(&[("path", folder.to_str().unwrap()), ("known", known)]))
    };
    let (_, listing) = list(&folder, "");
    assert_eq!(listing["paths"], json!([".gitignore", "für dich.md", "src/a.js"]));
    assert_eq!(list(&folder, listing["revision"].as_str().unwrap()).1["paths"], Value::Null);
    let (status, refusal) = list(&user.path("data"), "");
    assert_eq!(status, 424);
    assert!(refusal["error"].as_str().unwrap().contains("not a git repository"), "{refusal}");
}

#[test]
fn a_tunnels_files_are_not_listed_and_what_is_no_fit_image_is_refused() {
    let user = User::new();
    let hub = Hub::start(&user);
    let tunnel = hub.api.post("/api/tunnel/register", &json!({"repo": "octo/widgets"}));
    let room = format!("/api/rooms/{}", tunnel["room_id"].as_str().unwrap());
    let (_, refusal) = answer(hub.api.request(Method::GET, &format!("{room}/agents/claude/files")));
    assert!(refusal["error"].as_str().unwrap().contains("behind a tunnel"), "{refusal}");

    for (bytes, cause) in
        [([picture(), vec![0; IMAGE_LIMIT]].concat(), "larger than 5 MiB"), (b"<svg/>".to_vec(), "not a PNG")]
    {
        let images = json!([{"mime_type": "image/png", "data": BASE64_STANDARD.encode(bytes)}]);
        let message = json!({"sender": "ada", "to": "claude", "content": "Look", "images": images});
        let (status, refusal) =
            answer(hub.api.request(Method::POST, &format!("{room}/messages")).json(&message));
        assert_eq!(status, 400);
        assert!(refusal["error"].as_str().unwrap().contains(cause), "{refusal}");
    }
}
