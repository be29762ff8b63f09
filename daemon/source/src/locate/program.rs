//! Which languages a name without a qualifier may be looked for in.

use std::path::Path;

use flameline_symbols::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::wanted::Wanted;
use super::{Found, Locator, Place, Spot};

/// A language in which this many times fewer names are found than in another has them by chance.
const LEAST_LANGUAGE_PART: usize = 5;

/// The languages of the profiled program. They keep the C library's `read` off a build script's.
pub(super) struct Program {
    /// How many functions were found in each.
    counts: FxHashMap<Language, usize>,
    /// Those whose functions this profile qualifies.
    qualified: FxHashSet<Language>,
}

impl Program {
    pub fn of<'a>(found: impl Iterator<Item = (&'a Wanted<'a>, &'a Option<Place>)>) -> Self {
        let mut program = Self { counts: FxHashMap::default(), qualified: FxHashSet::default() };
        for (wanted, place) in found {
            let Some(Place::Workspace(found)) = place else { continue };
            let Some(language) = found.file.language() else { continue };
            *program.counts.entry(language).or_default() += 1;
            program.qualified.extend((!wanted.is_bare()).then_some(language));
        }
        program
    }

    /// Looks again for a name without a qualifier, in the languages that could have given it.
    pub fn place_bare(
        &self,
        locator: &Locator,
        wanted: &Wanted,
        first: Option<Place>,
        paths: &[&Path],
    ) -> Option<Place> {
        first?;
        let may_give =
            |path: &&Path| Language::of(path).is_some_and(|language| self.may_give(language, wanted));
        let place = wanted.place(locator, &paths.iter().copied().filter(may_give).collect::<Vec<_>>())?;
        let is_qualified_elsewhere = |found: &Found| {
            let (Spot::Definition(id), Some(outline)) = (found.spot, found.file.outline()) else {
                return false;
            };
            found.file.language() == Some(Language::Cpp)
                && self.qualified.contains(&Language::Cpp)
                && outline.scopes(id).next().is_some()
        };
        Some(place).filter(|place| !matches!(place, Place::Workspace(found) if is_qualified_elsewhere(found)))
    }

    fn may_give(&self, language: Language, wanted: &Wanted) -> bool {
        use Language::{C, Cpp, Go, Java, Rust};
        let count = |language| self.counts.get(&language).copied().unwrap_or(0);
        let most = self.counts.values().copied().max().unwrap_or(0);
        let is_main = count(language) * LEAST_LANGUAGE_PART >= most;
        match language {
            // Any program may call C.
            C | Cpp => true,
            Rust | Go | Java if self.qualified.contains(&language) => wanted.named.name == "main",
            _ if self.qualified.is_empty() => is_main,
            _ => self.qualified.contains(&language) || (count(language) == most && most > 1),
        }
    }
}
