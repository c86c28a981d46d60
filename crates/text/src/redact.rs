//! Masks secrets, and only the secret: the command around it stays readable, so nothing can hide behind a mask.
//!
//! Four finders read the same text, each in time linear in its length: `shapes` knows tokens by their prefixes,
//! `private_keys` by their armour, `places` by where they stand in an address, a header or a command, and
//! `assignments` by the name that they are given to. The last two ask `values` whether what they found is a secret.

mod assignments;
mod colours;
mod json;
mod listing;
mod look;
mod mask;
mod names;
mod pattern;
mod places;
mod private_keys;
mod shapes;
mod shell;
mod text;
mod values;
mod words;

pub use self::json::{is_secret_name, redact_json, redact_json_under};
pub use self::mask::{MASK, holds_mask};
pub use self::text::{find_secrets, redact, redact_string};
