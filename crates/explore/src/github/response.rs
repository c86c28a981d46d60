use std::time::Duration;

use autopilot_protocol::{Timestamp, items};
use autopilot_text::plain::first_characters;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use futures::TryStreamExt;
use reqwest::StatusCode;
use reqwest::header::{ETAG, HeaderMap, HeaderValue, LINK};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::error::GitHubError;

/// GitHub's own largest answers are a tree of 7 MB, and a file of 10 MiB in Base64.
const BODY_LIMIT: usize = 20 << 20;
/// In characters.
const MESSAGE_LENGTH: usize = 300;
/// For a rate limit that does not say when it lifts.
const DEFAULT_WAIT: Duration = Duration::from_secs(60);

/// An answer from GitHub, read whole.
#[derive(Clone)]
pub(super) struct Response {
    pub status: StatusCode,
    headers: HeaderMap,
    pub body: Bytes,
}

impl Response {
    /// It gives nothing for an answer past the limit, and reads no further.
    pub(super) async fn read(response: reqwest::Response) -> reqwest::Result<Option<Self>> {
        let status = response.status();
        let headers = response.headers().clone();
        let mut chunks = response.bytes_stream();
        let mut body = Vec::new();
        while let Some(chunk) = chunks.try_next().await? {
            if body.len() + chunk.len() > BODY_LIMIT {
                return Ok(None);
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Some(Self { status, headers, body: body.into() }))
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, GitHubError> {
        serde_json::from_slice(&self.body).map_err(|_| GitHubError::Malformed)
    }

    pub(super) fn tag(&self) -> Option<&HeaderValue> {
        self.headers.get(ETAG)
    }

    /// The address with this relation in the `Link` header.
    pub(super) fn link(&self, relation: &str) -> Option<Url> {
        let wanted = format!("rel=\"{relation}\"");
        let header = self.headers.get(LINK)?.to_str().ok()?;
        let mut links = header.split('<').filter_map(|link| link.split_once('>'));
        let (address, _) = links.find(|(_, parameters)| parameters.contains(&wanted))?;
        Url::parse(address).ok()
    }

    /// The bytes of the file that this describes.
    pub(super) fn file_content(&self) -> Result<Vec<u8>, GitHubError> {
        let file: Value = self.json()?;
        if file["encoding"] == "none" {
            return Err(GitHubError::TooLarge);
        }
        let encoded: String =
            file["content"].as_str().ok_or(GitHubError::Malformed)?.split_whitespace().collect();
        STANDARD.decode(encoded).map_err(|_| GitHubError::Malformed)
    }

    /// Why the request was refused.
    pub(super) fn to_error(&self, has_token: bool) -> GitHubError {
        let body: Value = self.json().unwrap_or_default();
        let message = body["message"].as_str().or(self.status.canonical_reason()).unwrap_or("no reason");
        // A request that fails validation has its reasons in a list.
        let reasons = items(&body["errors"]).filter_map(|error| {
            let invalid = || Some(format!("{} is {}", error["field"].as_str()?, error["code"].as_str()?));
            error["message"].as_str().map(str::to_owned).or_else(invalid)
        });
        let message = [message.to_owned()].into_iter().chain(reasons).collect::<Vec<_>>().join(": ");
        let message = first_characters(&message, MESSAGE_LENGTH);
        if let Some(until) = self.rate_limit_end(message) {
            GitHubError::RateLimited { until, has_token }
        } else if self.status == StatusCode::UNAUTHORIZED {
            GitHubError::BadToken
        } else {
            let message = message.trim_end_matches('.').to_owned();
            GitHubError::Refused { status: self.status.as_u16(), message }
        }
    }

    /// A 403 is a rate limit only if it says so. Otherwise it is about permission.
    fn rate_limit_end(&self, message: &str) -> Option<Timestamp> {
        if !matches!(self.status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
            return None;
        }
        let number = |name: &str| self.headers.get(name)?.to_str().ok()?.parse::<u32>().ok();
        if let Some(seconds) = number("retry-after") {
            return Some(Timestamp::now() + Duration::from_secs(seconds.into()));
        }
        if number("x-ratelimit-remaining") == Some(0)
            && let Some(seconds) = number("x-ratelimit-reset")
        {
            return Some(Timestamp(i64::from(seconds) * 1000));
        }
        let is_limit = self.status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit");
        is_limit.then(|| Timestamp::now() + DEFAULT_WAIT)
    }
}
