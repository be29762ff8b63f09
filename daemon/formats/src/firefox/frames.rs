//! From the tables of functions, frames and stacks to the model's.

use flameline_model::{Builder, Frame, FrameId, FunctionId, Identity, StackId};

use super::document::{Document, Lib, Scope};
use super::symbol_file::SymbolFile;
use super::table::{Cells, Table};
use super::vernier;
use crate::{Error, Result, address};

/// The label at the bottom of every Gecko stack, which is no function.
const ROOT: &str = "(root)";

/// In `resourceTable.type`.
const LIBRARY: f64 = 1.0;

/// Each row of the stack table that `scope` has or shares.
pub(super) fn stacks(
    document: &Document,
    scope: &Scope,
    symbols: &SymbolFile,
    builder: &mut Builder,
) -> Result<Vec<StackId>> {
    let strings = scope.strings.as_ref().or(document.shared.strings.as_ref());
    let mut tables =
        Tables { document, scope, symbols, strings: strings.map_or(&[], Vec::as_slice), builder };
    let is_processed = document.meta.as_ref().is_some_and(|meta| meta.preprocessed_profile_version.is_some());
    let frames = if is_processed { tables.processed_frames()? } else { tables.raw_frames()? };

    let table = tables.get("stackTable")?;
    let (frame, prefix, offset) =
        (table.column("frame"), table.column("prefix"), table.column("prefixOffset"));
    if prefix.len().max(offset.len()) != frame.len() {
        return Err(Error::invalid("`stackTable` does not have one prefix for each frame"));
    }
    let mut stacks = Vec::new();
    for row in 0..frame.len() {
        // A stack's prefix comes before it, which rules out cycles.
        let parent = match offset.index(row, row + 1)? {
            Some(offset) => (offset > 0).then(|| stacks[row - offset]),
            None => prefix.item(row, &stacks)?.copied(),
        };
        let parent = parent.unwrap_or(StackId::EMPTY);
        let frames = frame.required_item(row, &frames)?;
        stacks.push(frames.iter().fold(parent, |parent, &frame| builder.stack(parent, frame)));
    }
    Ok(stacks)
}

struct Tables<'d, 'b> {
    document: &'d Document,
    scope: &'d Scope,
    symbols: &'d SymbolFile,
    strings: &'d [String],
    builder: &'b mut Builder,
}

/// A row of `funcTable`.
struct Func<'d> {
    identity: Identity<'d>,
    lib: Option<&'d Lib>,
    /// A library that is known by its name alone.
    lib_name: &'d str,
}

