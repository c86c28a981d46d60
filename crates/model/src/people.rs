//! What a person is called.
//!
//! Where nobody has said who the user is, a client signs as `me`, and a hub or a recording writes `you`.
//! Those are stored as they are, and read as the one name that the user has.

/// The name with which a client signs until it knows the user's.
pub(crate) const UNNAMED_SENDER: &str = "me";
const UNNAMED_READER: &str = "you";

/// Whether a person's `name` only stands in for the user's.
pub(crate) fn is_stand_in(name: &str) -> bool {
    name == UNNAMED_SENDER || name == UNNAMED_READER
}

/// What to call the person whom a record calls `name`, where the user is known as `user`.
pub fn shown_name<'a>(name: &'a str, user: Option<&'a str>) -> &'a str {
    if is_stand_in(name) { user.unwrap_or(UNNAMED_READER) } else { name }
}
