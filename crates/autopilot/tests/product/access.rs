use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::agents::example_agent;
use crate::support::hub::{Api, Hub, Kind, answer, on_both_hubs};
use crate::support::{User, eventually};

fn claim(api: &Api, link: &Value) -> (u16, Value) {
    answer(
        api.with_key(&json!(""))
            .request(Method::GET, &format!("/api/auth/claim/{}", link["token"].as_str().unwrap())),
    )
}

/// Who a route lets in.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Least {
    Anyone,
    Viewer,
    Agent,
    Operator,
    /// An operator of the hub's own user.
    Host,
    /// Only a tunnel's own token.
    Token,
}

/// Every route of the native hub. Where it acts on a room, a tunnel or a link, that is the host's.
const ROUTES: [(&str, Least); 138] = [
    ("GET /", Least::Anyone),
    ("GET /auth/{token}", Least::Anyone),
    ("GET /assets/{name}", Least::Anyone),
    ("GET /service_worker.js", Least::Anyone),
    ("GET /api/hub", Least::Anyone),
    ("GET /api/openapi.json", Least::Anyone),
    ("GET /api/auth/claim/{token}", Least::Anyone),
    ("GET /api/auth/me", Least::Viewer),
    ("POST /api/auth/ticket", Least::Viewer),
    ("POST /api/auth/share", Least::Agent),
    ("GET /api/auth/links", Least::Operator),
    ("DELETE /api/auth/links/{id}", Least::Operator),
    ("POST /api/keys", Least::Operator),
    ("DELETE /api/keys/{id}", Least::Operator),
    ("GET /api/connections", Least::Host),
    ("POST /api/connections", Least::Host),
    ("DELETE /api/connections/{id}", Least::Host),
    ("GET /api/connections/{id}/api/{*path}", Least::Host),
    ("GET /api/publications", Least::Host),
    ("POST /api/publications", Least::Host),
    ("DELETE /api/publications/{id}", Least::Host),
    ("PUT /api/fleet/budget", Least::Operator),
    ("GET /api/fleet/calls", Least::Viewer),
    ("GET /api/fleet/spending", Least::Viewer),
    ("POST /api/fleet/stop", Least::Operator),
    ("GET /api/search", Least::Viewer),
    ("GET /api/usage", Least::Viewer),
    ("GET /api/import", Least::Host),
    ("POST /api/import", Least::Host),
    ("GET /api/import/run", Least::Host),
    ("DELETE /api/import", Least::Host),
    ("GET /api/storage", Least::Host),
    ("PUT /api/storage/retention", Least::Host),
    ("GET /api/backup", Least::Host),
    ("GET /api/fonts", Least::Viewer),
    ("GET /api/fonts/{id}", Least::Viewer),
    ("GET /api/github/explore", Least::Host),
    ("GET /api/repos", Least::Host),
    ("POST /api/inquiries", Least::Host),
    ("GET /api/repository/briefing", Least::Host),
    ("GET /api/repository/checks", Least::Host),
    ("GET /api/repository/commit", Least::Host),
    ("GET /api/repository/diff", Least::Host),
    ("GET /api/repository/discussion", Least::Host),
    ("POST /api/repository/editor", Least::Host),
    ("GET /api/repository/image", Least::Host),
    ("GET /api/repository/list", Least::Host),
    ("GET /api/repository/path", Least::Host),
    ("GET /api/repository/pull", Least::Host),
    ("GET /api/local/agents", Least::Host),
    ("POST /api/local/agents", Least::Host),
    ("GET /api/local/agents/{program}/sessions", Least::Host),
    ("GET /api/local/files", Least::Host),
    ("GET /api/local/hub", Least::Host),
    ("POST /api/local/hub", Least::Host),
    ("GET /api/local/terminals", Least::Host),
    ("POST /api/local/terminals/hooks", Least::Host),
    ("GET /api/local/terminals/{program}", Least::Host),
    ("POST /api/local/terminals/{program}/hooks", Least::Host),
    ("GET /api/local/terminals/{program}/transcripts/{id}", Least::Host),
    ("GET /api/local/claude", Least::Host),
    ("POST /api/local/claude/hooks", Least::Host),
    ("GET /api/local/claude/transcripts/{id}", Least::Host),
    ("GET /api/local/explore", Least::Host),
    ("GET /api/local/places", Least::Host),
    ("POST /api/local/recent", Least::Host),
    ("GET /api/lobby/ws", Least::Viewer),
    ("GET /api/push", Least::Operator),
    ("POST /api/push/devices", Least::Operator),
    ("DELETE /api/push/devices/{id}", Least::Operator),
    ("POST /api/push/presence", Least::Operator),
    ("GET /api/rooms", Least::Viewer),
    ("POST /api/rooms", Least::Agent),
    ("PATCH /api/rooms/{id}", Least::Agent),
    ("GET /api/rooms/{id}/agents", Least::Viewer),
    ("POST /api/rooms/{id}/agents/{name}", Least::Operator),
    ("GET /api/rooms/{id}/agents/{name}/menus", Least::Operator),
    ("GET /api/rooms/{id}/agents/{name}/files", Least::Operator),
    ("GET /api/rooms/{id}/images/{image}", Least::Viewer),
    ("POST /api/rooms/{id}/agents/{name}/queue/{seq}", Least::Operator),
    ("DELETE /api/rooms/{id}/agents/{name}/queue/{seq}", Least::Operator),
    ("POST /api/rooms/{id}/approvals/{approval}", Least::Operator),
    ("GET /api/rooms/{id}/events", Least::Viewer),
    ("POST /api/rooms/{id}/events", Least::Agent),
    ("POST /api/rooms/{id}/inbox", Least::Operator),
    ("GET /api/rooms/{id}/messages", Least::Viewer),
    ("POST /api/rooms/{id}/messages", Least::Agent),
    ("GET /api/rooms/{id}/messages/pages", Least::Viewer),
    ("GET /api/rooms/{id}/moment", Least::Viewer),
    ("GET /api/rooms/{id}/records", Least::Viewer),
    ("GET /api/rooms/{id}/report", Least::Viewer),
    ("GET /api/rooms/{id}/timeline", Least::Viewer),
    ("POST /api/rooms/{id}/tool-calls", Least::Agent),
    ("GET /api/rooms/{id}/ws", Least::Viewer),
    ("GET /api/rooms/{id}/models", Least::Operator),
    ("GET /api/rooms/{id}/publisher/ws", Least::Operator),
    ("GET /api/rooms/{id}/repository", Least::Operator),
    ("POST /api/pairings", Least::Anyone),
    ("POST /api/pairings/{id}/challenges", Least::Anyone),
    ("PUT /api/pairings/{id}/rooms/{room}", Least::Anyone),
    ("GET /api/runners", Least::Host),
    ("POST /api/runners/codes", Least::Host),
    ("DELETE /api/runners/{id}", Least::Host),
    ("GET /api/rules", Least::Host),
    ("PATCH /api/rules", Least::Host),
    ("POST /api/rules/preview", Least::Host),
    ("GET /api/tasks", Least::Viewer),
    ("GET /api/tasks/{id}", Least::Viewer),
    ("GET /api/tasks/{id}/calls", Least::Viewer),
    ("GET /api/tasks/{id}/records", Least::Viewer),
    ("GET /api/tasks/{id}/turns", Least::Viewer),
    ("POST /api/tasks", Least::Host),
    ("GET /api/local/agents/{program}/models", Least::Host),
    ("GET /api/local/repository", Least::Host),
    ("PATCH /api/tasks/{id}", Least::Operator),
    ("GET /api/tasks/{id}/wait", Least::Viewer),
    ("GET /api/tasks/{id}/removal", Least::Operator),
    ("POST /api/tasks/{id}/messages", Least::Operator),
    ("GET /api/tasks/{id}/report", Least::Viewer),
    ("PATCH /api/tasks/{id}/review", Least::Operator),
    ("POST /api/tasks/{id}/origin", Least::Operator),
    ("GET /api/tasks/{id}/review", Least::Operator),
    ("GET /api/tasks/{id}/changes", Least::Operator),
    ("GET /api/tasks/{id}/diff", Least::Operator),
    ("GET /api/tasks/{id}/patch", Least::Operator),
    ("GET /api/tasks/{id}/file", Least::Operator),
    ("GET /api/tasks/{id}/find", Least::Operator),
    ("GET /api/tasks/{id}/comments", Least::Operator),
    ("GET /api/tasks/{id}/check", Least::Operator),
    ("GET /api/tasks/{id}/check/output", Least::Operator),
    ("GET /api/tasks/{id}/operations/{operation}", Least::Operator),
    ("POST /api/tunnel/register", Least::Operator),
    ("GET /api/tunnel/status/{id}", Least::Viewer),
    ("GET /api/tunnel/{id}/ws", Least::Token),
    ("POST /api/tasks/{id}/archive", Least::Operator),
    ("POST /api/tasks/{id}/restore", Least::Operator),
    ("DELETE /api/tasks/{id}", Least::Operator),
    ("DELETE /api/rooms/{id}", Least::Operator),
];

