//! The sites of the files that were parsed, each with its hint.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use flameline_analysis::Basis;
use flameline_model::Warning;
use flameline_source::{Locator, Range, SourceFile, Wanted};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hint::Hint;
use super::site::{Site, Sites};
use super::{emphasis, heat};
use crate::Answer;
use crate::placed::{Placed, Reach};

pub(super) struct Parsed {
    pub placed: Placed,
    pub sites: Vec<Arc<Site>>,
    pub files: BTreeMap<PathBuf, HintedFile>,
    pub warnings: Vec<Warning>,
}

pub(super) struct HintedFile {
    pub profiled: Arc<SourceFile>,
    pub sites: Vec<Arc<Site>>,
    pub last: Mutex<Option<Carried>>,
}

/// A version of the file, and the hints in it.
type Carried = (Arc<SourceFile>, Arc<[Shown]>);

pub(super) struct Shown {
    pub hint: Hint,
    pub extent: Range,
    pub has_hint: bool,
}

impl Parsed {
    /// Of the files that may have a hint, and `also` those.
    pub fn new(answer: &Answer, locator: &Locator, basis: Basis, also: &Wanted) -> Self {
        let deltas = answer.blame.as_ref().map_or(&[][..], |blame| &blame.lines);
        let marked: FxHashSet<&Path> =
            deltas.iter().filter(|it| it.is_marked).map(|it| it.file.path()).collect();
        let also = |_, path: &Path| marked.contains(path) || also(path);
        let placed = Placed::new(answer, [locator; 2], Reach { notable: true, also: &also });

        let mut sites = Sites::new(answer, &placed);
        let warnings = heat::measure(answer, &placed, &mut sites);
        let mut sites = sites.into_list();
        heat::take_deltas(answer, deltas, &mut sites);
        emphasis::assign(answer, basis, &mut sites);

        let sites = Vec::from_iter(sites.into_iter().map(Arc::new));
        Self { placed, files: HintedFile::group(&sites), sites, warnings }
    }

    pub fn unread_files(&self) -> BTreeSet<PathBuf> {
        let paths = self.placed.functions.iter().filter_map(|function| function.unread_file());
        FxHashSet::from_iter(paths.map(Path::as_os_str)).into_iter().map(PathBuf::from).collect()
    }
}

impl HintedFile {
    fn group(sites: &[Arc<Site>]) -> BTreeMap<PathBuf, Self> {
        // A path has one version here, and an address is much quicker to look up.
        let mut files = FxHashMap::default();
        for site in sites {
            let profiled = &site.found.file;
            let new = || Self { profiled: profiled.clone(), sites: Vec::new(), last: Mutex::default() };
            files.entry(Arc::as_ptr(profiled)).or_insert_with(new).sites.push(site.clone());
        }
        files.into_values().map(|file| (file.profiled.path().to_owned(), file)).collect()
    }
}
