//! Passing another's request on to this backend, under this backend's key. The hub's proxy is made of this.

use reqwest::header::HeaderMap;
use reqwest::{Method, Response};
use url::Url;

use crate::TextSocket;
use crate::client::TIMEOUT;
use crate::runtime::timeout;
use crate::{Client, Error};

impl Client {
    /// The backend's response to a request under its `/api`, whatever the status.
    pub async fn relay(
        &self,
        method: Method,
        route: &[&str],
        query: &[(String, String)],
        headers: HeaderMap,
        body: Vec<u8>,
    ) -> Result<Response, Error> {
        let request = self.request(method, route).query(query).headers(headers);
        let request = self.authorize(if body.is_empty() { request } else { request.body(body) }).await?;
        self.in_time(request.send()).await
    }

    /// A socket to a route under the backend's `/api`.
    pub async fn relay_socket(
        &self,
        route: &[&str],
        query: &[(String, String)],
    ) -> Result<TextSocket, Error> {
        let mut url = self.url(route);
        let credential = self.socket_credential().await?;
        url.query_pairs_mut().extend_pairs(query).extend_pairs([credential]);
        self.open_socket(&url).await
    }

    /// For a runner, which has a ticket but no key.
    pub async fn publisher_socket(&self, room: &str, ticket: &str) -> Result<TextSocket, Error> {
        let mut url = self.url(&["rooms", room, "publisher", "ws"]);
        url.query_pairs_mut().append_pair("ticket", ticket);
        self.open_socket(&url).await
    }

    async fn open_socket(&self, url: &Url) -> Result<TextSocket, Error> {
        let opened = timeout(TIMEOUT, TextSocket::open(url)).await;
        opened.and_then(Result::ok).ok_or_else(|| self.unreachable("the socket did not open"))
    }
}
