//! Series of numbers in, effects with intervals out. The crate knows no stacks, runs or units.
//!
//! An [`Effect`] is an estimate with its [`Variance`]. Its usual interval is Student's, and holds if the number of
//! observations was fixed in advance. Its stopping interval holds if they were added until it was narrow enough. Its
//! sequential interval is wider still, and holds whatever made them stop.
//!
//! ```
//! use flameline_stats::Effect;
//!
//! let effect = Effect::mean(&[0.031, 0.027, 0.034, 0.029, 0.030]);
//! assert!(effect.estimate > effect.variance.stopping_margin());
//! ```

mod discovery;
mod effect;
mod variance;

pub use discovery::{Test, discoveries};
pub use effect::{Effect, mean, pooled_variance};
pub use variance::{ERROR_RATE, Variance};
