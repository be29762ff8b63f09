//! The workspace's files as they are now.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flameline_symbols::Language;
use flameline_symbols::recorded_path::{RecordedPath, is_dependency, join};
use flameline_symbols::secret_files::has_secret_name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{FileIndex, is_listed};
use crate::lock::lock;
use crate::{SourceFile, Stamp};

/// Source maps are the largest files read.
const MAX_FILE_BYTES: u64 = 128 << 20;

/// The files below some roots, with the editor's unsaved text laid over them.
#[derive(Debug, Default)]
pub struct Sources {
    roots: Vec<Root>,
    index: Mutex<Option<Arc<FileIndex>>>,
    buffers: Mutex<FxHashMap<PathBuf, Arc<SourceFile>>>,
    /// What was last read from the disk, so that an unchanged file is neither read nor parsed again.
    last_read: Mutex<FxHashMap<PathBuf, LastRead>>,
    /// The files of another version, which stand in for the disk's. `None` is a file that it does not have.
    version: FxHashMap<PathBuf, Option<Arc<SourceFile>>>,
}

/// Folders of the workspace that no link leads to.
#[derive(Default)]
pub(crate) struct PlainFolders(Mutex<FxHashSet<OsString>>);

#[derive(Clone, Debug)]
struct LastRead {
    file: Weak<SourceFile>,
    /// Absent if the file was so new that another write might have left it the same.
    stamp: Option<Stamp>,
}

#[derive(Debug)]
struct Root {
    /// As the user spells it, which is how paths are handed back.
    given: PathBuf,
    /// With symbolic links resolved, such as macOS's `/tmp`.
    real: PathBuf,
}

impl Sources {
    /// Costs nothing until a function is looked for.
    pub fn new(roots: Vec<PathBuf>) -> Self {
        let root = |given: PathBuf| {
            let given = std::path::absolute(&given).unwrap_or(given);
            Root { real: dunce::canonicalize(&given).unwrap_or_else(|_| given.clone()), given }
        };
        Self { roots: roots.into_iter().map(root).collect(), ..Self::default() }
    }

    /// The workspace as another version had it. Each of `files` differs from the disk, and is absent if `None`.
    pub fn of_version(roots: Vec<PathBuf>, files: FxHashMap<PathBuf, Option<Arc<SourceFile>>>) -> Self {
        Self { version: files, ..Self::new(roots) }
    }

    /// Whether a file is one of those that differ from the disk.
    pub fn is_of_version(&self, path: &Path) -> bool {
        self.version.contains_key(path)
    }

    /// Every file that is not hidden, ignored or a dependency, in no particular order.
    pub fn files(&self) -> Vec<PathBuf> {
        self.index().files().map(Path::to_owned).collect()
    }

