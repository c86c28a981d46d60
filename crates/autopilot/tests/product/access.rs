use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::User;
use crate::support::hub::{Api, Hub, answer};

fn claim(api: &Api, link: &Value) -> (u16, Value) {
    answer(
        api.with_key(&json!(""))
            .request(Method::GET, &format!("/api/auth/claim/{}", link["token"].as_str().unwrap())),
    )
}

#[test]
fn each_key_reaches_what_its_role_and_owner_allow() {
    let user = User::new();
    let hub = Hub::start(&user);
    let (api, room, other_room) = (&hub.api, hub.api.room(), hub.api.room());
    let link = api.post("/api/auth/share", &json!({"room_id": room.rsplit('/').next(), "role": "viewer"}));
    let keys = [
        json!(""),
        json!("apk_wrong"),
        api.post("/api/keys", &json!({"new_owner": true}))["key"].take(),
        claim(api, &link).1["api_key"].take(),
        api.post("/api/keys", &json!({}))["key"].take(),
        json!(api.key),
    ];
    let body = json!({"name": "n", "sender": "s", "content": "c", "agent": "a", "event_type": "t", "id": "c", "state": "running", "role": "operator"});
    // No key, a wrong one, another owner's, a viewer's, an agent's, the operator's.
    let table = [
        (Method::GET, "/api/rooms".to_owned(), [401, 401, 200, 200, 200, 200]),
        (Method::POST, "/api/rooms".to_owned(), [401, 401, 201, 403, 201, 201]),
        (Method::GET, format!("{room}/messages"), [401, 401, 404, 200, 200, 200]),
        (Method::GET, format!("{room}/events"), [401, 401, 404, 200, 200, 200]),
        (Method::GET, format!("{room}/agents"), [401, 401, 404, 200, 200, 200]),
        (Method::GET, format!("{room}/records"), [401, 401, 404, 200, 200, 200]),
        (Method::GET, format!("{room}/ws"), [401, 401, 404, 426, 426, 426]),
        (Method::GET, format!("{other_room}/timeline"), [401, 401, 404, 404, 200, 200]),
        (Method::POST, format!("{room}/messages"), [401, 401, 404, 403, 201, 201]),
        (Method::POST, format!("{room}/events"), [401, 401, 404, 403, 201, 201]),
        (Method::POST, format!("{room}/tool-calls"), [401, 401, 404, 403, 201, 201]),
        (Method::PATCH, room.clone(), [401, 401, 404, 403, 200, 200]),
        (Method::POST, "/api/keys".to_owned(), [401, 401, 201, 403, 403, 201]),
        (Method::POST, "/api/auth/share".to_owned(), [401, 401, 201, 403, 403, 201]),
        (Method::GET, "/api/auth/links".to_owned(), [401, 401, 200, 403, 403, 200]),
        (Method::GET, "/api/local/explore?path=.".to_owned(), [401, 401, 403, 403, 403, 200]),
        (Method::GET, "/api/local/places".to_owned(), [401, 401, 403, 403, 403, 200]),
        (Method::GET, "/api/github/explore?repo=bad".to_owned(), [401, 401, 403, 403, 403, 400]),
        (Method::DELETE, room.clone(), [401, 401, 404, 403, 403, 204]),
    ];
    for (method, path, expected) in table {
        let statuses = keys.each_ref().map(|key| {
            let request = api.with_key(key).request(method.clone(), &path);
            answer(if matches!(method, Method::POST | Method::PATCH) { request.json(&body) } else { request })
                .0
        });
        assert_eq!(statuses, expected, "{method} {path}");
    }
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_key() {
    let user = User::new();
    let hub = Hub::start_with(&user, &["--port", "0", "--public-url", "https://hub.example.com"]);
    assert!(
        hub.api.url.starts_with("http://127.0.0.1:") && hub.open.starts_with("https://hub.example.com/auth/")
    );
    let cases = [
        ("Host", "evil.example", 403),
        ("Host", "127.0.0.1.evil.example", 403),
        ("Origin", "https://evil.example", 403),
        ("Origin", "http://127.0.0.1:3000", 403),
        ("Origin", "null", 403),
        ("Origin", &hub.api.url, 200),
        ("Host", "hub.example.com", 200),
        ("Origin", "https://hub.example.com", 200),
    ];
    for (header, value, status) in cases {
        assert_eq!(
            answer(hub.api.request(Method::GET, "/api/rooms").header(header, value)).0,
            status,
            "{header}: {value}"
        );
    }
    User::new().run(&["serve", "--listen", "127.0.0.2"]).assert_fails(2, &["--public-url"]);
}

#[test]
fn a_link_works_once_and_revoking_it_ends_its_key_and_its_socket() {
    let user = User::new();
    let hub = Hub::start(&user);
    let (api, room) = (&hub.api, hub.api.room());
    let link = api.post("/api/auth/share", &json!({"room_id": room.rsplit('/').next()}));
    let guest = api.with_key(&claim(api, &link).1["api_key"]);
    assert_eq!(claim(api, &link), (404, json!({"error": "Invalid or expired link"})));
    let passed_on = guest.with_key(&guest.post("/api/keys", &json!({}))["key"]);
    passed_on.get("/api/rooms");
    let mut socket = guest.socket(&room, "");

    assert_eq!(
        answer(api.request(Method::DELETE, &format!("/api/auth/links/{}", link["id"].as_str().unwrap()))).0,
        204
    );
    api.post(&format!("{room}/messages"), &json!({"sender": "a", "content": "not for the guest"}));
    assert_eq!(socket.next(), 4401);
    assert_eq!([guest, passed_on].map(|api| answer(api.request(Method::GET, "/api/rooms")).0), [401, 401]);
}

#[test]
fn only_the_user_can_read_the_data_folder() {
    let user = User::new();
    std::fs::create_dir(user.path("data")).unwrap();
    std::fs::set_permissions(user.path("data"), PermissionsExt::from_mode(0o755)).unwrap();
    let hub = Hub::start(&user);
    let files: Vec<_> =
        std::fs::read_dir(user.path("data")).unwrap().map(|file| file.unwrap().path()).collect();
    for path in files.iter().chain([&user.path("data")]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    let holds_key = |path: &&std::path::PathBuf| {
        path.is_file() && String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(&hub.api.key)
    };
    assert_eq!(files.iter().filter(holds_key).collect::<Vec<_>>(), [&user.path("data/keys.json")]);
}
