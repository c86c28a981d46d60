//! What is around an agent's composer: its queue, its settings, its slash commands and its terminal.

use autopilot_app::samples::room_id;
use autopilot_model::{Action, ConversationId};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Reply, Request, RoomEvent};
use autopilot_protocol::ids::Seq;
use autopilot_protocol::queue::{Prompt, QueueAction};
use autopilot_protocol::session::Steering;
use serde_json::{Value, json};
use wgpui::Key;

use crate::room::Team;
use crate::{SECOND, requests};

impl Team {
    pub(crate) fn with_session(session: &Value) -> Self {
        let mut team = Self::wide();
        team.app.send(Action::ChooseConversation(ConversationId::with_agent(room_id(), "bot")).into());
        team.session(session);
        team
    }

    pub(crate) fn record(&mut self, mut record: Value) -> u64 {
        self.seq += 1;
        record["seq"] = self.seq.into();
        record["created_at"] = json!(Timestamp(0));
        self.receive(RoomEvent::Record(serde_json::from_value(record).unwrap()));
        self.seq
    }

    fn session(&mut self, session: &Value) {
        self.record(json!({"type": "session", "agent": "bot", "session": session}));
    }

    fn menus(&mut self, menus: Value) {
        self.app.send(
            Reply::Menus(room_id(), "bot".to_owned(), Ok(serde_json::from_value(menus).unwrap())).into(),
        );
        self.app.wait(SECOND);
    }

    fn steerings(&mut self) -> Vec<Steering> {
        let steering =
            |request| if let Request::Steer { steering, .. } = request { Some(steering) } else { None };
        requests(&mut self.app).into_iter().filter_map(steering).collect()
    }
}

fn live() -> Value {
    json!({"origin": "local", "link": "live", "abilities": {}})
}

#[test]
fn a_queued_message_shows_once_and_goes_back_to_the_composer_for_editing() {
    let mut team = Team::with_session(&live());
    team.event("bot", "status_change", &json!({"status": "working"}));
    let message = json!({"type": "message", "id": "m", "room_id": "r", "sender": "me", "to": "bot", "content": "Whole text"});
    let seq = team.record(message);
    let mut session = live();
    session["queue"] = json!([{"seq": seq, "state": "waiting", "preview": "Preview"}]);
    team.session(&session);
    assert!(!team.app.shows("Whole text"));
    assert!(team.app.shows("Stop and send"), "this agent takes no message in a turn");

    team.app.type_text("Typed since");
    team.app.click("Edit");
    let edit = Request::ChangeQueue {
        room: room_id(),
        agent: "bot".to_owned(),
        message: Seq(seq),
        action: QueueAction::Edit,
    };
    assert!(requests(&mut team.app).contains(&edit));
    team.record(json!({"type": "taken", "agent": "bot", "message_seq": seq, "withdrawn": true}));
    team.session(&live());
    assert!(!team.app.shows("Whole text"));
    team.app.send(
        Reply::TakenBack(
            room_id(),
            "bot".to_owned(),
            Prompt { text: "Whole text".to_owned(), ..Prompt::default() },
        )
        .into(),
    );
    let id = ConversationId::with_agent(room_id(), "bot");
    assert_eq!(
        team.app.ui.app().model.stores.rooms.conversation(&id).unwrap().draft(),
        "Whole text\nTyped since"
    );
}

#[test]
fn a_model_is_picked_from_the_agents_own_and_what_it_lacks_is_said() {
    let mut session = live();
    session["model"] = json!({"value": "big", "name": "Big"});
    let mut team = Team::with_session(&session);
    let choices = json!([{"value": "big", "name": "Big"}, {"value": "small", "name": "Small"}]);
    team.app.click("Model: Big");
    team.menus(json!({"settings": [{"id": "m", "kind": "model", "value": "big", "choices": choices}]}));
    team.app.click("Small");
    assert_eq!(team.steerings(), [Steering::Set { setting: "m".to_owned(), value: "small".to_owned() }]);

    for (control, lack) in [
        ("Effort: not offered", "This agent offers no choice of effort for this model."),
        ("Mode: not offered", "This agent offers no modes, so its own settings decide when it asks."),
    ] {
        team.app.click(control);
        team.app.wait(SECOND);
        assert!(team.app.shows(lack));
        team.app.press(Key::Escape);
    }
}

#[test]
fn a_slash_command_is_chosen_with_the_arrows_and_enter_and_sent_only_by_a_second_enter() {
    let mut team = Team::with_session(&live());
    team.app.type_text("/re");
    team.menus(json!({"commands": [{"name": "review"}, {"name": "init"}, {"name": "reset"}]}));
    team.app.press(Key::Down);
    team.app.press(Key::Enter);
    assert_eq!(team.app.ui.field_state().unwrap().value, "/reset ");

    team.app.type_text("all");
    team.app.press(Key::Enter);
    let content =
        |request| if let Request::Send { message, .. } = request { Some(message.content) } else { None };
    assert_eq!(Vec::from_iter(requests(&mut team.app).into_iter().filter_map(content)), ["/reset all"]);
}

#[test]
fn a_terminal_with_no_route_is_named_and_can_be_continued_here() {
    let terminal = json!({"name": "Konsole on pts/3", "remark": "Only tmux can reach it."});
    let mut team = Team::with_session(&json!({"origin": "terminal", "link": "live", "terminal": terminal}));
    assert!(team.app.shows("It runs in Konsole on pts/3. Only tmux can reach it."));
    assert!(!team.app.shows("Send"));
    team.app.click("Continue here");
    assert_eq!(team.steerings(), [Steering::ContinueHere]);

    team.session(&json!({"origin": "terminal", "link": "live", "terminal": {"takes_messages": true}}));
    assert!(team.app.shows("Send"));
}
