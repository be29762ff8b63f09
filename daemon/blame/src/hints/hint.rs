//! One hint, as the file is now.

use std::path::PathBuf;
use std::sync::Arc;

use flameline_analysis::{Basis, RowId, Verdict};
use flameline_source::{Position, Range};
use serde::Serialize;
use ts_rs::TS;

use super::site::{HotLine, Site, Tone};

/// A hint on a function's definition, or on a slow line inside it.
#[derive(Clone)]
pub struct Hint {
    pub path: PathBuf,
    /// The function, and its figures.
    pub site: Arc<Site>,
    /// Present in a hint on a line.
    pub line: Option<HotLine>,
    /// The weight that it shows of a function.
    pub basis: Basis,
    /// The definition's name, or a slow line's text.
    pub name_range: Range,
    /// The end of that line, where the hint goes.
    pub position: Position,
    pub tone: Tone,
    /// From 0 to 1, for the colour. A cost of 10% has 1.
    pub strength: f64,
    pub verdict: Verdict,
    /// The function was edited after it was profiled.
    pub stale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "HintKind")]
pub enum Kind {
    Function,
    Line,
}

impl Hint {
    pub fn kind(&self) -> Kind {
        if self.line.is_some() { Kind::Line } else { Kind::Function }
    }

    /// Of several rows for one definition, the heaviest.
    pub fn row(&self) -> RowId {
        self.site.row()
    }

    /// The baseline's weight where that is known, and the current one.
    pub fn weights(&self) -> (Option<f64>, f64) {
        let weights = self.site.weights(self.basis);
        match self.line {
            Some(line) => (line.delta.map(|(baseline, _)| baseline), line.current),
            None => (self.site.has_delta().then_some(weights.baseline), weights.current),
        }
    }
}
