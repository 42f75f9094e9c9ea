//! Why a record is bad, told in two ways, since a spec's error can quote the record.

use crate::input::Cause;

pub struct Reason {
    /// Has nothing of the record, so it may be logged.
    pub public: String,
    /// Goes only where the record itself goes.
    pub private: Option<String>,
}

impl Reason {
    pub fn plain(public: impl Into<String>) -> Self {
        Self { public: public.into(), private: None }
    }

    #[cold]
    pub fn of_cause(cause: &Cause) -> Self {
        let public = match cause {
            Cause::Syntax(error) => return Self::plain(remold::Error::Malformed(error.clone()).to_string()),
            Cause::Flaw(_) => "the value does not fit the input format".into(),
            Cause::Spec(diagnostic) => {
                let place = diagnostic.location();
                format!("the spec failed at {}:{}:{}", place.spec, place.line, place.column)
            }
        };
        Self { public, private: Some(cause.message().into()) }
    }

    /// Short, so that it does not make a dead letter too large.
    pub fn in_full(&self) -> String {
        match &self.private {
            Some(private) => format!("{}: {private:.500}", self.public),
            None => self.public.clone(),
        }
    }
}
