use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState, LogLevel, LogLine};
use autopilot_protocol::search::{Hit, HitKind, SearchQuery};
use fastrand::Rng;
use serde_json::json;

use super::fixture::{Hub, checkout, prompt};
use super::sessions::Session;
use crate::{Caller, search};

impl Hub {
    fn search_as(&self, caller: &Caller, query: &SearchQuery) -> Vec<Hit> {
        while self.write(|tx, _| search::index_some(tx)) {}
        search::search(&self.db, caller, query).unwrap().hits
    }

    pub(super) fn search(&self, text: &str) -> Vec<Hit> {
        self.search_as(&self.operator, &query(text))
    }

    /// Each hit's snippet, with its marks in brackets.
    fn marked(&self, text: &str) -> Vec<String> {
        let mark = |mut hit: Hit| {
            for mark in hit.marks.iter().rev() {
                hit.snippet.insert(mark.end, ']');
                hit.snippet.insert(mark.start, '[');
            }
            hit.snippet
        };
        self.search(text).into_iter().map(mark).collect()
    }
}

fn query(text: &str) -> SearchQuery {
    SearchQuery { text: text.to_owned(), ..SearchQuery::default() }
}

fn hub_with(texts: &[&str]) -> Hub {
    let hub = Hub::new();
    let room = hub.create_room();
    for text in texts {
        hub.post_message(room, &json!({"sender": "you", "content": text}));
    }
    hub
}

#[test]
fn identifiers_paths_and_unspaced_scripts_are_found_and_marked() {
    for (text, typed, marked) in [
        ("Call parseHTMLPage now", "parsehtmlpage", "Call [parseHTMLPage] now"),
        ("Call parseHTMLPage now", "HtmlPage", "Call parse[HTMLPage] now"),
        ("Call parseHTMLPage now", "parseHT", "Call [parseHT]MLPage now"),
        ("See round_total()", "round_total", "See [round_total]()"),
        ("See round_total()", "total ", "See round_[total]()"),
        ("In /shop/src/cart.js:41", "src/cart.js", "In /shop/[src/cart.js]:41"),
        ("请修复购物车的四舍五入", "购物车", "请修复[购物车]的四舍五入"),
        ("カートの丸めを直す", "丸め", "カートの[丸め]を直す"),
        ("장바구니를 고쳐", "장바구니", "[장바구니]를 고쳐"),
        ("修复cart.js里的错误", "cart", "修复[cart].js里的错误"),
        ("Ein Café in KÖLN", "cafe köln", "Ein [Café] in [KÖLN]"),
        ("Cafe\u{301} 🦀crab", "café crab", "[Cafe\u{301}] 🦀[crab]"),
        ("\u{1b}[31merror\u{1b}[0m: no", "error", "[error]: no"),
    ] {
        assert_eq!(hub_with(&[text, "Something else"]).marked(typed), [marked], "{typed}");
    }
}

#[test]
fn quotes_make_a_phrase_and_only_an_unfinished_last_word_is_a_prefix() {
    let hub = hub_with(&["round the total", "total is round", "rounding", "车物购"]);
    assert_eq!(hub.marked("round total"), ["[total] is [round]", "[round] the [total]"]);
    assert_eq!(hub.marked("\"the total\" round"), ["[round] [the total]"]);
    assert_eq!(hub.marked("“round total”"), [""; 0]);
    assert_eq!(hub.marked("round"), ["total is [round]", "[round] the total", "[round]ing"]);
    assert_eq!(hub.marked("round ").len(), 2);
    assert_eq!(hub.marked("购物车"), [""; 0]);
}

