//! Compiling specs into a transform.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use remold_runtime::builtins::tables::ParentColumn;
use remold_runtime::memory::Shortage;
use remold_runtime::stack::{self, Deep};
use remold_runtime::{Limits, memory};

use super::tree::Wanted;
use crate::diagnostic::{Location, Problem, Source, Span};
use crate::engine::Executable;
use crate::frontend::probes::Probes;
use crate::frontend::{Access, Session};
use crate::ir::{Program, Values};
use crate::{
    Delimited, Diagnostic, Engine, Language, Layout, LookupTable, Resolver, Runner, Severity, Spec, Table,
    TableError, codegen, opt, secrecy,
};

/// Showing one takes a pass over its spec.
const MOST_WARNINGS: usize = 100;

/// Settings for compiling.
#[derive(Clone, Debug)]
pub struct Compiler {
    engine: Engine,
    optimize: bool,
    lazy: bool,
    limits: Limits,
    pub(super) access: Access,
}

impl Default for Compiler {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            optimize: true,
            lazy: false,
            limits: Limits::default(),
            access: Access::default(),
        }
    }
}

impl Compiler {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Native code by default.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// On by default. Results never depend on it.
    pub fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// Off by default. If on, `compile` only checks the specs, and the first record waits for the code. A transform
    /// that runs only on trees then never pays for the code that runs on text.
    pub fn lazy(self, lazy: bool) -> Self {
        Self { lazy, ..self }
    }

    /// What one record may cost, and how large a spec may be.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets pipelines and imports name other specs. By default they cannot.
    pub fn resolver(mut self, resolver: impl Resolver + 'static) -> Self {
        self.access.resolver = Some(Arc::new(resolver));
        self
    }

    /// The one directory that `FILEEXISTS` and `FILESIZE` can see. By default a spec that calls them does not compile.
    pub fn files_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.access.files_directory = Some(directory.into());
        self
    }

    /// Compiles a chain, in which each spec transforms the result of the one before, into one program.
    pub fn compile(&self, specs: &[Spec]) -> Result<Transform, Diagnostic> {
        self.compile_with(specs, None).map(|(transform, _)| transform)
    }

    /// Gives the `probes` back, with those that the front ends have added.
    pub(super) fn compile_with(
        &self,
        specs: &[Spec],
        probes: Option<Probes>,
    ) -> Result<(Transform, Option<Probes>), Diagnostic> {
        memory::catch(|| stack::deep(|| self.compile_chain(specs, probes))).unwrap_or_else(|shortage| {
            let message = match shortage {
                Shortage::Budget => {
                    format!("the spec compiles to more than the limit of {} operations", Values::MOST)
                }
                Shortage::System => memory::REFUSED.into(),
            };
            let name = specs.first().map_or("spec", |spec| &spec.name).into();
            let sources = [Arc::new(Source { name, text: "".into(), origin: None })];
            Err(Problem::new(Span::default(), message).into_diagnostic(Severity::Error, &sources))
        })
    }

    fn compile_chain(
        &self,
        specs: &[Spec],
        probes: Option<Probes>,
    ) -> Result<(Transform, Option<Probes>), Diagnostic> {
        let mut session = Session::new(self.access.clone(), self.limits.spec_bytes);
        session.probes = probes;
        if specs.is_empty() {
            session.add_source("spec", &"".into());
        }
        let lowered = session.lower_chain(specs);
        let Session { ir, sources, warnings, outputs, columns, delimited, tables, probes, .. } = session;
        lowered.map_err(|problem| problem.into_diagnostic(Severity::Error, &sources))?;
        let lookup_tables = tables.tables.into_iter().map(|(declared, shaping)| LookupTable {
            declared,
            shaping: shaping.map(|written| Transform::new(self.generate(written, &sources))),
            sources: sources.clone(),
            limits: self.limits,
        });
        let transform = Transform::new(Compiled {
            warnings: warnings
                .into_iter()
                .take(MOST_WARNINGS)
                .map(|warning| warning.into_diagnostic(Severity::Warning, &sources))
                .collect(),
            tables: outputs,
            columns: columns.map(|(_, names)| names),
            delimited,
            layout: tables.layout,
            lookup_tables: lookup_tables.collect(),
            parent_columns: tables.parent_columns,
            ..self.generate(ir.finish(), &sources)
        });
        Ok((transform, probes))
    }

    fn generate(&self, written: Program, sources: &[Arc<Source>]) -> Compiled {
        let written = written.verified("the front end");
        Compiled {
            generated: if self.lazy { OnceLock::new() } else { self.code_for(&written).into() },
            general: OnceLock::new(),
            delivering: OnceLock::new(),
            general_demand: OnceLock::new(),
            warnings: Vec::new(),
            tables: Vec::new(),
            columns: None,
            delimited: None,
            layout: Layout::default(),
            lookup_tables: Vec::new(),
            parent_columns: Vec::new(),
            settings: self.clone(),
            public_places: OnceLock::new(),
            demand: OnceLock::new(),
            written,
            sources: sources.into(),
        }
    }

    fn code_for(&self, written: &Program) -> Generated {
        if self.runs_as_written() {
            let executable = Executable::new(written, self.engine);
            return Generated { executable, program: OnceLock::new(), obstacles: Vec::new() };
        }
        let (program, obstacles) =
            if self.optimize { opt::fused(written) } else { (opt::unoptimized(written), Vec::new()) };
        Generated { executable: Executable::new(&program, self.engine), program: program.into(), obstacles }
    }

    /// With no pass at all, and in one form for text and for trees.
    fn runs_as_written(&self) -> bool {
        self.engine == Engine::Interpreter && !self.optimize
    }
}

