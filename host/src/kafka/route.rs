//! Turns the value of one Kafka record into the values to send, each with its destination.

use std::io::Cursor;
use std::ops::Range;

use remold::Runner;

use super::reason::Reason;
use crate::input::{self, Batch, Cause, Flaw, Format, OnError, Reader};
use crate::spec::Program;

/// What happens to the records of one topic.
pub struct Route {
    pub topic: String,
    runner: Runner,
    /// For each of the program's outputs.
    destinations: Vec<usize>,
    /// None if each value is one plain JSON document.
    files: Option<Files>,
}

/// Reads each value as `remold run` reads a file.
struct Files {
    options: input::Options,
    record_limit: usize,
    /// Kept when values have no header, so that the layout is worked out only once.
    reader: Option<Reader>,
    batch: Batch,
}

/// The results of one record. Reused, so that it seldom allocates.
#[derive(Default)]
pub struct Results {
    lines: Vec<u8>,
    /// Each destination, with the range of its value. A tombstone has none.
    values: Vec<(usize, Option<(usize, usize)>)>,
}

impl Results {
    pub fn get(&self, position: usize) -> Option<(usize, Option<&[u8]>)> {
        let (destination, range) = *self.values.get(position)?;
        Some((destination, range.map(|(start, end)| &self.lines[start..end])))
    }

    fn add(
        &mut self,
        runner: &mut Runner,
        destinations: &[usize],
        (buffer, record): (&[u8], Range<usize>),
    ) -> Result<(), Cause> {
        let first = self.lines.len();
        runner.load(buffer, record)?.run(&mut self.lines)?;
        let (mut start, mut outputs) = (first, runner.outputs().iter());
        for end in memchr::memchr_iter(b'\n', &self.lines[first..]).map(|end| first + end) {
            let output = outputs.next().map_or(0, |output| *output as usize);
            self.values.push((destinations[output], Some((start, end))));
            start = end + 1;
        }
        Ok(())
    }
}

impl Route {
    pub fn new(topic: String, program: &Program, options: input::Options, destinations: Vec<usize>) -> Self {
        let is_plain = format(&options) == Format::Json && !options.split && options.encoding.is_none();
        let record_limit = program.limits.record_bytes;
        let files =
            (!is_plain).then(|| Files { options, record_limit, reader: None, batch: Batch::default() });
        Self { topic, runner: program.runner(), destinations, files }
    }

    /// On error, nothing in `results` may be sent.
    pub fn run(&mut self, value: Option<&[u8]>, results: &mut Results) -> Result<(), Reason> {
        let Self { runner, destinations, files, .. } = self;
        results.lines.clear();
        results.values.clear();
        let Some(value) = value else {
            results.values.extend(destinations.iter().map(|destination| (*destination, None)));
            return Ok(());
        };
        let mut visit = |buffer: &[u8], record| results.add(runner, destinations, (buffer, record));
        match files {
            None => visit(value, 0..value.len()).map_err(|cause| Reason::of_cause(&cause)),
            Some(files) => files.read(value, visit),
        }
    }
}

fn format(options: &input::Options) -> Format {
    options.from.unwrap_or(options.implied_format())
}

impl Files {
    fn read(
        &mut self,
        value: &[u8],
        mut visit: impl FnMut(&[u8], Range<usize>) -> Result<(), Cause>,
    ) -> Result<(), Reason> {
        let (options, bytes) = (&self.options, Cursor::new(value.to_vec()));
        let mut reader = match self.reader.take() {
            Some(reader) => reader.followed_by(bytes, options),
            None => Reader::of_stream("a record", bytes, options, self.record_limit),
        };
        let (mut accepted, mut rejections) = (0, Vec::new());
        let flawed = |message: String| Reason::of_cause(&Flaw::new(message).into());
        while reader.read(&mut self.batch).map_err(|failure| flawed(failure.plain_text()))? {
            accepted += self.batch.walk(OnError::Stop, &mut rejections, &mut visit).accepted;
            if let Some(rejection) = rejections.pop() {
                return Err(Reason::of_cause(&rejection.cause));
            }
        }
        // Otherwise a row that was taken for a header would vanish.
        if accepted == 0 && !options.split {
            return Err(Reason::plain("the value holds no record, or only a header"));
        }
        let has_only_rows = options.header.is_some() && options.skip_lines.unwrap_or(0) == 0;
        self.reader = (format(options) == Format::Csv && has_only_rows).then_some(reader);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use remold::{Language, Limits, Transform};

    use super::*;

    fn route(options: input::Options) -> impl FnMut(&str) -> Result<Vec<String>, String> {
        let transform = Transform::compile(Language::JmesPath, "abs(to_number(n))").unwrap();
        let program =
            Program { transform, context: None, limits: Limits::default(), table_files: Vec::new() };
        let (mut route, mut results) =
            (Route::new("t".into(), &program, options, vec![0]), Results::default());
        move |value| {
            route.run(Some(value.as_bytes()), &mut results).map_err(|reason| reason.public)?;
            let values = (0..).map_while(|position| results.get(position)?.1);
            Ok(values.map(|value| String::from_utf8_lossy(value).into()).collect())
        }
    }

    #[test]
    fn a_plain_value_is_exactly_one_document() {
        let mut run = route(input::Options::default());
        assert_eq!(run("{\n\"n\": -1\n}\n").unwrap(), ["1"]);
        for value in ["", r#"{"n": 1} {"n": 2}"#] {
            assert!(run(value).unwrap_err().starts_with("malformed JSON"));
        }
    }

    #[test]
    fn delimited_values_share_a_layout_and_survive_a_bad_one() {
        let header = Some(vec!["id".into(), "n".into()]);
        let mut run = route(input::Options { header, delimiter: Some(b'|'), ..Default::default() });
        assert_eq!(run("a|-1").unwrap(), ["1"]);
        assert_eq!(run("\"b|\"|-2\nc|3\n").unwrap(), ["2", "3"]);
        assert!(run("d|\"4").is_err());
        assert_eq!(run("e|5").unwrap(), ["5"]);
    }

    #[test]
    fn a_header_alone_is_an_error_and_an_empty_list_is_not() {
        let mut run = route(input::Options { delimiter: Some(b','), ..Default::default() });
        assert_eq!(run("id,n\na,1").unwrap(), ["1"]);
        assert!(run("a,1").unwrap_err().contains("only a header"));
        let mut run = route(input::Options { split: true, ..Default::default() });
        assert_eq!(run(r#"[{"n": 1}, {"n": 2}]"#).unwrap(), ["1", "2"]);
        assert!(run("[]").unwrap().is_empty());
    }
}
