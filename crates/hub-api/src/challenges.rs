//! What a runner signs. Anybody may ask for a challenge, so none takes any memory until it has been answered.

use std::collections::HashMap;
use std::time::Duration;

use autopilot_hub_core::signing::{self, PrivateKey};
use autopilot_protocol::Timestamp;
use autopilot_protocol::identity::Signature;
use autopilot_protocol::runner::Statement;
use parking_lot::Mutex;
use uuid::Uuid;

const LIFETIME: Duration = Duration::from_secs(30);

pub struct Challenges {
    /// A restart forgets which were spent, so it must end them all.
    epoch: Uuid,
    /// Each with when it expires.
    spent: Mutex<HashMap<String, Timestamp>>,
}

impl Default for Challenges {
    fn default() -> Self {
        Self { epoch: Uuid::new_v4(), spent: Mutex::default() }
    }
}

impl Challenges {
    /// `hub_key` is the one that the hub has for the runner.
    pub(crate) fn issue(&self, hub_key: &PrivateKey, now: Timestamp) -> String {
        let terms = format!("{}.{}.{}", self.epoch, (now + LIFETIME).0, Uuid::new_v4());
        format!("{terms}.{}", hub_key.sign(Statement::Challenging { terms: &terms }).0)
    }

    /// Says whether it was issued with `hub_key`, and is neither spent nor expired.
    pub(crate) fn spend(&self, challenge: &str, hub_key: &PrivateKey, now: Timestamp) -> bool {
        let Some((terms, seal)) = challenge.rsplit_once('.') else { return false };
        let expiry = terms.strip_prefix(&format!("{}.", self.epoch)).and_then(|rest| rest.split_once('.'));
        let Some(expires_at) = expiry.and_then(|(time, _)| time.parse().ok()).map(Timestamp) else {
            return false;
        };
        let is_sealed = signing::proves(
            &Signature(seal.to_owned()),
            Statement::Challenging { terms },
            &hub_key.public_key(),
        );
        let mut spent = self.spent.lock();
        spent.retain(|_, expires_at| now < *expires_at);
        is_sealed && now < expires_at && spent.insert(terms.to_owned(), expires_at).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::{Challenges, LIFETIME, PrivateKey, Timestamp};

    #[test]
    fn a_challenge_counts_once_in_time_for_its_own_runner_and_its_own_run() {
        let key = |digit: &str| serde_json::from_value::<PrivateKey>(digit.repeat(64).into()).unwrap();
        let (challenges, now) = (Challenges::default(), Timestamp(1_000));
        let challenge = challenges.issue(&key("a"), now);
        let prolonged = challenge.replace(".31000.", ".91000.");
        assert!(!challenges.spend(&prolonged, &key("a"), now));
        assert!(!challenges.spend(&challenge, &key("b"), now));
        assert!(!challenges.spend(&challenge, &key("a"), now + LIFETIME));
        assert!(!Challenges::default().spend(&challenge, &key("a"), now));
        assert_eq!([(); 2].map(|()| challenges.spend(&challenge, &key("a"), now)), [true, false]);
    }
}
