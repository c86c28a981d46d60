//! One room, as an object of its own. It hibernates whenever nothing happens in it, with its sockets open.

mod index;
mod lifecycle;
mod listeners;
mod notices;
mod publisher;
mod relay;
mod services;
mod state;
mod tasks;
mod tunnel;
mod upkeep;

use autopilot_hub_api::error::HttpError;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::routes;
use autopilot_hub_core::{Result, fleet};
use axum::response::IntoResponse;
use axum::routing::{delete, get, post};
use axum::{Router, middleware};
use worker::{DurableObject, Env, Request, Response, WebSocket, WebSocketIncomingMessage, durable_object};

use self::state::{Listener, PublisherEnd, RoomState, TunnelEnd};
use crate::calls::{self, RoomCall};
use crate::object::{Base, answer, log_failure, to_platform};
use crate::sockets::{self, NORMAL_CLOSURE, Socket};
use crate::{http, meter};

#[durable_object]
pub struct Room {
    room: Api<RoomState>,
    router: Router,
}

fn router(room: &Api<RoomState>) -> Router {
    let own = Router::new()
        .route("/api/rooms/{id}", delete(lifecycle::delete))
        .route("/api/rooms/{id}/agents/{name}/files", get(tasks::files))
        .route("/api/rooms/{id}/models", get(tasks::no_runner))
        .route("/api/rooms/{id}/publisher/ws", get(publisher::open))
        .route("/api/rooms/{id}/repository", get(tasks::no_runner))
        .route("/api/rooms/{id}/ws", get(listeners::open))
        .route("/api/tasks/{id}", delete(tasks::delete))
        .route("/api/tasks/{id}/archive", post(tasks::archive))
        .route("/api/tasks/{id}/changes", get(tasks::no_changes))
        .route("/api/tasks/{id}/check", get(tasks::no_changes))
        .route("/api/tasks/{id}/check/output", get(tasks::no_changes))
        .route("/api/tasks/{id}/comments", get(tasks::no_changes))
        .route("/api/tasks/{id}/diff", get(tasks::no_changes))
        .route("/api/tasks/{id}/file", get(tasks::no_changes))
        .route("/api/tasks/{id}/find", get(tasks::no_changes))
        .route("/api/tasks/{id}/operations/{operation}", get(tasks::no_changes))
        .route("/api/tasks/{id}/origin", post(tasks::no_changes))
        .route("/api/tasks/{id}/patch", get(tasks::no_changes))
        .route("/api/tasks/{id}/removal", get(tasks::removal))
        .route("/api/tasks/{id}/restore", post(tasks::restore))
        .route("/api/tasks/{id}/review", get(tasks::review).patch(tasks::no_changes))
        .route("/api/tasks/{id}/wait", get(tasks::wait))
        .route("/api/tunnel/{id}/ws", get(tunnel::open));
    let relayed = own
        .merge(routes::rooms())
        .route_layer(middleware::from_fn_with_state(room.clone(), relay::intercept));
    http::finish(relayed).with_state(room.clone())
}

impl DurableObject for Room {
    fn new(state: worker::State, env: Env) -> Self {
        let room = Api::new(RoomState::new(Base::new(state, env)));
        Self { router: router(&room), room }
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        if let Err(error) = upkeep::wake(&self.room) {
            return http::refuse(request, error).await;
        }
        self.room.base.note_origin(&request)?;
        let response = if request.path() == calls::PATH {
            let outcome = self.answer(serde_json::from_str(&request.text().await?)?).await;
            http::reply(outcome.unwrap_or_else(|error| HttpError(error).into_response())).await
        } else {
            http::run_in_object(self.router.clone(), request).await
        };
        upkeep::after_event(&self.room).await;
        response
    }

    async fn alarm(&self) -> worker::Result<Response> {
        meter::count(|counts| counts.object_requests += 1);
        self.room.base.forget_alarm();
        upkeep::on_alarm(&self.room).await.map_err(to_platform)?;
        Response::empty()
    }

    async fn websocket_message(
        &self,
        socket: WebSocket,
        message: WebSocketIncomingMessage,
    ) -> worker::Result<()> {
        meter::count(|counts| counts.socket_messages += 1);
        let WebSocketIncomingMessage::String(frame) = message else { return Ok(()) };
        upkeep::wake(&self.room).map_err(to_platform)?;
        let state = &self.room.base.state;
        if let Some(socket) = Socket::<TunnelEnd>::of(state, &socket) {
            tunnel::on_frame(&self.room, socket, frame);
        } else if let Some(socket) = Socket::<PublisherEnd>::of(state, &socket) {
            publisher::on_frame(&self.room, socket, frame);
        } else if let Some(socket) = Socket::<Listener>::of(state, &socket) {
            socket.answer(&frame);
        }
        upkeep::after_event(&self.room).await;
        Ok(())
    }

    async fn websocket_close(&self, socket: WebSocket, _: usize, _: String, _: bool) -> worker::Result<()> {
        upkeep::wake(&self.room).map_err(to_platform)?;
        sockets::close(&socket, NORMAL_CLOSURE, "");
        log_failure("a closed socket still shows as connected", upkeep::note_closed_sockets(&self.room));
        upkeep::after_event(&self.room).await;
        Ok(())
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        DurableObject::websocket_close(self, socket, 0, String::new(), false).await
    }
}

impl Room {
    async fn answer(&self, call: RoomCall) -> Result<axum::response::Response> {
        let room = &self.room;
        match call {
            RoomCall::Create(new) => answer(&lifecycle::create(room, &new)?),
            RoomCall::Register { caller, repository } => {
                answer(&tunnel::register(room, &caller, repository).await?)
            }
            RoomCall::Order { caller, order, key } => answer(&tasks::order(room, caller, &order, key).await?),
            RoomCall::Calls(since) => answer(&fleet::calls_by_time(room.db()?, since)?),
            RoomCall::Disown(key_ids) => answer(&upkeep::disown(room, key_ids)?),
            RoomCall::Maintain(now) => answer(&upkeep::maintain(room, now)?),
        }
    }
}
