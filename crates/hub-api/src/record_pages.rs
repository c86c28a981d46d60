//! Reads any number of records a page at a time, so that a reply with all of them never is in memory whole.

use std::future::ready;

use autopilot_hub_core::history::{self, RawRecord};
use autopilot_hub_core::{Error, Result, RoomNumber};
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use serde::Serialize;

use crate::hosts::{Api, RoomHost, Store};

const RECORDS_PER_PAGE: usize = 500;

/// `seqs` must be in order. A record that is deleted meanwhile is left out.
pub(crate) fn read<Hub: RoomHost>(
    hub: Api<Hub>,
    room: RoomNumber,
    seqs: Vec<u64>,
) -> impl Stream<Item = Result<Vec<RawRecord>>> + Send {
    stream::try_unfold((hub, seqs), move |(hub, mut seqs)| async move {
        let wanted: Vec<_> = seqs.iter().take(RECORDS_PER_PAGE).copied().collect();
        let Some(&last_wanted) = wanted.last() else { return Ok(None) };
        let page = hub.store().read(move |db| history::with_seqs(db, room, &wanted)).await?;
        let reached = page.last().map_or(last_wanted, |record| record.seq);
        seqs.drain(..seqs.partition_point(|seq| *seq <= reached));
        Ok(Some((page, (hub, seqs))))
    })
}

/// One JSON array of all the pages' items. A failure on the way cuts the body short.
pub(crate) fn json_array<Item: Serialize>(
    pages: impl Stream<Item = Result<Vec<Item>>> + Send + 'static,
) -> Response {
    let mut is_first = true;
    let items = pages.and_then(move |page| {
        let mut bytes = Vec::new();
        let written = page.iter().try_for_each(|item| {
            if !std::mem::take(&mut is_first) {
                bytes.push(b',');
            }
            serde_json::to_writer(&mut bytes, item)
        });
        ready(written.map(|()| bytes).map_err(|_| Error::Bug))
    });
    let bracket = |byte| stream::once(ready(Ok(vec![byte])));
    let body = Body::from_stream(bracket(b'[').chain(items).chain(bracket(b']')));
    ([(CONTENT_TYPE, "application/json")], body).into_response()
}
