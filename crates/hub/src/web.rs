//! Serves the browser client.

use std::io::Read;
use std::path::PathBuf;

use autopilot_hub_core::Error;
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

pub(crate) const PAGE: &str = "index.html";

/// One file of the browser client. Browsers take Brotli only over HTTPS and from localhost, so both forms are kept.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct WebFile {
    pub name: &'static str,
    pub gzipped: &'static [u8],
    pub brotli: &'static [u8],
}

/// Where the browser client's files come from.
#[derive(Clone, Debug)]
pub enum WebClient {
    /// Built into the program.
    Embedded(&'static [WebFile]),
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
                let WebFile { gzipped, brotli, .. } =
                    files.iter().find(|file| file.name == name).ok_or_else(|| not_found.clone())?;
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
                let mut forms = [("br", *brotli), ("gzip", *gzipped)].into_iter();
                if let Some((encoding, packed)) = forms.find(|(encoding, _)| says(ACCEPT_ENCODING, encoding))
                {
                    return Ok((common, [(ETAG, tag.as_str()), (CONTENT_ENCODING, encoding)], packed)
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

#[cfg(test)]
mod tests {
    use super::{ACCEPT_ENCODING, CONTENT_ENCODING, HeaderMap, WebClient, WebFile};

    #[tokio::test]
    async fn the_smallest_form_that_the_browser_takes_is_sent() {
        let client = WebClient::Embedded(&[WebFile { name: "a.js", gzipped: b"gzip", brotli: b"br" }]);
        for (accepted, sent) in [("gzip, deflate, br, zstd", "br"), ("gzip, deflate", "gzip")] {
            let headers = HeaderMap::from_iter([(ACCEPT_ENCODING, accepted.parse().unwrap())]);
            let response = client.serve("a.js", &headers).await.unwrap();
            assert_eq!(response.headers()[CONTENT_ENCODING], sent);
            assert_eq!(axum::body::to_bytes(response.into_body(), 16).await.unwrap(), sent);
        }
    }
}
