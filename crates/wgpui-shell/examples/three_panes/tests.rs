//! The example as a user drives it, with no window and no GPU.

use wgpui::harness::Harness;
use wgpui::{Environment, Point, Time, Ui};

use crate::app::App;
use crate::{WINDOW, theme};

fn start() -> Harness<App> {
    Harness::new(Ui::new(App::new(), theme::fonts(), Environment::new(WINDOW)), Time(0))
}

#[test]
fn a_photo_is_renamed_from_its_menu() {
    let mut screen = start();
    screen.right_click_at(screen.bounds_of("Photo Alps 003").center());
    screen.click("Rename");
    screen.shortcut('a');
    screen.type_text("Matterhorn");
    assert!(screen.shows("Photo Matterhorn"));
    assert!(!screen.shows("Photo Alps 003"));
}

#[test]
fn the_last_album_is_reached_by_scrolling() {
    let mut screen = start();
    screen.scroll_at(Point::new(100.0, 300.0), 1000.0);
    screen.click("Album Vosges");
    assert!(screen.shows("Photo Vosges 001"));
}

#[test]
fn a_drag_widens_the_albums() {
    let mut screen = start();
    let before = screen.bounds_of("Album Andes").width;
    screen.drag(Point::new(220.5, 300.0), Point::new(300.5, 300.0));
    assert_eq!(screen.bounds_of("Album Andes").width, before + 80.0);
}

#[test]
fn a_collapsed_pane_offers_a_way_back() {
    let mut screen = start();
    screen.shortcut('b');
    assert!(!screen.shows("Album Andes"));
    screen.click("Show albums");
    assert!(screen.shows("Album Andes"));
}
