//! Which files are build output, and whether the change may be in them.
//!
//! Paths here start at the repository's root.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flameline_symbols::Language;

use crate::file_kinds::{has_extension, is_code, is_document};
use crate::scaffolding::is_among;

const OUTPUT_FOLDERS: &str =
    "dist build _build out output target bin obj classes .next .nuxt .output .svelte-kit";
/// A compiler's record of what it has done is among them: with that alone, it would do nothing.
const COMPILED: &str = "o obj a lib so dylib dll exe pyd node wasm rlib class jar war pyc beam tsbuildinfo";
/// What compilers and generators put between a source's name and their own extension.
const ADDED_BY_TOOLS: [&str; 10] =
    ["_pb", ".pb", "_gen", ".gen", ".min", ".bundle", ".esm", ".cpython", ".abi3", "$"];
/// The first bytes of programs for Linux and macOS.
const PROGRAM_MARKS: [[u8; 4]; 3] = [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe], [0xca, 0xfe, 0xba, 0xbe]];
/// A larger file is not searched for the names of its sources.
const LARGEST_SEARCHED: u64 = 512 << 20;

/// The files that differ between a checkout and the working tree.
pub(crate) struct Change<'a> {
    /// The working tree's.
    root: &'a Path,
    /// Without documents.
    files: Vec<&'a Path>,
    /// Those that no run read. They take effect only through a build, if at all.
    unread: Vec<&'a Path>,
}

impl<'a> Change<'a> {
    pub fn new(root: &'a Path, changed: &'a [String], read: &BTreeSet<PathBuf>) -> Self {
        let files = Vec::from_iter(changed.iter().map(Path::new).filter(|path| !is_document(path)));
        let unread = files.iter().copied().filter(|path| !read.contains(*path)).collect();
        Self { root, files, unread }
    }

    /// Whether an ignored file is compiled, or was translated from a source that is still at hand.
    pub(super) fn is_built(&self, file: &Path) -> bool {
        let has_source = || self.files.iter().any(|source| is_named_after(file, source));
        is_compiled(&self.root.join(file))
            || (is_code(file) && (has_source() || has_source_map(self.root, file)))
    }

    /// A changed file that `built` may have been made from.
    pub(super) fn possible_source(&self, built: &Path) -> Option<&'a Path> {
        let is_compiled = is_compiled(&self.root.join(built));
        let could_be = |source: &&Path| match Language::of(source) {
            _ if !is_compiled && !is_code(built) => false,
            Some(language) if language == Language::Python || language.is_script() => {
                !is_compiled || source.ends_with("setup.py")
            }
            _ => true,
        };
        sure_source(self.root, built, &self.files).or_else(|| self.unread.iter().copied().find(could_be))
    }

    /// A changed file whose effect `lent` may have carried into the baseline, which read it and did not make it anew.
    pub(super) fn carried_by(&self, lent: &Path) -> Option<&'a Path> {
        let is_older = |source: &&Path| modified(&self.root.join(source)) <= modified(&self.root.join(lent));
        let older = Vec::from_iter(self.unread.iter().copied().filter(is_older));
        // Packaging tools write the version into a module, and nothing else.
        if !is_code(lent) || stem(lent).trim_matches('_') == "version" {
            return older.into_iter().find(|source| is_named_after(lent, source));
        }
        let is_only_way = self.unread.len() == self.files.len();
        sure_source(self.root, lent, &older).or(older.first().copied().filter(|_| is_only_way))
    }
}

pub(super) fn is_output_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_among(OUTPUT_FOLDERS, &name)
        || ["build-", "build_", "cmake-build-"].iter().any(|it| name.starts_with(it))
}

