//! Running on the application's own trees, such as a `serde_json::Value` or Python's objects, without JSON text.
//!
//! Only the parts that the program can read are converted. A string or container that reaches a result unchanged
//! is handed back as the node that it came from, so what is under it need never be visited.

mod json;
mod read;
mod wanted;
mod write;

use std::borrow::Cow;
use std::{fmt, mem};

pub(super) use json::{Spares, Values};
pub(super) use wanted::Wanted;

use remold_runtime::{Fault, Heap, Value, memory};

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

/// How to read the nodes of a kind of tree. See [`Runner::run_tree`].
pub trait Tree {
    /// A handle on a node of the input.
    type Node;
    /// Why a node cannot be read or made.
    type Error;

    /// An object with up to so many members is gone through once, rather than asked for each name. Its keys must be
    /// distinct.
    const FEW_MEMBERS: usize = 0;
    /// Deep in a tree, remold runs on a stack of its own. Unless this is set, it goes back to the caller's for each call.
    const RUNS_ON_ANY_STACK: bool = false;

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

    /// The memory that a node of the input takes in a result, if it is copied there. Asked when a node is used more
    /// than once.
    fn original_bytes(&self, _node: &Self::Node) -> usize {
        0
    }
}

/// How to make the nodes of a result.
pub trait MakeTree: Tree {
    /// A node of a result.
    type Output;

    /// A node of the input that is a string, an array, an object or a [`View::Number`], as part of a result.
    fn original(&self, node: &Self::Node) -> Result<Self::Output, Self::Error>;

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

/// The state of one record's conversion.
pub(super) struct Conversion<'t, T: Tree> {
    tree: &'t T,
    origins: Vec<Origin<T::Node>>,
    /// The size of the results so far.
    bytes: usize,
    /// Kept here, so that the recursions pass only small values. Once it is set, they wind down.
    error: Option<Box<TreeError<T::Error>>>,
}

/// The node that a value was made from.
struct Origin<N> {
    words: [u64; 2],
    node: N,
    is_used: bool,
}

/// What a runner keeps once it has run on a tree.
pub(super) struct Delivering {
    pub program: Program,
    /// Empty: its memory serves any tree whose handles are pointers.
    origins: Vec<Origin<usize>>,
}

impl Runner {
    /// Transforms the tree under `root`, and hands each document to `take`. If making one fails, those before it
    /// have been handed over. The first call compiles a second form of the program.
    pub fn run_tree<T: MakeTree<Node: Clone>>(
        &mut self,
        tree: &T,
        root: T::Node,
        mut take: impl FnMut(T::Output),
    ) -> Result<(), TreeError<T::Error>> {
        let mut made = Vec::with_capacity(16);
        let converted = self.convert_tree(tree, root, |conversion, heap, document| {
            conversion.write(heap, document, &mut made)?;
            made.pop().map(&mut take)
        });
        converted.map_err(|error| *error)
    }

    #[inline]
    pub(super) fn convert_tree<'t, T: Tree<Node: Clone>>(
        &mut self,
        tree: &'t T,
        root: T::Node,
        mut write: impl for<'a> FnMut(&mut Conversion<'t, T>, &'a Heap, Value<'a>) -> Option<()>,
    ) -> Result<(), Box<TreeError<T::Error>>> {
        const KEPT_ORIGINS: usize = 1 << 16;
        let Self { machine, program, delivering, context, .. } = self;
        let convert = || {
            let Delivering { program, origins } = delivering.get_or_insert_with(|| Delivering {
                program: Program::new(program.transform.delivering()),
                origins: Vec::new(),
            });
            let mut conversion =
                Conversion { tree, origins: emptied(mem::take(origins)), bytes: 0, error: None };
            let outcome = program.run(context.as_ref(), |attempt| {
                let wanted = attempt.compiled.wanted(attempt.is_general);
                machine.run_on_value(
                    context.as_ref().map(Context::document),
                    &wanted.keys,
                    &mut conversion,
                    |conversion, heap, keys| conversion.read_root(heap, wanted, keys, root.clone()),
                    |state| attempt.run(state),
                    #[inline(always)]
                    |conversion, heap, document| write(conversion, heap, document),
                )
            });
            if conversion.origins.capacity() <= KEPT_ORIGINS {
                *origins = emptied(conversion.origins);
            }
            outcome.map_err(TreeError::Run)?;
            conversion.error.map_or(Ok(()), Err)
        };
        memory::catch(convert).unwrap_or_else(|_| Err(TreeError::Limit(memory::REFUSED.into()).into()))
    }
}

/// An empty vector, which collects into the same memory if the two types are laid out alike.
#[inline]
fn emptied<A, B>(items: Vec<A>) -> Vec<B> {
    items.into_iter().filter_map(|_| None).collect()
}

/// Most names are so short that a call would cost more than comparing them.
#[inline(always)]
fn same_name(left: &str, right: &str) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }
    let (left, right) = (left.as_bytes(), right.as_bytes());
    left.len() == right.len()
        && match left.len() {
            2..4 => same_ends::<2>(left, right),
            4..8 => same_ends::<4>(left, right),
            8..=16 => same_ends::<8>(left, right),
            _ => left == right,
        }
}

impl<T: Tree> Conversion<'_, T> {
    #[cold]
    fn fail(&mut self, error: TreeError<T::Error>) {
        self.error.get_or_insert(error.into());
    }

    /// Runs the tree's own code.
    #[inline(always)]
    fn call<V>(heap: &Heap, method: impl FnOnce() -> V) -> V {
        if T::RUNS_ON_ANY_STACK { method() } else { heap.call_back(method) }
    }

    #[inline(always)]
    fn level(&mut self, heap: &Heap, inside: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let result = heap.descend(|| Ok(inside(self)));
        self.within_limits(result)?
    }

    #[inline]
    fn within_limits<V>(&mut self, result: Result<V, Fault>) -> Option<V> {
        result.map_err(|fault| self.exceed(fault)).ok()
    }

    #[cold]
    fn exceed(&mut self, fault: Fault) {
        self.fail(TreeError::Limit(fault.message().to_owned()));
    }
}
