//! What counts as seen, and the card about the rest.

use autopilot_app::samples::fleet::digest;
use autopilot_app::samples::room_id;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::{Action, ConversationId, Timer};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetReply, FleetRequest, LobbyEvent, Reply, Request};
use autopilot_protocol::digest::{AgentDigest, Digest, Since};
use autopilot_protocol::ids::BackendId;
use serde_json::json;
use wgpui::{Input, Key, Point};

use crate::room::{HOUR_MS, Team};
use crate::session::AGENT;
use crate::{SECOND, requests};

const IN_THREAD: Point = Point::new(700.0, 300.0);

fn news() -> Digest {
    let mut news = digest();
    news.agents.truncate(1);
    AGENT.clone_into(&mut news.agents[0].agent);
    news
}

impl Team {
    fn move_pointer(&mut self) {
        self.app.wait(SECOND);
        self.app.input(Input::PointerMoved(IN_THREAD));
    }

    /// Answers the request for a digest if there is one, and gives where that starts.
    fn answer(&mut self, digest: Digest) -> Option<Since> {
        let since = requests(&mut self.app).into_iter().rev().find_map(|request| match request {
            Request::Fleet(FleetRequest::Digest(_, since)) => Some(since),
            _ => None,
        })?;
        self.app.send(Reply::Fleet(FleetReply::Digest(room_id(), since, Ok(digest))).into());
        Some(since)
    }

    /// The user leaves the window with the focus while this many replies come.
    fn back_after(replies: usize) -> (Self, Since) {
        let mut team = Self::with_agent();
        team.answer(Digest::default());
        team.reply("Seen.");
        team.move_pointer();
        let since = Since::Seq(team.seq);
        for _ in 0..replies {
            team.reply("Missed.");
        }
        team.app.wait(60 * SECOND);
        team.move_pointer();
        (team, since)
    }

    fn visit_cost(&mut self) {
        self.app.send(Command::Show(ScreenKind::Cost).into());
        self.app.send(Action::OpenRoom(room_id()).into());
    }

    /// The lobby says that the agent has finished.
    fn finish(&mut self) {
        let fact = |seq: u64, value| json!({"seq": seq, "value": value});
        let now = json!(Timestamp(self.app.now.0 + HOUR_MS));
        let agent = json!({
            "said": fact(2, json!("idle")), "has_worked": fact(1, json!(true)),
            "changed_at": fact(2, now.clone()), "finished_at": fact(2, now),
        });
        let room = json!({"id": "r", "name": "release", "last_seq": self.seq, "agents": {AGENT: agent}});
        let changed = LobbyEvent::Changed(serde_json::from_value(room).unwrap());
        self.app.send(Reply::Lobby(BackendId::Local, changed).into());
    }

    fn open_items(&self) -> usize {
        self.app.ui.app().model.stores.inbox.items().len()
    }
}

#[test]
fn a_window_that_kept_the_focus_gets_a_card_where_the_user_left_off() {
    let (mut team, since) = Team::back_after(1);
    assert_eq!(team.answer(news()), Some(since));
    let tops =
        ["Seen.", "You left off here", "Since you left", "Missed."].map(|label| team.app.bounds_of(label).y);
    assert!(tops.is_sorted(), "{tops:?}");
}

#[test]
fn on_a_first_visit_the_card_leaves_the_latest_reply_at_the_end() {
    let mut team = Team::wide();
    team.reply("Working.");
    team.reply("Done.");
    team.app.send(Action::ChooseConversation(ConversationId::with_agent(room_id(), AGENT)).into());
    team.app.send(Command::CatchUp.into());
    team.answer(news());
    let tops = ["Working.", "In the last day", "Done."].map(|label| team.app.bounds_of(label).y);
    assert!(tops.is_sorted(), "{tops:?}");
}

#[test]
fn a_pointer_that_moves_now_and_then_is_no_absence() {
    let mut team = Team::with_agent();
    team.answer(Digest::default());
    for _ in 0..3 {
        team.reply("Watched.");
        team.app.wait(50 * SECOND);
        team.move_pointer();
    }
    assert_eq!(team.answer(news()), None);
}

#[test]
fn with_nothing_to_say_there_is_only_the_line() {
    let (mut team, _) = Team::back_after(1);
    let account = AgentDigest { agent: AGENT.to_owned(), call_count: 3, ..AgentDigest::default() };
    team.answer(Digest { agents: vec![account], ..Digest::default() });
    assert!(team.app.shows("You left off here"));
    assert!(!team.app.shows("Since you left"));
}

#[test]
fn a_card_that_was_never_on_screen_outlasts_a_later_absence_and_one_that_was_does_not() {
    let (mut team, since) = Team::back_after(60);
    team.answer(news());
    assert!(!team.app.shows("Since you left"));
    team.reply("More.");
    team.visit_cost();
    assert_eq!(team.answer(news()), Some(since));

    team.app.click("Catch up");
    assert!(team.app.shows("Since you left"));
    team.app.click("Jump to latest");
    team.app.send(Command::Show(ScreenKind::Cost).into());
    let seen = team.seq;
    team.reply("Later.");
    team.app.send(Action::OpenRoom(room_id()).into());
    assert_eq!(team.answer(news()), Some(Since::Seq(seen)));
}

#[test]
fn a_card_stays_current_and_the_palette_brings_a_dismissed_one_back() {
    let (mut team, since) = Team::back_after(1);
    team.answer(news());
    team.tool("Bash", &json!({"command": "make"}), &json!({}));
    team.app.send(Timer::RefreshCatchUps.into());
    let mut later = news();
    later.agents[0].finished_todos = vec!["Round once".to_owned()];
    assert_eq!(team.answer(later), Some(since));
    assert!(team.app.shows("Round once"));

    team.app.click("Dismiss the catch-up");
    team.visit_cost();
    assert_eq!(team.answer(news()), None);

    team.app.shortcut('k');
    team.app.type_text("catch up");
    team.app.press(Key::Enter);
    assert_eq!(team.answer(news()), Some(since));
    assert!(team.app.shows("Since you left"));
}

#[test]
fn finished_work_is_cleared_only_while_its_end_is_on_screen_and_the_user_is_there() {
    let mut team = Team::with_agent();
    team.reply("Done.");
    team.app.wait(60 * SECOND);
    team.finish();
    assert_eq!(team.open_items(), 1);
    team.move_pointer();
    assert_eq!(team.open_items(), 0);

    let (mut team, _) = Team::back_after(60);
    team.app.scroll_at(IN_THREAD, -400.0);
    team.finish();
    team.move_pointer();
    assert_eq!(team.open_items(), 1);
    team.app.scroll_at(IN_THREAD, 400.0);
    team.move_pointer();
    assert_eq!(team.open_items(), 0);
}

#[test]
fn a_channel_does_not_clear_work_that_others_have_written_over() {
    let mut team = Team::wide();
    team.reply("Done.");
    team.append(json!({"type": "message", "id": "m", "room_id": "r", "sender": "lead", "content": "Next."}));
    team.finish();
    team.move_pointer();
    assert_eq!(team.open_items(), 1);
}
