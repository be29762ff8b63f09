//! An evented profile: frames that open and close.

use flameline_model::{FrameId, StackId, Thread};

use super::header::Header;
use super::{Checked, RawStacks, Tables, enter_object};
use crate::Result;
use crate::error::quoted;
use crate::intervals::Intervals;
use crate::json::{Json, Scalar};

pub(super) struct Event {
    /// `None` unless the type is `O` or `C`.
    opens: Option<bool>,
    /// NaN unless it is a number.
    at: f64,
    frame: Option<FrameId>,
}

impl Event {
    #[inline]
    pub fn read(json: &mut Json, stacks: &mut RawStacks) -> Result<Self> {
        let mut event = Self { opens: None, at: f64::NAN, frame: None };
        let is_object = enter_object(json)?;
        while is_object && let Some(key) = json.key()? {
            match key {
                b"type" => event.opens = opens(json)?,
                b"at" => event.at = if let Scalar::Number(at) = json.scalar()? { at } else { f64::NAN },
                b"frame" => event.frame = Some(stacks.indices.frame(json.scalar()?)),
                _ => json.skip()?,
            }
        }
        Ok(event)
    }
}

fn opens(json: &mut Json) -> Result<Option<bool>> {
    if json.peek()? != b'"' {
        return json.skip().map(|()| None);
    }
    Ok(match json.string()? {
        "O" => Some(true),
        "C" => Some(false),
        _ => None,
    })
}

pub(super) fn thread(header: &Header, events: Option<Vec<Event>>, tables: &mut Tables) -> Checked<Thread> {
    let place = format!("profile {}", header.index);
    let events = events.ok_or_else(|| format!("{place}: `events` must be an array"))?;
    if !header.is_safe(header.end - header.start) {
        return Err(format!("{place}: `endValue` minus `startValue` passes 2^53 − 1"));
    }
    let mut walk = Walk {
        intervals: Intervals::starting_at(header.start),
        now: header.start,
        stack: StackId::EMPTY,
        open: Vec::new(),
    };
    for (number, event) in events.iter().enumerate() {
        walk.step(number, event, header, tables).map_err(|rule| format!("{place}, event {number} {rule}"))?;
    }
    if let Some(&(number, frame)) = walk.open.last() {
        let name = quoted(tables.frames.name(frame));
        return Err(format!(
            "{place}, event {number} opens {name}, which is never closed; events must balance"
        ));
    }
    walk.intervals.run(StackId::EMPTY, header.end);
    Ok(walk.intervals.into_thread(header.value_type(), header.unit))
}

struct Walk {
    intervals: Intervals,
    now: f64,
    stack: StackId,
    /// The events that are not closed yet, with their frame indices.
    open: Vec<(usize, FrameId)>,
}

impl Walk {
    /// An error reads on from "event 12".
    fn step(&mut self, number: usize, event: &Event, header: &Header, tables: &mut Tables) -> Checked<()> {
        let opens = event.opens.ok_or("must be an object whose `type` is \"O\" or \"C\"")?;
        let index = event.frame.ok_or("has no `frame`")?;
        let frame = *tables
            .frames
            .ids
            .get(index.index())
            .ok_or_else(|| format!("is invalid: {}", tables.out_of_range(index)))?;
        self.advance(event.at, header)?;
        if opens {
            self.open.push((number, index));
            self.stack = tables.frames.builder.stack(self.stack, frame);
            return Ok(());
        }
        let name = |index| quoted(tables.frames.name(index));
        match self.open.pop() {
            Some((_, open)) if open == index => {}
            Some((_, open)) => {
                let (closed, open) = ((name(index), index.0), (name(open), open.0));
                return Err(format!(
                    "closes {} (frame {}), but {} (frame {}) is the open frame",
                    closed.0, closed.1, open.0, open.1
                ));
            }
            None => return Err(format!("closes {}, but no frame is open; events must balance", name(index))),
        }
        self.stack = tables.frames.builder.parent(self.stack);
        Ok(())
    }

    fn advance(&mut self, at: f64, header: &Header) -> Checked<()> {
        let shown = Scalar::Number(at);
        if at.is_nan() {
            return Err("must have a number as its `at`".into());
        }
        if !(header.start..=header.end).contains(&at) {
            return Err(format!(
                "is at {shown}, outside the profile's bounds of {} to {}",
                header.start, header.end
            ));
        }
        if at < self.now {
            return Err(format!("is at {shown}, after one at {}; events must be in order", self.now));
        }
        self.now = at;
        self.intervals.run(self.stack, at);
        Ok(())
    }
}
