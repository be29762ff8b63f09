//! The `.syms.json` that samply can write beside a profile of bare addresses.

use flameline_model::{Builder, Frame, FrameId, Identity};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::document::Lib;
use crate::json::Json;
use crate::{Error, Result};

/// Each use of an address costs this many frames at most.
const MOST_INLINED: usize = 64;

#[derive(Default, Deserialize)]
pub(super) struct SymbolFile {
    data: Vec<Library>,
    string_table: Vec<String>,
    #[serde(skip)]
    by_build: FxHashMap<String, usize>,
}

#[derive(Deserialize)]
struct Library {
    debug_id: String,
    symbol_table: Vec<Symbol>,
    /// Sorted. Each address has an index into the symbols.
    known_addresses: Vec<(u64, usize)>,
}

/// A name is an index into the string table.
#[derive(Deserialize)]
struct Symbol {
    symbol: usize,
    /// Innermost first.
    frames: Option<Vec<Inlined>>,
}

#[derive(Deserialize)]
struct Inlined {
    function: Option<usize>,
    file: Option<usize>,
    line: Option<u32>,
}

impl SymbolFile {
    /// The symbol file that follows a profile, if one does.
    pub fn read_following(json: &mut Json) -> Result<Self> {
        if json.try_peek()? != Some(b'{') {
            return Ok(Self::default());
        }
        let mut file: Self = json.value().map_err(|cause| Error::at("samply's symbol file", cause))?;
        file.by_build =
            (0..).zip(&file.data).map(|(at, library)| (build_of(&library.debug_id), at)).collect();
        Ok(file)
    }

    /// The frames at an address, outermost first.
    pub fn frames(&self, lib: &Lib, address: u64, builder: &mut Builder) -> Option<Vec<FrameId>> {
        let library = &self.data[*self.by_build.get(&build_of(lib.breakpad_id.as_ref()?))?];
        let row = library.known_addresses.binary_search_by_key(&address, |&(known, _)| known).ok()?;
        let Symbol { symbol, frames } = library.symbol_table.get(library.known_addresses[row].1)?;
        let text = |index: Option<usize>| self.string_table.get(index?).map(String::as_str);
        let frames = frames.as_deref().filter(|frames| !frames.is_empty()).unwrap_or(&[Inlined {
            function: None,
            file: None,
            line: None,
        }]);
        let frame = |(inlined, inline_depth): (&Inlined, u16)| {
            // As in the Firefox Profiler, the outermost function has the symbol's name.
            let name = text(inlined.function.filter(|_| inline_depth > 0).or(Some(*symbol)))?;
            let function = builder.function(Identity { file: text(inlined.file), ..Identity::named(name) });
            builder.set_module(function, &lib.name);
            let line = inlined.line.filter(|&line| line > 0);
            Some(builder.frame(Frame { line, inline_depth, ..Frame::of(function) }))
        };
        frames.iter().rev().take(MOST_INLINED).zip(0..).map(frame).collect()
    }
}

/// The profile has a debug id in capitals and with an age after it, and the symbol file has it with dashes.
fn build_of(id: &str) -> String {
    id.chars().filter(char::is_ascii_hexdigit).take(32).map(|digit| digit.to_ascii_uppercase()).collect()
}
