//! Running on the application's own trees, such as a `serde_json::Value` or Python's objects, without JSON text.
//!
//! Only the parts that the program can read are converted. A string or container that reaches a result unchanged
//! is handed back as the node that it came from, so what is under it need never be visited.

mod read;
mod wanted;
mod write;

use std::borrow::Cow;
use std::fmt;

pub(super) use wanted::Wanted;

use remold_runtime::memory;

use super::runner::Program;
use crate::{Context, Error, Runner};

/// A node, one level deep.
#[derive(Clone, Debug, PartialEq)]
pub enum View<'a> {
    /// JSON's null.
    Null,
    /// True or false.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// A number with a fraction, be it zero. JSON has no infinity or NaN, so they read as null.
    Float(f64),
    /// A number that fits neither, in JSON's grammar.
    Number(Cow<'a, str>),
    /// Text.
    String(Cow<'a, str>),
    /// An array of this length.
    Array(usize),
    /// An object with this many members.
    Object(usize),
}

/// A member's name that a spec mentions.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// The name.
    pub text: &'a str,
    /// A small number, under which a [`Tree`] may keep its own form of the name. Compare the text before reusing
    /// that form: each compiled program numbers its names afresh, and a transform has several.
    pub number: usize,
}

/// How to read and make the nodes of a kind of tree. See [`Runner::run_tree`].
pub trait Tree {
    /// A handle on a node of the input.
    type Node;
    /// A node of a result.
    type Output;
    /// Why a node cannot be read or made.
    type Error;

    /// What the node is.
    fn view<'n>(&self, node: &'n Self::Node) -> Result<View<'n>, Self::Error>;

    /// The elements of a node that is an array.
    fn elements(&self, array: &Self::Node) -> impl Iterator<Item = Result<Self::Node, Self::Error>>;

    /// The members of a node that is an object.
    fn members(
        &self,
        object: &Self::Node,
    ) -> impl Iterator<Item = Result<(impl AsRef<str>, Self::Node), Self::Error>>;

    /// One member of a node that is an object.
    fn member(&self, object: &Self::Node, name: Name<'_>) -> Result<Option<Self::Node>, Self::Error>;

    /// A node of the input that is a string, an array, an object or a [`View::Number`], as part of a result.
    fn original(&self, node: &Self::Node) -> Result<Self::Output, Self::Error>;

    /// The memory that [`original`](Self::original) takes, if it copies. Asked when a node is used more than once.
    fn original_bytes(&self, _node: &Self::Node) -> usize {
        0
    }

    /// Makes anything but an array or an object.
    fn scalar(&self, scalar: View<'_>) -> Result<Self::Output, Self::Error>;

    /// Makes an array.
    fn array(
        &self,
        elements: impl ExactSizeIterator<Item = Self::Output>,
    ) -> Result<Self::Output, Self::Error>;

    /// Makes an object. The keys are distinct.
    fn object<'k>(
        &self,
        members: impl ExactSizeIterator<Item = (&'k str, Self::Output)>,
    ) -> Result<Self::Output, Self::Error>;
}

/// Why a tree gave no result.
#[derive(Debug)]
pub enum TreeError<E> {
    /// A node of the input cannot be read.
    Input {
        /// The way to the node, such as `.lines[2].price`.
        path: String,
        /// The tree's own reason.
        error: E,
    },
    /// The transform refused the input.
    Run(Error),
    /// The input or a result is past the limit that this message names. A tree that contains itself is too deep.
    Limit(String),
    /// A node of a result cannot be made.
    Output(E),
}

impl<E: fmt::Display> fmt::Display for TreeError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input { path, error } => write!(f, "at @{path}: {error}"),
            Self::Run(error) => error.fmt(f),
            Self::Limit(message) => f.write_str(message),
            Self::Output(error) => error.fmt(f),
        }
    }
}

impl<E: std::error::Error> std::error::Error for TreeError<E> {}

/// The state of one attempt at a record.
struct Conversion<'t, T: Tree> {
    tree: &'t T,
    origins: Vec<Origin<T::Node>>,
    made: Vec<T::Output>,
    /// The size of the results so far.
    bytes: usize,
    /// Kept here, so that the recursions pass only small values. Once it is set, they wind down.
    error: Option<TreeError<T::Error>>,
}

/// The node that a value was made from.
struct Origin<N> {
    words: [u64; 2],
    node: N,
    is_used: bool,
}

impl Runner {
    /// Transforms the tree under `root`, and hands each document to `take`. If making one fails, those before it
    /// have been handed over. The first call compiles a second form of the program.
    pub fn run_tree<T: Tree<Node: Clone>>(
        &mut self,
        tree: &T,
        root: T::Node,
        take: impl FnMut(T::Output),
    ) -> Result<(), TreeError<T::Error>> {
        memory::catch(|| self.convert_tree(tree, root, take))
            .unwrap_or_else(|_| Err(TreeError::Limit(memory::REFUSED.into())))
    }

    fn convert_tree<T: Tree<Node: Clone>>(
        &mut self,
        tree: &T,
        root: T::Node,
        mut take: impl FnMut(T::Output),
    ) -> Result<(), TreeError<T::Error>> {
        let Self { machine, program, delivering, context, .. } = self;
        let program =
            delivering.get_or_insert_with(|| Program::new(program.transform.0.delivering().clone()));
        let outcome = program.run(context.as_ref(), |attempt| {
            let wanted = attempt.compiled.wanted(attempt.is_general);
            machine.run_on_value(
                context.as_ref().map(Context::document),
                &wanted.names,
                &mut Conversion {
                    tree,
                    origins: Vec::with_capacity(16),
                    made: Vec::new(),
                    bytes: 0,
                    error: None,
                },
                |conversion, heap, names| {
                    conversion
                        .read_root(heap, names, root.clone(), &wanted.demand)
                        .ok_or_else(|| conversion.error.take())
                },
                |state| attempt.run(state),
                |conversion, heap, documents| {
                    documents
                        .iter()
                        .map_while(|(document, _)| conversion.write_root(heap, *document))
                        .for_each(&mut take);
                    conversion.error.take()
                },
            )
        });
        outcome.map_err(TreeError::Run)?.map_or(Ok(()), Err)
    }
}

impl<T: Tree> Conversion<'_, T> {
    #[cold]
    fn fail<V>(&mut self, error: TreeError<T::Error>) -> Option<V> {
        self.error.get_or_insert(error);
        None
    }

    #[inline]
    fn within_limits<V>(&mut self, result: Result<V, remold_runtime::Fault>) -> Option<V> {
        result.map_or_else(|fault| self.fail(TreeError::Limit(fault.message().to_owned())), Some)
    }
}
