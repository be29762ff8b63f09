//! The current side's call paths, merged, with dull chains folded.

use super::graph::Graph;
use crate::viewer::{Scene, Viewer};

pub fn layout<'a>(viewer: &'a Viewer, scene: &Scene) -> Graph<'a> {
    viewer.current_graph(scene).folded(scene, true)
}
