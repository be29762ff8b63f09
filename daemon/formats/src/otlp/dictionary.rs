//! From one message's dictionary to stacks and attributes.

use flameline_model::{Builder, Frame, FrameId, FunctionId, Identity, Label, LabelValue, StackId};

use super::proto::{AnyValue, Dictionary, Location, Mapping};
use crate::address::Placement;
use crate::{Error, Result, address};

/// A location holds any number of inlined frames, so a few bytes could ask for billions. The stacks may have
/// this many frames for each location that they list.
const FRAMES_PER_LOCATION: usize = 64;

const BUILD_IDS: [&str; 3] = [
    "process.executable.build_id.gnu",
    "process.executable.build_id.go",
    "process.executable.build_id.htlhash",
];

impl Dictionary {
    /// Each entry of the stack table.
    pub fn stacks(&self, builder: &mut Builder) -> Result<Vec<StackId>> {
        let functions = each("function", &self.function_table, |function| {
            let name = Some(self.string(function.name_strindex)?).filter(|name| !name.is_empty());
            let name = name.unwrap_or(self.string(function.system_name_strindex)?);
            let file = Some(self.string(function.filename_strindex)?).filter(|file| !file.is_empty());
            let line = u64::try_from(function.start_line).ok().filter(|&line| line > 0);
            Ok((!name.is_empty() || file.is_some())
                .then(|| builder.function(Identity { name, file, line, col: None })))
        })?;
        let modules = each("mapping", &self.mapping_table, |mapping| self.module(mapping))?;
        // Entry 0 is blank, and must not show as an address unless a stack uses it.
        let mut locations: Vec<Option<Vec<FrameId>>> = vec![None; self.location_table.len()];
        let listed: usize = self.stack_table.iter().map(|stack| stack.location_indices.len()).sum();
        let mut allowance = (listed + (1 << 16)) * FRAMES_PER_LOCATION;
        each("stack", &self.stack_table, |stack| {
            stack.location_indices.iter().rev().try_fold(StackId::EMPTY, |stack, &index| {
                let location = entry("location", &self.location_table, index)?;
                let frames = match &mut locations[index as usize] {
                    Some(frames) => frames,
                    unknown => unknown.insert(self.frames(location, &functions, &modules, builder)?),
                };
                let excess = || {
                    Error::invalid(format!(
                        "locations hold over {FRAMES_PER_LOCATION} inlined frames on average"
                    ))
                };
                allowance = allowance.checked_sub(frames.len()).ok_or_else(excess)?;
                Ok(frames.iter().fold(stack, |stack, &frame| builder.stack(stack, frame)))
            })
        })
    }

    pub fn string(&self, index: u32) -> Result<&str> {
        if index == 0 { Ok("") } else { entry("string", &self.string_table, index).map(String::as_str) }
    }

    /// An attribute's key and value.
    pub fn attribute(&self, index: i64) -> Result<(&str, Option<&AnyValue>)> {
        let attribute = entry("attribute", &self.attribute_table, index)?;
        Ok((self.string(attribute.key_strindex)?, attribute.value.as_ref()))
    }

    /// Each entry of the attribute table, unless its value is empty or of a kind that no label has.
    pub fn labels(&self, builder: &mut Builder) -> Result<Vec<Option<Label>>> {
        each("attribute", &self.attribute_table, |attribute| {
            let Some(given) = &attribute.value else { return Ok(None) };
            let value = match (given.int_value, given.bool_value, self.text(Some(given))?) {
                (Some(value), ..) => {
                    let unit = Some(self.string(attribute.unit_strindex)?).filter(|unit| !unit.is_empty());
                    LabelValue::Number { value, unit: unit.map(|unit| builder.string(unit)) }
                }
                (_, Some(flag), _) => LabelValue::Text(builder.string(&flag.to_string())),
                (.., "") => return Ok(None),
                (.., text) => LabelValue::Text(builder.string(text)),
            };
            Ok(Some(Label { key: builder.string(self.string(attribute.key_strindex)?), value }))
        })
    }

    /// Empty for a value that is no string.
    pub fn text<'a>(&'a self, value: Option<&'a AnyValue>) -> Result<&'a str> {
        match value {
            Some(value) if value.string_value.is_empty() => self.string(value.string_value_strindex),
            _ => Ok(value.map_or("", |value| &value.string_value)),
        }
    }

    /// The text of the first of these attributes that has one of `keys`.
    fn find(&self, indices: &[u32], keys: &[&str]) -> Result<&str> {
        for &index in indices {
            let (key, value) = self.attribute(index.into())?;
            if keys.contains(&key) {
                return self.text(value);
            }
        }
        Ok("")
    }

    /// A path, a build id, and where it was loaded.
    fn module(&self, mapping: &Mapping) -> Result<(&str, &str, Placement)> {
        let placement = Placement {
            start: mapping.memory_start,
            limit: mapping.memory_limit,
            offset: mapping.file_offset,
        };
        Ok((
            self.string(mapping.filename_strindex)?,
            self.find(&mapping.attribute_indices, &BUILD_IDS)?,
            placement,
        ))
    }

    /// Outermost first.
    fn frames(
        &self,
        location: &Location,
        functions: &[Option<FunctionId>],
        modules: &[(&str, &str, Placement)],
        builder: &mut Builder,
    ) -> Result<Vec<FrameId>> {
        let (module, build, placement) = if location.mapping_index == 0 {
            ("", "", Placement::default())
        } else {
            *entry("mapping", modules, location.mapping_index)?
        };
        let is_kernel = self.find(&location.attribute_indices, &["profile.frame.type"])? == "kernel";
        let mut frame = |named: Option<FunctionId>, line: i64, depth: usize| {
            let function = named.unwrap_or_else(|| {
                address::function(builder, placement.relative(location.address), module, build)
            });
            if !module.is_empty() {
                builder.set_module(function, module);
            }
            if is_kernel {
                builder.set_kind(function, "kernel");
            }
            let (line, inline_depth) =
                (u32::try_from(line).ok().filter(|&line| line > 0), depth.try_into().unwrap_or(u16::MAX));
            builder.frame(Frame { function, line, file: None, inline_depth })
        };
        if location.lines.is_empty() {
            return Ok(vec![frame(None, 0, 0)]);
        }
        let lines = location.lines.iter().rev().enumerate();
        lines
            .map(|(depth, line)| {
                Ok(frame(*entry("function", functions, line.function_index)?, line.line, depth))
            })
            .collect()
    }
}

pub(super) fn entry<'t, T>(kind: &str, table: &'t [T], index: impl Into<i64>) -> Result<&'t T> {
    let index = index.into();
    let missing = || Error::invalid(format!("{kind} {index} is out of range; the table has {}", table.len()));
    usize::try_from(index).ok().and_then(|index| table.get(index)).ok_or_else(missing)
}

/// Converts each row, and names the one that fails.
pub(super) fn each<'t, Row, T>(
    kind: &str,
    table: &'t [Row],
    mut convert: impl FnMut(&'t Row) -> Result<T>,
) -> Result<Vec<T>> {
    table
        .iter()
        .enumerate()
        .map(|(index, row)| convert(row).map_err(|error| Error::at(format!("{kind} {index}"), error)))
        .collect()
}
