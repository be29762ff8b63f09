//! Which workspace file a recorded path means.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use flameline_symbols::Language;
use flameline_symbols::recorded_path::{Origin, RecordedPath, join};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::in_file::{Agreement, agreement};
use super::{Locator, Missing, Place, Question, Recorded, Step};
use crate::edits::only;
use crate::index::FileIndex;
use crate::sources::PlainFolders;

/// With more files of one name than this, none is parsed to tell them apart.
const MAX_PARSED_CANDIDATES: usize = 32;

/// Of more files than this that end alike, only so many are considered or offered.
const MAX_CANDIDATES: usize = 100;

/// A checkout is believed on the word of one sure file, or two likely ones.
const BELIEVED: u32 = 2;
const CHECKED_TOGETHER: usize = 16;

/// The file and the step that found it, or the place of functions that have none.
type Answer = Result<(PathBuf, Step), Place>;

/// Takes the functions of each recorded path, and returns groups of them with their answer.
pub(super) fn locate(
    locator: &Locator,
    functions: &[Recorded],
    by_file: FxHashMap<&str, Vec<usize>>,
) -> Vec<(Vec<usize>, Answer)> {
    let search = Search {
        locator,
        functions,
        index: OnceLock::new(),
        folders: OnceLock::new(),
        plain: PlainFolders::default(),
    };
    let groups: Vec<_> =
        by_file.into_iter().flat_map(|(text, members)| search.groups(text, members)).collect();
    let mut lookups: Vec<Lookup> =
        groups.into_par_iter().map(|(text, members)| search.look_up(text, members)).collect();
    search.check_lone_candidates(&mut lookups);
    let mut votes: FxHashMap<Checkout, u32> = FxHashMap::default();
    for (checkout, weight) in lookups.par_iter().filter_map(Lookup::vote).collect::<Vec<_>>() {
        *votes.entry(checkout).or_default() += weight;
    }
    let mut shared = Shared::default();
    for (Checkout(recorded, local), _) in votes.into_iter().filter(|(_, weight)| *weight >= BELIEVED) {
        shared.entry(recorded).or_default().insert(local);
    }
    lookups.into_par_iter().map(|lookup| lookup.decide(locator, &shared)).collect()
}

/// The checkouts that are believed: by recorded folder, the local folders that stand for it.
type Shared = FxHashMap<Vec<String>, FxHashSet<PathBuf>>;

struct Search<'a> {
    locator: &'a Locator<'a>,
    functions: &'a [Recorded<'a>],
    /// Not built while recorded paths lie in the workspace.
    index: OnceLock<Arc<FileIndex>>,
    folders: OnceLock<FxHashMap<String, Vec<PathBuf>>>,
    plain: PlainFolders,
}

/// What is known of one recorded path before the others are heard.
struct Lookup<'a> {
    text: &'a str,
    path: RecordedPath,
    members: Vec<usize>,
    settled: Option<(PathBuf, Step)>,
    /// The files with the longest matching suffix.
    candidates: Vec<(PathBuf, Agreement)>,
    suffix: usize,
    tried: Vec<String>,
}

/// A recorded folder, and the local folder that stands for it.
#[derive(PartialEq, Eq, Hash)]
struct Checkout(Vec<String>, PathBuf);

