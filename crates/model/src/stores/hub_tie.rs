//! What closing this client would do to the user's own hub.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HubTie {
    /// The client is a page, which closes without asking.
    #[default]
    Page,
    /// The client is a window, and the hub does not end with it.
    Visitor,
    /// The client is the window that started the hub, which ends with it unless it is kept.
    Owner,
    /// The window is closing.
    Leaving,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// The user closed the window that owns the hub.
    Closing,
    /// The user asked to stop the hub, whoever owns it.
    StoppingHub,
}
