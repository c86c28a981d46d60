//! What the user is pointing at and typing into.

use crate::id::Id;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interaction {
    pub hovered: Option<Id>,
    pub focused: Option<Id>,
    /// The ring shows only after the keyboard moved the focus.
    pub shows_ring: bool,
}
