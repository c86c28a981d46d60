//! Autopilot's views and theme. The desktop and the browser both run [`Autopilot`], so no view is written twice.
//!
//! `screens` and `modals` mirror the model's modules of the same names. `views` are the parts that several of
//! those share, and `widgets` are the small parts that know nothing of the model's state.
//!
//! This crate is internal to Autopilot, apart from [`AutopilotChatPane`].

mod application;
mod fonts;
mod icon;
mod keys;
mod modals;
mod root;
#[cfg(feature = "samples")]
pub mod samples;
mod screens;
pub mod theme;
mod view;
mod views;
mod widgets;

pub use application::{Autopilot, Task};
pub use views::chat_pane::AutopilotChatPane;
