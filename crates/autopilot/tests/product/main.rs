//! The real binary, each time with a temporary home and servers on loopback.
#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

mod access;
mod ask;
mod browser;
mod commands;
mod connections;
mod explore;
mod pre_commit;
mod replay;
mod rooms;
mod rooms_worker;
mod supervisor;
mod support;
mod window;
mod worker;