impl<'a> Search<'a> {
    /// py-spy's folded stacks give base names alone, so each name under `__init__.py` may have its own file.
    fn groups<'t>(&self, text: &'t str, members: Vec<usize>) -> Vec<(&'t str, Vec<usize>)> {
        if text.contains(['/', '\\'])
            || !(2..=MAX_PARSED_CANDIDATES).contains(&self.index().named(text).len())
        {
            return vec![(text, members)];
        }
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        members.into_iter().for_each(|at| by_name.entry(self.functions[at].name).or_default().push(at));
        by_name.into_values().map(|members| (text, members)).collect()
    }

    fn look_up<'t>(&self, text: &'t str, members: Vec<usize>) -> Lookup<'t> {
        let path = RecordedPath::parse(text);
        let mut lookup = Lookup {
            text,
            path,
            members,
            settled: None,
            candidates: Vec::new(),
            suffix: 0,
            tried: Vec::new(),
        };
        if RecordedPath::of_file(text).is_none() {
            lookup.tried.push(format!("nothing: {text} is part of the runtime, not a file"));
            return lookup;
        }
        let sources = self.locator.sources;
        if let Some((file, step)) = self.stated(&mut lookup) {
            lookup.settled = Some((file, step)).filter(|(file, _)| !sources.is_dependency(file));
            return lookup;
        }
        let files = self.with_longest_suffix(&mut lookup);
        lookup.candidates = files.into_iter().map(|path| (path, Agreement::Silent)).collect();
        if (2..=MAX_PARSED_CANDIDATES).contains(&lookup.candidates.len()) {
            self.check(&mut lookup);
        }
        lookup
    }

    /// Parses the candidates, and drops those that cannot be read.
    fn check(&self, lookup: &mut Lookup) {
        let recorded: Vec<Recorded> = lookup.members.iter().map(|&at| self.functions[at]).collect();
        lookup.candidates.retain_mut(|(path, known)| {
            self.locator.file(path).map(|file| *known = agreement(&file, &recorded)).is_some()
        });
    }

    /// Once a checkout is believed its other files are taken unseen, so checking them would change nothing.
    fn check_lone_candidates(&self, lookups: &mut [Lookup]) {
        let mut by_checkout: FxHashMap<Option<Checkout>, Vec<&mut Lookup>> = FxHashMap::default();
        for lookup in lookups {
            if let [(file, Agreement::Silent)] = &lookup.candidates[..] {
                by_checkout.entry(lookup.checkout(file)).or_default().push(lookup);
            }
        }
        by_checkout.into_par_iter().for_each(|(_, mut lookups)| {
            let mut votes = 0;
            for batch in lookups.chunks_mut(CHECKED_TOGETHER) {
                batch.par_iter_mut().for_each(|lookup| self.check(lookup));
                votes +=
                    batch.iter().filter_map(|lookup| lookup.vote()).map(|(_, weight)| weight).sum::<u32>();
                if votes >= BELIEVED {
                    break;
                }
            }
        });
    }

    /// The file that the path map or the path itself names.
    fn stated(&self, lookup: &mut Lookup) -> Option<(PathBuf, Step)> {
        let (sources, path) = (self.locator.sources, &lookup.path);
        for mapped in self.locator.path_map.apply(path) {
            match sources.inside_among(&mapped, &self.plain) {
                Some(file) => return Some((file, Step::PathMap)),
                None => lookup.tried.push(mapped.display().to_string()),
            }
        }
        let file = match path.origin {
            Origin::Relative
                if path.segments.len() == 1 && self.index().named(path.base_name()).len() > 1 =>
            {
                None
            }
            Origin::Relative => {
                let below = |root| sources.inside_among(&join(root, &path.segments)?, &self.plain);
                let mut files: Vec<PathBuf> = sources.roots().filter_map(below).collect();
                self.locator.path_map.prefer_own(&mut files, PathBuf::as_path);
                only(files)
            }
            _ => sources.at_recorded(path, &self.plain),
        };
        Some((file?, Step::RecordedPath))
    }

    fn with_longest_suffix(&self, lookup: &mut Lookup) -> Vec<PathBuf> {
        let (sources, path) = (self.locator.sources, &lookup.path);
        let indexed = self.index().nearest(path);
        let indexed = &indexed[..indexed.len().min(MAX_CANDIDATES)];
        let ignored = self.in_ignored_folders(path, indexed);
        let mut files: Vec<&PathBuf> = indexed.iter().chain(&ignored).collect();
        let suffix = |file: &&PathBuf| path.common_suffix(sources.relative(file));
        // An installed package is the workspace's only if the package's name matches too.
        let least = path.within_dependency().map_or(1, |inner| inner.len().max(2));
        let matches_package = |file: &&PathBuf| path.common_suffix(file) >= least;
        files.retain(matches_package);
        lookup.suffix = files.iter().map(suffix).max().unwrap_or(0);
        files.retain(|file| suffix(file) == lookup.suffix);
        let mut files: Vec<PathBuf> = files.into_iter().cloned().collect();
        self.locator.path_map.prefer_own(&mut files, PathBuf::as_path);
        files.sort();
        files.dedup();
        if files.is_empty() {
            lookup.tried.push(format!("a workspace file that ends like {}", lookup.text));
        }
        files
    }

    /// Build output such as `dist/` is ignored and so not indexed, yet its source maps lead to the sources.
    /// The `indexed` files are left out, which spares the disk a look at each.
    fn in_ignored_folders(&self, path: &RecordedPath, indexed: &[PathBuf]) -> Vec<PathBuf> {
        let sources = self.locator.sources;
        let below = |at: usize| {
            let bases = self.projects_with(&path.segments[at], path.segments[..at].last());
            let files = bases.into_iter().filter_map(move |base| join(base, &path.segments[at..]));
            files.filter(|file| !indexed.contains(file)).filter_map(|file| sources.inside(&file))
        };
        let is_script = Language::of(Path::new(path.base_name())).is_some_and(Language::is_script);
        let found = (0..path.segments.len()).flat_map(below).filter(|file| !sources.is_dependency(file));
        let is_at_root = |file: &PathBuf| path.common_suffix(file) >= sources.relative(file).iter().count();
        found.filter(|file| is_script || is_at_root(file)).collect()
    }

    /// The roots and projects that have an entry of a name. Of very many, as with `src` in a monorepo, only the
    /// roots and those that are named `parent`.
    fn projects_with(&self, entry: &str, parent: Option<&String>) -> Vec<&Path> {
        let all = self.folders().get(entry).map_or(&[][..], Vec::as_slice);
        if all.len() <= MAX_CANDIDATES {
            return all.iter().map(PathBuf::as_path).collect();
        }
        let parent = parent.map(OsStr::new);
        let from = &all[all.partition_point(|base| base.file_name() < parent)..];
        let named = from.iter().take(MAX_CANDIDATES).take_while(|base| base.file_name() == parent);
        self.locator.sources.roots().chain(named.map(PathBuf::as_path)).collect()
    }

    /// For each name, the roots and JavaScript projects that have an entry of that name, sorted by their own.
    fn folders(&self) -> &FxHashMap<String, Vec<PathBuf>> {
        self.folders.get_or_init(|| {
            let manifests =
                ["package.json", "tsconfig.json"].into_iter().flat_map(|name| self.index().named(name));
            let mut bases: Vec<&Path> =
                self.locator.sources.roots().chain(manifests.filter_map(|file| file.parent())).collect();
            bases.sort_by_cached_key(|&base| (base.file_name(), base.as_os_str()));
            bases.dedup();
            let mut folders: FxHashMap<String, Vec<PathBuf>> = FxHashMap::default();
            for base in bases {
                for entry in base.read_dir().into_iter().flatten().flatten() {
                    folders.entry(entry.file_name().to_string_lossy().into()).or_default().push(base.into());
                }
            }
            folders
        })
    }

    fn index(&self) -> &FileIndex {
        self.index.get_or_init(|| self.locator.sources.index())
    }
}

