//! Where each view puts its frames. A view is one function from a [`Scene`] to a [`Layout`].

mod aggregated;
mod diff;
mod graph;
mod radial;
mod sandwich;
mod timeline;
mod tree;

use std::sync::{Arc, Mutex};

use flameline_analysis::{RowId, Shape, Span, TreeOptions, Weights, Which};

use self::graph::Graph;
use self::tree::PlacedTree;
use super::cache::Cache;
use super::drawing::{Bar, Drawing};
use super::{Address, Scene, Track, View, ViewError, Viewer, Window};

/// Frames on a plane. Where a method takes `matched`, that says by row which functions are sought.
pub trait Layout {
    /// What shares are of.
    fn totals(&self) -> Weights;

    fn is_differential(&self) -> bool;

    fn draw(&self, drawing: &mut Drawing<'_>);

    fn tracks(&self, _window: Window) -> Vec<Track> {
        Vec::new()
    }

    /// The frame of a row that covers `x`, or else the nearest on one side of it.
    fn seek(&self, row: i32, x: f64, heading: Heading) -> Option<Located>;

    /// The deepest frame that lies on the address's path.
    fn find(&self, address: &Address) -> Option<Located>;

    fn widest(&self, matched: &Arc<[bool]>) -> Option<Located>;

    /// The frame of a function through which the most cost passes, upwards if `sign` is positive.
    fn most_changed(&self, _function: RowId, _sign: f64) -> Option<Located> {
        None
    }

    /// How many frames match, and whether those are all.
    fn count(&self, matched: &Arc<[bool]>) -> (usize, bool);

    /// A matching frame, counted from left to right and then from the root.
    fn nth(&self, matched: &Arc<[bool]>, index: usize) -> Option<Located>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Left,
    Right,
}

/// A frame, and the way to it.
pub struct Located {
    pub bar: Bar,
    pub path: Vec<RowId>,
    /// As in [`Address`].
    pub moment: Option<(usize, f64)>,
    pub time: Option<Span>,
}

/// What layouts keep between requests.
#[derive(Default)]
pub struct Layouts {
    trees: Cache<TreeKey, Mutex<PlacedTree>>,
    /// By whether they show only the user's code.
    timelines: Cache<bool, timeline::Lanes>,
}

/// Options without their `keep`, and whether they have one, which is much quicker to compare.
type TreeKey = (TreeOptions, bool);

impl Viewer {
    pub(super) fn layout(&self, scene: &Scene) -> Result<Box<dyn Layout + '_>, ViewError> {
        Ok(match scene.view {
            View::Aggregated => Box::new(aggregated::layout(self, scene)),
            View::Timeline => Box::new(timeline::layout(self, scene)?),
            View::Sandwich => sandwich::layout(self, scene),
            View::Diff => Box::new(diff::layout(self, scene)?),
            View::Radial => Box::new(radial::layout(self, scene)),
        })
    }

    /// The span that narrows a scene. A profile without timing may have taken the place of one that had it.
    pub(super) fn span(&self, scene: &Scene) -> Option<Span> {
        let has_timing = self.functions.comparison.current().runs()[0].has_timing();
        scene.span.filter(|_| has_timing && !matches!(scene.view, View::Timeline | View::Diff))
    }

    /// The current side's call tree, as a scene narrows and turns it.
    fn current_graph(&self, scene: &Scene) -> Graph<'_> {
        let (only, span) = (Some(Which::Current), self.span(scene));
        self.graph(TreeOptions { shape: whole_shape(scene), only, span, ..TreeOptions::default() }, scene)
    }

    fn graph(&self, options: TreeOptions, scene: &Scene) -> Graph<'_> {
        let comparison = &self.functions.comparison;
        let tree = self.layouts.trees.get((options.clone(), scene.only_my_code), || {
            let keep = scene.only_my_code.then(|| self.kept(options.shape));
            Mutex::new(PlacedTree::new(comparison.clone(), TreeOptions { keep, ..options.clone() }))
        });
        Graph::new(&self.functions, tree, options.only.is_none() && comparison.baseline().is_some())
    }

    /// The user's own functions, and the one that a sandwich is about, whoever's it is.
    fn kept(&self, shape: Shape) -> Arc<[bool]> {
        let own = self.functions.in_workspace();
        let (Shape::Callers(centre) | Shape::Callees(centre)) = shape else { return own.clone() };
        own.iter().enumerate().map(|(row, &is_own)| is_own || row == centre.index()).collect()
    }
}

fn whole_shape(scene: &Scene) -> Shape {
    if scene.bottom_up { Shape::BottomUp } else { Shape::TopDown }
}
