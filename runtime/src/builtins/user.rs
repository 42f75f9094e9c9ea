//! Calls the closures that an application has registered.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use smallvec::SmallVec;

use super::tables::Held;
use crate::{Fault, Value, stack};

/// Takes the JSON text of each argument, and gives that of the result.
pub type Body = dyn Fn(&[&str]) -> Result<Vec<u8>, Fault> + Send + Sync;

pub struct UserFunction {
    pub name: String,
    pub arity: RangeInclusive<usize>,
    pub body: Box<Body>,
}

builtins! {
    #[is(external)]
    fn call_user(heap, function: Held<'a, UserFunction>, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        let UserFunction { name, body, .. } = function.0;
        let mut texts = SmallVec::<[&str; 6]>::new();
        for argument in arguments {
            let json = heap.to_json(if argument.is_absent() { Value::NULL } else { *argument })?;
            texts.extend(heap.str(json));
        }
        // A record that is out of memory may have lost members on the way here.
        heap.charge(0)?;
        let result = catch_unwind(AssertUnwindSafe(|| stack::call_back(|| body(&texts)))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(Fault::invalid(format!("`{name}` panicked: {}", message.unwrap_or("it gave no message"))))
        })?;
        heap.reserve(result.len())?;
        heap.parse_json(&result).map_err(|error| Fault::limit(format!("the result of `{name}` is refused: {error}")))
    }
}
