//! One module for each command, or family of commands.

pub(crate) mod ask;
pub(crate) mod connect;
pub(crate) mod demo;
pub(crate) mod doctor;
pub(crate) mod explore;
pub(crate) mod history;
pub(crate) mod hooks;
pub(crate) mod hub;
pub(crate) mod publish;
pub(crate) mod replay;
pub(crate) mod rooms;
pub(crate) mod runner;
pub(crate) mod runners;
pub(crate) mod serve;
pub(crate) mod task;
pub(crate) mod window;
