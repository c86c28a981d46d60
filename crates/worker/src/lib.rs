//! The team hub, on Cloudflare Workers. `docs/team.md` describes it.
//!
//! The stateless `front` takes each request. The one `lobby` object lets it in, and holds what crosses rooms. Each
//! `room` is an object of its own that runs `hub-core` on its own SQLite, and the `directory` in D1 lists them all.
//!
//! This crate is internal to Autopilot, and its items may change in any release.
#![cfg(target_arch = "wasm32")]

mod calls;
mod directory;
mod front;
mod github;
mod host;
mod http;
mod lobby;
mod meter;
mod new_room;
mod object;
mod room;
mod settings;
mod sockets;
mod storage;

use autopilot_protocol::Timestamp;
use worker::{Context, Env, ScheduleContext, ScheduledEvent, console_error, event};

#[event(fetch)]
async fn fetch(request: worker::Request, env: Env, _: Context) -> worker::Result<worker::Response> {
    front::serve(request, env).await
}

#[event(scheduled)]
async fn scheduled(event: ScheduledEvent, env: Env, _: ScheduleContext) {
    if let Err(error) = front::maintain(&env, Timestamp(event.schedule() as i64)).await {
        console_error!("the nightly clean-up did not finish: {error}");
    }
}
