//! The difference between two versions of a workspace: its hunks, and where each line and function went.
//!
//! An array of two holds the old version and then the new one. Lines count from 0.

mod definitions;
mod lines;
mod renames;
mod words;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use words::words;

use crate::{DefinitionId, Hunk, LineMap, SourceFile};

/// An index into [`Diff::files`], and a line of one of that file's versions.
pub type FileLine = (usize, u32);
/// An index into [`Diff::files`], and a definition of one of that file's versions.
pub type FileDefinition = (usize, DefinitionId);

/// One version of a file.
#[derive(Clone, Debug)]
pub struct Version {
    /// From the root, with `/`.
    pub name: String,
    pub file: Arc<SourceFile>,
}

/// A file that was added, deleted, edited or renamed.
#[derive(Debug)]
pub struct ChangedFile {
    pub versions: [Option<Version>; 2],
    pub map: LineMap,
    /// Its part of [`Diff::hunks`].
    pub hunks: Range<usize>,
}

#[derive(Debug)]
pub struct FileHunk {
    pub file: usize,
    /// Its old and its new lines.
    pub lines: [Range<u32>; 2],
    /// It changes only a document, comments, spacing, imports or the names of functions.
    pub is_cosmetic: bool,
}

#[derive(Debug, Default)]
pub struct Diff {
    pub files: Vec<ChangedFile>,
    /// By file, and in order.
    pub hunks: Vec<FileHunk>,
    by_path: [FxHashMap<PathBuf, usize>; 2],
    /// From a deleted line to the added one that it became: the same text anywhere, or a like one in its hunk.
    successors: FxHashMap<FileLine, FileLine>,
    /// From each version's definitions to the other's.
    counterparts: [FxHashMap<FileDefinition, FileDefinition>; 2],
    /// From each name that is given a value outside functions to the hunk that changed that value.
    constants: FxHashMap<String, usize>,
}

impl Diff {
    /// Takes both versions of each path that may differ.
    pub fn new(candidates: Vec<[Option<Version>; 2]>) -> Self {
        let compare = |versions: [Option<Version>; 2]| {
            let [old, new] = versions.each_ref().map(|it| it.as_ref().map_or("", |it| &**it.file.text()));
            let map = LineMap::between(old, new);
            let names = versions.each_ref().map(|it| it.as_ref().map(|it| &it.name));
            let is_renamed = names[0].is_some() && names[1].is_some() && names[0] != names[1];
            (is_renamed || !map.hunks().is_empty()).then_some(ChangedFile { versions, map, hunks: 0..0 })
        };
        let mut files: Vec<_> = renames::join(candidates).into_par_iter().filter_map(compare).collect();
        files.sort_by(|a, b| a.latest().name.cmp(&b.latest().name));
        let mut diff = Self::default();
        for (at, file) in files.iter_mut().enumerate() {
            let first = diff.hunks.len();
            let hunk = |Hunk { old, new }: &Hunk| FileHunk {
                file: at,
                lines: [old.clone(), new.clone()],
                is_cosmetic: false,
            };
            diff.hunks.extend(file.map.hunks().iter().map(hunk));
            file.hunks = first..diff.hunks.len();
            for (by_path, version) in diff.by_path.iter_mut().zip(&file.versions) {
                by_path.extend(version.as_ref().map(|version| (version.file.path().to_owned(), at)));
            }
        }
        diff.files = files;
        diff.successors = lines::successors(&diff);
        diff.counterparts = definitions::pair(&diff);
        let renamed = definitions::new_names(&diff);
        let cosmetic: Vec<bool> =
            diff.hunks.par_iter().map(|hunk| words::is_cosmetic(&diff, hunk, &renamed)).collect();
        diff.hunks.iter_mut().zip(cosmetic).for_each(|(hunk, is_cosmetic)| hunk.is_cosmetic = is_cosmetic);
        diff.constants = words::changed_constants(&diff);
        diff
    }

    /// The index of the changed file of which `path` is the old (0) or the new (1) version.
    pub fn file_at(&self, version: usize, path: &Path) -> Option<usize> {
        self.by_path[version].get(path).copied()
    }

    pub fn source(&self, version: usize, file: usize) -> Option<&Arc<SourceFile>> {
        Some(&self.files[file].versions[version].as_ref()?.file)
    }

    /// Where an old line is now, even if it moved to another file or was edited a little.
    pub fn successor(&self, (file, line): FileLine) -> Option<FileLine> {
        let kept = self.files[file].map.new_line(line).map(|line| (file, line));
        kept.or_else(|| self.successors.get(&(file, line)).copied())
    }

    /// The hunk that added a new line or deleted an old one. A line that moved belongs to where it went.
    pub fn hunk_of(&self, version: usize, (file, line): FileLine) -> Option<usize> {
        let ChangedFile { map, hunks, .. } = &self.files[file];
        match (version, self.successors.get(&(file, line))) {
            (0, Some(&successor)) => self.hunk_of(1, successor),
            (0, None) => Some(hunks.start + map.hunk_of_old(line)?),
            _ => Some(hunks.start + map.hunk_of_new(line)?),
        }
    }