/// The routes that only the team hub has.
const TEAM_ROUTES: [(&str, Least); 4] = [
    ("GET /api/auth/github", Least::Anyone),
    ("GET /api/auth/github/callback", Least::Anyone),
    ("GET /api/meter", Least::Host),
    ("PUT /api/rooms/{id}/publisher", Least::Operator),
];

/// Whether a route is of a capability that the team hub lacks.
fn needs_machine(route: &str) -> bool {
    let groups = "backup connections fonts import local openapi.json publications rules storage";
    route == "POST /api/repository/editor"
        || groups.split(' ').any(|group| route.split('/').nth(2) == Some(group))
}

fn routes_in(sources: &[&str]) -> BTreeSet<String> {
    let mut routes = BTreeSet::new();
    let calls = sources.iter().flat_map(|source| source.split(".route(").skip(1));
    for (path, handlers) in calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split_once('"')) {
        let handlers = handlers.lines().next().unwrap().replace(" any(", " get(");
        let has =
            |method: &&str| [' ', '.'].iter().any(|before| handlers.contains(&format!("{before}{method}(")));
        routes.extend(
            ["get", "post", "put", "patch", "delete"]
                .into_iter()
                .filter(has)
                .map(|method| format!("{} {path}", method.to_uppercase())),
        );
    }
    routes
}

