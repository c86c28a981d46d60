//! The cost screen.

use autopilot_app::samples::cost::{day, reply, report};
use autopilot_app::samples::{self, DRAWN, SampleHub};
use autopilot_model::Timer;
use autopilot_model::storage::Appearance;
use autopilot_protocol::client::{FleetReply, HistoryReply, HistoryRequest, LobbyEvent, Reply};
use autopilot_protocol::fleet::{Certainty, Expense, Spending, Spent};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::usage::{UsageQuery, UsageReport};
use kittest::Queryable;
use wgpui::harness::Harness;
use wgpui::{Key, Size};

use crate::tasks::{WIDE, Workspace};
use crate::{App, history_requests, hub_unreachable};

fn open() -> App {
    let ui = samples::room(Appearance::Dark, Size::new(1200.0, 1000.0), samples::cost::screen());
    let mut app = Harness::new(ui, DRAWN);
    app.ui.take_effects();
    app
}

fn queries(app: &mut App) -> Vec<UsageQuery> {
    let of_usage = |request| if let HistoryRequest::Usage(query) = request { Some(query) } else { None };
    history_requests(app).into_iter().filter_map(of_usage).collect()
}

fn since(ago: i64) -> UsageQuery {
    UsageQuery { since: Some(day(ago)), ..UsageQuery::default() }
}

#[test]
fn it_says_where_each_dollar_comes_from_and_what_has_no_price() {
    let app = open();
    assert!(app.shows("reported by agents"));
    assert!(app.shows("List prices as of 2014-05-01, from a sample table."));
    assert!(app.shows("No price is known for qwen3-coder. You can add prices in /home/me/.config"));
    assert!(app.shows("qwen3-coder: cost unknown"));
}

#[test]
fn a_problem_with_the_price_file_shows_even_when_nothing_was_spent() {
    let mut app = open();
    app.click("Period: Today");
    let mut empty = UsageReport::default();
    empty.prices.problem = Some("line 3 is not JSON".to_owned());
    app.send(reply(since(0), empty));
    assert!(app.shows("Nothing spent in this period"));
    assert!(app.shows("Your own prices are not in use: line 3 is not JSON"));
}

#[test]
fn a_reply_for_another_period_is_dropped_and_the_latest_is_asked_for() {
    let mut app = open();
    app.click("Period: 7 days");
    app.click("Period: A year");
    assert_eq!(queries(&mut app), [since(6)]);

    app.send(reply(since(6), report(7)));
    assert!(app.shows("since Apr 14, 2014"));
    assert_eq!(queries(&mut app), [since(364)]);

    app.send(reply(since(364), report(365)));
    assert!(app.shows("7 May to 13 May 2014"));
}

#[test]
fn a_bar_narrows_the_period_to_its_day_and_a_half_typed_date_asks_nothing() {
    let mut app = open();
    app.click("Monday 12 May");
    let monday = UsageQuery { until: Some(day(0)), ..since(1) };
    assert_eq!(queries(&mut app), std::slice::from_ref(&monday));
    app.send(reply(monday, report(2)));

    app.click("First day");
    app.press(Key::End);
    app.press(Key::Backspace);
    assert!(app.shows("Write a date as year-month-day"));
    assert_eq!(queries(&mut app), []);
    app.type_text("0");
    assert_eq!(queries(&mut app), [UsageQuery { until: Some(day(0)), ..since(3) }]);
}

#[test]
fn a_failure_takes_another_periods_figures_away() {
    let mut app = open();
    app.click("Period: Today");
    app.send(Reply::History(HistoryReply::Usage(since(0), Err(hub_unreachable()))).into());
    assert!(!app.shows("reported by agents"));
    app.ui.take_effects();
    app.click("Try again");
    assert_eq!(queries(&mut app), [since(0)]);
}

#[test]
fn a_turn_refreshes_the_figures_at_a_bounded_rate_and_a_row_leads_to_its_task() {
    let mut workspace = Workspace::open(SampleHub::busy(), WIDE);
    workspace.receive(samples::cost::screen());
    let Workspace { app, hub } = &mut workspace;
    app.ui.take_effects();
    let mut asked = 0;
    for cents in 1..50 {
        hub.tasks[3].cost_usd = Some(f64::from(cents) / 100.0);
        app.send(hub.task_updated(3));
        for query in queries(app) {
            asked += 1;
            app.send(reply(query, report(30)));
        }
    }
    assert_eq!(asked, 1);
    app.send(Timer::RefreshCost.into());
    assert_eq!(queries(app), [since(29)]);

    app.click("By task");
    app.click("Tax table in shop:");
    assert_eq!(workspace.title(), "Tax table");
}

#[test]
fn a_tasks_cost_says_how_far_it_can_be_trusted_wherever_it_shows() {
    for (certainty, words) in
        [(Certainty::Estimated, "$0.003 at list prices"), (Certainty::Unknown, "at least $0.003")]
    {
        let mut hub = SampleHub::default();
        let task = hub.start("Tax table", "codex");
        hub.spend(task, 0.003, certainty);
        hub.set_status(task, Status::Idle);
        let mut workspace = Workspace::open(hub, WIDE);
        assert!(workspace.app.shows(&format!("codex  ·  {words}")));
        assert!(workspace.app.shows(&format!("Finished in 2ms · {words}")));

        workspace.app.click("Room shop");
        assert!(workspace.app.shows(&format!("1.0k tokens  ·  {words}")));
    }
}

#[test]
fn a_tiny_budget_shows_as_it_was_set() {
    let mut app = open();
    let spent = Spent { cost_usd: 0.002, ..Spent::default() };
    let expenses = vec![Expense { room_id: "r".to_owned(), agent: "a".to_owned(), day: day(0), spent }];
    let spending = Spending { expenses, today: day(0), daily_budget_usd: Some(0.001) };
    app.send(Reply::Fleet(FleetReply::Spending(Ok(spending))).into());
    assert!(app.shows("Over today's budget: $0.002 of $0.001"));
    assert!(app.root().query_by_value("0.001").is_some());

    app.now = app.now + std::time::Duration::from_secs(24 * 3600);
    app.click("By task");
    assert!(!app.shows("today's budget"), "that was yesterday");
}

#[test]
fn a_renamed_room_redraws_its_rows() {
    let mut app = open();
    app.click("By task");
    assert!(app.shows("Tax table in shop"));

    let renamed = Room { id: "r".to_owned(), name: "store".to_owned(), ..Room::default() };
    app.send(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(renamed)).into());

    assert!(app.shows("Tax table in store"));
    assert!(!app.shows("in shop"));
}
