//! The C interface. `include/remold.h` is generated from this crate, by `cbindgen --output include/remold.h`.
//!
//! No panic crosses it, and a null pointer is an error, never a crash. Each kind of transform hides behind a trait
//! object, so that a static link leaves the compiler out of a program that only loads object files.

#![allow(clippy::missing_safety_doc, reason = "the header's preamble has the rules for every function")]

mod error;

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::slice;

use error::{Outcome, guarded};
pub use error::{RemoldError, RemoldErrorKind};
use remold::{Context, Language, Transform};
use remold_runtime::precompiled;

/// A compiled spec. Any number of threads may use it at once.
pub struct RemoldTransform(Box<dyn Fn() -> Box<dyn Run> + Send + Sync>);

/// Runs a transform, on one thread at a time. It may outlive that transform.
pub struct RemoldRunner {
    runner: Box<dyn Run>,
    output: Vec<u8>,
}

/// What an object file from `remold build` exports.
pub struct RemoldObject;

trait Run: Send {
    fn run(&mut self, record: &[u8], out: &mut Vec<u8>) -> Outcome;
    fn set_context(&mut self, context: Option<Context>);
}

macro_rules! runners {
    ($($runner:ty),*) => {$(
        impl Run for $runner {
            fn run(&mut self, record: &[u8], out: &mut Vec<u8>) -> Outcome {
                Ok(self.run(record, out)?)
            }

            fn set_context(&mut self, context: Option<Context>) {
                self.set_context(context);
            }
        }
    )*};
}

runners!(remold::Runner, precompiled::Runner);

fn usage(message: String) -> RemoldError {
    RemoldError::new(RemoldErrorKind::Usage, message)
}

fn required<T>(argument: Option<T>, name: &str) -> Result<T, RemoldError> {
    argument.ok_or_else(|| usage(format!("`{name}` is null")))
}

/// `start` must be null, or lead to `length` bytes.
unsafe fn bytes<'a>(start: *const c_char, length: usize) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start.cast(), length) })
}

/// Stores what `make` gives, or else null.
fn create<T>(
    result: Option<&mut MaybeUninit<Option<Box<T>>>>,
    make: impl FnOnce() -> Result<T, RemoldError>,
) -> Option<Box<RemoldError>> {
    guarded(|| {
        let result = required(result, "result")?.write(None);
        *result = Some(Box::new(make()?));
        Ok(())
    })
}

/// Compiles `length` bytes of `spec`. `language` is named as on the command line: "jolt", "jmespath", "pipeline"...
#[unsafe(no_mangle)]
pub unsafe extern "C" fn remold_compile(
    language: *const c_char,
    spec: *const c_char,
    length: usize,
    result: Option<&mut MaybeUninit<Option<Box<RemoldTransform>>>>,
) -> Option<Box<RemoldError>> {
    create(result, || {
        // SAFETY: the caller passes a C string, and `length` bytes.
        let (name, spec) =
            unsafe { ((!language.is_null()).then(|| CStr::from_ptr(language)), bytes(spec, length)) };
        let name = required(name, "language")?.to_string_lossy();
        let language =
            Language::named(&name).ok_or_else(|| usage(format!("there is no language named `{name}`")))?;
        let spec =
            str::from_utf8(required(spec, "spec")?).map_err(|error| usage(format!("`spec` has {error}")))?;
        let transform = Transform::compile(language, spec)
            .map_err(|diagnostic| RemoldError::in_spec(RemoldErrorKind::Spec, &diagnostic))?;
        Ok(RemoldTransform(Box::new(move || Box::new(transform.runner()))))
    })
}

/// Loads a transform that `remold build` compiled. The object file must stay linked while anything made from it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn remold_load(
    object: *const RemoldObject,
    result: Option<&mut MaybeUninit<Option<Box<RemoldTransform>>>>,
) -> Option<Box<RemoldError>> {
    create(result, || {
        // SAFETY: the caller passes the symbol of an object file.
        let object = required(unsafe { object.cast::<precompiled::Object>().as_ref() }, "object")?;
        let transform = precompiled::Transform::load(object)
            .map_err(|error| RemoldError::new(RemoldErrorKind::Spec, error))?;
        Ok(RemoldTransform(Box::new(move || Box::new(transform.runner()))))
    })
}

/// Makes the state for one thread to run `transform`.
#[unsafe(no_mangle)]
pub extern "C" fn remold_runner_new(
    transform: Option<&RemoldTransform>,
    result: Option<&mut MaybeUninit<Option<Box<RemoldRunner>>>>,
) -> Option<Box<RemoldError>> {
    create(result, || Ok(RemoldRunner { runner: required(transform, "transform")?.0(), output: Vec::new() }))
}

/// Copies a JSON object that later records can read. If `json` is null or malformed, they have none.
/// No error shows its member `account`, or anything computed from that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn remold_set_context(
    runner: Option<&mut RemoldRunner>,
    json: *const c_char,
    length: usize,
) -> Option<Box<RemoldError>> {
    guarded(|| {
        let runner = &mut required(runner, "runner")?.runner;
        runner.set_context(None);
        // SAFETY: the caller passes `length` bytes.
        let context =
            unsafe { bytes(json, length) }.map(Context::from_json).transpose().map_err(|error| {
                RemoldError::malformed(&error, format!("the context is malformed at byte {}", error.offset))
            })?;
        runner.set_context(context);
        Ok(())
    })
}

/// Transforms one JSON value into compact JSON, ended by a zero byte that `output_length` does not count. Newlines
/// separate several documents. The runner owns the output, and reuses it in the next call, so it cannot be that
/// call's `record`. After an error the output is empty, and the runner is ready for the next record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn remold_run(
    runner: Option<&mut RemoldRunner>,
    record: *const c_char,
    length: usize,
    output: Option<&mut MaybeUninit<*const c_char>>,
    output_length: Option<&mut MaybeUninit<usize>>,
) -> Option<Box<RemoldError>> {
    guarded(|| {
        let output = required(output, "output")?.write(c"".as_ptr());
        let output_length = required(output_length, "output_length")?.write(0);
        let RemoldRunner { runner, output: buffer } = required(runner, "runner")?;
        buffer.clear();
        // SAFETY: the caller passes `length` bytes.
        runner.run(required(unsafe { bytes(record, length) }, "record")?, buffer)?;
        *output_length = buffer.len();
        buffer.push(0);
        *output = buffer.as_ptr().cast();
        Ok(())
    })
}

/// Its machine code is freed once its runners are too.
#[unsafe(no_mangle)]
pub extern "C" fn remold_transform_free(transform: Option<Box<RemoldTransform>>) {
    guarded(|| {
        drop(transform);
        Ok(())
    });
}

/// Frees its output too.
#[unsafe(no_mangle)]
pub extern "C" fn remold_runner_free(runner: Option<Box<RemoldRunner>>) {
    guarded(|| {
        drop(runner);
        Ok(())
    });
}

/// Frees its message too.
#[unsafe(no_mangle)]
pub extern "C" fn remold_error_free(error: Option<Box<RemoldError>>) {
    drop(error);
}
