//! The source of both sides: from a recording, a git revision, another folder or a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use flameline_analysis::Which;
use flameline_source::{Certainty, Diff, Locator, PathMap, Profiled, SourceFile, Sources, Version, decode};
use flameline_symbols::Language;
use flameline_symbols::recorded_path::is_dependency;
use rayon::prelude::*;

use crate::recording::{Description, FileState};
use crate::{Settings, Sides, git};

/// A larger file is data or generated code, and gets no hunks.
const LARGEST_FILE: usize = 2 << 20;

/// Why there are no hunks to price.
#[derive(Debug, thiserror::Error)]
pub enum NoDiff {
    #[error(
        "the baseline's source is not known: name it with --since REV or --baseline-root DIR, or use `flameline record --against`"
    )]
    NoBaselineSource,
    #[error("git is not run in a workspace that is not trusted")]
    Untrusted,
    #[error("a side has no samples, so there is nothing to price")]
    NoSamples,
    #[error(
        "the snapshot's hunks were placed for its own thread, value type and filters; to choose others, name the baseline's source with --since or --baseline-root"
    )]
    OtherChoices,
    #[error("--baseline-root {}: no such folder", .0.display())]
    NoFolder(PathBuf),
    #[error("cannot read the source of the sides: {0}")]
    Io(#[from] io::Error),
}

/// An array of two holds the baseline's and then the current side's.
pub struct Versions {
    /// By path from the root: each file that may differ between the sides.
    files: BTreeMap<String, [Option<Arc<SourceFile>>; 2]>,
    /// The changed files that are binary, large or outside the root.
    pub(super) unread: Vec<String>,
    /// The root's path within its repository, such as `web/`.
    pub(super) prefix: String,
    sources: [Sources; 2],
    path_maps: [PathMap; 2],
    profiled: [Profiled; 2],
    /// The first survey makes it, since only the profiles tell which files are build output.
    pub(super) diff: OnceLock<Arc<Diff>>,
}

