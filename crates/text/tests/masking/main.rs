//! What is masked, and what never is.

#![cfg(not(target_arch = "wasm32"))]

mod corpus;
mod made_up;

use autopilot_text::redact::{MASK, holds_mask, redact, redact_json};
use proptest::prelude::{ProptestConfig, Strategy};
use proptest::test_runner::RngSeed;
use serde_json::json;

/// Names, joints, values and what a shell acts on, in any order.
fn jumble() -> impl Strategy<Value = String> {
    let pieces = concat!(
        r#"(token=|PASSWORD=|--password |secret: |api_key|Bearer |://a:|curl -u a:|Cookie: sid=|mysql -p|eval |"#,
        r#"["'@ ;&|`\n<>=:.,()\\é]|\$\(|\x1b\[1m|rm|abc123|aB3dE5gH7jK9mN1pQ3sT5vX7z|ghp_|-{5}BEGIN PRIVATE KEY-{5}){0,14}"#
    );
    proptest::string::string_regex(pieces).expect("the pattern is valid")
}

proptest::proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_mask_covers_what_a_shell_would_act_on(text in jumble()) {
        let operators = |text: &str| (text.replace(|letter| !";&|`\n<>\"'".contains(letter), ""), text.matches("$(").count());
        assert_eq!(operators(&redact(&text)), operators(&text));
    }

    #[test]
    fn masking_twice_changes_nothing_more(text in jumble()) {
        let once = redact(&text);
        assert_eq!(redact(&once), once);
    }
}

#[test]
fn a_quoted_secret_is_masked_before_its_quote_closes() {
    assert_eq!(redact("Set PASSWORD=\"open "), "Set PASSWORD=\"[REDACTED] ");
}

#[test]
fn short_values_are_masked_where_they_can_only_be_text() {
    assert_eq!(redact("DB_PASS=x API_TOKEN=abc"), "DB_PASS=[REDACTED] API_TOKEN=[REDACTED]");
    assert_eq!(redact("-H 'Authorization: Bearer abc'"), "-H 'Authorization: Bearer [REDACTED]'");
}

#[test]
fn a_secret_is_masked_wherever_grep_colours_it() {
    let token = ["ghp", "aB3dE5gH7jK9mN1pQ3sT5vX7z"].join("_");
    let (before, after) = ("a.txt: ", " is set");
    for (line, expected) in
        [(token.as_str(), "[REDACTED]"), ("DB_PASSWORD=hunter2hunter2", "DB_PASSWORD=[REDACTED]")]
    {
        for start in 0..line.len() - 3 {
            let (head, found, tail) = (&line[..start], &line[start..start + 4], &line[start + 4..]);
            let coloured = format!("{before}{head}\x1b[01;31m\x1b[K{found}\x1b[m\x1b[K{tail}{after}");
            let masked = redact(&coloured);
            assert_eq!(
                autopilot_text::plain::plain(&masked),
                format!("{before}{expected}{after}"),
                "{coloured:?}"
            );
            assert!(masked.contains("\x1b[m"), "{masked:?}");
        }
    }
}

#[test]
fn text_tells_whether_it_holds_a_mask() {
    assert!(holds_mask(&redact("TOKEN=abc")) && !holds_mask(&redact("max_token=4096")));
}

#[test]
fn json_is_masked_by_name_and_by_content() {
    let document = |secret: &str, header: &str| {
        json!({
            "headers": {"Authorization": header, "cookie": [secret]},
            "args": [format!("TOKEN={secret}"), "--password", secret, "shop"],
            "env": [{"name": "DB_PASSWORD", "value": secret}, {"name": "DB_HOST", "value": "db"}],
            "api_key": secret,
            "tokens_in": 5,
            "NextToken": "cursor",
            "password": "${DB_PASSWORD}",
            "token": "Let me look",
        })
    };
    let mut value = document("abc", "Bearer abc");
    redact_json(&mut value);
    assert_eq!(value, document(MASK, MASK));
}
