//! Waiting longer after each failure.

use std::time::Duration;

use crate::Error;
use crate::runtime::sleep;

const FIRST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(8);

/// Exponential, with jitter so that clients that lost one hub do not all return at once.
pub struct Backoff {
    next: Duration,
    random: fastrand::Rng,
}

/// The outcome of `attempt`, tried again for as long as it fails in a way that may pass.
pub(crate) async fn retry_transient<T, Attempt: Future<Output = Result<T, Error>>>(
    attempt: impl Fn() -> Attempt,
) -> Result<T, Error> {
    let mut backoff = Backoff::default();
    loop {
        match attempt().await {
            Err(error) if error.is_transient() => backoff.wait(&error).await,
            outcome => return outcome,
        }
    }
}

impl Default for Backoff {
    fn default() -> Self {
        Self { next: FIRST, random: fastrand::Rng::with_seed(uuid::Uuid::new_v4().as_u64_pair().0) }
    }
}

impl Backoff {
    /// How long to wait before the next try.
    pub fn next_delay(&mut self) -> Duration {
        let delay = self.next.mul_f32(0.5 + self.random.f32() / 2.0);
        self.next = (self.next * 2).min(LONGEST);
        delay
    }

    pub(crate) fn reset(&mut self) {
        self.next = FIRST;
    }

    /// How long to wait after `error`: what the server asked for, if it did.
    pub(crate) fn delay(&mut self, error: &Error) -> Duration {
        let delay = self.next_delay();
        match error {
            Error::RateLimited { retry_after: Some(asked) } => delay.max(*asked),
            _ => delay,
        }
    }

    pub(crate) async fn wait(&mut self, error: &Error) {
        sleep(self.delay(error)).await;
    }
}
