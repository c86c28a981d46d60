//! Explores and reads a repository: on GitHub, or in a [`Folder`] that the embedder supplies.
//!
//! It builds for wasm32, so the native hub and the team hub give the same answers.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

mod briefing;
mod checks;
pub mod content;
mod exploration;
mod folder;
mod github;
mod inquiry;
mod manifests;
pub mod paths;
pub mod readme;
pub mod repository_file;
mod source;
mod streams;

pub use exploration::{collect, explore};
pub use folder::{Folder, Head};
pub use github::{GitHub, GitHubError, NewPullRequest};
pub use inquiry::inquire;
pub use source::{Location, Source};
pub use streams::while_read;
