//! Values that are given to the name of a secret, in code, in settings or on a command line.

mod joint;

use std::ops::Range;

use self::joint::Joint;
use super::names::{Kind, Name};
use super::pattern::{Haystack, Pattern};
use super::shell::{self, Cursor};
use super::values::{self, Setting};
use super::{listing, words};

/// Each name that [`Name::parse`] takes holds one of these.
static NOUNS: Pattern = Pattern::new(
    &["pass", "pw", "secret", "token", "key", "auth", "cookie", "credential"],
    "(?i-u)pass|pw|secret|token|key|auth|cookie|credential",
);

/// Names inside a longer unquoted value are passed over, so that no byte is read again and again.
const LONGEST_REREAD: usize = 256;

/// What may stand between a joint and the quote of its literal.
const WRAPPERS: &str = "Some( String::from( []byte( SecretStr( Secret::new( SecretString::from( Buffer.from(
    aws.String( Field(default=";

pub(super) fn find(haystack: &Haystack) -> impl Iterator<Item = Range<usize>> {
    let text = haystack.text;
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let (mut read, mut cursor) = (0, Cursor::new(text));
    NOUNS.matches(haystack).filter_map(move |noun| {
        let start = read + text.get(read..noun.start())?.trim_end_matches(is_in_name).len();
        read = text.len() - text[noun.end()..].trim_start_matches(is_in_name).len();
        let is_escaped = text[..start].ends_with('\\') && text[start..].starts_with(['n', 'r', 't']);
        let assignment = Assignment::at(text, start + usize::from(is_escaped)..read)?;
        if let Some(quote) = assignment.opening_quote() {
            cursor.advance(quote.start);
            return assignment.quoted_secret(quote, &cursor);
        }
        let word = shell::bare_word(&text[assignment.value_start..]);
        if word.len() > LONGEST_REREAD {
            read = assignment.value_start + word.len();
        }
        assignment.bare_secret(word)
    })
}

struct Assignment<'a> {
    text: &'a str,
    /// The line up to the name.
    before: &'a str,
    name: Name,
    /// The name is a path, such as `self.password` or `db.password`.
    is_member: bool,
    joint: Joint,
    value_start: usize,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, written: Range<usize>) -> Option<Self> {
        let name = Name::parse(&text[written.clone()])?;
        let before = listing::line_before(text, written.start);
        let (joint, rest) = joint::read(before, &text[written.clone()], &text[written.end..])?;
        let is_file = before.ends_with('/') && !before.ends_with("//");
        if is_file && joint != Joint::Equals {
            return None;
        }
        let is_member = text[written].contains('.');
        Some(Self { text, before, name, is_member, joint, value_start: text.len() - rest.len() })
    }

    /// The bytes of the quote that opens the value, which may be escaped or tripled.
    fn opening_quote(&self) -> Option<Range<usize>> {
        let mut rest = &self.text[self.value_start..];
        rest =
            WRAPPERS.split_ascii_whitespace().find_map(|wrapper| rest.strip_prefix(wrapper)).unwrap_or(rest);
        // Formatters move a long literal to the next line.
        let next_line = rest.strip_prefix('(').unwrap_or(rest).strip_prefix('\n');
        if let Some(next) = next_line.filter(|_| self.joint == Joint::Operator) {
            rest = listing::after_margin(next).trim_start_matches([' ', '\t']);
        }
        rest = ["b", "r#", "r", "u", "@"].iter().find_map(|prefix| rest.strip_prefix(prefix)).unwrap_or(rest);
        let quote =
            [r#"""""#, "'''"].into_iter().chain(Cursor::QUOTES).find(|quote| rest.starts_with(quote))?;
        let start = self.text.len() - rest.len();
        Some(start..start + quote.len())
    }

    fn quoted_secret(&self, opening: Range<usize>, cursor: &Cursor) -> Option<Range<usize>> {
        let (quote, rest) = (&self.text[opening.clone()], &self.text[opening.end..]);
        let end = rest.find([quote.chars().next_back()?, '\n', '\r']).unwrap_or(rest.len());
        let value = rest[..end].trim_end_matches('\\');
        let has_spaces = value.contains(char::is_whitespace);

        // The quote may close something, as in `"Password: "`. An apostrophe earlier in the line can spoil the
        // count, so one word up to its own quote, which can hide no command, is judged regardless.
        let is_one_word =
            value.starts_with(char::is_alphanumeric) && !has_spaces && rest[value.len()..].starts_with(quote);
        let is_code = value.starts_with([')', ',']) || value.starts_with(char::is_whitespace);
        if is_code || cursor.is_inside(quote) && !is_one_word {
            return None;
        }

        let inert = shell::inert_start(value);
        let is_one_then_more = inert.len() < value.trim_end().len() && !inert.contains(' ');
        let (secret, is_secret) = if has_spaces && (cursor.is_interpreted() || is_one_then_more) {
            // The other words may be a command, and the first no more than a stand-in.
            let first = shell::bare_word(value);
            (first, self.takes(first, Setting::Expression))
        } else {
            // A text that is still being written may go on to a secret.
            let setting = if end == rest.len() && has_spaces { Setting::Text } else { self.quoted_setting() };
            (inert, self.takes(value, setting))
        };
        (is_secret && !secret.is_empty()).then(|| opening.end..opening.end + secret.len())
    }

    fn quoted_setting(&self) -> Setting {
        match self.joint {
            Joint::Text => Setting::Text,
            Joint::Equals if self.name.is_capitals => Setting::Text,
            Joint::Argument if !self.name.is_capitals => Setting::Expression,
            Joint::Space if !words::has_any(self.before, "define create alter") => Setting::Expression,
            _ => Setting::Literal,
        }
    }

    fn bare_secret(&self, word: &str) -> Option<Range<usize>> {
        let after = listing::first_line(&self.text[self.value_start + word.len()..]);
        let goes_on =
            ["(", "[", "{", "${", "<"].iter().any(|sign| after.starts_with(sign)) && !after.starts_with("</");
        let value = word.trim_end_matches(['.', ':', '?']);
        let is_secret = match self.joint {
            _ if goes_on || word.ends_with("...") || value.starts_with('=') => false,
            Joint::Argument => false,
            // As in `aws configure set aws_secret_access_key …`.
            Joint::Space => {
                self.name.kind != Kind::Vague
                    && values::is_secret(value, &Name::implied(Kind::Vague), Setting::Expression)
            }
            _ => self.takes(value, self.bare_setting(after)),
        };
        is_secret.then(|| self.value_start..self.value_start + value.len())
    }

    /// Where an unquoted value stands, by the line around it.
    fn bare_setting(&self, after: &str) -> Setting {
        // In a string, an escaped line break starts a line too.
        let before = listing::without_margin(self.before.rsplit(r"\n").next().unwrap_or_default());
        let starts_line = before.trim_start_matches([' ', '\t', '-', '#']).is_empty();
        let is_indented = starts_line && before.len() > 1;
        let ends_line = after.trim_start().chars().next().is_none_or(|next| next == '#')
            || after.starts_with(['"', '\'', '`', '\\', '\x1b']);
        let is_variable = self.name.is_capitals;
        let follows_code = before.ends_with(['(', ',', '{', '}', ')']) || before.ends_with(", ");
        // Minified code has no spaces either.
        let is_statement = self.is_member && !starts_line && !before.ends_with([' ', '"', '\'', '=']);
        let is_code = after.starts_with([',', ')']) || follows_code && !is_variable || is_statement;
        // As in "I set DB_PASSWORD: correcthorse for you".
        let is_quoted_in_prose =
            is_variable && self.name.kind == Kind::Password && !starts_line && after.starts_with(' ');
        match self.joint {
            Joint::Text => Setting::Text,
            Joint::Header if ends_line => Setting::Text,
            Joint::Equals if before.ends_with(['?', '&']) => Setting::Text,
            Joint::Equals if is_code => Setting::Expression,
            Joint::Equals if is_variable => Setting::Text,
            Joint::Equals if !is_indented => Setting::Entry,
            Joint::Operator if starts_line && ends_line && !is_indented && !is_variable => Setting::Entry,
            Joint::Colon if ends_line && (starts_line || is_variable) || is_quoted_in_prose => Setting::Entry,
            _ => Setting::Expression,
        }
    }

    fn takes(&self, value: &str, setting: Setting) -> bool {
        // Such a value has several parts, and `places` picks out the secret ones.
        let has_parts = self.name.kind == Kind::Header && value.trim_end_matches('=').contains(['=', ' ']);
        !has_parts && values::is_secret(value, &self.name, setting)
    }
}
