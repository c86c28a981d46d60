//! Keeps one courier for each session.

use std::collections::HashMap;

use tokio::task::{AbortHandle, JoinSet};

use super::courier::Courier;
use crate::store::Store;

/// The couriers of all sessions, which end when this is dropped.
#[derive(Default)]
pub(crate) struct Couriers {
    tasks: JoinSet<()>,
    by_session: HashMap<String, AbortHandle>,
}

impl Couriers {
    /// Gives `session` a courier, unless it has one.
    pub(crate) fn attend(&mut self, store: &Store, session: &str) {
        while self.tasks.try_join_next().is_some() {
            self.by_session.retain(|_, task| !task.is_finished());
        }
        self.by_session
            .entry(session.to_owned())
            .or_insert_with(|| self.tasks.spawn(Courier::new(store.clone(), session.to_owned()).run()));
    }
}
