//! Finds the nearest small number in a list, in logarithmic time.

/// The list, then the lesser of each pair in it, and so on up to one number.
pub struct Minima {
    levels: Vec<Vec<u32>>,
}

impl Minima {
    /// The list must start and end with 0, so that a search below a positive limit always ends.
    pub fn new(list: Vec<u32>) -> Self {
        let halve = |level: &Vec<u32>| {
            (level.len() > 1).then(|| level.chunks(2).map(|pair| pair[0].min(pair[pair.len() - 1])).collect())
        };
        Self { levels: std::iter::successors(Some(list), halve).collect() }
    }

    pub fn get(&self, index: usize) -> u32 {
        self.levels[0][index]
    }

    /// The first index from `at` on whose number is below `limit`.
    pub fn next_below(&self, mut at: usize, limit: u32) -> usize {
        let mut level = 0;
        loop {
            (level, at) = match self.levels[level][at] < limit {
                true if level == 0 => return at,
                true => (level - 1, 2 * at),
                false if at.is_multiple_of(2) => (level, at + 1),
                false => (level + 1, at / 2 + 1),
            };
        }
    }

    /// The last index up to `at` whose number is below `limit`.
    pub fn previous_below(&self, mut at: usize, limit: u32) -> usize {
        let mut level = 0;
        loop {
            (level, at) = match self.levels[level][at] < limit {
                true if level == 0 => return at,
                true => (level - 1, 2 * at + 1),
                false if at.is_multiple_of(2) => (level + 1, at / 2 - 1),
                false => (level, at - 1),
            };
        }
    }
}
