//! Reads a recording in pieces, beside the interface.

use std::time::Duration;

use autopilot_backends::recording::Reader;
use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::{RecordingSource, ReplayEvent, Reply};
use autopilot_protocol::recording::Masking;
use futures::{Stream, StreamExt, stream};
use reqwest::Method;

use super::context::RequestContext;
use crate::runtime::sleep;

/// Small enough that a browser, which has one thread, still draws between pieces.
const PIECE: usize = 256 * 1024;
const CONNECTION_LOST: &str = "the connection to the hub was lost. Open it again";

impl RequestContext {
    pub(super) async fn replay(&mut self, number: u64, source: RecordingSource, masking: Masking) {
        let reader = Reader::new(masking);
        let outcome = match source {
            RecordingSource::Bytes(bytes) => {
                self.read_pieces(number, reader, bytes.len() as u64, stream::iter([Ok(bytes)])).await
            }
            RecordingSource::Transcript { program, id } => match self
                .hub
                .send(self.hub.request(Method::GET, &["local", "terminals", &program, "transcripts", &id]))
                .await
            {
                Ok(response) => {
                    let length = response.content_length().unwrap_or(0);
                    let lost = |_| ApiError::new(ErrorKind::Unreachable, CONNECTION_LOST);
                    self.read_pieces(
                        number,
                        reader,
                        length,
                        response.bytes_stream().map(|piece| piece.map_err(lost)),
                    )
                    .await
                }
                Err(error) => Err(error.into()),
            },
            #[cfg(not(target_arch = "wasm32"))]
            RecordingSource::File(path) => self.read_file(number, reader, &path).await,
            #[cfg(target_arch = "wasm32")]
            RecordingSource::File(_) => {
                Err(unreadable("a page cannot open files by their path. Drop it here instead"))
            }
        };
        if let Err(error) = outcome {
            self.reply(Reply::Replay(number, ReplayEvent::Failed(error))).await;
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    async fn read_file(&mut self, number: u64, reader: Reader, path: &std::path::Path) -> ApiResult<()> {
        let file = tokio::fs::File::open(path).await.map_err(unreadable)?;
        let length = file.metadata().await.map_err(unreadable)?.len();
        let pieces = tokio_util::io::ReaderStream::with_capacity(file, PIECE);
        self.read_pieces(number, reader, length, pieces.map(|piece| piece.map_err(unreadable))).await
    }

    async fn read_pieces(
        &mut self,
        number: u64,
        mut reader: Reader,
        length: u64,
        pieces: impl Stream<Item = ApiResult<impl AsRef<[u8]>>>,
    ) -> ApiResult<()> {
        let mut pieces = std::pin::pin!(pieces);
        let mut read = 0;
        while let Some(bytes) = pieces.next().await {
            for piece in bytes?.as_ref().chunks(PIECE) {
                read += piece.len();
                let recording = reader.feed(piece).map_err(malformed)?;
                let fraction = read as f32 / length.max(1) as f32;
                self.reply(Reply::Replay(number, ReplayEvent::Piece(recording, fraction.min(1.0)))).await;
                if cfg!(target_arch = "wasm32") {
                    sleep(Duration::ZERO).await;
                }
            }
        }
        self.reply(Reply::Replay(number, ReplayEvent::End(reader.finish().map_err(malformed)?))).await;
        Ok(())
    }
}

fn unreadable(cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorKind::InvalidInput, cause.to_string())
}

fn malformed(cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorKind::Malformed, cause.to_string())
}
