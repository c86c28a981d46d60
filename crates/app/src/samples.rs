//! Fixed inputs that the native and the browser tests draw.

pub mod fleet;
mod screens;
mod widgets;

use autopilot_model::storage::Appearance;
use autopilot_model::{Launch, Message, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{CallReport, CallState, CallUpdate, Place, ThreadOp, Utterance, Voice};
use autopilot_protocol::repo::Target;
use serde_json::json;
use wgpui::{Environment, Size, Time, Ui};

pub use screens::{RICH_REPLY, room, screens};
pub use widgets::Widgets;

use crate::Autopilot;

/// When the sample starts.
pub const START: Time = Time(1_400_000_000_000);
/// When it is drawn: the overlay has opened, and the pulse is at its brightest.
pub const DRAWN: Time = Time(START.0 + 1_400);
/// The sample's viewport.
pub const VIEWPORT: Size = Size::new(900.0, 800.0);
/// What [`Scene::describe`](wgpui::Scene::describe) gives for the dark gallery at scale 1.5, on every platform.
pub const GALLERY_SCENE: &str = include_str!("../tests/gallery.scene");

const REPLY: &str = "## Plan\n\nFix the **header** in `app.css`, as [the guide](https://example.com) says, \
    and then run every test again to see that nothing else has moved.\n\n1. Find the cause\n2. ~~Guess~~ *Measure*\n\n```sh\ncargo test\n```";

/// An open overlay with nothing in it.
pub fn empty_overlay(appearance: Appearance, scale: f32) -> Ui<Autopilot> {
    let opening = Opening::Explore(Target::Folder("/work/sample".to_owned()));
    let launch = Launch { opening, appearance: Some(appearance), ..Launch::default() };
    Autopilot::start(launch, Environment { scale, ..Environment::new(VIEWPORT) }, START)
}

/// A report that puts the call in slot `slot` into `state`.
pub fn call(slot: u64, name: &str, state: CallState, at: Time, report: CallReport) -> Message {
    let report =
        CallReport { id: slot.to_string(), name: Some(name.to_owned()), state: Some(state), ..report };
    Message::Op(ThreadOp::Call(
        Place(slot, 0),
        Box::new(CallUpdate { order: at.0 as u64, at: Timestamp(at.0), author: None, report }),
    ))
}

/// The overlay with every kind of entry and a card in every state, drawn.
pub fn gallery(appearance: Appearance, scale: f32) -> Ui<Autopilot> {
    let mut ui = empty_overlay(appearance, scale);
    let say =
        |slot, voice, text: &str| Message::Op(ThreadOp::Say(Place(slot, 0), Utterance::new(voice, text)));
    ui.send(say(0, Voice::User, "Why does the header overflow?"), START);
    let tools =
        ["web_search", "Bash", "http_request", "Read", "get_current_location", "send_email", "spawn_worker"];
    for ((state, name), slot) in CallState::ALL.into_iter().zip(tools).zip(1..) {
        let duration_ms = matches!(state, CallState::Completed | CallState::Failed).then_some(200);
        ui.send(
            call(
                slot,
                name,
                state,
                START,
                CallReport { input: Some(json!({"query": "header"})), duration_ms, ..CallReport::default() },
            ),
            START,
        );
    }
    ui.send(say(10, Voice::Assistant, REPLY), START);
    ui.send(say(11, Voice::Error, "The tracker is not connected."), START);
    ui.send(say(12, Voice::System, "Run cancelled."), START);
    ui.frame(DRAWN);
    ui
}