impl<'d> Tables<'d, '_> {
    fn get(&self, name: &str) -> Result<&'d Table> {
        self.scope.table_or(&self.document.shared, name)
    }

    /// By row, outermost first. The root has none, and an address may stand for several.
    fn processed_frames(&mut self) -> Result<Vec<Vec<FrameId>>> {
        let (funcs, table) = (self.funcs()?, self.get("frameTable")?);
        let [func, lib, line, depth] = ["func", "lib", "line", "inlineDepth"].map(|name| table.column(name));
        let mut functions = vec![None; funcs.len()];
        let mut frames = Vec::new();
        for row in 0..func.len() {
            let Func { identity, lib: func_lib, lib_name } = *func.required_item(row, &funcs)?;
            let lib = lib.item(row, &self.document.libs)?.or(func_lib);
            let slot = &mut functions[func.index(row, funcs.len())?.unwrap_or_default()];
            let located = lib.zip(parse_address(identity.name));
            if let Some(named) =
                located.and_then(|(lib, address)| self.symbols.frames(lib, address, self.builder))
            {
                frames.push(named);
                continue;
            }
            frames.push(Vec::from_iter((identity.name != ROOT).then(|| {
                let function = *slot.get_or_insert_with(|| match parse_address(identity.name) {
                    Some(relative) => self.address(relative, lib),
                    None => self.function(identity, lib.map_or(lib_name, |lib| &lib.name)),
                });
                let inline_depth = depth.number(row).unwrap_or(0.0) as u16;
                self.builder.frame(Frame {
                    line: executing_line(line, row, identity),
                    inline_depth,
                    ..Frame::of(function)
                })
            })));
        }
        Ok(frames)
    }

    fn funcs(&self) -> Result<Vec<Func<'d>>> {
        let (table, absent) = (self.get("funcTable")?, Table::default());
        let [name, file, source, line, col, resource] =
            ["name", "fileName", "source", "lineNumber", "columnNumber", "resource"]
                .map(|name| table.column(name));
        let source_file = self.get("sources").unwrap_or(&absent).column("filename");
        let resources = self.get("resourceTable").unwrap_or(&absent);
        let [resource_name, resource_lib, resource_type] =
            ["name", "lib", "type"].map(|name| resources.column(name));
        let func = |row| {
            let file = match source.index(row, source_file.len())? {
                Some(source) => source_file.item(source, self.strings)?,
                None => file.item(row, self.strings)?,
            };
            let [line, col] =
                [line, col].map(|cells| cells.number(row).filter(|&at| at >= 0.0).map(|at| at as u64));
            let identity = Identity {
                name: name.required_item(row, self.strings)?,
                file: file.map(String::as_str).filter(|&file| file != vernier::NATIVE_FILE),
                line,
                col,
            };
            let library = resource
                .index(row, resource_name.len())?
                .filter(|&row| resource_type.number(row) == Some(LIBRARY));
            let Some(library) = library else { return Ok(Func { identity, lib: None, lib_name: "" }) };
            let lib_name = resource_name.item(library, self.strings)?.map_or("", String::as_str);
            Ok(Func { identity, lib: resource_lib.item(library, &self.document.libs)?, lib_name })
        };
        (0..name.len()).map(func).collect()
    }

    fn raw_frames(&mut self) -> Result<Vec<Vec<FrameId>>> {
        let table = self.get("frameTable")?;
        let (location, line) = (table.column("location"), table.column("line"));
        let mut frames = Vec::new();
        for row in 0..location.len() {
            let text = location.required_item(row, self.strings)?;
            let (identity, module) = parse_location(text);
            frames.push(Vec::from_iter((text != ROOT).then(|| {
                let function = match parse_address(text) {
                    Some(absolute) => self.absolute_address(absolute),
                    None => self.function(identity, module),
                };
                self.builder.frame(Frame { line: executing_line(line, row, identity), ..Frame::of(function) })
            })));
        }
        Ok(frames)
    }

    fn function(&mut self, identity: Identity, module: &str) -> FunctionId {
        let function = self.builder.function(identity);
        if !module.is_empty() {
            self.builder.set_module(function, module);
        }
        function
    }

    fn address(&mut self, address: u64, lib: Option<&Lib>) -> FunctionId {
        let (module, build) = lib.map_or(("", None), |lib| (&lib.name, lib.breakpad_id.as_deref()));
        address::function(self.builder, address, module, build.unwrap_or_default())
    }

    /// A raw profile's libraries are sorted by where they were loaded, which differs from run to run.
    fn absolute_address(&mut self, address: u64) -> FunctionId {
        let libs = &self.document.libs;
        let lib = libs[..libs.partition_point(|lib| lib.start as u64 <= address)].last();
        let lib = lib.filter(|lib| (lib.start as u64..lib.end as u64).contains(&address));
        let relative =
            |lib: &Lib| (address - lib.start as u64).wrapping_add(lib.offset.unwrap_or(0.0) as u64);
        self.address(lib.map_or(address, relative), lib)
    }
}

/// A label's line is in Firefox's own source, whose file is not given.
fn executing_line(lines: Cells, row: usize, identity: Identity) -> Option<u32> {
    lines.number(row).filter(|&line| line >= 1.0 && identity.file.is_some()).map(|line| line as u32)
}

fn parse_address(name: &str) -> Option<u64> {
    u64::from_str_radix(name.strip_prefix("0x")?, 16).ok()
}

/// `NAME (in MODULE) + OFFSET`, `NAME (URL:LINE:COLUMN)[SOURCE]`, a script's `URL:LINE:COLUMN`, or a label.
fn parse_location(text: &str) -> (Identity<'_>, &str) {
    if let Some((name, rest)) = text.rsplit_once(" (in ")
        && let Some((module, _)) = rest.split_once(')')
    {
        return (Identity::named(name), module);
    }
    let source = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
    let bare = source.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(text, |(bare, _)| bare);
    let (name, place) = bare.strip_suffix(')').and_then(|text| text.rsplit_once(" (")).unwrap_or(("", bare));
    // A script that another one loaded is written `LOADER -> SCRIPT`.
    let place = place.rsplit(" -> ").next().filter(|place| !name.is_empty() || !place.contains(' '));
    let identity = place.and_then(number_at_end).map(|(rest, last)| match number_at_end(rest) {
        Some((file, line)) => Identity { name, file: Some(file), line: Some(line), col: Some(last) },
        None => Identity { name, file: Some(rest), line: Some(last), col: None },
    });
    (identity.unwrap_or(Identity::named(text)), "")
}

fn number_at_end(place: &str) -> Option<(&str, u64)> {
    place.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
}
