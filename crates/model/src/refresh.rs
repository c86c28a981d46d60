//! One request at a time for something that keeps changing.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Refresh {
    #[default]
    Idle,
    InFlight,
    /// The answer on its way is out of date already.
    Stale,
}

impl Refresh {
    /// Notes that a fresh answer is wanted, and says whether to send a request now.
    pub(crate) fn begin(&mut self) -> bool {
        *self = if self.is_idle() { Self::InFlight } else { Self::Stale };
        *self == Self::InFlight
    }

    /// Notes an answer, and says whether to ask again.
    pub(crate) fn finish(&mut self) -> bool {
        std::mem::take(self) == Self::Stale
    }

    pub(crate) fn is_idle(self) -> bool {
        self == Self::Idle
    }
}
