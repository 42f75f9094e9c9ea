//! A spec's text, with what is needed to read it.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A JSON template of Double Braces.
    Braces,
    /// A plain-text template of Double Braces, which gives a string.
    BracesText,
    Jolt,
    JmesPath,
    Jslt,
}

impl Language {
    /// Each language with its name on the command line and in file names.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Braces, "braces"),
        (Self::BracesText, "braces-text"),
        (Self::Jolt, "jolt"), //
        (Self::JmesPath, "jmespath"),
        (Self::Jslt, "jslt"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|(language, _)| *language)
    }
}

/// What `[]` means in the output paths of a JOLT shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JoltAppend {
    /// Every write appends a new element, as in JOLT.
    #[default]
    PerWrite,
    /// The writes under one wildcard match share one new element.
    PerMatch,
}

/// One step of a transform.
#[derive(Clone, Debug)]
pub struct Spec {
    pub(crate) language: Language,
    pub(crate) text: Arc<str>,
    pub(crate) name: String,
    pub(crate) jolt_operation: Option<String>,
    pub(crate) jolt_append: JoltAppend,
}

impl Spec {
    pub fn new(language: Language, text: &str) -> Self {
        Self {
            language,
            text: text.into(),
            name: "spec".into(),
            jolt_operation: None,
            jolt_append: JoltAppend::default(),
        }
    }

    /// What diagnostics call it, such as its file's path.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Reads the text as the bare spec of this one JOLT operation.
    pub fn jolt_operation(self, operation: impl Into<String>) -> Self {
        Self { jolt_operation: Some(operation.into()), ..self }
    }

    pub fn jolt_append(self, jolt_append: JoltAppend) -> Self {
        Self { jolt_append, ..self }
    }
}
