//! Works out from the flags and the spec which topics are read, by which program, and where its results go.

use std::num::NonZeroUsize;
use std::thread;

use remold::Table;

use super::route::Route;
use super::{Options, failure};
use crate::failure::Failure;
use crate::report::Message;
use crate::spec::Program;
use crate::tables;

const TABLE: &str = "{table}";
const QUALIFIED: &str = "{qualified}";

pub struct Plan {
    /// One for each topic that is read.
    pub routes: Vec<Route>,
    /// The topics that are written. Elsewhere they go by their position here.
    pub destinations: Vec<String>,
    pub dead_letter: Option<usize>,
}

impl Plan {
    pub fn new(options: &Options) -> Result<Self, Failure> {
        let (mut routes, mut destinations) = (Vec::new(), Destinations::default());
        for (topic, program) in load_programs(options)? {
            let positions = destinations.add(options.to_topic.as_deref(), program.transform.tables())?;
            let input = options.input.for_transform(&program.transform)?;
            routes.push(Route::new(topic, &program, input, positions));
        }
        let mut destinations: Vec<String> = destinations.0.into_iter().map(|(topic, _)| topic).collect();
        let dead_letter = options.dead_letter.as_ref().map(|_| destinations.len());
        destinations.extend(options.dead_letter.clone());
        let plan = Self { routes, destinations, dead_letter };
        check_topics(&plan.topics().collect::<Vec<_>>())?;
        Ok(plan)
    }

    /// Those read, then those written.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.routes.iter().map(|route| &route.topic).chain(&self.destinations).map(String::as_str)
    }
}

fn load_programs(options: &Options) -> Result<Vec<(String, Program)>, Failure> {
    let path = options.path.as_deref();
    let declared = options.spec.topics(path)?;
    let load = |topic: Option<&String>| {
        let program = options.spec.clone().with_topic(topic.cloned()).load(path)?;
        tables::load(&program, &[], thread::available_parallelism().map_or(1, NonZeroUsize::get))?;
        Ok::<_, Failure>(program)
    };
    let topics = if options.from_topic.is_empty() { &declared } else { &options.from_topic };
    if declared.len() > 1 {
        return topics.iter().map(|topic| Ok((topic.clone(), load(Some(topic))?))).collect();
    }
    let program = load(declared.first())?;
    if topics.is_empty() {
        return Err(failure("`--from-topic` must name the topic to read"));
    }
    Ok(topics.iter().map(|topic| (topic.clone(), program.clone())).collect())
}

/// Each topic, with the name of the table that it holds.
#[derive(Default)]
struct Destinations(Vec<(String, String)>);

impl Destinations {
    /// Gives the position of the topic of each table, or of the one output of a program that has no tables.
    fn add(&mut self, pattern: Option<&str>, tables: &[Table]) -> Result<Vec<usize>, Failure> {
        if tables.is_empty() {
            let topic = pattern.ok_or_else(|| failure("`--to-topic` must name the topic to write"))?;
            return Ok(vec![self.position(topic.into(), "")?]);
        }
        let pattern = pattern.unwrap_or(TABLE);
        let topic = |table: &Table| pattern.replace(TABLE, &table.short_name).replace(QUALIFIED, &table.name);
        tables.iter().map(|table| self.position(topic(table), &table.name)).collect()
    }

    fn position(&mut self, topic: String, table: &str) -> Result<usize, Failure> {
        match self.0.iter().enumerate().find(|(_, (known, _))| *known == topic) {
            Some((position, (_, owner))) if owner == table => Ok(position),
            Some((_, (_, owner))) => Err(Failure::usage(
                Message::error(format!("the tables `{owner}` and `{table}` would share the topic `{topic}`"))
                    .help(format!("put {TABLE} or {QUALIFIED} in `--to-topic`")),
            )),
            None => {
                self.0.push((topic, table.into()));
                Ok(self.0.len() - 1)
            }
        }
    }
}

fn check_topics(topics: &[&str]) -> Result<(), Failure> {
    // This also keeps out a leading `^`, which librdkafka would take for a pattern that might match an output.
    let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    for (position, topic) in topics.iter().enumerate() {
        let message = if !(1..250).contains(&topic.len()) || !topic.bytes().all(is_legal) {
            Message::error(format!("`{}` cannot be a topic's name", topic.escape_debug()))
                .help("Kafka allows 1 to 249 letters, digits, `.`, `_` and `-`")
        } else if topics[..position].contains(topic) {
            Message::error(format!("the topic `{topic}` is named twice")).help(
                "inputs, outputs and the dead-letter topic must all differ, or records would loop or mix",
            )
        } else {
            continue;
        };
        return Err(Failure::usage(message));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    const LAT: &str = r#"{"version": 2, "transform": {"database": "d", "schema": "s", "topics": {
        "buses": {"tables": {"stops": {"columns": {"id": "id"}}, "fares": {"columns": {"id": "id"}}}},
        "trams": {"tables": {"stops": {"columns": {"id": "id"}}}}}}}"#;

    fn topics(language: &str, spec: &str, flags: &str) -> String {
        let fixed = ["kafka", "--brokers", "b", "--group", "g", "--lang", language, "-e", spec];
        let command = Options::augment_args(Command::new("kafka"));
        let found = command.get_matches_from(fixed.into_iter().chain(flags.split_whitespace()));
        match Plan::new(&Options::from_arg_matches(&found).unwrap()) {
            Ok(plan) => plan.topics().collect::<Vec<_>>().join(" "),
            Err(failure) => failure.plain_text(),
        }
    }

    #[test]
    fn each_table_has_a_topic() {
        assert_eq!(topics("lat", LAT, ""), "buses trams stops fares");
        assert_eq!(topics("lat", LAT, "--from-topic trams --to-topic x.{qualified}"), "trams x.d.s.stops");
        assert_eq!(topics("lat", LAT, "--topic trams --from-topic a,b --to-topic c"), "a b c");
        assert!(topics("lat", LAT, "--to-topic all").contains("would share the topic `all`"));
        assert!(topics("lat", LAT, "--from-topic boats").contains("has no topic `boats`"));
    }

    #[test]
    fn loops_and_patterns_are_refused() {
        for (flags, expected) in [
            ("--from-topic a --to-topic a", "`a` is named twice"),
            ("--from-topic a --to-topic b --dead-letter a", "`a` is named twice"),
            ("--from-topic a --to-topic b --dead-letter b", "`b` is named twice"),
            ("--from-topic ^.* --to-topic b", "cannot be a topic's name"),
            ("--from-topic a", "`--to-topic` must"),
            ("--to-topic a", "`--from-topic` must"),
        ] {
            assert!(topics("jmespath", "id", flags).contains(expected), "{flags}");
        }
    }
}
