//! Masks secrets, and only the secret: the command around it stays readable, so nothing can hide behind a mask.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex};
use serde_json::Value;

/// What stands in a secret's place.
const MASK: &str = "[REDACTED]";

/// The end of a name that holds a secret. `tokens_in` and `token_count` are not such names.
const NAME: &str =
    "(?i-u:password|passwd|passphrase|_pass|secret|token|(?:api|access|secret|private)[_-]?key(?:_base)?)";
/// An unquoted value. It stops at anything that a shell would act on.
const BARE: &str = r#"[^\s"'`$;&|<>()\\\[\]{},=][^\s"'`$;&|<>()\\\[\]{},]*"#;
/// A quoted value. It stops there too, since nothing here can know for sure that the quote opens it.
const QUOTED: &str = r#"\\?["']([^\s"'`$;&|<>\\](?:[^\n\r"'`$;&|<>\\]|\$+[[:alnum:]])*)"#;
/// The start of a word, which may follow a colour code directly.
const WORD: &str = r"(?:(?-u:\b)|\x1b\[[0-9;]*m)";
/// Between the lines of a key: white space, or an escaped line break.
const KEY_BREAK: &str = r"(?:\s|\\[nr])";
/// What follows such a name in prose and code, where it is no secret.
const ORDINARY_WORDS: [&str; 18] = [
    "none",
    "null",
    "nil",
    "true",
    "false",
    "undefined",
    "string",
    "flag",
    "option",
    "argument",
    "parameter",
    "to",
    "is",
    "and",
    "or",
    "for",
    "with",
    "when",
];

/// A match, as the text up to the secret, the secret, and the text after it.
struct Found<'a> {
    before: &'a str,
    secret: &'a str,
    after: &'a str,
}

/// A pattern whose one group is the secret.
struct Rule {
    /// Every match holds one of these, in any case.
    hints: &'static [&'static str],
    source: String,
    /// Compiled on first need, since compiling them all takes longer than a hook may.
    pattern: OnceLock<Regex>,
    /// A second look at what it found.
    is_secret: fn(&Found) -> bool,
}

const NAME_HINTS: &[&str] = &["pass", "secret", "token", "key"];

