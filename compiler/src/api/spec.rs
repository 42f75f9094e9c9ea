//! A spec's text, with what is needed to read it.

use std::sync::Arc;

use remold_runtime::stack;

use crate::frontend::lat;

/// What a spec is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A JSON template of Double Braces.
    Braces,
    /// A plain-text template of Double Braces, which gives a string.
    BracesText,
    /// The actions of Digibee's JSON Transformer.
    Transformer,
    /// A list of steps in any of the languages.
    Pipeline,
    /// A chain of JOLT operations.
    Jolt,
    /// One JMESPath expression.
    JmesPath,
    /// An object with a JMESPath expression for each column.
    Columns,
    /// An Ocient LAT pipeline file.
    Lat,
    /// A JSLT program.
    Jslt,
}

impl Language {
    /// Each language with its name on the command line and in file names.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Braces, "braces"),
        (Self::BracesText, "braces-text"),
        (Self::Transformer, "transformer"),
        (Self::Pipeline, "pipeline"),
        (Self::Jolt, "jolt"),
        (Self::JmesPath, "jmespath"),
        (Self::Columns, "columns"),
        (Self::Lat, "lat"),
        (Self::Jslt, "jslt"),
    ];

    /// The language with this name in [`Language::ALL`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|(language, _)| *language)
    }

    /// Its name in [`Language::ALL`].
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(language, _)| *language == self).expect("every language is listed").1
    }

    /// The language that a name such as `orders.jolt.json` or `orders.braces` tells, in any case.
    pub fn of_file(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let stem = name.strip_suffix(".json").or(name.strip_suffix(".jsonc")).unwrap_or(&name);
        Self::named(stem.rsplit_once('.')?.1)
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
    pub(crate) topic: Option<String>,
}

impl Spec {
    /// Diagnostics call it `spec` until it is [named](Self::named).
    pub fn new(language: Language, text: &str) -> Self {
        Self {
            language,
            text: text.into(),
            name: "spec".into(),
            jolt_operation: None,
            jolt_append: JoltAppend::default(),
            topic: None,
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

    /// Chooses what `[]` means in a JOLT shift.
    pub fn jolt_append(self, jolt_append: JoltAppend) -> Self {
        Self { jolt_append, ..self }
    }

    /// The topics and file groups of a LAT pipeline. There are none in any other spec, or in a malformed one.
    pub fn topics(&self) -> Vec<String> {
        (self.language == Language::Lat)
            .then(|| stack::deep(|| lat::topic_names(&self.text)))
            .flatten()
            .unwrap_or_default()
    }

    /// Chooses among the topics and file groups of a LAT pipeline that has several.
    pub fn topic(self, topic: impl Into<String>) -> Self {
        Self { topic: Some(topic.into()), ..self }
    }
}