    /// The new line that calls the helper into which an old line was extracted.
    pub fn call_in_place_of(&self, (file, line): FileLine) -> Option<u32> {
        let (to, moved) = *self.successors.get(&(file, line))?;
        let (helper, outline) = (self.definition_at(1, (to, moved))?, self.source(1, to)?.outline()?);
        let before = self
            .counterpart(0, (file, self.definition_at(0, (file, line))?))
            .filter(|&now| now != (to, helper))?;
        let (source, call) =
            (self.source(1, file).filter(|_| before.0 == file)?, format!("{}(", outline[helper].name));
        let mut lines = source.outline()?[before.1].lines.clone();
        lines.find(|&line| {
            call.len() > 1
                && self.hunk_of(1, (file, line)).is_some()
                && source.line(line).is_some_and(|text| text.contains(&call))
        })
    }

    /// The same function in the other version, whatever its name and file are there.
    pub fn counterpart(&self, version: usize, definition: FileDefinition) -> Option<FileDefinition> {
        self.counterparts[version].get(&definition).copied()
    }

    /// The hunks that can have changed what a function does, in either version. Code outside functions has none.
    pub fn hunks_in(&self, version: usize, definition: FileDefinition) -> Vec<usize> {
        let both =
            [Some((version, definition)), self.counterpart(version, definition).map(|it| (1 - version, it))];
        let touching = both.into_iter().flatten().flat_map(|(version, (file, id))| {
            let outline = self.source(version, file).and_then(|source| source.outline());
            let lines =
                outline.filter(|_| id != DefinitionId::TOP_LEVEL).map(|outline| outline[id].lines.clone());
            self.touching(version, file, lines.unwrap_or_default())
        });
        let mut hunks: Vec<usize> = touching.filter(|&hunk| !self.hunks[hunk].is_cosmetic).collect();
        hunks.sort_unstable();
        hunks.dedup();
        hunks
    }

    /// The hunk that changed the head of a loop or another block around an unchanged line, down to line `first`.
    /// Blocks are told by their indentation.
    pub fn hunk_around(&self, version: usize, (file, line): FileLine, first: u32) -> Option<usize> {
        let source = self.source(version, file)?;
        let indentation =
            |line| source.line(line).and_then(|text| text.find(|letter: char| !letter.is_whitespace()));
        let mut depth = indentation(line)?;
        for above in (first..line).rev() {
            let Some(outer) = indentation(above).filter(|&outer| outer < depth) else { continue };
            if let Some(hunk) =
                self.hunk_of(version, (file, above)).filter(|&hunk| !self.hunks[hunk].is_cosmetic)
            {
                return Some(hunk);
            }
            depth = outer;
            if depth == 0 {
                break;
            }
        }
        None
    }

    /// The innermost function that holds a line.
    pub fn definition_at(&self, version: usize, (file, line): FileLine) -> Option<DefinitionId> {
        let source = self.source(version, file)?;
        let offset = source.offset(source.line_range(line).start)?;
        let outline = source.outline()?;
        let around = outline.around(offset).find(|&id| id != DefinitionId::TOP_LEVEL);
        around.or_else(|| outline.on_line(line).iter().copied().find(|&id| id != DefinitionId::TOP_LEVEL))
    }

    /// What a reader calls a function. A closure goes by the name of the function that holds it.
    pub fn name_of(&self, version: usize, (file, id): FileDefinition) -> Option<String> {
        let outline = self.source(version, file)?.outline().filter(|_| id != DefinitionId::TOP_LEVEL)?;
        let named = outline.around(outline[id].bytes.start).find(|&id| !outline[id].name.is_empty());
        Some(outline.qualified_name(named.unwrap_or(id)))
    }

    /// Whether a hunk adds or removes a word for waiting.
    pub fn changes_a_wait(&self, hunk: &FileHunk) -> bool {
        words::changes_a_wait(self, hunk)
    }

    /// The names of the functions that a hunk calls just as it did before.
    pub fn kept_calls(&self, hunk: &FileHunk) -> Vec<String> {
        words::kept_calls(self, hunk)
    }

    /// The hunk that gave a new value to a constant which `text` uses.
    pub fn constant_in(&self, text: &str) -> Option<usize> {
        self.constants.keys().next()?;
        words::words(text).find_map(|word| self.constants.get(word).copied())
    }

    pub fn has_changed_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    /// Pairs of hunks of which the second adds code much like what the first deleted, the most alike first.
    pub fn alike(&self, among: &[usize]) -> Vec<[usize; 2]> {
        words::alike(self, among)
    }

    /// A hunk's old or new lines, each with its number.
    pub fn text_of(
        &self,
        version: usize,
        hunk: &FileHunk,
    ) -> impl Iterator<Item = (u32, &str)> + Clone + use<'_> {
        let source = self.source(version, hunk.file);
        hunk.lines[version].clone().filter_map(move |line| Some((line, source?.line(line)?)))
    }

    fn touching(
        &self,
        version: usize,
        file: usize,
        lines: Range<u32>,
    ) -> impl Iterator<Item = usize> + use<'_> {
        let all = self.files[file].hunks.clone();
        let before = self.hunks[all.clone()].partition_point(|hunk| hunk.lines[version].end <= lines.start);
        let within = (all.start + before..all.end)
            .take_while(move |&hunk| self.hunks[hunk].lines[version].start < lines.end);
        within.filter(move |&hunk| !self.hunks[hunk].lines[version].is_empty())
    }
}

impl ChangedFile {
    /// The new version, or the old one of a deleted file.
    pub fn latest(&self) -> &Version {
        self.versions.iter().flatten().last().expect("a changed file has a version")
    }
}
