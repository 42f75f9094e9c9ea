//! Functions that an application adds to every language.

use std::fmt;
use std::ops::RangeInclusive;

use remold_runtime::builtins::user::{Body, UserFunction};
use remold_runtime::{Fault, FaultKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Compiler, Language};

/// What a registered function may fail with. `?` makes one of any error, and `into` of a string.
pub type FunctionError = Box<dyn std::error::Error + Send + Sync>;

/// A closure that specs can call: it takes up to six arguments that deserialize, and gives a
/// `Result<impl Serialize, FunctionError>`. See [`Compiler::function`].
pub trait Function<Arguments>: Send + Sync + 'static {
    #[doc(hidden)]
    const ARITY: usize;
    #[doc(hidden)]
    fn call(&self, name: &str, arguments: &[&str]) -> Result<Vec<u8>, Fault>;
}

macro_rules! functions {
    ($($arity:literal: $($type:ident $position:literal),*;)*) => {$(
        impl<Closure, Output, $($type: DeserializeOwned),*> Function<($($type,)*)> for Closure
        where
            Closure: Fn($($type),*) -> Result<Output, FunctionError> + Send + Sync + 'static,
            Output: Serialize,
        {
            const ARITY: usize = $arity;

            fn call(&self, name: &str, _arguments: &[&str]) -> Result<Vec<u8>, Fault> {
                let result = self($(argument(name, _arguments, $position)?),*);
                let json = result.and_then(|output| Ok(serde_json::to_vec(&output)?));
                json.map_err(|error| failed(name, &error))
            }
        }
    )*};
}

functions! {
    0: ;
    1: A 0;
    2: A 0, B 1;
    3: A 0, B 1, C 2;
    4: A 0, B 1, C 2, D 3;
    5: A 0, B 1, C 2, D 3, E 4;
    6: A 0, B 1, C 2, D 3, E 4, F 5;
}

fn failed(name: &str, error: &FunctionError) -> Fault {
    Fault::invalid(format!("`{name}` failed: {error}"))
}

fn argument<T: DeserializeOwned>(name: &str, arguments: &[&str], position: usize) -> Result<T, Fault> {
    serde_json::from_str(arguments[position]).map_err(|error| {
        // The place would be one in text that the user never sees.
        let (message, place) =
            (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        let cause = message.strip_suffix(&place).unwrap_or(&message);
        Fault::new(FaultKind::InvalidType, format!("`{name}` cannot take argument {}: {cause}", position + 1))
    })
}

/// Why a function cannot have a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameError(String);

impl NameError {
    fn new(name: &str, reason: &str) -> Self {
        Self(format!("a function cannot be named `{name}`: {reason}"))
    }
}

impl fmt::Display for NameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NameError {}

/// Words that some language would not read as the name of a function.
const KEYWORDS: [&str; 13] =
    ["and", "as", "def", "else", "false", "for", "if", "import", "in", "let", "null", "or", "true"];

impl Compiler {
    /// Lets specs in every language call `function` as `name`.
    ///
    /// The closure's parameters say what it takes; a missing value arrives as null. An argument that does not fit,
    /// an error or a panic fails that record alone. Calls are never folded, merged, dropped or made twice.
    ///
    /// A name has ASCII letters, digits and `_`. Whatever its case, it must differ from every other function's.
    ///
    /// ```
    /// use remold::{Compiler, Language, Spec};
    ///
    /// let compiler = Compiler::new().function("from_hex", |text: String| Ok(u64::from_str_radix(&text, 16)?))?;
    /// let mut runner = compiler.compile(&[Spec::new(Language::JmesPath, "from_hex(code)")])?.runner();
    /// let mut out = Vec::new();
    /// runner.run(br#"{"code": "ff"}"#, &mut out)?;
    /// assert_eq!(out, b"255");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn function<Arguments, F: Function<Arguments>>(
        self,
        name: &str,
        function: F,
    ) -> Result<Self, NameError> {
        let has_it = |language: Language| {
            language.functions().iter().any(|function| function.name.eq_ignore_ascii_case(name))
        };
        if let Some((_, language)) = Language::ALL.iter().find(|(language, _)| has_it(*language)) {
            return Err(NameError::new(name, &format!("{language} has a function of that name")));
        }
        let own_name = name.to_owned();
        self.register(
            name,
            F::ARITY..=F::ARITY,
            Box::new(move |arguments| function.call(&own_name, arguments)),
        )
    }

    /// Like [`function`](Self::function), for bindings to dynamic languages: `body` takes the JSON text of each
    /// argument and gives that of the result. An `arity` that ends at `usize::MAX` allows any number.
    ///
    /// If a language has a function of this name, this one takes its place.
    ///
    /// ```
    /// use remold::{Compiler, Language, Spec};
    ///
    /// let list = |arguments: &[&str]| Ok(format!("[{}]", arguments.join(",")).into_bytes());
    /// let compiler = Compiler::new().json_function("sum", 1..=usize::MAX, list)?;
    /// let mut runner = compiler.compile(&[Spec::new(Language::Jslt, "sum(.a, .b, 3)")])?.runner();
    /// let mut out = Vec::new();
    /// runner.run(br#"{"a": "x"}"#, &mut out)?;
    /// assert_eq!(out, br#"["x",null,3]"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn json_function(
        self,
        name: &str,
        arity: RangeInclusive<usize>,
        body: impl Fn(&[&str]) -> Result<Vec<u8>, FunctionError> + Send + Sync + 'static,
    ) -> Result<Self, NameError> {
        let own_name = name.to_owned();
        self.register(
            name,
            arity,
            Box::new(move |arguments| body(arguments).map_err(|error| failed(&own_name, &error))),
        )
    }

    fn register(
        mut self,
        name: &str,
        arity: RangeInclusive<usize>,
        body: Box<Body>,
    ) -> Result<Self, NameError> {
        let refuse = |reason| Err(NameError::new(name, reason));
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return refuse("a name is an ASCII letter, then letters, digits and `_`");
        }
        if KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name)) {
            return refuse("it is a keyword");
        }
        if self.access.functions.find_in_any_case(name).is_some() {
            return refuse("one is registered already");
        }
        self.access.functions.add(UserFunction { name: name.into(), arity, body });
        Ok(self)
    }
}
