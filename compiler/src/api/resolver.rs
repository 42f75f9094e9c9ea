//! Finding the specs that other specs name.

use std::path::Path;
use std::{env, fmt, fs, io};

/// Supplies the steps of a pipeline and the imports of a JSLT module.
pub trait Resolver: fmt::Debug + Send + Sync {
    /// Finds `path`, as written in the spec that is named `from`.
    fn resolve(&self, path: &str, from: &str) -> io::Result<Resolved>;
}

/// A spec that a [`Resolver`] found.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// What diagnostics call it. Every path to one spec should give the same name.
    pub name: String,
    /// The spec itself.
    pub text: String,
}

impl Resolved {
    /// The file that `path` names, relative to the one named `from`, with the text that `read` gives for it.
    pub fn of_file(
        path: &str,
        from: &str,
        read: impl FnOnce(&Path) -> io::Result<String>,
    ) -> io::Result<Self> {
        let file = Path::new(from).parent().unwrap_or(Path::new("")).join(path).canonicalize()?;
        let name = file.strip_prefix(env::current_dir()?).unwrap_or(&file).display().to_string();
        Ok(Self { name, text: read(&file)? })
    }
}

/// Reads files, relative to the one that names them. A spec can then show any readable file in a diagnostic, so
/// use it only for specs that you trust.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileResolver;

impl Resolver for FileResolver {
    fn resolve(&self, path: &str, from: &str) -> io::Result<Resolved> {
        Resolved::of_file(path, from, |file| fs::read_to_string(file))
    }
}
