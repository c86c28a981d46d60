//! Secrets that have no name, and are known by their place in an address, a header or a command.

use std::ops::Range;

use super::names::{Kind, Name};
use super::pattern::{Haystack, Pattern};
use super::values::{self, Setting};
use super::{shell, words};

struct Place {
    /// Its one group is the value.
    pattern: Pattern,
    kind: Kind,
}

/// A place whose value is one word, which follows `$before`.
macro_rules! word_after {
    ($hints:expr, $before:literal, $kind:expr) => {
        Place {
            pattern: Pattern::new(&$hints, concat!($before, r#"([^\x00-\x20"'`$;&|<>()\\\[\]{},]+)"#)),
            kind: $kind,
        }
    };
}

static PLACES: [Place; 13] = [
    Place {
        pattern: Pattern::new(&["://"], r#"://[^\x00-\x20/:"']*:([^\x00-\x20/"'`$;&|<>()\\\[\],]+)@"#),
        kind: Kind::Password,
    },
    Place { pattern: Pattern::new(&["://"], r"(?-u)://([\w-]+)(?::|:x-oauth-basic)?@"), kind: Kind::Vague },
    Place {
        pattern: Pattern::new(&["@tcp("], r#":([^\x00-\x20:/"'`$;&|<>()\\,]+)@tcp\("#),
        kind: Kind::Password,
    },
    word_after!(
        ["sig=", "signature=", "?key=", "&key="],
        "[?&](?:sig|key|X-Amz-Signature|X-Goog-Signature)=",
        Kind::Vague
    ),
    word_after!(
        ["hooks.slack.com", "/api/webhooks/"],
        "(?:hooks.slack.com/services/[A-Z0-9]+/[A-Z0-9]+|/api/webhooks/[0-9]+)/",
        Kind::Vague
    ),
    word_after!(
        ["authorization"],
        r#"(?i-u:authorization\\?["']?\]? *(?::|=>?|,) *\[?\\?["']?(?:bearer|basic|token|bot|apikey) +)"#,
        Kind::Credential
    ),
    Place { pattern: Pattern::new(&["bearer "], "Bearer +([A-Za-z0-9._~+/=-]{16,})"), kind: Kind::Token },
    word_after!(
        ["curl "],
        r#"curl (?:(?:[^\n;&|]|\\\n)*? )?(?:-u|--user)[ =]+["']?[^\x00-\x20:;&|]+:"#,
        Kind::Password
    ),
    word_after!(
        ["mysql", "mariadb"],
        r#"(?:mysql|mysqldump|mysqladmin|mariadb) (?:[^\n;&|]*? )?-p["']?"#,
        Kind::Password
    ),
    word_after!(
        ["sshpass ", "docker login ", "redis-cli "],
        r#"(?:sshpass -p ?|docker login (?:[^\n;&|]*? )?-p |redis-cli (?:[^\n;&|]*? )?-a )["']?"#,
        Kind::Password
    ),
    word_after!(["identified by"], r#"(?i-u:user|grant) [^\n;]*?(?i-u: identified by) ["']"#, Kind::Password),
    Place {
        pattern: Pattern::new(&["requirepass "], r#"(?m)requirepass "?([^\x00-\x20"'`$;&|<>()\\]+)"?$"#),
        kind: Kind::Password,
    },
    word_after!(["machine "], r"(?-u:machine [\w.-]+\s+login [\w.@-]+\s+password )", Kind::Password),
];

static COOKIES: Pattern =
    Pattern::new(&["cookie"], r#"(?i-u:cookie)\\?["']?: *\\?["']?((?-u:[\w.-]+=[!#-&(-:<-~]*(?:; ?)?)+)"#);

/// What the name of a cookie holds when the cookie signs someone in.
const SESSION_COOKIES: [&str; 6] = ["sess", "sid", "auth", "token", "jwt", "remember"];

pub(super) fn find(haystack: &Haystack) -> impl Iterator<Item = Range<usize>> {
    let text = haystack.text;
    let values = PLACES.iter().flat_map(|place| {
        let values = place.pattern.captures(haystack).filter_map(|captures| captures.get(1));
        values.map(|value| (value.range(), place.kind))
    });
    let headers = COOKIES.captures(haystack).filter_map(|captures| captures.get(1));
    values.chain(headers.flat_map(|header| cookies(header.as_str(), header.start()))).filter_map(
        move |(value, kind)| {
            let is_whole = value.len() > 1 && !text[value.end..].starts_with(['(', '[', '{', '<']);
            (is_whole && values::is_secret(&text[value.clone()], &Name::implied(kind), Setting::Text))
                .then_some(value)
        },
    )
}

/// The values in `header`, which starts at byte `start`.
fn cookies(header: &str, mut start: usize) -> impl Iterator<Item = (Range<usize>, Kind)> {
    header.split_inclusive(';').filter_map(move |cookie| {
        start += cookie.len();
        let (name, rest) = cookie.split_once('=')?;
        let (name, value_start) = (name.to_ascii_lowercase(), start - rest.len());
        let signs_in = SESSION_COOKIES.iter().any(|part| name.contains(part));
        let value = value_start..value_start + shell::bare_word(rest).len();
        let is_attribute = words::has_any(&name, "path domain expires");
        (!is_attribute).then_some((value, if signs_in { Kind::Credential } else { Kind::Vague }))
    })
}
