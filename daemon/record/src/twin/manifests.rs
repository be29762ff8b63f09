//! The lists of dependencies that differ between a checkout and the working tree.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::scaffolding::is_among;

/// One of these marks a folder as a Python project's.
pub(super) const PYTHON_PROJECT_FILES: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements", "Pipfile"];

/// Where package.json says what to install.
const NODE_KEYS: [&str; 7] = [
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "overrides",
    "resolutions",
    "pnpm",
];
/// The same for pyproject.toml. The first three hold requirements as pip takes them.
const PYTHON_KEYS: [&str; 7] = [
    "/project/dependencies",
    "/project/optional-dependencies",
    "/dependency-groups",
    "/tool/poetry/dependencies",
    "/tool/poetry/dev-dependencies",
    "/tool/poetry/group",
    "/tool/uv/sources",
];

/// A list that differs. Go, Cargo, Maven, Gradle and Bundler need none: they follow each side's list by themselves.
pub(super) struct Manifest {
    /// From the repository's root.
    pub path: PathBuf,
    pub kind: Kind,
    /// The checkout's, and the working tree's.
    texts: [String; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Node,
    /// A file for `pip install -r`.
    Requirements,
    PythonProject,
    Conda,
    Composer,
}

/// Whether a file lists packages that are installed by hand, and other ones under the two roots.
pub(crate) fn asks_for_other_packages(path: &Path, roots: [&Path; 2]) -> bool {
    Manifest::changed(path, roots).is_some()
}

impl Manifest {
    /// `None` unless the checkout has such a list at `path`, and it asks for other packages than the working tree's.
    pub fn changed(path: &Path, roots: [&Path; 2]) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_in = |folder: &str| path.parent().is_some_and(|it| it.ends_with(folder));
        let kind = match name {
            _ if is_among("package.json package-lock.json npm-shrinkwrap.json", name) => Kind::Node,
            _ if is_among("pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock bun.lockb", name) => {
                Kind::Node
            }
            _ if name.ends_with(".txt") && (name.contains("requirements") || is_in("requirements")) => {
                Kind::Requirements
            }
            _ if is_among("pyproject.toml setup.py setup.cfg", name) => Kind::PythonProject,
            _ if is_among("uv.lock poetry.lock pdm.lock Pipfile.lock", name) => Kind::PythonProject,
            "environment.yml" | "environment.yaml" => Kind::Conda,
            "composer.lock" => Kind::Composer,
            _ => return None,
        };
        let [old, new] = roots.map(|root| File::open(root.join(path)).and_then(flameline_source::decode));
        let manifest = Self { path: path.to_owned(), kind, texts: [old.ok()?, new.unwrap_or_default()] };
        (manifest.wanted(0) != manifest.wanted(1)).then_some(manifest)
    }

    /// Its folder, from the repository's root.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or("".as_ref())
    }

    /// The requirements for pip that only one side lists.
    pub fn own_requirements(&self, side: usize) -> Vec<String> {
        let listed = |side: usize| match self.kind {
            Kind::Requirements => lines(&self.texts[side]).map(str::to_owned).collect(),
            _ => {
                let document: Value = toml_edit::de::from_str(&self.texts[side]).unwrap_or_default();
                BTreeSet::from_iter(
                    PYTHON_KEYS[..3].iter().filter_map(|key| document.pointer(key)).flat_map(listed_in),
                )
            }
        };
        listed(side).difference(&listed(1 - side)).cloned().collect()
    }

    /// Each package for which the working tree's package.json asks another version, with that version.
    pub fn bumped_packages(&self) -> Vec<(String, String)> {
        let [old, new] =
            self.texts.each_ref().map(|text| serde_json::from_str::<Value>(text).unwrap_or_default());
        let bumped = |key: &&str| {
            let wanted = new[key].as_object().into_iter().flatten();
            let other =
                wanted.filter(|(name, version)| old[key].get(name).is_some_and(|old| old != *version));
            Vec::from_iter(
                other.map(|(name, version)| (name.clone(), version.as_str().unwrap_or_default().to_owned())),
            )
        };
        NODE_KEYS[..2].iter().flat_map(bumped).collect()
    }

    /// The part of a side's list that decides what is installed.
    fn wanted(&self, side: usize) -> Value {
        let text = &self.texts[side];
        let parts = |document: Option<Value>, keys: &[String]| {
            document.map_or(text.as_str().into(), |it| {
                Value::from_iter(keys.iter().map(|key| it.pointer(key).cloned()))
            })
        };
        let has_version =
            |line: &&str| ["==", ">=", "<=", "~=", " @ "].iter().any(|sign| line.contains(sign));
        match self.path.file_name().and_then(|name| name.to_str()) {
            Some("package.json") => {
                parts(serde_json::from_str(text).ok(), &NODE_KEYS.map(|key| format!("/{key}")))
            }
            Some("pyproject.toml") => {
                parts(toml_edit::de::from_str(text).ok(), &PYTHON_KEYS.map(String::from))
            }
            Some("setup.py" | "setup.cfg") => lines(text).filter(has_version).collect(),
            _ => lines(text).collect(),
        }
    }
}

/// Without comments and blank lines.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().map(|line| line.split(" #").next().unwrap_or(line).trim());
    code.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The strings of a list, or of a table of lists.
fn listed_in(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(|item| Some(item.as_str()?.to_owned())).collect(),
        Value::Object(groups) => groups.values().flat_map(listed_in).collect(),
        _ => Vec::new(),
    }
}
