//! From a place in generated JavaScript to the source that it was built from.

use std::path::Path;
use std::sync::Arc;

use flameline_model::LineMeaning;
use flameline_symbols::Language;
use flameline_symbols::recorded_path::{Origin, RecordedPath};
use rustc_hash::FxHashMap;
use sourcemap::SourceMap;

use super::{Found, Locator, Missing, Place, Recorded, Spot};
use crate::source_map::{decode, inline, token_at};
use crate::{DefinitionId, Position, SourceFile};

/// A longer line, in bytes, holds many of the original's, so its ticks belong to none of them.
const LONGEST_WRITTEN_LINE: usize = 400;

/// The part of a source map that leads to one original file.
#[derive(Clone, Debug)]
pub(super) struct Mapping {
    map: Arc<SourceMap>,
    source: u32,
    pub generated: Arc<SourceFile>,
}

impl Mapping {
    pub fn original_line(&self, generated: u32) -> Option<u32> {
        let token = token_at(&self.map, generated, 0)?;
        (token.get_src_id() == self.source).then(|| token.get_src_line())
    }
}

/// A function as its source map describes it.
struct Original {
    at: usize,
    name: String,
    file: String,
    position: Position,
    mapping: Mapping,
    /// The generated function is as it was profiled, and has lines of its own to map.
    has_lines: bool,
}

/// Replaces each place in a file that has a source map by the place in the original.
pub(super) fn follow(locator: &Locator, functions: &[Recorded], places: &mut [Place]) {
    let mut maps = FxHashMap::default();
    let (mut originals, mut bundles) = (Vec::new(), Vec::new());
    for (at, place) in places.iter().enumerate() {
        let Place::Workspace(found) = place else { continue };
        let map = maps.entry(Arc::as_ptr(&found.file)).or_insert_with(|| load(locator, &found.file));
        let Some((map, folder)) = map else { continue };
        match original(at, &functions[at], found, map, folder) {
            Some(original) => originals.push(original),
            None => bundles.extend(found.is_top_level().then_some(at)),
        }
    }
    for at in bundles {
        if let Place::Workspace(bundle) = &mut places[at] {
            bundle.spot = Spot::Unknown;
        }
    }
    let recorded: Vec<Recorded> = originals.iter().map(Original::as_recorded).collect();
    for (original, place) in originals.iter().zip(locator.place_as_recorded(&recorded)) {
        let Place::Workspace(generated) = &places[original.at] else { continue };
        places[original.at] = match place {
            Place::Workspace(found) => Place::Workspace(Found {
                step: generated.step,
                lines_agree: found.lines_agree && original.has_lines,
                was_edited: found.was_edited || generated.was_edited,
                mapping: Some(original.mapping.clone()),
                ..found
            }),
            // Without the original, the build output is the best there is.
            Place::Elsewhere(_) if RecordedPath::parse(&original.file).within_dependency().is_none() => {
                continue;
            }
            Place::Elsewhere(missing) => Place::Elsewhere(Arc::new(Missing {
                mapped_line: Some(original.position.line),
                ..(*missing).clone()
            })),
            ambiguous => ambiguous,
        };
    }
}

impl Original {
    fn as_recorded(&self) -> Recorded<'_> {
        Recorded {
            name: &self.name,
            file: Some(&self.file),
            line: Some(self.position.line.saturating_add(1)),
            col: Some(self.position.character.saturating_add(1)),
            line_meaning: LineMeaning::Definition,
            ..Recorded::default()
        }
    }
}

/// It parses neither the file nor the map.
pub(super) fn may_have_one(locator: &Locator, path: &Path) -> bool {
    Language::of(path) == Some(Language::JavaScript)
        && (locator.file(path).is_some_and(|file| stated_url(&file).is_some())
            || locator.sources.inside(&path.with_added_extension("map")).is_some())
}

fn stated_url(generated: &SourceFile) -> Option<&str> {
    generated.text().lines().rev().take(8).find_map(|line| {
        let (before, url) = line.rsplit_once(" sourceMappingURL=")?;
        (before.ends_with("//#") || before.ends_with("//@")).then_some(url.trim())
    })
}

/// The map of a generated file, and the folder that its sources are relative to.
fn load(locator: &Locator, generated: &SourceFile) -> Option<(Arc<SourceMap>, String)> {
    generated.language().filter(|&language| language == Language::JavaScript)?;
    let comment = stated_url(generated);
    let folder = |file: &Path| Some(file.parent()?.to_string_lossy().into_owned());
    let (map, folder) = match comment {
        Some(url) if url.starts_with("data:") => (inline(url)?, folder(generated.path())?),
        _ => {
            let stated = comment.map(|url| {
                percent_encoding::percent_decode_str(url.split('?').next().unwrap_or(url)).decode_utf8_lossy()
            });
            let stated = stated.and_then(|url| Some(resolve(&folder(generated.path())?, &url)));
            let beside = format!("{}.map", generated.path().display());
            let path = stated.iter().chain([&beside]).find_map(|path| {
                locator.sources.at_recorded(&RecordedPath::parse(path), &Default::default())
            })?;
            (decode(locator.file(&path)?.text().as_bytes())?, folder(&path)?)
        }
    };
    Some((Arc::new(map), folder))
}

fn original(
    at: usize,
    function: &Recorded,
    found: &Found,
    map: &Arc<SourceMap>,
    folder: &str,
) -> Option<Original> {
    // The definition is mapped rather than the recorded position, which may be that of another build.
    let (position, name, is_spread) = match found.spot {
        Spot::Definition(DefinitionId::TOP_LEVEL) => (first_position(map)?, "<module>", true),
        Spot::Definition(id) => {
            let definition = &found.file.outline()?[id];
            let is_minified =
                |line| found.file.line(line).is_some_and(|text| text.len() > LONGEST_WRITTEN_LINE);
            let is_spread = definition.lines.len() > 1 && !definition.lines.clone().any(is_minified);
            (found.file.name_range(id).start, definition.name.as_str(), is_spread)
        }
        Spot::Line(line) => {
            (Position { line, character: function.col?.saturating_sub(1) }, function.name, false)
        }
        Spot::Unknown => return None,
    };
    let token = token_at(map, position.line, position.character)?;
    let is_named = !name.is_empty() && name != "<module>";
    let name =
        match token.get_name().filter(|_| is_named && token.get_dst() == (position.line, position.character))
        {
            Some(original) if original != "constructor" => original,
            // Nothing says what a minified name was, so the position alone has to tell.
            _ if name.len() <= 2 => "",
            _ => name,
        };
    Some(Original {
        at,
        name: name.into(),
        file: resolve(folder, token.get_source()?),
        position: Position { line: token.get_src_line(), character: token.get_src_col() },
        mapping: Mapping { map: map.clone(), source: token.get_src_id(), generated: found.file.clone() },
        has_lines: found.lines_agree && is_spread,
    })
}

/// Where the code starts, if all of it comes from one file. A bundle's top level is nobody's.
fn first_position(map: &SourceMap) -> Option<Position> {
    let (line, character) = map.get_token(0).filter(|_| map.get_source_count() == 1)?.get_dst();
    Some(Position { line, character })
}

/// A reference as text, to be vetted like any recorded path.
fn resolve(folder: &str, reference: &str) -> String {
    match RecordedPath::parse(reference).origin {
        Origin::Relative => format!("{folder}/{reference}"),
        _ => reference.into(),
    }
}
