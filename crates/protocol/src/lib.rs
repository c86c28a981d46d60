//! Wire types, their rules, and one decoder per backend dialect.
//!
//! Nothing here does I/O, so the hub, the client and a Worker build can all share it.
//! Every dialect is decoded to the same [`op::Op`]s, which is why a new backend touches no view.

pub mod access;
pub mod action;
pub mod agent;
pub mod approval;
pub mod arguments;
pub mod backend;
mod call;
pub mod client;
pub mod decoded;
pub mod digest;
pub mod explore;
pub mod fleet;
pub mod inquiry;
pub mod numbers;
pub mod op;
pub mod recording;
pub mod repo;
pub mod room;
pub mod room_state;
pub mod rule;
pub mod session;
pub mod terminal;
mod time;
pub mod tunnel;

pub use time::Timestamp;

/// FNV-1a, for names that are stored: unlike the standard library's hash, it never changes.
pub fn stable_hash(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The items of a JSON array. Any other value has none.
pub fn items(list: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    list.as_array().into_iter().flatten()
}
