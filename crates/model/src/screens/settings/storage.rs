//! What the user's own hub stores, and for how long.

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::HistoryRequest;
use autopilot_protocol::storage::{Retention, Storage};

use crate::effect::Effect;
use crate::refresh::Refresh;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageMessage {
    /// Anything but keeping for ever is only proposed.
    Choose(Retention),
    Confirm,
    Cancel,
}

/// A retention that waits for the user's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub days: u32,
    /// How many tasks it deletes now. `None` until the hub has counted them for this proposal.
    pub tasks: Option<u64>,
}

#[derive(Debug, Default)]
pub struct StorageSettings {
    /// As the hub last said.
    pub latest: Option<ApiResult<Storage>>,
    pub proposal: Option<Proposal>,
    /// Why the retention was not set.
    pub refusal: Option<ApiError>,
    refresh: Refresh,
}

impl StorageSettings {
    pub(super) fn update(&mut self, message: StorageMessage, effects: &mut Vec<Effect>) {
        self.refusal = None;
        let proposal = self.proposal.take();
        match message {
            StorageMessage::Choose(retention) if Some(retention) == self.retention() => {}
            StorageMessage::Choose(Retention { task_days: Some(days) }) => {
                self.proposal = Some(Proposal { days, tasks: None });
                self.load(effects);
            }
            StorageMessage::Choose(retention) => effects.push(HistoryRequest::SetRetention(retention).into()),
            StorageMessage::Confirm => {
                if let Some(Proposal { days, tasks: Some(_) }) = proposal {
                    effects.push(HistoryRequest::SetRetention(Retention { task_days: Some(days) }).into());
                }
            }
            StorageMessage::Cancel => {}
        }
    }

    pub(super) fn load(&mut self, effects: &mut Vec<Effect>) {
        if self.refresh.begin() {
            effects.push(HistoryRequest::Storage.into());
        }
    }

    pub(crate) fn on_storage(&mut self, storage: ApiResult<Storage>, effects: &mut Vec<Effect>) {
        if self.refresh.finish() {
            self.load(effects);
        }
        match (&storage, &mut self.proposal) {
            (Ok(storage), Some(Proposal { days, tasks })) => {
                *tasks = storage.expiring.iter().find(|offer| offer.days == *days).map(|offer| offer.tasks);
            }
            _ => self.proposal = None,
        }
        self.latest = Some(storage);
    }

    pub(crate) fn on_retention_set(&mut self, storage: ApiResult<Storage>) {
        match storage {
            Ok(storage) => self.latest = Some(Ok(storage)),
            Err(error) => self.refusal = Some(error),
        }
    }

    fn retention(&self) -> Option<Retention> {
        Some(self.latest.as_ref()?.as_ref().ok()?.retention)
    }
}
