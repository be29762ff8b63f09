//! The source of both sides: from a recording, a git revision, another folder or a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use flameline_analysis::Which;
use flameline_load::{Settings, Sides};
use flameline_source::{Certainty, Diff, Locator, PathMap, Profiled, SourceFile, Sources, Version, decode};
use flameline_store::git;
use flameline_store::recording::{FileState, RecordedSource};
use flameline_symbols::Language;
use flameline_symbols::recorded_path::is_dependency;
use flameline_symbols::secret_files::holds_secrets;
use rayon::prelude::*;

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
    /// The changed files that are binary or large, or may hold secrets.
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
    Folder,
    Commit(&'a str),
    Recording(&'a RecordedSource),
}

impl Versions {
    /// Blocks. `None` if nothing names the baseline's source. The diff is the whole repository's, unless it `is_confined` to
    /// the root.
    pub fn find(
        root: &Path,
        settings: &Settings,
        sides: &Sides,
        may_run_git: bool,
        is_confined: bool,
    ) -> Result<Option<Self>, NoDiff> {
        let Some(baseline) = &sides.baseline else { return Ok(None) };
        let root = &std::path::absolute(root)?;
        let recordings = [&baseline.source, &sides.current.source].map(Option::as_deref);
        if let Some(folder) = &settings.baseline_root {
            let folder = &dunce::canonicalize(folder)
                .ok()
                .filter(|it| it.is_dir())
                .ok_or(NoDiff::NoFolder(folder.clone()))?;
            return Ok(Some(Self::of_folders([folder, root], settings, sides)?));
        }
        let needs_git =
            settings.since.is_some() || recordings.iter().flatten().any(|it| it.state.commit.is_some());
        let since =
            match (&settings.since, recordings[0], sides.edits.as_ref().and_then(|it| it.files.as_ref())) {
                (None, None, None) => return Ok(None),
                (None, None, Some(files)) => return Ok(Some(Self::of_snapshot(root, settings, files))),
                _ if needs_git && !may_run_git => return Err(NoDiff::Untrusted),
                (since, ..) => since.as_ref().map(|revision| git::commit(root, revision)).transpose()?,
            };
        let [of_baseline, of_current] = recordings.map(|it| it.map_or(Origin::Folder, Origin::Recording));
        let origins = [since.as_deref().map_or(of_baseline, Origin::Commit), of_current];
        let prefix = match (needs_git, recordings[0]) {
            (false, Some(recording)) if !recording.state.subfolder.is_empty() => {
                format!("{}/", recording.state.subfolder)
            }
            (false, _) => String::new(),
            (true, _) => git::ask(root, &["rev-parse", "--show-prefix"])?.trim_end_matches('\n').to_owned(),
        };
        let mut paths = BTreeSet::from_iter(origins.iter().flat_map(|origin| origin.noted_paths()).cloned());
        let commits = Vec::from_iter(origins.iter().filter_map(|origin| origin.commit()));
        let edited = if needs_git { git::changed_since(root, &commits)? } else { BTreeSet::new() };
        if needs_git {
            paths.extend(edited.iter().cloned());
            let untracked = git::list(
                root,
                &["ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", ":/"],
            )?;
            let is_sampled = sampled_extensions(sides);
            paths.extend(
                untracked
                    .into_iter()
                    .filter(|path| Language::of(path.as_ref()).is_some() || is_sampled(path)),
            );
        }
        // A file that a side did not copy has no hunks. It is named if it is an edit, and not merely lies about.
        paths.retain(|path| origins.iter().all(|origin| origin.knows(path)) || edited.contains(path));
        let above = Vec::from_iter(paths.extract_if(.., |path| is_confined && !path.starts_with(&prefix)));
        let mut versions = Self::read([root, root], origins, paths, prefix, settings, sides)?;
        versions.unread.extend(above.iter().map(|path| from_root(path, &versions.prefix)));
        Ok(Some(versions))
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
        Self::read(roots, [Origin::Folder; 2], paths, String::new(), settings, sides)
    }

    fn of_snapshot(root: &Path, settings: &Settings, texts: &BTreeMap<String, [Option<String>; 2]>) -> Self {
        let file = |name: &str, text: &Option<String>| {
            // The text is the snapshot's own, so a place above the root is not read.
            let within = name.trim_start_matches("../");
            let start = root.ancestors().nth((name.len() - within.len()) / 3)?;
            Some(Arc::new(SourceFile::new(below(start, within)?, text.as_ref()?)))
        };
        let files =
            texts.iter().map(|(name, texts)| (name.clone(), texts.each_ref().map(|text| file(name, text))));
        Self::new([root, root], None, files.collect(), settings)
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
        let top = top_of(roots[1], &prefix);
        let place = |side: usize, path: &str| match path.strip_prefix(&prefix) {
            Some(name) => below(roots[side], name),
            None => below(top.as_ref()?, path),
        };
        let is_input = |file: PathBuf| dunce::canonicalize(file).is_ok_and(|it| inputs.contains(&it));
        let is_source = |path: &String| {
            let name = path.strip_prefix(&prefix).unwrap_or(path);
            !is_dependency(name.as_ref())
                && [0, 1].into_iter().all(|side| place(side, path).is_some_and(|it| !is_input(it)))
        };
        let paths = Vec::from_iter(paths.into_iter().filter(is_source));
        let (mut files, mut unread) = (BTreeMap::new(), Vec::new());
        let [old, new] = [0, 1].map(|side| origins[side].read(roots[1], &paths, &|path| place(side, path)));
        for ((path, old), new) in paths.iter().zip(old?).zip(new?) {
            let name = from_root(path, &prefix);
            let [old_text, new_text] = [&old, &new].map(|bytes| bytes.as_deref().map(decode).transpose());
            let texts = [old_text?, new_text?];
            let is_shown = |text: &String| {
                !text.contains('\0')
                    && (text.len() <= LARGEST_FILE || name.ends_with(".map"))
                    && !holds_secrets(path.as_ref(), text)
            };
            if origins.iter().all(|origin| origin.knows(path)) && texts.iter().flatten().all(is_shown) {
                let file =
                    |side: usize| Some(Arc::new(SourceFile::new(place(side, path)?, texts[side].as_ref()?)));
                files.insert(name, [file(0), file(1)]);
            } else if old != new {
                unread.push(name);
            }
        }
        let profiled = [0, 1].map(|side| match origins[side] {
            Origin::Recording(_) => as_recorded(files.values().filter_map(|it| it[side].clone()).collect()),
            _ => Profiled::default(),
        });
        // The functions of a file above the root are found only if the whole repository is searched.
        let top = top.filter(|_| files.keys().any(|name| name.starts_with("../")));
        Ok(Self { profiled, unread, prefix, ..Self::new(roots, top, files, settings) })
    }

    fn new(
        roots: [&Path; 2],
        top: Option<PathBuf>,
        files: BTreeMap<String, [Option<Arc<SourceFile>>; 2]>,
        settings: &Settings,
    ) -> Self {
        let sources = [0, 1].map(|side| {
            let own = files.iter().filter_map(|(name, files)| {
                let above = || Some(files.iter().flatten().next()?.path().to_owned());
                Some((below(roots[side], name).or_else(above)?, files[side].clone()))
            });
            Sources::of_version(
                [roots[side].to_owned()].into_iter().chain(top.clone()).collect(),
                own.collect(),
            )
        });
        let path_maps = roots.map(|root| PathMap::new(root, &settings.path_map));
        Self {
            files,
            unread: Vec::new(),
            prefix: String::new(),
            sources,
            path_maps,
            profiled: Default::default(),
            diff: OnceLock::new(),
        }
    }
}

impl<'a> Origin<'a> {
    fn commit(self) -> Option<&'a str> {
        match self {
            Self::Folder => None,
            Self::Commit(commit) => Some(commit),
            Self::Recording(recording) => recording.state.commit.as_deref(),
        }
    }

    /// What differed from its commit, by path from the repository's root.
    fn noted_paths(self) -> impl Iterator<Item = &'a String> {
        let recording = if let Self::Recording(recording) = self { Some(recording) } else { None };
        recording.into_iter().flat_map(|recording| recording.state.files.keys())
    }

    fn knows(self, path: &str) -> bool {
        !matches!(self, Self::Recording(recording) if recording.state.files.get(path) == Some(&FileState::NotCopied))
    }

    fn read(
        self,
        root: &Path,
        paths: &[String],
        place: &dyn Fn(&str) -> Option<PathBuf>,
    ) -> io::Result<Vec<Option<Vec<u8>>>> {
        match self {
            Self::Folder => Ok(paths.iter().map(|path| read_file(&place(path)?)).collect()),
            Self::Commit(commit) => git::files(root, commit, paths),
            Self::Recording(recording) => recording.files(root, paths),
        }
    }
}

