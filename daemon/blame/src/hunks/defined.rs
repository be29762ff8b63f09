//! Where both sides define each profiled function, so that the recorder can tell how often it is called.

use std::sync::Arc;

use flameline_analysis::{OwnedIdentity, Which};
use flameline_source::{DefinitionId, SourceFile, Spot};

use super::Survey;
use crate::placed::PlacedFunction;

pub struct Defined {
    /// The side whose profiles have this identity.
    pub side: Which,
    pub identity: OwnedIdentity,
    /// The baseline's and the current side's. `None` where the source has no such function.
    pub definitions: [Option<InFile>; 2],
}

pub struct InFile {
    /// From the root, with `/`.
    pub path: String,
    pub file: Arc<SourceFile>,
    pub id: DefinitionId,
}

pub(super) fn all(survey: &Survey) -> Vec<Defined> {
    let of = |function: &PlacedFunction| {
        let (found, side) = (function.found()?, function.member.side);
        let Spot::Definition(id) = found.spot else { return None };
        let definitions = match survey.definition_of(function) {
            _ if id == DefinitionId::TOP_LEVEL => return None,
            Some(own) => Which::BOTH.map(|wanted| {
                let (file, id) =
                    if wanted == side { own } else { survey.diff.counterpart(side as usize, own)? };
                let version = survey.diff.files[file].versions[wanted as usize].as_ref()?;
                Some(InFile { path: version.name.clone(), file: version.file.clone(), id })
            }),
            None => {
                let path = survey.versions.locator(side as usize).sources.relative(found.file.path());
                let path = path.to_string_lossy().replace('\\', "/");
                Which::BOTH.map(|_| Some(InFile { path: path.clone(), file: found.file.clone(), id }))
            }
        };
        // A closure that was rewritten has no counterpart, though the other side may well have called it.
        let is_unnamed = found.definition()?.name.is_empty();
        let identity = OwnedIdentity::new(survey.comparison.identity_of(function.member));
        (!is_unnamed || definitions.iter().all(Option::is_some)).then_some(Defined {
            side,
            identity,
            definitions,
        })
    };
    survey.placed.functions.iter().filter_map(of).collect()
}
