//! Reads a recording in pieces, beside the interface.

use std::time::Duration;

use autopilot_backends::recording::Reader;
use autopilot_protocol::client::{RecordingSource, ReplayNews, Reply};
use futures::{Stream, StreamExt, stream};
use reqwest::Method;

use super::RequestContext;
use crate::runtime::sleep;

/// Small enough that a browser, which has one thread, still draws between pieces.
const PIECE: usize = 256 * 1024;

impl RequestContext {
    pub(super) async fn replay(&mut self, number: u64, source: RecordingSource) {
        let outcome = match source {
            RecordingSource::Bytes(bytes) => {
                self.read_pieces(number, bytes.len() as u64, stream::iter([Ok(bytes)])).await
            }
            RecordingSource::Transcript(id) => match self
                .hub
                .send(self.hub.request(Method::GET, &["local", "claude", "transcripts", &id]))
                .await
            {
                Ok(response) => {
                    let length = response.content_length().unwrap_or(0);
                    let lost = |_| "the connection to the hub was lost. Open it again".to_owned();
                    self.read_pieces(number, length, response.bytes_stream().map(|piece| piece.map_err(lost)))
                        .await
                }
                Err(error) => Err(error.to_string()),
            },
            #[cfg(not(target_arch = "wasm32"))]
            RecordingSource::File(path) => self.read_file(number, &path).await,
            #[cfg(target_arch = "wasm32")]
            RecordingSource::File(_) => {
                Err("a page cannot open files by their path. Drop it here instead".to_owned())
            }
        };
        if let Err(cause) = outcome {
            self.reply(Reply::Replay(number, ReplayNews::Failed(cause))).await;
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    async fn read_file(&mut self, number: u64, path: &std::path::Path) -> Result<(), String> {
        let file = tokio::fs::File::open(path).await.map_err(|error| error.to_string())?;
        let length = file.metadata().await.map_err(|error| error.to_string())?.len();
        let pieces = tokio_util::io::ReaderStream::with_capacity(file, PIECE);
        self.read_pieces(number, length, pieces.map(|piece| piece.map_err(|error| error.to_string()))).await
    }

    async fn read_pieces(
        &mut self,
        number: u64,
        length: u64,
        pieces: impl Stream<Item = Result<impl AsRef<[u8]>, String>>,
    ) -> Result<(), String> {
        let (mut pieces, mut reader, mut read) = (std::pin::pin!(pieces), Reader::default(), 0);
        while let Some(bytes) = pieces.next().await {
            for piece in bytes?.as_ref().chunks(PIECE) {
                read += piece.len();
                let (recording, fraction) = (
                    reader.feed(piece).map_err(|error| error.to_string())?,
                    read as f32 / length.max(1) as f32,
                );
                self.reply(Reply::Replay(number, ReplayNews::Piece(recording, fraction.min(1.0)))).await;
                if cfg!(target_arch = "wasm32") {
                    sleep(Duration::ZERO).await;
                }
            }
        }
        self.reply(Reply::Replay(
            number,
            ReplayNews::End(reader.finish().map_err(|error| error.to_string())?),
        ))
        .await;
        Ok(())
    }
}
