use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use axum::body::Body;
use futures::stream::Fuse;
use futures::{Stream, StreamExt};
use worker::ByteStream;
use worker::send::SendWrapper;

type Chunks = Fuse<Pin<Box<ByteStream>>>;

/// A request's body, of which a router may read any part before the rest is drained.
#[derive(Clone)]
pub(super) struct SharedBody(SendWrapper<Rc<RefCell<Chunks>>>);

impl SharedBody {
    pub(super) fn new(stream: ByteStream) -> Self {
        Self(SendWrapper::new(Rc::new(RefCell::new(Box::pin(stream).fuse()))))
    }

    pub(super) fn into_body(self) -> Body {
        Body::from_stream(self)
    }

    pub(super) async fn drain(mut self) {
        while let Some(Ok(_)) = self.next().await {}
    }
}

impl Stream for SharedBody {
    type Item = Result<Vec<u8>, String>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.borrow_mut().poll_next_unpin(context).map_err(|error| error.to_string())
    }
}
