//! Who is charged for a stack: its deepest frame that is the user's own code and that both sides have.
//!
//! A rename, a moved file and an extracted or inlined helper then cancel out without being detected, and a
//! library's growth lands on the function that calls it.

use flameline_model::Dimension;
use flameline_symbols::Role;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{Numbers, Observed, RowId, StackTree, Which};

/// A row, or a stand-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner(u32);

impl Owner {
    /// For stacks in which no frame is paired.
    pub const NOBODY: Self = Self(u32::MAX);
    /// For time in which nothing ran.
    pub const WAITING: Self = Self(u32::MAX - 1);

    pub fn is_work(self) -> bool {
        self != Self::WAITING
    }

    pub fn row(self) -> Option<RowId> {
        (self.0 < Self::WAITING.0).then_some(RowId(self.0))
    }
}

#[derive(Debug)]
pub(crate) struct Owners {
    /// By row. None is [`Role::Fileless`].
    roles: Vec<Role>,
    /// The [widespread](super::widespread) functions, which are owners without being paired.
    one_sided: FxHashSet<RowId>,
    /// Waiting is spare time, so that no function is charged for it.
    pub(super) is_waiting_free: bool,
}

impl Owners {
    pub fn new(numbers: &Numbers, one_sided: FxHashSet<RowId>) -> Self {
        let role_of = |row| {
            Role::of(numbers.identity(row), numbers.module(row), numbers.kind(row), numbers.activity(row))
        };
        let rows = (0..numbers.rows().len()).into_par_iter().with_min_len(1024);
        let mut roles: Vec<Role> = rows.map(|row| role_of(RowId::new(row))).collect();
        if roles.contains(&Role::Fileless) {
            // Where the user's functions have files, one without is the runtime's.
            let is_own: Vec<bool> = roles.iter().map(|&role| role == Role::Own).collect();
            let busy = numbers.totals.combined() - numbers.unattributed.combined();
            let has_files = is_own.contains(&true) && numbers.inclusive_of(&is_own).combined() >= busy / 2.0;
            let role = if has_files { Role::Library } else { Role::Own };
            roles.iter_mut().filter(|known| **known == Role::Fileless).for_each(|known| *known = role);
        }
        Self { roles, one_sided, is_waiting_free: false }
    }

    pub fn role(&self, row: RowId) -> Role {
        self.roles[row.index()]
    }

    /// The owner of each node of a run's tree. A stack with none of the user's code goes to the garbage
    /// collector or the engine if it is theirs, and else to its deepest paired frame.
    pub fn charge(&self, numbers: &Numbers, side: Which, run: usize, tree: &StackTree) -> Vec<Owner> {
        let mut owners = vec![Owner::NOBODY; tree.nodes.len()];
        // By node: whether a library below it can no longer become the owner.
        let mut is_settled = vec![false; tree.nodes.len()];
        for (at, node) in tree.nodes.iter().enumerate().skip(1) {
            let above = (owners[node.parent as usize], is_settled[node.parent as usize]);
            let Some(row) = numbers.row_of(side, run, node.function) else {
                (owners[at], is_settled[at]) = above;
                continue;
            };
            let is_paired = || numbers.row(row).observed == Observed::Both;
            (owners[at], is_settled[at]) = match self.role(row) {
                Role::Own if is_paired() || self.one_sided.contains(&row) => (Owner(row.0), true),
                Role::Own => (above.0, true),
                Role::Waiting if self.is_waiting_free || !above.1 => (Owner::WAITING, true),
                _ if above.1 => above,
                Role::GarbageCollection | Role::Engine => (Owner(row.0), true),
                _ if is_paired() => (Owner(row.0), false),
                _ => above,
            };
        }
        if numbers.dimension() == Dimension::Milliseconds {
            owners[0] = Owner::WAITING;
        }
        owners
    }
}