#[test]
fn the_tables_have_every_route() {
    let names =
        |table: &[(&str, Least)]| table.iter().map(|(route, _)| (*route).to_owned()).collect::<BTreeSet<_>>();
    let native = routes_in(&[
        include_str!("../../../hub/src/routes.rs"),
        include_str!("../../../hub-api/src/routes.rs"),
    ]);
    let team = routes_in(&[
        include_str!("../../../worker/src/front.rs"),
        include_str!("../../../worker/src/lobby.rs"),
        include_str!("../../../worker/src/room.rs"),
    ]);
    assert_eq!(native, names(&ROUTES));
    assert_eq!(&team - &native, names(&TEAM_ROUTES));
}

#[test]
fn the_openapi_description_has_every_route_and_knows_which_need_a_key() {
    let user = User::new();
    let description = Hub::start(&user).api.get("/api/openapi.json");
    let mut described = BTreeSet::new();
    for (path, methods) in description["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            described
                .insert((format!("{} {path}", method.to_uppercase()), operation["security"] == json!([])));
        }
    }
    let is_plain = |route: &str| route.contains(" /api/") && !route.ends_with("/ws") && !route.contains('*');
    let plain = ROUTES.iter().filter(|(route, _)| is_plain(route));
    assert_eq!(
        described,
        plain.map(|(route, least)| ((*route).to_owned(), *least == Least::Anyone)).collect()
    );
}

