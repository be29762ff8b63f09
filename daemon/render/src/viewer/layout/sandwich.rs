//! One function in row 0, with its callers above and its callees below.

use std::sync::Arc;

use flameline_analysis::{RowId, Shape, TreeOptions, Weights, Which, Width};

use super::graph::Graph;
use super::{Heading, Layout, Located};
use crate::viewer::drawing::Drawing;
use crate::viewer::{Address, Scene, View, Viewer};

pub fn layout<'a>(viewer: &'a Viewer, scene: &Scene) -> Box<dyn Layout + 'a> {
    // With no function to centre on, the aggregated graph is as empty as the sandwich would be.
    let Some(centre) = viewer.centre(scene) else { return Box::new(viewer.current_graph(scene)) };
    let span = viewer.span(scene);
    // A span is a stretch of the current side's time, and means nothing in the baseline's.
    let is_compared = viewer.functions.comparison.baseline().is_some() && span.is_none();
    let (only, width) =
        if is_compared { (None, scene.widths) } else { (Some(Which::Current), Width::Combined) };
    let half = |shape| viewer.graph(TreeOptions { shape, width, only, span, keep: None }, scene);
    Box::new(Sandwich { callers: half(Shape::Callers(centre)), callees: half(Shape::Callees(centre)) })
}

impl Viewer {
    /// The function in the middle of a sandwich. Other views have none.
    pub(in crate::viewer) fn centre(&self, scene: &Scene) -> Option<RowId> {
        if scene.view != View::Sandwich {
            return None;
        }
        let span = self.span(scene);
        let chosen = scene.centre.and_then(|key| self.functions.row(key));
        let first = || {
            let scope = self.scope(span, scene.only_my_code);
            self.ranked(&scope, self.functions.table_basis()).first().copied()
        };
        chosen.filter(|&row| self.scope(span, false).has(row)).or_else(first)
    }
}

/// Both halves have the centre for their root, and the callees' is the one that is shown.
struct Sandwich<'a> {
    callers: Graph<'a>,
    callees: Graph<'a>,
}

impl Layout for Sandwich<'_> {
    fn totals(&self) -> Weights {
        self.callees.totals()
    }

    fn is_differential(&self) -> bool {
        self.callees.is_differential()
    }

    fn draw(&self, drawing: &mut Drawing<'_>) {
        self.callers.draw(drawing);
        drawing.bars.retain(|(bar, _)| bar.row < 0);
        self.callees.draw(drawing);
    }

    fn seek(&self, row: i32, x: f64, heading: Heading) -> Option<Located> {
        if row < 0 { &self.callers } else { &self.callees }.seek(row, x, heading)
    }

    fn find(&self, address: &Address) -> Option<Located> {
        let caller = address.callers.then(|| self.callers.find(address)).flatten();
        caller.filter(|found| found.bar.row < 0).or_else(|| self.callees.find(address))
    }

    fn widest(&self, matched: &Arc<[bool]>) -> Option<Located> {
        self.callees.widest(matched).or_else(|| self.callers.widest(matched))
    }

    fn count(&self, matched: &Arc<[bool]>) -> (usize, bool) {
        let [above, below] = [&self.callers, &self.callees].map(|half| half.count(matched));
        (above.0 + below.0, above.1 && below.1)
    }

    fn nth(&self, matched: &Arc<[bool]>, index: usize) -> Option<Located> {
        match index.checked_sub(self.callers.count(matched).0) {
            Some(index) => self.callees.nth(matched, index),
            None => self.callers.nth(matched, index),
        }
    }
}
