//! What the released window and the released page stored, opened by today's.

use std::fs;

use serde_json::{Map, Value, json};
use url::form_urlencoded;
use wgpui::{Color, Rect};

use super::installation::{Installation, SOON, fixture, read_json};
use crate::support::browser::{Browser, CONTROL, ENTER};
use crate::support::desktop::Desktop;
use crate::support::picture::{from_png, has_color};
use crate::support::recorded::Recorded;
use crate::support::{User, eventually, graphics_turn};

/// Empty in every layout, and nearly white in the light theme alone.
const BACKGROUND: Rect = Rect::new(1240.0, 300.0, 10.0, 10.0);
const WHITE: Color = Color([255; 4]);

const FILL_STORAGE: &str = "const [{local_storage, indexed_db: {name, version, store, values}}] = arguments;
    Object.assign(localStorage, local_storage);
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
        const created = opening.result.createObjectStore(store);
        for (const [key, value] of Object.entries(values)) created.put(value, key);
    };
    return new Promise((resolve) => opening.onsuccess = () => resolve(opening.result.close()));";

#[track_caller]
fn wait_for_post(worker: &Recorded, text: &str) {
    eventually(text, || worker.requests(text).pop());
}

#[test]
fn the_window_returns_to_its_room_theme_and_draft_and_sends_what_was_unsent() {
    let _turn = graphics_turn();
    let installation = Installation::start(SOON);
    let messages = format!("{}/messages?since_seq=30", installation.room("notes"));
    let desktop = Desktop::start(installation.user);

    let _window = desktop.open(&[], "notes");
    desktop.wait_until("the theme is light", BACKGROUND, WHITE, true);
    wait_for_post(&installation.rooms_worker, "Written while the worker was away");
    desktop.enter(", finished");
    let sent = eventually("the draft is sent", || installation.hub.api.get(&messages).get(0).cloned());
    assert_eq!(sent["content"], "Half a thought, finished");
}

/// The page of a browser that has this in its storage. It is given no link to sign in with.
fn open_page(user: &User, installation: &Installation, storage: &Value) -> Browser {
    let browser = user.browser(&[]);
    let url = &installation.hub.api.url;
    // This address has the page's origin, and runs none of its code.
    browser.open(&format!("{url}/api/hub"));
    browser.command("/execute/sync", &json!({"script": FILL_STORAGE, "args": [storage]}));
    browser.open(url);
    browser
}

#[track_caller]
fn wait_for_draft(browser: &Browser, draft: &str) {
    let read = "return document.querySelector('textarea').value";
    eventually(draft, || (browser.script(read) == draft).then_some(()));
}

#[test]
fn the_page_is_still_signed_in_and_has_its_theme_place_drafts_and_unsent_message() {
    let _turn = graphics_turn();
    let installation = Installation::start(SOON);
    let user = User::new();
    let browser = open_page(&user, &installation, &read_json(&fixture("browser.json")));

    browser.wait_for("Note 17.");
    wait_for_draft(&browser, "Half a page");
    assert_eq!(browser.find("Note 30."), None, "the thread is at its end, not at the stored place");
    eventually("the theme is light", || {
        has_color(&from_png(&browser.png()), BACKGROUND, WHITE).then_some(())
    });
    wait_for_post(&installation.rooms_worker, "Written in the browser while the worker was away");
    browser.click("Room team");
    wait_for_draft(&browser, "A draft in the browser");
}

/// Both clients store the same values, and only the page has labels that a test can read.
#[test]
fn the_windows_values_hold_its_place_history_and_exploration() {
    let _turn = graphics_turn();
    let mut values = Map::new();
    for file in fs::read_dir(fixture("data/client")).unwrap().map(|entry| entry.unwrap().path()) {
        let (key, _) = form_urlencoded::parse(file.file_stem().unwrap().as_encoded_bytes()).next().unwrap();
        values.insert(key.into_owned(), fs::read_to_string(&file).unwrap().into());
    }
    let mut storage = read_json(&fixture("browser.json"));
    storage["indexed_db"]["values"] = values.into();
    let installation = Installation::start(SOON);
    let user = User::new();
    let browser = open_page(&user, &installation, &storage);

    browser.wait_for("Note 11.");
    assert_eq!(browser.find("Note 30."), None, "the thread is at its end, not at the stored place");

    // With the hub out of reach, whatever shows was stored.
    browser.devtools("Network.enable", &json!({}));
    browser.devtools("Network.setBlockedURLs", &json!({"urls": ["*/api/*"]}));
    browser.click("Room team");
    browser.wait_for("The login page looks right.");
    wait_for_draft(&browser, "A draft for the team");

    browser.chord(CONTROL, "k");
    browser.type_text(&format!("Explore a repository{ENTER}"));
    wait_for_draft(&browser, "");
    browser.type_text(&format!("/tmp/demo/shop{ENTER}"));
    browser.wait_for("/search widgets");
    wait_for_draft(&browser, "a question for later");
}
