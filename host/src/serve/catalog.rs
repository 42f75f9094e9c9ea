//! The transforms of a folder, kept in step with its files.
//!
//! The folder is polled, which also works on network mounts and through swapped symbolic links. A change counts once
//! it has held for one poll, so a file that is half written, or briefly away during a save, is not acted on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;
use std::{fs, io, mem, thread};

use remold::Language;
use serde_json::{Value, json};

use super::recorder::{Recorder, Stamps, stamp};
use super::version::Version;
use super::{Server, log};
use crate::failure::{Failure, Status};
use crate::report::Message;

const POLL: Duration = Duration::from_millis(100);
/// Files that never stop changing are read after this many polls all the same.
const MAX_UNSETTLED_POLLS: u32 = 5;

#[derive(Default)]
pub struct Catalog(RwLock<BTreeMap<String, Entry>>);

#[derive(Default)]
struct Entry {
    /// The last that compiled.
    version: Option<Arc<Version>>,
    /// Why the files on disk are not in use.
    error: Option<String>,
}

impl Catalog {
    pub fn get(&self, name: &str) -> Option<Arc<Version>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(name)?.version.clone()
    }

    pub fn listing(&self) -> Value {
        let describe = |(name, Entry { version, error }): (&String, &Entry)| {
            let language =
                |version: &Version| Language::ALL.iter().find(|(each, _)| *each == version.language);
            json!({
                "name": name,
                "language": version.as_deref().and_then(language).map(|(_, name)| name),
                "hash": version.as_ref().and_then(|version| version.hash.to_str().ok()),
                "status": match (version, error) {
                    (Some(_), None) => "ok",
                    (Some(_), Some(_)) => "stale",
                    (None, _) => "broken",
                },
                "error": error,
            })
        };
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        json!({"transforms": entries.iter().map(describe).collect::<Value>()})
    }

    fn change<T>(&self, change: impl FnOnce(&mut BTreeMap<String, Entry>) -> T) -> T {
        change(&mut self.0.write().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The files that claim one name. More than one is a mistake.
type Claims = Vec<(PathBuf, Language)>;

#[derive(Default)]
struct Watched {
    /// What the last attempt to load saw, and what the last poll did.
    tried: Stamps,
    polled: Stamps,
    unsettled_polls: u32,
}

/// Loads every spec in the folder or fails, and then follows the folder on a thread.
pub fn watch(folder: &Path, server: &Arc<Server>) -> Result<(), Failure> {
    let mut watched = BTreeMap::<String, Watched>::new();
    for (name, claims) in scan(folder).map_err(|error| Failure::unreadable(folder.display(), &error))? {
        watched.entry(name.clone()).or_default().load(&name, &claims, server)?;
    }
    let (folder, server, mut is_readable) = (folder.to_owned(), Arc::clone(server), true);
    let follow = move || {
        loop {
            thread::sleep(POLL);
            let scanned = scan(&folder);
            match (mem::replace(&mut is_readable, scanned.is_ok()), scanned) {
                (_, Ok(specs)) => poll(&specs, &mut watched, &server),
                (true, Err(error)) => {
                    log::write("error", "folder unreadable", json!({"error": error.to_string()}))
                }
                (false, Err(_)) => {}
            }
        }
    };
    let spawned = thread::Builder::new().spawn(follow);
    spawned
        .map(drop)
        .map_err(|error| Failure::usage(Message::error(format!("cannot start a thread: {error}"))))
}

fn scan(folder: &Path) -> io::Result<BTreeMap<String, Claims>> {
    let mut specs = BTreeMap::<String, Claims>::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let Some((name, language)) = path.file_name().and_then(|file| name_and_language(file.to_str()?))
            && path.is_file()
        {
            specs.entry(name.into()).or_default().push((path.clone(), language));
        }
    }
    Ok(specs)
}

/// `orders.v2.jolt.json` is the JOLT spec `orders.v2`. Hidden files are editors' own.
fn name_and_language(file: &str) -> Option<(&str, Language)> {
    let lower = file.to_ascii_lowercase();
    let language = Language::of_file(&lower).filter(|_| !file.starts_with('.'))?;
    let stem = lower.strip_suffix(".json").or(lower.strip_suffix(".jsonc")).unwrap_or(&lower);
    Some((&file[..stem.rfind('.')?], language))
}

fn poll(specs: &BTreeMap<String, Claims>, watched: &mut BTreeMap<String, Watched>, server: &Server) {
    for name in specs.keys() {
        watched.entry(name.clone()).or_default();
    }
    watched.retain(|name, watched| {
        let claims = specs.get(name).map_or(&[][..], Vec::as_slice);
        if !watched.is_due(claims) {
            return !claims.is_empty() || !watched.tried.is_empty();
        }
        if claims.is_empty() {
            server.catalog.change(|entries| entries.remove(name));
            server.metrics.forget(name);
            log::write("info", "removed", json!({"transform": name}));
        } else if let Err(failure) = watched.load(name, claims, server) {
            let error = failure.plain_text();
            let is_stale = server.catalog.get(name).is_some();
            log::write(
                "error",
                "broken",
                json!({"transform": name, "error": error, "kept_last_good": is_stale}),
            );
            server.catalog.change(|entries| entries.entry(name.clone()).or_default().error = Some(error));
        }
        !claims.is_empty()
    });
}

impl Watched {
    fn is_due(&mut self, claims: &[(PathBuf, Language)]) -> bool {
        let paths = self.tried.keys().chain(claims.iter().map(|(path, _)| path));
        let now: Stamps = paths.map(|path| (path.clone(), stamp(path))).collect();
        let is_unchanged = now == self.tried && !claims.is_empty();
        self.unsettled_polls = if is_unchanged { 0 } else { self.unsettled_polls + 1 };
        let has_held = mem::replace(&mut self.polled, now) == self.polled;
        self.unsettled_polls > 0
            && (has_held || (self.unsettled_polls >= MAX_UNSETTLED_POLLS && !claims.is_empty()))
    }

    fn load(&mut self, name: &str, claims: &[(PathBuf, Language)], server: &Server) -> Result<(), Failure> {
        self.tried = claims.iter().map(|(path, _)| (path.clone(), stamp(path))).collect();
        self.unsettled_polls = 0;
        let refuse = |reason: &str| {
            let files = claims.iter().map(|(path, _)| path.display());
            Failure::usage(files.fold(Message::error(reason), Message::at)).with_status(Status::Spec)
        };
        // These would need escaping in a metric's label.
        if name.contains(['"', '\\', '\n']) {
            return Err(refuse("a spec's name cannot hold a quote, a backslash or a line break"));
        }
        let (series, recorder) = (server.metrics.series(name), Recorder::default());
        let loaded = match claims {
            [(path, language)] => Version::load(path, *language, series.clone(), server, &recorder),
            _ => Err(refuse(&format!("several specs have the name `{name}`"))),
        };
        self.tried.extend(recorder.files());
        series.broken.set(loaded.is_err().into());
        let version = Arc::new(loaded?);
        let entry = Entry { version: Some(Arc::clone(&version)), error: None };
        server.catalog.change(|entries| entries.insert(name.into(), entry));
        log::write("info", "loaded", json!({"transform": name, "hash": version.hash.to_str().ok()}));
        for warning in version.transform.warnings() {
            log::write("warning", "spec warning", json!({"transform": name, "warning": warning.to_string()}));
        }
        Ok(())
    }
}
