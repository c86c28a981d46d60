//! Lets in only so many connections at once. The next is told so, and is not kept waiting.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::serve::Listener;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const CONNECTION_LIMIT: usize = 512;
/// Closing before a request is read would reset the connection, and the answer would be lost with it.
const LINGER: Duration = Duration::from_millis(500);

pub(crate) struct LimitedListener {
    listener: TcpListener,
    places: Arc<Semaphore>,
}

impl LimitedListener {
    pub(crate) fn new(listener: TcpListener) -> Self {
        #[cfg(unix)]
        {
            use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
            // macOS starts a program with room for 256 open files. Failing that, fewer connections get in.
            let (limit, needed) = (getrlimit(Resource::Nofile), 2 * CONNECTION_LIMIT as u64);
            if limit.current.is_some_and(|current| current < needed) {
                let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
            }
        }
        Self { listener, places: Arc::new(Semaphore::new(CONNECTION_LIMIT)) }
    }
}

impl Listener for LimitedListener {
    type Io = Guest;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Guest, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            // Without this, a small frame waits for the last one's acknowledgement.
            let _ = stream.set_nodelay(true);
            match Arc::clone(&self.places).try_acquire_owned() {
                Ok(place) => return (Guest { stream, _place: place }, address),
                Err(_) => _ = tokio::spawn(tokio::time::timeout(LINGER, turn_away(stream))),
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

async fn turn_away(mut stream: TcpStream) -> io::Result<u64> {
    let body = json!({"error": format!("The hub has {CONNECTION_LIMIT} connections open, which is its limit. Close some.")}).to_string();
    let head = "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nconnection: close";
    // A client takes no answer to a request that it has yet to send.
    stream.readable().await?;
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}

/// A connection, which holds its place until it closes.
pub(crate) struct Guest {
    stream: TcpStream,
    _place: OwnedSemaphorePermit,
}

impl AsyncRead for Guest {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Guest {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
