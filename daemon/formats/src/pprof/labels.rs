//! From a sample's labels to a label set.

use flameline_model::{Builder, Label, LabelSetId, LabelValue, StringId};

use super::proto;
use crate::Result;

/// The key of the label that `pprof -diff_base` puts on the baseline's samples.
const BASE: &str = "pprof::base";

pub(super) struct Labels<'a> {
    file: &'a proto::Profile,
    /// By the file's index, the strings that labels have named.
    strings: Vec<Option<StringId>>,
    set: Vec<Label>,
    /// Some sample is labelled as a baseline's.
    pub has_base: bool,
}

impl<'a> Labels<'a> {
    pub fn new(file: &'a proto::Profile) -> Self {
        Self { file, strings: vec![None; file.strings.len()], set: Vec::new(), has_base: false }
    }

    #[inline]
    pub fn intern(&mut self, labels: &[proto::Label], builder: &mut Builder) -> Result<LabelSetId> {
        self.set.clear();
        for label in labels {
            if self.file.string(label.key)? == BASE {
                self.has_base = true;
                continue;
            }
            let value = if label.text == 0 {
                let unit = (label.unit != 0).then(|| self.string(label.unit, builder)).transpose()?;
                LabelValue::Number { value: label.number, unit }
            } else {
                LabelValue::Text(self.string(label.text, builder)?)
            };
            let key = self.string(label.key, builder)?;
            self.set.push(Label { key, value });
        }
        Ok(builder.label_set(&mut self.set))
    }

    fn string(&mut self, index: i64, builder: &mut Builder) -> Result<StringId> {
        if let Some(&Some(known)) = self.strings.get(index as usize) {
            return Ok(known);
        }
        let string = builder.string(&self.file.string(index)?);
        self.strings[index as usize] = Some(string);
        Ok(string)
    }
}
