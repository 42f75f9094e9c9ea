//! Running on a tree of the application's own.

use std::cell::RefCell;

use remold::{Compiler, Language, Limits, MakeTree, Name, Spec, Tree, TreeError, ValueError, View};
use serde_json::{Value, json};

use super::runner;

/// Notes the nodes that are looked at, and shows one that is handed back as its path.
#[derive(Default)]
struct Watched<'v>(RefCell<Vec<String>>, std::marker::PhantomData<&'v Value>);

impl<'v> Tree for Watched<'v> {
    type Node = (String, &'v Value);
    type Error = &'static str;

    fn view<'n>(&self, (path, value): &'n Self::Node) -> Result<View<'n>, Self::Error> {
        self.0.borrow_mut().push(path.clone());
        Ok(match value {
            Value::Array(elements) => View::Array(elements.len()),
            Value::Object(members) => View::Object(members.len()),
            Value::String(text) => View::String(text.into()),
            other => View::Integer(other.as_i64().ok_or("unreadable")?),
        })
    }

    fn elements(&self, (path, array): &Self::Node) -> impl Iterator<Item = Result<Self::Node, Self::Error>> {
        array
            .as_array()
            .unwrap()
            .iter()
            .enumerate()
            .map(move |(at, element)| Ok((format!("{path}/{at}"), element)))
    }

    fn members(
        &self,
        (path, object): &Self::Node,
    ) -> impl Iterator<Item = Result<(impl AsRef<str>, Self::Node), Self::Error>> {
        object
            .as_object()
            .unwrap()
            .iter()
            .map(move |(key, member)| Ok((key, (format!("{path}/{key}"), member))))
    }

    fn member(&self, (path, object): &Self::Node, name: Name<'_>) -> Result<Option<Self::Node>, Self::Error> {
        Ok(object.get(name.text).map(|member| (format!("{path}/{}", name.text), member)))
    }
}

impl MakeTree for Watched<'_> {
    type Output = String;

    fn original(&self, (path, _): &Self::Node) -> Result<String, Self::Error> {
        Ok(path.clone())
    }

    fn scalar(&self, scalar: View<'_>) -> Result<String, Self::Error> {
        Ok(format!("{scalar:?}"))
    }

    fn array(&self, elements: impl ExactSizeIterator<Item = String>) -> Result<String, Self::Error> {
        Ok(format!("[{}]", elements.collect::<Vec<_>>().join(" ")))
    }

    fn object<'k>(
        &self,
        members: impl ExactSizeIterator<Item = (&'k str, String)>,
    ) -> Result<String, Self::Error> {
        Ok(format!(
            "{{{}}}",
            members.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
        ))
    }
}

/// The result, and the nodes below the root that were read for it.
fn watch(language: Language, spec: &str) -> Result<[String; 2], TreeError<&'static str>> {
    let record = json!({"a": {"b": [1], "c": 2}, "list": [{"x": 1, "y": [2]}, {"y": [3.5]}], "z": "far"});
    let (tree, mut result) = (Watched::default(), String::new());
    runner(language, spec).run_tree(&tree, (String::new(), &record), |document| result = document)?;
    Ok([result, tree.0.take()[1..].join(" ")])
}

#[test]
fn only_what_can_be_read_is_visited() {
    let shift = r#"[{"operation": "shift", "spec": {"a": {"c": "n.m"}, "list": {"*": {"y": "n.all[]"}}}}]"#;
    for (language, spec, result, visited) in [
        (Language::JmesPath, "a.b", "/a/b", "/a /a/b"),
        (Language::JmesPath, "list[0].y", "/list/0/y", "/list /list/0 /list/0/y"),
        (Language::JmesPath, "list || z", "/list", "/list /list/0 /z"),
        (Language::JmesPath, "list[?x == `1`]", "[/list/0]", "/list /list/0 /list/0/x /list/1"),
        (Language::JmesPath, "length(list)", "Integer(2)", "/list /list/0 /list/1"),
        (Language::JmesPath, "[[a]][].c", "[Integer(2)]", "/a /a/c"),
        (Language::Jslt, r#"{"n": .a.c, "z": .z}"#, "{n=Integer(2) z=/z}", "/a /a/c /z"),
        (Language::Jolt, r#"{"operation": "remove", "spec": {"list": ""}}"#, "{a=/a z=/z}", "/a /list /z"),
        (
            Language::Jolt,
            shift,
            "{n={m=Integer(2) all=[/list/0/y /list/1/y]}}",
            "/a /a/c /list /list/0 /list/0/y /list/1 /list/1/y",
        ),
    ] {
        assert_eq!(watch(language, spec).unwrap(), [result, visited], "{spec}");
    }
}

#[test]
fn an_unreadable_node_is_named() {
    let error = watch(Language::JmesPath, "to_string(list)").unwrap_err();
    assert_eq!(error.to_string(), "at @.list[1].y[0]: unreadable");
}

#[test]
fn an_error_quotes_the_whole_of_a_value() {
    let error = watch(Language::JmesPath, "merge(a, a.b)").unwrap_err();
    assert!(error.to_string().contains("but found [1]"), "{error}");
}

#[test]
fn copies_of_a_node_count_against_the_memory_limit() {
    let mut limits = Limits::default();
    limits.memory_bytes = 1 << 20;
    let doubling = Spec::new(Language::JmesPath, &["[@, @]"; 8].join(" | "));
    let mut runner = Compiler::new().limits(limits).compile(&[doubling]).unwrap().runner();
    assert!(matches!(runner.run_value(&json!(["x".repeat(10_000)])), Err(ValueError::Limit(_))));
    assert!(runner.run_value(&json!(["x"])).is_ok());
}
