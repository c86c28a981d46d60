//! How many events each key may post in a minute.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Duration;

use autopilot_hub_core::Error;
use autopilot_protocol::Timestamp;
use parking_lot::Mutex;

pub const WINDOW: Duration = Duration::from_secs(60);

struct Window {
    start: Timestamp,
    count: u32,
}

pub struct RateLimit {
    per_minute: Option<NonZeroU32>,
    windows: Mutex<HashMap<String, Window>>,
}

impl RateLimit {
    pub fn new(per_minute: Option<NonZeroU32>) -> Self {
        Self { per_minute, windows: Mutex::default() }
    }

    pub fn count(&self, key_id: &str, now: Timestamp) -> Result<(), Error> {
        let Some(limit) = self.per_minute else { return Ok(()) };
        let mut windows = self.windows.lock();
        let window = windows.entry(key_id.to_owned()).or_insert(Window { start: now, count: 0 });
        if !(window.start..window.start + WINDOW).contains(&now) {
            *window = Window { start: now, count: 0 };
        }
        if window.count == limit.get() {
            return Err(Error::RateLimited((window.start + WINDOW).since(now)));
        }
        window.count += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Error, NonZeroU32, RateLimit, Timestamp};

    #[test]
    fn each_key_has_its_own_minute() {
        let limit = RateLimit::new(NonZeroU32::new(1));
        assert_eq!(limit.count("a", Timestamp(0)), Ok(()));
        assert_eq!(limit.count("b", Timestamp(0)), Ok(()));
        assert_eq!(limit.count("a", Timestamp(45_000)), Err(Error::RateLimited(Duration::from_secs(15))));
        assert_eq!(limit.count("a", Timestamp(60_000)), Ok(()));
    }
}
