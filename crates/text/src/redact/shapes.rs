//! Tokens that are known by their shape, wherever they stand.

use std::ops::Range;

use super::pattern::{Haystack, Pattern};
use super::words;

struct Shape {
    /// Its one group is the token.
    pattern: Pattern,
    /// Whether ordinary names can have this shape too, as the branch `sk-fix-the-login-redirect` has.
    is_ambiguous: bool,
}

/// A token starts a word, or follows a colour code or an escaped line break directly.
macro_rules! shape {
    ($hints:expr, $token:literal, is_ambiguous: $is_ambiguous:literal) => {
        Shape {
            pattern: Pattern::new(&$hints, concat!(r"(?-u)(?:\b|\x1b\[[0-9;]*[mK]|\\[nrt])(", $token, ")")),
            is_ambiguous: $is_ambiguous,
        }
    };
}

static SHAPES: [Shape; 9] = [
    shape!(["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"gh[pousr]_[[:alnum:]]{20,}|github_pat_\w{20,}", is_ambiguous: false),
    shape!(["apk_", "apt_", "mai_"], r"(?:apk|mai)_[[:alnum:]]{20,}|apt_[0-9a-f]{32}", is_ambiguous: false),
    shape!(["k_live_", "k_test_", "whsec_"], r"(?:[sr]k_live|[sr]k_test|whsec)_[[:alnum:]]{20,}", is_ambiguous: false),
    shape!(["akia", "asia"], r"(?:AKIA|ASIA)[A-Z0-9]{16}\b", is_ambiguous: false),
    shape!(["eyj"], r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+", is_ambiguous: false),
    shape!(["npm_", "hf_", "gsk_", "shpat_", "dop_v1_"], r"(?:npm|hf|gsk|shpat|dop_v1)_[[:alnum:]]{20,}", is_ambiguous: true),
    shape!(["sk-", "glpat-", "xox", "xapp-", "pypi-"], r"(?:sk|glpat|xox[abeprs]|xapp)-[\w-]{20,}|pypi-AgE[\w-]{20,}", is_ambiguous: true),
    shape!(["aiza", "gocspx-", "ya29.", "hvs."], r"(?:AIza|GOCSPX-|ya29\.|hvs\.)[\w-]{20,}", is_ambiguous: true),
    shape!(["sg.", "age-secret-key-"], r"SG\.[\w-]{22}\.[\w-]{43}|AGE-SECRET-KEY-1[A-Z0-9]{20,}", is_ambiguous: false),
];

pub(super) fn find(haystack: &Haystack) -> impl Iterator<Item = Range<usize>> {
    SHAPES.iter().flat_map(|shape| {
        let tokens = shape.pattern.captures(haystack).filter_map(|captures| captures.get(1));
        tokens.filter(|token| shape.holds_secret(token.as_str())).map(|token| token.range())
    })
}

impl Shape {
    fn holds_secret(&self, token: &str) -> bool {
        let is_placeholder = token.ends_with("xxxxxxxx") || token.ends_with("XXXXXXXX");
        !is_placeholder && (!self.is_ambiguous || is_drawn(token))
    }
}

fn is_drawn(token: &str) -> bool {
    let has_long_part = token.split(['-', '_']).any(|part| part.len() >= 12);
    let is_wordless = words::is_random(token)
        || token.matches(char::is_numeric).count() > 5
        || words::split(token).any(|word| word.len() >= 20);
    is_wordless && (has_long_part || token.contains(char::is_uppercase))
}
