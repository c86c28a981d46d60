use autopilot_protocol::op::{CallReport, Diff};
use autopilot_text::redact::redact;
use serde_json::json;

use super::{CHANGED, Mask, mask_all_but_request};

fn token(digit: u8) -> String {
    format!("ghp_{}", format!("a{digit}").repeat(18))
}

fn masked(old: &str, new: &str) -> (String, String) {
    let diff = json!({"path": ".env", "old": old, "new": new});
    let mut diff: Diff = serde_json::from_value(diff).unwrap();
    diff.mask();
    (diff.old.unwrap(), diff.new)
}

#[test]
fn only_the_line_whose_secret_changed_is_marked() {
    let (old, new) = masked(
        "A_TOKEN=abc123\r\nDB_PASSWORD=test1234\r\n",
        "B_TOKEN=def456\r\nA_TOKEN=abc123\r\nDB_PASSWORD=test5678\r\n",
    );
    assert_eq!(old, "A_TOKEN=[REDACTED]\r\nDB_PASSWORD=[REDACTED]\r\n");
    assert_eq!(new, "B_TOKEN=[REDACTED]\r\nA_TOKEN=[REDACTED]\r\nDB_PASSWORD=[REDACTED] (changed)\r\n");
}

#[test]
fn masked_sides_differ_exactly_when_the_originals_do_however_often_they_are_masked() {
    let forms =
        ["DB_PASSWORD=@", "POSTGRES_PASSWORD: @", "key = Client(api_key=\"@\")", "psql --password @", "done"];
    let secrets = ["hunter2hunter2", "x9Tq41zzLp"];
    let mut rng = fastrand::Rng::with_seed(16);
    for _ in 0..500 {
        let layout: Vec<_> = (0..rng.usize(1..4)).map(|_| forms[rng.usize(..forms.len())]).collect();
        let mut side = || {
            let mut lines: Vec<_> =
                layout.iter().map(|form| form.replace('@', secrets[rng.usize(..2)])).collect();
            if rng.usize(..4) == 0 {
                rng.shuffle(&mut lines);
                lines.pop();
            }
            lines.join("\n")
        };
        let (old, new) = (side(), side());
        let once = masked(&old, &new);
        assert_eq!(once.0 == once.1, old == new, "{old:?} to {new:?}");
        assert_eq!((&*once.0, &*once.1.replace(CHANGED, "")), (&*redact(&old), &*redact(&new)));
        assert!(secrets.iter().all(|secret| !once.0.contains(secret) && !once.1.contains(secret)));
        assert_eq!(masked(&once.0, &once.1), once);
    }
}

#[test]
fn ids_and_field_names_that_are_secrets_stay_apart() {
    let input = json!({token(1): 1, token(2): 2});
    let mut report =
        CallReport { id: token(1), parent: Some(token(2)), input: Some(input), ..CallReport::default() };
    report.mask();
    assert!(!json!(report).to_string().contains("ghp_"));
    assert_ne!(Some(&report.id), report.parent.as_ref());
    assert_eq!(report.input.as_ref().unwrap().as_object().unwrap().len(), 2);

    let once = report.clone();
    report.mask();
    assert_eq!(report, once);
}

#[test]
fn a_request_is_flagged_only_while_it_holds_a_secret() {
    let ask = |command: &str| {
        let input = json!({"command": command});
        let mut report: CallReport =
            serde_json::from_value(json!({"input": input, "approval": {"input": input}})).unwrap();
        mask_all_but_request(&mut report);
        report
    };
    assert_eq!(json!(ask("ls"))["approval"].get("unmasked"), None);

    let mut report = ask(&token(1));
    let sent = json!(report);
    assert_eq!(sent["input"]["command"], "[REDACTED]");
    assert_eq!(
        (&sent["approval"]["input"]["command"], &sent["approval"]["unmasked"]),
        (&json!(token(1)), &json!(true))
    );
    report.mask();
    assert_eq!(json!(report)["approval"].get("unmasked"), None);
}
