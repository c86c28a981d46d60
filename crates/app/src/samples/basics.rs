//! What the samples are made of, and the overlay that the platforms compare.

use autopilot_model::storage::Appearance;
use autopilot_model::{Launch, Message, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Reply, RoomEvent};
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::op::{CallReport, CallState, CallUpdate, ChatMessage, Place, ThreadOp, Voice};
use autopilot_protocol::repo::Target;
use serde_json::json;
use wgpui::{Environment, Size, Time, Ui};

use crate::application::Autopilot;

/// When the sample starts.
pub const START: Time = Time(1_400_000_000_000);
/// When it is drawn: the overlay has opened, and the pulse is at its brightest.
pub const DRAWN: Time = Time(START.0 + 1_400);
/// The sample's viewport.
pub const VIEWPORT: Size = Size::new(900.0, 800.0);
/// What [`Scene::describe`](wgpui::Scene::describe) gives for the dark gallery at scale 1.5, on every platform.
pub const GALLERY_SCENE: &str = include_str!("../../tests/gallery.scene");

const REPLY: &str = "## Plan\n\nFix the **header** in `app.css`, as [the guide](https://example.com) says, \
    and then run every test again to see that nothing else has moved.\n\n1. ~~Guess~~ *Measure*\n\n```sh\ncargo test\n```";

/// An open overlay with nothing in it.
pub fn empty_overlay(appearance: Appearance, scale: f32) -> Ui<Autopilot> {
    let opening = Opening::Explore(Target::Folder("/work/sample".to_owned()));
    let launch = Launch { opening, appearance: Some(appearance), ..Launch::default() };
    Autopilot::start(launch, Environment { scale, ..Environment::new(VIEWPORT) }, START)
}

/// A report that puts the call in slot `slot` into `state`.
pub fn call(slot: u64, name: &str, state: CallState, at: Time, report: CallReport) -> ThreadOp {
    let report =
        CallReport { id: slot.to_string(), name: Some(name.to_owned()), state: Some(state), ..report };
    let update = CallUpdate { order: at.0 as u64, at: Timestamp(at.0), author: None, report };
    ThreadOp::Call(Place(slot, 0), Box::new(update))
}

pub fn say(slot: u64, voice: Voice, text: &str) -> ThreadOp {
    ThreadOp::Say(Place(slot, 0), ChatMessage::new(voice, text))
}

/// The room of every sample.
pub fn room_id() -> RoomId {
    RoomId::local("r")
}

/// `op` as the network delivers it to the samples' room.
pub fn in_room(op: ThreadOp) -> Message {
    Reply::Room(room_id(), RoomEvent::Decoded(vec![op].into())).into()
}

/// Applies `op` to the overlay, as the exploration that narrates there does.
pub fn add_to_overlay(ui: &mut Ui<Autopilot>, op: ThreadOp) {
    let repository = ui.app_mut().model.repository.as_mut().expect("the sample explores a repository");
    repository.overlay.conversation.apply(op);
}

/// The overlay with every kind of entry and a card in every state, drawn.
pub fn gallery(appearance: Appearance, scale: f32) -> Ui<Autopilot> {
    let mut ui = empty_overlay(appearance, scale);
    add_to_overlay(&mut ui, say(0, Voice::User, "Why does the header overflow?"));
    let tools = [
        "web_search",
        "Bash",
        "http_request",
        "Read",
        "get_current_location",
        "send_email",
        "spawn_worker",
        "Edit",
    ];
    for ((state, name), slot) in CallState::ALL.into_iter().zip(tools).zip(1..) {
        let duration_ms = matches!(state, CallState::Completed | CallState::Failed).then_some(200);
        let report =
            CallReport { input: Some(json!({"query": "header"})), duration_ms, ..CallReport::default() };
        add_to_overlay(&mut ui, call(slot, name, state, START, report));
    }
    add_to_overlay(&mut ui, say(10, Voice::Assistant, REPLY));
    add_to_overlay(&mut ui, say(11, Voice::Error, "The tracker is not connected."));
    add_to_overlay(&mut ui, say(12, Voice::System, "Run cancelled."));
    ui.frame(DRAWN);
    ui
}
