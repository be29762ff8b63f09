//! From a row to the source to open.

use std::path::PathBuf;

use flameline_analysis::{RowId, Which};
use flameline_source::{Edits, Found, Place, Range, Spot, Toolchains};
use flameline_symbols::symbol::{Symbol, words};

use super::Hints;
use crate::placed::PlacedFunction;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Jump {
    /// The function's name where it was found, or else its recorded line.
    Found {
        path: PathBuf,
        range: Range,
    },
    /// Its file is there, but it is not: it was removed or renamed.
    Gone {
        path: PathBuf,
    },
    /// `recorded` is the path that several files fit, or the name when the profile has no path.
    Ambiguous {
        recorded: String,
        candidates: Vec<PathBuf>,
    },
    NotFound {
        recorded: Option<String>,
        tried: Vec<String>,
    },
}

impl Hints {
    /// Call this only on the user's request: it looks outside the workspace too.
    pub fn jump(&self, row: RowId) -> Jump {
        let parsed = self.with_row(row);
        let Some(function) = parsed.placed.of_row(row) else {
            return Jump::NotFound { recorded: None, tried: Vec::new() };
        };
        let identity = self.answer.identity_of(function.member);
        let not_found = |tried| Jump::NotFound {
            recorded: identity.file.filter(|file| !file.is_empty()).map(String::from),
            tried,
        };
        match &function.place {
            Place::Workspace(found) => self
                .in_workspace_file(function, found)
                .unwrap_or_else(|| not_found(vec![found.file.path().display().to_string()])),
            Place::Unread(lead) => not_found(vec![lead.path.display().to_string()]),
            Place::Ambiguous(question) => Jump::Ambiguous {
                recorded: question.recorded.clone(),
                candidates: question.candidates.clone(),
            },
            Place::Elsewhere(missing) => {
                let recorded_line = identity.line.and_then(|line| u32::try_from(line.checked_sub(1)?).ok());
                let range = Range::at_line(missing.mapped_line.or(recorded_line).unwrap_or(0));
                self.locator()
                    .find_outside(missing, &Toolchains::from_environment())
                    .map_or_else(not_found, |path| Jump::Found { path, range })
            }
        }
    }

    /// The file and the 0-based line of a function of the workspace.
    pub fn place_inside(&self, row: RowId) -> Option<(PathBuf, u32)> {
        let parsed = self.with_row(row);
        let function = parsed.placed.of_row(row)?;
        let Jump::Found { path, range } = self.in_workspace_file(function, function.found()?)? else {
            return None;
        };
        Some((path, range.start.line))
    }

    /// Absent if the file is gone.
    fn in_workspace_file(&self, function: &PlacedFunction, found: &Found) -> Option<Jump> {
        let now = self.sources.current(found.file.path())?;
        let edits = Edits::between(&found.file, &now);
        let definition =
            edits.carry(found.spot).filter(|_| !found.is_top_level()).map(|carried| carried.name_range);
        // A baseline's line is one of the old source, where it would point at some other function.
        let is_meant =
            function.member.side == Which::Current || (found.spot != Spot::Unknown && found.lines_agree);
        let line =
            || edits.unchanged_line(found.line.filter(|&line| is_meant && found.file.line(line).is_some())?);
        let path = found.file.path().into();
        let is_named = || {
            let name = Symbol::parse(self.answer.identity_of(function.member).name, now.language()).name;
            words(now.text()).any(|word| word == name) || !words(&name).eq([&*name])
        };
        Some(match definition.or_else(|| line().filter(|_| is_named()).map(Range::at_line)) {
            Some(range) => Jump::Found { path, range },
            None if found.is_top_level() => Jump::Found { path, range: Range::default() },
            None => Jump::Gone { path },
        })
    }
}
