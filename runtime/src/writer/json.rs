//! Writes values as compact JSON.

use super::{Writer, put};
use crate::number::FloatText;
use crate::object::Built;
use crate::text::{LETTERS, hex_digits};
use crate::wide::{copy_padded, first_of};
use crate::{Fault, Heap, Kinds, Member, PADDING, Tag, TextBuilder, Value};

impl Writer {
    /// Absent is written as null.
    #[inline]
    pub(crate) fn value<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::SPELLED) {
            return self.raw(heap, value);
        }
        // SAFETY: it is forgotten below, or by the rewinding that follows an unwinding.
        self.unmeasured = unsafe { std::mem::transmute::<Value<'a>, Value<'static>>(value) };
        let result = self.built(heap, value);
        self.unmeasured = Value::ABSENT;
        result
    }

    /// Copies the text that a spelled value or a string points at.
    #[inline(always)]
    pub(crate) fn raw(&mut self, heap: &Heap, value: Value<'_>) -> Result<(), Fault> {
        debug_assert!(value.is(Kinds::SPELLED | Kinds::STRING));
        // SAFETY: such text is padded.
        unsafe { self.between(heap, "", value.pointer(), value.length(), [""; 2]) }
    }

    fn built<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        let [payload, _] = value.words();
        match value.tag() {
            Tag::String | Tag::Key => self.string(heap, value, ""),
            Tag::Integer => self.text(heap, itoa::Buffer::new().format(payload as i64)),
            Tag::Float | Tag::Double => self.float(heap, value.tag(), f64::from_bits(payload)),
            Tag::True => self.text(heap, "true"),
            Tag::False => self.text(heap, "false"),
            _ => self.container(heap, value),
        }
    }

    /// Out of line, to keep the frames of the recursion small.
    #[inline(never)]
    fn float(&mut self, heap: &Heap, tag: Tag, float: f64) -> Result<(), Fault> {
        self.text(
            heap,
            if tag == Tag::Float { FloatText::javascript(float) } else { FloatText::java(float) }.as_str(),
        )
    }

    fn container<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if let Some(object) = Built::of(value) {
            heap.descend(|| {
                self.text(heap, "{")?;
                for member in object.members() {
                    self.member(heap, member)?;
                }
                self.close(heap, value, "}")
            })
        } else if let Some(elements) = heap.elements(value) {
            heap.descend(|| {
                self.text(heap, "[")?;
                for element in elements {
                    self.entry(heap, *element)?;
                }
                self.close(heap, value, "]")
            })
        } else {
            self.text(heap, "null")
        }
    }

    /// The bracket takes the place of the last entry's comma.
    #[inline(always)]
    fn close(&mut self, heap: &Heap, container: Value<'_>, bracket: &str) -> Result<(), Fault> {
        self.cursor = self.cursor.wrapping_sub(usize::from(container.length() > 0));
        self.text(heap, bracket)
    }

    #[inline(always)]
    fn member<'a>(&mut self, heap: &'a Heap, Member { key, value }: &Member<'a>) -> Result<(), Fault> {
        let (name, name_length, length) = (key.pointer::<u8>(), key.length(), value.length());
        // SAFETY: keys and spellings are padded, and so is the room that is reserved for them.
        unsafe {
            if !value.is(Kinds::SPELLED) || first_to_escape(name, name_length) < name_length {
                self.string(heap, *key, ":")?;
                return self.entry(heap, *value);
            }
            self.reserve(heap, name_length + length + 4)?;
            let cursor = put(self.cursor, "\"");
            copy_padded(name, cursor, name_length);
            let cursor = put(cursor.add(name_length), "\":");
            copy_padded(value.pointer(), cursor, length);
            self.cursor = put(cursor.add(length), ",");
        }
        Ok(())
    }

    #[inline(always)]
    fn entry<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::SPELLED) {
            // SAFETY: a spelling is padded.
            return unsafe { self.between(heap, "", value.pointer(), value.length(), [",", ""]) };
        }
        self.built(heap, value)?;
        self.text(heap, ",")
    }

    /// `value` is a decoded string or a key.
    #[inline(always)]
    fn string(&mut self, heap: &Heap, value: Value<'_>, after: &str) -> Result<(), Fault> {
        let (start, length) = (value.pointer::<u8>(), value.length());
        // SAFETY: strings are padded.
        unsafe {
            if heap.is_in_record(value) || first_to_escape(start, length) >= length {
                return self.between(heap, "\"", start, length, ["\"", after]);
            }
        }
        self.text(heap, "\"")?;
        self.escaped(heap, value)?;
        self.text(heap, "\"")?;
        self.text(heap, after)
    }

    /// Writes a string without its quotes, and nothing for any other value.
    pub(crate) fn content<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::STRING) { self.escaped(heap, heap.decoded(value)) } else { Ok(()) }
    }

    #[inline(never)]
    fn escaped(&mut self, heap: &Heap, value: Value<'_>) -> Result<(), Fault> {
        let (mut start, mut left) = (value.pointer::<u8>().cast_const(), value.length());
        // SAFETY: the string is padded, and is cut only around ASCII bytes.
        unsafe {
            while let run = first_to_escape(start, left)
                && run < left
            {
                let byte = *start.add(run);
                // Each arm has a constant length to copy.
                match LETTERS[usize::from(byte)] {
                    b'u' => self.between(
                        heap,
                        "",
                        start,
                        run,
                        ["\\u00", str::from_utf8_unchecked(&hex_digits(byte))],
                    ),
                    letter => self.between(heap, "", start, run, ["\\", str::from_utf8_unchecked(&[letter])]),
                }?;
                (start, left) = (start.add(run + 1), left - run - 1);
            }
            self.between(heap, "", start, left, [""; 2])
        }
    }

    /// # Safety
    /// `start` must point at `length` bytes of padded UTF-8.
    #[inline(always)]
    unsafe fn between(
        &mut self,
        heap: &Heap,
        before: &str,
        start: *const u8,
        length: usize,
        after: [&str; 2],
    ) -> Result<(), Fault> {
        self.reserve(heap, before.len() + length + after[0].len() + after[1].len())?;
        // SAFETY: the room was just reserved, and is padded.
        unsafe {
            let cursor = put(self.cursor, before);
            copy_padded(start, cursor, length);
            self.cursor = put(put(cursor.add(length), after[0]), after[1]);
        }
        Ok(())
    }
}

/// # Safety
/// `start` must point at `length` bytes and padding.
#[inline(always)]
unsafe fn first_to_escape(start: *const u8, length: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { first_of(start, length, *b"\"\\", 0x20) }
}

/// `text` as the writer spells it.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Heap {
    /// Appends the compact JSON text of `value`.
    pub fn write_json<'a>(&'a self, value: Value<'a>, out: &mut TextBuilder) -> Result<(), Fault> {
        // SAFETY: the writer appends whole `str`s.
        let (mut writer, bytes) = (Writer::detached(), unsafe { out.with_room(PADDING).as_mut_vec() });
        writer.attach(bytes, self.limits.memory_bytes);
        let result = writer.value(self, value);
        writer.detach(bytes);
        result
    }
}
