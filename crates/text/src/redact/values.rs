//! Whether a value is a secret, by its look, its name and its setting together.

use super::look::{self, Look, SECRET_NOUNS, TYPES, is_prose, is_template};
use super::names::{Kind, Name};
use super::words::{self, has_any, is_among};

/// Where a value stands, which decides how much of a secret it has to look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    /// Where all is text: in a variable of the environment, an option, an address, a header or a field of JSON.
    Text,
    /// Between quotes in code.
    Literal,
    /// Unquoted, on a line that reads as a settings file's.
    Entry,
    /// Where code or prose would have a word of its own.
    Expression,
}

pub(super) fn is_secret(value: &str, name: &Name, setting: Setting) -> bool {
    let Some(look) = look::of(value).filter(|_| !name.is_echoed_by(value)) else { return false };
    let is_certain = matches!(name.kind, Kind::Password | Kind::Credential);
    match (look, setting) {
        (Look::Random, _) => true,
        _ if name.kind == Kind::Vague => false,

        (Look::Mixed, Setting::Text) => true,
        (Look::Mixed, Setting::Literal) => {
            is_certain || value.len() >= 6 && value.starts_with(char::is_alphanumeric)
        }
        (Look::Mixed, Setting::Entry | Setting::Expression) => {
            value.len() >= 6 && !is_code(value, name.kind, setting)
        }

        (Look::Digits, Setting::Expression) => false,
        (Look::Digits, _) => value.len() >= if name.kind == Kind::Password { 4 } else { 6 },

        (Look::Word, Setting::Text) => true,
        (Look::Word, Setting::Literal) => {
            let is_constant = name.kind != Kind::Password && !value.contains(char::is_lowercase);
            is_certain && value.len() >= 3 && value.is_ascii() && !is_constant
        }
        (Look::Word, Setting::Entry) => {
            let is_password = name.kind == Kind::Password && value.len() >= 4 && !value.contains('_');
            (name.is_capitals || is_password) && !has_any(value, TYPES)
        }

        // A variable of the environment is given no other by name alone.
        (Look::Label, Setting::Text | Setting::Entry) => {
            is_certain && name.is_capitals && value.contains(['_', '-']) && !has_any(value, "my the some")
        }

        (Look::Phrase, Setting::Text) if is_certain => {
            !value.starts_with(char::is_uppercase) || !is_prose(value)
        }
        (Look::Phrase, Setting::Literal) if is_certain => {
            let is_sentence = value.starts_with(char::is_uppercase) && !value.contains(char::is_numeric);
            (name.kind == Kind::Password || name.is_capitals) && !is_sentence && !is_prose(value)
        }

        (Look::Word | Look::Label | Look::Phrase, _) => false,
    }
}

/// Whether the value of `Authorization` or `Cookie` has a secret part.
pub(super) fn has_secret_part(value: &str, name: &Name) -> bool {
    !is_template(value) && value.split([' ', ';']).any(|part| is_secret(part, name, Setting::Text))
}

/// Whether an unquoted value with digits or signs is a part of a program.
fn is_code(value: &str, kind: Kind, setting: Setting) -> bool {
    let has_digits = value.contains(char::is_numeric);
    let unpadded = value.trim_end_matches('=');
    let is_expression = match setting {
        Setting::Expression => !has_digits || unpadded.contains(['=', '?', '*']),
        _ => !has_digits && unpadded.contains('='),
    };
    is_expression
        || value.contains(['(', ','])
        || has_any(value, TYPES)
        || is_identifier(value, kind, setting)
}

/// Such as `token2`, `PKCS12` or `Ed25519PrivateKey`.
fn is_identifier(value: &str, kind: Kind, setting: Setting) -> bool {
    if !value.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        return false;
    }
    let digits = value.matches(char::is_numeric).count();
    let (numbers, words): (Vec<_>, Vec<_>) = words::split(value).partition(|word| words::is_number(word));
    let is_constant = value.starts_with(char::is_uppercase) && !value.contains(char::is_lowercase);
    // Where code has variables, a word with a number is one, unless it is given as a password.
    let is_variable =
        setting == Setting::Expression && (is_constant || kind != Kind::Password && numbers.len() < 2);
    let is_named_for_secret = words
        .last()
        .is_some_and(|last| is_among(last, SECRET_NOUNS) && (digits == 1 || value.ends_with(last)));
    digits < 3 && (is_variable || value.contains('_')) || is_named_for_secret || value.starts_with("0x")
}
