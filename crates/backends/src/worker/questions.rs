//! The Markdown of a question review, which is all that a worker tells of it.
//!
//! Each question is a line in bold, and its options are the numbered lines after it. An answer goes back under its
//! question's words.

use autopilot_protocol::approval::{Question, QuestionOption};

/// A text in any other form is one question, to be answered in the user's own words.
pub(super) fn parse(markdown: &str) -> Vec<Question> {
    let mut questions: Vec<Question> = Vec::new();
    for line in markdown.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match (bold(line), numbered(line), questions.last_mut()) {
            (Some(words), ..) => questions.push(question(words)),
            (None, Some(words), Some(question)) => question.options.push(option(words)),
            // Nothing that the agent wrote may be hidden from whoever answers.
            (None, _, Some(question)) => question.text = format!("{}\n{line}", question.text),
            (None, _, None) => return vec![question(markdown.trim())],
        }
    }
    if questions.is_empty() { vec![question("")] } else { questions }
}

fn question(words: &str) -> Question {
    Question { id: words.to_owned(), text: words.to_owned(), allows_text: true, ..Question::default() }
}

fn option(words: &str) -> QuestionOption {
    let (label, description) =
        words.split_once(" — ").map_or((words, None), |(label, rest)| (label, Some(rest)));
    let label = bold(label).unwrap_or(label).to_owned();
    QuestionOption { value: label.clone(), label, description: description.map(str::to_owned) }
}

fn bold(line: &str) -> Option<&str> {
    line.strip_prefix("**")?.strip_suffix("**")
}

fn numbered(line: &str) -> Option<&str> {
    let (number, words) = line.split_once(". ")?;
    number.parse::<u32>().ok().map(|_| words)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn each_question_gets_its_options_and_other_text_is_asked_whole() {
        let questions = parse("**Ship today?**\n\n1. Yes\n2. **No** — it rains\n\n**Why?**");
        let labels: Vec<_> = questions[0].options.iter().map(|option| option.value.as_str()).collect();
        assert_eq!((questions[0].id.as_str(), labels), ("Ship today?", vec!["Yes", "No"]));
        assert_eq!(questions[1].text, "Why?");
        assert_eq!(parse("Ship?\n1. Yes")[0].text, "Ship?\n1. Yes");
    }
}
