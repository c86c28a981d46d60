/// The most bytes of a README that are kept.
const LIMIT: usize = 256 * 1024;

/// A README's text, whatever its byte-order mark and line ends, cut between characters.
pub(super) fn decode(bytes: &[u8]) -> String {
    let text = autopilot_text::unicode::decode(bytes);
    text[..text.floor_char_boundary(LIMIT)].replace("\r\n", "\n")
}
