//! Calls of the functions that an application has registered, which every language with expressions can make.

use std::fmt;
use std::sync::Arc;

use remold_runtime::builtins::tables::hold;
use remold_runtime::builtins::user::{CALL_USER, UserFunction};

use super::signature::Arity;
use crate::diagnostic::{Problem, Span};
use crate::ir::{Builder, Id};

/// Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Functions(Arc<Vec<Registered>>);

#[derive(Clone)]
pub(crate) struct Registered(Arc<UserFunction>);

impl Functions {
    pub fn add(&mut self, function: UserFunction) {
        Arc::make_mut(&mut self.0).push(Registered(Arc::new(function)));
    }

    pub fn find(&self, name: &str) -> Option<Registered> {
        self.0.iter().find(|function| function.0.name == name).cloned()
    }

    pub fn find_in_any_case(&self, name: &str) -> Option<Registered> {
        self.0.iter().find(|function| function.0.name.eq_ignore_ascii_case(name)).cloned()
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|function| &function.0.name)).finish()
    }
}

impl Registered {
    pub fn check_count(&self, given: usize, span: Span) -> Result<(), Problem> {
        self.arity().check(&self.0.name, given, span)
    }

    pub fn arity(&self) -> Arity {
        Arity::new(*self.0.arity.start(), Some(*self.0.arity.end()).filter(|most| *most != usize::MAX))
    }

    /// `arguments` are sealed, and their count is checked. Gives a sealed value.
    pub fn lower(&self, ir: &mut Builder, arguments: &[Id]) -> Id {
        let function =
            ir.constant(hold(&format!("registered function {}", self.0.name), Arc::clone(&self.0)));
        ir.call(&CALL_USER, &[&[function], arguments].concat())
    }
}
