//! Why a request or a load failed, in a sentence for the user.

use std::any::Any;

use tower_lsp::jsonrpc::{self, ErrorCode};

/// LSP's `RequestFailed`: the request was well formed, and could not be done.
const REQUEST_FAILED: i64 = -32803;

pub type Fallible<T> = Result<T, Failure>;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure(pub String);

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub fn of_panic(panic: Box<dyn Any + Send>) -> Self {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Self(format!("a bug in Flameline: {}", cause.unwrap_or("no cause was given")))
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Failure> for jsonrpc::Error {
    fn from(failure: Failure) -> Self {
        Self { code: ErrorCode::ServerError(REQUEST_FAILED), message: failure.0.into(), data: None }
    }
}

/// Starts `work` off the async runtime. A panic in it is a failure like any other.
pub fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Fallible<T> + Send + 'static,
) -> impl Future<Output = Fallible<T>> {
    let task = tokio::task::spawn_blocking(work);
    async {
        task.await
            .unwrap_or_else(|error| Err(error.try_into_panic().map_or_else(Failure::from, Failure::of_panic)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_own_work_alone() {
        let failed: Fallible<()> = blocking(|| panic!("index {} is out of range", 7)).await;
        assert_eq!(failed, Err(Failure::new("a bug in Flameline: index 7 is out of range")));
        assert_eq!(blocking(|| Ok(1)).await, Ok(1));
    }
}
