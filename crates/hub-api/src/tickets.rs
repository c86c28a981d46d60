//! A browser cannot give a socket a header, and a key in an address ends up in logs. A ticket goes there
//! instead: it works once, and briefly. So does a runner's challenge.

use std::collections::HashMap;
use std::time::Duration;

use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::Timestamp;
use parking_lot::Mutex;
use uuid::Uuid;

const LIFETIME: Duration = Duration::from_secs(30);

struct Ticket<Holder> {
    holder: Holder,
    expires_at: Timestamp,
}

pub struct Tickets<Holder = Caller>(Mutex<HashMap<String, Ticket<Holder>>>);

impl<Holder> Default for Tickets<Holder> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Holder> Tickets<Holder> {
    pub fn issue(&self, holder: Holder, now: Timestamp) -> String {
        let token = Uuid::new_v4().simple().to_string();
        let mut tickets = self.0.lock();
        tickets.retain(|_, ticket| now < ticket.expires_at);
        tickets.insert(token.clone(), Ticket { holder, expires_at: now + LIFETIME });
        token
    }

    pub fn redeem(&self, token: &str, now: Timestamp) -> Result<Holder> {
        match self.0.lock().remove(token) {
            Some(ticket) if now < ticket.expires_at => Ok(ticket.holder),
            _ => Err(Error::InvalidKey),
        }
    }

    pub(crate) fn count(&self, is_counted: impl Fn(&Holder) -> bool, now: Timestamp) -> usize {
        self.0.lock().values().filter(|ticket| now < ticket.expires_at && is_counted(&ticket.holder)).count()
    }
}
