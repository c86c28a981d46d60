//! Masks a text by which something is looked up.

use autopilot_protocol::stable_hash;
use autopilot_text::redact::{MASK, find_secrets};

/// Two ids that hold secrets must stay apart. The suffix is too short to find a token by.
pub(super) fn mask_id(id: &mut String) {
    if !find_secrets(id).is_empty() {
        *id = format!("{MASK}-{:04x}", stable_hash(id) & 0xffff);
    }
}
