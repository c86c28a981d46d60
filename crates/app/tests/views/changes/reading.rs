//! Files and lines: what they say, and finding, copying and marking them.

use autopilot_app::samples::{SampleFile, object};
use autopilot_protocol::client::ReviewRequest;
use autopilot_protocol::review::{Coverage, Entry, EntryKind, LeftOut, LeftOutReason, LineEnd, Range};
use wgpui::{Key, Point};

use super::support::Reviewer;

fn ranges(reviewer: &mut Reviewer) -> Vec<Range> {
    let range = |request| if let ReviewRequest::Changes(_, range) = request { Some(range) } else { None };
    reviewer.requests().into_iter().filter_map(range).collect()
}

#[test]
fn each_kind_of_change_says_what_it_is() {
    let entry = |kind, content| Some(Entry { kind, object: object(content) });
    let mut ends = SampleFile::new("ends.txt", "@@ 1 1\n-same\n+same\n");
    ends.diff.has_only_line_ends = true;
    ends.diff.hunks[0].lines[0].end = LineEnd::CrLf;
    let mut cut = SampleFile::new("huge.txt", "@@ 1 1\n+first\n");
    cut.diff.is_cut = true;
    let mut reviewer = Reviewer::of_files(vec![
        SampleFile::new("b.txt", "")
            .with(|change| (change.old_path, change.new) = (Some("a.txt".to_owned()), change.old.clone())),
        SampleFile::new("data.bin", "").with(|change| change.lines = None),
        ends,
        cut,
        SampleFile::new("latest", "@@ 0 1\n+v2\n")
            .with(|change| (change.old, change.new) = (None, entry(EntryKind::Link, 1))),
        SampleFile::new("vendor", "@@ 1 1\n-x\n+y\n").with(|change| {
            (change.old, change.new) = (entry(EntryKind::Submodule, 1), entry(EntryKind::Submodule, 2))
        }),
    ]);
    for words in [
        "Renamed from a.txt. Its content is the same.",
        "A binary file",
        "Only line ends change, from CRLF to LF.",
        "is cut after 1 line",
        "A symbolic link",
        &format!("A submodule, moved from commit {} to {}.", object(1).short(), object(2).short()),
    ] {
        assert!(reviewer.shows(words), "{words}");
    }

    reviewer.change_files(|files| {
        *files = vec![SampleFile::new("logo.png", "").with(|change| change.lines = None)]
    });
    let images =
        reviewer.requests().into_iter().filter(|request| matches!(request, ReviewRequest::Image(..)));
    assert_eq!(images.count(), 2);
    assert!(reviewer.shows("Before, as an image") && reviewer.shows("After, as an image"));
}

#[test]
fn a_files_text_stays_text_and_hides_nothing() {
    let mut reviewer = Reviewer::of_files(vec![SampleFile::new(
        "a\nb.md",
        "@@ 1 1\n+[x](https://e.com) \x1b[2J \u{202e}end\n",
    )]);
    assert!(reviewer.shows(r"File a\nb.md"));
    let line = reviewer.bounds_of(r"[x](https://e.com) \u{1b}[2J \u{202e}end");

    let copied =
        reviewer.copy_between(line.origin() + Point::new(1.0, 5.0), Point::new(line.right(), line.y + 5.0));

    assert_eq!(copied, "[x](https://e.com) \x1b[2J \u{202e}end");
}

#[test]
fn a_selection_is_copied_without_signs_or_numbers_and_side_by_side_keeps_to_its_column() {
    let mut reviewer = Reviewer::of_files(vec![SampleFile::new(
        "a.txt",
        "@@ 1 1\n-old one\n-old two\n+new one\n+new two\n",
    )]);
    let mut copy = |keys, from, to| {
        reviewer.keys(keys);
        let (first, last) = (reviewer.bounds_of(from), reviewer.bounds_of(to));
        reviewer.copy_between(
            Point::new(first.x + 1.0, first.center().y),
            Point::new(last.right() - 1.0, last.center().y),
        )
    };
    assert_eq!(copy("", "old two", "new two"), "old two\nnew one\nnew two");
    assert_eq!(copy("s", "old one", "old two"), "old one\nold two");
    assert_eq!(copy("", "new one", "new two"), "new one\nnew two");
}

#[test]
fn a_viewed_file_folds_and_opens_again_only_when_it_changes() {
    let mut reviewer = Reviewer::open();
    assert!(!reviewer.shows("1.0.1"), "a generated file starts folded");

    reviewer.app().click("Viewed src/cart.js");
    assert!(!reviewer.shows("let sum = 0;"), "it does not wait for the hub");
    reviewer.change_files(|files| files[2] = SampleFile::new("src/money/round.js", "@@ 1 1\n+other\n"));
    assert!(!reviewer.shows("let sum = 0;") && reviewer.shows("1 of 4 viewed"));

    reviewer.change_files(|files| files[1] = SampleFile::new("src/cart.js", "@@ 1 1\n+changed again\n"));
    assert!(reviewer.shows("changed again"));
}