/// A compiled spec: immutable, cheap to clone, and shared between threads.
#[derive(Clone)]
pub struct Transform(pub(super) Arc<Deep<Compiled>>);

pub(super) struct Compiled {
    pub generated: OnceLock<Generated>,
    /// For records that fail a guard; compiled on first need.
    pub general: OnceLock<Executable>,
    /// For Rust values; compiled on first need.
    delivering: OnceLock<Transform>,
    pub sources: Vec<Arc<Source>>,
    warnings: Vec<Diagnostic>,
    tables: Vec<Table>,
    columns: Option<Vec<String>>,
    delimited: Option<Delimited>,
    layout: Layout,
    lookup_tables: Vec<LookupTable>,
    parent_columns: Vec<(String, Arc<ParentColumn>)>,
    settings: Compiler,
    public_places: OnceLock<HashSet<Span>>,
    demand: OnceLock<Wanted>,
    general_demand: OnceLock<Wanted>,
    /// The program as the front ends gave it.
    pub written: Program,
}

/// The program as it runs.
pub(super) struct Generated {
    pub executable: Executable,
    program: OnceLock<Program>,
    obstacles: Vec<opt::Obstacle>,
}

impl Compiled {
    #[inline]
    pub fn generated(&self) -> &Generated {
        self.generated.get_or_init(|| stack::deep(|| self.settings.code_for(&self.written)))
    }

    /// The program in the ops that the code generator takes.
    pub fn lowered(&self) -> &Program {
        self.generated().program.get_or_init(|| stack::deep(|| opt::unoptimized(&self.written)))
    }

    /// Whether a fault at `span` is sure to quote no secret.
    pub fn is_public(&self, span: Span) -> bool {
        self.public_places
            .get_or_init(|| stack::deep(|| secrecy::public_places(&self.written)))
            .contains(&span)
    }

    pub fn limits(&self) -> Limits {
        self.settings.limits
    }

    pub fn general(&self) -> &Executable {
        self.general.get_or_init(|| {
            stack::deep(|| Executable::new(&opt::general(&self.written), self.settings.engine))
        })
    }

    /// What the fused program or the general one can read.
    pub fn find_demand(&self, is_general: bool) -> opt::Demand {
        match is_general {
            true => opt::Demand::of(&opt::general(&self.written)),
            false => opt::Demand::of(self.generated().program.get().unwrap_or(&self.written)),
        }
    }

