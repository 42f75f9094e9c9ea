//! The native half of the Java binding: the methods of `remold.Native`.
//!
//! A record costs one JNI call, with primitives for arguments and no call back into the JVM. Java copies bytes to and
//! from direct buffers that view a [`Worker`]'s memory, so nothing is pinned, and no other thread can change a record
//! while it is read. Java's objects come as a flat copy and go back as a [`Recipe`], as do the binding's own replies.
//!
//! A handle is a leaked box. Java promises that one thread at a time uses a worker's, and that none is used once freed.

mod compile;
mod flat;
mod recipe;
mod report;
mod tag;
mod tree;
mod worker;

use jni::errors::{Result, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JByteBuffer, JClass};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, jni_mangle};
use remold::{Context, Transform};
use serde_json::Value;

use recipe::Recipe;
use worker::Worker;

/// Runs a method that is not on a record's path. A panic becomes a `RuntimeException`.
fn guarded<'a, T: Default + 'a>(mut env: EnvUnowned<'a>, body: impl FnOnce(&mut Env<'a>) -> Result<T>) -> T {
    env.with_env(body).resolve::<ThrowRuntimeExAndDefault>()
}

fn reply<'a>(env: &mut Env<'a>, value: &Value) -> Result<JByteArray<'a>> {
    env.byte_array_from_slice(&Recipe::of(value))
}

fn handle<T>(value: T) -> jlong {
    Box::into_raw(Box::new(value)) as jlong
}

#[jni_mangle("remold.Native")]
pub fn compile<'a>(env: EnvUnowned<'a>, _: JClass<'a>, request: JByteArray<'a>) -> JByteArray<'a> {
    guarded(env, |env| {
        let outcome = compile::answer(&env.convert_byte_array(&request)?);
        reply(env, &outcome)
    })
}

#[jni_mangle("remold.Native")]
pub fn demand<'a>(env: EnvUnowned<'a>, _: JClass<'a>, worker: jlong, is_usual: jboolean) -> JByteArray<'a> {
    // SAFETY: the thread holds the worker.
    guarded(env, |env| reply(env, &unsafe { borrow(worker) }.demand(is_usual)))
}

#[jni_mangle("remold.Native")]
pub fn depends_only_on_shape(env: EnvUnowned<'_>, _: JClass<'_>, worker: jlong) -> jboolean {
    // SAFETY: the thread holds the worker.
    guarded(env, |_| Ok(unsafe { borrow(worker) }.transform().depends_only_on_shape()))
}

#[jni_mangle("remold.Native")]
pub fn check_context<'a>(env: EnvUnowned<'a>, _: JClass<'a>, json: JByteArray<'a>) -> JByteArray<'a> {
    guarded(env, |env| match Context::from_json(&env.convert_byte_array(&json)?) {
        Ok(_) => Ok(JByteArray::default()),
        Err(error) => reply(env, &report::malformed_context(&error)),
    })
}

#[jni_mangle("remold.Native")]
pub fn new_worker(env: EnvUnowned<'_>, _: JClass<'_>, transform: jlong) -> jlong {
    // SAFETY: the handle is live.
    guarded(env, |_| Ok(handle(Worker::new(unsafe { &*(transform as *const Transform) }))))
}

#[jni_mangle("remold.Native")]
pub fn free_transform(env: EnvUnowned<'_>, _: JClass<'_>, transform: jlong) {
    // SAFETY: this is the handle's last use.
    unsafe { free::<Transform>(env, transform) }
}

#[jni_mangle("remold.Native")]
pub fn free_worker(env: EnvUnowned<'_>, _: JClass<'_>, worker: jlong) {
    // SAFETY: this is the handle's last use.
    unsafe { free::<Worker>(env, worker) }
}

/// `handle` must be that of a `T`, and never be used again.
unsafe fn free<T>(env: EnvUnowned<'_>, handle: jlong) {
    guarded(env, |_| {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(handle as *mut T) });
        Ok(())
    });
}

/// `handle` must be a live worker's, which no other thread uses.
unsafe fn borrow<'a>(handle: jlong) -> &'a mut Worker {
    // SAFETY: the caller's promise.
    unsafe { &mut *(handle as *mut Worker) }
}

#[jni_mangle("remold.Native")]
pub fn input<'a>(env: EnvUnowned<'a>, _: JClass<'a>, worker: jlong, capacity: jint) -> JByteBuffer<'a> {
    // SAFETY: the thread holds the worker, and stops using the view before it asks for another or frees the worker.
    guarded(env, |env| unsafe {
        let capacity = capacity as usize;
        let start = borrow(worker).renew_input(capacity);
        start.map_or(Ok(JByteBuffer::default()), |start| env.new_direct_byte_buffer(start, capacity))
    })
}

#[jni_mangle("remold.Native")]
pub fn output<'a>(env: EnvUnowned<'a>, _: JClass<'a>, worker: jlong) -> JByteBuffer<'a> {
    // SAFETY: the thread holds the worker. It reads only what a call wrote, and asks again when told of a move.
    guarded(env, |env| unsafe {
        let (start, capacity) = borrow(worker).view_output();
        env.new_direct_byte_buffer(start, capacity)
    })
}

#[jni_mangle("remold.Native")]
pub fn take_failures<'a>(env: EnvUnowned<'a>, _: JClass<'a>, worker: jlong) -> JByteArray<'a> {
    // SAFETY: the thread holds the worker.
    guarded(env, |env| reply(env, &unsafe { borrow(worker) }.take_failures()))
}

#[jni_mangle("remold.Native")]
pub fn set_context(_: EnvUnowned<'_>, _: JClass<'_>, worker: jlong, length: jint) -> jlong {
    // SAFETY: the thread holds the worker.
    unsafe { borrow(worker) }.set_context(length as usize)
}

#[jni_mangle("remold.Native")]
pub fn run(_: EnvUnowned<'_>, _: JClass<'_>, worker: jlong, length: jint) -> jlong {
    // SAFETY: the thread holds the worker.
    unsafe { borrow(worker) }.run(length as usize)
}

#[jni_mangle("remold.Native")]
pub fn run_lines(_: EnvUnowned<'_>, _: JClass<'_>, worker: jlong, length: jint, kept: jint) -> jlong {
    // SAFETY: the thread holds the worker.
    unsafe { borrow(worker) }.run_lines(length as usize, kept as usize)
}

#[jni_mangle("remold.Native")]
pub fn run_tree(
    _: EnvUnowned<'_>,
    _: JClass<'_>,
    worker: jlong,
    length: jint,
    entries: jint,
    keys: jint,
    is_shape_only: jboolean,
) -> jlong {
    // SAFETY: the thread holds the worker.
    unsafe { borrow(worker) }.run_tree(length as usize, entries as usize, keys as usize, is_shape_only)
}
