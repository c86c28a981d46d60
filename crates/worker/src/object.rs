//! What the lobby and each room have in common.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use autopilot_hub_core::{Error, Result};
use autopilot_protocol::Timestamp;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::sync::Semaphore;
use worker::{Env, ScheduledTime, State, console_error};

use crate::calls::to_json;
use crate::http::platform_error;
use crate::meter;
use crate::storage::Storage;

pub(crate) struct Base {
    pub env: Env,
    pub state: State,
    pub storage: Storage,
    /// Under which the latest request came.
    pub origin: RefCell<String>,
    pub large_bodies: Arc<Semaphore>,
    /// When the alarm is known to be set for.
    alarm_at: Cell<Option<Timestamp>>,
}

impl Base {
    pub(crate) fn new(state: State, env: Env) -> Self {
        Self {
            storage: Storage::new(&state),
            env,
            state,
            origin: RefCell::default(),
            large_bodies: Arc::new(Semaphore::new(1)),
            alarm_at: Cell::new(None),
        }
    }

    pub(crate) fn note_origin(&self, request: &worker::Request) -> worker::Result<()> {
        self.origin.replace(request.url()?.origin().ascii_serialization());
        Ok(())
    }

    /// Has the alarm go off no later than `at`.
    pub(crate) async fn wake_by(&self, at: Timestamp) -> Result<()> {
        if self.alarm_at.get().is_some_and(|known| known <= at) {
            return Ok(());
        }
        let storage = self.state.storage();
        let stored =
            storage.get_alarm().await.map_err(platform_error)?.map(Timestamp).filter(|stored| *stored <= at);
        if stored.is_none() {
            meter::count(|counts| counts.object_rows_written += 1);
            let date = js_sys::Date::new(&(at.0 as f64).into());
            storage.set_alarm(ScheduledTime::new(date)).await.map_err(platform_error)?;
        }
        self.alarm_at.set(stored.or(Some(at)));
        Ok(())
    }

    /// For when the alarm has gone off, or has been deleted.
    pub(crate) fn forget_alarm(&self) {
        self.alarm_at.set(None);
    }
}

/// The answer to a call of another part.
pub(crate) fn answer(value: &impl Serialize) -> Result<Response> {
    Ok(([(CONTENT_TYPE, "application/json")], to_json(value)?).into_response())
}

/// For work that nobody waits for, and that is tried again.
pub(crate) fn log_failure<T>(what: &str, outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| console_error!("{what}: {error}")).ok()
}

/// The platform runs an alarm that fails again.
#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
pub(crate) fn to_platform(error: Error) -> worker::Error {
    error.to_string().into()
}
