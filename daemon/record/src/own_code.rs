//! Whose code a run sampled. A comparison of anything but each side's own is a confident answer about the wrong
//! thing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use flameline_model::Profile;
use flameline_symbols::Language;
use flameline_symbols::recorded_path::{RecordedPath, is_dependency};

use crate::Error;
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
        for class in classes.filter(|_| profile.format == "jfr") {
            let outermost = class.split('$').next().unwrap_or(class);
            let (package, name) = outermost.rsplit_once('.').unwrap_or(("", outermost));
            self.stems
                .insert((package.replace('.', "/"), name.strip_suffix("Kt").unwrap_or(name).to_owned()));
        }
    }

    /// The files under `root` that are no dependency's.
    pub fn within<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = &'a Path> {
        let is_own = move |path: &&Path| {
            path.strip_prefix(root).is_ok_and(|path| !is_dependency(path))
                && !path.ancestors().any(|folder| folder != root && folder.join("pyvenv.cfg").is_file())
        };
        self.paths.iter().map(PathBuf::as_path).filter(is_own)
    }

    /// `files` lists the side's files, from its root.
    pub fn has_code_of(&self, side: &Side, files: impl FnOnce() -> Vec<String>) -> bool {
        let is_named = |file: &String| {
            let (folder, name) = (Path::new(file).parent().unwrap_or("".as_ref()), stem(file));
            self.stems.iter().any(|(package, stem)| stem == name && folder.ends_with(package))
        };
        self.within(&side.root).next().is_some() || (!self.stems.is_empty() && files().iter().any(is_named))
    }

    /// Fails if `side` ran a file of the tree at `other`, and its own version of that differs.
    pub fn require_none_of(&self, other: &Path, side: &Side) -> Result<(), Error> {
        let has_own = self.within(&side.root).next().is_some();
        let differs = |file: &&Path| {
            let own = side.root.join(file.strip_prefix(other).unwrap_or(file));
            // A tool that is kept in the tree but not in git, such as an interpreter, has no counterpart.
            let is_tool = has_own && !own.exists() && Language::of(file).is_none();
            !is_tool && file.is_file() && (!has_own || fs::read(file).ok() != fs::read(own).ok())
        };
        match self.within(other).filter(|file| !file.starts_with(&side.root)).find(differs) {
            Some(file) => Err(Error::OtherSide { side: side.name.clone(), file: file.to_owned() }),
            None => Ok(()),
        }
    }
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
