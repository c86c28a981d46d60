//! What happens to a window as a whole.

use std::ops::Range;

use crate::mark::Mark;

/// Something that happened to the window as a whole.
#[derive(Clone, Debug)]
pub enum Event {
    /// A file of this name was dropped, or an image was pasted: its content, or why that was not read.
    File(String, Result<Vec<u8>, String>),
    /// It gained or lost the user's attention.
    Focused(bool),
    /// The user clicked the notification with this tag.
    NotificationOpened(String),
    /// The user copied this stretch of a list that has no [`List::on_copy`](crate::List::on_copy).
    Copy(Range<Mark>),
    /// Where a file was saved, or why it was not.
    Saved(Result<String, String>),
    /// The user went to this [`Application::address`](crate::Application::address).
    Navigated(String),
}

/// A message outside the window. All of it is plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    /// Comes back in [`Event::NotificationOpened`].
    pub tag: String,
    /// The heading, which a desktop may cut to one line.
    pub title: String,
    /// The text under the heading.
    pub body: String,
}
