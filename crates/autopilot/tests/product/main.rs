//! The real binary, each time with a temporary home and servers on loopback.
#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

mod access;
mod agents;
mod approvals;
mod ask;
mod browser;
mod commands;
mod connections;
mod effects;
mod evidence;
mod explore;
mod faults;
mod findings;
mod fleet;
mod hooks;
mod inbox;
mod inquiries;
mod isolation;
mod limits;
mod masking;
mod pre_commit;
mod relay;
mod released;
mod replay;
mod rooms;
mod rooms_worker;
mod rules;
mod soak;
mod supervisor;
mod support;
mod tasks;
mod terminal;
mod text;
mod tunnel;
mod window;
mod worker;
