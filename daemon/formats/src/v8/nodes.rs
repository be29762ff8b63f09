//! V8's call tree: a flat list of nodes that name each other, or one node with the others nested in it.

use flameline_model::{Builder, Frame, FunctionId, Identity, StackId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_frame::{CallFrames, Callee, Field, Fields};
use super::{LOST, plain};
use crate::json::{Bulk, Json};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Nodes {
    ids: Vec<Option<u32>>,
    callees: Vec<Callee>,
    /// A parent's id and its child's.
    edges: Vec<(u32, u32)>,
    /// A parent's row and that of a child nested in it.
    nestings: Vec<(usize, usize)>,
    /// By row, those that are not zero: `hitCount`, or `selfSize` in a heap profile.
    pub weights: Vec<(usize, f64)>,
    pub has_sizes: bool,
    /// A function, an executing line and its ticks.
    pub ticks: Vec<(FunctionId, u32, u64)>,
}

/// Each node's stack.
pub(super) struct Stacks {
    pub by_row: Vec<StackId>,
    pub rows: Rows,
}

/// A node's row by its id.
pub(super) enum Rows {
    /// The ids are 1, 2, 3 and so on, up to this many.
    InOrder(usize),
    Any(FxHashMap<u32, u32>),
}

impl Rows {
    #[inline]
    pub fn get(&self, id: u32) -> Option<usize> {
        match self {
            Self::InOrder(count) => (id as usize).checked_sub(1).filter(|row| row < count),
            Self::Any(rows) => rows.get(&id).map(|&row| row as usize),
        }
    }
}

/// A node whose closing brace is still to come.
#[derive(Default)]
struct Open {
    row: usize,
    id: Option<u32>,
    callee: Option<Callee>,
    /// Before Chrome 54 these stood in the node itself.
    fields: Fields,
    parent: Option<u32>,
    children: Vec<u32>,
    weight: f64,
    ticks: Vec<(u32, u64)>,
    in_children: bool,
}

impl Nodes {
    pub fn read_list(json: &mut Json, frames: &mut CallFrames, builder: &mut Builder) -> Result<Self> {
        let (mut nodes, mut node) = (Self::default(), Open::default());
        let mut bulk = Bulk::new(json);
        json.list(|json| {
            let commit = |chunk: &mut _, text: &[u8]| nodes.commit(chunk, text, frames, builder);
            bulk.read(json, plain::OPENING, plain::Chunk::parse, commit)?;
            nodes.read_tree(&mut node, json, frames, builder)
        })?;
        Ok(nodes)
    }

    /// Returns how much of `text` was read.
    fn commit(
        &mut self,
        chunk: &plain::Chunk,
        text: &[u8],
        frames: &mut CallFrames,
        builder: &mut Builder,
    ) -> usize {
        frames.prefetch(chunk.nodes.iter().map(|node| node.key));
        for node in &chunk.nodes {
            let Some(callee) = frames.of_text(node.key, &text[node.call_frame.clone()], builder) else {
                return node.start;
            };
            self.weigh(self.ids.len(), callee, node.hits.into(), &chunk.ticks[node.ticks.clone()]);
            self.ids.push(Some(node.id));
            self.callees.push(callee);
            self.edges.extend(chunk.children[node.children.clone()].iter().map(|&child| (node.id, child)));
        }
        chunk.end
    }

    pub fn read_head(json: &mut Json, frames: &mut CallFrames, builder: &mut Builder) -> Result<Self> {
        let mut nodes = Self::default();
        nodes.read_tree(&mut Open::default(), json, frames, builder)?;
        Ok(nodes)
    }

    pub fn append(&mut self, other: Self) {
        let shift = self.ids.len();
        self.ids.extend(other.ids);
        self.callees.extend(other.callees);
        self.edges.extend(other.edges);
        self.nestings.extend(other.nestings.iter().map(|(parent, child)| (parent + shift, child + shift)));
        self.weights.extend(other.weights.iter().map(|&(row, weight)| (row + shift, weight)));
        self.ticks.extend(other.ticks);
    }

    /// If a node's parent is absent, a trace's buffer dropped some chunks. Every absent node then becomes a call
    /// of [`LOST`]. Returns whether any did.
    pub fn replace_lost(&mut self, sampled: &[u32], builder: &mut Builder) -> bool {
        let mut known: FxHashSet<u32> = self.ids.iter().flatten().copied().collect();
        let parents = self.edges.iter().map(|(parent, _)| parent);
        if parents.clone().all(|parent| known.contains(parent)) {
            return false;
        }
        let function = builder.function(Identity::named(LOST));
        let callee = Callee::Function(function, builder.frame(Frame::of(function)));
        self.ids.extend(parents.chain(sampled).filter(|&&id| known.insert(id)).map(|&id| Some(id)));
        self.callees.resize(self.ids.len(), callee);
        true
    }

    /// Interns every node's stack. Nodes may come in any order.
    pub fn stacks(&self, builder: &mut Builder) -> Result<Stacks> {
        const UNSEEN: StackId = StackId(u32::MAX);
        let rows = self.rows()?;
        let parents = self.parents(&rows)?;
        let mut by_row = vec![UNSEEN; parents.len()];
        let mut path = Vec::new();
        for start in 0..parents.len() {
            let mut at = Some(start);
            while let Some(row) = at.filter(|&row| by_row[row] == UNSEEN) {
                if path.len() == parents.len() {
                    return Err(self.error(row, "it is its own ancestor; the nodes form a cycle"));
                }
                path.push(row);
                at = parents[row].map(|parent| parent as usize);
            }
            let mut stack = at.map_or(StackId::EMPTY, |row| by_row[row]);
            while let Some(row) = path.pop() {
                stack = match self.callees[row] {
                    Callee::Root => stack,
                    Callee::Idle => StackId::EMPTY,
                    Callee::Function(_, frame) => builder.stack(stack, frame),
                };
                by_row[row] = stack;
            }
        }
        Ok(Stacks { by_row, rows })
    }

    fn rows(&self) -> Result<Rows> {
        if (1..).zip(&self.ids).all(|(expected, &id)| id == Some(expected)) {
            return Ok(Rows::InOrder(self.ids.len()));
        }
        let mut rows = FxHashMap::with_capacity_and_hasher(self.ids.len(), Default::default());
        for (row, id) in self.ids.iter().enumerate() {
            if id.is_some_and(|id| rows.insert(id, row as u32).is_some()) {
                return Err(self.error(row, "two nodes have this id"));
            }
        }
        Ok(Rows::Any(rows))
    }

    fn parents(&self, rows: &Rows) -> Result<Vec<Option<u32>>> {
        let named = self.edges.iter().map(|&(parent, child)| match (rows.get(parent), rows.get(child)) {
            (Some(parent), Some(child)) => Ok((parent, child)),
            (None, _) => {
                Err(Error::at(format!("node {child}"), format!("its parent {parent} does not exist")))
            }
            (_, None) => {
                Err(Error::at(format!("node {parent}"), format!("its child {child} does not exist")))
            }
        });
        let mut parents = vec![None; self.ids.len()];
        for edge in named.chain(self.nestings.iter().copied().map(Ok)) {
            let (parent, child) = edge?;
            if parents[child].replace(parent as u32).is_some_and(|other| other as usize != parent) {
                return Err(self.error(child, "it has two parents; the nodes form a cycle or are no tree"));
            }
        }
        Ok(parents)
    }

    fn error(&self, row: usize, cause: &str) -> Error {
        Error::at(self.ids[row].map_or_else(|| "a node".to_owned(), |id| format!("node {id}")), cause)
    }

    /// Reads one node and all that are nested in it. `node` lends its buffers from one call to the next.
    fn read_tree(
        &mut self,
        node: &mut Open,
        json: &mut Json,
        frames: &mut CallFrames,
        builder: &mut Builder,
    ) -> Result<()> {
        let mut ancestors = Vec::new();
        self.open(node, json)?;
        loop {
            if node.in_children {
                if !json.element()? {
                    node.in_children = false;
                } else if json.peek()? == b'{' {
                    self.nestings.push((node.row, self.ids.len()));
                    ancestors.push(std::mem::take(node));
                    self.open(node, json)?;
                } else {
                    node.children.push(whole(json)?);
                }
            } else if !self.read_field(node, json, frames, builder)? {
                self.close(node, json, builder)?;
                let Some(parent) = ancestors.pop() else { return Ok(()) };
                *node = parent;
            }
        }
    }

    fn open(&mut self, node: &mut Open, json: &mut Json) -> Result<()> {
        node.row = self.ids.len();
        self.ids.push(None);
        self.callees.push(Callee::Root);
        json.object()
    }

    /// Returns false at the node's end.
    #[inline]
    fn read_field(
        &mut self,
        node: &mut Open,
        json: &mut Json,
        frames: &mut CallFrames,
        builder: &mut Builder,
    ) -> Result<bool> {
        let Some(key) = json.key()? else { return Ok(false) };
        match key {
            b"id" => node.id = Some(whole(json)?),
            b"callFrame" => node.callee = Some(frames.read(json, builder)?),
            b"parent" => node.parent = if json.null()? { None } else { Some(whole(json)?) },
            b"children" => {
                node.children.clear();
                node.in_children = !json.null()? && json.array().map(|()| true)?;
            }
            b"hitCount" => node.weight = amount(json)?,
            b"selfSize" => (node.weight, self.has_sizes) = (amount(json)?, true),
            b"positionTicks" => node.ticks = json.list(line_ticks)?,
            other => node.fields.read(Field::of(other), json)?,
        }
        Ok(true)
    }

    /// Records the node and leaves `node` blank.
    fn close(&mut self, node: &mut Open, json: &Json, builder: &mut Builder) -> Result<()> {
        let callee = match (node.callee.take(), std::mem::take(&mut node.fields)) {
            (Some(callee), _) => callee,
            (None, fields) if fields.name.is_some() => fields.intern(builder, 1),
            _ => return Err(json.error("the node that ends here has no `callFrame`")),
        };
        (self.ids[node.row], self.callees[node.row]) = (node.id, callee);
        if let Some(id) = node.id.take() {
            self.edges.extend(node.parent.take().map(|parent| (parent, id)));
            self.edges.extend(node.children.drain(..).map(|child| (id, child)));
        } else if node.parent.is_some() || !node.children.is_empty() {
            return Err(json.error("the node that ends here has no `id`"));
        }
        self.weigh(node.row, callee, std::mem::take(&mut node.weight), &node.ticks);
        node.ticks.clear();
        Ok(())
    }

    #[inline]
    fn weigh(&mut self, row: usize, callee: Callee, weight: f64, ticks: &[(u32, u64)]) {
        if weight > 0.0 {
            self.weights.push((row, weight));
        }
        if let Callee::Function(function, _) = callee {
            let counted = ticks.iter().filter(|&&(line, ticks)| line > 0 && ticks > 0);
            self.ticks.extend(counted.map(|&(line, ticks)| (function, line, ticks)));
        }
    }
}

/// A node's id.
#[inline]
pub(super) fn whole(json: &mut Json) -> Result<u32> {
    let number = json.number()?;
    if f64::from(number as u32) != number {
        return Err(json.error(format!("{number} is no node id")));
    }
    Ok(number as u32)
}

#[inline]
fn amount(json: &mut Json) -> Result<f64> {
    let number = if json.null()? { 0.0 } else { json.number()? };
    if !(0.0..=flameline_model::MAX_WEIGHT).contains(&number) {
        return Err(json.error("a count or size must be from 0 to 2^53 − 1"));
    }
    Ok(number)
}

fn line_ticks(json: &mut Json) -> Result<(u32, u64)> {
    let (mut line, mut ticks) = (0, 0);
    json.object()?;
    while let Some(key) = json.key()? {
        match key {
            b"line" => line = json.number()? as u32,
            b"ticks" => ticks = amount(json)? as u64,
            _ => json.skip()?,
        }
    }
    Ok((line, ticks))
}
