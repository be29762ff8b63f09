//! From pprof's functions and locations to frames and stacks.

use std::ops::Range;

use flameline_model::{Builder, Frame, FrameId, FunctionId, Identity};
use rustc_hash::FxHashMap;

use super::proto;
use crate::{Error, Result, address};

pub(super) struct Locations {
    by_id: ById<Frames>,
    inlined: Vec<FrameId>,
}

/// One location's frames.
struct Frames {
    outermost: FrameId,
    /// Those after it, in [`Locations::inlined`].
    inlined: Range<u32>,
}

impl Locations {
    pub fn intern(file: &proto::Profile, builder: &mut Builder) -> Result<Self> {
        let functions = ById::of("function", &file.functions, |f| f.id, |f| function(file, f, builder))?;
        let module = |&proto::Mapping { start, limit, offset, file: path, build_id, .. }| {
            Ok((file.string(path)?, file.string(build_id)?, address::Placement { start, limit, offset }))
        };
        let modules = ById::of("mapping", &file.mappings, |mapping| mapping.id, module)?;
        let mut inlined = Vec::new();
        let frames = |location: &proto::Location| {
            let (module, build, address) = match modules.get(location.mapping_id) {
                Ok((path, build, placement)) => (&**path, &**build, placement.relative(location.address)),
                Err(_) => ("", "", location.address),
            };
            let mut frame = |line: &proto::Line, depth: usize| -> Result<FrameId> {
                // Id 0 stands for no function, but .NET's exporters give it to one.
                let named = match functions.get(line.function_id) {
                    _ if location.lines.is_empty() => None,
                    Err(_) if line.function_id == 0 => None,
                    found => *found?,
                };
                let function = named.unwrap_or_else(|| address::function(builder, address, module, build));
                if !module.is_empty() {
                    builder.set_module(function, module);
                }
                let line = u32::try_from(line.line).ok().filter(|&line| line > 0);
                Ok(builder.frame(Frame {
                    function,
                    line,
                    file: None,
                    inline_depth: depth.min(0xffff) as u16,
                }))
            };
            let mut lines = location.lines.iter().rev();
            let outermost = frame(lines.next().unwrap_or(&proto::Line::default()), 0)?;
            let start = inlined.len() as u32;
            for (line, depth) in lines.zip(1..) {
                inlined.push(frame(line, depth)?);
            }
            Ok(Frames { outermost, inlined: start..inlined.len() as u32 })
        };
        let by_id = ById::of("location", &file.locations, |location| location.id, frames)?;
        Ok(Self { by_id, inlined })
    }

    /// Outermost first.
    #[inline]
    pub fn frames(&self, id: u64) -> Result<impl Iterator<Item = FrameId>> {
        let Frames { outermost, inlined } = self.by_id.get(id)?;
        Ok(std::iter::once(outermost)
            .chain(&self.inlined[inlined.start as usize..inlined.end as usize])
            .copied())
    }
}

/// `None` for a function with nothing to know it by.
fn function(
    file: &proto::Profile,
    function: &proto::Function,
    builder: &mut Builder,
) -> Result<Option<FunctionId>> {
    let (name, path) = (file.string(function.name)?, file.string(function.file)?);
    let name = if name.is_empty() { file.string(function.system_name)? } else { name };
    let file = Some(&*path).filter(|path| !path.is_empty());
    let line = u64::try_from(function.start_line).ok().filter(|&line| line > 0);
    Ok((!name.is_empty() || file.is_some())
        .then(|| builder.function(Identity { name: &name, file, line, col: None })))
}

/// A table whose rows have ids, which need not be dense.
struct ById<T> {
    kind: &'static str,
    values: Vec<T>,
    /// Each id's row, unless the ids are 1, 2, 3 and so on.
    places_by_id: Option<FxHashMap<u64, usize>>,
}

impl<T> ById<T> {
    fn of<'a, Row>(
        kind: &'static str,
        rows: &'a [Row],
        id_of: impl Fn(&Row) -> u64,
        mut value_of: impl FnMut(&'a Row) -> Result<T>,
    ) -> Result<Self> {
        let mut places_by_id = None;
        if !(1..).zip(rows).all(|(place, row)| id_of(row) == place) {
            let places = places_by_id.insert(FxHashMap::default());
            if let Some((_, row)) =
                rows.iter().enumerate().find(|&(at, row)| places.insert(id_of(row), at).is_some())
            {
                return Err(Error::invalid(format!("two {kind}s have the id {}", id_of(row))));
            }
        }
        let value = |row| value_of(row).map_err(|error| Error::at(format!("{kind} {}", id_of(row)), error));
        Ok(Self { kind, values: rows.iter().map(value).collect::<Result<_>>()?, places_by_id })
    }

    #[inline]
    fn get(&self, id: u64) -> Result<&T> {
        let place = self
            .places_by_id
            .as_ref()
            .map_or((id as usize).checked_sub(1), |places| places.get(&id).copied());
        let missing = || Error::invalid(format!("{} {id} does not exist", self.kind));
        place.and_then(|place| self.values.get(place)).ok_or_else(missing)
    }
}
