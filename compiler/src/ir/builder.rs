//! Builds programs. A simplifying builder also folds, shares and hoists each op as it is added.

use std::sync::Arc;

use foldhash::HashMap;
use remold_runtime::FaultKind;
use remold_runtime::builtins::{Builtin, core};

use super::kinds::{drafted, given, parts};
use super::{
    Comparison, Constant, FunctionId, Id, Instruction, Kinds, Name, Op, Operator, Precision, Program, Region,
    Sealing, Values, WriteMode,
};
use crate::diagnostic::Span;

pub struct Builder {
    pub(super) values: Values,
    pub(super) simplifying: bool,
    /// The regions being built, outermost first.
    pub(super) open: Vec<OpenRegion>,
    /// For each value, the position in `open` of the region that defines it.
    levels: Vec<usize>,
    /// The op and arguments behind each condition and each `Select`.
    pub(super) conditions: HashMap<Id, (Op, Vec<Id>)>,
    /// The values in each tuple.
    tuples: HashMap<Id, Vec<Id>>,
    constants: HashMap<Constant, Id>,
    functions: Vec<Region>,
    span: Span,
}

#[derive(Default)]
pub(super) struct OpenRegion {
    region: Region,
    pub(super) is_loop: bool,
    pub(super) is_function: bool,
    pub(super) computed: HashMap<(Op, Vec<Id>), Vec<Id>>,
    /// What the conditions on the way here say of values.
    pub(super) narrowed: HashMap<Id, Kinds>,
}

/// A finished region, with the kinds that its yields have on that path.
pub struct Closed {
    region: Region,
    kinds: Vec<Kinds>,
}

