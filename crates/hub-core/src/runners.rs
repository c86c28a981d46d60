//! The runners that are paired with a hub, and which of them gets an order.

mod choice;
mod pairing;

pub use crate::tables::runners::{RunnerRow, all, get, room_ids};
pub use choice::{Fate, assign, is_repeat, settle};
pub use pairing::{DEAD_CODE, add, add_room, create_code, create_key, redeem_code};
