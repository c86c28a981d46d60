//! Masks secrets, and only the secret: the command around it stays readable, so nothing can hide behind a mask.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// What stands in a secret's place.
pub const MASK: &str = "[REDACTED]";

/// The end of a name that holds a secret. `tokens_in` and `token_count` are not such names.
const NAME: &str =
    "(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key|credentials?)";
/// An unquoted value. It stops at anything that a shell would act on.
const BARE: &str = r#"[^\s"'`$;&|<>()\\\[\]{},]+"#;
/// A quoted value that runs nothing.
const QUOTED: &str = r#""([^"`$\n]+)"|'([^'\n]+)'"#;

static SECRET_NAME: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!("(?i)(?:{NAME}|authorization|cookie)$")));

/// In each alternative, the one group that takes part is the secret.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([A-Za-z0-9+/=]{16,}(?:\r?\n[A-Za-z0-9+/=]{2,})*)".to_owned(),
        r"(?-u:\b)((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|mai_|apk_|AIza)[A-Za-z0-9_-]{20,})"
            .to_owned(),
        r"(?-u:\b)((?:sk-|[sr]k_live_|sk_test_)[A-Za-z0-9_-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16})".to_owned(),
        r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+)".to_owned(),
        format!(r#"(?i:authorization["']?[:=] *["']?(?:bearer|basic|token) +)({BARE})"#),
        r"Bearer +([A-Za-z0-9._~+/=-]{16,})".to_owned(),
        r#"://[^\s/:@"']*:([^\s/@"'`$;&|<>()]+)@"#.to_owned(),
        format!("(?i:{NAME})=(?:{QUOTED}|({BARE}))"),
        format!(r"(?i:--[a-z-]*{NAME}) +(?:{QUOTED}|({BARE}))"),
        format!(r#"(?i:{NAME})["']? *[:=] *(?:{QUOTED})"#),
        format!(r"(?i:x-[a-z-]*{NAME}): *({BARE})"),
        format!(
            r"(?i:{NAME}): +([A-Za-z_-]*[0-9][A-Za-z0-9_+/=!@#%-]{{4,}}|[A-Za-z_-]{{4,}}[0-9][A-Za-z0-9_+/=!@#%-]*)"
        ),
    ];
    compile(&alternatives.join("|"))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and tested")
}

/// `text` with every secret that can be recognised masked.
pub fn redact(text: &str) -> Cow<'_, str> {
    SECRET.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        // `--token --verbose` names no secret.
        match found.iter().skip(1).flatten().next().filter(|secret| !secret.as_str().starts_with("--")) {
            Some(secret) => {
                [&text[whole.start()..secret.start()], MASK, &text[secret.end()..whole.end()]].concat()
            }
            None => whole.as_str().to_owned(),
        }
    })
}

/// Masks secrets in place.
pub fn redact_string(text: &mut String) {
    if let Cow::Owned(masked) = redact(text) {
        *text = masked;
    }
}

/// Masks secrets in every string, and whole strings whose key names a secret.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => redact_string(text),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => {
            for (name, value) in fields {
                match value {
                    Value::String(text) if !text.is_empty() && SECRET_NAME.is_match(name) => {
                        MASK.clone_into(text)
                    }
                    _ => redact_json(value),
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{redact, redact_json};

    #[test]
    fn only_the_secret_is_masked() {
        let github = format!("ghp_{}", "a1".repeat(18));
        let cases = [
            (
                format!("git clone https://{github}@github.com/o/r && ls"),
                "git clone https://[REDACTED]@github.com/o/r && ls",
            ),
            ("API_TOKEN=abc123;rm -r build".into(), "API_TOKEN=[REDACTED];rm -r build"),
            (r#"DB_PASSWORD="two words" make"#.into(), r#"DB_PASSWORD="[REDACTED]" make"#),
            ("curl -H 'Authorization: Bearer abc' x".into(), "curl -H 'Authorization: Bearer [REDACTED]' x"),
            ("curl -H 'X-Api-Key: abc' x".into(), "curl -H 'X-Api-Key: [REDACTED]' x"),
            ("psql postgres://app:hunter2@db/main".into(), "psql postgres://app:[REDACTED]@db/main"),
            ("login --password hunter2 --verbose".into(), "login --password [REDACTED] --verbose"),
            ("/x?access_token=abc&page=2".into(), "/x?access_token=[REDACTED]&page=2"),
            (r#"{"api_key": "abc", "n": 1}"#.into(), r#"{"api_key": "[REDACTED]", "n": 1}"#),
            ("password: hunter2".into(), "password: [REDACTED]"),
        ];
        for (text, masked) in cases {
            assert_eq!(redact(&text), masked);
            assert_eq!(redact(masked), masked);
        }
    }

    #[test]
    fn commands_and_prose_that_hold_no_secret_stay_whole() {
        for text in [
            "TOKEN=$(rm -r src) make",
            r#"TOKEN="$(cat file)" make"#,
            "let token = next_token();",
            "max_tokens=100",
            "the token: expired",
            "run --token --verbose",
            "http://localhost:8080/a@b",
            "task-runner-for-long-running-things",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn json_is_masked_by_key_and_by_content() {
        let mut value = json!({"headers": {"Authorization": "x"}, "args": ["TOKEN=abc"], "tokens_in": 5});
        redact_json(&mut value);
        assert_eq!(
            value,
            json!({"headers": {"Authorization": "[REDACTED]"}, "args": ["TOKEN=[REDACTED]"], "tokens_in": 5})
        );
    }
}
