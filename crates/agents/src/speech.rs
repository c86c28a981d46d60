//! Lets a message out as it streams, without letting a secret out in pieces.

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::room::MessageKind;
use autopilot_text::redact::redact;

/// Past this, what began like a key is prose about one.
const LONGEST_KEY: usize = 16 * 1024;

/// How much of a line is looked back on for the name that makes a word a secret.
const LOOKBACK: usize = 256;

/// The message that is being written.
#[derive(Debug, Default)]
pub(super) struct Speech {
    open: Option<(String, MessageKind)>,
    /// The end of what was let out, and then what was not.
    recent: String,
    released: usize,
}

impl Speech {
    /// Adds to the message with this id, which ends any other.
    pub(super) fn add(&mut self, id: &str, kind: MessageKind, text: &str, reports: &mut Vec<AgentUpdate>) {
        if self.open.as_ref().is_none_or(|open| open.0 != id || open.1 != kind) {
            self.end(reports);
            self.open = Some((id.to_owned(), kind));
        }
        self.recent.push_str(text);
        let held = &self.recent[self.released..];
        if held.len() < LONGEST_KEY && held.rfind("-----BEGIN") > held.rfind("-----END") {
            return;
        }
        let after =
            |found: Option<(usize, &str)>| found.map(|(at, letter)| self.released + at + letter.len());
        let whole_words =
            after(held.rmatch_indices(|letter: char| letter.is_whitespace() || !letter.is_ascii()).next());
        // A quoted secret may go on past a space, so its line is held to the end.
        let clean = whole_words.filter(|end| redact(&self.recent[..*end]) == self.recent[..*end]);
        if let Some(end) = clean.or(after(held.rmatch_indices('\n').next())) {
            self.release(end, reports);
        }
    }

    /// Lets out what is held back, unless it is known to be part of a secret.
    pub(super) fn flush(&mut self, reports: &mut Vec<AgentUpdate>) {
        if redact(&self.recent) == self.recent && !self.recent.contains("-----BEGIN") {
            self.release(self.recent.len(), reports);
        }
    }

    pub(super) fn end(&mut self, reports: &mut Vec<AgentUpdate>) {
        self.release(self.recent.len(), reports);
        reports.extend(std::mem::take(self).open.map(|_| AgentUpdate::TextEnd));
    }

    fn release(&mut self, end: usize, reports: &mut Vec<AgentUpdate>) {
        let Some((id, kind)) = self.open.clone().filter(|_| end > self.released) else { return };
        let (known, whole) = (&self.recent[..self.released], redact(&self.recent[..end]));
        let text = whole
            .strip_prefix(known)
            .map_or_else(|| redact(&self.recent[self.released..end]).into_owned(), str::to_owned);
        reports.push(AgentUpdate::Text { id, kind, text });
        let line_start = self.recent[..end].rfind('\n').map_or(0, |newline| newline + 1);
        let forgotten = line_start.max(self.recent.floor_char_boundary(end.saturating_sub(LOOKBACK)));
        self.recent.drain(..forgotten);
        self.released = end - forgotten;
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use autopilot_protocol::agent::AgentUpdate;

    use super::{MessageKind, Speech, redact};

    #[test]
    fn any_split_gives_the_text_that_is_redacted_whole() {
        let token = format!("ghp_{}", "a1".repeat(18));
        let message = format!(
            "Use {token} now.\nSet PASSWORD=\"open sesame now\" first, 検査.\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----\nDone"
        );
        let letters: Vec<char> = message.chars().collect();
        for size in 1..=40 {
            let (mut speech, mut reports) = (Speech::default(), Vec::new());
            letters.chunks(size).for_each(|chunk| {
                speech.add("m", MessageKind::Reply, &String::from_iter(chunk), &mut reports)
            });
            assert!(reports.len() > 1, "it streams");
            speech.end(&mut reports);
            let text: String = reports
                .iter()
                .map(|report| if let AgentUpdate::Text { text, .. } = report { text } else { "" })
                .collect();
            assert_eq!(text, redact(&message), "in chunks of {size}");
            assert!(!text.contains("sesame") && !text.contains("MIIE"));
        }
    }
}
