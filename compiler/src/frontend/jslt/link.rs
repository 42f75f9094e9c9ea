//! Loads a program's imports, checks every call, and works out how each function is called.
//!
//! Functions and the bodies of imported files are both *routines*. A small one that reaches no recursion is inlined,
//! so that it fuses with its caller. Any other becomes an IR function, which sees only its parameters: it is handed
//! `.` and the top-level lets if it, or anything it calls, reads them.

use foldhash::{HashMap, HashSet};

use super::functions::{self, Function};
use super::parser::parse;
use super::syntax::{CallSite, Module, Usage};
use crate::diagnostic::{Problem, SourceId, Span};
use crate::frontend::Session;
use crate::frontend::lookup::Tables;
use crate::frontend::registered::{Functions, Registered};
use crate::frontend::signature::Arity;
use crate::ir::Name;

/// The one module that needs no file.
const EXPERIMENTAL: &str = "http://jslt.schibsted.com/2018/experimental";
const MAX_IMPORT_DEPTH: usize = 32;
/// Each may be an argument of every call, so this keeps the code linear in the text.
const MAX_SHARED_LETS: usize = 256;
/// Counting those of the routines that it inlines in turn.
const MAX_INLINED_TOKENS: usize = 120;

#[derive(Default)]
pub struct Program {
    /// Each after those that it imports.
    pub files: Vec<File>,
    pub routines: Vec<Routine>,
    pub tables: Tables,
    pub functions: Functions,
}

pub struct File {
    pub syntax: Module,
    /// The position of each top-level let.
    pub lets: HashMap<Name, usize>,
    /// Whether another file calls its functions, which need its lets to be evaluated first.
    pub is_library: bool,
    /// The routine of its first function. The others follow, and then its body.
    first_routine: usize,
    functions: HashMap<Name, usize>,
    /// The file of each prefix; `None` is the experimental module.
    imports: HashMap<Name, Option<usize>>,
}

/// A top-level let, by its file and position.
pub type Global = (usize, usize);

pub struct Routine {
    pub file: usize,
    /// Its position among the file's functions, or `None` for the body.
    pub function: Option<usize>,
    pub is_inlined: bool,
    pub needs_current: bool,
    pub globals: Vec<Global>,
}

pub enum Callee {
    Routine(usize),
    Builtin(&'static Function),
    Registered(Registered),
}

/// One call of a routine.
#[derive(Clone, Copy)]
struct Caller {
    routine: usize,
    passes_current: bool,
}

pub fn link(session: &mut Session, source: SourceId, text: &str) -> Result<Program, Problem> {
    let mut loader =
        Loader { session, program: Program::default(), loaded: HashMap::default(), open: Vec::new() };
    let main = loader.load(source, text)?;
    let mut program = Program { functions: loader.session.access.functions.clone(), ..loader.program };
    if program.files[main].syntax.body.is_none() {
        let end = text.trim_ascii_end().len();
        return Err(Problem::new(source.span(end..end), "the program has no expression to give its result")
            .help("if the last let ran on into it, put that let's value in parentheses"));
    }
    let callers = program.check_calls()?;
    program.choose_inlined(&callers);
    program.hand_down(&callers)?;
    Ok(program)
}

struct Loader<'s> {
    session: &'s mut Session,
    program: Program,
    loaded: HashMap<String, usize>,
    /// The names of the files whose imports are being loaded.
    open: Vec<String>,
}

