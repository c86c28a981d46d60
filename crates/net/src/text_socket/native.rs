//! Opens a socket outside a browser, where nothing else reads `HTTP_PROXY` and its kin.

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::Matcher;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Error;
pub(super) use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::http::Uri;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, client_async_tls};
use tower::ServiceExt;
use url::Url;

use super::opening::{OpenError, is_encrypted, socket_address};
use crate::client::is_this_machine;
use crate::root_cause;

pub(super) type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub(super) async fn connect(url: &Url) -> Result<Stream, OpenError> {
    match client_async_tls(socket_address(url), dial(url).await?).await {
        Ok((stream, _)) => Ok(stream),
        Err(Error::Http(response)) => Err(OpenError::Refused(response.status())),
        Err(error) => Err(unreachable(error)),
    }
}

async fn dial(url: &Url) -> Result<TcpStream, OpenError> {
    let scheme = if is_encrypted(url) { "https" } else { "http" };
    let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    let target: Uri = format!("{scheme}://{host}:{port}").parse().map_err(unreachable)?;
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    // A tunnel speaks plain HTTP, and would give away the password of a proxy that expects anything else.
    let proxy =
        Matcher::from_system().intercept(&target).filter(|proxy| proxy.uri().scheme_str() == Some("http"));
    let Some(proxy) = proxy.filter(|_| !is_this_machine(url)) else {
        return Ok(connector.oneshot(target).await.map_err(unreachable)?.into_inner());
    };
    // Even without TLS it takes a tunnel, since most proxies drop a request's `Upgrade` header.
    let mut tunnel = Tunnel::new(proxy.uri().clone(), connector);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    let refused = |error| OpenError::Unreachable(format!("the proxy failed: {}", root_cause(&error)));
    Ok(tunnel.oneshot(target).await.map_err(refused)?.into_inner())
}

fn unreachable(error: impl std::error::Error + 'static) -> OpenError {
    OpenError::Unreachable(root_cause(&error))
}
