//! The Markdown of a permission review, which is all that a worker tells of a request.
//!
//! Its hook writes a heading, and then a line for each argument with the name in bold and the value in backticks.
//! It escapes nothing, and it cuts a long value and adds three dots.

use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_text::redact::{redact, redact_json};
use serde_json::{Map, Value, json};

/// How much of a value the hook keeps, in UTF-16 units.
pub(super) const KEPT_LENGTH: usize = 200;
const CUT_MARK: &str = "...";
const NAME_START: &str = "**";
const VALUE_START: &str = ":** `";
/// The end of one value and the start of the next name.
const BETWEEN_FIELDS: &str = "`\n**";

/// The tool that the heading names, and its arguments. Any other text is one description, so nothing is lost.
pub(super) fn parse(markdown: &str) -> (Option<&str>, Value) {
    let (tool, body) = split_heading(markdown);
    (tool, fields(body).map_or_else(|| json!({DESCRIPTION: unquoted(body)}), Value::Object))
}

/// With its secrets masked. Each value is masked apart, since between backticks it would pass for code.
pub(super) fn masked(markdown: &str) -> String {
    let (_, input) = parse(markdown);
    let mut text = markdown.to_owned();
    for (name, value) in input.as_object().into_iter().flatten() {
        let mut field = json!({name: value});
        redact_json(&mut field);
        if let (Some(original), Some(masked)) = (value.as_str(), field[name].as_str())
            && original != masked
        {
            text = text.replace(&format!("`{original}`"), &format!("`{masked}`"));
        }
    }
    redact(&text).into_owned()
}

/// Whether the hook cut a value. A value can itself look like several fields, so this goes by the text.
pub(super) fn is_cut(markdown: &str) -> bool {
    let (_, body) = split_heading(markdown);
    let is_cut_after = |start: usize| {
        let mut units = 0;
        let end = body[start..].char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > KEPT_LENGTH
        });
        end.and_then(|(at, _)| body[start + at..].strip_prefix(CUT_MARK))
            .is_some_and(|rest| rest.starts_with('`'))
    };
    let is_long_with_mark = |text: &str| {
        text.strip_suffix(CUT_MARK).is_some_and(|kept| kept.encode_utf16().count() >= KEPT_LENGTH)
    };
    let (_, input) = parse(markdown);
    let mut values = input.as_object().into_iter().flat_map(Map::values).filter_map(Value::as_str);
    values.any(is_long_with_mark)
        || body.match_indices(VALUE_START).any(|(at, mark)| is_cut_after(at + mark.len()))
}

fn split_heading(markdown: &str) -> (Option<&str>, &str) {
    let (heading, rest) = markdown.split_once('\n').unwrap_or((markdown, ""));
    let tool = heading.trim_matches(['*', ' ']).strip_prefix("Permission request: ");
    (tool, if tool.is_some() { rest } else { markdown }.trim())
}

/// Nothing unless all of `body` is fields, each with a name of its own.
fn fields(body: &str) -> Option<Map<String, Value>> {
    let mut fields = Map::new();
    for field in body.strip_prefix(NAME_START)?.strip_suffix('`')?.split(BETWEEN_FIELDS) {
        let (name, value) = field.split_once(VALUE_START).filter(|(name, _)| !name.contains('\n'))?;
        if fields.insert(name.to_owned(), value.into()).is_some() {
            return None;
        }
    }
    Some(fields)
}

/// Without the fence or backticks around all of it. Nothing inside is dropped, as that is what gets approved.
fn unquoted(markdown: &str) -> &str {
    let fenced = || {
        let (language, code) = markdown.strip_prefix("```")?.strip_suffix("\n```")?.split_once('\n')?;
        language.chars().all(char::is_alphanumeric).then_some(code)
    };
    let inline = || markdown.strip_prefix('`')?.strip_suffix('`').filter(|code| !code.contains('`'));
    fenced().or_else(inline).unwrap_or(markdown)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{is_cut, masked, parse, unquoted};

    /// What the hook writes for these arguments.
    fn review(fields: &[(&str, &str)]) -> String {
        let mut text = "**Permission request: Deploy**\n".to_owned();
        for (name, value) in fields {
            let units: Vec<_> = value.encode_utf16().collect();
            let kept = String::from_utf16_lossy(&units[..units.len().min(200)]);
            text += &format!("\n**{name}:** `{kept}{}`", if units.len() > 200 { "..." } else { "" });
        }
        text
    }

    #[test]
    fn each_field_becomes_an_argument_with_its_backticks_and_lines() {
        let text = review(&[("command", "echo `date`\nrm *.o"), ("description", "")]);
        assert_eq!(
            parse(&text),
            (Some("Deploy"), json!({"command": "echo `date`\nrm *.o", "description": ""}))
        );
    }

    #[test]
    fn a_secret_is_masked_within_its_backticks() {
        for (name, value, expected) in [
            ("command", "DB_PASSWORD=hunter2hunter2", "DB_PASSWORD=[REDACTED]"),
            ("command", "mysql -u root -phunter2hunter2", "mysql -u root -p[REDACTED]"),
            ("password", "hunter2hunter2", "[REDACTED]"),
            ("command", "ls", "ls"),
        ] {
            assert_eq!(
                masked(&review(&[(name, value), ("then", "")])),
                review(&[(name, expected), ("then", "")])
            );
        }
    }

    #[test]
    fn a_value_that_repeats_a_name_replaces_nothing() {
        let (_, input) = parse(&review(&[("command", "rm -r src`\n**command:** `ls")]));
        assert_eq!(input, json!({"description": "**command:** `rm -r src`\n**command:** `ls`"}));
    }

    #[test]
    fn exactly_the_values_over_the_limit_count_as_cut() {
        for start in ["", "go test ./...", "é😀", "ls`\n**note:** `", "a`\n**command:** `"] {
            for filler in ["a", "😀"] {
                for count in 80..220 {
                    let command = start.to_owned() + &filler.repeat(count);
                    let text = review(&[("command", &command), ("then", "go vet ./...")]);
                    let is_long = command.encode_utf16().count() > 200;
                    // Where the next field's own dots fall on the limit, the text cannot tell.
                    let is_unclear = command.encode_utf16().count() + "`\n**then:** `go vet ./".len() == 200
                        || start.contains('`') && !is_long;
                    assert!(is_cut(&text) == is_long || is_unclear, "{text}");
                }
            }
        }
    }

    #[test]
    fn a_request_loses_only_the_quoting_around_it() {
        assert_eq!(unquoted("`CHANGELOG.md`"), "CHANGELOG.md");
        assert_eq!(unquoted("```sh\nls\n```date\n```\n```"), "ls\n```date\n```");
        assert_eq!(unquoted("`a` then `b`"), "`a` then `b`");
    }
}
