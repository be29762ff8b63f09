//! Which baseline file is which current file.

use flameline_symbols::path_key;
use rustc_hash::{FxHashMap, FxHashSet};

use super::path::{Path, join};
use super::{Catalog, Evidence, moved_files, roots};

/// The distinct clean paths of each side.
pub(super) struct Files {
    paths: Vec<Path>,
    /// By entry.
    path_of: Vec<usize>,
}

impl Files {
    pub fn new(catalog: &Catalog<'_>) -> Self {
        let mut paths: Vec<Path> = Vec::new();
        let (mut by_recorded, mut by_clean) = (FxHashMap::default(), FxHashMap::default());
        let mut path_of = Vec::with_capacity(catalog.entries.len());
        for entry in &catalog.entries {
            let (side, recorded) = (entry.member.side as usize, entry.identity.file.unwrap_or(""));
            path_of.push(*by_recorded.entry((side, recorded)).or_insert_with(|| {
                *by_clean.entry((side, path_key::clean(recorded))).or_insert_with_key(|(_, clean)| {
                    let key = path_key::without_noise(clean);
                    paths.push(Path {
                        side,
                        clean: clean.clone(),
                        key,
                        names: FxHashSet::default(),
                        partner: None,
                    });
                    paths.len() - 1
                })
            }));
        }
        keep_keys_distinct(&mut paths);
        Self { paths, path_of }
    }

    /// By entry: a number that is equal for the entries of one file, on either side.
    pub fn pair(mut self, evidence: &Evidence<'_>, names: &[u32]) -> Vec<u32> {
        pair_equal(&mut self.paths, |path| &path.clean);
        pair_equal(&mut self.paths, |path| &path.key);
        if evidence.catalog.sides.baseline.is_some() {
            for (&path, &name) in self.path_of.iter().zip(names) {
                if self.paths[path].partner.is_none() {
                    self.paths[path].names.insert(name);
                }
            }
            roots::pair_across_roots(&mut self.paths);
            moved_files::pair(evidence, &mut self.paths, &self.path_of, names);
        }
        let number =
            |&path: &usize| self.paths[path].partner.map_or(path, |partner| partner.min(path)) as u32;
        self.path_of.iter().map(number).collect()
    }
}

/// Two versions of a package in one program are two packages.
fn keep_keys_distinct(paths: &mut [Path]) {
    let mut counts: FxHashMap<(usize, &str), u32> = FxHashMap::default();
    for path in paths.iter() {
        *counts.entry((path.side, &path.key)).or_default() += 1;
    }
    let is_shared =
        |path: &Path| (0..2).any(|side| counts.get(&(side, &path.key)).is_some_and(|&count| count > 1));
    let shared: Vec<bool> = paths.iter().map(is_shared).collect();
    for (path, _) in paths.iter_mut().zip(shared).filter(|&(_, shared)| shared) {
        path.key.clone_from(&path.clean);
    }
}

fn pair_equal(paths: &mut [Path], text_of: impl Fn(&Path) -> &String) {
    let unpaired =
        |side| paths.iter().enumerate().filter(move |(_, path)| path.side == side && path.partner.is_none());
    let baseline: FxHashMap<&String, usize> =
        unpaired(0).map(|(index, path)| (text_of(path), index)).collect();
    let pairs: Vec<[usize; 2]> =
        unpaired(1).filter_map(|(index, path)| Some([*baseline.get(text_of(path))?, index])).collect();
    pairs.into_iter().for_each(|pair| join(paths, pair));
}
