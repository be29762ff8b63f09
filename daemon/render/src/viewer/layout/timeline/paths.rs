//! A run's stacks as call paths of rows, in which any ancestor is a few steps away.

use flameline_analysis::RowId;
use flameline_model::{FunctionId, Profile, StackId, index_type};
use rustc_hash::FxHashMap;

index_type!(
    /// Stacks that differ only in executing lines or in hidden frames have the same one.
    PathId
);

impl PathId {
    pub const EMPTY: Self = Self(0);
}

pub struct Paths {
    by_stack: Vec<PathId>,
    paths: Vec<Path>,
    children: FxHashMap<(PathId, RowId), PathId>,
}

#[derive(Clone, Copy)]
pub struct Path {
    /// Means nothing on the empty path.
    pub function: RowId,
    pub parent: PathId,
    pub depth: u32,
    /// A farther ancestor. Their distances form a skew-binary number, which makes a climb logarithmic.
    jump: PathId,
}

impl Paths {
    /// Frames that `row_of` gives no row are left out.
    pub fn new(profile: &Profile, row_of: impl Fn(FunctionId) -> Option<RowId>) -> Self {
        let empty = Path { function: RowId(0), parent: PathId::EMPTY, depth: 0, jump: PathId::EMPTY };
        let children = FxHashMap::with_capacity_and_hasher(profile.stacks.len(), Default::default());
        let mut all = Self { by_stack: vec![PathId::EMPTY], paths: vec![empty], children };
        for (index, stack) in profile.stacks.iter().enumerate().skip(1) {
            let parent = all.of(stack.parent);
            let path = match row_of(profile.leaf_function(StackId::new(index))) {
                Some(row) => all.child(parent, row),
                None => parent,
            };
            all.by_stack.push(path);
        }
        all
    }

    pub fn of(&self, stack: StackId) -> PathId {
        self.by_stack[stack.index()]
    }

    pub fn get(&self, path: PathId) -> Path {
        self.paths[path.index()]
    }

    /// The first `depth` frames of a path.
    pub fn ancestor(&self, mut path: PathId, depth: u32) -> PathId {
        while self.get(path).depth > depth {
            let Path { parent, jump, .. } = self.get(path);
            path = if self.get(jump).depth >= depth { jump } else { parent };
        }
        path
    }

    /// How many outermost frames two paths have in common.
    pub fn shared_depth(&self, a: PathId, b: PathId) -> u32 {
        let (mut a, mut b) = (self.ancestor(a, self.get(b).depth), self.ancestor(b, self.get(a).depth));
        while a != b {
            let (x, y) = (self.get(a), self.get(b));
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        self.get(a).depth
    }

    /// Outermost first.
    pub fn functions(&self, path: PathId) -> Vec<RowId> {
        let upwards = std::iter::successors(Some(self.get(path)), |path| Some(self.get(path.parent)));
        let mut rows: Vec<_> = upwards.take_while(|path| path.depth > 0).map(|path| path.function).collect();
        rows.reverse();
        rows
    }

    /// For each path, its longest beginning that ends in a matching function.
    pub fn innermost_matches(&self, matched: &[bool]) -> Vec<PathId> {
        let mut innermost = vec![PathId::EMPTY];
        for (index, path) in self.paths.iter().enumerate().skip(1) {
            let is_match = matched[path.function.index()];
            innermost.push(if is_match { PathId::new(index) } else { innermost[path.parent.index()] });
        }
        innermost
    }

    /// A path with one more frame.
    pub fn child(&mut self, parent: PathId, function: RowId) -> PathId {
        let near = self.get(parent);
        let middle = self.get(near.jump);
        let is_even = near.depth - middle.depth == middle.depth - self.get(middle.jump).depth;
        let jump = if is_even { middle.jump } else { parent };
        *self.children.entry((parent, function)).or_insert_with(|| {
            self.paths.push(Path { function, parent, depth: near.depth + 1, jump });
            PathId::new(self.paths.len() - 1)
        })
    }
}
