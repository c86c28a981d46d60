//! A browser cannot give a socket a header, and a key in an address ends up in logs. A ticket goes there
//! instead: it works once, and briefly.

use std::collections::HashMap;
use std::time::Duration;

use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::Timestamp;
use parking_lot::Mutex;
use uuid::Uuid;

const LIFETIME: Duration = Duration::from_secs(30);

struct Ticket {
    caller: Caller,
    expires_at: Timestamp,
}

#[derive(Default)]
pub struct Tickets(Mutex<HashMap<String, Ticket>>);

impl Tickets {
    pub fn issue(&self, caller: Caller, now: Timestamp) -> String {
        let token = Uuid::new_v4().simple().to_string();
        let mut tickets = self.0.lock();
        tickets.retain(|_, ticket| now < ticket.expires_at);
        tickets.insert(token.clone(), Ticket { caller, expires_at: now + LIFETIME });
        token
    }

    pub fn redeem(&self, token: &str, now: Timestamp) -> Result<Caller> {
        match self.0.lock().remove(token) {
            Some(ticket) if now < ticket.expires_at => Ok(ticket.caller),
            _ => Err(Error::InvalidKey),
        }
    }
}
