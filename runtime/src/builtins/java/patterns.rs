//! Makes Java's patterns usable as [`PatternRef`](crate::builtins::PatternRef) parameters.

use crate::Fault;
use crate::builtins::Pattern;
use crate::pattern::date::{DatePattern, Zone};
use crate::pattern::decimal::DecimalPattern;
use crate::pattern::regex::Regex;
use crate::pattern::{PatternError, PatternErrorKind};

impl From<PatternError> for Fault {
    fn from(error: PatternError) -> Self {
        let fault = match error.kind() {
            PatternErrorKind::StepLimit => Self::limit(error.message()),
            PatternErrorKind::BadPattern | PatternErrorKind::Mismatch => Self::invalid(error.message()),
        };
        error.help().into_iter().fold(fault, Self::with_help)
    }
}

macro_rules! patterns {
    ($($type:ty),*) => {$(
        impl Pattern for $type {
            fn prepare(source: &str) -> Result<Self, Fault> {
                Ok(Self::new(source)?)
            }
        }
    )*};
}

patterns!(Regex, DatePattern, DecimalPattern, Zone);
