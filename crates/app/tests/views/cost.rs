//! The cost screen.

use autopilot_app::samples::{self, DRAWN};
use autopilot_model::storage::Appearance;
use autopilot_protocol::client::{LobbyEvent, Reply};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room::Room;
use wgpui::Size;
use wgpui::harness::Harness;

#[test]
fn a_renamed_room_redraws_its_rows() {
    let ui = samples::room(Appearance::Dark, Size::new(1200.0, 800.0), samples::fleet::cost());
    let mut app = Harness::new(ui, DRAWN);
    assert!(app.shows("reviewer in shop"));

    let renamed = Room { id: "r".to_owned(), name: "store".to_owned(), ..Room::default() };
    app.send(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(renamed)).into());

    assert!(app.shows("reviewer in store"));
    assert!(!app.shows("in shop"));
}
