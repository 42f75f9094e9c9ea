//! Keeps credentials out of run-time errors.
//!
//! The context's `account` member is secret, whichever language reads it, and so is all that is computed from it or
//! chosen by it. A fault can quote only the arguments of the op that raised it. So a fault's words are shown only if
//! no secret can reach any op at its place; the place itself is always shown.
//!
//! The answer may hide too much but never too little. Compiling never sees the context, so warnings and listings
//! cannot hold a secret.

use foldhash::HashSet;
pub(crate) use remold_runtime::SECRET_SCOPE;

use crate::diagnostic::Span;
use crate::ir::{Id, Instruction, Kinds, Op, Program, Region};

/// The places whose ops no secret can reach.
pub(crate) fn public_places(program: &Program) -> HashSet<Span> {
    let (is_secret, places) = secret_nodes(program);
    let mut public: HashSet<_> = places.iter().map(|(span, _)| *span).collect();
    for (span, _) in places.iter().filter(|(_, node)| is_secret[*node]) {
        public.remove(span);
    }
    public
}

/// Visits the main function's instructions that take a secret, or are in a branch or loop that one controls.
pub(crate) fn visit_secret(program: &Program, mut visit: impl FnMut(&Instruction)) {
    fn search(region: &Region, is_secret: &[bool], visit: &mut impl FnMut(&Instruction)) {
        for instruction in &region.body {
            let mut secrets = instruction.arguments.iter().map(|id| is_secret[id.index()]);
            let is_controlled = secrets.next() == Some(true);
            if is_controlled || secrets.any(|is_secret| is_secret) {
                visit(instruction);
            }
            for inner in &instruction.regions {
                if is_controlled { inner.visit(visit) } else { search(inner, is_secret, visit) }
            }
        }
    }
    search(&program.functions[0], &secret_nodes(program).0, &mut visit);
}

/// Whether a secret reaches each node, and the place and node of each instruction.
fn secret_nodes(program: &Program) -> (Vec<bool>, Vec<(Span, usize)>) {
    // The nodes are the values, then the functions, then the instructions.
    let function_node = |function: usize| program.values.count() + function;
    let mut flow = Flow { program, successors: vec![Vec::new(); function_node(program.functions.len())] };
    for (function, region) in program.functions.iter().enumerate() {
        flow.connect(&region.yields, function_node(function), &region.parameters);
    }
    let mut places = Vec::new();
    program.visit(|instruction| {
        let node = flow.add(instruction);
        if let Op::Invoke(function) = instruction.op {
            flow.successors[node].push(function_node(function.0));
            flow.successors[function_node(function.0)].push(node);
        }
        places.push((instruction.span, node));
    });
    (flow.reached_from(Id::CONTEXT.index()), places)
}

struct Flow<'a> {
    program: &'a Program,
    successors: Vec<Vec<usize>>,
}

impl Flow<'_> {
    fn add(&mut self, Instruction { op, arguments, results, regions, .. }: &Instruction) -> usize {
        let node = self.successors.len();
        self.successors.push(Vec::new());
        let reads_public_scope = arguments == &[Id::CONTEXT]
            && matches!(op, Op::Pick(names) if names.iter().all(|name| &**name != SECRET_SCOPE));
        self.connect(if reads_public_scope { &[] } else { arguments }, node, results);
        regions.iter().for_each(|region| self.connect(&region.yields, node, &region.parameters));
        node
    }

    /// A draft changes in place, and with it the drafts that hold it, so its edges run both ways.
    fn connect(&mut self, inputs: &[Id], node: usize, outputs: &[Id]) {
        let edges = inputs.iter().map(|id| (id, id.index(), node));
        for (id, from, to) in edges.chain(outputs.iter().map(|id| (id, node, id.index()))) {
            self.successors[from].push(to);
            if self.program.values.kinds(*id).overlaps(Kinds::DRAFT) {
                self.successors[to].push(from);
            }
        }
    }

    fn reached_from(&self, start: usize) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.successors.len()], vec![start]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.extend(&self.successors[node]);
            }
        }
        reached
    }
}
