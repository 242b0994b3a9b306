//! Which request gets which answer.

use hyper::body::Bytes;
use hyper::{Method, Request, StatusCode};

use super::answer::{self, Answer, Refusal};
use super::{Caller, Site, console, guard, metrics};

const TEXT: &str = "text/plain; charset=utf-8";
const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each has a path, a type and a content.
const ASSETS: [(&str, &str, &str); 8] = [
    ("", "text/html; charset=utf-8", include_str!("../../console/index.html")),
    ("console.css", "text/css; charset=utf-8", include_str!("../../console/console.css")),
    ("icon.svg", "image/svg+xml", include_str!("../../console/icon.svg")),
    ("api.js", SCRIPT, include_str!("../../console/api.js")),
    ("chart.js", SCRIPT, include_str!("../../console/chart.js")),
    ("elements.js", SCRIPT, include_str!("../../console/elements.js")),
    ("main.js", SCRIPT, include_str!("../../console/main.js")),
    ("pages.js", SCRIPT, include_str!("../../console/pages.js")),
];

impl Site {
    pub(super) fn answer(&self, request: &Request<Bytes>, caller: Caller) -> Answer {
        let path: Vec<_> = request.uri().path().split('/').skip(1).collect();
        match (request.method(), &path[..]) {
            (&Method::GET, ["health"]) => Ok(answer::of_type(TEXT, "ok\n")),
            (&Method::GET, ["ready"]) => match self.engine.require_ready() {
                Ok(()) => Ok(answer::of_type(TEXT, "ready\n")),
                Err(error) => Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, error.message())),
            },
            (&Method::GET, ["metrics"]) => {
                Ok(answer::of_type(PROMETHEUS_TEXT, metrics::text(&self.engine)))
            }
            _ => {
                guard::admit(request.headers(), caller, &self.hosts)?;
                self.answer_console(request, &path, caller)
            }
        }
    }

    fn answer_console(&self, request: &Request<Bytes>, path: &[&str], caller: Caller) -> Answer {
        let session = || self.sign_ins.session(&self.engine, request.headers(), caller);
        let content = match (request.method(), path) {
            (&Method::GET, [name]) => {
                let asset = ASSETS.iter().find(|(path, ..)| path == name);
                let (_, content_type, content) = asset.ok_or_else(Refusal::not_found)?;
                return Ok(answer::of_type(content_type, *content));
            }
            (&Method::POST, ["api", "sign-in"]) => {
                self.sign_ins.sign_in(&self.engine, request.body(), caller)?
            }
            (&Method::POST, ["api", "sign-out"]) => self.sign_ins.sign_out(request.headers()),
            (&Method::GET, ["api", page]) => console::page(page, self, &mut session()?)?,
            (&Method::POST, ["api", "changes", id, action]) => {
                console::control_change(id, action, &mut session()?)?
            }
            _ => return Err(Refusal::not_found()),
        };
        Ok(answer::of_json(&content))
    }
}
