//! How a refusal is said over HTTP.

use autopilot_hub_core::Error;
use autopilot_protocol::bodies::Refusal;
use axum::Json;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};

pub type HttpResult<T> = Result<T, HttpError>;
pub type Reply<T> = HttpResult<Json<T>>;
/// A reply with 201.
pub type Created<T> = HttpResult<(StatusCode, Json<T>)>;

pub fn created<T>(body: T) -> Created<T> {
    Ok((StatusCode::CREATED, Json(body)))
}

pub fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

pub struct HttpError(pub Error);

impl<Cause: Into<Error>> From<Cause> for HttpError {
    fn from(cause: Cause) -> Self {
        Self(cause.into())
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let Self(error) = self;
        let mut response = (status_of(&error), Json(Refusal { error: error.to_string() })).into_response();
        if let Error::RateLimited(wait) = error {
            response.headers_mut().insert(RETRY_AFTER, (wait.as_secs() + 1).into());
        }
        response
    }
}
