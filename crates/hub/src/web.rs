//! Serves the browser client.

use std::io::Read;
use std::path::PathBuf;

use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::error::Error;

pub(crate) const PAGE: &str = "index.html";

/// Where the browser client's files come from.
#[derive(Clone, Debug)]
pub enum WebClient {
    /// Names and gzipped contents.
    Embedded(&'static [(&'static str, &'static [u8])]),
    /// A folder that `scripts/build-web` filled.
    Folder(PathBuf),
    /// There is none, with the cause and the remedy.
    Missing(String),
}

impl WebClient {
    pub(crate) async fn serve(&self, name: &str, headers: &HeaderMap) -> Result<Response, Error> {
        let not_found = Error::NotFound("file");
        let media_type = media_type(name).ok_or_else(|| not_found.clone())?;
        let common = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-cache"), (VARY, "accept-encoding")];
        match self {
            Self::Missing(reason) => Ok((StatusCode::SERVICE_UNAVAILABLE, reason.clone()).into_response()),
            Self::Folder(folder) => {
                Ok((common, tokio::fs::read(folder.join(name)).await.map_err(|_| not_found)?).into_response())
            }
            Self::Embedded(files) => {
                let (_, gzipped) =
                    files.iter().find(|(file, _)| *file == name).ok_or_else(|| not_found.clone())?;
                // A gzip file ends with its content's checksum and length.
                let tag =
                    format!("W/\"{:x}\"", gzipped.last_chunk().map_or(0, |end| u64::from_le_bytes(*end)));
                let says = |header, word: &str| {
                    headers
                        .get(header)
                        .and_then(|value| value.to_str().ok())
                        .is_some_and(|value| value.contains(word))
                };
                if says(IF_NONE_MATCH, &tag) {
                    return Ok((StatusCode::NOT_MODIFIED, common, [(ETAG, tag)]).into_response());
                }
                if says(ACCEPT_ENCODING, "gzip") {
                    return Ok((common, [(ETAG, tag.as_str()), (CONTENT_ENCODING, "gzip")], *gzipped)
                        .into_response());
                }
                let mut content = Vec::new();
                flate2::read::GzDecoder::new(*gzipped).read_to_end(&mut content).map_err(|_| not_found)?;
                Ok((common, [(ETAG, tag)], content).into_response())
            }
        }
    }
}

/// The type of a plain file name, which cannot lead out of a folder.
fn media_type(name: &str) -> Option<&'static str> {
    let (stem, extension) = name.split_once('.')?;
    let is_plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match extension {
        _ if !is_plain => None,
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css"),
        "js" => Some("text/javascript"),
        "svg" => Some("image/svg+xml"),
        "png" => Some("image/png"),
        "webmanifest" => Some("application/manifest+json"),
        "wasm" => Some("application/wasm"),
        _ => None,
    }
}
