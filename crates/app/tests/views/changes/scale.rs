//! A change of any size costs what is near the reader, and nothing moves under them.

use autopilot_app::samples::SampleFile;
use autopilot_protocol::client::ReviewRequest;
use wgpui::Key;

use super::support::Reviewer;
use crate::SECOND;

fn huge() -> Reviewer {
    Reviewer::of_files((0..2_000).map(SampleFile::numbered).collect())
}

fn diffs(reviewer: &mut Reviewer) -> usize {
    reviewer.requests().iter().filter(|request| matches!(request, ReviewRequest::Diff(_))).count()
}

#[test]
fn only_the_lines_near_the_reader_are_read_and_kept() {
    let mut reviewer = huge();
    assert_eq!(reviewer.document().lines_held(), 3 * 80);

    for _ in 0..100 {
        reviewer.scroll(700.0);
        reviewer.serve();
        assert!(reviewer.document().lines_held() <= 1_000);
    }
    assert!((35..50).contains(&diffs(&mut reviewer)), "each file that was passed was read once");

    reviewer.press(Key::End);
    assert!(reviewer.shows("total_1999_4_2 = after"));
    assert!(diffs(&mut reviewer) <= 4 && reviewer.document().lines_held() <= 4 * 80);
}

#[test]
fn a_flood_of_new_files_is_not_read() {
    let mut reviewer = Reviewer::of_files(Vec::new());
    reviewer.change_files(|files| files.extend((0..2_000).map(SampleFile::numbered)));
    assert!(diffs(&mut reviewer) <= 6);
}

#[test]
fn a_scroll_builds_only_the_rows_that_come_into_view() {
    let mut reviewer = huge();
    reviewer.scroll(500.0);
    reviewer.serve();
    let inside = reviewer.list().center();

    let work = reviewer.app().measure(|app| app.scroll_at(inside, 40.0));

    assert!(work.rows_laid_out <= 3 && work.screens_laid_out == 0 && work.frames == 1, "{work:?}");
}

#[test]
fn lines_that_arrive_above_the_reader_move_nothing() {
    let mut reviewer = huge();
    reviewer.app().press(Key::End);
    // The last files are still grey bars, which are fewer than their lines.
    reviewer.scroll(-600.0);
    let before = reviewer.bounds_of("File src/module_1999.rs");
    assert!(before.y > reviewer.list().y + 100.0 && !reviewer.shows("total_1998"));

    reviewer.serve();

    assert!(reviewer.shows("total_1998_4_2 = after"));
    assert_eq!(reviewer.bounds_of("File src/module_1999.rs"), before);
}

#[test]
fn a_refresh_keeps_the_readers_line_in_place_and_reads_only_what_changed() {
    let file = |first: usize| {
        let lines: String = (first..200).map(|line| format!("+line {line};\n")).collect();
        SampleFile::new("m.txt", &format!("@@ 0 1\n{lines}"))
    };
    let mut reviewer = Reviewer::of_files(vec![file(50), SampleFile::numbered(1)]);
    reviewer.scroll(1_207.0);
    reviewer.requests();
    let before = reviewer.bounds_of("line 120;");

    reviewer.change_files(|files| {
        files[0] = file(0);
        files.insert(0, SampleFile::new("a.txt", "@@ 1 1\n+new\n"));
    });

    assert_eq!(reviewer.bounds_of("line 120;"), before);
    assert_eq!(diffs(&mut reviewer), 2);
}

#[test]
fn a_files_header_stays_in_view_and_never_covers_the_cursor() {
    let mut reviewer = huge();
    reviewer.keys("]]nnn");
    reviewer.app().wait(SECOND);
    let header = reviewer.bounds_of("File src/module_0001.rs");
    assert_eq!(header.y, reviewer.list().y);

    reviewer.keys("k");

    assert_eq!(reviewer.bounds_of("total_1_1_2 = after").y, header.bottom());
}

#[test]
fn a_line_of_a_megabyte_costs_a_screenful_and_is_copied_whole() {
    let line = "var a=1;".repeat(128 * 1024);
    let mut reviewer = Reviewer::of_files(Vec::new());
    reviewer.app().ui.take_work();

    reviewer.change_files(|files| files.push(SampleFile::new("bundle.js", &format!("@@ 1 1\n+{line}\n"))));

    assert!(reviewer.app().ui.take_work().bytes_shaped < 8 * 1024);
    let inside = reviewer.list().center();
    reviewer.app().click_at(inside);
    reviewer.app().shortcut('a');
    reviewer.app().shortcut('c');
    assert!(reviewer.clipboard() == line);
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_is_tried_again_only_when_asked() {
    let mut reviewer = Reviewer::open();
    reviewer.checkout.files[0].change.path = "elsewhere".to_owned();
    reviewer.click("File package-lock.json");
    reviewer.scroll(10.0);
    assert!(reviewer.shows("No such file."));
    assert_eq!(diffs(&mut reviewer), 1);

    reviewer.checkout.files[0].change.path = "package-lock.json".to_owned();
    reviewer.click("Try again");
    assert!(reviewer.shows("1.0.1"));
}
