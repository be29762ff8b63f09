//! Which deleted file became which added one. Git cannot say, since the new one may be untracked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;

/// A line that more deleted files hold says nothing of any of them.
const MOST_HOLDERS: usize = 8;

/// Joins two files when more than half of the distinct lines of each are the other's too.
pub(super) fn join(mut files: Vec<[Option<Version>; 2]>) -> Vec<[Option<Version>; 2]> {
    let only = |version: usize| -> Vec<(usize, FxHashSet<&str>)> {
        let lone = files.iter().enumerate().filter(|(_, file)| file[1 - version].is_none());
        lone.filter_map(|(at, file)| Some((at, distinct_lines(file[version].as_ref()?)))).collect()
    };
    let (deleted, added) = (only(0), only(1));
    let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, (_, lines)) in deleted.iter().enumerate() {
        lines.iter().for_each(|line| holders.entry(line).or_default().push(at));
    }
    let mut pairs = Vec::new();
    for (new, lines) in &added {
        let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
        let telling = lines.iter().filter_map(|line| holders.get(line)).filter(|it| it.len() <= MOST_HOLDERS);
        telling.flatten().for_each(|&old| *shared.entry(old).or_default() += 1);
        let part = |(old, shared): (usize, usize)| {
            (100 * shared / lines.len().max(deleted[old].1.len()), deleted[old].0, *new)
        };
        pairs.extend(shared.into_iter().map(part).filter(|&(percent, ..)| percent > 50));
    }
    pairs.sort_unstable_by(|a, b| b.cmp(a));
    for (_, old, new) in pairs {
        if files[old][0].is_some() && files[new][0].is_none() {
            files[new][0] = files[old][0].take();
        }
    }
    files.retain(|file| file.iter().any(Option::is_some));
    files
}

fn distinct_lines(version: &Version) -> FxHashSet<&str> {
    version.file.text().lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}
