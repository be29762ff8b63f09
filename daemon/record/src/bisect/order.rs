//! Which commit to measure next, where some cannot be measured.

/// So many commits are tried between broken ones, in case a few there work.
const INNER_TRIES: usize = 3;

/// An index between that of the last `fast` commit and that of the first `slow` one. `None` ends the search.
///
/// A breakage lasts until it is mended, so the commits between two broken ones are most likely broken too. The search
/// goes for the two ends of that stretch, which takes as many steps as any other bisection.
pub(super) fn next(fast: usize, slow: usize, skipped: &[usize]) -> Option<usize> {
    let broken = Vec::from_iter(skipped.iter().copied().filter(|at| (fast..slow).contains(at)));
    let mut marks = [&[fast, slow], &broken[..]].concat();
    marks.sort_unstable();
    let gaps =
        Vec::from_iter(marks.windows(2).map(|pair| (pair[0], pair[1])).filter(|(from, to)| to - from > 1));
    let middle_of_widest = |gaps: &mut dyn Iterator<Item = &(usize, usize)>| {
        gaps.max_by_key(|(from, to)| to - from).map(|(from, to)| (from + to) / 2)
    };
    let is_inner = |at: usize| {
        broken[..at].iter().any(|&it| it < broken[at]) && broken[..at].iter().any(|&it| it > broken[at])
    };
    let may_try_inner = (0..broken.len()).filter(|&at| is_inner(at)).count() < INNER_TRIES;
    middle_of_widest(&mut gaps.iter().filter(|&&(from, to)| from == fast || to == slow))
        .or_else(|| middle_of_widest(&mut gaps.iter().filter(|_| may_try_inner)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the last fast commit, the first slow one and the number of tries, among 0 to 60.
    fn search(culprit: usize, is_broken: impl Fn(usize) -> bool) -> (usize, usize, usize) {
        let (mut fast, mut slow, mut skipped, mut tries) = (0, 60, Vec::new(), 0);
        while let Some(at) = next(fast, slow, &skipped) {
            tries += 1;
            match at {
                _ if is_broken(at) => skipped.push(at),
                _ if at < culprit => fast = at,
                _ => slow = at,
            }
        }
        (fast, slow, tries)
    }

    #[test]
    fn a_long_breakage_is_crossed_in_few_tries() {
        for culprit in 1..=60 {
            let (fast, slow, tries) = search(culprit, |at| (10..52).contains(&at));
            let expected = if (10..=52).contains(&culprit) { (9, 52) } else { (culprit - 1, culprit) };
            // One try finds the breakage, five find each of its ends, and three lie within.
            assert!((fast, slow) == expected && tries <= 14, "{culprit}: {fast} to {slow} in {tries}");
        }
    }

    #[test]
    fn commits_that_are_broken_here_and_there_do_not_hide_the_culprit() {
        for culprit in (1..60).filter(|at| at % 5 > 1) {
            let (fast, slow, _) = search(culprit, |at| at % 5 == 0);
            assert_eq!((fast, slow), (culprit - 1, culprit));
        }
    }
}