/// The recorder vouches for these, so the profile's lines need no evidence that they fit.
fn as_recorded(files: Vec<Arc<SourceFile>>) -> Profiled {
    let by_path: BTreeMap<_, _> = files.into_iter().map(|file| (file.path().to_owned(), file)).collect();
    Profiled::with_known(move |path| Some((by_path.get(path)?.text().to_string(), Certainty::Recorded)))
}

/// The repository's root, if `root` is the folder `prefix` within it.
fn top_of(root: &Path, prefix: &str) -> Option<PathBuf> {
    let real = dunce::canonicalize(root).ok().filter(|_| !prefix.is_empty())?;
    Some(real.ancestors().nth(prefix.matches('/').count())?.to_owned())
}

/// A path from the repository's root as one from its folder `prefix`, with `..` if it lies above that.
fn from_root(path: &str, prefix: &str) -> String {
    let parts = path.split_inclusive('/').zip(prefix.split_inclusive('/'));
    let shared: usize = parts.take_while(|(part, folder)| part == folder).map(|(part, _)| part.len()).sum();
    "../".repeat(prefix[shared..].matches('/').count()) + &path[shared..]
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
    let profile = sides.current.profiles().next().expect("a side has a run");
    let extension = |path: &str| Path::new(path).extension().map(std::ffi::OsStr::to_owned);
    let files: BTreeSet<_> = profile.functions.iter().filter_map(|function| function.file).collect();
    let known: BTreeSet<_> =
        files.into_iter().filter_map(|file| extension(profile.strings.get(file))).collect();
    move |path| extension(path).is_some_and(|it| known.contains(&it))
}
