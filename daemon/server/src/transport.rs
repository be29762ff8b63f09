//! JSON-RPC over a pair of streams, in front of tower-lsp's service.
//!
//! tower-lsp's own loop ends at the first message that is not JSON, hangs when a handler panics, runs
//! notifications out of order and outlives `exit`. A daemon may do none of those.

use std::io::{self, BufRead, Read, Write};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use futures::future::{BoxFuture, poll_fn};
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use crate::context::Failure;
use crate::protocol::{ComparisonsParams, Method, VersionParams};

/// Far above any source file, and low enough to refuse a length that is nonsense.
const MAX_MESSAGE_BYTES: u64 = 1 << 30;

/// Serves until `exit`, or until the client closes `input`.
pub async fn serve<S: LanguageServer>(
    mut service: LspService<S>,
    socket: ClientSocket,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> ExitCode {
    let mut incoming = spawn_reader(input);
    let (outgoing, written) = Outgoing::spawn(output);
    let (mut requests, mut responses) = socket.split();
    let to_client = outgoing.clone();
    tokio::spawn(async move {
        while let Some(request) = requests.next().await {
            to_client.send(&request);
        }
    });

    let mut code = ExitCode::FAILURE;
    while let Some(message) = incoming.recv().await {
        match message {
            Incoming::Malformed(response) => outgoing.send(&response),
            Incoming::Response(response) => _ = responses.send(response).await,
            Incoming::Request(request) if request.method() == "exit" => break,
            Incoming::Request(request) => {
                if request.method() == "shutdown" {
                    code = ExitCode::SUCCESS;
                }
                if poll_fn(|context| service.poll_ready(context)).await.is_err() {
                    break;
                }
                dispatch(&mut service, request, &outgoing).await;
            }
        }
    }
    outgoing.finish();
    _ = tokio::time::timeout(std::time::Duration::from_secs(1), written).await;
    code
}

/// Runs a handler up to its first wait before the next message is read, so whatever a handler does at once
/// happens in the order of the messages.
async fn dispatch<S: LanguageServer>(service: &mut LspService<S>, request: Request, outgoing: &Outgoing) {
    let (id, initializing) = (request.id().cloned(), request.method() == "initialize");
    let (handler, outgoing) = (service.call(request), outgoing.clone());
    let mut answer: BoxFuture<'static, ()> = Box::pin(async move {
        let response = match AssertUnwindSafe(handler).catch_unwind().await {
            // tower-lsp leaves an unknown `$/` request unanswered, which LSP allows only for a notification.
            Ok(response) => {
                response.ok().flatten().or_else(|| Some(Response::from_error(id?, Error::method_not_found())))
            }
            Err(panic) => {
                let failure = Failure::from(flameline_engine::Error::of_panic(&*panic));
                id.map(|id| Response::from_error(id, failure.into()))
            }
        };
        if let Some(response) = response {
            outgoing.send(&response);
        }
    });
    if initializing {
        answer.await;
    } else if futures::poll!(&mut answer).is_pending() {
        tokio::spawn(answer);
    }
}

enum Incoming {
    Request(Request),
    Response(Response),
    /// With the error that answers it.
    Malformed(Response),
}

impl Incoming {
    fn parse(body: &[u8]) -> Self {
        let mut message: Value = match serde_json::from_slice(body) {
            Ok(message) => message,
            Err(cause) => return Self::malformed(Id::Null, Error::parse_error(), cause),
        };
        if let Some(fields) = message.as_object_mut() {
            // Clients differ in how they spell "no params", and tower-lsp takes only one spelling.
            match fields.get("method").and_then(Value::as_str) {
                Some("shutdown") => _ = fields.remove("params"),
                Some(VersionParams::NAME | ComparisonsParams::NAME) => {
                    _ = fields.insert("params".into(), json!({}))
                }
                _ => fields.retain(|key, value| key != "params" || !value.is_null()),
            }
        }
        let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
        let parsed = if message.get("result").or(message.get("error")).is_some() {
            serde_json::from_value(message).map(Self::Response)
        } else if message["method"].is_string() {
            serde_json::from_value(message).map(Self::Request)
        } else {
            return Self::malformed(id, Error::invalid_request(), "it names no method");
        };
        parsed.unwrap_or_else(|cause| Self::malformed(id, Error::invalid_request(), cause))
    }

    fn malformed(id: Id, error: Error, cause: impl std::fmt::Display) -> Self {
        let message = format!("{}: {cause}", error.message).into();
        Self::Malformed(Response::from_error(id, Error { message, ..error }))
    }
}

fn spawn_reader(input: impl Read + Send + 'static) -> mpsc::Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel(64);
    std::thread::spawn(move || {
        let mut input = io::BufReader::new(input);
        while let Ok(Some(message)) = read_message(&mut input) {
            if sender.blocking_send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

/// `None` at the end of the input.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    const LENGTH: &str = "content-length:";
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            break;
        }
        // What precedes the header on its line is the rest of a message whose length was wrong.
        if let Some((_, value)) = line.rsplit_once(LENGTH) {
            length = value.trim().parse::<u64>().ok().filter(|&length| length <= MAX_MESSAGE_BYTES);
        }
    }
    let Some(length) = length else {
        return Ok(Some(Incoming::malformed(Id::Null, Error::parse_error(), "no valid Content-Length")));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(Incoming::parse(&body)))
}

/// The queue of message bodies to write, in which `None` is the end.
#[derive(Clone)]
struct Outgoing(std::sync::mpsc::Sender<Option<String>>);

impl Outgoing {
    /// Also returns what resolves once the queue has been written to its end.
    fn spawn(mut output: impl Write + Send + 'static) -> (Self, tokio::task::JoinHandle<io::Result<()>>) {
        let (sender, bodies) = std::sync::mpsc::channel::<Option<String>>();
        let written = tokio::task::spawn_blocking(move || {
            while let Ok(Some(body)) = bodies.recv() {
                output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
                output.flush()?;
            }
            Ok(())
        });
        (Self(sender), written)
    }

    fn send(&self, message: &impl Serialize) {
        let body = serde_json::to_string(message).expect("a JSON-RPC message is JSON");
        _ = self.0.send(Some(body));
    }

    fn finish(&self) {
        _ = self.0.send(None);
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::{InitializeParams, InitializeResult};

    use super::*;

    struct Panicking;

    #[tower_lsp::async_trait]
    impl LanguageServer for Panicking {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    impl Panicking {
        async fn fail(&self) -> Result<()> {
            panic!("on purpose")
        }
    }

    #[tokio::test]
    async fn a_panic_in_a_handler_fails_that_request_alone() {
        let messages = [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "fail"}),
            json!({"jsonrpc": "2.0", "id": 3, "method": "shutdown", "params": null}),
        ];
        let input =
            messages.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.to_string().len())).concat();
        let (service, socket) =
            LspService::build(|_| Panicking).custom_method("fail", Panicking::fail).finish();
        let (answers, output) = io::pipe().unwrap();

        assert_eq!(serve(service, socket, io::Cursor::new(input), output).await, ExitCode::SUCCESS);
        let answers = io::read_to_string(answers).unwrap();
        assert!(answers.contains(r#"on purpose"},"id":2}"#), "{answers}");
        assert!(answers.ends_with(r#""result":null,"id":3}"#), "{answers}");
    }
}
