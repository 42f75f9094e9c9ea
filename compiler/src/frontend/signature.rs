//! What every language says of a function: its reference text, and how many arguments it takes.

use std::fmt;

use crate::diagnostic::{Problem, Span};

/// The `Documentation` of a function that a front end lowers itself.
macro_rules! documentation {
    ($language:literal, $name:expr, ($($parameter:literal),*), $text:expr $(, $expression:literal => $result:literal)*) => {
        remold_runtime::builtins::Documentation {
            names: &[($language, $name)],
            parameters: &[$($parameter),*],
            text: $text,
            examples: &[$(
                remold_runtime::builtins::Example { language: $language, expression: $expression, result: $result }
            ),*],
        }
    };
}

pub(super) use documentation;

#[derive(Clone, Copy)]
pub(crate) enum Arity {
    Between(usize, usize),
    /// For optional parameters that come together.
    Either(usize, usize),
    AtLeast(usize),
}

impl Arity {
    pub fn new(least: usize, most: Option<usize>) -> Self {
        most.map_or(Self::AtLeast(least), |most| Self::Between(least, most))
    }

    /// As a reference page writes them: `[optional]`, `[both` and `optional]`, or `repeated...`, which comes once or more.
    pub fn of_parameters(parameters: &[impl AsRef<str>]) -> Self {
        let least = parameters.iter().take_while(|name| !name.as_ref().starts_with('[')).count();
        match parameters.last().map_or("", AsRef::as_ref) {
            last if last.ends_with("...") => Self::AtLeast(least),
            last if last.ends_with(']') && !last.starts_with('[') => Self::Either(least, parameters.len()),
            _ => Self::Between(least, parameters.len()),
        }
    }

    pub fn least(self) -> usize {
        let (Self::Between(least, _) | Self::Either(least, _) | Self::AtLeast(least)) = self;
        least
    }

    pub fn check(self, name: &str, given: usize, span: Span) -> Result<(), Problem> {
        match self {
            Self::Between(least, most) if (least..=most).contains(&given) => Ok(()),
            Self::Either(least, most) if [least, most].contains(&given) => Ok(()),
            Self::AtLeast(least) if given >= least => Ok(()),
            _ => Err(Problem::new(span, format!("`{name}` takes {self}, not {given}"))),
        }
    }
}

impl fmt::Display for Arity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Between(1, 1) => f.write_str("1 argument"),
            Self::Between(least, most) if least == most => write!(f, "{least} arguments"),
            Self::Between(least, most) => write!(f, "{least} to {most} arguments"),
            Self::Either(least, most) => write!(f, "{least} or {most} arguments"),
            Self::AtLeast(least) => write!(f, "{least} or more arguments"),
        }
    }
}
