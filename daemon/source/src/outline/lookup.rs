//! Finding definitions without a pass over all of them, for files with thousands of functions of one name.

use std::hash::BuildHasher;
use std::iter::successors;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{DefinitionId, Outline, Scope, ScopeKind};

/// Built when it is first needed. Every list is in source order.
#[derive(Debug, Default)]
pub(super) struct Lookup {
    by_line: Vec<Vec<DefinitionId>>,
    /// The definition whose text holds each.
    parents: Vec<Option<DefinitionId>>,
    by_owner: FxHashMap<u64, Vec<DefinitionId>>,
    /// By the name of the function that holds them.
    closures: FxHashMap<String, Vec<DefinitionId>>,
    all_closures: Vec<DefinitionId>,
    types: FxHashSet<String>,
}

impl Outline {
    /// The functions that have some of their text on a line.
    pub fn on_line(&self, line: u32) -> &[DefinitionId] {
        self.lookup().by_line.get(line as usize).map_or(&[], Vec::as_slice)
    }

    /// Those of `candidates`, which are in source order, that have some of their text on a line.
    pub(crate) fn among_on_line<'a>(
        &'a self,
        candidates: &'a [DefinitionId],
        line: u32,
    ) -> impl Iterator<Item = DefinitionId> + 'a {
        // A minified line holds every function, and a name can be every function's, so search the shorter list.
        let on_line = if candidates.len() > 1 { self.on_line(line) } else { candidates };
        let shorter = if on_line.len() < candidates.len() { on_line } else { candidates };
        let fits =
            move |id: &DefinitionId| self[*id].lines.contains(&line) && candidates.binary_search(id).is_ok();
        shorter.iter().copied().filter(fits)
    }

    /// The functions whose text holds a byte, from the innermost outwards.
    pub(crate) fn around(&self, offset: usize) -> impl Iterator<Item = DefinitionId> + '_ {
        let started = self.definitions[1..].partition_point(|definition| definition.bytes.start <= offset);
        let last = (started > 0).then(|| DefinitionId::new(started));
        successors(last, |id| self.lookup().parents[id.index()])
            .filter(move |&id| self[id].bytes.contains(&offset))
    }

    /// The definitions of a name that are directly in `owner`, or in the type `owner` by way of functions.
    /// With no owner, those that are in no type. A few others may be among them.
    pub(crate) fn owned(&self, name: &str, owner: Option<&str>) -> &[DefinitionId] {
        self.lookup().by_owner.get(&owner_key(name, owner)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn closures(&self) -> &[DefinitionId] {
        &self.lookup().all_closures
    }

    /// The closures of the functions of a name or, for the empty name, those outside every function.
    pub(crate) fn closures_in(&self, function: &str) -> &[DefinitionId] {
        self.lookup().closures.get(function).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has_type(&self, name: &str) -> bool {
        self.lookup().types.contains(name)
    }

    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup::of(self))
    }
}

impl Lookup {
    fn of(outline: &Outline) -> Self {
        let types = outline.scopes.iter().filter(|scope| scope.kind == ScopeKind::Type);
        let mut lookup = Self {
            by_line: vec![Vec::new(); outline[DefinitionId::TOP_LEVEL].lines.len()],
            parents: vec![None],
            types: types.map(|scope| scope.name.clone()).collect(),
            ..Self::default()
        };
        let mut open: Vec<DefinitionId> = Vec::new();
        for id in outline.functions() {
            let definition = &outline[id];
            definition.lines.clone().for_each(|line| lookup.by_line[line as usize].push(id));

            while open.pop_if(|outer| outline[*outer].bytes.end <= definition.bytes.start).is_some() {}
            lookup.parents.push(open.last().copied());
            open.push(id);

            let is_function = |scope: &&Scope| scope.kind == ScopeKind::Function;
            let key = |owner: Option<&Scope>| {
                let owner = owner.filter(|owner| owner.kind != ScopeKind::Module);
                owner_key(&definition.name, owner.map(|owner| owner.name.as_str()))
            };
            let mut keys =
                vec![key(outline.scopes(id).next()), key(outline.scopes(id).find(|s| !is_function(s)))];
            keys.dedup();
            keys.into_iter().for_each(|key| lookup.by_owner.entry(key).or_default().push(id));

            if definition.is_expression {
                let holder = outline.scopes(id).find(is_function).map(|function| function.name.clone());
                lookup.closures.entry(holder.unwrap_or_default()).or_default().push(id);
                lookup.all_closures.push(id);
            }
        }
        lookup
    }
}

fn owner_key(name: &str, owner: Option<&str>) -> u64 {
    FxBuildHasher.hash_one((name, owner))
}
