//! The parts of a change that can be undone one by one, and the files that any choice of them gives.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use flameline_blame::Blame;
use flameline_model::EditPlace;

use crate::error::{At, Error};
use crate::ready::Ready;
use crate::twin::asks_for_other_packages;
use crate::worktree::Repository;

/// A larger file is not held in memory, so it stays as the baseline has it.
const LARGEST: u64 = 64 << 20;

/// Indices of edits.
pub(super) type Set = BTreeSet<usize>;

pub(super) struct Edits {
    files: Vec<File>,
    pub all: Vec<Edit>,
}

/// A hunk, a whole file, or a file's new name.
pub(super) struct Edit {
    /// There is at least one. A file that cannot be taken apart has those of all its hunks.
    places: Vec<EditPlace>,
    /// Its hunks among the diff's.
    pub hunks: Vec<usize>,
    /// What it removed and what it added.
    pub texts: [String; 2],
    /// It cannot be done in the baseline's checkout, so it is undone in every experiment. So is a list of packages,
    /// since that checkout has the baseline's installed.
    pub is_stuck: bool,
}

/// An array of two holds the baseline's and then the current side's.
struct File {
    paths: [String; 2],
    /// `None` where there is no such file.
    versions: [Option<(Vec<u8>, Permissions)>; 2],
    /// The edit that is all of it, or else its name and its permissions.
    whole: Option<usize>,
    /// Each with its edit. Empty if it is only undone whole.
    hunks: Vec<(usize, [Range<usize>; 2])>,
}

impl Edits {
    pub fn new(blame: &Blame, sides: [&Ready; 2]) -> Result<Self, Error> {
        let mut by_file = BTreeMap::<[String; 2], Vec<usize>>::new();
        for (at, hunk) in blame.places().iter().enumerate() {
            let path =
                |side: usize| blame.in_repository(hunk.paths[side].as_deref().unwrap_or(hunk.start().0));
            by_file.entry([0, 1].map(path)).or_default().push(at);
        }
        let (used, roots) = (sides.map(Ready::used), sides.map(|ready| &*ready.side.root));
        let mut others = BTreeSet::from_iter(sides.iter().flat_map(|ready| ready.side.changed()).cloned());
        if sides[1].side.twin.is_none() {
            let new = Repository { root: roots[1].to_owned() }.new_files()?.into_iter();
            // A build is not watched, and may read any of them.
            let is_built =
                sides[1].side.build.is_some() || sides[1].side.build_folder.is_some() || !used[1].is_complete;
            others.extend(new.filter(|path| is_built || used[1].read.contains(Path::new(path))));
        }
        others.retain(|path| !used.iter().any(|used| used.written.contains(Path::new(path))));
        for path in by_file.keys().flatten() {
            others.remove(path);
        }
        by_file.extend(others.into_iter().map(|path| ([path.clone(), path], Vec::new())));

        let mut edits = Self { files: Vec::new(), all: Vec::new() };
        by_file.into_iter().for_each(|(paths, hunks)| edits.add(blame, roots, paths, hunks));
        Ok(edits)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn places(&self, edit: usize) -> &[EditPlace] {
        &self.all[edit].places
    }

    /// All of the changed files' text on a side.
    pub fn texts(&self, side: usize) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(move |file| str::from_utf8(&file.versions[side].as_ref()?.0).ok())
    }

    /// Gives the files under `root` the current side's text, but for the edits that are `undone`. A file that stays
    /// keeps its date, so that a build does no more than it must.
    pub fn write(&self, root: &Path, undone: &Set) -> Result<(), Error> {
        let mut wanted =
            BTreeMap::from_iter(self.files.iter().flat_map(|file| &file.paths).map(|path| (path, None)));
        for (file, version) in self.files.iter().filter_map(|file| Some((file, file.version(undone)?))) {
            wanted.insert(&file.paths[file.side(undone)], Some(version));
        }
        wanted
            .into_iter()
            .try_for_each(|(path, version)| replace(&root.join(path), version).at(root.join(path)))
    }

    /// Whether the current side's files under `root` are still those that were measured.
    pub fn is_current(&self, root: &Path) -> bool {
        let bytes = |file: &File| file.versions[1].as_ref().map(|(bytes, _)| bytes.clone());
        self.files.iter().all(|file| fs::read(root.join(&file.paths[1])).ok() == bytes(file))
    }

