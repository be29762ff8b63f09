//! What a server's profile holds, and what must be mended in it.

use flameline_formats::Options;
use flameline_model::{Progress, StackId, Unit};
use prost::Message;

use crate::error::Cause;

/// The function, with no file, that stands for the nodes that a server cut.
const CUT: &str = "other";

/// `period`, which is field 12, set to 0. Of two values of a field the last holds.
const NO_PERIOD: [u8; 2] = [12 << 3, 0];

/// A pprof message with one value type, `samples` in `count`, and no samples.
const EMPTY: &[u8] = b"\x0a\x04\x08\x01\x10\x02\x32\x00\x32\x07samples\x32\x05count";

pub(super) struct Answer {
    pprof: Vec<u8>,
    pub total: f64,
    /// The part of `total` whose stacks were cut.
    pub cut: f64,
    is_count: bool,
}

/// `querier.v1.SelectMergeStacktracesResponse`.
#[derive(Message)]
struct Response {
    #[prost(message, optional, tag = "5")]
    pprof: Option<PprofProfile>,
}

#[derive(Message)]
struct PprofProfile {
    #[prost(bytes = "vec", tag = "1")]
    profile: Vec<u8>,
}

/// `None` if the response is in another format.
pub(super) fn profile_in(response: Vec<u8>) -> Result<Option<Vec<u8>>, Cause> {
    let response = Response::decode(&response[..])
        .map_err(|_| "the answer is not Pyroscope's; check FLAMELINE_PYROSCOPE_URL")?;
    Ok(response.pprof.map(|pprof| pprof.profile))
}

impl Answer {
    pub fn of(pprof: Vec<u8>) -> Result<Self, Cause> {
        let pprof = if pprof.is_empty() { EMPTY.to_vec() } else { pprof };
        let options = Options { max_input: u64::MAX, ..Options::default() };
        let profile = flameline_formats::read(&pprof[..], &options, &Progress::default())?.current;
        let is_cut = |stack: StackId| {
            let leaf = (stack != StackId::EMPTY).then(|| profile.identity(profile.leaf_function(stack)));
            leaf.is_some_and(|leaf| leaf.name == CUT && leaf.file.is_none_or(str::is_empty))
        };
        let mut answer = Self { pprof, total: 0.0, cut: 0.0, is_count: false };
        for (thread, column) in profile.threads.iter().filter_map(|it| Some((it, it.columns.first()?))) {
            answer.is_count = column.unit == Unit::Count;
            for (&stack, weight) in thread.stacks.iter().zip(&column.weights) {
                answer.total += weight;
                answer.cut += if is_cut(stack) { *weight } else { 0.0 };
            }
        }
        Ok(answer)
    }

    /// A server does not store the sampling period, and writes a guess: a second for CPU profiles. So counts must
    /// stay counts.
    pub fn into_pprof(mut self) -> Vec<u8> {
        self.pprof.extend(NO_PERIOD.iter().filter(|_| self.is_count));
        self.pprof
    }
}