    /// The same, kept in the form for reading a tree.
    #[inline]
    pub fn wanted(&self, is_general: bool) -> &Wanted {
        let kept = if is_general { &self.general_demand } else { &self.demand };
        kept.get_or_init(|| stack::deep(|| Wanted::by(self.find_demand(is_general))))
    }
}

/// A stage of compilation to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The program in remold's own IR, with what could not be fused and why.
    Ir,
    /// Cranelift's IR, optimized.
    Cranelift,
    /// The machine's instructions.
    Assembly,
}

impl Transform {
    fn new(compiled: Compiled) -> Self {
        Self(Arc::new(Deep::new(compiled)))
    }

    /// The form that hands over its documents as values.
    pub(super) fn delivering(&self) -> Self {
        let Compiled { settings, written, sources, delivering, .. } = &**self.0;
        if settings.runs_as_written() {
            return self.clone();
        }
        let generate = || settings.generate(opt::delivering(written), sources);
        delivering.get_or_init(|| Self::new(stack::deep(generate))).clone()
    }

    /// Compiles one spec with the default settings.
    pub fn compile(language: Language, spec: &str) -> Result<Self, Diagnostic> {
        Compiler::new().compile(&[Spec::new(language, spec)])
    }

    /// What is legal in the specs, but likely a mistake: the first hundred.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The tables of a LAT pipeline, which [`Runner::outputs`] numbers in this order. Other transforms have none.
    pub fn tables(&self) -> &[Table] {
        &self.0.tables
    }

    /// The keys of every document, in order, if the transform ends in a column map or has just one table.
    pub fn columns(&self) -> Option<&[String]> {
        if let [table] = self.tables() { Some(&table.columns) } else { self.0.columns.as_deref() }
    }

    /// How to read the input, if the transform starts with a LAT pipeline that extracts delimited text.
    pub fn delimited(&self) -> Option<&Delimited> {
        self.0.delimited.as_ref()
    }

    /// How to read the input, as far as a pipeline's `source` says.
    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The tables that pipelines declare. Load them in this order, before the first record.
    pub fn lookup_tables(&self) -> &[LookupTable] {
        &self.0.lookup_tables
    }

    /// Fails if records have reached a join, and none had a column of its key. Ask when all have run.
    pub fn check_join_keys(&self) -> Result<(), TableError> {
        self.0.parent_columns.iter().try_for_each(|(name, column)| match column.missing_among() {
            Some(columns) => Err(TableError::NoColumn { wanted: name.clone(), columns: columns.into() }),
            None => Ok(()),
        })
    }

    /// The state for one thread to run this transform.
    pub fn runner(&self) -> Runner {
        self.runner_within(self.0.limits())
    }

    /// A runner with other limits than the compiler's.
    pub fn runner_within(&self, limits: Limits) -> Runner {
        Runner::new(self.clone(), limits)
    }

    /// Text for people to read; its form may change in any release.
    pub fn explain(&self, listing: Listing) -> String {
        let (program, obstacles) = (self.0.lowered(), &self.0.generated().obstacles);
        stack::deep(|| match listing {
            Listing::Ir => obstacles.iter().fold(program.to_string(), |text, obstacle| {
                let diagnostic =
                    Problem::new(obstacle.span, "").into_diagnostic(Severity::Warning, &self.0.sources);
                let Location { spec, line, column, .. } = diagnostic.location();
                text + &format!("; not fused at {spec}:{line}:{column}: {}\n", obstacle.reason)
            }),
            Listing::Cranelift | Listing::Assembly => codegen::listing(program, listing == Listing::Assembly),
        })
    }

    /// The engine in use: the interpreter also stands in for a huge program, and where the system refuses executable memory.
    pub fn engine(&self) -> Engine {
        self.0.generated().executable.engine()
    }
}

impl std::fmt::Debug for Transform {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.sources.iter().map(|source| &source.name)).finish()
    }
}
