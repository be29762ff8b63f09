//! Places a comparison in the source.
//!
//! The [`Answer`] is the comparison together with its priced hunks and lines. [`Hints`] puts that beside the code, and
//! carries it through edits. Both hold values, which `render` spells.
//!
//! What is ambiguous stays unplaced, since a wrong hint is worse than none.

mod answer;
mod checkout;
pub mod hints;
mod hunks;
mod placed;
mod provenance;

pub use answer::{Answer, Explained};
pub use checkout::Checkout;
pub use hints::Hints;
pub use hunks::{Blame, Defined, InFile, NoDiff, Suspect, Versions, compare};
pub use provenance::Provenance;