/// A sentence if nothing that a run `used` was built since one of its `sources` was saved.
///
/// If it `was_just_built`, few sources count. Most build tools know what depends on what, and rightly leave the rest as it
/// is. Only hand-written rules forget a source.
pub(crate) fn stale_program(
    root: &Path,
    used: &BTreeSet<PathBuf>,
    is_ignored: &dyn Fn(&Path) -> bool,
    sources: &[String],
    was_just_built: bool,
) -> Option<String> {
    // A folder such as `bin` or `build` may as well hold scripts that were written by hand.
    let is_output = |file: &&PathBuf| {
        let folder = file.ancestors().skip(1).find(|it| is_output_folder(it)).filter(|_| is_code(file));
        is_compiled(&root.join(file)) || folder.is_some_and(|it| it.ends_with("dist") || is_ignored(file))
    };
    let built = Vec::from_iter(used.iter().filter(is_output));
    let last_built = built.iter().filter_map(|file| modified(&root.join(file))).max()?;
    let may_be_forgotten = |language: Language| {
        !was_just_built || matches!(language, Language::C | Language::Cpp) || language.is_script()
    };
    let is_newer = |source: &&Path| {
        Language::of(source).is_some_and(may_be_forgotten)
            && !used.contains(*source)
            && modified(&root.join(source)) > Some(last_built)
    };
    let newer = Vec::from_iter(sources.iter().map(Path::new).filter(is_newer));
    let (program, source) = built.iter().find_map(|it| Some((it, sure_source(root, it, &newer)?)))?;
    Some(format!(
        "{} is older than its source {}, so it ran without that edit",
        program.display(),
        source.display()
    ))
}

/// A source that `built` is named after, or that it names, as debug information and a generator's heading do.
fn sure_source<'a>(root: &Path, built: &Path, sources: &[&'a Path]) -> Option<&'a Path> {
    let named = || {
        let path = Some(root.join(built)).filter(|_| !sources.is_empty())?;
        let bytes = path
            .metadata()
            .ok()
            .filter(|it| it.len() <= LARGEST_SEARCHED)
            .and_then(|_| fs::read(&path).ok())?;
        // Code names the modules that it imports too, so only its heading counts.
        let text = if is_compiled(&path) { &bytes[..] } else { &bytes[..bytes.len().min(300)] };
        sources.iter().copied().find(|source| {
            let name = source.file_name().unwrap_or_default().as_encoded_bytes();
            let is_word_part =
                |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
            memchr::memmem::find_iter(text, name)
                .any(|at| !is_word_part(at.checked_sub(1)) && !is_word_part(Some(at + name.len())))
        })
    };
    sources.iter().copied().find(|source| is_named_after(built, source)).or_else(named)
}

/// As `dist/app.min.js` is after `src/app.ts`, and `api_pb2.py` after `api.proto`. `config.local.js` is not after
/// `config.js`, nor is anything after `config.example.js`, `app.test.ts` or a file among the tests.
fn is_named_after(built: &Path, source: &Path) -> bool {
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_test =
        source.iter().any(|folder| is_among("test tests __tests__ spec", &folder.to_string_lossy()));
    let is_added_by_tool =
        |suffix: &str| suffix.is_empty() || ADDED_BY_TOOLS.iter().any(|it| suffix.starts_with(it));
    let is_example = has_extension(source, "example sample dist template");
    !is_test && !is_example && name(built).strip_prefix(&name(source)).is_some_and(is_added_by_tool)
}

fn is_compiled(file: &Path) -> bool {
    let mut start = [0; 4];
    has_extension(file, COMPILED)
        || (file.is_file()
            && File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
            && PROGRAM_MARKS.contains(&start))
}

fn has_source_map(root: &Path, file: &Path) -> bool {
    root.join(file).with_added_extension("map").exists()
}

/// Up to the first dot.
fn stem(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default()
}

pub(super) fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|it| it.modified()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_named_after_its_source_but_not_after_a_same_name() {
        for (built, source, is_named) in [
            ("dist/app.min.js", "src/app.ts", true),
            ("api_pb2.py", "api.proto", true),
            ("fast.cpython-311-x86_64-linux-gnu.so", "fast.c", true),
            ("config.local.js", "config.js", false),
            (".env", ".env.example", false),
            ("config.js", "config.example.js", false),
            ("dist/cli.js", "src/cli.test.ts", false),
            ("dist/cli.js", "test/cli.js", false),
        ] {
            assert_eq!(is_named_after(built.as_ref(), source.as_ref()), is_named, "{built} {source}");
        }
    }
}
