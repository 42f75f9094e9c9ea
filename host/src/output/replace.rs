//! Puts finished drafts in the places of their files: all of them, or none.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};
use std::{fs, io};

use tempfile::{NamedTempFile, TempPath};

use crate::failure::Failure;

/// An interrupt removes these. It waits for the lock, so it cannot come between two renames.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) struct Replacement {
    /// As the user wrote it.
    pub name: String,
    pub draft: TempPath,
    pub target: PathBuf,
}

/// Makes a file beside `target`, which is removed when it is dropped.
pub(super) fn beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".remold-").make_in(target.parent().unwrap_or(target), make)
}

/// If one fails, the files that were already replaced are put back.
pub(super) fn replace_all(replacements: Vec<Replacement>) -> Result<(), Failure> {
    let _uninterrupted = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut replaced, count) = (Vec::new(), replacements.len());
    for Replacement { name, draft, target } in replacements {
        let may_be_undone = replaced.len() + 1 < count && target.exists();
        let old = may_be_undone.then(|| keep(&target)).transpose();
        match old.and_then(|old| Ok(draft.persist(&target).map(|()| old)?)) {
            Ok(old) => replaced.push((target, old)),
            Err(error) => {
                replaced.into_iter().for_each(|(target, old)| put_back(&target, old));
                return Err(Failure::unwritable(name, &error));
            }
        }
    }
    Ok(())
}

/// A second name for the file, or a copy where the file system has no hard links.
fn keep(target: &Path) -> io::Result<TempPath> {
    let linked = beside(target, |old| fs::hard_link(target, old)).map(NamedTempFile::into_temp_path);
    linked.or_else(|_| {
        let old = beside(target, |old| fs::File::create_new(old))?.into_temp_path();
        fs::copy(target, &old).map(|_| old)
    })
}

/// The error that led here is the one to report. An old file that cannot go back stays under its second name.
fn put_back(target: &Path, old: Option<TempPath>) {
    match old.map(|old| old.persist(target)) {
        Some(Ok(())) => {}
        Some(Err(refused)) => drop(refused.path.keep()),
        None => drop(fs::remove_file(target)),
    }
}

pub(super) fn remove_on_interrupt(draft: &Path) {
    const INTERRUPTED: i32 = 130;
    static HANDLER: Once = Once::new();
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner).push(draft.into());
    HANDLER.call_once(|| {
        // This declines if a signal is being ignored, as under `nohup`.
        let _ = ctrlc::try_set_handler(|| {
            let drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
            for draft in drafts.iter() {
                let _ = fs::remove_file(draft);
            }
            std::process::exit(INTERRUPTED);
        });
    });
}
