//! Reads a JavaScript source map, and looks places up in it.

use sourcemap::{DecodedMap, SourceMap, Token};

/// The map that a script holds in its `sourceMappingURL`, if that is no reference to a file.
pub fn inline(url: &str) -> Option<SourceMap> {
    let (_, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
    flattened(sourcemap::decode_data_url(&format!("data:application/json;base64,{data}")).ok()?)
}

pub fn decode(bytes: &[u8]) -> Option<SourceMap> {
    flattened(sourcemap::decode_slice(bytes).ok()?)
}

/// The token that covers a generated line and column, or else the first on that line. Both count from 0.
pub fn token_at(map: &SourceMap, line: u32, column: u32) -> Option<Token<'_>> {
    let on_line = |token: &Token| token.get_dst_line() == line && token.has_source();
    let before = |token: &Token| map.lookup_token(line, token.get_dst_col().checked_sub(1)?).filter(on_line);
    let first = || std::iter::successors(map.lookup_token(line, u32::MAX).filter(on_line), before).last();
    map.lookup_token(line, column).filter(on_line).or_else(first)
}

fn flattened(map: DecodedMap) -> Option<SourceMap> {
    match map {
        DecodedMap::Regular(map) => Some(map),
        DecodedMap::Index(sections) => sections.flatten().ok(),
        DecodedMap::Hermes(map) => Some((*map).clone()),
    }
}
