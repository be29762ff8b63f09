//! Gives a profile the places of the sources. The code that ran was compiled in memory, or in a checkout that
//! will soon be gone, so this cannot wait until the profile is opened.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use flameline_source::source_map;
use serde::Deserialize;
use sourcemap::{SourceMap, Token};
use url::Url;

use crate::ecosystems::v8::{CpuProfile, Node};

/// A compiler may join the few lines of one statement. A minifier joins more.
const MOST_JOINED_LINES: usize = 4;
/// What may stand between a minified function's name and its parameters, where V8 places it.
const AFTER_NAME: [&str; 5] = ["", "=", "=async", "=async ", "=function"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Script {
    /// A URL, which may hold the map itself.
    source_map: String,
    /// The number that its first line was given.
    start_line: i64,
}

/// Workers run the same scripts. By a script's URL and its map's.
#[derive(Default)]
pub(super) struct Cache(HashMap<(String, String), Option<Map>>);

pub(super) struct Map {
    /// The URL of each source that is a file here.
    sources: Vec<Option<Url>>,
    map: SourceMap,
    /// V8's ticks have no column, so on such lines they cannot be placed.
    is_minified: bool,
}

impl Cache {
    pub fn apply(&mut self, profile: &mut CpuProfile, scripts: &HashMap<String, Script>) {
        let mut by_script = HashMap::<_, Vec<_>>::new();
        for node in &mut profile.nodes {
            by_script
                .entry((node.call_frame.script_id.clone(), node.call_frame.url.clone()))
                .or_default()
                .push(node);
        }
        for ((id, url), nodes) in by_script {
            let Some(script) = scripts.get(&id) else { continue };
            let map = self
                .0
                .entry((url, script.source_map.clone()))
                .or_insert_with_key(|(url, map)| Map::load(url, map));
            if let Some(map) = map {
                nodes.into_iter().for_each(|node| map.apply(node, script.start_line).unwrap_or_default());
            }
        }
    }
}

impl Map {
    pub fn load(script: &str, reference: &str) -> Option<Self> {
        let script = url_of(script)?;
        if reference.starts_with("data:") {
            return Some(Self::new(source_map::inline(reference)?, &script));
        }
        let place = script.join(reference).ok()?;
        Some(Self::new(source_map::decode(&fs::read(local(&place)?).ok()?)?, &place))
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        self.map.tokens()
    }

    /// The file of each source, if there is one.
    pub fn files(&self) -> Vec<Option<PathBuf>> {
        self.sources.iter().map(|url| local(url.as_ref()?)).collect()
    }

    fn new(map: SourceMap, base: &Url) -> Self {
        let source = |name: &str| {
            let url = Url::from_file_path(name).ok().or_else(|| base.join(name).ok())?;
            local(&url).map(|_| url)
        };
        // By generated line: its tokens, and the lines that they come from.
        let mut lines = HashMap::<u32, (usize, HashSet<_>)>::new();
        for token in map.tokens().filter(|token| token.has_source()) {
            let (tokens, origins) = lines.entry(token.get_dst_line()).or_default();
            *tokens += 1;
            origins.insert((token.get_src_id(), token.get_src_line()));
        }
        let tokens =
            |least: usize| lines.values().filter(|it| it.1.len() > least).map(|it| it.0).sum::<usize>();
        let is_minified = 2 * tokens(MOST_JOINED_LINES) > tokens(0);
        Self { sources: map.sources().map(source).collect(), map, is_minified }
    }

    fn token_at(&self, line: i64, column: i64) -> Option<Token<'_>> {
        source_map::token_at(&self.map, line.try_into().ok()?, column.try_into().unwrap_or(0))
    }

    /// The source's name for a function whose parameters start at `column`.
    fn name_of(&self, name: &str, line: i64, column: i64) -> Option<&str> {
        let is_identifier =
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "_$".contains(it));
        let named_at = |gap: &str| {
            let start = column - (name.len() + gap.len()) as i64;
            self.token_at(line, start).filter(|token| i64::from(token.get_dst_col()) == start)?.get_name()
        };
        AFTER_NAME.into_iter().find_map(named_at).filter(|_| is_identifier && self.is_minified)
    }

    /// A helper that the compiler added has no source, and stays as it is.
    fn apply(&self, node: &mut Node, start_line: i64) -> Option<()> {
        let frame = &mut node.call_frame;
        // A module's own code is at the very start, or in a wrapper there.
        let is_top = frame.function_name.is_empty()
            && frame.line_number <= start_line.max(0)
            && self.sources.len() == 1;
        let (source, line, column) = match self.token_at(frame.line_number - start_line, frame.column_number)
        {
            found if is_top && (found.is_none() || frame.column_number == 0) => (0, 0, 0),
            found => found.map(|it| (it.get_src_id(), it.get_src_line(), it.get_src_col()))?,
        };
        frame.url = self.sources.get(source as usize)?.as_ref()?.to_string();
        if let Some(name) =
            self.name_of(&frame.function_name, frame.line_number - start_line, frame.column_number)
        {
            frame.function_name = name.to_owned();
        }
        (frame.line_number, frame.column_number) = (line.into(), column.into());
        if self.is_minified {
            node.position_ticks.clear();
        }
        node.position_ticks.retain_mut(|ticks| {
            let first = self.token_at(ticks.line - 1 - start_line, 0).filter(|it| it.get_src_id() == source);
            first.map(|first| ticks.line = i64::from(first.get_src_line()) + 1).is_some()
        });
        Some(())
    }
}

/// V8 names a script by its path or by its URL.
fn url_of(script: &str) -> Option<Url> {
    Url::from_file_path(script).ok().or_else(|| Url::parse(script).ok())
}

pub(super) fn file_of(script: &str) -> Option<PathBuf> {
    local(&url_of(script)?)
}

fn local(url: &Url) -> Option<PathBuf> {
    url.to_file_path().ok().filter(|path| url.scheme() == "file" && url.host().is_none() && path.is_file())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use sourcemap::SourceMapBuilder;

    use super::*;

    /// `function O(l){…}ge=l=>…`, with `statements` more lines of the source joined to it.
    fn mapped(statements: u32, name: &str, column: i64) -> Node {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (source, mut map) = (file.path().to_str(), SourceMapBuilder::new(None));
        map.add(0, 9, 3, 9, source, Some("escape"), false);
        (0..statements).for_each(|at| _ = map.add(0, 14 + at, 4 + at, 2, source, None, false));
        map.add(0, 40, 20, 6, source, Some("replacementOf"), false);
        map.add(0, 43, 20, 23, source, Some("letter"), false);
        let frame = json!({ "functionName": name, "scriptId": "1", "url": "", "lineNumber": 0, "columnNumber": column });
        let node = json!({ "id": 1, "callFrame": frame, "positionTicks": [{ "line": 1, "ticks": 5 }] });
        let mut node = serde_json::from_value(node).unwrap();
        Map::new(map.into_sourcemap(), &Url::from_file_path(file.path()).unwrap())
            .apply(&mut node, 0)
            .unwrap();
        node
    }

    #[test]
    fn a_minified_function_gets_its_name_back() {
        let name = |name, column| mapped(10, name, column).call_frame.function_name;
        assert_eq!(
            [name("O", 10), name("ge", 43), name("", 43), name("a.b", 43)],
            ["escape", "replacementOf", "", "a.b"]
        );
    }

    #[test]
    fn ticks_on_a_minified_line_are_dropped() {
        assert!(mapped(10, "O", 10).position_ticks.is_empty());
        assert_eq!(mapped(1, "O", 10).position_ticks[0].line, 4);
    }
}
