//! The context of one request: the server's own, with what the `Remold-Context` header adds.

use axum::http::{HeaderMap, HeaderName, StatusCode};
use remold::{Compiler, Context, Engine, Transform};

use super::{Options, Problem};
use crate::failure::Failure;
use crate::{context, json};

pub struct Scopes {
    pub own: Option<Context>,
    own_text: Vec<u8>,
    /// Validates and compacts JSON, and keeps the spelling of its numbers.
    identity: Transform,
}

impl Scopes {
    pub fn new(options: &Options) -> Result<Self, Failure> {
        let text = context::read(&options.context, &options.context_env)?;
        Ok(Self {
            own: text.as_deref().map(context::parse).transpose()?,
            own_text: text.unwrap_or_default(),
            identity: Compiler::new().engine(Engine::Interpreter).compile(&[])?,
        })
    }

    /// None if the request adds nothing.
    pub fn of_request(&self, headers: &HeaderMap) -> Result<Option<Context>, Problem> {
        let refuse = |reason: &str| Problem::new(StatusCode::BAD_REQUEST, format!("Remold-Context {reason}"));
        let mut values = headers.get_all(const { HeaderName::from_static("remold-context") }).iter();
        let Some(header) = values.next() else { return Ok(None) };
        let mut object = Vec::new();
        let read = self.identity.runner().run(header.as_bytes(), &mut object);
        if read.is_err() || !object.starts_with(b"{") || values.next().is_some() {
            return Err(refuse("must be one JSON object"));
        }
        if json::entries(&object).any(|(name, _)| name != "metadata" && name != "session") {
            return Err(refuse("may have only the members `metadata` and `session`"));
        }
        let merged = Context::from_json(&context::merge(&self.own_text, &object));
        merged.map(Some).map_err(|_| refuse("is past a limit"))
    }
}
