//! What a spec can read besides the record, and the part of it that errors must not show.

use std::sync::Arc;

use crate::scan::SyntaxError;
use crate::{Document, Fault, FaultKind, memory};

pub const SECRET_SCOPE: &str = "account";

/// Values that a spec can read besides the record. Cheap to clone.
///
/// The member `account` is secret: no error shows it, or anything computed from it.
#[derive(Clone, Debug)]
pub struct Context {
    document: Arc<Document>,
    has_secrets: bool,
}

impl Context {
    /// Reads a JSON object.
    pub fn from_json(json: &[u8]) -> Result<Self, SyntaxError> {
        let mut has_secrets = false;
        let build = || {
            Document::build(|heap| {
                let root = heap.parse_json(json)?;
                has_secrets = !heap.member(root, heap.string(SECRET_SCOPE)).is_absent();
                Ok(root)
            })
        };
        let document = memory::catch(build).map_err(|_| SyntaxError::refused())??;
        Ok(Self { document: Arc::new(document), has_secrets })
    }

    /// Whether it has `account`.
    pub fn has_secrets(&self) -> bool {
        self.has_secrets
    }

    #[doc(hidden)]
    #[inline]
    pub fn document(&self) -> &Document {
        &self.document
    }
}

impl Fault {
    /// Says only what the kind does.
    pub fn redacted(&self) -> Self {
        let cause = match self.kind() {
            FaultKind::InvalidType => "a value has the wrong type",
            FaultKind::InvalidValue => "a value cannot be used",
            FaultKind::Limit => "the record is past a limit",
            FaultKind::Internal => "remold failed, which is a bug",
        };
        Self::new(
            self.kind(),
            format!("{cause}; the details are hidden, as they may come from `{SECRET_SCOPE}`"),
        )
        .with_help("to see them, run with made-up values under another scope")
    }
}