impl Lookup<'_> {
    fn vote(&self) -> Option<(Checkout, u32)> {
        let (file, weight) = match (&self.settled, only(&self.candidates)) {
            (Some((file, _)), _) | (_, Some((file, Agreement::Lines))) => (file, BELIEVED),
            (_, Some((file, Agreement::Names))) => (file, 1),
            _ => return None,
        };
        self.checkout(file)
            .filter(|checkout| !checkout.0.is_empty() || self.path.origin != Origin::Relative)
            .map(|checkout| (checkout, weight))
    }

    fn checkout(&self, file: &Path) -> Option<Checkout> {
        let shared = self.path.common_suffix(file);
        let recorded = self.path.segments[..self.path.segments.len() - shared].to_vec();
        Some(Checkout(recorded, file.ancestors().nth(shared)?.into()))
    }

    fn decide(mut self, locator: &Locator, shared: &Shared) -> (Vec<usize>, Answer) {
        if self.candidates.len() >= MAX_CANDIDATES {
            self.add_files_of(locator, shared);
        }
        let suffix_match = || Some((self.sure_candidate(shared)?.clone(), Step::Suffix));
        if let Some(found) = self.settled.clone().or_else(suffix_match) {
            return (self.members, Ok(found));
        }
        let is_plausible =
            self.suffix > 1 || self.candidates.iter().any(|(_, agreement)| *agreement >= Agreement::Names);
        let candidates: Vec<PathBuf> = self.candidates.into_iter().map(|(file, _)| file).collect();
        let recorded = self.text.to_owned();
        if candidates.len() > 1 && is_plausible {
            return (self.members, Err(Place::Ambiguous(Arc::new(Question { recorded, candidates }))));
        }
        let refusal =
            |file: &PathBuf| format!("{}, which does not define these functions there", file.display());
        self.tried.extend(candidates.iter().take(MAX_PARSED_CANDIDATES).map(refusal));
        (
            self.members,
            Err(Place::Elsewhere(Arc::new(Missing {
                recorded: Some(recorded),
                tried: self.tried,
                mapped_line: None,
            }))),
        )
    }

    /// Adds the files that the believed checkouts point to, which a cut list of candidates may lack.
    fn add_files_of(&mut self, locator: &Locator, shared: &Shared) {
        let (folder, end) = self.path.segments.split_at(self.path.segments.len() - self.suffix);
        let locals = shared.get(folder).into_iter().flatten().take(MAX_CANDIDATES);
        for file in locals.filter_map(|local| locator.sources.inside(&join(local, end)?)) {
            if self.candidates.iter().all(|(known, _)| *known != file) {
                self.candidates.push((file, Agreement::Silent));
            }
        }
        self.candidates.sort();
    }

    /// A suffix match must agree with the checkout that other files share, or with the file's outline.
    fn sure_candidate(&self, shared: &Shared) -> Option<&PathBuf> {
        let is_shared = |file: &&PathBuf| {
            self.checkout(file).is_some_and(|Checkout(recorded, local)| {
                shared.get(&recorded).is_some_and(|locals| locals.contains(&local))
            })
        };
        if let Some(file) = only(self.candidates.iter().map(|(file, _)| file).filter(is_shared)) {
            return Some(file);
        }
        let is_whole = self.suffix == self.path.segments.len();
        let least = match () {
            _ if self.path.within_dependency().is_some() => Agreement::Names,
            _ if self.suffix > 1 && (is_whole || shared.is_empty()) => Agreement::Silent,
            _ if self.suffix > 1 || is_whole || shared.is_empty() => Agreement::Names,
            _ => Agreement::Lines,
        };
        // Between equal suffixes only a bare base name leaves the choice to the outline.
        let may_choose = self.candidates.len() == 1 || self.path.segments.len() == 1;
        let best = self
            .candidates
            .iter()
            .map(|(_, agreement)| *agreement)
            .max()
            .filter(|&best| best >= least && may_choose)?;
        only(self.candidates.iter().filter(|(_, agreement)| *agreement == best)).map(|(file, _)| file)
    }
}
