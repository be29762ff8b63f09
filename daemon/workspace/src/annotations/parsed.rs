//! The sites of the files that were parsed, each with its hint.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flameline_analysis::Comparison;
use flameline_model::Warning;
use flameline_source::{Locator, Wanted};
use rustc_hash::FxHashSet;

use super::shown::AnnotatedFile;
use super::site::{Site, SiteId, Sites};
use super::{Options, heat, label};
use crate::blame::Blame;
use crate::placed::{Placed, Reach};

pub(super) struct Parsed {
    pub placed: Placed,
    pub sites: Vec<Site>,
    pub files: BTreeMap<PathBuf, AnnotatedFile>,
    /// The loud sites, the largest change first.
    pub ranked: Vec<SiteId>,
    pub warnings: Vec<Warning>,
}

impl Parsed {
    /// Of the files that may have a hint, and `also` those.
    pub fn new(
        comparison: &Comparison,
        locator: &Locator,
        options: &Options,
        blame: Option<&Blame>,
        also: &Wanted,
    ) -> Self {
        let deltas = blame.map_or(&[][..], |blame| &blame.lines);
        let marked: FxHashSet<&Path> =
            deltas.iter().filter(|it| it.is_marked).map(|it| it.file.path()).collect();
        let also = |_, path: &Path| marked.contains(path) || also(path);
        let placed = Placed::new(comparison, [locator; 2], Reach { notable: true, also: &also });

        let mut sites = Sites::new(comparison, &placed);
        let warnings = heat::measure(comparison, &placed, &mut sites);
        let mut sites = sites.into_list();
        heat::take_deltas(comparison, deltas, &mut sites);
        label::write_all(comparison, options, &mut sites);

        let (files, ranked) = (AnnotatedFile::group(&sites), label::rank(comparison, &sites));
        Self { placed, sites, files, ranked, warnings }
    }

    pub fn unread_files(&self) -> BTreeSet<PathBuf> {
        let paths = self.placed.functions.iter().filter_map(|function| function.unread_file());
        FxHashSet::from_iter(paths.map(Path::as_os_str)).into_iter().map(PathBuf::from).collect()
    }
}
