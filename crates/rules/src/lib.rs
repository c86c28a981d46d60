//! Whether the user's rules answer a request. Wherever there is doubt, they do not, and a person is asked.
//!
//! An allow rule applies to the tool that it names, and a deny rule to every tool that does the same. What a
//! pattern is matched against, a command, files or a host, follows from the request's action.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

mod allow;
mod arguments;
mod case;
mod check;
mod deny;
mod judge;
mod obstacle;
mod pattern;
mod rule_set;
mod scope;
mod shell;
#[cfg(test)]
mod tests;

pub use case::Case;
pub use check::check;
pub use judge::holds_in;
pub use obstacle::Obstacle;
pub use rule_set::RuleSet;
