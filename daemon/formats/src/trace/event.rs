//! One event's fields, in whatever order and types its producer wrote them.

use flameline_model::{StringId, Strings};

use crate::Result;
use crate::json::{Json, Scalar};

/// Times are whole nanoseconds, so that an event that ends where the next starts does so exactly. Within this
/// bound their sums and differences cannot overflow.
const LATEST: f64 = (1_u64 << 61) as f64;

/// Reused from one event to the next, to keep its buffers.
#[derive(Default)]
pub(super) struct Event {
    pub phase: u8,
    pub name: String,
    pub category: String,
    pub thread: ThreadKey,
    pub time: Option<i64>,
    pub duration: Option<i64>,
    /// On the thread's CPU clock.
    pub thread_duration: Option<i64>,
    pub id: Id,
    /// A key of `stackFrames`.
    pub stack_frame: Id,
    /// Still JSON, since what it holds depends on fields that may follow it.
    pub args: Vec<u8>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ThreadKey {
    pub pid: Id,
    pub tid: Id,
}

/// `7` and `"7"` are the same id.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Id {
    #[default]
    Absent,
    Number(i64),
    Text(StringId),
}

impl Event {
    pub fn read(&mut self, json: &mut Json, texts: &mut Strings) -> Result<()> {
        self.clear();
        json.object()?;
        while let Some(key) = json.key()? {
            match key {
                b"ph" => self.phase = json.string()?.bytes().next().unwrap_or(0),
                b"name" => read_text(json, &mut self.name)?,
                b"cat" => read_text(json, &mut self.category)?,
                b"pid" => self.thread.pid = Id::read(json, texts)?,
                b"tid" => self.thread.tid = Id::read(json, texts)?,
                b"ts" => self.time = nanoseconds(json)?,
                b"dur" => self.duration = nanoseconds(json)?,
                b"tdur" => self.thread_duration = nanoseconds(json)?,
                b"id" => self.id = Id::read(json, texts)?,
                b"sf" => self.stack_frame = Id::read(json, texts)?,
                b"args" => json.raw()?.clone_into(&mut self.args),
                _ => json.skip()?,
            }
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.name.clear();
        self.category.clear();
        self.args.clear();
        (self.phase, self.thread, self.id, self.stack_frame) = Default::default();
        (self.time, self.duration, self.thread_duration) = Default::default();
    }
}

impl Id {
    #[inline]
    pub fn read(json: &mut Json, texts: &mut Strings) -> Result<Self> {
        match json.peek()? {
            b'"' => Ok(Self::of(json.string()?, texts)),
            b'-' | b'0'..=b'9' => Ok(Self::Number(json.number()? as i64)),
            _ => json.skip().map(|()| Self::Absent),
        }
    }

    pub fn of(text: &str, texts: &mut Strings) -> Self {
        text.parse().map_or_else(|_| Self::Text(texts.intern(text)), Self::Number)
    }

    pub fn number(self) -> Option<u64> {
        if let Self::Number(number) = self { number.try_into().ok() } else { None }
    }

    pub fn spelled(self, texts: &Strings) -> String {
        match self {
            Self::Absent => String::new(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => texts.get(text).to_owned(),
        }
    }
}

#[inline]
pub(super) fn read_text(json: &mut Json, text: &mut String) -> Result<()> {
    if json.peek()? == b'"' {
        json.string()?.clone_into(text);
    } else if let Scalar::Number(number) = json.scalar()? {
        *text = number.to_string();
    }
    Ok(())
}

/// From microseconds, which Hermes writes as a string.
#[inline]
fn nanoseconds(json: &mut Json) -> Result<Option<i64>> {
    let microseconds = match json.scalar()? {
        Scalar::Absent => return Ok(None),
        Scalar::Number(number) => number,
        Scalar::Text(text) => text.trim().parse().unwrap_or(f64::NAN),
        Scalar::Other(_) => f64::NAN,
    };
    if microseconds.is_nan() || microseconds.abs() * 1e3 > LATEST {
        return Err(json.error("a time must be a number of microseconds within ±2.3e15"));
    }
    // Since 1970 there have been more nanoseconds than `f64` counts exactly.
    Ok(Some(microseconds as i64 * 1000 + (microseconds.fract() * 1e3).round() as i64))
}
