//! The reducer for an agent's status.
//!
//! [`delta`] gives the facts that a record adds, and [`RoomState::merge`] folds those in any order. The status
//! itself is never stored, since silence changes it: [`assess`] works it out from the facts and the time.
//!
//! [`RoomState::merge`]: autopilot_protocol::room_state::RoomState::merge

mod facts;
mod rules;

pub use facts::delta;
pub use rules::{Assessment, SILENCE_LIMIT, Stall, assess, stall};
