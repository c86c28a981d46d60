//! One request at a time for something that keeps changing.

/// Whether an answer is on its way, and whether it is out of date already.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Refresh {
    #[default]
    Idle,
    Asked,
    Behind,
}

impl Refresh {
    /// Notes that it is wanted, and says whether to ask now.
    pub(crate) fn ask(&mut self) -> bool {
        *self = if self.is_idle() { Self::Asked } else { Self::Behind };
        *self == Self::Asked
    }

    /// Notes an answer, and says whether to ask again.
    pub(crate) fn answered(&mut self) -> bool {
        std::mem::take(self) == Self::Behind
    }

    pub(crate) fn is_idle(self) -> bool {
        self == Self::Idle
    }
}
