//! What is known of each edit before any experiment.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use flameline_analysis::HunkKind;
use flameline_blame::Answer;

use super::edits::{Edit, Edits};
use super::links;
use super::search::{Candidate, Found};
use crate::file_kinds::is_document;
use crate::ready::Ready;

/// How likely an edit is to hold the cost, if the profiles give it no price. The likeliest is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Suspect,
    Code,
    /// The runs did not read its file, though a build may have.
    Unread,
    /// A lock file follows its list of packages.
    WithoutHunks,
    Cosmetic,
    NeverRan,
}

/// In the order of the edits.
pub(super) fn candidates(edits: &Edits, answer: &Answer, sides: [&Ready; 2]) -> Vec<Candidate> {
    let (blame, used) = (answer.blame.as_ref().ok(), sides.map(Ready::used));
    // A case's price may be a small part of a whole that did not change.
    let standing: f64 = answer.hunks().map(|hunk| hunk.difference.weights.delta()).sum();
    let rise = answer
        .changes()
        .filter(|it| it.whole.stands_out)
        .map_or(standing, |it| it.whole.weights.delta())
        .abs();
    let mut prices = HashMap::new();
    for hunk in answer.hunks() {
        prices.extend(
            hunk.parts
                .iter()
                .map(|&part| (part, hunk.difference.weights.delta() / rise / hunk.parts.len() as f64)),
        );
    }
    let hunks = || blame.iter().flat_map(|it| &it.prices.hunks);
    let unreached =
        HashSet::<&usize>::from_iter(hunks().filter(|it| it.reached == Some(false)).flat_map(|it| &it.parts));
    let allocating =
        hunks().filter(|it| it.allocation_change().is_some_and(|it| it.rose())).flat_map(|it| &it.parts);
    let suspects =
        HashSet::<&usize>::from_iter(blame.iter().flat_map(|it| &it.prices.suspects).chain(allocating));
    let candidate = |((at, edit), links): ((usize, &Edit), _)| {
        let path = Path::new(&edits.places(at)[0].path);
        let is_read = used.iter().any(|it| it.read.contains(path));
        let is_cosmetic =
            |&hunk: &usize| blame.is_some_and(|it| it.places()[hunk].kind == HunkKind::Cosmetic);
        let is_suspect = |hunk: &usize| suspects.contains(hunk);
        let never_ran = !edit.hunks.is_empty() && edit.hunks.iter().all(|hunk| unreached.contains(hunk));
        let tier = match () {
            _ if never_ran => Tier::NeverRan,
            _ if edit.hunks.is_empty() || path.to_string_lossy().contains("lock") && edit.is_stuck => {
                Tier::WithoutHunks
            }
            _ if edit.hunks.iter().all(is_cosmetic) => Tier::Cosmetic,
            _ if !is_read => Tier::Unread,
            _ if edit.hunks.iter().any(is_suspect) => Tier::Suspect,
            _ => Tier::Code,
        };
        Candidate {
            price: edit.hunks.iter().filter_map(|hunk| prices.get(hunk)).sum(),
            tier: tier as usize,
            is_minor: tier >= Tier::WithoutHunks,
            is_inert: never_ran || (is_document(path) && !is_read),
            never_ran,
            is_stuck: edit.is_stuck,
            links,
        }
    };
    edits.all.iter().enumerate().zip(links::find(edits)).map(candidate).collect()
}

/// What changed the time is the likeliest to have changed the memory too. The profiles say nothing of that.
pub(super) fn prefer(candidates: &mut [Candidate], found: &Found) {
    candidates.iter_mut().for_each(|it| it.price = 0.0);
    for cause in found.causes.iter().filter(|cause| cause.taken.estimate > 0.0) {
        cause.holders.iter().for_each(|&at| candidates[at].price = cause.taken.estimate);
    }
}