impl Loader<'_> {
    fn load(&mut self, source: SourceId, text: &str) -> Result<usize, Problem> {
        let syntax = parse(source, text)?;
        self.open.push(self.session.sources[source.0 as usize].name.clone());
        let mut imports = HashMap::default();
        for import in &syntax.imports {
            let file = (*import.path != *EXPERIMENTAL).then(|| self.import(&import.path, import.span));
            imports.insert(import.prefix.clone(), file.transpose()?);
        }
        self.open.pop();
        let Program { files, routines, .. } = &mut self.program;
        let (file, first_routine) = (files.len(), routines.len());
        routines.extend((0..syntax.functions.len()).map(Some).chain([None]).map(|function| Routine {
            file,
            function,
            is_inlined: false,
            needs_current: false,
            globals: Vec::new(),
        }));
        let functions = syntax.functions.iter().map(|function| function.name.clone()).zip(0..).collect();
        let lets = syntax.lets.iter().map(|binding| binding.name.clone()).zip(0..).collect();
        files.push(File { syntax, lets, is_library: false, first_routine, functions, imports });
        Ok(file)
    }

    fn import(&mut self, path: &str, span: Span) -> Result<usize, Problem> {
        let resolved = self.session.resolve(path, span)?;
        if let Some(file) = self.loaded.get(&resolved.name) {
            return Ok(*file);
        }
        if let Some(start) = self.open.iter().position(|open| *open == resolved.name) {
            let cycle = self.open[start..].join(" imports ");
            return Err(Problem::new(
                span,
                format!("imports form a cycle: {cycle} imports {}", resolved.name),
            ));
        }
        if self.open.len() > MAX_IMPORT_DEPTH {
            return Err(Problem::new(
                span,
                format!("imports nest deeper than the limit of {MAX_IMPORT_DEPTH}"),
            ));
        }
        let source = self.session.add_source(&resolved.name, &resolved.text.as_str().into());
        let file = self.load(source, &resolved.text)?;
        self.loaded.insert(resolved.name, file);
        Ok(file)
    }
}

impl Program {
    /// What `name` means in `file`. A file's own functions come first.
    pub fn callee(&self, file: usize, name: &str) -> Option<Callee> {
        let file = &self.files[file];
        let routine = |file: &File, position: usize| Callee::Routine(file.first_routine + position);
        let function =
            |file: &File, name: &str| file.functions.get(name).map(|position| routine(file, *position));
        if let Some((prefix, name)) = name.split_once(':') {
            return match file.imports.get(prefix)? {
                Some(imported) => function(&self.files[*imported], name),
                None => functions::experimental(name).map(Callee::Builtin),
            };
        }
        let body = || {
            let imported = &self.files[(*file.imports.get(name)?)?];
            imported.syntax.body.as_ref().map(|_| routine(imported, imported.functions.len()))
        };
        let builtin = || functions::named(name).map(Callee::Builtin);
        function(file, name)
            .or_else(body)
            .or_else(|| self.functions.find(name).map(Callee::Registered))
            .or_else(builtin)
    }

    fn usage(&self, routine: &Routine) -> &Usage {
        let module = &self.files[routine.file].syntax;
        routine.function.map_or(&module.usage, |function| &module.functions[function].usage)
    }

    /// Gives the callers of each routine.
    fn check_calls(&mut self) -> Result<Vec<Vec<Caller>>, Problem> {
        let mut callers = vec![Vec::new(); self.routines.len()];
        let mut libraries = Vec::new();
        for (position, routine) in self.routines.iter().enumerate() {
            for call in &self.usage(routine).calls {
                let check = |arity: Arity| arity.check(&call.name, call.arguments, call.span);
                match self.callee(routine.file, &call.name).ok_or_else(|| self.unknown(routine.file, call))? {
                    Callee::Builtin(function) => check(function.arity())?,
                    Callee::Registered(function) => check(function.arity())?,
                    Callee::Routine(callee) => {
                        let Routine { file, function, .. } = self.routines[callee];
                        let count =
                            function.map_or(1, |at| self.files[file].syntax.functions[at].parameters.len());
                        check(Arity::Between(count, count))?;
                        callers[callee]
                            .push(Caller { routine: position, passes_current: call.passes_callers_current });
                        libraries.extend((file != routine.file && function.is_some()).then_some(file));
                    }
                }
            }
        }
        libraries.into_iter().for_each(|file| self.files[file].is_library = true);
        Ok(callers)
    }