static RULES: LazyLock<[Rule; 15]> = LazyLock::new(|| {
    let rule = |hints, source: &str, is_secret: fn(&Found) -> bool| Rule {
        hints,
        source: source.to_owned(),
        pattern: OnceLock::new(),
        is_secret,
    };
    let always = |_: &Found| true;
    let key_lines =
        format!("[A-Za-z0-9+/]{{16,}}(?:{KEY_BREAK}+[A-Za-z0-9+/]{{16,}})*(?:{KEY_BREAK}*[A-Za-z0-9+/]*=+)?");
    [
        rule(
            &["-----begin"],
            &format!("-----BEGIN [A-Z ]*PRIVATE KEY-----{KEY_BREAK}*({key_lines})"),
            always,
        ),
        rule(
            &[
                "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "hf_", "mai_", "apk_", "k_live_", "sk_test_",
                "akia", "asia",
            ],
            &format!(
                "{WORD}((?:gh[pousr]_|npm_|hf_|mai_|apk_|[sr]k_live_|sk_test_)[A-Za-z0-9]{{20,}}|(?:AKIA|ASIA)[A-Z0-9]{{16}})"
            ),
            always,
        ),
        rule(
            &["sk-", "github_pat_", "glpat-", "xox", "aiza"],
            &format!("{WORD}((?:sk-|github_pat_|glpat-|xox[abprs]-|AIza)[A-Za-z0-9_-]{{20,}})"),
            |found| {
                found.secret[4..].contains(|letter: char| letter.is_ascii_uppercase())
                    || found.secret.matches(char::is_numeric).count() > 5
            },
        ),
        rule(
            &["eyj"],
            &format!(r"{WORD}(eyJ[A-Za-z0-9_-]{{8,}}\.[A-Za-z0-9_-]{{8,}}\.[A-Za-z0-9_-]+)"),
            always,
        ),
        rule(
            &["authorization"],
            &format!(r#"(?i:authorization\\?["']?[:=] *\\?["']?(?:bearer|basic|token) +)({BARE})"#),
            always,
        ),
        rule(&["bearer"], "Bearer +([A-Za-z0-9._~+/=-]{16,})", always),
        rule(&["://"], r#"://[^\s/:@"']*:([^\s/@"'`$;&|<>()]+)@"#, always),
        rule(&["curl "], &format!(r#"curl [^\n;&|]*?(?:-u|--user) +["']?[^\s:;&|]+:({BARE})"#), always),
        rule(&["cookie"], &format!("(?i:cookie): *[[:word:].-]+=({BARE})"), always),
        rule(NAME_HINTS, &format!("(?i:x-[a-z-]*){NAME}: *({BARE})"), always),
        rule(NAME_HINTS, &format!("(?:{NAME}=|--[a-z-]*{NAME} +)({BARE})"), is_value),
        rule(NAME_HINTS, &format!("(?:{NAME} *= *|--[a-z-]*{NAME} +){QUOTED}"), is_opened),
        rule(NAME_HINTS, &format!(r#"{NAME}\\?["'] *: *{QUOTED}"#), is_opened),
        rule(NAME_HINTS, &format!("{NAME}: *{QUOTED}"), |found| is_opened(found) && found.secret.len() >= 6),
        rule(NAME_HINTS, &format!("{NAME}(?:: +| += +)({BARE})"), |found| {
            is_value(found) && found.secret.len() >= 6 && found.secret.contains(char::is_numeric)
        }),
    ]
});

fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 8] =
        ["password", "passwd", "passphrase", "_pass", "secret", "token", "authorization", "cookie"];
    let name = name.to_ascii_lowercase();
    let before_key = name.strip_suffix("_base").unwrap_or(&name).strip_suffix("key");
    let kind = before_key.map(|kind| kind.strip_suffix(['_', '-']).unwrap_or(kind));
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || kind.is_some_and(|kind| {
            ["api", "access", "secret", "private"].iter().any(|word| kind.ends_with(word))
        })
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and tested")
}

/// Not another flag, a variable that holds the secret, a call, or a word of prose.
fn is_value(found: &Found) -> bool {
    let word = found.secret.trim_end_matches(['.', ':']);
    !(word.starts_with("--")
        || found.after.starts_with(['(', '['])
        || is_secret_name(word) && word.contains(['_', '.'])
        || ["token", "secret"].contains(&word) && found.before.ends_with(&format!("{word}="))
        || ORDINARY_WORDS.iter().any(|ordinary| ordinary.eq_ignore_ascii_case(word)))
}

/// Whether the quote before the secret opens it, rather than closing something like `"Password: "`.
fn is_opened(found: &Found) -> bool {
    let nearby = &found.before[found.before.floor_char_boundary(found.before.len().saturating_sub(1024))..];
    let line = nearby.rsplit('\n').next().unwrap_or_default();
    // An apostrophe earlier in the line, or a quote cut off by the limit, can spoil the count. A value
    // that is one word up to its closing quote hides nothing, so it is masked regardless.
    let is_one_word =
        |quote| found.after.starts_with([quote, '\\']) && !found.secret.contains(char::is_whitespace);
    line.chars().next_back().is_some_and(|quote| line.matches(quote).count() % 2 == 1 || is_one_word(quote))
}

/// `text` with every secret that can be recognised masked.
pub fn redact(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let applies = |rule: &&Rule| rule.hints.iter().any(|hint| lower.contains(hint));
    RULES.iter().filter(applies).fold(Cow::Borrowed(text), |text, Rule { source, pattern, is_secret, .. }| {
        let masked = pattern.get_or_init(|| compile(source)).replace_all(&text, |captures: &Captures| {
            let whole = captures.get_match();
            let secret = captures.get(1).unwrap_or(whole);
            let found = Found {
                before: &text[..secret.start()],
                secret: secret.as_str(),
                after: &text[secret.end()..],
            };
            let shown = if is_secret(&found) { MASK } else { found.secret };
            [&text[whole.start()..secret.start()], shown, &text[secret.end()..whole.end()]].concat()
        });
        if let Cow::Owned(masked) = masked { Cow::Owned(masked) } else { text }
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
                    Value::String(text) if !text.is_empty() && is_secret_name(name) => MASK.clone_into(text),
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
        let (begin, line) = ("-----BEGIN PRIVATE KEY-----", "MIIE".repeat(16));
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
            ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG".into(), "aws_secret_access_key = [REDACTED]"),
            (
                r#"PASSWORD="pa$$w0rd" DB_PASS=x SECRET_KEY_BASE=y"#.into(),
                r#"PASSWORD="[REDACTED]" DB_PASS=[REDACTED] SECRET_KEY_BASE=[REDACTED]"#,
            ),
            (
                "curl -u admin:hunter2 -H 'Cookie: session=abc' x".into(),
                "curl -u admin:[REDACTED] -H 'Cookie: session=[REDACTED]' x",
            ),
            (r#""{\"api_key\": \"abcd1234\"}""#.into(), r#""{\"api_key\": \"[REDACTED]\"}""#),
            (format!("\x1b[1m{github}"), "\x1b[1m[REDACTED]"),
            (
                format!("{begin}\n  {line}\n  {line}\n  ab==\nrm -r x"),
                "-----BEGIN PRIVATE KEY-----\n  [REDACTED]\nrm -r x",
            ),
            (
                format!(r"{begin}\n{line}\n{line}\n-----END"),
                r"-----BEGIN PRIVATE KEY-----\n[REDACTED]\n-----END",
            ),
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
            r#"echo "Enter password: " && rm -rf build && echo "done""#,
            r#"grep "token=" src/a.rs | xargs rm -rf && echo "ok""#,
            r#"rm "token="a -rf b"c""#,
            "Use the --token flag to sign in",
            "OpenAI(api_key=api_key, token=None, secret=secret, password=self.password)",
            "if token==expected: ok",
            r#"Unexpected token: "}""#,
            "git checkout sk-fix-the-login-page-redirect",
            "npm_package_devDependencies_typescript",
            r#"fetch(url, {credentials: "include"})"#,
            "docker run -u 1000:1000 image",
            "max_tokens=100",
            "the token: expired",
            "run --token --verbose",
            "http://localhost:8080/a@b",
            "task-runner-for-long-running-things",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_mask_covers_what_a_shell_would_act_on(text in r#"(token=|--password |secret: |Bearer |://a:|curl -u a:|["'@ ;&|`\n]|\$\(|rm|abc123){0,14}"#) {
            let operators = |text: &str| (text.replace(|letter| !";&|`\n".contains(letter), ""), text.matches("$(").count());
            assert_eq!(operators(&redact(&text)), operators(&text));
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
