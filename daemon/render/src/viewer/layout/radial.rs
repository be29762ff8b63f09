//! The aggregated graph for a sunburst, which the page bends into rings. Nothing folds.

use super::graph::Graph;
use crate::viewer::{Scene, Viewer};

pub fn layout<'a>(viewer: &'a Viewer, scene: &Scene) -> Graph<'a> {
    viewer.current_graph(scene)
}
