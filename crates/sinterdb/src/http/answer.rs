//! Responses, and the headers that all of them have.

use std::fmt::Display;

use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};
use serde_json::{Value, json};

pub type Answer = Result<Response<Bytes>, Refusal>;

/// No inline script runs, nothing is fetched from elsewhere, and no other page can frame this one.
const CONTENT_POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "There is no such page")
    }
}

impl From<sinter_types::Error> for Refusal {
    fn from(error: sinter_types::Error) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, error)
    }
}

impl From<Refusal> for Response<Bytes> {
    fn from(Refusal { status, message }: Refusal) -> Self {
        let mut response = of_json(&json!({ "error": message }));
        *response.status_mut() = status;
        response
    }
}

pub fn of_json(value: &Value) -> Response<Bytes> {
    of_type("application/json", value.to_string())
}

pub fn of_type(content_type: &'static str, body: impl Into<Bytes>) -> Response<Bytes> {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    let mut response = Response::new(body.into());
    response.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}
