//! A passing word to the user, such as what a copy came to.

use autopilot_protocol::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToastKind {
    Success,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toast {
    pub kind: ToastKind,
    pub text: String,
    /// On the client's clock.
    pub shown_at: Timestamp,
}
