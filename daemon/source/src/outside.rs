//! Dependencies and standard libraries on this disk. They are looked for only when the user asks for a
//! jump, and never read.

use std::env;
use std::path::{Path, PathBuf};

use flameline_symbols::recorded_path::{Origin, RecordedPath, join};

use crate::{Locator, Missing};

/// Where this machine's toolchains keep sources.
#[derive(Clone, Debug, Default)]
pub struct Toolchains {
    pub go_root: Option<PathBuf>,
    pub go_module_cache: Option<PathBuf>,
    pub cargo_home: Option<PathBuf>,
    pub rustup_home: Option<PathBuf>,
    /// Folders that hold `lib/python3.x`.
    pub python_prefixes: Vec<PathBuf>,
}

impl Toolchains {
    /// From the environment and the tools' defaults. No tool is run.
    pub fn from_environment() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = |folder| env::home_dir().map(|home| home.join(folder));
        let go_path =
            env::var_os("GOPATH").and_then(|list| env::split_paths(&list).next()).or_else(|| home("go"));
        let pythons = [variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"), installation_of("python3")];
        Self {
            go_root: variable("GOROOT").or_else(|| installation_of("go")),
            go_module_cache: variable("GOMODCACHE").or_else(|| Some(go_path?.join("pkg/mod"))),
            cargo_home: variable("CARGO_HOME").or_else(|| home(".cargo")),
            rustup_home: variable("RUSTUP_HOME").or_else(|| home(".rustup")),
            python_prefixes: pythons.into_iter().flatten().collect(),
        }
    }
}

impl Locator<'_> {
    /// The file of a function that is not the workspace's own, or else everything that was tried.
    pub fn find_outside(&self, missing: &Missing, toolchains: &Toolchains) -> Result<PathBuf, Vec<String>> {
        let mut tried = missing.tried.clone();
        let Some(path) = missing.recorded.as_deref().and_then(RecordedPath::of_file) else {
            return Err(tried);
        };
        let roots: Vec<&Path> = self.sources.roots().collect();
        let mut candidates: Vec<PathBuf> = self.path_map.apply(&path).chain(path.on_this_host()).collect();
        if path.origin == Origin::Relative {
            candidates.extend(roots.iter().filter_map(|root| join(root, &path.segments)));
        }
        candidates.extend(match Path::new(path.base_name()).extension().and_then(|ending| ending.to_str()) {
            Some("go" | "s") => go(&path, &roots, toolchains),
            Some("rs") => rust(&path, toolchains),
            Some("py") => python(&path, &roots, toolchains),
            _ => packages(&path, &roots),
        });
        for candidate in candidates {
            if candidate.is_file() {
                return Ok(candidate);
            }
            let text = candidate.display().to_string();
            if !tried.contains(&text) {
                tried.push(text);
            }
        }
        Err(tried)
    }
}

fn go(path: &RecordedPath, roots: &[&Path], toolchains: &Toolchains) -> Vec<PathBuf> {
    let Some(module) = path.within_dependency() else {
        let in_library = after(path, "src").unwrap_or(&path.segments);
        return below(toolchains.go_root.iter().map(|root| root.join("src")), in_library);
    };
    // The module cache spells a capital as `!` and the small letter. `vendor` has no versions.
    let escape = |letter: char| {
        if letter.is_ascii_uppercase() { format!("!{}", letter.to_ascii_lowercase()) } else { letter.into() }
    };
    let mut cached = module.to_vec();
    let versioned = module.iter().position(|segment| segment.contains('@')).map_or(0, |at| at + 1);
    cached[..versioned].iter_mut().for_each(|segment| *segment = segment.chars().map(escape).collect());
    let unescape = |segment: &String| {
        let mut parts = segment.split('@').next().unwrap_or_default().split('!');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            text + &part.get(..1).unwrap_or_default().to_uppercase() + part.get(1..).unwrap_or_default()
        })
    };
    let vendored: Vec<String> = module.iter().map(unescape).collect();
    let mut found = below(roots.iter().map(|root| root.join("vendor")), &vendored);
    found.extend(below(toolchains.go_module_cache.clone(), &cached));
    found
}

fn rust(path: &RecordedPath, toolchains: &Toolchains) -> Vec<PathBuf> {
    if let Some(in_library) = after(path, "library") {
        let installed = toolchains.rustup_home.iter().flat_map(|home| children(&home.join("toolchains")));
        return below(installed.map(|toolchain| toolchain.join("lib/rustlib/src/rust/library")), in_library);
    }
    let registries = toolchains.cargo_home.iter().flat_map(|home| children(&home.join("registry/src")));
    path.within_dependency().map(|in_crate| below(registries, in_crate)).unwrap_or_default()
}

fn python(path: &RecordedPath, roots: &[&Path], toolchains: &Toolchains) -> Vec<PathBuf> {
    let relative = (path.origin == Origin::Relative).then_some(&path.segments[..]);
    let Some(in_package) = path.within_dependency().or(after(path, "Lib")).or(relative) else {
        return Vec::new();
    };
    let environments =
        roots.iter().flat_map(|root| children(root)).filter(|folder| folder.join("pyvenv.cfg").is_file());
    let libraries = environments.chain(toolchains.python_prefixes.iter().cloned()).flat_map(|prefix| {
        let is_python = |folder: &PathBuf| {
            folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"))
        };
        children(&prefix.join("lib")).into_iter().filter(is_python).chain([prefix.join("Lib")])
    });
    let folders =
        libraries.flat_map(|library| [library.join("site-packages"), library.join("dist-packages"), library]);
    below(folders.filter(|folder| folder.is_dir()), in_package)
}

/// npm's, Composer's and Bundler's packages lie in the project.
fn packages(path: &RecordedPath, roots: &[&Path]) -> Vec<PathBuf> {
    let starts = path
        .segments
        .iter()
        .enumerate()
        .filter(|(_, folder)| ["node_modules", "vendor"].contains(&folder.as_str()));
    starts
        .flat_map(|(at, _)| below(roots.iter().map(|root| root.to_path_buf()), &path.segments[at..]))
        .collect()
}

/// What follows the last folder of this name.
fn after<'a>(path: &'a RecordedPath, folder: &str) -> Option<&'a [String]> {
    path.segments.iter().rposition(|segment| segment == folder).map(|at| &path.segments[at + 1..])
}

fn below(folders: impl IntoIterator<Item = PathBuf>, segments: &[String]) -> Vec<PathBuf> {
    folders.into_iter().filter_map(|folder| join(&folder, segments)).collect()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    children.sort();
    children
}

/// The folder above the `bin` that holds a program on the `PATH`.
fn installation_of(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    let found = env::split_paths(&env::var_os("PATH")?)
        .find_map(|folder| dunce::canonicalize(folder.join(&name)).ok())?;
    Some(found.parent()?.parent()?.into())
}
