//! Streams whose items some work sends.

use futures::channel::mpsc::{self, Sender};
use futures::{FutureExt, Stream, StreamExt, stream};

/// The items that `work` sends. It runs only for as long as they are read.
pub fn while_read<T, Work: Future<Output = ()>>(
    work: impl FnOnce(Sender<T>) -> Work,
) -> impl Stream<Item = T> {
    let (sender, items) = mpsc::channel(0);
    stream::select(items.map(Some), work(sender).into_stream().map(|()| None)).filter_map(std::future::ready)
}
