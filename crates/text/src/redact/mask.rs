//! The mask itself.

/// What stands in a secret's place.
pub const MASK: &str = "[REDACTED]";

/// Whether `text` holds a mask, and so may differ from what was written.
pub fn holds_mask(text: &str) -> bool {
    text.contains(MASK)
}
