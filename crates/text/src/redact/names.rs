//! What a name says about the value that is given to it.

use super::words::{self, is_among};

/// No name of a variable, a field or an option is longer.
const LONGEST: usize = 96;

/// What may follow the word that matters, as in `API_KEY_PROD` and `secret_key_base`.
const VARIANTS: &str = "base data prod production staging dev live test old new";
/// What makes a name a switch, a message or an action, as in `--no-password` and `ErrInvalidToken`.
const NOT_A_HOLDER: &str = "no not is has use uses with without ask prompt require requires need needs allow skip
    show hide enable disable forgot change update generate check verify validate confirm invalid missing wrong bad
    expired err error label enter on existing incorrect unknown disabled enabled reset recover";
/// What makes a name a constant of a protocol, as in `GrantTypeRefreshToken`.
const CATEGORIES: &str =
    "type kind method mode field param attr attribute event action column scope grant msg";
const PASS_OWNERS: &str =
    "db database user admin root smtp mail email ftp ssh sql mysql pg postgres redis mongo
    rabbitmq ldap auth key store keystore sudo become login wifi vpn http basic require";
const KEY_KINDS: &str = "signing encryption master account license app auth client
    subscription admin service shared session jwt hmac";
const PUBLIC_KEY_KINDS: &str =
    "public pub publishable cache primary foreign partition sort idempotency storage
    object row gpg pgp host site md sha hash checksum";
const TOKEN_KINDS: &str = "access auth api refresh bearer session security oauth id jwt bot deploy private
    personal admin service app github gitlab gh npm slack vault hf";
/// Tokens of pages, parsers and language models.
const OTHER_TOKEN_KINDS: &str = "next prev previous page pagination continuation cursor sync resume marker max min
    num per first last start starting end stop current cancel cancellation idempotency request change eos bos pad unk
    sep cls mask special skip delta continue paging scroll";

/// How sure a name makes it that its value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A person may have chosen the value, so any word can be one.
    Password,
    /// A key or a token that is a credential, such as `api_key` or `access_token`.
    Credential,
    /// A `token`, which may as well be a parser's.
    Token,
    /// `Authorization` or `Cookie`, whose value may have several parts.
    Header,
    /// Such as `auth` or `STRIPE_KEY`: only a random value is taken for a secret.
    Vague,
}

/// A name that may hold a secret.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub(super) kind: Kind,
    /// It is written as environment variables and constants are.
    pub(super) is_capitals: bool,
    /// Its letters and digits, in lower case.
    letters: String,
}

impl Name {
    /// For a value whose place says what it is.
    pub(super) fn implied(kind: Kind) -> Self {
        Self { kind, is_capitals: false, letters: String::new() }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        if text.len() > LONGEST || text.contains(['=', '/']) {
            return None;
        }
        let mut words: Vec<&str> = words::split(text).collect();
        let letters = words.concat().to_ascii_lowercase();
        while words.pop_if(|word| words::is_number(word) || is_among(word, VARIANTS)).is_some() {}
        let last = words.pop()?;
        let previous = words.into_iter().rfind(|word| !words::is_number(word)).unwrap_or_default();
        let is_capitals = !last.contains(|letter: char| letter.is_ascii_lowercase());
        let kind = kind(&last.to_ascii_lowercase(), previous, is_capitals)?;
        if kind == Kind::Header && text.ends_with(char::is_numeric) {
            return None;
        }
        let own_part = text.rsplit('.').next().unwrap_or(text);
        let is_action = words::split(own_part).next().is_some_and(|first| is_among(first, NOT_A_HOLDER));
        let is_holder = !is_action && !words::has_any(own_part, CATEGORIES);
        Some(Self { kind: if is_holder { kind } else { Kind::Vague }, is_capitals, letters })
    }

    /// Whether `value` only repeats this name or its end, as in `ClientSecret = "client_secret"`.
    pub(super) fn is_echoed_by(&self, value: &str) -> bool {
        let value = words::split(value).collect::<String>().to_ascii_lowercase();
        value.len() > 2 && self.letters.contains(&value)
    }
}

/// By a name's last word, in lower case, and the word before it.
fn kind(last: &str, previous: &str, is_capitals: bool) -> Option<Kind> {
    // The two may be written as one, as in `apikey`.
    let qualifier_of =
        |noun| last.strip_suffix(noun).map(|joined| if joined.is_empty() { previous } else { joined });

    if ["password", "passwd", "passphrase"].iter().any(|noun| last.ends_with(noun)) {
        Some(Kind::Password)
    } else if let Some(owner) = qualifier_of("pass").or(qualifier_of("pwd")).or(qualifier_of("pw")) {
        match (last, owner) {
            _ if is_among(owner, PASS_OWNERS) => Some(Kind::Password),
            ("pass" | "pwd", _) => Some(Kind::Token),
            _ => None,
        }
    } else if last.ends_with("secret") {
        Some(Kind::Credential)
    } else if last == "authorization" || last == "cookie" {
        Some(Kind::Header)
    } else if let Some(qualifier) = qualifier_of("token") {
        let kind = if is_among(qualifier, TOKEN_KINDS) { Kind::Credential } else { Kind::Token };
        (!is_among(qualifier, OTHER_TOKEN_KINDS)).then_some(kind)
    } else if let Some(qualifier) = qualifier_of("key") {
        key_kind(qualifier, is_capitals && last == "key")
    } else {
        is_among(last, "auth credentials").then_some(Kind::Vague)
    }
}

fn key_kind(qualifier: &str, is_variable: bool) -> Option<Kind> {
    if ["api", "access", "secret"].iter().any(|kind| qualifier.to_ascii_lowercase().ends_with(kind)) {
        Some(Kind::Credential)
    } else if is_among(qualifier, KEY_KINDS) {
        Some(Kind::Token)
    } else {
        // Under the name of a private key, what is not random is its file or its kind.
        let may_be_secret =
            is_variable && !is_among(qualifier, PUBLIC_KEY_KINDS) || is_among(qualifier, "private");
        may_be_secret.then_some(Kind::Vague)
    }
}
