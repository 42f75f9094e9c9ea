//! Lookups in tables, and what a join learns about its parents.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::{Members, Parameter, Prepared, Requirement};
use crate::table::Table;
use crate::{Constant, Fault, Heap, Kinds, Tag, Value};

/// An argument that is a Rust value, which the program holds as a constant.
pub struct Held<'a, T>(pub &'a T);

/// The constant for a [`Held`] parameter. Listings show it as `label`.
pub fn hold<T: Any + Send + Sync>(label: &str, value: Arc<T>) -> Constant {
    Constant::Pattern(Arc::new(Prepared::of(label, value)))
}

impl<'a, T: Any> Parameter<'_, 'a> for Held<'a, T> {
    const REQUIREMENT: Requirement = Requirement::one(Kinds::of(&[Tag::Pattern]));

    #[inline]
    fn take(_: &'a Heap, arguments: &[Value<'a>], position: usize) -> Result<Self, Fault> {
        let value = arguments[position];
        assert!(value.tag() == Tag::Pattern);
        // SAFETY: the program's constants outlive the record.
        let prepared = unsafe { &*value.pointer::<Prepared>() };
        Ok(Self(prepared.get().expect("front ends hold the type that a builtin takes")))
    }
}

/// A column that a join reads from its parents. One that some lack matches nothing; one that all lack is a mistake.
#[derive(Default)]
pub struct ParentColumn {
    is_seen: AtomicBool,
    /// Those of a parent that lacked it.
    other_columns: OnceLock<Vec<String>>,
}

impl ParentColumn {
    /// The columns of a parent, if there were parents and none had this one.
    pub fn missing_among(&self) -> Option<&[String]> {
        self.other_columns.get().filter(|_| !self.is_seen.load(Relaxed)).map(Vec::as_slice)
    }
}

// These leave marks, so they are varying and fallible: the optimizer neither folds nor drops them.
builtins! {
    #[is(varying, returning(Kinds::of(&[Tag::Array])))]
    fn lookup_many(heap, table: Held<'a, Table>, key: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        table.0.lookup(heap, key)
    }

    #[is(varying, returning(Kinds::of(&[Tag::Object, Tag::Null])))]
    fn lookup_one(heap, table: Held<'a, Table>, key: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        table.0.lookup(heap, key)
    }

    /// Notes that a parent has `column`, or that the parent `lacking` does not.
    #[is(varying)]
    fn note_column(_heap, column: Held<'a, ParentColumn>, lacking: Option<Members<'a>>) -> Result<bool, Fault> {
        let ParentColumn { is_seen, other_columns } = column.0;
        if let Some(Members(members)) = lacking {
            other_columns.get_or_init(|| members.iter().map(|member| member.name().into()).collect());
        } else if !is_seen.load(Relaxed) {
            is_seen.store(true, Relaxed);
        }
        Ok(true)
    }
}
