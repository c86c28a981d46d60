//! What an agent, its set-up and its checks run inside.

use crate::sandbox::Sandbox;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Enclosure {
    #[default]
    None,
    Sandbox(Sandbox),
    /// A program and its arguments, after which the enclosed command comes.
    Wrapper(Vec<String>),
    /// The one that was asked for cannot be had, for this cause. Nothing runs without it.
    Missing(String),
}
