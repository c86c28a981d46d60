//! How many events each key may post in a minute.

use std::collections::HashMap;
use std::time::Duration;

use autopilot_hub_core::Error;
use autopilot_protocol::Timestamp;
use parking_lot::Mutex;

const WINDOW: Duration = Duration::from_secs(60);

pub(crate) struct RateLimit {
    /// Zero means no limit.
    per_minute: u32,
    windows: Mutex<HashMap<String, (Timestamp, u32)>>,
}

impl RateLimit {
    pub(crate) fn new(per_minute: u32) -> Self {
        Self { per_minute, windows: Mutex::default() }
    }

    pub(crate) fn count(&self, key_id: &str, now: Timestamp) -> Result<(), Error> {
        if self.per_minute == 0 {
            return Ok(());
        }
        let mut windows = self.windows.lock();
        let (start, count) = windows.entry(key_id.to_owned()).or_insert((now, 0));
        if !(*start..*start + WINDOW).contains(&now) {
            (*start, *count) = (now, 0);
        }
        if *count == self.per_minute {
            return Err(Error::RateLimited((*start + WINDOW).since(now)));
        }
        *count += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Error, RateLimit, Timestamp};

    #[test]
    fn each_key_has_its_own_minute() {
        let limit = RateLimit::new(1);
        assert!(limit.count("a", Timestamp(0)).is_ok());
        assert!(limit.count("b", Timestamp(0)).is_ok());
        assert!(
            matches!(limit.count("a", Timestamp(45_000)), Err(Error::RateLimited(wait)) if wait.as_secs() == 15)
        );
        assert!(limit.count("a", Timestamp(60_000)).is_ok());
    }
}
