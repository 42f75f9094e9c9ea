//! Which files a compilation depends on, and how to tell that one has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use std::{fs, io};

use remold::{Limits, Resolved, Resolver};
use sha2::{Digest, Sha256};

use crate::spec::Files;

/// Changes whenever a file is written or replaced. None if there is no file.
pub type Stamp = Option<(u64, SystemTime, [i64; 3])>;

pub type Stamps = BTreeMap<PathBuf, Stamp>;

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
    pub fn read<T>(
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

    pub fn hash(&self) -> String {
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
