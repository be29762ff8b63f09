//! Interning stacks by how their text starts.
//!
//! Most of a stack is the start of an earlier one, wherever in the file that was. A stack's text is hashed in
//! blocks, and only the frames after its longest known prefix are parsed. Stacks are handled many at a time,
//! step by step, so that the processor waits for their cache misses together.
//!
//! A reader [adds](Batch::add) texts that have the outermost frame first, has them
//! [recognised](Prefixes::recognise), [pushes](Batch::push) each one's frames from where it is
//! [known](Batch::known), and has the batch [interned](Prefixes::intern).

use std::hint::black_box;
use std::ops::Range;

use flameline_model::{Builder, FrameId, StackId};

use crate::memo::{Fingerprint, Memo};

/// By the first blocks of a text, the stack of the frames that end within them.
#[derive(Default)]
pub(crate) struct Prefixes(Memo<StackId>);

/// Some stacks, whose texts are recognised by their first `BLOCK` bytes, by twice as many, and so on.
#[derive(Default)]
pub(crate) struct Batch<const BLOCK: usize> {
    texts: Vec<Text>,
    /// For each whole block of each text, the fingerprint of the text up to the block's end.
    prefixes: Vec<Fingerprint>,
    steps: Vec<Step>,
}

struct Text {
    prefixes: Range<usize>,
    /// How many of its blocks an earlier text starts with too.
    known: usize,
    /// How many of the batch's steps are its own.
    steps: usize,
}

/// A frame that ends after the known blocks of its text.
struct Step {
    frame: FrameId,
    /// The block that it ends in.
    block: u32,
}

impl<const BLOCK: usize> Batch<BLOCK> {
    pub fn clear(&mut self) {
        self.texts.clear();
        self.prefixes.clear();
        self.steps.clear();
    }

    #[inline]
    pub fn add(&mut self, text: &[u8]) {
        self.add_blocks(text.as_chunks().0.iter());
    }

    /// For a text that has the outermost frame last. All its offsets then count from its end.
    #[inline]
    pub fn add_backwards(&mut self, text: &[u8]) {
        self.add_blocks(text.as_rchunks().1.iter().rev());
    }

    #[inline]
    fn add_blocks<'a>(&mut self, blocks: impl Iterator<Item = &'a [u8; BLOCK]>) {
        let (first, mut prefix) = (self.prefixes.len(), Fingerprint::default());
        self.prefixes.extend(blocks.map(|block| {
            prefix = prefix.then(block);
            prefix
        }));
        let previous = self.texts.last().map_or(&[][..], |text| &self.prefixes[text.prefixes.clone()]);
        let known = previous.iter().zip(&self.prefixes[first..]).take_while(|(a, b)| a == b).count();
        self.texts.push(Text { prefixes: first..self.prefixes.len(), known, steps: 0 });
    }

    /// How many bytes of text number `index` are known. The frames that do not end before that are due.
    #[inline]
    pub fn known(&self, index: usize) -> usize {
        self.texts[index].known * BLOCK
    }

    /// Gives the next frame of text number `index`. `end` is the first byte after it, such as its separator.
    #[inline]
    pub fn push(&mut self, index: usize, end: usize, frame: FrameId) {
        self.texts[index].steps += 1;
        self.steps.push(Step { frame, block: (end / BLOCK) as u32 });
    }

    /// How many frames have been pushed.
    pub fn frames(&self) -> usize {
        self.steps.len()
    }

    /// Gives up the texts from number `count` on.
    pub fn truncate(&mut self, count: usize) {
        self.texts.truncate(count);
    }

    /// Each text's prefixes, how many of them are known, and its steps.
    fn parts(&self) -> impl Iterator<Item = (&[Fingerprint], usize, &[Step])> {
        self.texts.iter().scan(&self.steps[..], |steps, text| {
            Some((&self.prefixes[text.prefixes.clone()], text.known, steps.split_off(..text.steps)?))
        })
    }
}

impl Prefixes {
    pub fn recognise<const BLOCK: usize>(&mut self, batch: &mut Batch<BLOCK>) {
        /// Few stacks have more new blocks than this.
        const LIKELY: usize = 3;
        self.0.make_room(batch.prefixes.len());
        let unknown = |text: &Text| &batch.prefixes[text.prefixes.start + text.known..text.prefixes.end];
        self.0.prefetch(batch.texts.iter().flat_map(|text| unknown(text).iter().rev().take(LIKELY).copied()));
        for text in &mut batch.texts {
            let longest = unknown(text).iter().rposition(|&prefix| self.0.get(prefix).is_some());
            text.known += longest.map_or(0, |longest| longest + 1);
        }
    }

    /// Each text's stack.
    pub fn intern<const BLOCK: usize>(
        &mut self,
        batch: &Batch<BLOCK>,
        builder: &mut Builder,
    ) -> Vec<StackId> {
        self.prefetch(batch, builder);
        let intern = |(prefixes, known, steps): (&[Fingerprint], usize, &[Step])| {
            let mut stack = self.stack_of(&prefixes[..known]).expect("an earlier text had this prefix");
            let mut passed = known;
            for &Step { frame, block } in steps {
                prefixes[passed..block as usize].iter().for_each(|&prefix| self.0.insert(prefix, stack));
                (stack, passed) = (builder.stack(stack, frame), block as usize);
            }
            stack
        };
        batch.parts().map(intern).collect()
    }

    /// Follows all the texts through the stacks that exist, a frame of each at a time. That changes nothing
    /// but what is in the cache.
    fn prefetch<const BLOCK: usize>(&self, batch: &Batch<BLOCK>, builder: &Builder) {
        let start =
            |(prefixes, known, steps): (&[_], usize, _)| Some((self.stack_of(&prefixes[..known])?, steps));
        let mut walks: Vec<(StackId, &[Step])> = batch.parts().filter_map(start).collect();
        while !black_box(&walks).is_empty() {
            black_box(
                walks
                    .iter()
                    .filter_map(|(stack, _)| builder.stacks().get(stack.index() + 1))
                    .fold(0, |sum, row| sum ^ row.frame.0),
            );
            walks.retain_mut(|(stack, steps)| {
                let next = steps.split_off_first().and_then(|step| builder.find_stack(*stack, step.frame));
                next.map(|next| *stack = next).is_some()
            });
        }
    }

    #[inline]
    fn stack_of(&self, prefixes: &[Fingerprint]) -> Option<StackId> {
        prefixes.last().map_or(Some(StackId::EMPTY), |&prefix| self.0.get(prefix))
    }
}
