//! Addresses and a revoked key, in the real page.

use serde_json::json;

use crate::support::browser::{Browser, ESCAPE};
use crate::support::hub::Hub;
use crate::support::{User, eventually, graphics_turn};

fn address(browser: &Browser) -> String {
    browser.script("return decodeURI(location.hash)").as_str().unwrap().to_owned()
}

#[test]
fn back_reload_and_links_work_and_marking_lines_adds_no_step() {
    let _turn = graphics_turn();
    let user = User::new();
    let files: [(&str, &[u8]); 2] =
        [("README.md", b"[The cart](src/cart.rs#L2)"), ("src/cart.rs", b"// Sums.\nfn total() {}\n")];
    let folder = user.repository("shop", &files);
    let hub = Hub::start(&user);
    let browser = user.browser(&[]);
    let overview = format!("#/repository?repo={}", folder.display());
    browser.open(&hub.open);
    browser.wait_for("Explore");
    browser.script(&format!("location.hash = {}", json!(overview)));
    browser.wait_for("Exploration complete.");
    browser.type_text(ESCAPE);

    browser.click("src");
    browser.click("File cart.rs");
    browser.click("Mark line 1");
    browser.click("Mark line 2");
    browser.wait_for("Lines 1-2");
    assert_eq!(address(&browser), format!("{overview}&path=src/cart.rs&lines=1-2"));
    browser.script("history.back()");
    browser.wait_for("File cart.rs");
    browser.script("history.forward()");
    browser.wait_for("Lines 1-2");

    browser.command("/refresh", &json!({}));
    browser.wait_for("fn total() {}");
    browser.click("Start a task");
    browser.wait_for("The agent also gets this, from lines 1-2 of src/cart.rs");
}

#[test]
fn a_revoked_page_says_so_and_keeps_no_room() {
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start(&user);
    let room = hub.api.post("/api/rooms", &json!({"name": "plans"}))["id"].clone();
    let message = json!({"sender": "a", "content": "The launch is on Monday."});
    hub.api.post(&format!("/api/rooms/{}/messages", room.as_str().unwrap()), &message);
    let link = hub.api.post("/api/auth/share", &json!({"room_id": room, "role": "viewer"}));
    let browser = user.browser(&[]);
    browser.open(link["url"].as_str().unwrap());
    browser.wait_for("The launch is on Monday.");
    let has_copy = || {
        let script = "return new Promise((done) => { const opening = indexedDB.open('autopilot');
            opening.onsuccess = () => { const db = opening.result, [name] = db.objectStoreNames;
                const all = db.transaction(name).objectStore(name).getAll();
                all.onsuccess = () => done(/Monday|plans/.test(JSON.stringify(all.result))); }; })";
        browser.script(script) == true
    };
    eventually("the room is stored", || has_copy().then_some(()));
    let links = hub.api.get("/api/auth/links");
    let listed = links.as_array().unwrap().iter().find(|listed| listed["id"] == link["id"]).unwrap();
    assert!(
        listed["device"].as_str().unwrap().contains("Chrome") && listed["used_at"].is_string(),
        "{listed}"
    );

    let route = format!("/api/auth/links/{}", link["id"].as_str().unwrap());
    hub.api.request(reqwest::Method::DELETE, &route).send().unwrap();
    browser.command("/refresh", &json!({}));
    browser.wait_for("This link was revoked");
    eventually("the copy is erased", || (!has_copy()).then_some(()));
}
