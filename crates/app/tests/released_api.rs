//! A program that was written against release 0.1.0. Every later release must compile and pass it as
//! it stands, so it is never edited: after a rename, the old name stays as a deprecated alias.
#![allow(deprecated)]

use autopilot_app::AutopilotChatPane;
use autopilot_model::repository::Repository;
use autopilot_model::{Launch, Message, Model, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{CallReport, CallUpdate, Place, Voice};
use autopilot_protocol::repo::Target;
use wgpui::{Key, KeyPress, Point, Rect, Size};

const NOW: Timestamp = Timestamp(1_000);
const VIEWPORT: Size = Size::new(1280.0, 800.0);

fn exploring() -> Model {
    let target: Target = "octo/widgets".parse().expect("a repository's name");
    let mut model = Model::new(Launch { opening: Opening::Explore(target), ..Launch::default() });
    model.update(Message::Started, NOW);
    model
}

fn repository(model: &Model) -> &Repository {
    model.repository.as_ref().expect("a repository is open")
}

fn repository_mut(model: &mut Model) -> &mut Repository {
    model.repository.as_mut().expect("a repository is open")
}

fn press(model: &Model, key: Key) -> Option<Message> {
    AutopilotChatPane::new(repository(model)).handle_key(KeyPress::from(key))
}

#[test]
fn the_pane_fits_a_phone() {
    assert_eq!(AutopilotChatPane::bounds(Size::new(360.0, 640.0)), Rect::new(8.0, 60.0, 344.0, 572.0));
}

#[test]
fn the_pane_contains_its_own_points_only_while_it_is_shown() {
    let mut model = exploring();
    let inside: Point = AutopilotChatPane::bounds(VIEWPORT).center();

    repository_mut(&mut model).overlay.show(Some("octo"), NOW);
    let pane = AutopilotChatPane::new(repository(&model));
    assert!(pane.contains(VIEWPORT, inside));
    assert!(!pane.contains(VIEWPORT, Point::new(0.0, 0.0)));

    repository_mut(&mut model).overlay.hide(NOW);
    assert!(!AutopilotChatPane::new(repository(&model)).contains(VIEWPORT, inside));
}

#[test]
fn escape_hides_the_pane_and_a_shows_it() {
    let mut model = exploring();
    repository_mut(&mut model).overlay.show(None, NOW);
    assert_eq!(press(&model, Key::Character('a')), None);
    assert_eq!(press(&model, Key::Escape), Some(Message::HideOverlay));

    model.update(Message::HideOverlay, NOW);
    assert!(!repository(&model).overlay.is_visible());
    assert_eq!(press(&model, Key::Escape), None);
    assert_eq!(press(&model, Key::Character('a')), Some(Message::ShowOverlay));

    model.update(Message::ShowOverlay, NOW);
    assert!(repository(&model).overlay.is_visible());
}

#[test]
fn messages_and_tool_cards_are_added_at_the_end() {
    let mut model = exploring();
    let overlay = &mut repository_mut(&mut model).overlay;
    let earlier = overlay.thread().entries().len();

    let mut places: Vec<Place> = Vec::new();
    for voice in [Voice::User, Voice::Assistant, Voice::System, Voice::Error] {
        places.push(overlay.push(voice, "Some text"));
    }
    let report = CallReport { id: "1".to_owned(), name: Some("Read".to_owned()), ..CallReport::default() };
    places.push(overlay.push_tool(CallUpdate { order: 1, at: NOW, report, ..CallUpdate::default() }));

    assert_eq!(overlay.thread().entries().len(), earlier + 5);
    let Place(first, _) = places[0];
    assert_eq!(places, (first..first + 5).map(|group| Place(group, 0)).collect::<Vec<_>>());
}
