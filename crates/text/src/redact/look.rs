//! What a value is made of, and which values are keywords, references or placeholders under any name.

use super::mask::MASK;
use super::words::{self, has_any, is_among};

const PLACEHOLDERS: &str =
    "your yourkey yourtoken yoursecret yourpassword example sample dummy fake mock placeholder redacted hidden masked changeme change
    replace insert here todo tbd string required";
/// What follows the name of a secret in code, in settings and in prose, where there is no secret.
const KEYWORDS: &str = "none null nil undefined true false yes no on off auto default empty unset unknown required
    optional always never include omit enabled disabled read write inherit value this self new await void flag option
    options argument parameter switch instead file stdin prompt env bearer basic";
pub(super) const TYPES: &str =
    "str string text char bytes byte buffer array list vec int uint integer number float bool boolean
    any object varchar type field final base sha md utf oauth";
pub(super) const SECRET_NOUNS: &str =
    "password passwd passphrase pass pwd psw pswd pw token key apikey auth authorization cookie
    credential credentials mypassword mypass mysecret somekey sometoken publickey privatekey";
/// What people put in a secret of their own making, and never in a name.
const BOASTS: &str = "super very top insecure";
/// Words that sentences have and passphrases seldom do.
const PROSE: &str =
    "a an the is are be was not to of for in if or and with when by as at it that from can will
    must you no used too invalid wrong";
/// Words that take a number.
const NUMBERED: &str = "base sha md utf oauth uint int float pkcs";
const FILE_ENDINGS: &str = "pem key crt pub json yml yaml txt conf cfg ini env gpg asc der p12 pfx";

/// What a value is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Random,
    /// Letters with digits or signs, as in `hunter2`.
    Mixed,
    Digits,
    /// Letters alone, as in `correcthorse` or `correct-horse`.
    Word,
    /// Letters that name a secret, as in `shop_password`.
    Label,
    /// Words with spaces between them.
    Phrase,
}

/// `None` for what is no secret under any name.
pub(super) fn of(value: &str) -> Option<Look> {
    if is_template(value) || is_option(value) || is_location(value) {
        None
    } else if value.contains(char::is_whitespace) {
        // Options and paths make it a command.
        let is_plain = value
            .split_whitespace()
            .all(|word| word.starts_with(char::is_alphanumeric) && !word.contains(['/', '=']));
        (is_plain && !has_any(value, PLACEHOLDERS)).then_some(Look::Phrase)
    } else if words::is_random(value) {
        Some(Look::Random)
    } else if !value.contains(char::is_alphanumeric) || has_any(value, PLACEHOLDERS) || is_reference(value) {
        None
    } else if words::is_number(value) {
        Some(Look::Digits)
    } else if !is_wording(value) {
        value.contains(char::is_alphabetic).then_some(Look::Mixed)
    } else if is_keyword(value) {
        None
    } else if names_a_secret(value) {
        Some(Look::Label)
    } else {
        Some(Look::Word)
    }
}

/// Something is still to be filled in or was left out, or it is a pattern.
pub(super) fn is_template(value: &str) -> bool {
    const SIGNS: [&str; 14] =
        ["${", "$(", "{{", "{}", "%(", "...", "…", "***", "xxxx", "XXXX", "[a-z", "0-9]", "(?", MASK];
    let encloses = |open, close| value.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
    // A random password can have these by chance.
    let has_slot = value.starts_with(['$', '\\'])
        || value.starts_with('%') && (value.len() <= 4 || value.ends_with('%'))
        || value.starts_with('[') && value.ends_with(']')
        || encloses('{', '}')
        || encloses('<', '>')
        || value.contains("%s");
    let is_filler = value.starts_with("__") && value.ends_with("__")
        || value.len() > 8 && value.bytes().all(|byte| byte == b'0')
        || is_among(value, "xx xxx yyy zzz");
    let lacks_value =
        value.strip_suffix('=').is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_lowercase()));
    SIGNS.iter().any(|sign| value.contains(sign))
        || has_slot && !words::is_random(value)
        || is_filler
        || lacks_value
}

fn is_option(value: &str) -> bool {
    value.starts_with("--")
        || value.starts_with('-') && (value.len() <= 4 || !value.contains(char::is_numeric))
}

/// It says where a secret is kept.
fn is_location(value: &str) -> bool {
    let is_path = value.starts_with('/') && !(words::is_random(value) && value.contains(char::is_uppercase));
    is_path
        || ["./", "../", "~/", "arn:", "urn:", "env:", "file:", "vault:", "id=", "os.environ", "process.env"]
            .iter()
            .any(|start| value.starts_with(start))
        || value.contains("://")
        || value.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, FILE_ENDINGS))
}

/// Such as `settings.KEY`, `Token::Comma` or `API_KEY_V2`.
fn is_reference(value: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    };
    let path =
        value.trim_start_matches(['*', '!', '@', '%', '?', '.', ':']).replace("?.", ".").replace("::", ".");
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    (path.contains('.') || is_constant || path.len() < value.len() && !value.contains(char::is_numeric))
        && path.split('.').all(is_identifier)
}

/// Words alone. The digits of `base64` or `sha256` belong to their word.
fn is_wording(value: &str) -> bool {
    let previous = std::iter::once("").chain(words::split(value));
    value.chars().all(|letter| letter.is_alphanumeric() || "-_:/".contains(letter))
        && previous
            .zip(words::split(value))
            .all(|(previous, word)| !words::is_number(word) || is_among(previous, NUMBERED))
}

/// A word of a language, a type, a prompt, or a usage line's `VALUE`.
fn is_keyword(value: &str) -> bool {
    let is_usage = !value.contains(char::is_lowercase) && (value.len() <= 8 || names_a_secret(value));
    is_usage
        || is_among(value.trim_end_matches(char::is_numeric), NUMBERED)
        || value.ends_with([':', '_', '-'])
        || [KEYWORDS, TYPES, PROSE].iter().any(|list| is_among(value, list))
}

fn names_a_secret(value: &str) -> bool {
    let is_several_words = words::split(value).count() > 1;
    let is_owned = value.starts_with("my") && (value.ends_with("token") || value.ends_with("key"));
    (is_owned || has_any(value, SECRET_NOUNS) || is_several_words && has_any(value, "secret"))
        && !has_any(value, BOASTS)
}

pub(super) fn is_prose(value: &str) -> bool {
    !value.is_ascii() || has_any(value, PROSE) || has_any(value, SECRET_NOUNS)
}