fn every_route_and_socket_lets_in_whom_it_should_and_nobody_else(kind: Kind) {
    let user = User::new().with("AUTOPILOT_WORKER_METER", "1");
    let hub = kind.start(&user);
    let api = &hub.api;
    let tunnel = api.post("/api/tunnel/register", &json!({"repo": "octo/widgets"}));
    let room = tunnel["room_id"].as_str().unwrap();
    let other_room = api.room();
    let images = json!([{"mime_type": "image/gif", "data": "R0lGODlh"}]);
    let with_image = json!({"sender": "s", "to": "claude", "images": images});
    let image = api.post(&format!("/api/rooms/{room}/messages"), &with_image)["images"][0]["id"].take();
    let share = |room: Option<&str>, seconds| {
        api.post("/api/auth/share", &json!({"room_id": room, "role": "viewer", "expires_in_s": seconds}))
    };
    let expired = share(None, 1);
    let used = share(Some(room), 300);
    let spare = [share(None, 300), share(None, 300)];
    let viewer = claim(api, &used).1["api_key"].take();
    let elsewhere = claim(api, &share(other_room.rsplit('/').next(), 300)).1["api_key"].take();
    // Asking whether it has expired would use it up.
    std::thread::sleep(std::time::Duration::from_millis(1_100));
    assert_eq!([claim(api, &used).0, claim(api, &expired).0], [404, 404]);
    // Each key, the most that it may do, and whether the room is its own.
    let keys = [
        ("no key", json!(""), Least::Anyone, false),
        ("a wrong key", json!("apk_wrong"), Least::Anyone, false),
        ("a used link", used["token"].clone(), Least::Anyone, false),
        ("an expired link", expired["token"].clone(), Least::Anyone, false),
        ("a tunnel's token", tunnel["tunnel_token"].clone(), Least::Anyone, false),
        (
            "another owner",
            api.post("/api/keys", &json!({"new_owner": true}))["key"].take(),
            Least::Operator,
            false,
        ),
        ("a link to another room", elsewhere, Least::Viewer, false),
        ("a read-only link", viewer, Least::Viewer, true),
        ("an agent's key", api.post("/api/keys", &json!({}))["key"].take(), Least::Agent, true),
        ("the operator", json!(api.key), Least::Host, true),
    ];
    let task = api.get("/api/tasks")[0].take();
    let body = json!({
        "name": "n",
        "sender": "s",
        "content": "c",
        "agent": "a",
        "event_type": "t",
        "id": "c",
        "state": "running",
        "action": "stop",
        "text": "t",
        "title": "t",
        "permissions": {},
    });
    let mut wrong = Vec::new();
    let own_routes = if kind == Kind::Team { &TEAM_ROUTES[..] } else { &[] };
    for &(route, least) in own_routes.iter().chain(&ROUTES) {
        let is_lacking = kind == Kind::Team && needs_machine(route);
        let (method, pattern) = route.split_once(' ').unwrap();
        let owned = match pattern.split('/').skip(2).collect::<Vec<_>>()[..] {
            ["rooms", _, ..] => Some(room),
            ["tasks", _, ..] => task["id"].as_str(),
            ["tunnel", _, _] => tunnel["session_id"].as_str(),
            ["auth", "links", _] => spare[0]["id"].as_str(),
            ["keys", _] => spare[1]["id"].as_str(),
            _ => None,
        };
        let path = pattern
            .replace("{id}", owned.unwrap_or("0"))
            .replace("{name}", "claude")
            .replace("{image}", image.as_str().unwrap())
            .replace("{seq}", "1")
            .replace(['{', '*', '}'], "");
        let status = |key: &Value, header: Option<(&str, &str)>| {
            let token = key.as_str().filter(|_| least == Least::Token).map(|token| format!("&token={token}"));
            let mut request = api
                .with_key(key)
                .request(
                    method.parse().unwrap(),
                    &format!("{path}?at=2026-01-01{}", token.unwrap_or_default()),
                )
                .json(&body);
            let upgrade = [
                ("Connection", "upgrade"),
                ("Upgrade", "websocket"),
                ("Sec-WebSocket-Version", "13"),
                ("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="),
            ];
            for (name, value) in upgrade.into_iter().filter(|_| path.ends_with("/ws")).chain(header) {
                request = request.header(name, value);
            }
            request.send().unwrap().status().as_u16()
        };
        for header in [("Origin", "https://other.example"), ("Host", "other.example")] {
            assert_eq!(status(&json!(api.key), Some(header)), 403, "{route} with {header:?}");
        }
        for (who, key, most, is_own) in &keys {
            let refusal = match least {
                Least::Anyone => None,
                Least::Token => (*key != tunnel["tunnel_token"]).then_some(401),
                _ if *most == Least::Anyone => Some(401),
                _ if is_lacking => Some(404),
                _ if *most < least => Some(403),
                // The room is the hub's own, so nobody can publish to it.
                _ if route.ends_with("/publisher") || (route.ends_with("/publisher/ws") && *is_own) => {
                    Some(409)
                }
                _ => (owned.is_some() && !is_own).then_some(404),
            };
            let status = status(key, None);
            // No operation has been started, so even the operator finds none.
            let got_in = !matches!(status, 401 | 403)
                && (owned.is_none() || status != 404 || pattern.ends_with("{operation}"))
                && (status == 101) == path.ends_with("/ws");
            if !refusal.map_or(got_in, |refusal| status == refusal) {
                wrong.push(format!("{route} gave {who} {status}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

fn overviews_hold_only_the_rooms_that_a_key_reaches(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let api = &hub.api;
    let own = hub.api.room();
    let other = hub.api.room();
    for (room, event_type) in [(&own, "tool_use"), (&other, "tool_use"), (&other, "metric")] {
        api.post(
            &format!("{room}/events"),
            &json!({"agent": "ada", "event_type": event_type, "data": {"tokens_in": 1, "command": "bake"}}),
        );
    }
    let link = api.post("/api/auth/share", &json!({"room_id": own.rsplit('/').next(), "role": "viewer"}));
    let keys = [
        json!(api.key),
        claim(api, &link).1["api_key"].take(),
        api.post("/api/keys", &json!({"new_owner": true}))["key"].take(),
    ];
    let counts = keys.map(|key| {
        [
            ("fleet/calls", "calls"),
            ("fleet/spending", "expenses"),
            ("usage", "tasks"),
            ("search?q=bake", "hits"),
        ]
        .map(|(route, field)| {
            api.with_key(&key).get(&format!("/api/{route}"))[field].as_array().unwrap().len()
        })
    });
    assert_eq!(counts, [[2, 1, 1, 2], [1, 0, 0, 1], [0, 0, 0, 0]]);
}

#[test]
fn no_key_reaches_a_log_an_export_or_a_process_that_the_hub_starts() {
    let user = User::new();
    let folder = user.repository("shop", &[("a", b"")]);
    let [node, script] = example_agent();
    let agent = format!(
        "sh -c 'env > {0}/environment; ps -o args --pid $PPID --ppid $PPID > {0}/processes; \
         exec {node} {script}'",
        user.path("").display()
    );
    crate::agents::configure(&user, "example", &agent);
    let log = std::fs::File::create(user.path("log")).unwrap();
    let hub = Hub::run(
        user.autopilot(&["serve", "--json", "--port", "0"])
            .env("AUTOPILOT_TRACE", user.path("trace"))
            .stderr(log),
    );
    let started = hub.api.post("/api/local/agents", &json!({"path": folder}));
    let room = started["room_id"].as_str().unwrap();
    let keys = std::fs::read_to_string(user.path("data/keys.json")).unwrap();
    hub.api.post(
        &format!("/api/rooms/{room}/messages"),
        &json!({"sender": "ada", "content": format!("{keys} {}", hub.open)}),
    );
    let refused = user.run(&["poll", "nowhere", "--url", &hub.api.url, "--key", &hub.api.key]);
    eventually("the agent is up", || {
        (hub.api.get("/api/rooms")[0]["agents"]["example"]["session"]["value"]["link"] == "live")
            .then_some(())
    });

    let files = ["environment", "processes", "log", "trace"]
        .map(|name| std::fs::read_to_string(user.path(name)).unwrap());
    assert!(files[1].contains("autopilot serve"), "{}", files[1]);
    let keys: Value = serde_json::from_str(&keys).unwrap();
    for text in
        files.into_iter().chain([user.ok(&["export", room]), refused.stderr, user.run(&["doctor"]).stdout])
    {
        assert!(
            ["operator", "agent"].iter().all(|role| !text.contains(keys[role].as_str().unwrap())),
            "{text}"
        );
    }
    assert!(!std::fs::read_to_string(user.path("environment")).unwrap().contains("apt_"));
}

fn the_page_may_load_and_reach_only_its_own_origin(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let page = hub.api.request(Method::GET, "/").send().unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    let sources: BTreeSet<_> =
        policy.split(';').flat_map(|directive| directive.split_whitespace().skip(1)).collect();
    assert!(policy.starts_with("default-src 'none'"));
    assert!(policy.contains("frame-ancestors 'none'"));
    assert_eq!(sources, ["'none'", "'self'", "'wasm-unsafe-eval'"].into());
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_key() {
    let user = User::new();
    let hub = Hub::start_with(&user, &["--port", "0", "--public-url", "https://hub.example.com"]);
    assert!(hub.api.url.starts_with("http://127.0.0.1:"));
    assert!(hub.open.starts_with("https://hub.example.com/auth/"));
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

fn a_link_works_once_and_revoking_it_ends_its_key_and_its_socket(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let api = &hub.api;
    let room = hub.api.room();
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

on_both_hubs!(
    every_route_and_socket_lets_in_whom_it_should_and_nobody_else,
    overviews_hold_only_the_rooms_that_a_key_reaches,
    the_page_may_load_and_reach_only_its_own_origin,
    a_link_works_once_and_revoking_it_ends_its_key_and_its_socket,
);