    fn unknown(&self, file: usize, CallSite { name, span, .. }: &CallSite) -> Problem {
        fn defined(file: &File) -> impl Iterator<Item = &str> {
            file.syntax.functions.iter().map(|function| &*function.name)
        }
        let file = &self.files[file];
        let problem = Problem::new(*span, format!("there is no function named `{name}`"));
        match name.split_once(':').map(|(prefix, name)| (prefix, name, file.imports.get(prefix))) {
            None if file.imports.contains_key(name) => {
                problem.help("the imported file has no expression to run")
            }
            None => {
                problem.suggest(name, defined(file).chain(functions::names().map(|name| -> &str { name })))
            }
            Some((prefix, _, None)) => problem.help(format!("nothing is imported as `{prefix}`")),
            Some((_, name, Some(imported))) => {
                problem.suggest(name, imported.iter().flat_map(|imported| defined(&self.files[*imported])))
            }
        }
    }

    /// Works up from the routines that call no other, so it never arrives at one that reaches a recursion.
    fn choose_inlined(&mut self, callers: &[Vec<Caller>]) {
        let mut tokens: Vec<_> = self.routines.iter().map(|routine| self.usage(routine).tokens).collect();
        let mut undecided_calls = vec![0usize; callers.len()];
        callers.iter().flatten().for_each(|caller| undecided_calls[caller.routine] += 1);
        let mut ready: Vec<_> = (0..callers.len()).filter(|routine| undecided_calls[*routine] == 0).collect();
        while let Some(routine) = ready.pop() {
            let is_inlined = tokens[routine] <= MAX_INLINED_TOKENS;
            self.routines[routine].is_inlined = is_inlined;
            for caller in &callers[routine] {
                tokens[caller.routine] += if is_inlined { tokens[routine] } else { 0 };
                undecided_calls[caller.routine] -= 1;
                ready.extend((undecided_calls[caller.routine] == 0).then_some(caller.routine));
            }
        }
    }

    /// Finds the routines that need `.` and each top-level let. A body sets `.` and its own lets itself.
    fn hand_down(&mut self, callers: &[Vec<Caller>]) -> Result<(), Problem> {
        let mut current_readers = Vec::new();
        let mut readers = std::collections::BTreeMap::<Global, Vec<usize>>::new();
        for (position, routine) in
            self.routines.iter().enumerate().filter(|(_, routine)| routine.function.is_some())
        {
            let (usage, file) = (self.usage(routine), &self.files[routine.file]);
            current_readers.extend(usage.reads_callers_current.then_some(position));
            for binding in usage.variables.iter().filter_map(|name| file.lets.get(name)) {
                readers.entry((routine.file, *binding)).or_default().push(position);
            }
        }
        if let Some((file, binding)) = readers.keys().nth(MAX_SHARED_LETS) {
            let message = format!("functions read more top-level lets than the limit of {MAX_SHARED_LETS}");
            return Err(Problem::new(self.files[*file].syntax.lets[*binding].value.span, message)
                .help("gather them in one object"));
        }
        let is_function = |routines: &[Routine], routine: usize| routines[routine].function.is_some();
        let passes = |caller: Caller| caller.passes_current && is_function(&self.routines, caller.routine);
        for routine in with_callers(current_readers, callers, passes) {
            self.routines[routine].needs_current = true;
        }
        for (global, readers) in readers {
            let passes = |Caller { routine, .. }| {
                is_function(&self.routines, routine) || self.routines[routine].file != global.0
            };
            for routine in with_callers(readers, callers, passes) {
                self.routines[routine].globals.push(global);
            }
        }
        Ok(())
    }
}

/// `routines`, and all that reach them through calls that `passes` accepts.
fn with_callers(
    mut routines: Vec<usize>,
    callers: &[Vec<Caller>],
    passes: impl Fn(Caller) -> bool,
) -> HashSet<usize> {
    let mut found = HashSet::default();
    while let Some(routine) = routines.pop() {
        if found.insert(routine) {
            routines.extend(
                callers[routine].iter().filter(|caller| passes(**caller)).map(|caller| caller.routine),
            );
        }
    }
    found
}
