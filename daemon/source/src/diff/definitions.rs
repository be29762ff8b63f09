//! Which function of the old version is which of the new one.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Diff, FileDefinition};
use crate::{DefinitionId, Outline};

type Counterparts = [FxHashMap<FileDefinition, FileDefinition>; 2];

/// By name within a file where that is unique, and then by where the lines of its body went.
pub(super) fn pair(diff: &Diff) -> Counterparts {
    let by_name: Vec<_> =
        (0..diff.files.len()).into_par_iter().flat_map_iter(|file| by_name(diff, file)).collect();
    let mut found = Counterparts::default();
    let join = |found: &mut Counterparts, [old, new]: [FileDefinition; 2]| {
        if !found[0].contains_key(&old) && !found[1].contains_key(&new) {
            found[0].insert(old, new);
            found[1].insert(new, old);
        }
    };
    by_name.into_iter().for_each(|pair| join(&mut found, pair));
    for file in 0..diff.files.len() {
        for id in outline(diff, 0, file).into_iter().flat_map(Outline::functions) {
            if !found[0].contains_key(&(file, id))
                && let Some(new) = by_body(diff, (file, id))
            {
                join(&mut found, [(file, id), new]);
            }
        }
    }
    found
}

/// From the old name of each renamed function to its new one.
pub(super) fn new_names(diff: &Diff) -> FxHashMap<&str, &str> {
    let name = |version, &(file, id): &FileDefinition| Some(outline(diff, version, file)?[id].name.as_str());
    let names = diff.counterparts[0].iter().filter_map(|(old, new)| name(0, old).zip(name(1, new)));
    names.filter(|(old, new)| old != new).collect()
}

fn outline(diff: &Diff, version: usize, file: usize) -> Option<&Outline> {
    diff.source(version, file)?.outline()
}

fn by_name(diff: &Diff, file: usize) -> Vec<[FileDefinition; 2]> {
    let (Some(old), Some(new)) = (outline(diff, 0, file), outline(diff, 1, file)) else { return Vec::new() };
    let mut named: FxHashMap<(String, &[String]), [Vec<DefinitionId>; 2]> = FxHashMap::default();
    for (version, outline) in [old, new].into_iter().enumerate() {
        for id in outline.functions().filter(|&id| !outline[id].name.is_empty()) {
            named.entry((outline.qualified_name(id), &outline[id].parameters)).or_default()[version].push(id);
        }
    }
    let unique = named.into_values().filter(|ids| ids.iter().all(|ids| ids.len() == 1));
    let pairs = unique.map(|ids| ids.map(|ids| (file, ids[0])));
    pairs.chain([[(file, DefinitionId::TOP_LEVEL); 2]]).collect()
}

/// The function that begins where its first line went, if they share most lines of the shorter one.
fn by_body(diff: &Diff, (file, id): FileDefinition) -> Option<FileDefinition> {
    let (source, old) = (diff.source(0, file)?, &outline(diff, 0, file)?[id]);
    let is_code = |&line: &u32| source.line(line).is_some_and(|text| text.contains(char::is_alphanumeric));
    let lines: Vec<u32> = old.lines.clone().filter(is_code).collect();
    let successors: Vec<_> = lines.iter().filter_map(|&line| diff.successor((file, line))).collect();
    let &(new_file, first) = successors.first()?;
    let new = outline(diff, 1, new_file)?;
    // Several functions may begin on one line, in the same order as before.
    let nth = outline(diff, 0, file)?.on_line(old.name_line).iter().position(|&it| it == id);
    let at_head = diff.successor((file, old.name_line)).filter(|head| head.0 == new_file);
    let at_head = at_head.and_then(|(_, line)| new.on_line(line).get(nth?).copied());
    let found = at_head.or_else(|| diff.definition_at(1, (new_file, first)))?;
    let kept =
        successors.iter().filter(|(file, line)| *file == new_file && new[found].lines.contains(line)).count();
    let is_same_kind = old.name.is_empty() == new[found].name.is_empty();
    let has_same_name = at_head.is_some() && old.name == new[found].name;
    (is_same_kind && (has_same_name || (2 * kept > lines.len() && 3 * kept >= new[found].lines.len())))
        .then_some((new_file, found))
}
