//! Compiling ahead of time, to an object file that needs only `remold-runtime`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use remold_runtime::precompiled::descriptor::{self, Descriptor};
use remold_runtime::{memory, stack};

use crate::codegen::ObjectWriter;
use crate::diagnostic::{Location, Problem, Span};
use crate::engine::Sites;
use crate::ir::Op;
use crate::{Compiler, FileResolver, Language, Severity, Spec, Transform, opt};

/// A transform as code for this operating system and architecture. It needs no optional processor feature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectFile {
    /// For the system's linker.
    pub bytes: Vec<u8>,
    /// Declares its one symbol, `remold_spec_NAME`, for C.
    pub header: String,
}

/// Why a transform cannot be compiled ahead of time. `Debug` shows it as `Display` does, for a build script's `main`.
#[derive(Clone)]
pub struct BuildError(String);

impl BuildError {
    fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

/// In a build script: compiles a spec into the package, where `remold_runtime::precompiled!(name)` finds it.
///
/// The file's name tells the language. For a chain, or other settings, use [`Transform::link`].
///
/// ```no_run
/// fn main() -> Result<(), remold::BuildError> {
///     remold::build("labels", "specs/labels.jolt.json")
/// }
/// ```
#[allow(clippy::needless_doctest_main, reason = "it is a build script")]
pub fn build(name: &str, path: &str) -> Result<(), BuildError> {
    let language = Language::of_file(path).ok_or_else(|| {
        BuildError(format!("the name of {path} must tell its language, as `x.jolt.json` and `x.jmespath` do"))
    })?;
    let text =
        fs::read_to_string(path).map_err(|error| BuildError(format!("cannot read {path}: {error}")))?;
    let spec = Spec::new(language, &text).named(path);
    Compiler::new().resolver(FileResolver).compile(&[spec]).map_err(BuildError::new)?.link(name)
}

impl Transform {
    /// Compiles it ahead of time, with its limits. `name` may have ASCII letters, digits and `_`.
    ///
    /// Lookup tables, a pipeline's typed columns and registered functions live in this process, and are refused.
    pub fn to_object(&self, name: &str) -> Result<ObjectFile, BuildError> {
        memory::catch(|| stack::deep(|| self.write_object(name)))
            .map_err(|_| BuildError::new(memory::REFUSED))?
    }

    fn write_object(&self, name: &str) -> Result<ObjectFile, BuildError> {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(BuildError(format!(
                "the name `{name}` must be made of ASCII letters, digits and `_`"
            )));
        }
        let refusal = |part: String| {
            BuildError(format!(
                "this spec cannot be compiled ahead of time: an object file cannot hold {part}"
            ))
        };
        if let Some(table) = self.lookup_tables().first() {
            return Err(refusal(format!("the lookup table {}", table.name())));
        }
        let (compiled, symbol) = (&**self.0, format!("remold_spec_{name}"));
        let general = compiled.lowered().has(Op::is_speculative).then(|| opt::general(&compiled.written));
        let mut writer = ObjectWriter::new(&symbol, compiled.lowered()).map_err(BuildError::new)?;
        let mut programs = Vec::new();
        for program in [compiled.lowered()].into_iter().chain(&general) {
            let mut sites = Sites::default();
            let (links, frame_bytes) = writer.add(program, &mut sites).map_err(BuildError::new)?;
            let sites =
                sites.spans.into_iter().chain([Span::default()]).map(|span| self.site(span)).collect();
            programs.push(descriptor::Program { links, frame_bytes, sites });
        }
        let tables = self.tables().iter().map(|table| table.name.clone()).collect();
        let descriptor =
            Descriptor { limits: compiled.limits(), tables, programs }.write().map_err(refusal)?;
        Ok(ObjectFile {
            bytes: writer.finish(&symbol, descriptor).map_err(BuildError::new)?,
            header: header(&symbol),
        })
    }

    fn site(&self, span: Span) -> descriptor::Site {
        let diagnostic = Problem::new(span, "").into_diagnostic(Severity::Error, &self.0.sources);
        let Location { spec, line, column, .. } = diagnostic.location();
        (spec.into(), line, column, self.0.is_public(span))
    }

    /// In a build script: tells Cargo to link this transform into the package, to show its warnings, and to run the
    /// script again when one of its files changes. It runs `ar`, and refuses to cross-compile.
    pub fn link(&self, name: &str) -> Result<(), BuildError> {
        let variable =
            |key| env::var(key).map_err(|_| BuildError(format!("{key} is not set: is this a build script?")));
        let (folder, host, target) =
            (PathBuf::from(variable("OUT_DIR")?), variable("HOST")?, variable("TARGET")?);
        if host != target {
            return Err(BuildError(format!(
                "remold generates code for {host}, where it runs, and not for {target}"
            )));
        }
        let library = format!("remold_spec_{name}");
        let object = folder.join(format!("{library}.o"));
        fs::write(&object, self.to_object(name)?.bytes)
            .map_err(|error| BuildError(format!("cannot write {}: {error}", object.display())))?;
        let archived =
            Command::new("ar").arg("crs").arg(folder.join(format!("lib{library}.a"))).arg(object).status();
        let status = archived.map_err(|error| BuildError(format!("cannot run `ar`: {error}")))?;
        if !status.success() {
            return Err(BuildError(format!("`ar` failed: {status}")));
        }
        println!(
            "cargo::rustc-link-search=native={}\ncargo::rustc-link-lib=static={library}",
            folder.display()
        );
        for source in self.0.sources.iter().filter(|source| Path::new(&source.name).is_file()) {
            println!("cargo::rerun-if-changed={}", source.name);
        }
        for warning in self.warnings() {
            warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        }
        Ok(())
    }
}

fn header(symbol: &str) -> String {
    format!(
        "/* Written by remold. Pass the address of this object to remold_load, which remold.h declares. */\n\
         #pragma once\n\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         extern const struct RemoldObject {symbol};\n\n\
         #ifdef __cplusplus\n}}\n#endif\n"
    )
}