    /// Absolute. Every path of a workspace file that this crate returns starts with one of them.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        self.roots.iter().map(|root| root.given.as_path())
    }

    /// `path` from its root on, or all of it when it has none.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        self.roots().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path)
    }

    /// The editor's text for a file now stands in for the disk's.
    pub fn set_buffer(&self, path: &Path, text: &str) {
        let path = self.spelling(path);
        let previous = lock(&self.buffers).get(&path).cloned();
        let file = SourceFile::typed(path.clone(), text, previous.as_deref());
        lock(&self.buffers).insert(path, Arc::new(file));
    }

    pub fn close_buffer(&self, path: &Path) {
        let path = self.spelling(path);
        lock(&self.buffers).remove(&path);
    }

    /// Takes note of files that were created, deleted or renamed. True if functions may now be found
    /// elsewhere. An edit needs no notice, since a file is checked whenever it is asked for.
    pub fn files_changed(&self, paths: &[PathBuf]) -> bool {
        let Some(index) = lock(&self.index).clone() else { return false };
        let changes_index = |path: &PathBuf| {
            if !path.exists() {
                return index.contains(path)
                    || (path.extension().is_none() && index.files().any(|file| file.starts_with(path)));
            }
            let is_listed = || self.roots().any(|root| path.starts_with(root) && is_listed(root, path));
            let is_known = || {
                index.contains(path) || (path.is_dir() && index.files().any(|file| file.starts_with(path)))
            };
            path.ends_with(".gitignore") || (!is_known() && is_listed())
        };
        let changed = paths.iter().any(changes_index);
        if changed {
            *lock(&self.index) = None;
        }
        changed
    }

    /// The text that the user sees: the editor's if the file is open, else the disk's.
    pub fn current(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let buffer = lock(&self.buffers).get(path).cloned();
        buffer.or_else(|| self.saved(path))
    }

    /// How this crate spells a path that came from the editor, which may differ by links or letter case.
    pub fn spelling(&self, path: &Path) -> PathBuf {
        self.resolve(path).unwrap_or_else(|| path.into())
    }

    /// The regular file that `path` names, if it lies in the workspace once links are resolved. A path that
    /// does not even start in the workspace is refused without touching the disk.
    pub fn inside(&self, path: &Path) -> Option<PathBuf> {
        if let Some(file) = self.version.get(path) {
            return file.as_ref().map(|_| path.to_owned());
        }
        let starts_inside =
            self.roots.iter().any(|root| path.starts_with(&root.given) || path.starts_with(&root.real));
        let resolved = || starts_inside.then(|| self.resolve(path)).flatten().filter(|path| path.is_file());
        self.plain_file(path).or_else(resolved)
    }

    /// The same for one of many files, whose folders are then looked at only once. Reading it checks them again.
    pub(crate) fn inside_among(&self, path: &Path, plain: &PlainFolders) -> Option<PathBuf> {
        let folder = path.parent()?.as_os_str();
        if lock(&plain.0).contains(folder)
            && !self.version.contains_key(path)
            && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
        {
            return Some(path.into());
        }
        if self.plain_file(path).is_some_and(|file| file.as_os_str() == path.as_os_str()) {
            lock(&plain.0).insert(folder.into());
        }
        self.inside(path)
    }

    /// The workspace file at an absolute recorded path.
    pub(crate) fn at_recorded(&self, recorded: &RecordedPath, plain: &PlainFolders) -> Option<PathBuf> {
        let mut spellings = self.roots.iter().flat_map(|root| [&root.given, &root.real]);
        spellings.find_map(|root| {
            self.inside_among(&join(root, recorded.after(&RecordedPath::of_local(root))?)?, plain)
        })
    }

    pub(crate) fn is_dependency(&self, path: &Path) -> bool {
        self.roots().filter_map(|root| path.strip_prefix(root).ok()).all(is_dependency)
    }

    pub(crate) fn index(&self) -> Arc<FileIndex> {
        // The walk runs unlocked, so that a notice of changed files never waits for it.
        let known = lock(&self.index).clone();
        known.unwrap_or_else(|| {
            let index = Arc::new(FileIndex::build(self.roots(), &self.version));
            lock(&self.index).insert(index).clone()
        })
    }

    pub(crate) fn read(&self, path: &Path) -> Option<String> {
        match self.version.get(path) {
            Some(file) => file.as_ref().map(|file| file.text().to_string()),
            None => self.read_stamped(path).map(|(text, _)| text),
        }
    }

    /// The only place where a source file, a manifest or a source map is read.
    fn read_stamped(&self, path: &Path) -> Option<(String, Option<Stamp>)> {
        // A profile may name any file as a frame's, and one of secrets has no functions.
        let is_secret = |path: &PathBuf| Language::of(path).is_none() && has_secret_name(self.relative(path));
        let file = File::open(self.inside(path).filter(|path| !is_secret(path))?).ok()?;
        let stamp = Some(Stamp::of(&file.metadata().ok()?)).filter(|stamp| stamp.size <= MAX_FILE_BYTES)?;
        let settled = stamp.unsettled_for().is_zero().then_some(stamp);
        Some((decode(file).ok()?, settled))
    }

    pub(crate) fn saved(&self, path: &Path) -> Option<Arc<SourceFile>> {
        if let Some(file) = self.version.get(path) {
            return file.clone();
        }
        let last = lock(&self.last_read).get(path).cloned();
        if let Some(LastRead { file, stamp: Some(stamp) }) = last
            && let Some(file) = file.upgrade()
            && path.metadata().is_ok_and(|now| Stamp::of(&now) == stamp)
        {
            return Some(file);
        }
        let (text, stamp) = self.read_stamped(path)?;
        let mut last_read = lock(&self.last_read);
        let known = last_read.get(path).and_then(|last| last.file.upgrade());
        let unchanged = known.filter(|file| **file.text() == text);
        let file = unchanged.unwrap_or_else(|| Arc::new(SourceFile::new(path.into(), &text)));
        last_read.insert(path.into(), LastRead { file: Arc::downgrade(&file), stamp });
        Some(file)
    }

    /// A regular file that no link leads to below its root. Resolving a path looks at all the root's own folders
    /// too, which is most of the time to find thousands of files. Other systems need it for the letter case.
    fn plain_file(&self, path: &Path) -> Option<PathBuf> {
        let [root] = &self.roots[..] else { return None };
        let below = path.strip_prefix(&root.given).ok().filter(|_| cfg!(target_os = "linux"))?;
        let (mut real, mut is_file) = (root.real.clone(), false);
        for component in below.components() {
            let Component::Normal(name) = component else { return None };
            real.push(name);
            is_file = real.symlink_metadata().ok().filter(|metadata| !metadata.is_symlink())?.is_file();
        }
        is_file.then(|| root.given.iter().chain(below).collect())
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let real = dunce::canonicalize(path).ok()?;
        self.roots.iter().find_map(|root| Some(root.given.join(real.strip_prefix(&root.real).ok()?)))
    }
}

/// A source file's bytes as text.
pub fn decode(file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
