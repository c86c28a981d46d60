//! A README, wherever it comes from.

use autopilot_protocol::explore::Finding;
use autopilot_text::cut;
use futures::SinkExt;
use futures::channel::mpsc::Sender;

/// The most bytes of a README that are kept.
const LIMIT: usize = 256 * 1024;

/// A README's text, whatever its byte-order mark and line ends, cut between characters.
pub fn decode(bytes: &[u8]) -> String {
    let text = autopilot_text::unicode::decode(bytes);
    text[..cut::floor(&text, LIMIT)].replace("\r\n", "\n")
}

/// Says where its links start from, unless that is the top.
pub async fn send_folder(path: &str, findings: &mut Sender<Finding>) {
    if let Some((folder, _)) = path.rsplit_once('/') {
        // This fails only if nobody listens any more.
        let _ = findings.send(Finding::ReadmeFolder(folder.to_owned())).await;
    }
}
