//! A WebSocket that carries text. Natively it takes the same proxy as a request to the same address would.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod opening;

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Context, Poll, ready};

use futures::{SinkExt, StreamExt};

#[cfg(target_arch = "wasm32")]
use browser::{Message, Stream, connect};
#[cfg(not(target_arch = "wasm32"))]
use native::{Message, Stream, connect};
pub use opening::OpenError;
use url::Url;

#[derive(Debug, thiserror::Error)]
#[error("the connection closed")]
pub struct Closed;

pub struct TextSocket {
    stream: Stream,
    /// What came while something was being sent.
    early: VecDeque<String>,
}

impl TextSocket {
    /// The scheme of `url` may be HTTP's or WebSocket's.
    pub async fn open(url: &Url) -> Result<Self, OpenError> {
        Ok(Self { stream: connect(url).await?, early: VecDeque::new() })
    }

    /// It goes on reading, or else two ends that both have much to send would wait for each other.
    pub async fn send(&mut self, text: String) -> Result<(), Closed> {
        self.stream.feed(Message::text(text)).await.map_err(|_| Closed)?;
        poll_fn(|context| {
            while self.stream.poll_flush_unpin(context).map_err(|_| Closed)?.is_pending() {
                let text = ready!(self.poll_text(context))?;
                self.early.push_back(text);
            }
            Poll::Ready(Ok(()))
        })
        .await
    }

    /// Nothing is lost if this is cancelled.
    pub async fn receive(&mut self) -> Result<String, Closed> {
        match self.early.pop_front() {
            Some(text) => Ok(text),
            None => poll_fn(|context| self.poll_text(context)).await,
        }
    }

    fn poll_text(&mut self, context: &mut Context<'_>) -> Poll<Result<String, Closed>> {
        loop {
            match ready!(self.stream.poll_next_unpin(context)) {
                Some(Ok(Message::Text(text))) => return Poll::Ready(Ok(text.to_string())),
                Some(Ok(Message::Close(_)) | Err(_)) | None => return Poll::Ready(Err(Closed)),
                Some(Ok(_)) => {}
            }
        }
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use futures::{SinkExt, StreamExt};
    use tokio::net::TcpListener;

    use super::{Message, TextSocket};

    #[tokio::test]
    async fn two_ends_that_both_send_more_than_the_system_buffers_get_through() {
        let large = || "x".repeat(15 << 20);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let far = tokio::spawn(async move {
            let mut socket =
                tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
            socket.send(Message::text(large())).await.unwrap();
            socket.next().await.unwrap().unwrap().len()
        });
        let mut near = TextSocket::open(&url).await.unwrap();
        near.send(large()).await.unwrap();
        assert_eq!([near.receive().await.unwrap().len(), far.await.unwrap()], [15 << 20; 2]);
    }
}
