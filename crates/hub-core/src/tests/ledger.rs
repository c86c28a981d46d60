use std::sync::Arc;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, Usage};
use autopilot_protocol::fleet::Certainty;
use autopilot_protocol::usage::{Charge, ModelRequest, Tokens, UsageReport};
use fastrand::Rng;
use jiff::tz::{self, TimeZone};
use serde_json::{Value, json};

use super::fixture::{BEGAN, FINISHED, Hub, checkout, prompt};
use super::sessions::{FOLDER, MODEL, Session, request};
use crate::ledger::{self, Period};
use crate::prices::PriceTable;
use crate::tunnels::{Launch, Tunnel};
use crate::{archive, fleet};

const DAY: i64 = Timestamp::DAY;
const MILLION: u64 = 1_000_000;

impl Hub {
    fn usage_in(&self, time_zone: TimeZone) -> UsageReport {
        ledger::usage(&self.db, &self.operator, &Period { since: None, until: None, time_zone }).unwrap()
    }

    pub(super) fn usage(&self) -> UsageReport {
        self.usage_in(TimeZone::UTC)
    }

    /// Each day with its output and its dollars.
    fn days(&self) -> Vec<String> {
        let days = self.usage().days.into_iter();
        days.map(|day| format!("{} {} ${:.3}", day.day, day.cost.tokens.output, day.cost.cost_usd)).collect()
    }

    fn local_agent(&self) -> Tunnel {
        self.connect(FOLDER, Launch::Hub { program: "bot".to_owned(), folder: FOLDER.to_owned() }, None)
    }

    fn list(&self, tunnel: &Tunnel, requests: impl IntoIterator<Item = ModelRequest>) {
        let charges: Vec<_> = requests.into_iter().map(Charge::Request).collect();
        self.write(|tx, now| ledger::enter_live(tx, &tunnel.agent, &charges, now));
    }

    fn set_prices(&self, prices: &Value) {
        let table = PriceTable::new(serde_json::from_str(&prices.to_string()).unwrap());
        self.host.prices.replace(Some(Arc::new(table)));
        self.write(|tx, _| ledger::reprice(tx));
    }
}

fn report(output: u64, total_cost_usd: Option<f64>) -> AgentUpdate {
    AgentUpdate::Usage(Usage { total_cost_usd, ..Usage::of(Tokens { output, ..Tokens::default() }) })
}

#[test]
fn forks_and_resumes_count_each_request_once_on_its_own_day_in_any_order() {
    let mut parent = Session::new("parent", 0).turn("Plan", "ok").request("a", 80).total(1.0);
    let fork = parent.fork("fork", DAY).request("b", 10).total(1.1);
    let twig = fork.fork("twig", 2 * DAY).request("c", 5).total(1.15);
    parent.at = 3 * DAY;
    let resumed = parent.clone().request("d", 20).total(1.2);
    for seed in 0..24 {
        let hub = Hub::new();
        let mut sessions = [&parent, &fork, &twig, &resumed, &fork];
        Rng::with_seed(seed).shuffle(&mut sessions);
        sessions.into_iter().for_each(|session| hub.import(session));

        let days =
            ["1970-01-01 80 $1.000", "1970-01-02 10 $0.100", "1970-01-03 5 $0.050", "1970-01-04 20 $0.200"];
        assert_eq!(hub.days(), days, "seed {seed}");
        let costs = ["parent", "fork", "twig"].map(|id| format!("{:.3}", hub.task_of(id).cost_usd.unwrap()));
        assert_eq!(costs, ["1.200", "0.100", "0.050"], "seed {seed}");
        assert_eq!(hub.usage().total.certainty(), Certainty::Reported, "seed {seed}");
    }
}

#[test]
fn a_turn_costs_the_same_whether_its_requests_are_listed_before_or_after_its_report() {
    for (listed_before, listed_after) in [(0, 2), (1, 2), (2, 2), (2, 0)] {
        let hub = Hub::new();
        let tunnel = hub.local_agent();
        hub.send(&tunnel, [BEGAN]);
        let requests = [request("a", 300, hub.clock.get().0), request("b", 100, hub.clock.get().0)];
        hub.list(&tunnel, requests[..listed_before].to_vec());
        // Some agents report only the last request.
        hub.send(&tunnel, [report(100, Some(2.0)), FINISHED]);
        hub.list(&tunnel, requests[..listed_after].to_vec());

        assert_eq!(hub.days(), ["1970-01-01 400 $2.000"], "{listed_before} before");
        let agent = &hub.summary(tunnel.agent.room).agents[&tunnel.agent.name];
        assert_eq!(agent.tokens_out.unwrap().value, 400, "{listed_before} before");
    }
}

#[test]
fn a_report_stands_where_no_request_is_listed_and_its_total_may_start_again() {
    let hub = Hub::new();
    let tunnel = hub.local_agent();
    hub.send(
        &tunnel,
        [report(10, Some(2.0)), report(10, Some(3.0)), report(10, Some(0.5)), report(10, Some(0.75))],
    );
    assert_eq!(hub.days(), ["1970-01-01 40 $3.750"]);
}