    fn add(&mut self, blame: &Blame, roots: [&Path; 2], paths: [String; 2], hunks: Vec<usize>) {
        let places = [0, 1].map(|side| roots[side].join(&paths[side]));
        let mut of_hunks = Vec::from_iter(hunks.iter().map(|&hunk| blame.place_of(hunk)));
        let of_file = EditPlace { path: paths[1].clone(), lines: None };
        of_hunks.extend(hunks.is_empty().then(|| of_file.clone()));
        let whole =
            |texts, is_stuck| Edit { places: of_hunks.clone(), hunks: hunks.clone(), texts, is_stuck };

        // A link, a submodule or a very large file.
        let is_odd =
            |place: &PathBuf| place.symlink_metadata().is_ok_and(|it| !it.is_file() || it.len() > LARGEST);
        if places.iter().any(is_odd) || asks_for_other_packages(paths[1].as_ref(), roots) {
            let [old, new] =
                places.each_ref().map(|it| (fs::read_link(it).ok(), it.metadata().ok().map(|it| it.len())));
            let is_same = old == new && old.0.is_some();
            return self.all.extend((!is_same).then(|| whole(Default::default(), true)));
        }
        let versions =
            places.map(|place| Some((fs::read(&place).ok()?, place.metadata().ok()?.permissions())));
        let bytes = versions.each_ref().map(|it| it.as_ref().map(|(bytes, _)| &bytes[..]));
        if bytes[0] == bytes[1] && paths[0] == paths[1] {
            return;
        }
        let ranges = bytes[0].zip(bytes[1]).and_then(|(old, new)| byte_ranges([old, new], &of_hunks));
        let text = |side: usize, range: Range<usize>| {
            String::from_utf8_lossy(&bytes[side].unwrap_or_default()[range]).into_owned()
        };
        let mut file = File { whole: None, hunks: Vec::new(), paths, versions: Default::default() };
        // A file's name is a word that other edits may use.
        let names = [0, 1].map(|side| bytes[side].map_or(String::new(), |_| file.paths[side].clone()));
        match ranges {
            None => {
                let all = |side: usize| bytes[side].filter(|_| !hunks.is_empty()).map_or(0, <[u8]>::len);
                file.whole = Some(self.len());
                self.all.push(whole(
                    [0, 1].map(|side| format!("{}\n{}", names[side], text(side, 0..all(side)))),
                    false,
                ));
            }
            Some(ranges) => {
                for ((ranges, place), &hunk) in ranges.into_iter().zip(&of_hunks).zip(&hunks) {
                    let texts = [0, 1].map(|side| text(side, ranges[side].clone()));
                    file.hunks.push((self.len(), ranges));
                    self.all.push(Edit {
                        places: vec![place.clone()],
                        hunks: vec![hunk],
                        texts,
                        is_stuck: false,
                    });
                }
                if names[0] != names[1] {
                    file.whole = Some(self.len());
                    self.all.push(Edit {
                        places: vec![of_file],
                        hunks: Vec::new(),
                        texts: names,
                        is_stuck: false,
                    });
                }
            }
        }
        self.files.push(File { versions, ..file });
    }
}

impl File {
    /// The side whose name it has.
    fn side(&self, undone: &Set) -> usize {
        usize::from(!self.whole.is_some_and(|edit| undone.contains(&edit)))
    }

    fn version(&self, undone: &Set) -> Option<(Vec<u8>, Permissions)> {
        let ([Some((old, _)), Some((new, permissions))], false) = (&self.versions, self.hunks.is_empty())
        else {
            return self.versions[self.side(undone)].clone();
        };
        let (mut bytes, mut at) = (Vec::new(), 0);
        let mut add_lines = |lines: &[u8]| {
            // A version's last line may have no ending.
            bytes.extend(
                (!lines.is_empty() && bytes.last().is_some_and(|&last| last != b'\n')).then_some(b'\n'),
            );
            bytes.extend(lines);
        };
        for (_, [was, is]) in self.hunks.iter().filter(|(edit, _)| undone.contains(edit)) {
            add_lines(&new[at..is.start]);
            add_lines(&old[was.clone()]);
            at = is.end;
        }
        add_lines(&new[at..]);
        Some((bytes, permissions.clone()))
    }
}

