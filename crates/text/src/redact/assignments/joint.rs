//! What stands between a name and its value.

use crate::redact::shell::Cursor;
use crate::redact::{listing, words};

/// Functions that take a name and then its value, or its default, by the last word of their own names.
const SETTERS: &str =
    "env getenv setenv putenv var get set setdefault property define header put insert add fetch";
/// Commands that take a name and then its value.
const DECLARATIONS: [&str; 5] = ["ENV ", "setenv ", "setx ", "set -x ", "set -gx "];
/// Programs whose `--password` asks for one, so that the next word is a database.
const PROMPTERS: &str = "psql pg mysql mysqldump mariadb";
/// Words after which an option is spoken of, not used.
const MENTIONS: &str = "the a an but and or if when of with via using";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joint {
    /// `=` with no space, as in a shell or a keyword argument.
    Equals,
    /// ` = `, `:=` or `=>`, perhaps after a type.
    Operator,
    Colon,
    /// The colon in `X-Token: x` or `-H "Token: x"`.
    Header,
    /// One after which only text can come, as in `--token x`, `<token>x` or `${TOKEN:-x}`.
    Text,
    /// The comma in `setenv("TOKEN", "x")`.
    Argument,
    Space,
}

/// The joint in `after`, which follows `name`, and the text from the value on. `before` is the line up to the name.
pub(super) fn read<'a>(before: &str, name: &str, after: &'a str) -> Option<(Joint, &'a str)> {
    let unquoted = strip_any(after, &Cursor::QUOTES);
    let (is_quoted, after) = (unquoted.is_some(), unquoted.unwrap_or(after));
    if let Some(value) = value_field(before, after) {
        return Some((Joint::Text, value));
    }
    let after = strip_any(after, &["]", "[]", "**"]).unwrap_or(after);
    let (rest, is_spaced) = (skip_blanks(after), after.starts_with([' ', '\t']));
    // A lone dash at the start of a line is a diff's.
    let is_option = name.starts_with("--") || name.starts_with('-') && before.ends_with(' ');

    if strip_any(rest, &["==", "::", "=~"]).is_some() {
        None
    } else if let Some(value) = strip_any(rest, &[":-", ":="]).filter(|_| before.ends_with("${")) {
        Some((Joint::Text, value))
    } else if let Some(value) =
        strip_any(rest, &[":=", "=>", "?=", "||=", "??="]).or_else(|| after_type(rest))
    {
        Some((Joint::Operator, skip_blanks(value)))
    } else if let Some(value) = strip_any(rest, &["||", "??"]).filter(|_| name.starts_with("process.env.")) {
        Some((Joint::Argument, skip_blanks(value)))
    } else if let Some(value) = rest.strip_prefix('=').filter(|_| is_spaced) {
        Some((Joint::Operator, skip_blanks(value)))
    } else if let Some(value) = rest.strip_prefix('=') {
        // No blank is skipped, since in a shell what follows `NAME= ` is a command.
        Some((if is_option { Joint::Text } else { Joint::Equals }, skip_colours(value)))
    } else if let Some(value) = strip_any(rest, &[":**", ":"]) {
        // In `a ? "password" : "b"` and `case "password":` the colon gives the name nothing.
        let operand_of = before.trim_end_matches(['"', '\'']).trim_end();
        if is_quoted && (operand_of.ends_with('?') || operand_of.ends_with("case")) {
            return None;
        }
        let is_header = !is_quoted && is_header(before, name);
        let is_apart = is_quoted || is_header || value.starts_with([' ', '\t', '"', '\'', '\x1b']);
        is_apart.then(|| (if is_header { Joint::Header } else { Joint::Colon }, skip_blanks(value)))
    } else if let Some(value) = after.strip_prefix('>').filter(|_| before.ends_with('<')) {
        listing::first_line(value).contains(&format!("</{name}>")).then_some((Joint::Text, value))
    } else if let Some(value) = rest.strip_prefix(',').filter(|_| is_quoted) {
        (is_option || is_setter(before)).then(|| (Joint::Argument, skip_blanks(value)))
    } else if is_spaced && !is_quoted {
        Some((spaced(before, is_option), rest))
    } else {
        None
    }
}

/// The joint that blanks alone make.
fn spaced(before: &str, is_option: bool) -> Joint {
    let previous = listing::without_margin(before).split_whitespace().next_back().unwrap_or_default();
    let takes_value = is_option && !words::is_among(previous, MENTIONS) && !words::has_any(before, PROMPTERS);
    if takes_value || DECLARATIONS.iter().any(|command| before.ends_with(command)) {
        Joint::Text
    } else if is_option {
        Joint::Operator
    } else {
        Joint::Space
    }
}

fn is_header(before: &str, name: &str) -> bool {
    strip_any(listing::without_margin(name), &["x-", "X-"]).is_some()
        || before.trim_end_matches(['"', '\'']).ends_with("-H ")
}

/// What follows `: &str = ` or `string = `.
fn after_type(text: &str) -> Option<&str> {
    let (annotation, _) = listing::first_line(text).split_once(" = ")?;
    let is_type = |written: &str| {
        let is_in_type = |letter: char| letter.is_ascii_alphanumeric() || " _&'[]<>|?.:".contains(letter);
        written.chars().all(is_in_type) && written.split_whitespace().count() <= 3
    };
    let is_annotation = annotation == "string" || annotation.strip_prefix(':').is_some_and(is_type);
    is_annotation.then(|| &text[annotation.len() + " = ".len()..])
}

/// What follows `value:` where a name and its value are two fields, as in a container's `env`.
fn value_field<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let label = before.trim_end_matches([' ', '"', '\'']).strip_suffix([':', '='])?.trim_end_matches('"');
    if !label.ends_with("name") && !label.ends_with("key") {
        return None;
    }
    let is_filler = |letter: char| " \t\r\",".contains(letter);
    let same_line = after.trim_start_matches(is_filler);
    let next_line = same_line.strip_prefix('\n').map(listing::after_margin);
    let field = next_line.unwrap_or(same_line).trim_start_matches(is_filler);
    let value = skip_blanks(field.strip_prefix("value")?.trim_start_matches('"').strip_prefix([':', '='])?);
    // In code, an unquoted value is a variable.
    let is_yaml = next_line.is_some() && !listing::first_line(after).contains(',');
    (is_yaml || value.starts_with(['"', '\''])).then_some(value)
}

/// Whether `before` ends with a call of one of [`SETTERS`] and the quote of its first argument.
fn is_setter(before: &str) -> bool {
    let callee = before.trim_end_matches(['"', '\'', '\\']).strip_suffix('(');
    callee.and_then(|callee| words::split(callee).last()).is_some_and(|last| words::is_among(last, SETTERS))
}

fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

fn skip_blanks(text: &str) -> &str {
    skip_colours(skip_colours(text).trim_start_matches([' ', '\t']))
}

fn skip_colours(text: &str) -> &str {
    fn after_colour(text: &str) -> Option<&str> {
        let is_parameter = |letter: char| letter.is_ascii_digit() || letter == ';';
        text.strip_prefix("\x1b[")?.trim_start_matches(is_parameter).strip_prefix(['m', 'K'])
    }
    std::iter::successors(Some(text), |text| after_colour(text)).last().unwrap_or(text)
}
