//! Bytes to text, in pieces. encoding_rs does this too, but would add its legacy tables to the browser client.

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

const MARKS: [(&[u8], Encoding); 3] = [
    (b"\xef\xbb\xbf", Encoding::Utf8),
    (b"\xff\xfe", Encoding::Utf16(u16::from_le_bytes)),
    (b"\xfe\xff", Encoding::Utf16(u16::from_be_bytes)),
];

/// Reads UTF-8, or UTF-16 after its byte-order mark. What is neither becomes U+FFFD.
#[derive(Debug, Default)]
pub struct Decoder {
    encoding: Option<Encoding>,
    /// The start of a character, or of the mark.
    unfinished: Vec<u8>,
}

impl Decoder {
    /// Appends what `bytes` complete to `text`.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut String) {
        self.unfinished.extend(bytes);
        let Some(encoding) = self.encoding.or_else(|| self.take_mark(is_last)) else { return };
        let bytes = self.unfinished.as_slice();
        let left = match encoding {
            Encoding::Utf8 => utf8(bytes, text),
            Encoding::Utf16(unit) => utf16(bytes, unit, text),
        };
        text.extend((is_last && left > 0).then_some(REPLACEMENT));
        self.unfinished.drain(..bytes.len() - left);
    }

    fn take_mark(&mut self, is_last: bool) -> Option<Encoding> {
        let start = &self.unfinished;
        if let Some((mark, encoding)) = MARKS.into_iter().find(|(mark, _)| start.starts_with(mark)) {
            self.unfinished.drain(..mark.len());
            self.encoding = Some(encoding);
        } else if is_last || MARKS.iter().all(|(mark, _)| !mark.starts_with(start)) {
            self.encoding = Some(Encoding::Utf8);
        }
        self.encoding
    }
}

/// A whole file as text.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    Decoder::default().decode(bytes, true, &mut text);
    text
}

/// Gives how many last bytes wait for more.
fn utf8(mut bytes: &[u8], text: &mut String) -> usize {
    loop {
        let error = match str::from_utf8(bytes) {
            Ok(whole) => {
                text.push_str(whole);
                break 0;
            }
            Err(error) => error,
        };
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        text.push_str(&String::from_utf8_lossy(valid));
        let Some(invalid) = error.error_len() else { break rest.len() };
        text.push(REPLACEMENT);
        bytes = &rest[invalid..];
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, text: &mut String) -> usize {
    let mut pairs = bytes.as_chunks().0;
    if let Some((_, before)) = pairs.split_last().filter(|(last, _)| (0xd800..0xdc00).contains(&unit(**last)))
    {
        pairs = before;
    }
    text.extend(char::decode_utf16(pairs.iter().copied().map(unit)).map(|read| read.unwrap_or(REPLACEMENT)));
    bytes.len() - 2 * pairs.len()
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::{ProptestConfig, any, prop, proptest};
    use proptest::test_runner::RngSeed;

    use super::{Decoder, MARKS};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..ProptestConfig::default() })]

        #[test]
        fn any_bytes_in_any_pieces_read_as_encoding_rs_reads_them(
            mark in 0..4_usize,
            body in prop::collection::vec(prop::sample::select(&b"a\0\x3d\x80\x9f\xa9\xbb\xc3\xd8\xde\xef\xf0\xfe\xff"[..]), 0..24),
            piece in any::<u8>(),
        ) {
            let bytes = [MARKS.get(mark).map_or(&[][..], |(mark, _)| mark), &body].concat();
            let (mut decoder, mut text) = (Decoder::default(), String::new());
            bytes.chunks(usize::from(piece % 5) + 1).for_each(|piece| decoder.decode(piece, false, &mut text));
            decoder.decode(&[], true, &mut text);
            assert_eq!(text, encoding_rs::UTF_8.decode(&bytes).0);
        }
    }
}
