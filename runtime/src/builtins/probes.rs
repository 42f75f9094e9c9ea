//! What a traced program calls to say what it does. No other program has these calls.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::tables::Held;
use crate::{Kinds, TextBuilder, Value};

/// One record may be split into any number.
const MOST_SAMPLES: usize = 20;
const MOST_SAMPLED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Recorder(Mutex<Log>);

#[derive(Default)]
pub struct Log {
    /// By the number of the probe.
    pub tallies: HashMap<i64, Tally>,
    pub is_sampling: bool,
    sampled_bytes: usize,
}

#[derive(Default)]
pub struct Tally {
    pub count: u64,
    /// JSON texts.
    pub samples: Vec<String>,
}

impl Recorder {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

builtins! {
    #[is(external)]
    fn probe_condition(_heap, recorder: Held<'a, Recorder>, probe: i64, condition: Value<'a>) -> bool {
        recorder.0.log().tallies.entry(probe).or_default().count += u64::from(condition.is(Kinds::TRUE));
        true
    }

    #[is(external)]
    fn probe_value(heap, recorder: Held<'a, Recorder>, probe: i64, value: Value<'a>) -> bool {
        let Log { tallies, is_sampling, sampled_bytes } = &mut *recorder.0.log();
        let (tally, mut text) = (tallies.entry(probe).or_default(), TextBuilder::default());
        tally.count += 1;
        let has_room = tally.samples.len() < MOST_SAMPLES && *sampled_bytes < MOST_SAMPLED_BYTES;
        if *is_sampling && has_room && !value.is_absent() && heap.write_json(value, &mut text).is_ok() {
            *sampled_bytes += text.len();
            tally.samples.push(text.0);
        }
        true
    }
}
