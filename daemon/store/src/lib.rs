//! What Flameline keeps on disk: recordings, snapshots, pins and the user's state folder, and the commits in git.
//!
//! Every format here that a release wrote opens in every later release. The crate knows how each is laid out, and
//! reads no profile. All files are written through [`atomic`].

pub mod atomic;
pub mod git;
mod hash;
pub mod pin;
pub mod recording;
pub mod snapshot;
pub mod user_state;

pub use hash::{fingerprint, sha256};
