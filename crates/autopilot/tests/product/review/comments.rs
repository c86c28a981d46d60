//! Comments on lines, and viewed marks.

use autopilot_protocol::review::Comment;
use serde_json::json;

use super::support::{Job, in_checkout, query};
use crate::support::workshop::Workshop;

#[test]
fn comments_and_marks_outlast_a_restart_and_comments_follow_their_lines_into_one_message() {
    let mut shop = Workshop::start();
    in_checkout(&shop, "seq 30 > list; git add .; git commit -qm List");
    let job = Job::start(&shop, "Fix it", &[]);
    job.turn("sed -i -e 's/^10$/ten/' -e 's/^20$/twenty/' list");
    let changes = job.changes("all");
    let comment = |side, line, text| json!({"action": "add_comment", "span": changes.span, "path": "list", "side": side, "line": line, "text": text});
    job.edit(&comment("new", 10, "Use a digit."));
    job.edit(&comment("new", 20, "Here too."));
    job.edit(&comment("old", 20, "Keep this."));
    assert_eq!(job.try_edit(&comment("new", 31, "Nowhere.")).0, 400);
    assert_eq!(job.try_edit(&comment("new", 1, " ")).0, 400);
    job.edit(&json!({"action": "mark_viewed", "path": "list", "version": changes.files[0].version()}));

    let task = job.task;
    shop.hub.process.kill();
    shop.hub.restart(&shop.user);
    let job = Job::of(&shop, task);
    assert_eq!(job.review().viewed["list"], changes.files[0].version());
    job.turn("sed -i -e '1i top' -e 's/twenty/XX/' list; mv list numbers");

    let span = job.changes("all").span;
    let comments: Vec<Comment> = job.get(&format!("comments?{}", query(&span)));
    assert_eq!(
        comments.iter().map(|comment| (&*comment.path, comment.line, &*comment.quote)).collect::<Vec<_>>(),
        [("numbers", Some(11), "ten"), ("list", None, "twenty"), ("list", Some(20), "20")]
    );
    job.edit(&json!({"action": "edit_comment", "id": comments[0].id, "text": "Use digits."}));
    job.edit(&json!({"action": "delete_comment", "id": comments[2].id}));

    let send = json!({"action": "send", "about": "comments", "tree": span.to});
    assert_eq!(job.edit(&send).comment_count, 0);
    let prompt = job.last_prompt();
    assert!(prompt.contains("numbers:11\n```\nten\n```\nUse digits."), "{prompt}");
    assert!(prompt.contains("has changed since\n```\ntwenty\n```\nHere too."), "{prompt}");
    assert!(!prompt.contains("Keep this"));
    assert_eq!(job.paths("review"), [""; 0]);
    assert_eq!(job.try_edit(&send).0, 409);
}
