//! The native hub: HTTP, SQLite, git and processes around the room logic of `autopilot-hub-core`.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

mod address;
mod backup;
mod checkout;
mod connections;
mod copies;
pub mod data_dir;
mod detached;
mod environment;
mod eraser;
pub mod explore;
mod file_tree;
mod files;
mod fonts;
pub mod hooks;
mod host;
mod import;
mod indexer;
mod launcher;
mod lifetime;
mod listener;
mod maintenance;
mod offers;
mod openapi;
mod places;
mod prices;
mod programs;
mod publications;
mod publisher;
mod push;
mod push_sender;
mod repository_name;
mod review;
mod routes;
pub mod runner;
mod sample;
pub mod saved_runner;
mod server;
mod services;
mod set_up;
mod state;
mod store;
mod tasks;
mod web;
mod worktrees;

pub use backup::is_backup;
pub use checkout::main_folder;
pub use lifetime::Lifetime;
pub use programs::all as agent_programs;
pub use repository_name::name_of_repository;
pub use server::{Config, DEFAULT_EVENT_RATE, Hub, Listen, StartError, check_files};
pub use web::{WebClient, WebFile};