#[test]
fn a_late_request_is_no_sign_of_life_and_clears_no_failure() {
    let hub = Hub::new();
    let tunnel = hub.local_agent();
    hub.send(&tunnel, [BEGAN, AgentUpdate::Failed("Overloaded".to_owned())]);
    let before = hub.only_task();
    hub.list(&tunnel, [request("a", MILLION, 1)]);

    let after = hub.only_task();
    assert_eq!(after.cost_usd, Some(5.0));
    assert_eq!((after.status, after.last_seen), (before.status, before.last_seen));
}

#[test]
fn an_unknown_model_is_named_and_gets_no_price_until_the_user_gives_one() {
    let hub = Hub::new();
    let tunnel = hub.local_agent();
    let model = Some(format!("{MODEL}-turbo"));
    hub.list(&tunnel, [request("a", MILLION, 1), ModelRequest { model, ..request("b", MILLION, 1) }]);
    let models = |hub: &Hub| -> Vec<_> {
        hub.usage().models.into_iter().map(|model| (model.model.unwrap(), model.cost.known_usd())).collect()
    };
    assert_eq!(models(&hub), [(MODEL.to_owned(), Some(5.0)), (format!("{MODEL}-turbo"), None)]);
    assert_eq!(hub.only_task().cost_certainty, Certainty::Unknown);

    hub.set_prices(
        &json!({MODEL: {"input": 0, "output": 0.5}, format!("{MODEL}-turbo"): {"input": 1, "output": 7}}),
    );
    assert_eq!(models(&hub), [(format!("{MODEL}-turbo"), Some(7.0)), (MODEL.to_owned(), Some(0.5))]);
    assert_eq!(hub.only_task().cost_certainty, Certainty::Estimated);
}

#[test]
fn each_kind_of_token_and_a_long_request_have_their_own_rates() {
    let hub = Hub::new();
    let long = json!({"above_tokens": 4 * MILLION, "input": 9, "output": 0});
    hub.set_prices(&json!({"m": {"input": 1, "output": 10, "cache_read": 100, "cache_write": 1000, "hour_cache_write": 10_000, "long": long}}));
    let tunnel = hub.local_agent();
    let tokens = Tokens { input: MILLION, output: MILLION, cache_read: MILLION, cache_write: 2 * MILLION };
    let short = ModelRequest {
        model: Some("vendor/m".to_owned()),
        tokens,
        hour_cache_tokens: MILLION,
        ..request("a", 0, 1)
    };
    hub.list(&tunnel, [short.clone()]);
    assert_eq!(hub.usage().total.cost_usd, 11_111.0);

    hub.list(
        &tunnel,
        [ModelRequest { id: "b".to_owned(), tokens: Tokens { input: 2 * MILLION, ..tokens }, ..short }],
    );
    assert_eq!(hub.usage().total.cost_usd, 11_111.0 + 45.0);
}

#[test]
fn an_idle_agents_cost_stays_while_another_works() {
    let hub = Hub::new();
    let (idle, busy) = (hub.local_agent(), hub.local_agent());
    hub.send(&idle, [report(500, None)]);
    let of_idle = || fleet::spending(&hub.db, &hub.operator, 0, hub.clock.get()).unwrap().expenses.remove(0);
    let before = of_idle();
    hub.send(&busy, [report(10, Some(9.0))]);
    assert_eq!(of_idle(), before);
}

#[test]
fn what_a_deleted_task_spent_stays_and_is_not_counted_again() {
    let hub = Hub::new();
    let charge = AgentUpdate::Charge(Charge::Request(request("a", MILLION, 1)));
    let shop = checkout(FOLDER, FOLDER, "main");
    hub.hook("s", &shop, [prompt("One"), charge.clone()]);
    hub.write(|tx, now| archive::delete(tx, hub.number(&hub.only_task()), now));
    hub.hook("s", &shop, [prompt("Two"), charge]);

    let usage = hub.usage();
    assert_eq!(usage.total.cost_usd, 5.0);
    assert_eq!(usage.tasks.into_iter().map(|task| task.task).collect::<Vec<_>>(), [None]);
}

#[test]
fn days_are_those_of_the_zone_that_is_asked_for() {
    let hub = Hub::new();
    let tunnel = hub.local_agent();
    let midnight_in_nepal = DAY - (5 * 60 + 45) * 60_000;
    hub.list(&tunnel, [request("a", 1, midnight_in_nepal - 1), request("b", 2, midnight_in_nepal)]);

    let nepal = TimeZone::fixed(tz::Offset::from_seconds((5 * 60 + 45) * 60).unwrap());
    let days: Vec<_> =
        hub.usage_in(nepal).days.into_iter().map(|day| (day.day, day.cost.tokens.output)).collect();
    assert_eq!(days, [("1970-01-01".to_owned(), 1), ("1970-01-02".to_owned(), 2)]);
}

#[test]
fn a_posted_metric_costs_the_same_however_many_came_before() {
    let hub = Hub::new();
    let room = hub.create_room();
    let post = |number: u32| {
        hub.post_event(room, "bot", "metric", &json!({"tokens_in": number, "cost_usd": number}))
    };
    let steps: Vec<_> = (1..=200).map(|number| hub.db.count_steps(|| post(number))).collect();
    assert_eq!(steps[199], steps[49]);
    assert_eq!(hub.usage().total.cost_usd, 200.0);
}
