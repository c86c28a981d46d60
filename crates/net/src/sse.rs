//! Server-sent events, from a body that may be malformed or endless.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use autopilot_text::unicode::Decoder;
use futures::{Stream, StreamExt, future};
use sse_stream::{Sse, SseByteStream};

const EVENT_LIMIT: usize = 16 * 1024 * 1024;

/// They end where the body does, breaks, or holds an event past the limit.
pub(crate) fn events<Broken>(
    body: impl Stream<Item = Result<impl AsRef<[u8]>, Broken>>,
) -> impl Stream<Item = Sse> {
    let pending = Arc::new(AtomicUsize::new(0));
    let mut decoder = Decoder::default();
    let counted = Arc::clone(&pending);
    // Bad UTF-8 is replaced, since one bad byte would end the parser.
    let text = body.scan((), move |(), chunk| {
        let chunk =
            chunk.ok().filter(|chunk| counted.fetch_add(chunk.as_ref().len(), Relaxed) <= EVENT_LIMIT);
        future::ready(chunk.map(|chunk| {
            let mut text = String::new();
            decoder.decode(chunk.as_ref(), false, &mut text);
            Ok::<_, std::convert::Infallible>(Cursor::new(text))
        }))
    });
    SseByteStream::new(text).scan((), move |(), event| {
        pending.store(0, Relaxed);
        future::ready(event.ok())
    })
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use futures::{StreamExt, stream};

    #[test]
    fn an_endless_event_ends_the_stream_and_a_long_stream_does_not() {
        let read = |chunk: String, count| {
            let body = stream::repeat(Ok::<_, ()>(chunk.into_bytes())).take(count);
            block_on(super::events(body).count())
        };
        assert_eq!(read("data: ".repeat(100_000), usize::MAX), 0);
        assert_eq!(read(format!("data: {}\n\n", "x".repeat(1 << 20)), 20), 20);
    }
}