#[test]
fn a_mark_that_is_refused_goes_again() {
    let mut reviewer = Reviewer::open();
    reviewer.checkout.refusal = Some("The disk is full.".to_owned());
    reviewer.click("Viewed src/cart.js");
    assert!(reviewer.shows("The disk is full.") && reviewer.shows("let sum = 0;"));
}

#[test]
fn more_context_is_asked_for_one_file() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Show more lines at line 38 of src/cart.js");
    let requests = reviewer.requests();
    assert!(
        matches!(&requests[..], [ReviewRequest::Diff(query)] if query.path == "src/cart.js" && query.context == 23)
    );
}

#[test]
fn finding_goes_to_a_file_that_is_far_away_or_folded() {
    let mut files: Vec<_> = (0..300).map(SampleFile::numbered).collect();
    files[250].change.is_generated = true;
    let mut reviewer = Reviewer::of_files(files);

    reviewer.keys("/");
    reviewer.app().type_text("total_250_3_4");
    reviewer.serve();
    assert!(reviewer.shows("1 of 2") && reviewer.shows("total_250_3_4 = floor"));
    reviewer.press(Key::Enter);
    assert!(reviewer.shows("2 of 2"));

    reviewer.press(Key::Escape);
    reviewer.keys("c");
    let (line, field) = (reviewer.bounds_of("total_250_3_4 = round"), reviewer.bounds_of("Your comment"));
    assert!(field.y > line.y && field.y < line.bottom() + 32.0, "the cursor is on the match");
}

#[test]
fn a_range_is_read_again_only_when_what_it_depends_on_has_moved() {
    let mut reviewer = Reviewer::open();
    reviewer.publish();
    assert_eq!(ranges(&mut reviewer), []);
    reviewer.change_files(|files| files.truncate(3));
    assert_eq!(ranges(&mut reviewer), [Range::All]);

    reviewer.keys("2");
    reviewer.change_files(|files| files.truncate(2));
    assert_eq!(ranges(&mut reviewer), [Range::Turn(1)], "a turn that has ended stays as it was");

    reviewer.keys("3");
    reviewer.run("Finish my review");
    assert_eq!(ranges(&mut reviewer), [Range::SinceReview, Range::SinceReview]);
}

#[test]
fn a_sibling_can_be_compared_and_nothing_there_can_be_undone() {
    let mut reviewer = Reviewer::open();
    let review = reviewer.checkout.review.clone();
    let hub = &mut reviewer.workspace.hub;
    hub.track(2, &review);
    hub.tasks[2..].iter_mut().for_each(|task| task.sibling_group = Some("g".to_owned()));
    let sibling = hub.tasks[2].id.clone();
    reviewer.workspace.sync();

    reviewer.keys("t");
    reviewer.click("Tax table, The same prompt, to codex");

    assert_eq!(ranges(&mut reviewer), [Range::Task(sibling)]);
    assert!(reviewer.shows("From the files of “Tax table” (codex)") && !reviewer.shows("Undo the"));
}

#[test]
fn whatever_limits_the_view_is_said() {
    let mut reviewer = Reviewer::open();
    let left_out = LeftOut {
        path: "dump.sql".to_owned(),
        reason: LeftOutReason::Large,
        size: 1 << 30,
        modified_at: None,
    };
    reviewer.checkout.standing().left_out.push(left_out);
    let review = &mut reviewer.checkout.review;
    review.problem = Some("The folder is gone. Restore the task.".to_owned());
    review.turns[0].others = vec!["Tax table".to_owned()];
    review.turns[0].coverage = Coverage::LateEnd;
    reviewer.publish();
    reviewer.keys("2");

    for words in [
        "The folder is gone. Restore the task. What shows is how it was last seen.",
        "Made during this turn, while “Tax table” also worked",
        "Its last checkpoint was late",
        "dump.sql (too large)",
    ] {
        assert!(reviewer.shows(words), "{words}");
    }
}

#[test]
fn a_hunk_leads_to_its_prompt_and_offers_a_choice_where_several_turns_made_it() {
    let mut reviewer = Reviewer::open();
    for _ in 0..40 {
        reviewer.workspace.hub.say(3, "And more.");
    }
    reviewer.workspace.sync();
    let prompt_shows = |reviewer: &mut Reviewer| {
        reviewer.app().wait(10 * crate::SECOND);
        reviewer.shows("The total now rounds once")
    };
    assert!(!prompt_shows(&mut reviewer));

    reviewer.click("Go to the turn that made the hunk at line 38");
    assert!(prompt_shows(&mut reviewer));

    reviewer.checkout.add_turn("Use the helper", 900, 901);
    reviewer.checkout.origin = vec![1, 2];
    reviewer.publish();
    reviewer.keys("o");
    assert!(reviewer.shows("Use the helper, Turn 2") && reviewer.shows("Fix rounding in the cart, Turn 1"));
}
