//! What is stored of each task's changes, and what follows from that. The embedder runs git and passes its answers in.

pub mod checkpoints;
pub mod comments;
pub mod conflicts;
pub mod looks;
mod state;
mod subject;
pub mod undos;
mod view;

pub use state::{mark_viewed, recover, tell_agent, touch, update};
pub use subject::{Subject, of_agent, subject, working_beside};
pub use view::view;

pub use crate::tables::reviews::{
    Look, ReviewState, StoredCheck, discarded, followed, forget_discarded, get as state,
    with_open_pull_request,
};
