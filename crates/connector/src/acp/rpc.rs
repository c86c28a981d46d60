//! JSON-RPC 2.0 over an agent's standard input and output, one message a line.
//!
//! The decoder has to see every message of both directions, in order and as it was written. So this layer
//! only gives requests their ids and pairs them with their responses.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use autopilot_agents::acp::Change;
use autopilot_agents::schema::{self, Message, RpcError};
use autopilot_text::json_lines::SurrogateMender;
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use uuid::Uuid;

/// The most bytes in one message from the agent.
pub(super) const LINE_LIMIT: usize = 64 * 1024 * 1024;

pub(super) type Response = Result<Value, RpcError>;

/// The traffic, in the order in which it happened. A response is here before its request's future is ready.
#[derive(Debug, PartialEq)]
pub(super) enum Event {
    Sent(Value),
    Received(Value),
    Closed(CloseReason),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CloseReason {
    PipeClosed,
    LineTooLong,
}

/// By request id.
type PendingRequests = HashMap<String, oneshot::Sender<Response>>;

#[derive(Clone)]
pub(super) struct Connection {
    lines: UnboundedSender<String>,
    events: UnboundedSender<Event>,
    pending: Arc<Mutex<PendingRequests>>,
}

impl Connection {
    /// Gives the connection, its events, and the future that does its I/O for as long as it is polled.
    pub(super) fn new(
        input: impl AsyncWrite + Unpin,
        output: impl AsyncRead + Unpin,
    ) -> (Self, UnboundedReceiver<Event>, impl Future<Output = Infallible>) {
        let (lines, outgoing) = mpsc::unbounded_channel();
        let (events, receiver) = mpsc::unbounded_channel();
        let connection = Self { lines, events, pending: Arc::default() };
        let shared = connection.clone();
        let transport = async move {
            let reason = tokio::select! {
                biased;
                reason = shared.read_lines(output) => reason,
                reason = write_lines(input, outgoing) => reason,
            };
            shared.emit(Event::Closed(reason));
            std::future::pending().await
        };
        (connection, receiver, transport)
    }

    /// Sends a request at once. If the connection closes first, the future never ends: [`Event::Closed`] tells.
    pub(super) fn request(&self, method: &str, params: &Value) -> impl Future<Output = Response> + use<> {
        let (sender, response) = oneshot::channel();
        let id = Uuid::new_v4().to_string();
        self.pending().insert(id.clone(), sender);
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        async {
            match response.await {
                Ok(response) => response,
                Err(_) => std::future::pending().await,
            }
        }
    }

    pub(super) fn change(
        &self,
        session_id: &str,
        mut change: Change,
    ) -> impl Future<Output = Response> + use<> {
        change.params["sessionId"] = session_id.into();
        self.request(change.method, &change.params)
    }

    pub(super) fn notify(&self, method: &str, params: &Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub(super) fn respond(&self, id: &Value, result: &Value) {
        self.send(json!({"jsonrpc": "2.0", "id": id, "result": result}));
    }

    pub(super) fn respond_unknown_method(&self, id: &Value) {
        let error = json!({"code": RpcError::METHOD_NOT_FOUND, "message": "Method not found"});
        self.send(json!({"jsonrpc": "2.0", "id": id, "error": error}));
    }

    fn send(&self, message: Value) {
        let line = format!("{message}\n");
        self.emit(Event::Sent(message));
        // This fails only after the transport has ended, which `Event::Closed` reports.
        let _ = self.lines.send(line);
    }

    fn emit(&self, event: Event) {
        // Nobody listens once the conversation is over.
        let _ = self.events.send(event);
    }

    fn pending(&self) -> MutexGuard<'_, PendingRequests> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn read_lines(&self, output: impl AsyncRead + Unpin) -> CloseReason {
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".to_vec(), Vec::new(), LINE_LIMIT);
        let mut lines = FramedRead::new(output, codec);
        let mut mender = SurrogateMender::default();
        loop {
            match lines.next().await {
                Some(Ok(line)) => self.on_line(&String::from_utf8_lossy(&line), &mut mender),
                Some(Err(AnyDelimiterCodecError::MaxChunkLengthExceeded)) => return CloseReason::LineTooLong,
                Some(Err(AnyDelimiterCodecError::Io(_))) | None => return CloseReason::PipeClosed,
            }
        }
    }

    fn on_line(&self, line: &str, mender: &mut SurrogateMender) {
        let parsed = serde_json::from_str(line).or_else(|_| serde_json::from_str(&mender.mend(line)));
        // Some agents print a banner before they speak JSON.
        let Ok(message @ Value::Object(_)) = parsed else { return };
        let answered = match Message::parse(&message) {
            Message::Response { id, outcome } => {
                let requester = id.as_str().and_then(|id| self.pending().remove(id));
                requester.map(|requester| (requester, outcome.cloned().map_err(schema::read)))
            }
            Message::Request { .. } => None,
        };
        self.emit(Event::Received(message));
        if let Some((requester, response)) = answered {
            // The requester may have left the response to the decoder.
            let _ = requester.send(response);
        }
    }
}

async fn write_lines(
    mut input: impl AsyncWrite + Unpin,
    mut lines: UnboundedReceiver<String>,
) -> CloseReason {
    while let Some(line) = lines.recv().await {
        if input.write_all(line.as_bytes()).await.is_err() || input.flush().await.is_err() {
            break;
        }
    }
    CloseReason::PipeClosed
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use serde_json::{Value, json};
    use tokio::io::AsyncWriteExt;

    use super::{CloseReason, Connection, Event};

    #[test]
    fn a_byte_that_is_not_utf_8_and_half_an_emoji_end_nothing() {
        let output = b"caf\xe9\n{\"text\":\"caf\xe9\"}\n{\"text\":\"a\\ud83c\"}\r\n{\"text\":\"\\udf89b\"}\n";
        let (_agent, mut events, transport) = Connection::new(tokio::io::sink(), &output[..]);
        assert!(transport.now_or_never().is_none());
        for text in ["caf\u{fffd}", "a", "🎉b"] {
            assert_eq!(events.try_recv(), Ok(Event::Received(json!({"text": text}))));
        }
    }

    #[test]
    fn responses_find_their_requests_among_banners_and_the_agents_own_ids() {
        let (mut stdout, output) = tokio::io::duplex(4096);
        let (agent, mut events, transport) = Connection::new(tokio::io::sink(), output);
        let first = agent.request("one", &Value::Null);
        let second = agent.request("two", &Value::Null);
        let [first_id, second_id] = [(); 2].map(|()| match events.try_recv() {
            Ok(Event::Sent(request)) => request["id"].clone(),
            other => panic!("expected a request, got {other:?}"),
        });
        let messages = [
            json!({"id": first_id, "method": "ask"}),
            json!({"id": second_id, "error": {"code": -32000}}),
            json!({"id": 7, "result": "unasked"}),
            json!({"id": first_id, "result": "first"}),
        ];
        let lines = format!("Starting the agent\n{}\n", messages.each_ref().map(Value::to_string).join("\n"));
        stdout.write_all(lines.as_bytes()).now_or_never().unwrap().unwrap();
        drop(stdout);
        assert!(transport.now_or_never().is_none());

        assert_eq!(first.now_or_never().unwrap().unwrap(), json!("first"));
        assert_eq!(second.now_or_never().unwrap().unwrap_err().code, Some(-32000));
        for message in messages {
            assert_eq!(events.try_recv(), Ok(Event::Received(message)));
        }
        assert_eq!(events.try_recv(), Ok(Event::Closed(CloseReason::PipeClosed)));
    }
}
