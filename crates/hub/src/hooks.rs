//! Agents that run in terminals, seen through their hooks.
//!
//! `autopilot hook` is [`command`]. It hands each payload to the hub over a socket that only the
//! user can reach, or else leaves it in a spool. What a payload means is left to the agent's own
//! module, behind [`autopilot_agents::program::Hooks`].

mod channel;
mod client;
pub mod command;
mod courier;
mod couriers;
mod envelope;
mod gaps;
mod intake;
mod place;
mod process;
pub mod settings;
mod settings_file;
mod socket;
mod spool;
mod switches;
mod tail;
mod terminal;
pub(crate) mod transcripts;

use tokio::sync::{mpsc, watch};

use crate::data_dir::DataDir;
use crate::store::Store;

/// Listens at once, and then runs until the hub ends. `screens` counts those on which a person could answer.
pub(crate) fn run(
    data_dir: DataDir,
    store: Store,
    screens: watch::Receiver<usize>,
) -> impl Future<Output = ()> {
    let (sender, arrivals) = mpsc::channel(64);
    let listening = socket::listen(&data_dir, sender, store.clone(), screens);
    async {
        tokio::join!(listening, intake::run(data_dir, store, arrivals));
    }
}
