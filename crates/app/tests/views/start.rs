use autopilot_model::Opening;
use autopilot_protocol::access::User;
use autopilot_protocol::client::{Reply, Request};
use autopilot_protocol::explore::{OwnRepo, RepoSuggestions};
use autopilot_protocol::repo::Target;
use wgpui::{Key, Size, Work};

use crate::{App, SECOND, launch, requests};

fn target(text: &str) -> Target {
    text.parse().expect("a target")
}

fn start() -> App {
    let mut app = launch(Opening::Resume, Size::new(1000.0, 700.0));
    app.send(
        Reply::RepoSuggestions(Ok(RepoSuggestions {
            current: Some(target("/code/here")),
            recent: vec![target("seen/before")],
        }))
        .into(),
    );
    let repo = |index| OwnRepo {
        full_name: format!("octo/repo{index}"),
        description: Some(format!("Number {index}.")),
        private: false,
    };
    app.send(Reply::OwnRepos(Ok((0..50).map(repo).collect())).into());
    app
}

fn explored(app: &mut App) -> Option<Target> {
    app.send(Reply::User(User::default()).into());
    requests(app)
        .into_iter()
        .find_map(|request| if let Request::Explore(_, target) = request { Some(target) } else { None })
}

#[test]
fn it_offers_the_current_folder_recent_repositories_and_the_users_own() {
    for name in ["/code/here", "seen/before", "octo/repo0"] {
        let mut app = start();
        app.click(name);
        assert_eq!(explored(&mut app), Some(target(name)));
    }
}

#[test]
fn typing_filters_at_once_and_enter_picks() {
    let mut app = start();
    app.type_text("NUMBER 42");
    assert!(!app.shows("seen/before"));
    app.press(Key::Enter);
    assert_eq!(explored(&mut app), Some(target("octo/repo42")));
}

#[test]
fn a_name_a_url_or_a_path_can_be_typed() {
    for (typed, meant) in [
        ("any/thing", "any/thing"),
        ("https://github.com/any/thing/issues", "https://github.com/any/thing"),
        ("~/my code", "~/my code"),
    ] {
        let mut app = start();
        app.type_text(typed);
        app.press(Key::Enter);
        assert_eq!(explored(&mut app), Some(target(meant)));
    }
}

#[test]
fn half_of_a_listed_name_picks_the_listed_repository_and_a_whole_one_picks_itself() {
    for (typed, meant) in [("octo/rep", "octo/repo0"), ("octo/repo1", "octo/repo1")] {
        let mut app = start();
        app.type_text(typed);
        app.press(Key::Enter);
        assert_eq!(explored(&mut app), Some(target(meant)));
    }
}

#[test]
fn the_arrows_keep_the_selection_in_view() {
    let mut app = start();
    for _ in 0..40 {
        app.press(Key::Down);
    }
    assert_eq!(app.bounds_of("octo/repo38").bottom(), 700.0);
    app.press(Key::Enter);
    assert_eq!(explored(&mut app), Some(target("octo/repo38")));
}

#[test]
fn text_that_names_nothing_is_told_what_would() {
    let mut app = start();
    app.type_text("nonsense");
    app.press(Key::Enter);
    assert!(app.shows("\"nonsense\" is not a repository. Give owner/name"));
    assert_eq!(explored(&mut app), None);
}

#[test]
fn the_caret_stops_blinking_so_that_the_view_comes_to_rest() {
    let mut app = start();
    assert_eq!(app.ui.next_frame(app.now), None, "an empty field's caret does not blink at all");
    app.type_text("a");
    let blinking = app.measure(|app| app.wait(11 * SECOND));
    assert_eq!(blinking, Work { frames: 20, ..Work::default() });
    assert_eq!(app.ui.next_frame(app.now), None);
}
