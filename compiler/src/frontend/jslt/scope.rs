//! Variables, `.`, and calls of routines.

use foldhash::HashMap;
use remold_runtime::FaultKind;

use super::link::{Global, Routine};
use super::lower::{Lowered, Lowering};
use super::syntax::{Block, Let};
use crate::ir::{Control, Id, Kinds, Name};

/// What one body sees.
pub struct Frame {
    pub file: usize,
    pub current: Current,
    /// For each name, its bindings from the outermost in. `None` is a let that has not been evaluated yet.
    locals: HashMap<Name, Vec<Option<Id>>>,
}

/// The meaning of `.`.
#[derive(Clone, Copy)]
pub enum Current {
    Value(Id),
    /// An item of a `for`: `{"key": key, "value": value}` if it is a member, else `value`. It is built only if it
    /// is used whole.
    Item {
        is_member: Id,
        key: Id,
        value: Id,
    },
}

/// A top-level let that has been evaluated, or may have been.
#[derive(Clone, Copy)]
pub enum Shared {
    Value(Id),
    /// An IR function's parameter, which is absent if the call came before the let.
    Parameter(Id),
}

impl Frame {
    pub fn new(file: usize, current: Id) -> Self {
        Self { file, current: Current::Value(current), locals: HashMap::default() }
    }
}

