//! The playground: a page, and the one call that it makes. Nothing here knows of HTTP.
//!
//! Visitors' specs are compiled with no resolver and no directory, so they see no file, and no context but their own.
//! The page's source is in `host/playground`, whose `src/api.ts` describes the request and the answer.

mod evaluation;
mod problem;
#[cfg(test)]
mod tests;

use serde_json::json;

/// The content type and bytes of one of the page's files.
pub fn asset(path: &str) -> Option<(&'static str, &'static [u8])> {
    Some(match path {
        "/" => ("text/html; charset=utf-8", include_bytes!("../../playground/index.html")),
        "/playground/style.css" => ("text/css; charset=utf-8", include_bytes!("../../playground/style.css")),
        "/playground/icon.svg" => ("image/svg+xml", include_bytes!("../../playground/icon.svg")),
        "/playground/main.js" => {
            ("text/javascript; charset=utf-8", include_bytes!("../../playground/dist/main.js"))
        }
        "/playground/licenses.txt" => {
            ("text/plain; charset=utf-8", include_bytes!("../../playground/dist/licenses.txt"))
        }
        _ => return None,
    })
}

/// Compiles, runs, traces and times what the page sent. It blocks, and answers any request with JSON.
pub fn evaluate(request: &[u8]) -> Vec<u8> {
    let answer = evaluation::answer(request);
    answer.unwrap_or_else(|problem| json!({"problems": [problem.into_json()]})).to_string().into_bytes()
}
