//! Shell commands as words, by way of bash's grammar.

use brush_parser::ast::{AndOr, Command, CommandPrefixOrSuffixItem, Pipeline, SeparatorOperator, Word};
use brush_parser::word::WordPiece;
use brush_parser::{Parser, ParserOptions};

/// The parser recurses and backtracks, so it is given nothing long or deeply nested.
const LENGTH_LIMIT: usize = 4096;
const NESTING_LIMIT: usize = 6;
const NESTING_WORDS: [&str; 8] = ["if", "while", "until", "for", "case", "function", "coproc", "select"];
/// Programs that run the command in their arguments.
const WRAPPERS: [&str; 8] = ["sudo", "env", "command", "exec", "nohup", "nice", "timeout", "xargs"];

/// A command line.
pub(super) struct Script {
    /// Its simple commands, as far as their words are known without running anything.
    pub commands: Vec<Vec<String>>,
    /// Whether those are all of it, joined by nothing but `;`, `&&`, `||` and new lines.
    pub is_plain: bool,
}

impl Script {
    pub(super) fn parse(source: &str) -> Self {
        let opaque = Self { commands: Vec::new(), is_plain: false };
        if !is_safe_to_parse(source) {
            return opaque;
        }
        // A panic in the parser must not end the hub's writer.
        std::panic::catch_unwind(|| Self::read(source)).ok().flatten().unwrap_or(opaque)
    }

    fn read(source: &str) -> Option<Self> {
        let program = Parser::new(source.as_bytes(), &ParserOptions::default()).parse_program().ok()?;
        let mut script = Self { commands: Vec::new(), is_plain: true };
        for item in program.complete_commands.iter().flat_map(|list| &list.0) {
            script.is_plain &= matches!(item.1, SeparatorOperator::Sequence);
            let rest = item.0.additional.iter().map(|(AndOr::And(next) | AndOr::Or(next))| next);
            [&item.0.first].into_iter().chain(rest).for_each(|pipeline| script.add(pipeline));
        }
        Some(script)
    }

    fn add(&mut self, pipeline: &Pipeline) {
        self.is_plain &= pipeline.seq.len() == 1 && !pipeline.bang && pipeline.timed.is_none();
        for command in &pipeline.seq {
            let Command::Simple(command) = command else {
                self.is_plain = false;
                continue;
            };
            let arguments = command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| match item {
                CommandPrefixOrSuffixItem::Word(word)
                | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => literal(word),
                CommandPrefixOrSuffixItem::IoRedirect(_)
                | CommandPrefixOrSuffixItem::ProcessSubstitution(..) => None,
            });
            let words: Vec<_> =
                [command.word_or_name.as_ref().and_then(literal)].into_iter().chain(arguments).collect();
            self.is_plain &= command.prefix.is_none() && words.iter().all(Option::is_some);
            self.commands.push(words.into_iter().flatten().collect());
        }
    }
}

fn is_safe_to_parse(source: &str) -> bool {
    let brackets = source.matches(['(', '{', '[', '`']).count();
    let words = source.split(|letter: char| !letter.is_alphabetic());
    let keywords = words.filter(|word| NESTING_WORDS.contains(word)).count();
    let is_unusual_space = |letter: char| {
        !matches!(letter, ' ' | '\t' | '\n') && (letter.is_control() || letter.is_whitespace())
    };
    source.len() <= LENGTH_LIMIT
        && brackets + keywords <= NESTING_LIMIT
        && !source.contains("<<")
        && !source.contains(is_unusual_space)
}

/// The word without its quotes, unless bash or zsh could make something else of it.
fn literal(word: &Word) -> Option<String> {
    let is_inert = |piece: &WordPiece| match piece {
        WordPiece::Text(text) => !text.contains(['$', '`']),
        WordPiece::EscapeSequence(_) => true,
        _ => false,
    };
    let is_literal = |piece: &WordPiece| match piece {
        WordPiece::Text(text) if text.contains(['*', '?', '[', '{', '(', '!', '#']) => false,
        WordPiece::SingleQuotedText(_) => true,
        WordPiece::DoubleQuotedSequence(inner) => inner.iter().all(|inner| is_inert(&inner.piece)),
        other => is_inert(other),
    };
    let pieces = brush_parser::word::parse(&word.value, &ParserOptions::default()).ok()?;
    let is_fixed = pieces.iter().all(|piece| is_literal(&piece.piece)) && !word.value.starts_with(['=', '^']);
    let [word] = <[String; 1]>::try_from(shell_words::split(&word.value).ok().filter(|_| is_fixed)?).ok()?;
    Some(word)
}

/// A command's first words, and whether more may follow.
pub(super) struct Pattern {
    words: Vec<String>,
    is_open: bool,
}

impl Pattern {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let start = text.trim().strip_suffix(" *");
        let script = Script::parse(start.unwrap_or(text));
        let [words] = <[_; 1]>::try_from(script.commands).ok().filter(|_| script.is_plain)?;
        Some(Self { words, is_open: start.is_some() })
    }

    /// How many of `words` it spells out, if it matches them.
    pub(super) fn matched_words(&self, words: &[String]) -> Option<usize> {
        let rest = words.strip_prefix(self.words.as_slice())?;
        (self.is_open || rest.is_empty()).then_some(self.words.len())
    }

    /// Whether its words are among `words` in order, as `git push` is in `git -C a push`.
    pub(super) fn is_subsequence_of(&self, words: &[String]) -> bool {
        let mut rest = words.iter();
        self.is_open && self.words.iter().all(|own| rest.any(|word| word == own || file_name(word) == own))
    }

    /// For denying: it also matches with a folder before the program, or another program that runs it.
    pub(super) fn matches_loosely(&self, words: &[String]) -> bool {
        let is_wrapped = words.first().is_some_and(|first| WRAPPERS.contains(&first.as_str()));
        let starts = if is_wrapped { words.len() } else { words.len().min(1) };
        (0..starts).any(|start| {
            let as_written = &words[start..];
            let mut bare = as_written.to_vec();
            bare[0] = file_name(&as_written[0]).to_owned();
            self.matched_words(as_written).is_some() || self.matched_words(&bare).is_some()
        })
    }
}

fn file_name(word: &str) -> &str {
    word.rsplit_once('/').map_or(word, |(_, name)| name)
}
