use autopilot_app::AutopilotChatPane;
use autopilot_app::theme::DARK;
use autopilot_model::Opening;
use autopilot_protocol::access::User;
use autopilot_protocol::client::{Reply, Request};
use autopilot_protocol::explore::{Finding, Item, Phase, Repo};
use kittest::Queryable;
use wgpui::{Key, Point, Rect, Role, Size};

use crate::{App, IN_PANE, SECOND, launch, open_overlay, requests};

const TALL: Size = Size::new(900.0, 1200.0);

fn exploring() -> App {
    let mut app = launch(Opening::Explore("octo/widgets".parse().expect("a name")), TALL);
    app.send(Reply::User(User { github_username: Some("octo_cat".to_owned()), ..User::default() }).into());
    app.wait(SECOND);
    app
}

fn find(app: &mut App, finding: Finding) {
    app.send(Reply::Finding(1, finding).into());
}

fn is_open(app: &App) -> bool {
    app.root().query_by_role(Role::Dialog).is_some()
}

#[test]
fn the_pane_is_centred_600_wide_and_60_from_the_top_over_an_85_percent_backdrop() {
    let app = open_overlay();
    let pane = app.root().get_by_role_and_label(Role::Dialog, "Autopilot").bounds();
    assert_eq!(pane, Rect::new(150.0, 60.0, 600.0, 680.0));
    let quads = &app.ui.scene().layers[1].quads;
    assert_eq!(quads[0].rect, Rect::new(0.0, 0.0, 900.0, 800.0));
    assert_eq!(quads[0].fill, DARK.app.opacity(0.85));
    assert!(quads.iter().any(|quad| quad.rect == Rect { height: 40.0, ..pane }), "the header is 40 tall");
    assert_eq!(AutopilotChatPane::bounds(Size::new(360.0, 640.0)), Rect::new(8.0, 60.0, 344.0, 572.0));
}

#[test]
fn escape_and_a_click_outside_dismiss_it_and_it_can_be_reopened() {
    let mut app = exploring();
    app.click_at(Point::new(450.0, 1100.0));
    assert!(is_open(&app), "a click inside is not a dismissal");
    let repository = app.ui.app().model.repository.as_ref().expect("a repository");
    assert!(AutopilotChatPane::new(repository).contains(TALL, IN_PANE));
    assert!(!AutopilotChatPane::new(repository).contains(TALL, Point::default()));

    app.press(Key::Escape);
    app.wait(SECOND);
    assert!(!is_open(&app));
    assert!(app.ui.scene().layers.len() == 1);
    let button = app.bounds_of("Open Autopilot").center();
    app.click_at(button);
    assert!(is_open(&app));
    assert!(app.shows("Hi octo_cat."));

    // The button is under the backdrop now, and must not get this click.
    app.click_at(button);
    assert!(!is_open(&app));
    app.press(Key::Character('a'));
    assert!(is_open(&app));
}

#[test]
fn the_wheel_over_the_overlay_never_moves_the_view_beneath() {
    let mut app = exploring();
    find(&mut app, Finding::Readme(Some("Paragraph\n\n".repeat(200))));
    let beneath =
        |app: &App| app.ui.scene().layers[0].texts.iter().map(|text| text.origin).collect::<Vec<_>>();
    let before = beneath(&app);
    app.scroll_at(IN_PANE, 300.0);
    app.scroll_at(Point::new(850.0, 400.0), 300.0);
    assert_eq!(beneath(&app), before);

    app.press(Key::Escape);
    app.scroll_at(IN_PANE, 300.0);
    assert_ne!(beneath(&app), before);
}

#[test]
fn each_finding_shows_under_its_card_as_soon_as_it_is_known() {
    let mut app = exploring();
    assert!(requests(&mut app).contains(&Request::Explore(1, "octo/widgets".parse().expect("a name"))));
    assert_eq!(app.root().query_all_by_label_contains(", running").count(), 7);

    let issues = (1..=10)
        .map(|number| Item { number, title: "**Not** [markup](https://example.com)".to_owned() })
        .collect();
    find(&mut app, Finding::Issues(issues));
    assert!(app.shows("get_repository, running"));
    assert!(app.shows("#1 **Not** [markup](https://example.com)"));
    let sentence = app.bounds_of("There are 10+ open issues");
    assert!(app.bounds_of("list_issues, completed").y < sentence.y);
    assert!(sentence.y < app.bounds_of("list_pull_requests").y);

    find(
        &mut app,
        Finding::Metadata(Repo {
            language: Some("Rust".to_owned()),
            stargazers_count: Some(1204),
            ..Repo::default()
        }),
    );
    find(&mut app, Finding::PhaseFailed(Phase::Commits, "GitHub answered 502.".to_owned()));
    find(&mut app, Finding::Readme(None));
    find(&mut app, Finding::Counts { open_issues: Some(42), open_prs: None });
    find(&mut app, Finding::Done);
    for expected in [
        "It is mostly Rust and has 1,204 stars.",
        "42 open issues",
        "list_commits, failed",
        "GitHub answered 502.",
        "There is no README.",
    ] {
        assert!(app.shows(expected), "{expected}");
    }
    assert!(!app.shows(", running"), "no card runs for ever");
}

#[test]
fn a_readme_is_quoted_by_its_prose_and_shown_without_its_markup() {
    let mut app = exploring();
    let badges = "[![Build](https://example.com/badge.svg)](https://example.com)\n".repeat(12);
    let readme = format!(
        "<p align=\"center\"><img src=\"logo.png\"></p>\n<!-- a > b -->\n<h1>Widgets</h1>\n\n{badges}\nSmall <b>parts</b> for all."
    );
    find(&mut app, Finding::Readme(Some(readme)));
    assert!(app.shows("Small parts for all."));
    assert!(!app.shows("Build"));
    app.press(Key::Escape);
    assert!(app.shows("Widgets"));
    assert!(!app.shows("<"));
    assert!(!app.shows("a > b"));
    app.wait(SECOND);
    let word = app.bounds_of("Small parts").origin() + Point::new(10.0, 10.0);
    for _ in 0..2 {
        app.click_at(word);
    }
    app.shortcut('c');
    app.shortcut('a');
    app.shortcut('c');
    let requests = app.ui.take_requests();
    let [wgpui::Request::Copy(word), wgpui::Request::Copy(all)] = &requests[..] else {
        panic!("{requests:?}")
    };
    assert!(word == "Small", "{requests:?}");
    assert!(all.starts_with("Widgets\n"), "{requests:?}");
    assert!(all.ends_with("for all."), "{requests:?}");
}

#[test]
fn a_cause_that_fails_several_steps_is_told_once() {
    let mut app = exploring();
    for phase in [Phase::Commits, Phase::Tree, Phase::Readme] {
        find(&mut app, Finding::PhaseFailed(phase, "The limit is used up.".to_owned()));
    }
    assert_eq!(app.root().query_all_by_label_contains("The limit is used up.").count(), 1);
}

#[test]
fn a_failure_names_its_cause_and_can_be_tried_again() {
    let mut app = exploring();
    find(&mut app, Finding::Failed("GitHub refused the token.".to_owned()));
    assert!(app.shows("GitHub refused the token."));
    assert!(app.shows("get_repository, failed"));
    assert!(!app.shows(", running"));

    app.click("Try again");
    app.send(Reply::User(User::default()).into());
    find(&mut app, Finding::Failed("A late word from the first try.".to_owned()));
    assert!(app.shows("get_repository, running"));
    assert!(!app.shows("A late word"));
}