impl Closed {
    pub fn invokes(&self) -> bool {
        let mut invokes = false;
        self.region.visit(&mut |instruction| invokes |= matches!(instruction.op, Op::Invoke(_)));
        invokes
    }
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self {
            values: Values::default(),
            simplifying: false,
            open: vec![OpenRegion { is_function: true, ..OpenRegion::default() }],
            levels: Vec::new(),
            conditions: HashMap::default(),
            tuples: HashMap::default(),
            constants: HashMap::default(),
            functions: vec![Region::default()],
            span: Span::default(),
        };
        builder.fresh(Kinds::PRESENT & Kinds::SEALED);
        builder.fresh(Kinds::SEALED);
        for constant in [Constant::Absent, Constant::Null, false.into(), true.into()] {
            builder.constant(constant);
        }
        builder
    }

    pub fn simplifying() -> Self {
        Self { simplifying: true, ..Self::new() }
    }

    pub fn finish(mut self) -> Program {
        self.functions[0] = self.close(&[]).region;
        Program { functions: self.functions, values: self.values }
    }

    /// Sets the source of the ops that follow, and returns the one before.
    pub fn at(&mut self, span: Span) -> Span {
        std::mem::replace(&mut self.span, span)
    }

    pub fn constant(&mut self, constant: impl Into<Constant>) -> Id {
        *self.constants.entry(constant.into()).or_insert_with_key(|constant| {
            self.levels.push(0);
            self.values.add(constant.kinds(), Some(constant.clone()))
        })
    }

    pub fn constant_of(&self, id: Id) -> Option<&Constant> {
        self.values.constant(id)
    }

    /// The kinds that `id` may have here.
    pub fn kinds(&self, id: Id) -> Kinds {
        let narrowed = self.open.iter().rev().find_map(|open| open.narrowed.get(&id));
        narrowed.copied().unwrap_or_else(|| self.values.kinds(id))
    }

    /// How many regions enclose the next op, or the definition of a value.
    pub fn level(&self) -> usize {
        self.open.len() - 1
    }

    pub fn level_of(&self, id: Id) -> usize {
        self.levels[id.index()]
    }

    fn fresh(&mut self, kinds: Kinds) -> Id {
        self.levels.push(self.level());
        self.values.add(kinds, None)
    }

    /// Adds an op without regions.
    pub fn op(&mut self, op: Op, arguments: &[Id]) -> Vec<Id> {
        if self.simplifying { self.simplified(op, arguments) } else { self.append(op, arguments) }
    }

    pub(super) fn append(&mut self, op: Op, arguments: &[Id]) -> Vec<Id> {
        let kinds = self.result_kinds(&op, arguments);
        let condition = matches!(op, Op::Is(_) | Op::Not | Op::And | Op::Or | Op::Select)
            .then(|| (op.clone(), arguments.to_vec()));
        let tuple = (op == Op::Pack).then(|| arguments.to_vec());
        let results = self.push(op, arguments, &kinds, Vec::new());
        self.tuples.extend(tuple.map(|tuple| (results[0], tuple)));
        self.conditions.extend(condition.map(|condition| (results[0], condition)));
        results
    }

    fn push(&mut self, op: Op, arguments: &[Id], kinds: &[Kinds], regions: Vec<Region>) -> Vec<Id> {
        let results: Vec<_> = kinds.iter().map(|kinds| self.fresh(*kinds)).collect();
        let instruction = Instruction {
            op,
            arguments: arguments.to_vec(),
            results: results.clone(),
            regions,
            span: self.span,
        };
        self.innermost().region.body.push(instruction);
        results
    }

    pub(super) fn innermost(&mut self) -> &mut OpenRegion {
        self.open.last_mut().expect("the main function is open until the end")
    }

    pub(super) fn one(&mut self, op: Op, arguments: &[Id]) -> Id {
        self.op(op, arguments)[0]
    }

    /// The member with a constant name.
    pub fn field(&mut self, object: Id, name: impl Into<Name>) -> Id {
        self.one(Op::Pick(Arc::new([name.into()])), &[object])
    }

    pub fn member(&mut self, object: Id, key: Id) -> Id {
        self.one(Op::Member, &[object, key])
    }

    pub fn element(&mut self, array: Id, index: Id) -> Id {
        self.one(Op::Element, &[array, index])
    }

    pub fn count(&mut self, container: Id) -> Id {
        self.one(Op::Count, &[container])
    }

    pub fn is(&mut self, value: Id, kinds: Kinds) -> Id {
        self.one(Op::Is(kinds), &[value])
    }

    pub fn is_empty(&mut self, value: Id) -> Id {
        self.one(Op::IsEmpty, &[value])
    }

    pub fn not(&mut self, condition: Id) -> Id {
        self.one(Op::Not, &[condition])
    }

    pub fn and(&mut self, left: Id, right: Id) -> Id {
        self.one(Op::And, &[left, right])
    }

    pub fn or(&mut self, left: Id, right: Id) -> Id {
        self.one(Op::Or, &[left, right])
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.one(Op::Select, &[condition, then, otherwise])
    }

    /// `value` if it is of these `kinds`, else `fallback`.
    pub fn keep(&mut self, value: Id, kinds: Kinds, fallback: Id) -> Id {
        let fits = self.is(value, kinds);
        self.select(fits, value, fallback)
    }

    pub fn compare(&mut self, comparison: Comparison, left: Id, right: Id) -> Id {
        self.one(Op::Compare(comparison), &[left, right])
    }

    pub fn arithmetic(&mut self, operator: Operator, precision: Precision, left: Id, right: Id) -> Id {
        self.one(Op::Arithmetic(operator, precision), &[left, right])
    }

    /// A constant string in a pattern's place is prepared now. One that is invalid fails each call.
    pub fn call(&mut self, builtin: &'static Builtin, arguments: &[Id]) -> Id {
        let mut arguments = arguments.to_vec();
        for (argument, parameter) in arguments.iter_mut().zip(builtin.parameters) {
            if let (Some(prepare), Some(Constant::String(source))) =
                (parameter.prepare, self.constant_of(*argument))
                && let Ok(prepared) = prepare(source)
            {
                *argument = self.constant(Constant::Pattern(Arc::new(prepared)));
            }
        }
        self.one(Op::Call(builtin), &arguments)
    }

    /// Fails the record. In `message`, `{kind}` and `{value}` describe `subject`, and `{text}` is its content.
    pub fn fail(&mut self, kind: FaultKind, subject: Id, message: &str, help: Option<&str>) {
        let wrong_type = self.constant(kind == FaultKind::InvalidType);
        let arguments =
            [subject, wrong_type, self.constant(message), self.constant(help.unwrap_or_default())];
        self.call(&core::FAIL, &arguments);
    }

    /// Like [`Builder::fail`], where `condition` does not hold.
    pub fn require(
        &mut self,
        condition: Id,
        kind: FaultKind,
        subject: Id,
        message: &str,
        help: Option<&str>,
    ) {
        self.open_branch(condition, true);
        let holds = self.close(&[]);
        self.open_branch(condition, false);
        self.fail(kind, subject, message, help);
        let fails = self.close(&[]);
        self.choose(Op::If, condition, vec![holds, fails]);
    }

    pub fn array(&mut self, elements: &[Id]) -> Id {
        self.one(Op::Array { draft: false }, elements)
    }

    /// Of repeated names, the last value stands in the first position.
    pub fn object(&mut self, members: impl IntoIterator<Item = (Name, Id)>) -> Id {
        let (mut names, mut values, mut positions) = (Vec::new(), Vec::new(), HashMap::default());
        for (name, value) in members {
            let position = *positions.entry(name.clone()).or_insert(names.len());
            if position == names.len() {
                names.push(name);
                values.push(value);
            }
            values[position] = value;
        }
        self.one(Op::Object { names: names.into(), draft: false }, &values)
    }

    /// Each segment is a string, an index, [`Id::APPEND`], or absent to skip the write.
    pub fn write(&mut self, target: Id, path: &[Id], mode: WriteMode, value: Id) -> Id {
        self.one(Op::Write(mode), &[&[target, value], path].concat())
    }

    pub fn remove(&mut self, object: Id, key: Id) -> Id {
        self.one(Op::Remove, &[object, key])
    }

    /// Ends a draft.
    pub fn seal(&mut self, value: Id) -> Id {
        self.one(Op::Seal(Sealing::InPlace), &[value])
    }

    /// An immutable copy of something read from a draft that will be written again.
    pub fn snapshot(&mut self, value: Id) -> Id {
        self.one(Op::Seal(Sealing::Copy), &[value])
    }

    pub fn emit(&mut self, output: Option<u32>, value: Id) {
        self.op(Op::Emit(output), &[value]);
    }

    /// Starts a branch that real records seldom take. Fused code leaves it out, behind a guard.
    pub fn unlikely(&mut self) {
        self.op(Op::Unlikely, &[]);
    }

    pub fn unpack(&mut self, tuple: Id, kinds: &[Kinds]) -> Vec<Id> {
        match self.tuples.get(&tuple) {
            Some(parts) => parts.clone(),
            None if tuple == Id::NULL => vec![Id::ABSENT; kinds.len()],
            None => self.push(Op::Unpack, &[tuple], kinds, Vec::new()),
        }
    }

    /// Starts a region of a `Switch`.
    pub fn open_case(&mut self) {
        self.open.push(OpenRegion::default());
    }

    /// Starts the region of an `If` in which `condition` holds, or does not.
    pub fn open_branch(&mut self, condition: Id, holds: bool) {
        self.open_case();
        self.assume(condition, holds);
    }

    /// Starts the body of a `ForEach` or `Map`, and returns the key, the value and the carried values.
    pub fn open_loop(&mut self, source: Id, carried: &[Kinds]) -> Vec<Id> {
        let source = self.kinds(source);
        let key = given(source, Kinds::ARRAY, Kinds::INDEX)
            | given(source, Kinds::OBJECT, Constant::from("").kinds());
        self.open.push(OpenRegion { is_loop: true, ..OpenRegion::default() });
        self.parameters(&[&[key, parts(source) & Kinds::PRESENT], carried].concat())
    }

    fn parameters(&mut self, kinds: &[Kinds]) -> Vec<Id> {
        let parameters: Vec<_> = kinds.iter().map(|kinds| self.fresh(*kinds)).collect();
        self.innermost().region.parameters.clone_from(&parameters);
        parameters
    }

    pub fn close(&mut self, yields: &[Id]) -> Closed {
        let kinds = yields.iter().map(|id| self.kinds(*id)).collect();
        let open = self.open.pop().expect("a region is open");
        Closed { region: Region { yields: yields.to_vec(), ..open.region }, kinds }
    }

    /// Adds an `If` or a `Switch` on `subject`.
    pub fn choose(&mut self, op: Op, subject: Id, regions: Vec<Closed>) -> Vec<Id> {
        let joined = |position| regions.iter().fold(Kinds::NONE, |all, closed| all | closed.kinds[position]);
        let kinds: Vec<_> = (0..regions[0].kinds.len()).map(joined).collect();
        let regions: Vec<_> = regions.into_iter().map(|closed| closed.region).collect();
        let known = |position| {
            let yields: Vec<Id> = regions.iter().map(|region: &Region| region.yields[position]).collect();
            match yields[..] {
                [Id::TRUE, Id::FALSE] if op == Op::If && self.values.kinds(subject).within(Kinds::FLAG) => {
                    Some(subject)
                }
                _ => yields.iter().all(|id| *id == yields[0]).then_some(yields[0]),
            }
        };
        let known: Vec<_> = (0..kinds.len()).map(known).collect();
        let results = self.push(op, &[subject], &kinds, regions);
        results
            .into_iter()
            .zip(known)
            .map(|(result, known)| known.filter(|_| self.simplifying).unwrap_or(result))
            .collect()
    }

    /// How many values have been made, as a measure of the work so far.
    pub fn size(&self) -> usize {
        self.values.count()
    }

    /// Adds a `ForEach`.
    pub fn repeat(&mut self, source: Id, initial: &[Id], body: Closed) -> Vec<Id> {
        let kinds: Vec<_> =
            initial.iter().zip(body.kinds).map(|(id, yielded)| self.kinds(*id) | yielded).collect();
        self.push(Op::ForEach, &[&[source], initial].concat(), &kinds, vec![body.region])
    }

    /// Adds a `Map`.
    pub fn collect(&mut self, source: Id, body: Closed) -> Id {
        let kinds = self.kinds(source);
        self.push(Op::Map, &[source], &[kinds | drafted(kinds)], vec![body.region])[0]
    }

    /// Reserves a function, so that it can be invoked before it is defined.
    pub fn declare_function(&mut self) -> FunctionId {
        self.functions.push(Region::default());
        FunctionId(self.functions.len() - 1)
    }

    /// Starts a function, which sees only its sealed parameters, constants, the input and the context.
    pub fn open_function(&mut self, parameters: usize) -> Vec<Id> {
        self.open.push(OpenRegion { is_function: true, ..OpenRegion::default() });
        self.parameters(&vec![Kinds::SEALED; parameters])
    }

    /// `result` must be sealed.
    pub fn close_function(&mut self, function: FunctionId, result: Id) {
        self.functions[function.0] = self.close(&[result]).region;
    }

    pub fn invoke(&mut self, function: FunctionId, arguments: &[Id]) -> Id {
        self.one(Op::Invoke(function), arguments)
    }
}
