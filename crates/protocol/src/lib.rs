//! The types that the hub, the client and the connector send to each other.
//!
//! Nothing here does I/O, so it builds for the desktop and for wasm32 alike. The serialized forms are
//! released and only ever added to. The Rust items are internal to Autopilot, and may change in any release.

pub mod about;
pub mod access;
pub mod action;
pub mod agent;
pub mod api_error;
pub mod approval;
pub mod arguments;
mod author;
pub mod backend;
pub mod bodies;
pub mod browse;
mod call;
pub mod checkout;
pub mod client;
pub mod decoded;
pub mod digest;
pub mod explore;
pub mod files;
pub mod fleet;
pub mod hub_process;
pub mod identity;
pub mod ids;
pub mod image;
pub mod import;
pub mod inbox;
pub mod inquiry;
pub mod menus;
pub mod numbers;
pub mod op;
pub mod permission_ceiling;
pub mod publish;
mod publisher;
pub mod push;
pub mod queue;
mod record;
pub mod recording;
pub mod repo;
pub mod review;
pub mod room;
pub mod room_state;
pub mod rule;
pub mod runner;
pub mod search;
pub mod session;
pub mod storage;
pub mod task;
mod task_id;
pub mod terminal;
mod time;
pub mod tunnel;
pub mod usage;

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
