//! Finds a container that can be forwarded, and what to forward it to.

use foldhash::HashSet;

use super::chain::{Chain, Frequency, is_test};
use super::graph::{Graph, Use, key_of};
use super::needs::Needs;
use crate::ir::{Constant, Id, Instruction, Kinds, Name, Op, Program, Region};

/// A reader is copied for each write, if all the copies have at most this many ops.
const COPIED_SIZE: usize = 200;

pub struct Plan {
    /// The key of the loop that fills the container, and the position at which it carries it.
    pub filler: (Id, usize),
    /// The values that stand for the container.
    pub links: HashSet<Id>,
    pub reader: Reader,
}

pub enum Reader {
    /// The array is only tested and counted.
    Nobody,
    Loop {
        each: Instruction,
        prints: bool,
    },
    /// The printer, for an array.
    Elements,
    /// The printer, for an object.
    Members {
        /// Those that the object starts with.
        first: Vec<(Name, Id)>,
        /// What a computed key is made from, with the values of that which would give one of the constant keys.
        clashes: Option<(Id, Vec<Name>)>,
    },
}

impl Plan {
    /// Loops are joined first, so that printing is the last stage. Texts are made from the outside in.
    pub fn first_in(program: &Program) -> Option<Self> {
        let graph = &Graph::of(program);
        let chains = graph
            .loops
            .iter()
            .flat_map(|each| (0..each.results.len()).filter_map(|at| Chain::of(graph, each, at)));
        let chains: Vec<_> = chains.collect();
        let to_loops = || chains.iter().filter_map(|chain| Self::to_loop(graph, chain));
        to_loops().find(|plan| !plan.prints()).or_else(|| to_loops().next()).or_else(|| {
            let needs = (!chains.is_empty()).then(|| Needs::of(program))?;
            let printed = chains.iter().filter(|chain| needs.is_only_printed(chain.result()));
            printed.filter_map(|chain| Self::to_printer(graph, chain)).next()
        })
    }

    pub fn prints(&self) -> bool {
        !matches!(self.reader, Reader::Nobody | Reader::Loop { prints: false, .. })
    }

    fn new(chain: &Chain<'_>, links: HashSet<Id>, reader: Reader) -> Option<Self> {
        let plan = Self { filler: (key_of(chain.each), chain.position), links, reader };
        (!plan.prints() || !prints(&chain.each.regions[0])).then_some(plan)
    }

    fn to_loop(graph: &Graph<'_>, chain: &Chain<'_>) -> Option<Self> {
        if chain.initial() != Id::ABSENT || !fills_array(graph, chain) {
            return None;
        }
        let (mut links, mut left, mut reader, mut joined) =
            (chain.links.clone(), vec![chain.result()], None, Vec::new());
        while let Some(link) = left.pop() {
            for usage in graph.uses(link) {
                let next = match *usage {
                    Use::Argument(user, _) if is_test(&user.op) => continue,
                    Use::Argument(user, 0) if user.op == Op::ForEach && reader.replace(user).is_none() => {
                        continue;
                    }
                    Use::Argument(user, _) if matches!(user.op, Op::Seal(_)) => user.results[0],
                    Use::Yield(user, position) if user.op != Op::ForEach => {
                        joined.extend(user.regions.iter().map(|region| region.yields[position]));
                        user.results[position]
                    }
                    _ => return None,
                };
                left.extend(links.insert(next).then_some(next));
            }
        }
        if !joined.iter().all(|id| *id == Id::ABSENT || links.contains(id)) {
            return None;
        }
        let Some(each) = reader else { return Self::new(chain, links, Reader::Nobody) };
        let fits = graph.depth(each) == graph.depth(chain.each)
            && (chain.writes.len() == 1 || chain.writes.len() * each.regions[0].size() <= COPIED_SIZE)
            && can_run_anywhere(graph, each);
        fits.then(|| {
            Self::new(chain, links, Reader::Loop { each: each.clone(), prints: prints(&each.regions[0]) })
        })?
    }

    fn to_printer(graph: &Graph<'_>, chain: &Chain<'_>) -> Option<Self> {
        let initial = graph.program.values.constant(chain.initial());
        let starts_as = |empty| initial.is_some_and(|initial| [Constant::Absent, empty].contains(initial));
        let reader = if fills_array(graph, chain) {
            starts_as(Constant::empty_array()).then_some(Reader::Elements)?
        } else if starts_as(Constant::empty_object()) {
            members(graph, chain, Vec::new())?
        } else {
            let object = graph.definition(chain.initial())?;
            let Op::Object { names, .. } = &object.op else { return None };
            // Those members go uncounted.
            let mut uses = chain.links.iter().flat_map(|link| graph.uses(*link));
            if graph.uses(chain.initial()).len() > 1
                || uses.any(|usage| matches!(usage, Use::Argument(user, _) if user.op == Op::Count))
            {
                return None;
            }
            members(graph, chain, names.iter().cloned().zip(object.arguments.clone()).collect())?
        };
        Self::new(chain, chain.links.clone(), reader)
    }
}

/// Indexes that are not constant are expected to rise, and that is guarded.
fn fills_array(graph: &Graph<'_>, chain: &Chain<'_>) -> bool {
    let values = &graph.program.values;
    let is_index =
        |id| values.constant(id).is_none() && values.kinds(id).within(Kinds::INDEX | Kinds::ABSENT);
    chain.writes.iter().all(|write| write.segment == Id::APPEND || is_index(write.segment))
}

/// The reader for an object, if its keys are sure to differ, or one guard can tell.
fn members(graph: &Graph<'_>, chain: &Chain<'_>, first: Vec<(Name, Id)>) -> Option<Reader> {
    let (mut names, mut computed): (Vec<_>, _) = (first.iter().map(|(name, _)| name.clone()).collect(), None);
    for write in &chain.writes {
        match graph.program.values.constant(write.segment).and_then(Constant::as_str) {
            Some(name) if write.frequency == Frequency::Once && !names.contains(name) => {
                names.push(name.clone())
            }
            None if write.frequency != Frequency::Any && computed.is_none() => {
                computed = Some((chain.affixes(graph, write.segment)?, &write.excluded));
            }
            _ => return None,
        }
    }
    let clashes = computed.map(|((prefix, key, suffix), excluded)| {
        let stem = |name: &Name| Some(name.strip_prefix(&*prefix)?.strip_suffix(&*suffix)?.into());
        (key, names.iter().filter_map(stem).filter(|stem| !excluded.contains(stem)).collect())
    });
    Some(Reader::Members { first, clashes })
}

/// Whether a loop cannot fail, and takes only its source and constants from outside. The kinds of any other value
/// could rest on the branches around the loop.
fn can_run_anywhere(graph: &Graph<'_>, each: &Instruction) -> bool {
    let (values, body) = (&graph.program.values, &each.regions[0]);
    body.all(|it| it.is_pure(values) || it.op.prints() || it.op.is_speculative())
        && each.arguments[1..].iter().chain(&body.free_values()).all(|id| values.constant(*id).is_some())
}

/// Whether it prints outside the texts that it opens itself.
fn prints(region: &Region) -> bool {
    let mut open_texts = 0;
    region.body.iter().any(|instruction| {
        match instruction.op {
            Op::OpenText => open_texts += 1,
            Op::CloseText(_) => open_texts -= 1,
            _ => {
                return open_texts == 0
                    && (instruction.op.prints() || instruction.regions.iter().any(prints));
            }
        }
        false
    })
}
