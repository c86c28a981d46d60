//! The name and colour that go with a message, an event or a call.

/// Who an entry is from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Author {
    pub name: String,
    /// The colour that they asked for, unchecked.
    pub color: Option<String>,
}

impl Author {
    /// An author who asked for no colour.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), color: None }
    }
}
