//! The one object that all requests pass. It lets them in, holds the lobby's sockets and the runners, and sends Web Push.

mod devices;
mod gate;
mod listeners;
mod revocation;
mod runners;
mod state;

use autopilot_hub_api::error::{HttpError, HttpResult};
use autopilot_hub_api::extract::Body;
use autopilot_hub_api::hosts::{Api, Store};
use autopilot_hub_api::routes;
use autopilot_hub_core::{Caller, Result, fleet};
use autopilot_protocol::access::Role;
use autopilot_protocol::fleet::Budget;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{get, post, put};
use axum::{Router, middleware};
use worker::{DurableObject, Env, Request, Response, WebSocket, WebSocketIncomingMessage, durable_object};

use self::listeners::Listener;
use self::state::LobbyState;
use crate::calls::{self, LobbyCall};
use crate::object::{Base, answer, to_platform};
use crate::sockets::{self, NORMAL_CLOSURE, Socket};
use crate::{http, meter};

#[durable_object]
pub struct Lobby {
    lobby: Api<LobbyState>,
    router: Router,
}

impl DurableObject for Lobby {
    fn new(state: worker::State, env: Env) -> Self {
        sockets::set_automatic_pongs(&state, true);
        let lobby = Api::new(LobbyState::new(Base::new(state, env)));
        let devices =
            routes::push().route_layer(middleware::from_fn_with_state(lobby.clone(), gate::as_person));
        let own = Router::new()
            .route("/api/fleet/budget", put(set_budget))
            .route("/api/lobby/ws", get(listeners::open))
            .route("/api/tasks", post(runners::start_tasks));
        Self {
            router: http::finish(own.merge(devices).merge(routes::runners())).with_state(lobby.clone()),
            lobby,
        }
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        if let Err(error) = revocation::apply_settings(&self.lobby).await {
            return http::refuse(request, error).await;
        }
        if request.path() == calls::PATH {
            let outcome = self.answer(serde_json::from_str(&request.text().await?)?).await;
            return http::reply(outcome.unwrap_or_else(|error| HttpError(error).into_response())).await;
        }
        self.lobby.base.note_origin(&request)?;
        let response = http::run_in_object(self.router.clone(), request).await;
        listeners::count_devices(&self.lobby).map_err(to_platform)?;
        response
    }

    async fn alarm(&self) -> worker::Result<Response> {
        meter::count(|counts| counts.object_requests += 1);
        self.lobby.base.forget_alarm();
        self.on_alarm().await.map_err(to_platform)?;
        Response::empty()
    }

    async fn websocket_message(
        &self,
        socket: WebSocket,
        message: WebSocketIncomingMessage,
    ) -> worker::Result<()> {
        meter::count(|counts| counts.socket_messages += 1);
        if let (Some(socket), WebSocketIncomingMessage::String(frame)) =
            (Socket::<Listener>::of(&self.lobby.base.state, &socket), message)
        {
            socket.answer(&frame);
        }
        Ok(())
    }

    async fn websocket_close(&self, socket: WebSocket, _: usize, _: String, _: bool) -> worker::Result<()> {
        sockets::close(&socket, NORMAL_CLOSURE, "");
        Ok(())
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        DurableObject::websocket_close(self, socket, 0, String::new(), false).await
    }
}

impl Lobby {
    async fn answer(&self, call: LobbyCall) -> Result<axum::response::Response> {
        let lobby = &self.lobby;
        match call {
            LobbyCall::Admit { credential, is_event } => {
                answer(&gate::admit(lobby, credential, is_event).await?)
            }
            LobbyCall::IssueTicket(caller) => answer(&gate::issue_ticket(lobby, caller)),
            LobbyCall::Revoke { caller, id } => answer(&revocation::revoke(lobby, &caller, &id).await?),
            LobbyCall::Budget(caller) => answer(&fleet::budget(lobby.base.storage.db(), &caller)?),
            LobbyCall::Notice(notice) => {
                listeners::announce(lobby, &notice);
                answer(&devices::take_news(lobby, notice).await?)
            }
            LobbyCall::EndLinksTo(room_id) => answer(&revocation::end_links_to(lobby, &room_id).await?),
            LobbyCall::Maintain => answer(&revocation::check_members(lobby).await?),
        }
    }

    async fn on_alarm(&self) -> Result<()> {
        revocation::apply_settings(&self.lobby).await?;
        let told = revocation::tell_rooms(&self.lobby).await;
        devices::send_due(&self.lobby).await?;
        listeners::count_devices(&self.lobby)?;
        told
    }
}

async fn set_budget(
    State(lobby): State<Api<LobbyState>>,
    caller: Caller,
    body: Body,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    let Budget { daily_usd } = body.parse()?;
    lobby.write(move |tx| fleet::set_budget(tx, caller.owner, daily_usd)).await?;
    Ok(StatusCode::NO_CONTENT)
}
