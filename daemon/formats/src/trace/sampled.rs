//! The sampled profiles in a trace: V8's, and `samples` that point into `stackFrames`.

use std::collections::BTreeMap;

use flameline_model::{Builder, Column, Counts, FrameId, StackId, Strings, Thread, Timing, Unit};
use rustc_hash::FxHashMap;

use super::event::{Event, Id, ThreadKey, read_text};
use super::{Keyed, frame_named, hermes};
use crate::error::quoted;
use crate::folded::names::locate;
use crate::json::Json;
use crate::{Error, Input, Result, v8};

/// The V8 profiles, by process and id. Their chunks are written from another thread than the profiled one.
#[derive(Default)]
pub(super) struct Embedded {
    call_frames: v8::CallFrames,
    profiles: Keyed<(Id, Id), Parts>,
}

#[derive(Default)]
struct Parts {
    thread: Option<ThreadKey>,
    /// With the time at which each was written.
    parts: Vec<(i64, v8::Samples)>,
}

impl Embedded {
    /// Takes a `Profile`, a `ProfileChunk`, or a `CpuProfile`, which is whole.
    pub fn add(&mut self, event: &mut Event, builder: &mut Builder) -> Result<()> {
        let is_whole = event.name == "CpuProfile";
        let id = if is_whole { Id::Number(-1 - self.profiles.rows.len() as i64) } else { event.id };
        let profile = self.profiles.entry((event.thread.pid, id));
        if event.name != "ProfileChunk" || profile.thread.is_none() {
            profile.thread = Some(event.thread);
        }
        let mut input = Input::of(std::mem::take(&mut event.args));
        let mut json = Json::new(&mut input);
        if json.try_peek()? != Some(b'{') {
            return Ok(());
        }
        json.object()?;
        while let Some(key) = json.key()? {
            if key == b"data" && json.peek()? == b'{' {
                profile.parts.push((
                    event.time.unwrap_or(0),
                    v8::Samples::read(&mut json, &mut self.call_frames, builder)?,
                ));
            } else {
                json.skip()?;
            }
        }
        Ok(())
    }

    /// A thread can be sampled for the browser and for `console.profile()` at once. Of profiles that overlap, the
    /// one is kept that DevTools keeps: the browser's, then the inspector's, then the first.
    pub fn into_profiles(self) -> impl Iterator<Item = (ThreadKey, v8::Samples)> {
        let profiles = self.profiles.rows.into_iter().map(|(_, Parts { thread, mut parts })| {
            parts.sort_by_key(|&(time, _)| time);
            let mut whole = v8::Samples::default();
            parts.into_iter().for_each(|(_, part)| whole.append(part));
            (thread.unwrap_or_default(), whole)
        });
        let profiles: Vec<_> = profiles.collect();
        let mut order: Vec<usize> = (0..profiles.len()).collect();
        order.sort_by_key(|&at| match profiles[at].1.source.as_deref() {
            Some("Internal") => 0,
            Some("Inspector") => 1,
            _ => 2,
        });
        // By thread and end, the start of each profile that is kept.
        let (mut spans, mut is_kept) =
            (FxHashMap::<_, BTreeMap<i64, i64>>::default(), vec![true; profiles.len()]);
        for at in order {
            let Some((first, last)) = profiles[at].1.span() else { continue };
            let (spans, first, last) = (spans.entry(profiles[at].0).or_default(), first as i64, last as i64);
            is_kept[at] =
                spans.range(first.saturating_add(1)..).next().is_none_or(|(_, &start)| start >= last);
            spans.extend(is_kept[at].then_some((last, first)));
        }
        profiles.into_iter().zip(is_kept).filter_map(|(profile, is_kept)| is_kept.then_some(profile))
    }
}

#[derive(Default)]
pub(super) struct StackFrames {
    /// Each one's frame, unless it is no function, and its parent.
    nodes: FxHashMap<Id, (Option<FrameId>, Id)>,
    /// The lines of its functions are those of their definitions.
    pub has_definitions: bool,
    stacks: FxHashMap<Id, StackId>,
}

impl StackFrames {
    pub fn read(json: &mut Json, builder: &mut Builder, texts: &mut Strings) -> Result<Self> {
        let mut frames = Self::default();
        json.object()?;
        while let Some(key) = json.key()? {
            let id = Id::of(&String::from_utf8_lossy(key), texts);
            let (mut name, mut category, mut parent) = (String::new(), String::new(), Id::Absent);
            let mut place = hermes::Place::default();
            json.object()?;
            while let Some(key) = json.key()? {
                match key {
                    b"line" => place.line = Id::read(json, texts)?.number(),
                    b"column" => place.column = Id::read(json, texts)?.number(),
                    b"funcLine" => place.function_line = Id::read(json, texts)?.number(),
                    b"funcColumn" => place.function_column = Id::read(json, texts)?.number(),
                    b"name" => read_text(json, &mut name)?,
                    b"category" => read_text(json, &mut category)?,
                    b"parent" => parent = Id::read(json, texts)?,
                    _ => json.skip()?,
                }
            }
            frames.has_definitions |= place.function_line.is_some();
            let frame = (!hermes::is_root(&name, &category)).then(|| {
                place.frame(&name, builder).unwrap_or_else(|| frame_named(locate(&name), &category, builder))
            });
            frames.nodes.insert(id, (frame, parent));
        }
        Ok(frames)
    }

    /// A thread with no name yet. Each sample lasts until the next.
    pub fn thread(
        &mut self,
        mut samples: Vec<(i64, Id)>,
        builder: &mut Builder,
        texts: &Strings,
    ) -> Result<Thread> {
        samples.sort_by_key(|&(time, _)| time);
        let stack = |&(_, id): &(i64, Id)| {
            self.stack(id, builder).map_err(|(id, cause)| {
                Error::at(format!("stack frame {}", quoted(&id.spelled(texts))), cause)
            })
        };
        let stacks = samples.iter().map(stack).collect::<Result<_>>()?;
        let weights = samples.windows(2).map(|pair| (pair[1].0 - pair[0].0) as f64).chain([0.0]).collect();
        let column =
            Column { value_type: "cpu".into(), unit: Unit::Nanoseconds, weights, counts: Counts::OnePerRow };
        let timing =
            Timing::Consecutive { start_ms: samples.first().map_or(0.0, |&(time, _)| time as f64 / 1e6) };
        Ok(Thread { stacks, columns: vec![column], timing, ..Thread::default() })
    }

    fn stack(&mut self, leaf: Id, builder: &mut Builder) -> Result<StackId, (Id, &'static str)> {
        let (mut path, mut id) = (Vec::new(), leaf);
        while id != Id::Absent && !self.stacks.contains_key(&id) {
            let &(frame, parent) = self.nodes.get(&id).ok_or((id, "it is not in `stackFrames`"))?;
            if path.len() == self.nodes.len() {
                return Err((id, "it is its own ancestor; the frames form a cycle"));
            }
            path.push((id, frame));
            id = parent;
        }
        let mut stack = self.stacks.get(&id).copied().unwrap_or(StackId::EMPTY);
        for (id, frame) in path.into_iter().rev() {
            stack = frame.map_or(stack, |frame| builder.stack(stack, frame));
            self.stacks.insert(id, stack);
        }
        Ok(stack)
    }
}
