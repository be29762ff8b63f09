//! From V8's `callFrame` to a function.

use flameline_model::{Builder, Frame, FrameId, FunctionId, Identity};

use crate::json::Json;
use crate::memo::{Fingerprint, Memo};
use crate::{Input, Result};

/// The call frames seen so far. It belongs with one [`Builder`].
#[derive(Default)]
pub(crate) struct CallFrames(Memo<Callee>);

#[derive(Clone, Copy)]
pub(super) enum Callee {
    /// `(root)` is no function.
    Root,
    /// `(idle)` is unattributed time.
    Idle,
    Function(FunctionId, FrameId),
}

impl CallFrames {
    #[inline]
    pub(super) fn read(&mut self, json: &mut Json, builder: &mut Builder) -> Result<Callee> {
        json.memoized(&mut self.0, |json| parse(json, builder))
    }

    #[inline]
    pub(super) fn prefetch(&self, keys: impl Iterator<Item = Fingerprint>) {
        self.0.prefetch(keys);
    }

    /// `None` unless `text`, whose fingerprint is `key`, is one whole call frame.
    #[inline]
    pub(super) fn of_text(&mut self, key: Fingerprint, text: &[u8], builder: &mut Builder) -> Option<Callee> {
        self.0.get(key).or_else(|| {
            // The cursor is quick only where some bytes follow.
            let mut input = Input::of([text, &[b' '; 8]].concat());
            let callee = parse(&mut Json::new(&mut input), builder).ok()?;
            self.0.insert_bounded(key, callee);
            Some(callee)
        })
    }
}

fn parse(json: &mut Json, builder: &mut Builder) -> Result<Callee> {
    let mut fields = Fields::default();
    json.object()?;
    while let Some(key) = json.key()?.map(Field::of) {
        fields.read(key, json)?;
    }
    Ok(fields.intern(builder, 0))
}

#[derive(Clone, Copy)]
pub(super) enum Field {
    Name,
    Url,
    Line,
    Column,
    Other,
}

impl Field {
    pub fn of(key: &[u8]) -> Self {
        match key {
            b"functionName" => Self::Name,
            b"url" => Self::Url,
            b"lineNumber" => Self::Line,
            b"columnNumber" => Self::Column,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
pub(super) struct Fields {
    pub name: Option<String>,
    url: String,
    line: Option<f64>,
    column: Option<f64>,
}

impl Fields {
    pub fn read(&mut self, field: Field, json: &mut Json) -> Result<()> {
        match field {
            _ if json.null()? => {}
            Field::Name => self.name = Some(json.string()?.to_owned()),
            Field::Url => json.string()?.clone_into(&mut self.url),
            Field::Line => self.line = Some(json.number()?),
            Field::Column => self.column = Some(json.number()?),
            Field::Other => json.skip()?,
        }
        Ok(())
    }

    /// The first line and column are numbered `first`, and anything less means unknown.
    pub fn intern(&self, builder: &mut Builder, first: u8) -> Callee {
        let from_one =
            |n: Option<f64>| n.map(|n| n + 1.0 - f64::from(first)).filter(|&n| n >= 1.0).map(|n| n as u64);
        let file = Some(self.url.as_str()).filter(|url| !url.is_empty());
        match (self.name.as_deref().unwrap_or_default(), file) {
            ("(root)", None) => Callee::Root,
            ("(idle)", None) => Callee::Idle,
            (name, file) => {
                let identity = Identity { name, file, line: from_one(self.line), col: from_one(self.column) };
                let function = builder.function(identity);
                Callee::Function(function, builder.frame(Frame::of(function)))
            }
        }
    }
}
