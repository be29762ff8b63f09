//! speedscope's own format, which is checked and never repaired.
//!
//! Keys come in any order and a repeated one replaces the earlier, so the file is first read as it is, with its
//! stacks interned over raw frame indices. Rules are applied when all of it is known.

mod events;
mod exporters;
mod frames;
mod header;
mod samples;
mod stacks;
mod thread;

use flameline_model::{FrameId, Profile, StackId};

use crate::json::{Json, Scalar};
use crate::{Error, Input, Options, Profiles, Result};
use frames::Frames;
use stacks::{NO_STACK, RawStacks};
use thread::RawThread;
pub(crate) use thread::UNITS;

pub(crate) const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

pub(crate) const KEYS: &[&str] = &["$schema", "shared.frames", "profiles"];

/// A value that a later duplicate key may still replace, so that its fault is no error yet.
type Checked<T> = std::result::Result<T, String>;

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let mut json = Json::new(input);
    let [mut schema, mut active, mut exporter] = [const { Scalar::Absent }; 3];
    let (mut frames, mut threads) = (None, None);
    let mut stacks = RawStacks::default();
    json.object()?;
    while let Some(key) = json.key()? {
        match key {
            b"$schema" => schema = json.scalar()?,
            b"activeProfileIndex" => active = json.scalar()?,
            b"exporter" => exporter = json.scalar()?,
            b"shared" => frames = Frames::read_shared(&mut json)?,
            b"profiles" => threads = list(&mut json, |json| RawThread::read(json, &mut stacks))?,
            _ => json.skip()?,
        }
    }
    json.end()?;

    if !matches!(&schema, Scalar::Text(schema) if schema == SCHEMA) {
        return Err(Error::invalid(format!(
            "`$schema` is {schema}; a speedscope file's must be \"{SCHEMA}\""
        )));
    }
    let frames =
        frames.ok_or_else(|| Error::invalid("`shared.frames` must be an array"))?.map_err(Error::Invalid)?;
    let threads = threads.filter(|threads| !threads.is_empty());
    let threads =
        threads.ok_or_else(|| Error::invalid("`profiles` must be an array of at least one profile"))?;
    let active_thread = active_thread(&active, threads.len())?;
    let mut tables = Tables::resolve(frames, stacks);
    let threads = threads.into_iter().enumerate().map(|(index, thread)| thread.check(index, &mut tables));
    let (threads, durations): (Vec<_>, Vec<_>) = threads.collect::<Result<_>>()?;
    let mut profile = Profile {
        active_thread,
        duration_ms: durations.into_iter().flatten().reduce(f64::max),
        ..tables.frames.builder.finish("speedscope", threads)
    };
    exporters::adjust(&mut profile, if let Scalar::Text(name) = &exporter { name } else { "" });
    Ok(profile.into())
}

fn active_thread(index: &Scalar, threads: usize) -> Result<Option<usize>> {
    match index.as_index() {
        Some(index) if index < threads as u64 => Ok(Some(index as usize)),
        None if *index == Scalar::Absent => Ok(None),
        _ => Err(Error::invalid(format!(
            "`activeProfileIndex` is {index}; it must be from 0 to {}",
            threads - 1
        ))),
    }
}

/// Turns any value into a frame index, so that a bad one can wait until its profile is selected.
#[derive(Default)]
struct Indices {
    /// What each index from [`Self::FIRST_INVALID`] up really was.
    invalid: Vec<Scalar>,
}

impl Indices {
    /// Indices from here up are beyond any frame table, and stand for values that are no index at all.
    const FIRST_INVALID: u32 = 1 << 31;

    #[inline]
    fn frame(&mut self, value: Scalar) -> FrameId {
        match value.as_index() {
            Some(index) if index < u64::from(Self::FIRST_INVALID) => FrameId(index as u32),
            _ => {
                self.invalid.push(value);
                FrameId(Self::FIRST_INVALID.saturating_add(self.invalid.len() as u32 - 1))
            }
        }
    }
}

/// The file's frames, and its stacks in terms of them.
struct Tables {
    frames: Frames,
    /// By raw stack, unless those are the real ones.
    stacks: Option<Vec<Resolved>>,
    invalid: Vec<Scalar>,
}

/// A real stack, or the first frame index in it that is out of range.
type Resolved = std::result::Result<StackId, FrameId>;

impl Tables {
    fn resolve(mut frames: Frames, raw: RawStacks) -> Self {
        let RawStacks { builder, indices: Indices { invalid }, .. } = raw;
        let rows = &builder.stacks()[1..];
        let are_distinct = (0..).zip(&frames.ids).all(|(index, frame)| frame.0 == index);
        if are_distinct && rows.iter().all(|row| row.frame.index() < frames.ids.len()) {
            frames.builder.adopt_stacks(builder);
            return Self { frames, stacks: None, invalid };
        }
        let mut stacks: Vec<Resolved> = Vec::with_capacity(rows.len() + 1);
        stacks.push(Ok(StackId::EMPTY));
        for row in rows {
            let frame = frames.ids.get(row.frame.index()).ok_or(row.frame);
            stacks.push(
                stacks[row.parent.index()].and_then(|parent| Ok(frames.builder.stack(parent, *frame?))),
            );
        }
        Self { frames, stacks: Some(stacks), invalid }
    }

    /// `None` for a sample that is no array.
    #[inline]
    fn stack(&self, raw: StackId) -> Option<Resolved> {
        (raw != NO_STACK).then(|| self.stacks.as_ref().map_or(Ok(raw), |stacks| stacks[raw.index()]))
    }

    /// The rule that a raw frame index breaks.
    fn out_of_range(&self, index: FrameId) -> String {
        let invalid =
            index.0.checked_sub(Indices::FIRST_INVALID).and_then(|at| self.invalid.get(at as usize));
        match invalid {
            Some(value) if value.as_index().is_none() => {
                format!("a frame index is {value}; it must be a non-negative integer")
            }
            _ => {
                let index = invalid.map_or_else(|| index.0.to_string(), Scalar::to_string);
                format!("frame index {index} is out of range; `shared.frames` has {}", self.frames.ids.len())
            }
        }
    }
}

/// An array's elements, or `None` for any other value.
#[inline]
fn list<T>(json: &mut Json, element: impl FnMut(&mut Json) -> Result<T>) -> Result<Option<Vec<T>>> {
    if json.peek()? == b'[' { json.list(element).map(Some) } else { json.skip().map(|()| None) }
}

/// Enters an object, or skips any other value and returns false.
#[inline]
fn enter_object(json: &mut Json) -> Result<bool> {
    if json.peek()? == b'{' { json.object().map(|()| true) } else { json.skip().map(|()| false) }
}
