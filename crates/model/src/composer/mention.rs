//! The `@path` that the user is typing. The connector reads the same syntax when it sends the message.

use autopilot_protocol::files::FileIndex;

const OFFER_LIMIT: usize = 50;

#[derive(Debug)]
pub(super) struct Mention {
    /// Where its `@` is in the draft.
    start: usize,
    /// From the `@` to the caret.
    typed: String,
    pub offers: Vec<String>,
    pub selected: usize,
    /// Whether the user has dismissed its offers.
    pub is_closed: bool,
}

impl Mention {
    /// The mention that ends where `after` was edited. That is where the caret is, which a field does not report.
    pub(super) fn at_edit(before: &str, after: &str) -> Option<Self> {
        let head = &after[..edit_end(before, after)];
        let starts = head.rmatch_indices('@').map(|(start, _)| start);
        let mut starts = starts.filter(|start| {
            head[..*start].chars().next_back().is_none_or(|before| before.is_whitespace() || before == '(')
        });
        let start = starts.next()?;
        let typed = &head[start..];
        let is_unfinished = match typed.strip_prefix("@\"") {
            Some(quoted) => !quoted.contains(['"', '\n']),
            None => !typed.contains(char::is_whitespace),
        };
        is_unfinished.then(|| Self {
            start,
            typed: typed.to_owned(),
            offers: Vec::new(),
            selected: 0,
            is_closed: false,
        })
    }

    pub(super) fn is_open_in(&self, draft: &str) -> bool {
        !self.is_closed && self.is_in(draft)
    }

    /// Whether `later` is this mention of `draft`, edited.
    pub(super) fn is_continued_by(&self, later: &Self, draft: &str) -> bool {
        self.start == later.start && self.is_in(draft)
    }

    /// A file that the user has selected stays so, even if a newer listing moves it.
    pub(super) fn search(&mut self, files: &FileIndex) {
        let query = self.typed[1..].trim_start_matches('"').trim_start_matches("./");
        let offers = files.search(query, OFFER_LIMIT);
        let chosen = self.offers.get(self.selected).filter(|_| self.selected > 0);
        self.selected = chosen.and_then(|chosen| offers.iter().position(|path| path == chosen)).unwrap_or(0);
        self.offers = offers.into_iter().map(str::to_owned).collect();
    }

    pub(super) fn step(&mut self, step: isize) {
        self.selected = crate::cycle::step(self.selected, step, self.offers.len());
    }

    pub(super) fn complete(&self, draft: &mut String, path: &str) {
        let end = self.start + self.typed.len();
        let quote = if path.contains(char::is_whitespace) { "\"" } else { "" };
        let space = if draft[end..].starts_with(' ') { "" } else { " " };
        draft.replace_range(self.start..end, &format!("@{quote}{path}{quote}{space}"));
    }

    fn is_in(&self, draft: &str) -> bool {
        draft.get(self.start..).is_some_and(|rest| rest.starts_with(&self.typed))
    }
}

/// Where the text that was put into `after` ends, or where some was taken out.
fn edit_end(before: &str, after: &str) -> usize {
    let same_start = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
    let rests = before.bytes().skip(same_start).rev().zip(after.bytes().skip(same_start).rev());
    let same_end = rests.take_while(|(old, new)| old == new).count();
    after.ceil_char_boundary(after.len() - same_end)
}

#[cfg(test)]
mod tests {
    use super::Mention;

    fn typed(before: &str, after: &str) -> Option<String> {
        Mention::at_edit(before, after).map(|mention| mention.typed)
    }

    #[test]
    fn a_mention_is_found_wherever_it_is_edited() {
        assert_eq!(typed("", "@").unwrap(), "@");
        assert_eq!(typed("See (@c and @b", "See (@ca and @b").unwrap(), "@ca");
        assert_eq!(typed("@検査 now", "@検 now").unwrap(), "@検");
        assert_eq!(typed("@é", "@è").unwrap(), "@è");
        assert_eq!(typed("@\"read ", "@\"read m").unwrap(), "@\"read m");
        assert_eq!(typed("@lib/", "@lib/@").unwrap(), "@lib/@");
    }

    #[test]
    fn an_address_or_a_finished_mention_is_none() {
        for (before, after) in [("me", "me@"), ("@a.js", "@a.js "), ("@\"a b", "@\"a b\""), ("x @a", "xy @a")]
        {
            assert_eq!(typed(before, after), None, "{after}");
        }
    }
}