impl Lowering<'_> {
    /// Lowers the whole program, whose last routine is the main file's body.
    pub fn program(mut self, input: Id) -> Lowered {
        let program = self.program;
        for (file, _) in program.files.iter().enumerate().filter(|(_, file)| file.is_library) {
            self.frame = Frame::new(file, input);
            self.top_level_lets()?;
        }
        let main = program.routines.last().expect("every file has a body's routine");
        let result = self.routine(main, Id::ABSENT, &[input])?;
        let result = self.ir.or_null(result);
        while let Some((routine, function)) = self.undefined.pop() {
            let routine = &program.routines[routine];
            let hidden = routine.globals.len() + usize::from(routine.needs_current);
            let own = routine
                .function
                .map_or(1, |at| program.files[routine.file].syntax.functions[at].parameters.len());
            let parameters = self.ir.open_function(own + hidden);
            let (arguments, hidden) = parameters.split_at(own);
            self.globals =
                routine.globals.iter().copied().zip(hidden.iter().copied().map(Shared::Parameter)).collect();
            let current = hidden.get(routine.globals.len()).copied().unwrap_or(Id::ABSENT);
            let result = self.routine(routine, current, arguments)?;
            self.ir.close_function(function, result);
        }
        Ok(result)
    }

    pub fn call_routine(&mut self, position: usize, mut arguments: Vec<Id>) -> Lowered {
        let routine = &self.program.routines[position];
        let current = if routine.needs_current { self.current()? } else { Id::ABSENT };
        if routine.is_inlined {
            return self.routine(routine, current, &arguments);
        }
        let function = *self.functions.entry(position).or_insert_with(|| {
            let function = self.ir.declare_function();
            self.undefined.push((position, function));
            function
        });
        for global in &routine.globals {
            arguments.push(match self.globals.get(global) {
                Some(Shared::Value(value)) => self.ir.or_null(*value),
                Some(Shared::Parameter(value)) => *value,
                None => Id::ABSENT,
            });
        }
        arguments.extend(routine.needs_current.then_some(current));
        Ok(self.ir.invoke(function, &arguments))
    }

    /// Lowers a routine's body here.
    fn routine(&mut self, routine: &Routine, current: Id, arguments: &[Id]) -> Lowered {
        let module = &self.program.files[routine.file].syntax;
        let caller = std::mem::replace(&mut self.frame, Frame::new(routine.file, current));
        let result = if let Some(function) = routine.function.map(|position| &module.functions[position]) {
            let bindings = arguments.iter().map(|argument| vec![Some(*argument)]);
            self.frame.locals = function.parameters.iter().cloned().zip(bindings).collect();
            self.block(&function.body)?
        } else {
            self.frame.current = Current::Value(arguments[0]);
            // The body evaluates the file's lets afresh, on its own input.
            let lets = (0..module.lets.len()).map(|position| (routine.file, position));
            let outer: Vec<(Global, _)> = lets.map(|global| (global, self.globals.remove(&global))).collect();
            self.top_level_lets()?;
            let result = self.expression(module.body.as_ref().expect("linking found a body"))?;
            for (global, outer) in outer {
                self.globals.remove(&global);
                self.globals.extend(outer.map(|outer| (global, outer)));
            }
            result
        };
        self.frame = caller;
        Ok(result)
    }

    fn top_level_lets(&mut self) -> Lowered<()> {
        let file = self.frame.file;
        for (position, binding) in self.program.files[file].syntax.lets.iter().enumerate() {
            let value = self.expression(&binding.value)?;
            self.globals.insert((file, position), Shared::Value(value));
        }
        Ok(())
    }

    pub fn block(&mut self, block: &Block) -> Lowered {
        self.with_lets(&block.lets, |this| this.expression(&block.value))
    }

    /// A let's name covers its whole scope, the lets before it too.
    pub fn with_lets(&mut self, lets: &[Let], body: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        lets.iter().for_each(|binding| self.bindings(&binding.name).push(None));
        for binding in lets {
            let value = self.expression(&binding.value)?;
            *self.bindings(&binding.name).last_mut().expect("it was just declared") = Some(value);
        }
        let result = body(self);
        for binding in lets {
            self.bindings(&binding.name).pop();
        }
        result
    }

    fn bindings(&mut self, name: &Name) -> &mut Vec<Option<Id>> {
        self.frame.locals.entry(name.clone()).or_default()
    }

    pub fn variable(&mut self, name: &Name) -> Id {
        let local = self.frame.locals.get(name).and_then(|bindings| bindings.last());
        let global = self.program.files[self.frame.file].lets.get(name);
        let global = global.map(|position| self.globals.get(&(self.frame.file, *position)).copied());
        let (value, message, help) = match local.map(|value| value.map(Shared::Value)).or(global) {
            Some(Some(Shared::Value(value))) => return value,
            Some(early) => (
                if let Some(Shared::Parameter(value)) = early { value } else { Id::ABSENT },
                format!("`${name}` is read before its `let` has given it a value"),
                "a let hides outer variables of its name in its whole scope, so rename it or move it up",
            ),
            None => (
                self.ir.field(Id::CONTEXT, name.clone()),
                format!("there is no variable named `${name}`"),
                "declare it with `let`, or supply it in the context",
            ),
        };
        let is_set = self.ir.is(value, Kinds::PRESENT);
        self.ir.require(is_set, FaultKind::InvalidValue, Id::NULL, &message, Some(help));
        value
    }

    pub fn with_current(&mut self, current: Current, body: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let outer = std::mem::replace(&mut self.frame.current, current);
        let result = body(self);
        self.frame.current = outer;
        result
    }

    pub fn current(&mut self) -> Lowered {
        match self.frame.current {
            Current::Value(value) => Ok(value),
            Current::Item { is_member, key, value } => {
                let entry = [("key".into(), key), ("value".into(), value)];
                self.ir.if_else(is_member, |ir| Ok(ir.object(entry)), |_| Ok(value))
            }
        }
    }

    /// `.name`
    pub fn key_of_current(&mut self, name: &Name) -> Id {
        match self.frame.current {
            Current::Value(value) => self.ir.field(value, name.clone()),
            Current::Item { is_member, key, value } => {
                let of_member = match &**name {
                    "key" => key,
                    "value" => value,
                    _ => Id::ABSENT,
                };
                if is_member == Id::TRUE {
                    return of_member;
                }
                let element = self.ir.select(is_member, Id::ABSENT, value);
                let of_element = self.ir.field(element, name.clone());
                self.ir.select(is_member, of_member, of_element)
            }
        }
    }
}
