//! The bytes that one run allocated, by stack, whatever sampled them.

use flameline_formats::write::{Samples, pprof};
use flameline_model::{ALLOCATED, Builder, Column, Counts, Frame, Identity, Profile, StackId, Thread, Unit};
use flameline_store::recording::Times;

use crate::collector;
use crate::error::Error;
use crate::side::Side;

/// What stands for a run that ended before its first sample, with the bytes by which that comes on average.
const UNSAMPLED: (&str, f64) = ("(too little to sample)", 4096.0);

#[derive(Default)]
pub(crate) struct Allocations {
    pub times: Times,
    builder: Builder,
    stacks: Vec<StackId>,
    bytes: Vec<f64>,
    /// How many samples each of those sums rests on, which tells its noise.
    samples: Vec<f64>,
}

/// One frame of a stack.
pub(crate) struct Call<'a> {
    pub function: Identity<'a>,
    /// The executing line, from 1.
    pub line: Option<u32>,
}

impl Allocations {
    /// The stack of a call from the `parent`, which starts as [`StackId::EMPTY`].
    pub fn call(&mut self, parent: StackId, Call { function, line }: Call) -> StackId {
        let function = self.builder.function(function);
        let frame = self.builder.frame(Frame { function, line, file: None, inline_depth: 0 });
        self.builder.stack(parent, frame)
    }

    pub fn add(&mut self, stack: StackId, bytes: f64, samples: f64) {
        self.samples.push(samples);
        self.stacks.push(stack);
        self.bytes.push(bytes);
    }

    /// Adds the weights of a profile's value type, which are bytes. `samples` tells how many a row stands for, from
    /// its index and its bytes.
    pub fn add_profile(&mut self, profile: &Profile, value_type: &str, samples: impl Fn(usize, f64) -> f64) {
        let mut stacks = vec![StackId::EMPTY];
        for stack in &profile.stacks[1..] {
            let frame = profile.frames[stack.frame.index()];
            let identity = profile.identity(frame.function);
            let file = identity.file.or(frame.file.map(|file| profile.strings.get(file)));
            stacks.push(self.call(
                stacks[stack.parent.index()],
                Call { function: Identity { file, ..identity }, line: frame.line },
            ));
        }
        for (thread, column) in profile.threads.iter().filter_map(|it| Some((it, it.column(value_type)?))) {
            for (row, (stack, &bytes)) in thread.stacks.iter().zip(&column.weights).enumerate() {
                self.add(stacks[stack.index()], bytes, samples(row, bytes));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.iter().all(|&bytes| bytes == 0.0)
    }

    /// With the paths of the side's checkout changed to the repository's.
    pub fn into_pprof(mut self, side: &Side) -> Result<Vec<u8>, Error> {
        // A side with no stacks could not be compared, though the other may allocate any amount.
        if self.is_empty() {
            let stack =
                self.call(StackId::EMPTY, Call { function: Identity::named(UNSAMPLED.0), line: None });
            self.add(stack, UNSAMPLED.1, 1.0);
        }
        let column = Column {
            value_type: ALLOCATED.into(),
            unit: Unit::Bytes,
            weights: self.bytes,
            counts: Counts::Given(self.samples),
        };
        let thread = Thread { stacks: self.stacks, columns: vec![column], ..Thread::default() };
        let (profile, mut written) = (self.builder.finish("pprof", vec![thread]), Vec::new());
        let unwritten = |cause: &dyn std::fmt::Display| {
            Error::Profiler(format!("their profile cannot be written: {cause}"))
        };
        pprof(&Samples { profile: &profile, threads: &[0], value_type: ALLOCATED }, &mut written)
            .map_err(|it| unwritten(&it))?;
        let moved = collector::mover([&side.root, &side.sources.state.root]);
        flameline_formats::join_pprof(&[written], ALLOCATED, moved).map_err(|it| unwritten(&it))
    }
}