#[test]
fn any_text_is_a_query_and_a_text_finds_itself() {
    const PIECES: [&str; 24] = [
        "\"",
        "'",
        "*",
        "(",
        ")",
        "-",
        "^",
        ":",
        "+",
        " ",
        " ",
        "AND",
        "OR",
        "NOT",
        "NEAR",
        "text",
        "\0",
        "\\",
        "é",
        "\u{301}",
        "购",
        "İß",
        "aB1",
        "ไทย",
    ];
    let hub = Hub::new();
    let room = hub.create_room();
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let text: String = (0..random.usize(..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        hub.search(&text);
        let text = format!("case{seed}x {}", text.replace('\0', " "));
        let seq = hub.post_message(room, &json!({"sender": "you", "content": text}));
        assert_eq!(hub.search(&text).iter().map(|hit| hit.seq).collect::<Vec<_>>(), [seq], "{text:?}");
    }
    assert_eq!(hub.search(&"word ".repeat(100_000)), []);
}

#[test]
fn what_was_said_comes_before_what_was_printed_and_a_call_is_one_hit() {
    let hub = Hub::new();
    hub.import(&Session::new("old", 0).turn("Fix the rounding", "ok"));
    let room = hub.create_room();
    let output = format!("{} rounding failed {}", "before ".repeat(2_000), "after ".repeat(2_000));
    for (state, result) in [("running", "rounding"), ("completed", output.as_str())] {
        let input = json!({"command": "cat src/cart.js"});
        hub.post_call(room, &json!({"agent": "a", "id": "1", "name": "Bash", "state": state, "input": input, "result": result}));
    }

    let hits = hub.search("rounding");
    assert_eq!(hits.iter().map(|hit| hit.kind).collect::<Vec<_>>(), [HitKind::Prompt, HitKind::Output]);
    assert!(hits[1].snippet.starts_with("…before before"), "{}", hits[1].snippet);
    assert!(hits[1].snippet.ends_with("after after…"), "{}", hits[1].snippet);
    assert_eq!(
        hub.search("cart.js").iter().map(|hit| (hit.kind, hit.seq)).collect::<Vec<_>>(),
        [(HitKind::Command, 1)]
    );
}

#[test]
fn filters_and_a_keys_own_room_narrow_the_hits() {
    let hub = Hub::new();
    hub.clock.set(Timestamp(9_000));
    hub.import(&Session::new("shop", 1_000).turn("Rye", "ok"));
    hub.import(&Session { folder: "/mill".to_owned(), ..Session::new("mill", 2_000) }.turn("Rye", "ok"));
    hub.hook("live", &checkout("/mill", "/mill", "main"), [prompt("Rye")]);
    let titles = |caller: &Caller, query| -> Vec<_> {
        hub.search_as(caller, &query).into_iter().map(|hit| hit.title).collect()
    };
    let shop = Some(hub.task_of("shop").room_id);
    let operator = &hub.operator;

    assert_eq!(titles(operator, query("rye")), ["Rye", "mill", "shop"]);
    assert_eq!(titles(operator, SearchQuery { room_id: shop.clone(), ..query("rye") }), ["shop"]);
    let (since, until) = (Some(Timestamp(2_000)), Some(Timestamp(3_000)));
    assert_eq!(titles(operator, SearchQuery { since, until, ..query("rye") }), ["mill"]);
    assert_eq!(titles(operator, SearchQuery { agent: Some("other".to_owned()), ..query("rye") }), [""; 0]);
    assert_eq!(
        titles(operator, SearchQuery { agent: Some("bot".to_owned()), limit: Some(2), ..query("rye") }).len(),
        2
    );
    assert_eq!(titles(&Caller { only_room: shop, ..operator.clone() }, query("rye")), ["shop"]);
    let stranger = crate::tables::keys::unused_owner(&hub.db).unwrap();
    assert_eq!(titles(&Caller { owner: stranger, ..operator.clone() }, query("rye")), [""; 0]);
}

#[test]
fn a_secret_cannot_be_found() {
    let hub = Hub::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    hub.import(&Session::new("s", 0).turn(&format!("Use {token}"), &format!("token {token}")));
    assert_eq!(hub.search(&token), []);
    assert_eq!(hub.search("redacted").len(), 2);
}

#[test]
fn the_latest_hits_come_first_whatever_order_sessions_were_imported_in() {
    let mut days: Vec<i64> = (0..30).collect();
    Rng::with_seed(1).shuffle(&mut days);
    let hub = Hub::new();
    for day in days {
        hub.import(&Session::new(&day.to_string(), day * Timestamp::DAY).turn("Bake", "ok"));
    }
    let days_found = |until| {
        let hits = hub.search_as(&hub.operator, &SearchQuery { limit: Some(2), until, ..query("bake") });
        hits.iter().map(|hit| hit.at.0 / Timestamp::DAY).collect::<Vec<_>>()
    };
    assert_eq!(days_found(None), [29, 28]);
    assert_eq!(days_found(Some(Timestamp(10 * Timestamp::DAY))), [9, 8]);
}

#[test]
fn a_call_that_says_a_word_often_hides_no_other_hit() {
    let hub = Hub::new();
    let mut session = Session::new("s", 0).turn("Bake", "barley");
    let log = Some(LogLine { message: "barley".to_owned(), level: LogLevel::Info });
    let line = AgentUpdate::call("", "busy", CallState::Running, CallReport { log, ..CallReport::default() });
    session.push(std::iter::repeat_n(line, 40));
    hub.import(&session);
    assert_eq!(hub.search_as(&hub.operator, &SearchQuery { limit: Some(2), ..query("barley") }).len(), 2);
}

#[test]
fn a_title_comes_first_and_no_task_crowds_out_the_others() {
    let hub = Hub::new();
    hub.import(&Session::new("renamed", 0).turn("Mill", "ok"));
    hub.import(&Session::new("quiet", 100).turn("Bake", "ok"));
    hub.import(&(0..5).fold(Session::new("loud", 200), |session, _| session.turn("Bake", "ok")));
    let renamed = hub.number(&hub.task_of("renamed"));
    crate::tables::tasks::set_user_title(&hub.db, renamed, Some("Bakery hours")).unwrap();

    let hits = hub.search_as(&hub.operator, &SearchQuery { agent: Some("Bot".to_owned()), ..query("bake") });
    let titles: Vec<_> = hits.iter().map(|hit| &*hit.title).collect();
    assert_eq!(titles, ["Bakery hours", "loud", "loud", "loud", "quiet", "loud", "loud"]);
    assert_eq!(hits[0].kind, HitKind::Title);
}
