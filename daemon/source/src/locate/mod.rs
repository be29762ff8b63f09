//! Placing the functions of one side in the workspace.
//!
//! They are placed together, because each is evidence about the others: files share a checkout root, and
//! a file's named functions show whether its recorded lines still hold.

mod by_name;
mod by_path;
mod in_file;
mod mentions;
mod program;
mod qualifier;
mod same_named;
mod source_map;
mod wanted;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_model::LineMeaning;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracing::Level;

use self::in_file::Fit;
use crate::{Definition, DefinitionId, PathMap, Profiled, SourceFile, Sources};

/// What a profile says about one function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recorded<'a> {
    /// Demangled.
    pub name: &'a str,
    pub file: Option<&'a str>,
    /// 1-based, as is `col`.
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub line_meaning: LineMeaning,
    /// The binary or library that holds it.
    pub module: Option<&'a str>,
    pub executing: &'a [ExecutingLine<'a>],
}

/// A line that was sampled in a function.
#[derive(Clone, Copy, Debug)]
pub struct ExecutingLine<'a> {
    /// Given where it may differ from the function's.
    pub file: Option<&'a str>,
    /// 1-based.
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum Place {
    Workspace(Found),
    /// Its file is in the workspace, and has not been searched for its definition.
    Unread(Arc<Lead>),
    /// Several files or definitions fit.
    Ambiguous(Arc<Question>),
    /// Not the workspace's own code. [`Locator::find_outside`] may still find it for a jump.
    Elsewhere(Arc<Missing>),
}

/// The workspace file that a recorded path means.
#[derive(Debug)]
pub struct Lead {
    pub path: PathBuf,
    step: Step,
}

/// A function in a file of the workspace, as that was profiled.
#[derive(Clone, Debug)]
pub struct Found {
    pub file: Arc<SourceFile>,
    pub spot: Spot,
    pub step: Step,
    /// The recorded lines fit the function. Otherwise the file was edited before it was first read, in the
    /// function or above it.
    pub lines_agree: bool,
    /// The recorded lines prove that the function itself was edited before the file was first read.
    pub was_edited: bool,
    /// The recorded line, 0-based and through any source map.
    pub line: Option<u32>,
    mapping: Option<source_map::Mapping>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Definition(DefinitionId),
    /// The recorded line, 0-based, of a file that has no outline.
    Line(u32),
    /// The file has no definition that is surely this function's.
    Unknown,
}

/// Which rule found the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    PathMap,
    RecordedPath,
    Suffix,
    Name,
}

/// A choice that only the user can make.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    /// The recorded path, or the function's name when the profile has no path.
    pub recorded: String,
    pub candidates: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Missing {
    /// The recorded path, if there is one.
    pub recorded: Option<String>,
    /// Paths and searches, for the user to read.
    pub tried: Vec<String>,
    /// The 0-based line in that file, when a source map led to it.
    pub mapped_line: Option<u32>,
}

/// Whether a file of the workspace is to be parsed.
pub type Wanted<'a> = dyn Fn(&Path) -> bool + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub sources: &'a Sources,
    pub path_map: &'a PathMap,
    pub profiled: &'a Profiled,
}

impl Locator<'_> {
    /// One place for each function. None is [`Place::Unread`].
    pub fn place(&self, functions: &[Recorded]) -> Vec<Place> {
        self.read(functions, self.locate(functions), &|_| true)
    }

    /// The first half of placing, which finds each function's file. It parses a file only to tell whether it is
    /// the right one, or if the profile has no paths.
    pub fn locate(&self, functions: &[Recorded]) -> Vec<Place> {
        let mut by_file: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, function) in functions.iter().enumerate() {
            by_file.entry(function.file.unwrap_or_default()).or_default().push(index);
        }
        let mut places = vec![Place::Elsewhere(Arc::default()); functions.len()];
        let pathless = by_file.remove("").unwrap_or_default();
        by_name::place(self, functions, &pathless, &mut places);
        for (members, answer) in by_path::locate(self, functions, by_file) {
            let place = answer.map(|(path, step)| Place::Unread(Arc::new(Lead { path, step })));
            let place = place.unwrap_or_else(|place| place);
            members.iter().for_each(|&at| places[at] = place.clone());
        }
        places
    }

    /// The second half, which parses the files that are wanted. One with a source map always is, since it stands
    /// for others.
    pub fn read(&self, functions: &[Recorded], mut places: Vec<Place>, is_wanted: &Wanted) -> Vec<Place> {
        let is_wanted = |path: &Path| is_wanted(path) || source_map::may_have_one(self, path);
        self.find_definitions(functions, &mut places, &is_wanted);
        source_map::follow(self, functions, &mut places);
        if tracing::enabled!(Level::INFO) {
            log(&places);
        }
        places
    }

    /// Notes what a file holds now, so that an edit before it is parsed still counts as one.
    pub fn note(&self, path: &Path) {
        self.file(path);
    }

    fn place_as_recorded(&self, functions: &[Recorded]) -> Vec<Place> {
        let mut places = self.locate(functions);
        self.find_definitions(functions, &mut places, &|_| true);
        places
    }

    fn find_definitions(&self, functions: &[Recorded], places: &mut [Place], is_wanted: &Wanted) {
        let mut in_files: FxHashMap<&OsStr, Vec<(usize, Step)>> = FxHashMap::default();
        for (at, place) in places.iter().enumerate() {
            if let Place::Unread(lead) = place {
                in_files.entry(lead.path.as_os_str()).or_default().push((at, lead.step));
            }
        }
        let found: Vec<_> = (in_files.par_iter().map(|(path, members)| (Path::new(path), members)))
            .filter(|(path, _)| is_wanted(path))
            .flat_map_iter(|(path, members)| self.place_in(path, functions, members))
            .collect();
        found.into_iter().for_each(|(at, place)| places[at] = place);
    }

    fn place_in(
        &self,
        path: &Path,
        functions: &[Recorded],
        members: &[(usize, Step)],
    ) -> Vec<(usize, Place)> {
        let Some(file) = self.file(path) else {
            return members.iter().map(|&(at, _)| (at, Place::Elsewhere(Arc::default()))).collect();
        };
        let recorded: Vec<Recorded> = members.iter().map(|&(at, _)| functions[at]).collect();
        let found = |(&(at, step), (spot, fit)): (&(usize, Step), (Spot, Fit))| {
            let line = functions[at].row();
            (
                at,
                Place::Workspace(Found {
                    file: file.clone(),
                    spot,
                    step,
                    lines_agree: fit == Fit::Fits,
                    was_edited: fit == Fit::Edited,
                    line,
                    mapping: None,
                }),
            )
        };
        members.iter().zip(in_file::place(&file, &recorded)).map(found).collect()
    }

    fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.profiled.file(self.sources, path)
    }
}

