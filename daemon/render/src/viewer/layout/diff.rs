//! Both sides' call paths in one graph. Only the runtime's frames fold, so that the path to a culprit shows.

use flameline_analysis::TreeOptions;

use super::graph::Graph;
use super::whole_shape;
use crate::viewer::{Scene, ViewError, Viewer};

pub fn layout<'a>(viewer: &'a Viewer, scene: &Scene) -> Result<Graph<'a>, ViewError> {
    viewer.functions.comparison.baseline().ok_or(ViewError::NoBaseline)?;
    let options = TreeOptions { shape: whole_shape(scene), width: scene.widths, ..TreeOptions::default() };
    Ok(viewer.graph(options, scene).folded(scene, false))
}
