//! What the client keeps between runs, as JSON values under string keys.
//!
//! Every key starts with its format's version, so a later format never collides with this one.
//! Each unsent message has a key of its own, and all else that is typed goes through a [`Register`], so two tabs
//! or windows do not overwrite each other's.

mod keys;
mod register;

use serde::{Deserialize, Serialize};

pub(crate) use keys::{Key, Stored, Table};
pub(crate) use register::{Merge, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    /// Light text on dark.
    Dark,
    /// Dark text on light.
    Light,
}
