//! Opens a socket in a browser, which chooses the proxy itself.

pub(super) use tokio_tungstenite_wasm::{Message, WebSocketStream as Stream};
use url::Url;

use super::opening::{OpenError, socket_address};

pub(super) async fn connect(url: &Url) -> Result<Stream, OpenError> {
    let opened = tokio_tungstenite_wasm::connect(socket_address(url)).await;
    opened.map_err(|error| OpenError::Unreachable(error.to_string()))
}