impl Found {
    pub fn definition(&self) -> Option<&Definition> {
        let Spot::Definition(id) = self.spot else { return None };
        Some(&self.file.outline()?[id])
    }

    pub fn is_top_level(&self) -> bool {
        self.spot == Spot::Definition(DefinitionId::TOP_LEVEL)
    }

    /// The 0-based line of this file that was executing, unless it lies in another file.
    pub fn line_of(&self, executing: ExecutingLine) -> Option<u32> {
        let line = executing.line.checked_sub(1)?;
        match &self.mapping {
            Some(mapping) => mapping.original_line(line),
            None => executing.is_in(&self.file).then_some(line),
        }
    }

    pub fn is_source_mapped(&self) -> bool {
        self.mapping.is_some()
    }

    /// The build output whose source map led here.
    pub fn generated_file(&self) -> Option<&Path> {
        Some(self.mapping.as_ref()?.generated.path())
    }

    /// Whether a 0-based line of the file is this function's. The top level has none of its functions' lines.
    pub fn holds(&self, line: u32) -> bool {
        let (Some(outline), Some(definition)) = (self.file.outline(), self.definition()) else {
            return self.file.line(line).is_some();
        };
        let is_a_functions = || outline.on_line(line).iter().any(|&id| outline[id].lines.start < line);
        definition.lines.contains(&line) && !(self.is_top_level() && is_a_functions())
    }
}

impl Recorded<'_> {
    /// The line, 0-based. Profilers write 0 for an unknown one.
    fn row(&self) -> Option<u32> {
        self.line?.checked_sub(1)
    }

    /// Whether the line is surely that of the definition. No profiler gives a column for another.
    pub(crate) fn gives_definition(&self) -> bool {
        self.line_meaning == LineMeaning::Definition || self.col.is_some_and(|col| col > 0)
    }
}

impl ExecutingLine<'_> {
    fn is_in(&self, file: &SourceFile) -> bool {
        self.file
            .and_then(|path| path.rsplit(['/', '\\']).next())
            .is_none_or(|name| file.path().ends_with(name))
    }
}

/// Says why each recorded file was not found. A large program has hundreds, so the rest need the debug level.
fn log(places: &[Place]) {
    const AT_INFO: usize = 20;
    let (mut found, mut reasons) = (0, BTreeMap::new());
    for place in places {
        match place {
            Place::Workspace(_) | Place::Unread(_) => found += 1,
            Place::Ambiguous(question) => {
                reasons
                    .entry(&question.recorded)
                    .or_insert_with(|| format!("it could be {:?}", question.candidates));
            }
            Place::Elsewhere(missing) => {
                let Some(recorded) = missing.recorded.as_ref().filter(|_| !missing.tried.is_empty()) else {
                    continue;
                };
                reasons.entry(recorded).or_insert_with(|| format!("tried {}", missing.tried.join("; ")));
            }
        }
    }
    tracing::info!("found the source of {found} of {} functions", places.len());
    for (at, (recorded, reason)) in reasons.iter().enumerate() {
        match at < AT_INFO {
            true => tracing::info!("no source for {recorded}: {reason}"),
            false => tracing::debug!("no source for {recorded}: {reason}"),
        }
    }
    if reasons.len() > AT_INFO && !tracing::enabled!(Level::DEBUG) {
        tracing::info!("FLAMELINE_LOG=debug lists {} more files", reasons.len() - AT_INFO);
    }
}
