//! Releases a message as it streams, without releasing a secret in pieces.

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::MessageKind;
use autopilot_text::redact::redact;

/// Past this many bytes, what began like a private key is prose about one.
const LONGEST_KEY: usize = 16 * 1024;
/// How many bytes of a line are looked back on for the name that makes a word a secret.
const LOOKBACK: usize = 256;
/// Past this many held bytes, a line is examined again only when it has grown by a quarter, or ends.
const LONG_HOLD: usize = 1024;

/// The message that is being written.
#[derive(Debug, Default)]
pub(crate) struct TextStream {
    /// The message's id and kind.
    open: Option<(String, MessageKind)>,
    /// The end of what was released, and then what is held back.
    recent: String,
    /// How many bytes of `recent` were released.
    released: usize,
    /// How many bytes were held back when they were last examined.
    examined: usize,
    pub masking: Masking,
}

impl TextStream {
    /// Adds to the message with this id, which ends any other.
    pub(crate) fn add(&mut self, id: &str, kind: MessageKind, text: &str, updates: &mut Vec<AgentUpdate>) {
        if self.open.as_ref().is_none_or(|open| open.0 != id || open.1 != kind) {
            self.end(updates);
            self.open = Some((id.to_owned(), kind));
        }
        self.recent.push_str(text);
        let held = &self.recent[self.released..];
        if self.examined > LONG_HOLD && held.len() < self.examined + self.examined / 4 && !text.contains('\n')
        {
            return;
        }
        self.examined = held.len();
        if held.len() < LONGEST_KEY && held.rfind("-----BEGIN") > held.rfind("-----END") {
            return;
        }
        let after_last = |is_break: fn(char) -> bool| {
            let (at, letter) = held.rmatch_indices(is_break).next()?;
            Some(self.released + at + letter.len())
        };
        let whole_words = after_last(|letter| letter.is_whitespace() || !letter.is_ascii());
        // A quoted secret may go on past a space, so its line is held to the end.
        let clean = whole_words.filter(|end| redact(&self.recent[..*end]) == self.recent[..*end]);
        if let Some(end) = clean.or_else(|| after_last(|letter| letter == '\n')) {
            self.release(end, updates);
        }
    }

    /// Releases what is held back, unless it is known to be part of a secret.
    pub(crate) fn flush(&mut self, updates: &mut Vec<AgentUpdate>) {
        if redact(&self.recent) == self.recent && !self.recent.contains("-----BEGIN") {
            self.release(self.recent.len(), updates);
        }
    }

    pub(crate) fn end(&mut self, updates: &mut Vec<AgentUpdate>) {
        self.release(self.recent.len(), updates);
        if self.open.is_some() {
            updates.push(AgentUpdate::TextEnd);
        }
        *self = Self { masking: self.masking, ..Self::default() };
    }

    fn release(&mut self, end: usize, updates: &mut Vec<AgentUpdate>) {
        let Some((id, kind)) = self.open.clone().filter(|_| end > self.released) else { return };
        let text = match self.masking.apply(&self.recent[..end]).strip_prefix(&self.recent[..self.released]) {
            Some(new) => new.to_owned(),
            None => self.masking.apply(&self.recent[self.released..end]).into_owned(),
        };
        updates.push(AgentUpdate::Text { id, kind, text });
        let line_start = self.recent[..end].rfind('\n').map_or(0, |newline| newline + 1);
        let forgotten = line_start.max(self.recent.floor_char_boundary(end.saturating_sub(LOOKBACK)));
        self.recent.drain(..forgotten);
        self.released = end - forgotten;
        self.examined = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::{AgentUpdate, MessageKind, TextStream, redact};

    #[test]
    fn text_with_no_spaces_is_examined_in_step_with_its_size_and_none_is_lost() {
        let (mut stream, mut updates) = (TextStream::default(), Vec::new());
        let mut examined_bytes = 0;
        for _ in 0..100_000 {
            let before = stream.examined;
            stream.add("m", MessageKind::Reply, "0123456789", &mut updates);
            examined_bytes += if stream.examined == before { 0 } else { stream.examined };
        }
        assert!(examined_bytes < 6_000_000, "{examined_bytes}");
        stream.add("m", MessageKind::Reply, "\n", &mut updates);
        assert!(matches!(&updates[..], [AgentUpdate::Text { text, .. }] if text.len() == 1_000_001));
    }

    #[test]
    fn any_split_gives_the_text_that_is_redacted_whole() {
        let token = format!("ghp_{}", "a1".repeat(18));
        let message = format!(
            "Use {token} now.\nSet PASSWORD=\"open sesame now\" first, 検査.\n-----BEGIN PRIVATE KEY-----\n\
             MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----\nDone"
        );
        let letters: Vec<char> = message.chars().collect();
        for size in 1..=40 {
            let mut stream = TextStream::default();
            let mut updates = Vec::new();
            for chunk in letters.chunks(size) {
                stream.add("m", MessageKind::Reply, &String::from_iter(chunk), &mut updates);
            }
            assert!(updates.len() > 1, "it streams");
            stream.end(&mut updates);
            let text: String = updates
                .iter()
                .map(|update| if let AgentUpdate::Text { text, .. } = update { text } else { "" })
                .collect();
            assert_eq!(text, redact(&message), "in chunks of {size}");
            assert!(!text.contains("sesame"));
            assert!(!text.contains("MIIE"));
        }
    }
}
