//! The sampled profiles in a trace: V8's, and `samples` that point into `stackFrames`.

use flameline_model::{Builder, Column, Counts, FrameId, StackId, Strings, Thread, Timing, Unit};
use rustc_hash::FxHashMap;

use super::event::{Event, Id, ThreadKey, read_text};
use super::{Keyed, frame_named};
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

    pub fn into_profiles(self) -> impl Iterator<Item = (ThreadKey, v8::Samples)> {
        self.profiles.rows.into_iter().map(|(_, Parts { thread, mut parts })| {
            parts.sort_by_key(|&(time, _)| time);
            let mut whole = v8::Samples::default();
            parts.into_iter().for_each(|(_, part)| whole.append(part));
            (thread.unwrap_or_default(), whole)
        })
    }
}

#[derive(Default)]
pub(super) struct StackFrames {
    /// Each one's frame and parent.
    nodes: FxHashMap<Id, (FrameId, Id)>,
    stacks: FxHashMap<Id, StackId>,
}

impl StackFrames {
    pub fn read(json: &mut Json, builder: &mut Builder, texts: &mut Strings) -> Result<Self> {
        let mut frames = Self::default();
        json.object()?;
        while let Some(key) = json.key()? {
            let id = Id::of(&String::from_utf8_lossy(key), texts);
            let (mut name, mut category, mut parent) = (String::new(), String::new(), Id::Absent);
            json.object()?;
            while let Some(key) = json.key()? {
                match key {
                    b"name" => read_text(json, &mut name)?,
                    b"category" => read_text(json, &mut category)?,
                    b"parent" => parent = Id::read(json, texts)?,
                    _ => json.skip()?,
                }
            }
            frames.nodes.insert(id, (frame_named(locate(&name), &category, builder), parent));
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
            stack = builder.stack(stack, frame);
            self.stacks.insert(id, stack);
        }
        Ok(stack)
    }
}
