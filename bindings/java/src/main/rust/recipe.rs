//! Writes the steps by which `remold.Recipe`, which gives their format, makes Java's objects.

use foldhash::HashMap;
use remold::View;
use serde_json::Value;

use crate::tag::*;

/// Keys recur from record to record, so Java keeps this many as strings that know their hashes.
const MOST_KEYS: usize = 1024;
const LONGEST_KEPT_KEY: usize = 64;
/// In place of the number of a key whose text follows.
const KEY_TO_KEEP: u32 = -1i32 as u32;
const KEY_TO_USE_ONCE: u32 = -2i32 as u32;

/// A place in Java's table of objects.
pub type Reference = u32;

/// The numbers of the keys that Java keeps.
#[derive(Default)]
pub struct Keys(HashMap<Box<str>, u32>);

impl Keys {
    /// Forgets those that never reached Java, because a call failed.
    pub fn truncate(&mut self, known: usize) {
        if self.0.len() > known {
            self.0.retain(|_, number| (*number as usize) < known);
        }
    }
}

pub struct Recipe<'a> {
    steps: &'a mut Vec<u8>,
    keys: &'a mut Keys,
    objects: Reference,
    /// The system refused memory for a step, so the recipe is of no use.
    pub is_short: bool,
}

impl<'a> Recipe<'a> {
    /// The table begins with this many objects of the input.
    pub fn new(steps: &'a mut Vec<u8>, keys: &'a mut Keys, originals: usize) -> Self {
        Self { steps, keys, objects: originals as Reference, is_short: false }
    }

    /// The whole recipe for one of the binding's own messages.
    pub fn of(message: &Value) -> Vec<u8> {
        let (mut steps, mut keys) = Default::default();
        let mut recipe = Recipe::new(&mut steps, &mut keys, 0);
        let root = recipe.value(message);
        recipe.document(root);
        steps
    }

    fn value(&mut self, value: &Value) -> Reference {
        match value {
            Value::Null => self.scalar(&View::Null),
            Value::Bool(boolean) => self.scalar(&View::Boolean(*boolean)),
            Value::Number(number) => self.scalar(&View::Number(number.to_string().into())),
            Value::String(text) => self.scalar(&View::String(text.into())),
            Value::Array(elements) => {
                let elements: Vec<_> = elements.iter().map(|element| self.value(element)).collect();
                self.array(elements.into_iter())
            }
            Value::Object(members) => {
                let members: Vec<_> =
                    members.iter().map(|(key, value)| (&**key, self.value(value))).collect();
                self.object(members.into_iter())
            }
        }
    }

    #[inline(always)]
    pub fn scalar(&mut self, scalar: &View<'_>) -> Reference {
        match scalar {
            View::Null | View::Array(_) | View::Object(_) => self.step(NULL, 0),
            View::Boolean(boolean) => self.step_with(BOOLEAN, &[(*boolean).into()]),
            View::Integer(integer) => self.step_with(INTEGER, &integer.to_le_bytes()),
            View::Float(float) => self.step_with(DOUBLE, &float.to_le_bytes()),
            View::Number(text) => self.step_with(NUMBER, text.as_bytes()),
            View::String(text) => self.step_with(STRING, text.as_bytes()),
        }
        self.made()
    }

    #[inline]
    pub fn array(&mut self, elements: impl ExactSizeIterator<Item = Reference>) -> Reference {
        self.step(ARRAY, elements.len());
        elements.for_each(|element| self.step(0, element as usize));
        self.made()
    }

    #[inline(always)]
    pub fn object<'k>(&mut self, members: impl ExactSizeIterator<Item = (&'k str, Reference)>) -> Reference {
        self.step(OBJECT, members.len());
        members.for_each(|(key, value)| match self.keys.0.get(key) {
            Some(&number) => self.step(number, value as usize),
            None => self.member_with_new_key(key, value),
        });
        self.made()
    }

    #[inline(never)]
    fn member_with_new_key(&mut self, key: &str, value: Reference) {
        let known = &mut self.keys.0;
        let is_kept = known.len() < MOST_KEYS && key.len() <= LONGEST_KEPT_KEY;
        if is_kept {
            known.insert(key.into(), known.len() as u32);
        }
        self.step(if is_kept { KEY_TO_KEEP } else { KEY_TO_USE_ONCE }, value as usize);
        self.step_with(STRING, key.as_bytes());
    }

    pub fn document(&mut self, root: Reference) {
        self.step(DOCUMENT, root as usize);
    }

    #[inline(always)]
    fn made(&mut self) -> Reference {
        self.objects += 1;
        self.objects - 1
    }

    #[inline(always)]
    fn step(&mut self, tag: u32, operand: usize) {
        self.write(&(u64::from(tag) | (operand as u64) << 32).to_le_bytes());
    }

    #[inline(always)]
    fn step_with(&mut self, tag: u32, bytes: &[u8]) {
        self.step(tag, bytes.len());
        self.write(bytes);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        match self.steps.try_reserve(bytes.len()) {
            Ok(()) => self.steps.extend_from_slice(bytes),
            Err(_) => self.is_short = true,
        }
    }
}
