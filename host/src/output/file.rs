//! Where output goes. A regular file appears whole or not at all: it is written beside its place, then renamed.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use remold::Table;
use tempfile::TempPath;

use super::Format;
use super::packed::Packed;
use super::replace::{Replacement, beside, remove_on_interrupt, replace_all};
use super::tables::Folder;
use crate::failure::Failure;

pub struct Destination {
    pub name: String,
    kind: Kind,
}

enum Kind {
    Stdout,
    /// A device, a pipe or a descriptor, which cannot be replaced.
    Stream(File),
    /// Dropping the draft removes it.
    Replacement {
        file: Packed,
        draft: TempPath,
        target: PathBuf,
    },
    Tables(Folder),
}

impl Destination {
    /// No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path.filter(|path| *path != "-") else {
            return Ok(Self { name: "standard output".into(), kind: Kind::Stdout });
        };
        let name = path.display().to_string();
        let kind = Kind::open(path).map_err(|error| Failure::unwritable(&name, &error))?;
        Ok(Self { name, kind })
    }

    /// A file for each table, in the folder at `path`. It takes what [`Options::table_encoder`](super::Options) gives.
    pub fn open_tables(
        path: &Path,
        tables: &[Table],
        format: Format,
        in_use: &[&Path],
    ) -> Result<Self, Failure> {
        let folder = Folder::open(path, tables, format, in_use)?;
        Ok(Self { name: path.display().to_string(), kind: Kind::Tables(folder) })
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.kind, Kind::Stdout)
    }

    /// Whether what was written is lost unless it is committed.
    pub fn is_draft(&self) -> bool {
        matches!(self.kind, Kind::Replacement { .. } | Kind::Tables(_))
    }

    pub fn commit(self) -> Result<(), Failure> {
        Self::commit_all([self], false)
    }

    /// Replaces all of their files, in order, or none. `is_only_copy` waits until the new ones are on the disk.
    pub fn commit_all(all: impl IntoIterator<Item = Self>, is_only_copy: bool) -> Result<(), Failure> {
        let mut replacements = Vec::new();
        all.into_iter().try_for_each(|destination| destination.finish(is_only_copy, &mut replacements))?;
        replace_all(replacements)
    }

    fn finish(self, syncs: bool, replacements: &mut Vec<Replacement>) -> Result<(), Failure> {
        match self.kind {
            Kind::Stdout | Kind::Stream(_) => Ok(()),
            Kind::Replacement { file, draft, target } => {
                let finished = file.finish().and_then(|file| if syncs { file.sync_all() } else { Ok(()) });
                finished.map_err(|error| Failure::unwritable(&self.name, &error))?;
                replacements.push(Replacement { name: self.name, draft, target });
                Ok(())
            }
            Kind::Tables(folder) => folder.into_files().try_for_each(|file| file.finish(syncs, replacements)),
        }
    }

    /// Commits unless that would replace a file, and tells whether it did.
    pub fn commit_if_new(self) -> bool {
        let Kind::Replacement { file, draft, target } = self.kind else { return true };
        file.finish().is_ok() && draft.persist_noclobber(target).is_ok()
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.kind {
            Kind::Stdout => io::stdout().write(bytes),
            Kind::Stream(file) => file.write(bytes),
            Kind::Replacement { file, .. } => file.write(bytes),
            Kind::Tables(folder) => folder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.kind {
            Kind::Stdout => io::stdout().flush(),
            Kind::Stream(_) | Kind::Replacement { .. } => Ok(()),
            Kind::Tables(folder) => folder.flush(),
        }
    }
}

impl Kind {
    fn open(path: &Path) -> io::Result<Self> {
        // Opening what is there shows that we may write it. Appending respects a shell's `>>` behind /dev/stdout.
        let existing = match OpenOptions::new().append(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let metadata = existing.as_ref().map(File::metadata).transpose()?;
        let target = follow_links(path)?;
        if let Some(file) = existing
            && (is_descriptor(&target) || metadata.as_ref().is_some_and(|metadata| !metadata.is_file()))
        {
            return Ok(Self::Stream(file));
        }
        let (file, draft) = beside(&target, |path| create(path, metadata.as_ref()))?.into_parts();
        remove_on_interrupt(&draft);
        Ok(Self::Replacement { file: Packed::new(file, path)?, draft, target })
    }
}

/// Creates a file with the owner and permissions of the one that it will replace.
fn create(path: &Path, replaced: Option<&fs::Metadata>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    let Some(replaced) = replaced else { return options.open(path) };
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a group's members may give it to the group.
        let _ = fchown(&file, None, Some(replaced.gid()));
        let _ = fchown(&file, Some(replaced.uid()), None);
    }
    file.set_permissions(replaced.permissions())?;
    Ok(file)
}

/// The absolute path that `path` leads to, which need not exist. A descriptor is not followed to its file.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = folder.canonicalize()?;
        path = folder.join(name);
        match fs::read_link(&path) {
            Ok(link) if !is_descriptor(&path) => path = folder.join(link),
            _ => break,
        }
    }
    Ok(path)
}

fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}

/// Whether replacing one would replace the other.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let is_replaceable = |path: &Path| !is_descriptor(path) && (path.is_file() || !path.exists());
    matches!((follow_links(first), follow_links(second)), (Ok(first), Ok(second)) if first == second && is_replaceable(&first))
}

/// Writes to standard output. A reader that has seen enough is no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::unwritable("standard output", &error))
        }
        _ => Ok(()),
    }
}
