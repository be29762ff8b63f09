//! Whose code a run sampled. A comparison of anything but each side's own is a confident answer about the wrong
//! thing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use flameline_model::Profile;
use flameline_symbols::Language;
use flameline_symbols::recorded_path::{RecordedPath, is_dependency};

use crate::Error;
use crate::dependencies::in_virtual_environment;
use crate::side::Side;

/// What a side's runs have named so far.
#[derive(Default)]
pub(crate) struct Sampled {
    /// Source files and programs.
    paths: BTreeSet<PathBuf>,
    /// Where a profile has no whole paths: file names without their extension, or the JVM's outermost classes.
    stems: BTreeSet<(String, String)>,
}

impl Sampled {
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

    pub fn has_code_of(&self, side: &Side) -> bool {
        let is_named = |file: &String| {
            let (folder, name) = (Path::new(file).parent().unwrap_or("".as_ref()), stem(file));
            self.stems.iter().any(|(package, stem)| stem == name && folder.ends_with(package))
        };
        self.of(side).next().is_some() || (!self.stems.is_empty() && side.files().iter().any(is_named))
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

fn is_source_under(root: &Path, path: &Path) -> bool {
    let is_in_environment = || in_virtual_environment(path) && !in_virtual_environment(root);
    path.strip_prefix(root).is_ok_and(|path| !is_dependency(path)) && !is_in_environment()
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
