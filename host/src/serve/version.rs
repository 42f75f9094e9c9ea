//! One compilation of a spec. Requests hold it by `Arc`, so its code is freed when the last of them ends.

use std::fs;
use std::path::Path;

use axum::http::HeaderValue;
use prometheus_client::metrics::gauge::Gauge;
use remold::{Compiler, Context, Error, Language, Runner, Spec, Transform};
use sha2::Digest;

use super::Server;
use super::metrics::Series;
use super::quick::Quick;
use super::recorder::Recorder;
use crate::failure::{Failure, Status};
use crate::input::{self, read_text};
use crate::report::Message;
use crate::spec::Program;
use crate::tables;

pub struct Version {
    pub transform: Transform,
    pub language: Language,
    /// SHA-256 of the spec and of the files that it names, in the order of reading.
    pub hash: HeaderValue,
    /// How a pipeline wants streams read.
    pub input: input::Options,
    pub series: Series,
    context: Option<Context>,
    quick: Quick,
    loaded: Gauge,
}

impl Version {
    pub fn load(
        path: &Path,
        language: Language,
        series: Series,
        server: &Server,
        recorder: &Recorder,
    ) -> Result<Self, Failure> {
        let text = recorder.read(path.into(), |path, hash| {
            read_text(path, server.options.limits().spec_bytes).inspect(|text| hash.update(text))
        });
        let text = text.map_err(|error| Failure::unreadable(path.display(), &error))?;
        let (limits, context) = (server.options.limits(), server.scopes.own.clone());
        let compiler = Compiler::new().limits(limits).resolver(recorder.clone());
        let compiler = server.options.files_dir.iter().fold(compiler, Compiler::files_directory);
        let transform = compiler.compile(&[Spec::new(language, &text).named(path.display().to_string())])?;
        if transform.tables().len() > 1 {
            let message = Message::error("a response cannot hold several tables").at(path.display());
            return Err(Failure::new(Status::Spec, message.help("give each table a pipeline of its own")));
        }
        for table in transform.lookup_tables() {
            let Some(file) = table.file() else { continue };
            let path = Path::new(table.declared_in()).with_file_name(file);
            let hashed =
                recorder.read(path.clone(), |path, hash| fs::read(path).map(|rows| hash.update(rows)));
            hashed.map_err(|error| Failure::unreadable(path.display(), &error))?;
        }
        let program = Program { transform, context, limits, table_files: Vec::new() };
        tables::load(&program, &[], 1)?;

        let input = input::Options::default().for_transform(&program.transform)?;
        server.metrics.versions.inc();
        Ok(Self {
            quick: Quick::new(program.transform.clone(), limits),
            transform: program.transform,
            language,
            hash: recorder.hash().try_into().expect("hexadecimal digits suit a header"),
            input,
            series,
            context: program.context,
            loaded: server.metrics.versions.clone(),
        })
    }

    /// With the full limits, for a job.
    pub fn runner(&self, context: Option<Context>) -> Runner {
        let mut runner = self.transform.runner();
        runner.set_context(context.or_else(|| self.context.clone()));
        runner
    }

    /// None if the record is for a job.
    pub fn run_quickly(&self, record: &[u8], context: Option<&Context>) -> Option<Result<Vec<u8>, Error>> {
        self.quick.run(record, context.or(self.context.as_ref()))
    }
}

impl Drop for Version {
    fn drop(&mut self) {
        self.loaded.dec();
    }
}