/// Where each hunk's lines are in the two versions. `None` unless all other lines are the same in both, as they are
/// not in UTF-16, or if a file was edited meanwhile.
fn byte_ranges(versions: [&[u8]; 2], hunks: &[EditPlace]) -> Option<Vec<[Range<usize>; 2]>> {
    let starts = versions.map(|bytes| {
        let after_ending = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1);
        Vec::from_iter([0].into_iter().chain(after_ending).chain([bytes.len()]))
    });
    let (mut ranges, mut at) = (Vec::new(), [0, 0]);
    let is_same = |from: [usize; 2], to: [usize; 2]| {
        let [old, new] = [0, 1].map(|side| str::from_utf8(versions[side].get(from[side]..to[side])?).ok());
        old.zip(new).is_some_and(|(old, new)| old.lines().eq(new.lines()))
    };
    for lines in hunks.iter().map(|hunk| hunk.lines.as_ref()) {
        let of = |side: usize| {
            Some(
                *starts[side].get(lines?[side].start as usize)?
                    ..*starts[side].get(lines?[side].end as usize)?,
            )
        };
        let both = [of(0)?, of(1)?];
        is_same(at, [both[0].start, both[1].start]).then_some(())?;
        at = [both[0].end, both[1].end];
        ranges.push(both);
    }
    is_same(at, versions.map(<[u8]>::len)).then_some(ranges)
}

fn replace(path: &Path, version: Option<(Vec<u8>, Permissions)>) -> std::io::Result<()> {
    let Some((bytes, permissions)) = version else {
        return if path.is_file() { fs::remove_file(path) } else { Ok(()) };
    };
    if fs::read(path).is_ok_and(|now| now == bytes) {
        return Ok(());
    }
    // Python takes a file of the same size that was saved in the same second for the one that it has compiled.
    let age = path.metadata().and_then(|it| it.modified()).map(|it| SystemTime::now().duration_since(it));
    std::thread::sleep(
        Duration::from_secs(1).saturating_sub(age.map_or(Duration::MAX, Result::unwrap_or_default)),
    );
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // It may be read-only, or a link to a file of the user's.
    let _ = fs::remove_file(path);
    fs::write(path, bytes).and_then(|()| fs::set_permissions(path, permissions))
}

#[cfg(test)]
mod tests {
    use flameline_source::LineMap;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn file(old: &str, new: &str) -> File {
        let place = |it: &flameline_source::Hunk| EditPlace {
            path: String::new(),
            lines: Some([it.old.clone(), it.new.clone()]),
        };
        let places = Vec::from_iter(LineMap::between(old, new).hunks().iter().map(place));
        let ranges = byte_ranges([old.as_bytes(), new.as_bytes()], &places).unwrap();
        let permissions = fs::metadata(".").unwrap().permissions();
        let versions = [old, new].map(|text| Some((text.into(), permissions.clone())));
        File {
            paths: Default::default(),
            versions,
            whole: None,
            hunks: ranges.into_iter().enumerate().collect(),
        }
    }

    fn text(file: &File, undone: impl IntoIterator<Item = usize>) -> String {
        String::from_utf8(file.version(&undone.into_iter().collect()).unwrap().0).unwrap()
    }

    #[test]
    fn one_hunk_is_undone_and_the_others_stay() {
        let file = file("a\r\nb\r\nc\r\nd", "A\r\nb\r\nd\r\ne");
        assert_eq!(
            [0, 1, 2].map(|hunk| text(&file, [hunk])),
            ["a\r\nb\r\nd\r\ne", "A\r\nb\r\nc\r\nd\r\ne", "A\r\nb\r\nd\r\n"]
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn undoing_all_gives_the_old_lines(old in "([abc]\n){0,8}[abc]?", new in "([abc]\n){0,8}[abc]?") {
            let file = file(&old, &new);
            prop_assert_eq!(text(&file, []), new);
            prop_assert!(text(&file, 0..file.hunks.len()).lines().eq(old.lines()));
        }
    }
}
