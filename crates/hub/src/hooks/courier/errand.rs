//! What a courier works from, and how its errands stand or fail.

use std::time::Duration;

use autopilot_hub_core::deliveries;
use tokio::time::Instant;

use crate::hooks::terminal::Terminal;

/// How long an idle session has to confirm a message, and a working one to obey a stop.
pub(super) const PATIENCE: Duration = Duration::from_secs(20);

pub(super) type Standing = deliveries::Standing<Terminal>;

/// Why an errand was not done, as a sentence.
#[derive(Debug)]
pub(super) struct Obstacle(pub String);

impl Obstacle {
    pub(super) fn new(sentence: &str) -> Self {
        Self(sentence.to_owned())
    }
}

/// A failure to hand something over.
#[derive(Debug)]
pub(super) enum Mishap {
    NotSent(Obstacle),
    MayHaveArrived(Obstacle),
}

impl From<Obstacle> for Mishap {
    fn from(obstacle: Obstacle) -> Self {
        Self::NotSent(obstacle)
    }
}

#[derive(Clone, Copy)]
pub(super) enum StopProgress {
    Delayed(Instant),
    /// The thread has been told why it is delayed.
    Explained,
    /// The thread has been told that the dialog of a request is in its way.
    BehindRequest,
    Sent(Instant),
}
