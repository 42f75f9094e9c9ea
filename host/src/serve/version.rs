//! One compilation of a spec. Requests hold it by `Arc`, so its code is freed when the last of them ends.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use axum::http::HeaderValue;
use prometheus_client::metrics::gauge::Gauge;
use remold::{
    Compiler, Context, Error, FaultKind, Language, Limits, Resolved, Resolver, Runner, Spec, Transform,
};
use sha2::{Digest, Sha256};

use super::Server;
use super::metrics::Series;
use crate::failure::{Failure, Status};
use crate::input::{self, read_text};
use crate::report::Message;
use crate::spec::{Files, Program};
use crate::tables;

/// About a millisecond: what a record may take of a thread that other connections are waiting for.
const QUICK_STEPS: u64 = 100_000;
const QUICK_MEMORY_BYTES: usize = 1 << 20;
/// Steps only approximate time. After a record that overran like this, jobs take all for a while.
const OVERRUN: Duration = Duration::from_millis(50);
const PROBATION: Duration = Duration::from_secs(5);

/// Changes whenever a file is written or replaced. None if there is no file.
pub type Stamp = Option<(u64, SystemTime, [i64; 3])>;

pub type Stamps = std::collections::BTreeMap<PathBuf, Stamp>;

pub fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    // A copy can keep its original's time of modification.
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        [metadata.ino().cast_signed(), metadata.ctime(), metadata.ctime_nsec()]
    };
    #[cfg(not(unix))]
    let identity = [0; 3];
    Some((metadata.len(), metadata.modified().ok()?, identity))
}

/// Notes each file that a compilation reads or misses, as it was just before.
#[derive(Clone, Debug, Default)]
pub struct Recorder(Arc<Mutex<(Stamps, Sha256)>>);

impl Recorder {
    fn read<T>(
        &self,
        path: PathBuf,
        read: impl FnOnce(&Path, &mut Sha256) -> io::Result<T>,
    ) -> io::Result<T> {
        let (files, hash) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        files.entry(path.clone()).or_insert_with(|| stamp(&path));
        read(&path, hash)
    }

    pub fn files(&self) -> Stamps {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    fn hash(&self) -> String {
        let digest = self.0.lock().unwrap_or_else(PoisonError::into_inner).1.clone().finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Resolver for Recorder {
    fn resolve(&self, path: &str, from: &str) -> io::Result<Resolved> {
        self.read(Path::new(from).with_file_name(path), |_, hash| {
            Files { limit: Limits::default().spec_bytes }
                .resolve(path, from)
                .inspect(|resolved| hash.update(&resolved.text))
        })
    }
}

pub struct Version {
    pub transform: Transform,
    pub language: Language,
    /// SHA-256 of the spec and of the files that it names, in the order of reading.
    pub hash: HeaderValue,
    /// How a pipeline wants streams read.
    pub input: input::Options,
    pub series: Series,
    context: Option<Context>,
    quick_limits: Limits,
    quick: Mutex<Quick>,
    loaded: Gauge,
}

#[derive(Default)]
struct Quick {
    /// At most one for each of Tokio's threads.
    runners: Vec<Runner>,
    barred_until: Option<Instant>,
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

        let mut quick_limits = limits;
        quick_limits.steps = limits.steps.min(QUICK_STEPS);
        quick_limits.memory_bytes = limits.memory_bytes.min(QUICK_MEMORY_BYTES);
        let input = input::Options::default().for_transform(&program.transform)?;
        server.metrics.versions.inc();
        Ok(Self {
            transform: program.transform,
            language,
            hash: recorder.hash().try_into().expect("hexadecimal digits suit a header"),
            input,
            series,
            context: program.context,
            quick_limits,
            quick: Mutex::default(),
            loaded: server.metrics.versions.clone(),
        })
    }

    /// With the full limits, for a job.
    pub fn runner(&self, context: Option<Context>) -> Runner {
        let mut runner = self.transform.runner();
        runner.set_context(context.or_else(|| self.context.clone()));
        runner
    }

    /// None if the record needs more than the short budget. Running has no effects, so a job can start afresh.
    pub fn run_quickly(&self, record: &[u8], context: Option<&Context>) -> Option<Result<Vec<u8>, Error>> {
        let (lock, began) = (|| self.quick.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let runner = Some(lock()).filter(|quick| quick.barred_until < Some(began))?.runners.pop();
        let mut runner = runner.unwrap_or_else(|| self.transform.runner_within(self.quick_limits));
        let mut out = Vec::with_capacity(1000);
        let ran = runner.load(record, 0..record.len()).and_then(|mut record| {
            match context.or(self.context.as_ref()) {
                Some(context) => record.with_context(context).run(&mut out),
                None => record.run(&mut out),
            }
        });
        if began.elapsed() > OVERRUN {
            lock().barred_until = Some(Instant::now() + PROBATION);
        }
        lock().runners.push(runner);
        match ran {
            Err(Error::Failed { kind: FaultKind::Limit, .. }) => None,
            ran => Some(ran.map(|()| out)),
        }
    }
}

impl Drop for Version {
    fn drop(&mut self) {
        self.loaded.dec();
    }
}
