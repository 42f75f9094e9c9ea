//! Builds the context object from files and the environment. No message shows a value, since any may be secret.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use remold::{Context, Limits};

use crate::failure::{Failure, Status};
use crate::input::{Flaw, Format, Input, Options, Reader};
use crate::json;
use crate::report::Message;

/// `--context-env PATH=VARIABLE`
#[derive(Clone, Debug)]
pub struct Variable {
    path: Vec<String>,
    name: String,
}

impl Variable {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (path, name) = text.split_once('=').unwrap_or_default();
        let path: Vec<String> = path.split('.').map(String::from).collect();
        if name.is_empty() || path.iter().any(String::is_empty) {
            return Err("expected PATH=VARIABLE, as in account.token=API_TOKEN");
        }
        Ok(Self { path, name: name.into() })
    }

    fn to_object(&self) -> Result<Vec<u8>, Failure> {
        let value = std::env::var(&self.name).map_err(|_| {
            Failure::usage(Message::error(format!(
                "the environment variable {} is not set, or not UTF-8",
                self.name
            )))
        })?;
        let mut object = Vec::new();
        for key in &self.path {
            object.push(b'{');
            json::write_string(key, &mut object);
            object.push(b':');
        }
        json::write_string(&value, &mut object);
        object.resize(object.len() + self.path.len(), b'}');
        Ok(object)
    }
}

pub fn load(files: &[PathBuf], variables: &[Variable]) -> Result<Option<Context>, Failure> {
    read(files, variables)?.as_deref().map(parse).transpose()
}

/// Later files override earlier ones, and variables override files, member by member at any depth.
pub fn read(files: &[PathBuf], variables: &[Variable]) -> Result<Option<Vec<u8>>, Failure> {
    let objects = files.iter().map(|file| read_object(file)).chain(variables.iter().map(Variable::to_object));
    objects.reduce(|earlier, later| Ok(merge(&earlier?, &later?))).transpose()
}

pub fn parse(object: &[u8]) -> Result<Context, Failure> {
    Context::from_json(object)
        .map_err(|error| Failure::usage(Message::error(format!("the context is unusable: {error}"))))
}

/// The file's one object, compact.
fn read_object(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut identity = json::compactor();
    let options = Options { from: Some(Format::Jsonc), ..Options::default() };
    let mut object = Vec::new();
    let read = Reader::open(&Input::new(path)?, &options, Limits::default().record_bytes)?.for_each(
        |buffer, record| {
            let is_first_object = object.is_empty() && buffer[record.start] == b'{';
            identity.load(buffer, record)?.run(&mut object)?;
            if is_first_object {
                Ok(())
            } else {
                Err(Flaw::new("a context file must hold one JSON object").into())
            }
        },
    );
    read.map_err(|failure| failure.with_status(Status::Usage))?;
    if object.pop().is_none() {
        return Err(Failure::usage(
            Message::error("a context file must hold one JSON object").at(path.display()),
        ));
    }
    Ok(object)
}

/// Both are compact JSON.
pub fn merge(earlier: &[u8], later: &[u8]) -> Vec<u8> {
    if !(earlier.starts_with(b"{") && later.starts_with(b"{")) {
        return later.into();
    }
    // Each key with its last value on either side.
    let (mut members, mut positions) = (Vec::<(&[u8], [Option<&[u8]>; 2])>::new(), HashMap::new());
    for (side, object) in [earlier, later].into_iter().enumerate() {
        for (key, value) in json::members(object) {
            let mut name = Vec::new();
            json::unescape(&object[key.clone()], &mut name);
            let position = *positions.entry(name).or_insert_with(|| {
                members.push((&object[key], [None; 2]));
                members.len() - 1
            });
            members[position].1[side] = Some(&object[value]);
        }
    }
    let merged = |(key, [earlier, later]): (&[u8], [Option<&[u8]>; 2])| {
        let earlier = earlier.unwrap_or_default();
        [key, b":", &later.map_or_else(|| earlier.into(), |later| merge(earlier, later))].concat()
    };
    [b"{", &members.into_iter().map(merged).collect::<Vec<_>>().join(&b',')[..], b"}"].concat()
}

#[test]
fn a_repeated_name_has_its_last_value() {
    let merged = merge(br#"{"a":{"x":1},"b":{"c":2}}"#, br#"{"a":{"y":1},"a":{"z":1}}"#);
    assert_eq!(merged, br#"{"a":{"x":1,"z":1},"b":{"c":2}}"#);
}