/// Where a side's files are.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Folder(&'a Path),
    Commit(&'a str),
    Recording(&'a Description),
}

impl Versions {
    /// Blocks. `None` if nothing names the baseline's source.
    pub fn find(
        root: &Path,
        settings: &Settings,
        sides: &Sides,
        may_run_git: bool,
    ) -> Result<Option<Self>, NoDiff> {
        let Some(baseline) = &sides.baseline else { return Ok(None) };
        let root = &std::path::absolute(root)?;
        let recordings = [&baseline.recording, &sides.current.recording].map(Option::as_deref);
        if let Some(folder) = &settings.baseline_root {
            let folder = &dunce::canonicalize(folder)
                .ok()
                .filter(|it| it.is_dir())
                .ok_or(NoDiff::NoFolder(folder.clone()))?;
            return Ok(Some(Self::of_folders([folder, root], settings, sides)?));
        }
        let needs_git =
            settings.since.is_some() || recordings.iter().flatten().any(|it| it.source.commit.is_some());
        let since =
            match (&settings.since, recordings[0], sides.edits.as_ref().and_then(|it| it.files.as_ref())) {
                (None, None, None) => return Ok(None),
                (None, None, Some(files)) => return Ok(Some(Self::of_snapshot(root, settings, files))),
                _ if needs_git && !may_run_git => return Err(NoDiff::Untrusted),
                (since, ..) => since.as_ref().map(|revision| git::commit(root, revision)).transpose()?,
            };
        let [of_baseline, of_current] =
            recordings.map(|it| it.map_or(Origin::Folder(root), Origin::Recording));
        let origins = [since.as_deref().map_or(of_baseline, Origin::Commit), of_current];
        let prefix = match (needs_git, recordings[0]) {
            (false, Some(recording)) if !recording.source.subfolder.is_empty() => {
                format!("{}/", recording.source.subfolder)
            }
            (false, _) => String::new(),
            (true, _) => git::ask(root, &["rev-parse", "--show-prefix"])?.trim_end_matches('\n').to_owned(),
        };
        let mut paths = BTreeSet::new();
        for origin in origins {
            paths.extend(origin.paths_that_may_differ(root)?);
        }
        if needs_git {
            let untracked =
                git::list(root, &["ls-files", "-z", "--others", "--exclude-standard", "--full-name"])?;
            let is_sampled = sampled_extensions(sides);
            paths.extend(
                untracked
                    .into_iter()
                    .filter(|path| Language::of(path.as_ref()).is_some() || is_sampled(path)),
            );
        }
        paths.retain(|path| origins.iter().all(|origin| origin.knows(path)));
        Ok(Some(Self::read([root, root], origins, paths, prefix, settings, sides)?))
    }

    pub(super) fn locator(&self, side: usize) -> Locator<'_> {
        Locator {
            sources: &self.sources[side],
            path_map: &self.path_maps[side],
            profiled: &self.profiled[side],
        }
    }

    /// Whether the baseline's `file` is known to be its own, where an ignored one would be the working tree's.
    pub(super) fn is_baselines(&self, file: &Path) -> bool {
        let roots = self.sources.each_ref().map(|sources| sources.roots().next());
        roots[0] != roots[1] || self.files.values().flatten().flatten().any(|it| it.path() == file)
    }

    pub(super) fn may_differ(&self, side: Which, file: &Path) -> bool {
        self.sources[side as usize].is_of_version(file)
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = [Option<Version>; 2]> {
        self.files
            .iter()
            .map(|(name, files)| files.clone().map(|file| Some(Version { name: name.clone(), file: file? })))
    }

    fn of_folders(roots: [&Path; 2], settings: &Settings, sides: &Sides) -> io::Result<Self> {
        let mut paths = BTreeSet::new();
        for (root, other) in [(roots[0], roots[1]), (roots[1], roots[0])] {
            let root = dunce::canonicalize(root)?;
            // A copy is often kept inside the checkout.
            let inner =
                dunce::canonicalize(other).ok().filter(|other| other.starts_with(&root) && *other != root);
            let files = Sources::new(vec![root.clone()]).files();
            let own = files.iter().filter(|file| inner.as_ref().is_none_or(|inner| !file.starts_with(inner)));
            paths.extend(own.filter_map(|file| {
                Some(file.strip_prefix(&root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
            }));
        }
        let differs = |path: &String| read_file(&roots[0].join(path)) != read_file(&roots[1].join(path));
        let paths = paths.into_par_iter().filter(differs).collect();
        Self::read(roots, roots.map(Origin::Folder), paths, String::new(), settings, sides)
    }

    fn of_snapshot(root: &Path, settings: &Settings, texts: &BTreeMap<String, [Option<String>; 2]>) -> Self {
        let file = |name: &str, text: &Option<String>| {
            Some(Arc::new(SourceFile::new(below(root, name)?, text.as_ref()?)))
        };
        let files =
            texts.iter().map(|(name, texts)| (name.clone(), texts.each_ref().map(|text| file(name, text))));
        Self::new([root, root], files.collect(), Vec::new(), String::new(), settings)
    }

    /// `paths` start at the repository's root, which `prefix` leads from to `roots`.
    fn read(
        roots: [&Path; 2],
        origins: [Origin; 2],
        paths: BTreeSet<String>,
        prefix: String,
        settings: &Settings,
        sides: &Sides,
    ) -> io::Result<Self> {
        let inputs = sides.baseline.iter().chain([&sides.current]).flat_map(|side| side.inputs());
        let inputs: BTreeSet<_> =
            inputs.filter_map(|input| dunce::canonicalize(input.path()?).ok()).collect();
        let is_input = |name: &str| {
            roots.iter().any(|root| dunce::canonicalize(root.join(name)).is_ok_and(|it| inputs.contains(&it)))
        };
        let (mut paths, outside): (Vec<String>, Vec<String>) =
            paths.into_iter().partition(|path| path.starts_with(&prefix));
        paths.retain(|path| {
            let name = &path[prefix.len()..];
            below(roots[1], name).is_some() && !is_dependency(name.as_ref()) && !is_input(name)
        });
        let up = "../".repeat(prefix.matches('/').count());
        let mut unread: Vec<String> = outside.iter().map(|path| format!("{up}{path}")).collect();
        let mut files = BTreeMap::new();
        let [old, new] = origins.map(|origin| origin.read(roots[1], &paths, &prefix));
        for ((path, old), new) in paths.iter().zip(old?).zip(new?) {
            let name = &path[prefix.len()..];
            let texts = [&old, &new].map(|bytes| bytes.as_deref().map(decode).transpose());
            let [old_text, new_text] = texts;
            let texts = [old_text?, new_text?];
            let is_text = |text: &String| {
                !text.contains('\0') && (text.len() <= LARGEST_FILE || name.ends_with(".map"))
            };
            if texts.iter().flatten().all(is_text) {
                let file = |side: usize| {
                    Some(Arc::new(SourceFile::new(below(roots[side], name)?, texts[side].as_ref()?)))
                };
                files.insert(name.to_owned(), [file(0), file(1)]);
            } else if old != new {
                unread.push(name.to_owned());
            }
        }
        let profiled = [0, 1].map(|side| match origins[side] {
            Origin::Recording(_) => as_recorded(files.values().filter_map(|it| it[side].clone()).collect()),
            _ => Profiled::default(),
        });
        Ok(Self { profiled, ..Self::new(roots, files, unread, prefix, settings) })
    }

    fn new(
        roots: [&Path; 2],
        files: BTreeMap<String, [Option<Arc<SourceFile>>; 2]>,
        unread: Vec<String>,
        prefix: String,
        settings: &Settings,
    ) -> Self {
        let sources = [0, 1].map(|side| {
            let own = files
                .iter()
                .filter_map(|(name, files)| Some((below(roots[side], name)?, files[side].clone())));
            Sources::of_version(roots[side].to_owned(), own.collect())
        });
        let path_maps = roots.map(|root| PathMap::new(root, &settings.path_map));
        Self {
            files,
            unread,
            prefix,
            sources,
            path_maps,
            profiled: Default::default(),
            diff: OnceLock::new(),
        }
    }
}

impl Origin<'_> {
    /// From the tracked files of the working tree, by path from the repository's root.
    fn paths_that_may_differ(self, root: &Path) -> io::Result<Vec<String>> {
        let (commit, noted) = match self {
            Self::Folder(_) => (None, None),
            Self::Commit(commit) => (Some(commit), None),
            Self::Recording(recording) => {
                (recording.source.commit.as_deref(), Some(recording.source.files.keys().cloned()))
            }
        };
        // Unlike `git diff`, this never rewrites the index. In return it lists files that were only touched.
        let changed = |commit| {
            git::list(
                root,
                &[
                    "diff-index",
                    "-z",
                    "--name-only",
                    "--ignore-submodules",
                    &git::commit(root, commit)?,
                    "--",
                ],
            )
        };
        Ok(commit
            .map(changed)
            .transpose()?
            .into_iter()
            .flatten()
            .chain(noted.into_iter().flatten())
            .collect())
    }

    fn knows(self, path: &str) -> bool {
        !matches!(self, Self::Recording(recording) if recording.source.files.get(path) == Some(&FileState::NotCopied))
    }

    fn read(self, root: &Path, paths: &[String], prefix: &str) -> io::Result<Vec<Option<Vec<u8>>>> {
        match self {
            Self::Folder(folder) => {
                Ok(paths.iter().map(|path| read_file(&folder.join(&path[prefix.len()..]))).collect())
            }
            Self::Commit(commit) => git::files(root, commit, paths),
            Self::Recording(recording) => recording.sources_of(root, paths),
        }
    }
}

/// The recorder vouches for these, so the profile's lines need no evidence that they fit.
fn as_recorded(files: Vec<Arc<SourceFile>>) -> Profiled {
    let by_path: BTreeMap<_, _> = files.into_iter().map(|file| (file.path().to_owned(), file)).collect();
    Profiled::with_known(move |path| Some((by_path.get(path)?.text().to_string(), Certainty::Recorded)))
}

/// A name in a recording or a snapshot may come from anyone, so it must not lead out of the root.
fn below(root: &Path, name: &str) -> Option<PathBuf> {
    let is_plain = Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)));
    is_plain.then(|| name.split('/').fold(root.to_owned(), |path, part| path.join(part)))
}

/// A link is not followed: it may lead to anything.
fn read_file(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

/// Whether a path ends like a file of the current side's profile, and so is source in a language with no grammar here.
fn sampled_extensions(sides: &Sides) -> impl Fn(&str) -> bool {
    let profile = &sides.current.runs[0].profile;
    let extension = |path: &str| Path::new(path).extension().map(std::ffi::OsStr::to_owned);
    let files: BTreeSet<_> = profile.functions.iter().filter_map(|function| function.file).collect();
    let known: BTreeSet<_> =
        files.into_iter().filter_map(|file| extension(profile.strings.get(file))).collect();
    move |path| extension(path).is_some_and(|it| known.contains(&it))
}
