//! `shared.frames`.

use flameline_model::{Builder, Frame, FrameId, FunctionId, Identity};

use super::{Checked, enter_object, list};
use crate::Result;
use crate::json::{Json, Scalar};

#[derive(Default)]
pub(super) struct Frames {
    pub builder: Builder,
    /// By the file's frame index. Two indices with one identity have one frame.
    pub ids: Vec<FrameId>,
    functions: Vec<FunctionId>,
}

impl Frames {
    /// `None` when `shared` holds no array of frames.
    pub fn read_shared(json: &mut Json) -> Result<Option<Checked<Self>>> {
        let mut frames = None;
        if enter_object(json)? {
            while let Some(key) = json.key()? {
                match key {
                    b"frames" => frames = Self::read(json)?,
                    _ => json.skip()?,
                }
            }
        }
        Ok(frames)
    }

    /// The name at a frame index that is in range.
    pub fn name(&self, index: FrameId) -> &str {
        self.builder.name(self.functions[index.index()])
    }

    fn read(json: &mut Json) -> Result<Option<Checked<Self>>> {
        let (mut frames, mut fault) = (Self::default(), None);
        let is_list = list(json, |json| {
            let added = RawFrame::read(json)?.and_then(|frame| frames.add(&frame));
            if let (Err(rule), None) = (added, &fault) {
                fault = Some(format!("frame {}: {rule}", frames.ids.len()));
            }
            Ok(())
        })?;
        Ok(is_list.map(|_| fault.map_or(Ok(frames), Err)))
    }

    fn add(&mut self, frame: &RawFrame) -> Checked<()> {
        let Scalar::Text(name) = &frame.name else {
            return Err(format!("`name` is {}; it must be a string", frame.name));
        };
        let file = match &frame.file {
            Scalar::Absent => None,
            Scalar::Text(file) => Some(file.as_str()),
            other => return Err(format!("`file` is {other}; it must be a string")),
        };
        let (line, col) = (position("line", &frame.line)?, position("col", &frame.col)?);
        let function = self.builder.function(Identity { name, file, line, col });
        self.functions.push(function);
        self.ids.push(self.builder.frame(Frame::of(function)));
        Ok(())
    }
}

#[derive(Default)]
struct RawFrame {
    name: Scalar,
    file: Scalar,
    line: Scalar,
    col: Scalar,
}

impl RawFrame {
    fn read(json: &mut Json) -> Result<Checked<Self>> {
        if !enter_object(json)? {
            return Ok(Err("it must be an object".into()));
        }
        let mut frame = Self::default();
        while let Some(key) = json.key()? {
            match key {
                b"name" => frame.name = json.scalar()?,
                b"file" => frame.file = json.scalar()?,
                b"line" => frame.line = json.scalar()?,
                b"col" => frame.col = json.scalar()?,
                _ => json.skip()?,
            }
        }
        Ok(Ok(frame))
    }
}

fn position(key: &str, value: &Scalar) -> Checked<Option<u64>> {
    match value.as_index() {
        None if *value != Scalar::Absent => {
            Err(format!("`{key}` is {value}; it must be a non-negative integer, at most 2^53 − 1"))
        }
        position => Ok(position),
    }
}
