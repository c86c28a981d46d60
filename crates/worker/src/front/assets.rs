//! The browser client, from the Worker's static assets.

use worker::{EncodeBody, Fetcher, Method, Request, RequestInit, Response};

use super::state::Front;

const PAGE: &str = "index.html";

/// The name of the file that a request is for, if it is for one.
pub(super) fn file_at<'a>(request: &Request, path: &'a str) -> Option<&'a str> {
    let file = match path.split('/').collect::<Vec<_>>()[..] {
        ["", ""] | ["", "auth", _] => PAGE,
        ["", file @ "service_worker.js"] | ["", "assets", file] => file,
        _ => return None,
    };
    matches!(request.method(), Method::Get | Method::Head).then_some(file)
}

/// The modules are stored packed, and harder than the platform would pack them. It unpacks them for a client that asks.
pub(super) async fn serve(front: &Front, request: &Request, file: &str) -> worker::Result<Response> {
    let is_module = file.ends_with(".wasm");
    let mut init = RequestInit::new();
    init.with_method(request.method()).with_headers(request.headers().clone());
    let assets: Fetcher = front.env.assets("ASSETS")?;
    let url = format!("{}/{file}{}", front.origin, if is_module { ".br" } else { "" });
    let response = Response::from(worker::response_to_wasm(assets.fetch(url, Some(init)).await?)?);
    if !is_module || response.status_code() != 200 {
        return Ok(response);
    }
    let headers = response.headers().clone();
    headers.set("content-type", "application/wasm")?;
    headers.set("content-encoding", "br")?;
    Ok(response.with_headers(headers).with_encode_body(EncodeBody::Manual))
}
