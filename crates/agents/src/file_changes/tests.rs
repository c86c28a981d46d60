use autopilot_domain::mask::Mask;
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::Diff;
use autopilot_text::redact::redact;
use serde_json::{Value, json};

use super::{FILE_LIMIT, FileState, Obstacle, complete};

fn diff(old: Option<&str>, new: &str, line: Option<usize>) -> Diff {
    Diff { path: "a.txt".to_owned(), old: old.map(str::to_owned), new: new.to_owned(), line }
}

fn edit(old: &str, new: &str) -> Diff {
    diff(Some(old), new, None)
}

fn text(content: &str) -> FileState {
    FileState::Text(content.to_owned())
}

fn numbered(lines: std::ops::RangeInclusive<usize>) -> String {
    lines.map(|line| format!("line {line}.\n")).collect()
}

fn completed(file: &FileState, input: Value, diffs: &[Diff]) -> Approval {
    let mut approval = Approval { input, diffs: diffs.to_vec(), ..Approval::default() };
    complete(&mut approval, |_| file.clone());
    approval
}

#[test]
fn an_overwrite_shows_the_lines_that_go_and_a_new_file_that_none_do() {
    let write = [diff(None, "TODO", Some(1))];
    let old = numbered(1..=12);
    assert_eq!(completed(&text(&old), Value::Null, &write).diffs, [diff(Some(&old), "TODO", Some(1))]);
    assert_eq!(completed(&FileState::Absent, Value::Null, &write).diffs, [diff(Some(""), "TODO", Some(1))]);
}

#[test]
fn masking_drops_all_that_was_read_from_the_file() {
    for change in [diff(None, "TODO", Some(1)), edit("plain", "simple")] {
        let own = [change];
        let mut approval = completed(&text("a private diary\nin plain words\n"), Value::Null, &own);
        assert!(json!(approval).to_string().contains("diary"));
        approval.mask();
        assert!(!json!(approval).to_string().contains("diary"));
        assert_eq!((&approval.diffs[..], approval.omissions.len()), (&own[..], 1));
    }
}

#[test]
fn masking_leaves_a_new_file_whole() {
    let approval = completed(&FileState::Absent, Value::Null, &[diff(None, "a", Some(1)), edit("a", "b")]);
    let mut masked = approval.clone();
    masked.mask();
    assert_eq!(masked, approval);
}

#[test]
fn an_edit_gets_its_line_number_and_three_lines_on_each_side() {
    let approval = completed(&text(&numbered(1..=30)), Value::Null, &[edit("e 20.", "e twenty.")]);
    let around = numbered(17..=23);
    assert_eq!(approval.diffs, [diff(Some(&around), &around.replace("20", "twenty"), Some(17))]);
    assert_eq!(approval.omissions, [""; 0]);
}

#[test]
fn each_of_several_edits_applies_to_what_the_last_one_left() {
    let input = json!({"edits": [{}, {"replace_all": true}]});
    let approval = completed(&text("a\nb\n"), input, &[edit("a", "b"), edit("b", "c")]);
    assert_eq!(
        approval.diffs,
        [diff(Some("a\nb\n"), "b\nb\n", Some(1)), diff(Some("b\nb\n"), "c\nc\n", Some(1))]
    );
}

#[test]
fn an_edit_written_with_lf_is_found_in_a_file_with_crlf() {
    let approval = completed(&text("a\r\nb\r\nc\r\n"), Value::Null, &[edit("a\nb", "a\nx")]);
    assert_eq!(approval.diffs, [diff(Some("a\r\nb\r\nc\r\n"), "a\r\nx\r\nc\r\n", Some(1))]);
}

#[test]
fn the_lines_around_an_edit_hold_no_part_of_a_key_that_masking_would_miss() {
    let body = "Qm9keU9mQU1hZGVVcEtleQ".repeat(3) + "\n";
    let file =
        format!("-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\nport = 80\n", body.repeat(9));
    let [placed] = completed(&text(&file), Value::Null, &[edit("= 80", "= 81")]).diffs.try_into().unwrap();
    assert!(placed.new.ends_with("port = 81\n"));
    assert!(!redact(&placed.new).contains(&body));
}

#[test]
fn what_cannot_be_placed_stays_as_it_was_given_and_the_request_says_why() {
    let all = json!({"replace_all": true});
    let cases = [
        (FileState::Unknown(Obstacle::NotText), Value::Null, diff(None, "x", Some(1)), "not UTF-8 text"),
        (FileState::Absent, Value::Null, edit("a", "b"), "was not found in it"),
        (text("abc"), Value::Null, edit("", "b"), "was not found in it"),
        (text("a a a"), Value::Null, edit("a", "b"), "is in it 3 times"),
        (text(&"a".repeat(FILE_LIMIT)), all, edit("a", &"b".repeat(FILE_LIMIT)), "over 512 KiB"),
        (text(&"\0".repeat(FILE_LIMIT)), Value::Null, diff(None, "x", Some(1)), "too much to compare"),
    ];
    for (file, input, given, cause) in cases {
        let given = [given, edit("x", "y")];
        let approval = completed(&file, input, &given);
        assert!(approval.diffs == given, "{cause}");
        assert!(
            matches!(&approval.omissions[..], [only] if only.contains(cause)),
            "{:?}",
            approval.omissions
        );
    }
}

#[test]
fn making_the_hunks_at_their_lines_gives_the_file_that_the_edit_would() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut made_up = |most: usize| -> String {
        let pieces = ["a", "é", "\n", "\n", "\n", "x\n"];
        (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    let mut with_several_hunks = 0;
    for _ in 0..2_000 {
        let (file, old, new) = (made_up(80), made_up(3), made_up(3));
        if old.is_empty() || !file.contains(&old) {
            continue;
        }
        let hunks = completed(&text(&file), json!({"replace_all": true}), &[edit(&old, &new)]).diffs;
        with_several_hunks += usize::from(hunks.len() > 1);
        let mut made = file.clone();
        for Diff { old, new, line, .. } in hunks {
            let start: usize = made.split_inclusive('\n').take(line.unwrap() - 1).map(str::len).sum();
            let rest = made[start..].strip_prefix(&old.unwrap()).expect("the hunk is at its line");
            made = format!("{}{new}{rest}", &made[..start]);
        }
        assert_eq!(made, file.replace(&old, &new), "{old:?} to {new:?} in {file:?}");
    }
    assert!(with_several_hunks > 100, "{with_several_hunks}");
}
