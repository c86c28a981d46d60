//! Each reducer's rules, and the properties that let the hub, replay and the client share it.

mod attention;
mod call;
mod status;
mod support;
mod usage;
