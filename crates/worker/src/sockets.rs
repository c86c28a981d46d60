//! Sockets that outlast their object's hibernation. All that is known of one is attached to it.

use autopilot_hub_api::sockets::{INCOMING_LIMIT, TOO_LARGE, answer, farewell};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{PING, PONG};
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::{JsCast, JsValue, wasm_bindgen};
use worker::worker_sys::WebSocketRequestResponsePair;
use worker::{State, WebSocket, WebSocketPair};

use crate::http::platform_error;

pub(crate) const NORMAL_CLOSURE: u16 = 1000;

#[wasm_bindgen]
extern "C" {
    type AutoResponder;

    #[wasm_bindgen(method, js_name = setWebSocketAutoResponse)]
    fn set_auto_response(this: &AutoResponder, pair: &JsValue);

    #[wasm_bindgen(method, js_name = getWebSocketAutoResponseTimestamp)]
    fn answered_at(this: &AutoResponder, socket: &JsValue) -> Option<js_sys::Date>;
}

/// What is attached to the sockets of one kind.
pub(crate) trait Seat: Serialize + DeserializeOwned {
    const TAG: &'static str;
}

pub(crate) struct Socket<Kind> {
    socket: WebSocket,
    pub seat: Kind,
}

/// Has the platform answer pings, so that they wake nothing.
pub(crate) fn set_automatic_pongs(state: &State, is_on: bool) {
    let pair = WebSocketRequestResponsePair::new(PING, PONG).ok().filter(|_| is_on);
    state
        .as_raw()
        .unchecked_ref::<AutoResponder>()
        .set_auto_response(&pair.map_or(JsValue::UNDEFINED, Into::into));
}

pub(crate) fn close(socket: &WebSocket, code: u16, reason: &str) {
    // The platform goes on listing it until the far end has answered.
    let _ = socket.serialize_attachment("");
    let _ = socket.close(Some(code), Some(reason));
}

impl<Kind: Seat> Socket<Kind> {
    /// Gives the hub's end, and the reply that opens the client's.
    pub(crate) fn accept(state: &State, seat: Kind) -> Result<(Self, Response)> {
        let WebSocketPair { client, server } = WebSocketPair::new().map_err(platform_error)?;
        state.accept_websocket_with_tags(&server, &[Kind::TAG]);
        let socket = Self { socket: server, seat };
        socket.save()?;
        Ok((socket, (StatusCode::SWITCHING_PROTOCOLS, Extension(client), ()).into_response()))
    }

    /// The open sockets of this kind.
    pub(crate) fn all(state: &State) -> Vec<Self> {
        state.get_websockets_with_tag(Kind::TAG).into_iter().filter_map(Self::attached).collect()
    }

    /// `None` if it is of another kind, or the hub has closed it.
    pub(crate) fn of(state: &State, socket: &WebSocket) -> Option<Self> {
        state.get_tags(socket).iter().any(|tag| tag == Kind::TAG).then(|| Self::attached(socket.clone()))?
    }

    fn attached(socket: WebSocket) -> Option<Self> {
        let json: String = socket.deserialize_attachment().ok()??;
        Some(Self { seat: serde_json::from_str(&json).ok()?, socket })
    }

    /// Keeps what has changed in its seat.
    pub(crate) fn save(&self) -> Result<()> {
        let json = serde_json::to_string(&self.seat).map_err(|_| Error::Bug)?;
        self.socket.serialize_attachment(json).map_err(platform_error)
    }

    /// The far end may be gone. The object then hears of that by an event of its own.
    pub(crate) fn send(&self, frame: &str) {
        let _ = self.socket.send_with_str(frame);
    }

    pub(crate) fn close(&self, code: u16, reason: &str) {
        close(&self.socket, code, reason);
    }

    /// Closes a client's socket, with the frame and the code that stand for `cause`.
    pub(crate) fn dismiss(&self, cause: &Error) {
        let (last_frame, code) = farewell(cause);
        last_frame.inspect(|frame| self.send(frame));
        self.close(code, "");
    }

    /// For a client that sends nothing but pings.
    pub(crate) fn answer(&self, frame: &str) {
        if frame.len() > INCOMING_LIMIT {
            self.close(TOO_LARGE.0, TOO_LARGE.1);
        } else {
            self.send(answer(frame));
        }
    }

    /// When the platform last answered its ping.
    pub(crate) fn pinged_at(&self, state: &State) -> Option<Timestamp> {
        let date = state.as_raw().unchecked_ref::<AutoResponder>().answered_at(self.socket.as_ref())?;
        Some(Timestamp(date.get_time() as i64))
    }
}
