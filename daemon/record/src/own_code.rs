//! Whose code a run sampled or read. A comparison of anything but each side's own is a confident answer about the wrong
//! thing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use flameline_model::Profile;
use flameline_symbols::Language;
use flameline_symbols::recorded_path::RecordedPath;

use crate::Error;
use crate::command::interpreter_of;
use crate::file_kinds::{is_code, is_document, is_source_under};
use crate::footprint::Footprint;
use crate::scaffolding::is_launcher;
use crate::side::Side;
use crate::sources::Sources;

/// What a side's runs have named so far.
#[derive(Default)]
pub(crate) struct Sampled {
    /// Source files and programs.
    paths: BTreeSet<PathBuf>,
    /// Where a profile has no whole paths: file names without their extension, or the JVM's outermost classes.
    stems: BTreeSet<(String, String)>,
    /// Every file that was read, code or not.
    opened: BTreeSet<PathBuf>,
    /// It started a program that is in its tree, or was built for it alone.
    ran_own_program: bool,
}

impl Sampled {
    /// The code that a side's first run read or started. Without a footprint, that is what its command names.
    pub fn of_first_run(side: &Side, footprint: Option<&Footprint>) -> Self {
        let named = || {
            side.steps
                .iter()
                .flat_map(|step| step.command.words.iter().map(|word| step.command.folder.join(word)))
        };
        let paths = |paths: &BTreeSet<String>| Vec::from_iter(paths.iter().map(PathBuf::from));
        let real = |path: PathBuf| dunce::canonicalize(path).ok().filter(|path| path.is_file());
        let (read, ran) = match footprint {
            Some(footprint) => (paths(&footprint.read), paths(&footprint.ran)),
            None => {
                let programs = side.steps.iter().filter_map(|step| real(step.command.program().ok()?));
                (named().filter_map(real).collect(), programs.collect())
            }
        };
        let is_program = |path: &&PathBuf| interpreter_of(path).is_none_or(|name| !is_launcher(&name));
        let programs = ran.iter().filter(is_program);
        Self {
            ran_own_program: programs
                .clone()
                .any(|it| side.holds(it) && (!it.starts_with(&side.root) || is_source_under(&side.root, it))),
            paths: read
                .iter()
                .map(|path| source_of(path))
                .filter(|it| is_code(it))
                .chain(programs.cloned())
                .collect(),
            opened: read.into_iter().chain(ran).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, profile: &Profile) {
        let of_functions = profile.functions.iter().flat_map(|function| [function.file, function.module]);
        let named: BTreeSet<_> =
            of_functions.chain(profile.frames.iter().map(|it| it.file)).flatten().collect();
        for text in named.into_iter().map(|id| profile.strings.get(id)) {
            match RecordedPath::parse(text).on_this_host() {
                Some(path) => drop(self.paths.insert(path)),
                None if Language::of(text.as_ref()).is_some()
                    && !flameline_symbols::library::is_library(text) =>
                {
                    self.stems.insert((String::new(), stem(text).to_owned()));
                }
                None => {}
            }
        }
        let methods = profile.functions.iter().map(|function| profile.strings.get(function.name));
        let classes = methods.filter_map(|method| Some(method.split_once('(')?.0.rsplit_once('.')?.0));
        for class in classes.filter(|_| profile.format == "JFR") {
            let outermost = class.split('$').next().unwrap_or(class);
            let (package, name) = outermost.rsplit_once('.').unwrap_or(("", outermost));
            self.stems
                .insert((package.replace('.', "/"), name.strip_suffix("Kt").unwrap_or(name).to_owned()));
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.stems.extend(other.stems);
    }

    /// The files in the side's tree that are no dependency's.
    pub fn of<'a>(&'a self, side: &'a Side) -> impl Iterator<Item = &'a Path> {
        self.paths.iter().map(PathBuf::as_path).filter(|path| is_source_under(&side.root, path))
    }

    /// Whether it names a file of the side, which is given by its path from the root.
    pub fn names(&self, side: &Side, file: &str) -> bool {
        let (folder, name) = (Path::new(file).parent().unwrap_or("".as_ref()), stem(file));
        self.paths.contains(&side.root.join(file))
            || self.stems.iter().any(|(package, stem)| stem == name && folder.ends_with(package))
    }

    /// Has the side's `sources` keep a copy of the new code among it.
    pub fn note_in(&self, sources: &mut Sources, side: &Side) {
        sources.note_used(&side.root, |path| self.names(side, path), self.of(side));
    }

    pub fn has_code_of(&self, side: &Side) -> bool {
        self.ran_own_program
            || self.of(side).next().is_some()
            || (!self.stems.is_empty() && side.files().iter().any(|file| self.names(side, file)))
    }

    /// Fails if `side` ran another version of the code than its own, in another tree or as an installed copy.
    pub fn require_none_of_others(&self, side: &Side, sides: &[&Side]) -> Result<(), Error> {
        let roots = || {
            sides
                .iter()
                .map(|other| &other.root)
                .chain([&side.sources.state.root])
                .filter(|it| **it != side.root)
        };
        let has_own = self.of(side).next().is_some();
        let is_in_other_tree = |file: &Path| {
            let Some(root) = roots().find(|root| is_source_under(root, file)) else { return false };
            let own = side.root.join(file.strip_prefix(root).unwrap_or(file));
            // A tool that is kept in the tree but not in git, such as an interpreter, has no counterpart.
            let is_tool = has_own && !own.exists() && Language::of(file).is_none();
            !is_tool && file.is_file() && (!has_own || fs::read(file).ok() != fs::read(own).ok())
        };
        let is_copy = |file: &Path| {
            let changed = sides.iter().flat_map(|side| side.changed());
            changed.filter(|path| Path::new(path).file_name() == file.file_name()).any(|path| {
                let (ran, own) =
                    (fs::read(file).ok().filter(|bytes| !bytes.is_empty()), side.root.join(path));
                let is_same = |root: &PathBuf| ran == fs::read(root.join(path)).ok();
                ran.is_some() && !self.paths.contains(&own) && !is_same(&side.root) && roots().any(is_same)
            })
        };
        let is_wrong = |file: &&PathBuf| {
            (!side.holds(file) && is_in_other_tree(file))
                || (!is_source_under(&side.root, file) && is_copy(file))
        };
        match self.paths.iter().find(is_wrong) {
            Some(file) => Err(Error::OtherSide { side: side.title(), file: file.clone() }),
            None => Ok(()),
        }
    }
}

/// Whether timing the sides can show what the change cost. It cannot if both ran one installed program. Each side
/// comes with what its runs read and sampled.
pub(crate) fn shows_the_change(sides: [(&Side, [&Sampled; 2]); 2]) -> bool {
    let differs = |path: &&String| {
        let [old, new] = sides.map(|(side, _)| fs::read(side.root.join(path)).ok());
        old != new
    };
    let was_opened =
        |path: &&String| sides.iter().any(|(side, [read, _])| read.opened.contains(&side.root.join(path)));
    let changed = || sides.iter().flat_map(|(side, _)| side.changed());
    sides.iter().all(|(side, runs)| runs.iter().any(|run| run.has_code_of(side)))
        || changed().filter(was_opened).any(|path| differs(&path))
        || !changed().filter(|path| !is_document(path.as_ref())).any(|path| differs(&path))
}

/// Python reads a module's bytecode, and only looks at the date of its source.
pub(crate) fn source_of(path: &Path) -> PathBuf {
    let module = path.file_name().and_then(|name| name.to_str()?.split('.').next());
    match path.parent().filter(|folder| folder.ends_with("__pycache__")).zip(module) {
        Some((cache, module)) => cache.with_file_name(format!("{module}.py")),
        None => path.to_owned(),
    }
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
