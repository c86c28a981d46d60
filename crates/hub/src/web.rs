//! Serves the browser client.

use std::io::Read;
use std::path::PathBuf;

use autopilot_hub_core::Error;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use headers::{ETag, HeaderMapExt, IfNoneMatch};

pub(crate) const PAGE: &str = "index.html";
const NOT_FOUND: Error = Error::NotFound("file");

/// One file of the browser client. Browsers take Brotli only over HTTPS and from localhost, so both
/// forms are kept.
#[derive(Clone, Debug)]
pub struct WebFile {
    pub name: &'static str,
    pub gzipped: &'static [u8],
    /// A quick build has none.
    pub brotli: Option<&'static [u8]>,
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
    pub(crate) async fn serve(&self, name: &str, request: &HeaderMap) -> Result<Response, Error> {
        let media_type = media_type(name).ok_or(NOT_FOUND)?;
        let response = match self {
            Self::Missing(reason) => {
                return Ok((StatusCode::SERVICE_UNAVAILABLE, reason.clone()).into_response());
            }
            Self::Folder(folder) => {
                tokio::fs::read(folder.join(name)).await.or(Err(NOT_FOUND))?.into_response()
            }
            Self::Embedded(files) => {
                files.iter().find(|file| file.name == name).ok_or(NOT_FOUND)?.serve(request)?
            }
        };
        let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-cache"), (VARY, "accept-encoding")];
        Ok((headers, response).into_response())
    }
}

impl WebFile {
    fn serve(&self, request: &HeaderMap) -> Result<Response, Error> {
        let tag = self.etag();
        let is_cached =
            request.typed_get::<IfNoneMatch>().is_some_and(|cached| !cached.precondition_passes(&tag));
        let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let mut response = if is_cached {
            StatusCode::NOT_MODIFIED.into_response()
        } else if let Some(brotli) = self.brotli.filter(|_| accepted.contains("br")) {
            ([(CONTENT_ENCODING, "br")], brotli).into_response()
        } else if accepted.contains("gzip") {
            ([(CONTENT_ENCODING, "gzip")], self.gzipped).into_response()
        } else {
            let mut content = Vec::new();
            flate2::read::GzDecoder::new(self.gzipped).read_to_end(&mut content).or(Err(NOT_FOUND))?;
            content.into_response()
        };
        response.headers_mut().typed_insert(tag);
        Ok(response)
    }

    /// A gzip file ends with its content's checksum and length.
    fn etag(&self) -> ETag {
        let trailer = self.gzipped.last_chunk().map_or(0, |end| u64::from_le_bytes(*end));
        format!("W/\"{trailer:x}\"").parse().expect("hexadecimal digits make a valid tag")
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
    use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
    use axum::http::{HeaderMap, StatusCode};

    use super::{WebClient, WebFile};

    const CLIENT: WebClient =
        WebClient::Embedded(&[WebFile { name: "a.js", gzipped: b"gzip", brotli: Some(b"br") }]);

    #[tokio::test]
    async fn a_file_is_sent_again_only_if_the_browser_has_none_of_its_tag() {
        for (cached, status) in [
            (r#"W/"0""#, StatusCode::NOT_MODIFIED),
            (r#""other", "0""#, StatusCode::NOT_MODIFIED),
            (r#"W/"other""#, StatusCode::OK),
            ("no tag", StatusCode::OK),
        ] {
            let headers = HeaderMap::from_iter([
                (IF_NONE_MATCH, cached.parse().unwrap()),
                (ACCEPT_ENCODING, "br".parse().unwrap()),
            ]);
            let response = CLIENT.serve("a.js", &headers).await.unwrap();
            assert_eq!(response.status(), status, "{cached}");
            assert_eq!(response.headers()[ETAG], r#"W/"0""#);
            assert_eq!(response.headers()[CONTENT_TYPE], "text/javascript");
        }
    }

    #[tokio::test]
    async fn the_smallest_form_that_the_browser_takes_is_sent() {
        for (accepted, sent) in [("gzip, deflate, br, zstd", "br"), ("gzip, deflate", "gzip")] {
            let headers = HeaderMap::from_iter([(ACCEPT_ENCODING, accepted.parse().unwrap())]);
            let response = CLIENT.serve("a.js", &headers).await.unwrap();
            assert_eq!(response.headers()[CONTENT_ENCODING], sent);
            assert_eq!(axum::body::to_bytes(response.into_body(), 16).await.unwrap(), sent);
        }
    }

    #[tokio::test]
    async fn a_file_with_no_brotli_form_is_sent_gzipped() {
        let client = WebClient::Embedded(&[WebFile { name: "a.js", gzipped: b"gzip", brotli: None }]);
        let headers = HeaderMap::from_iter([(ACCEPT_ENCODING, "gzip, br".parse().unwrap())]);
        assert_eq!(client.serve("a.js", &headers).await.unwrap().headers()[CONTENT_ENCODING], "gzip");
    }
}
