//! Narrowing a list by typed words.

/// Keeps the texts that hold every word of a query, in any order and any case.
pub(crate) struct Filter {
    query: String,
}

impl Filter {
    pub(crate) fn new(query: &str) -> Self {
        Self { query: query.to_lowercase() }
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.query.split_whitespace().all(|word| text.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::Filter;

    #[test]
    fn every_word_must_be_there_in_any_order_and_case() {
        assert!(Filter::new("").matches("anything"));
        assert!(Filter::new("CAFÉ 15-fix").matches("15-Fix the café"));
        assert!(!Filter::new("café tea").matches("15-Fix the café"));
    }
}
