//! Shell commands as words, by way of bash's grammar.

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
    Pipeline, SeparatorOperator, SimpleCommand, Word,
};
use brush_parser::word::WordPiece;
use brush_parser::{Parser, ParserOptions};

use crate::obstacle::Obstacle;

/// The parser recurses and backtracks, so it is given nothing long or deeply nested.
const LENGTH_LIMIT: usize = 4096;
const NESTING_LIMIT: usize = 6;
const NESTING_WORDS: [&str; 8] = ["if", "while", "until", "for", "case", "function", "coproc", "select"];
/// Programs that run the command in their arguments.
const WRAPPERS: [&str; 8] = ["sudo", "env", "command", "exec", "nohup", "nice", "timeout", "xargs"];
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
/// Built-in commands that set a variable or an alias, and so can change what a later command means.
const ASSIGNERS: [&str; 11] = [
    "export",
    "declare",
    "typeset",
    "local",
    "readonly",
    "let",
    "alias",
    "read",
    "readarray",
    "mapfile",
    "getopts",
];
/// Built-in commands after which the shell could be in any folder.
const WANDERERS: [&str; 5] = ["pushd", "popd", "builtin", "command", "eval"];
/// The one redirect that a rule may spell out, since it opens no file.
const MERGE_OUTPUT: &str = " 2>&1";

/// A simple command, as far as its words are known without running anything.
pub(crate) struct Words {
    pub words: Vec<String>,
    /// Whether it has `2>&1`.
    pub merges_output: bool,
}

impl Words {
    pub(crate) fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// Those of its words that could be paths. A bare program is looked up in `PATH`, so it is none.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (usize, &str)> {
        let words = self.words.iter().map(String::as_str).enumerate();
        words.skip(usize::from(!self.program().contains('/')))
    }

    /// What keeps any rule from allowing it, wherever it runs.
    pub(crate) fn obstacle(&self) -> Option<Obstacle> {
        let has = |test: fn(&str) -> bool| self.words.iter().any(|word| test(word));
        match self.program() {
            program if ASSIGNERS.contains(&program) => Some(Obstacle::Assignment),
            "printf" if has(|word| word.starts_with("-v")) => Some(Obstacle::Assignment),
            program if WANDERERS.contains(&program) => Some(Obstacle::LostFolder),
            _ if self.is_wrapped() && has(|word| matches!(file_name(word), "env" | "sudo")) => {
                has(is_assignment).then_some(Obstacle::Assignment)
            }
            _ => None,
        }
    }

    /// The script that it gives to another shell, as in `bash -lc 'make'`.
    pub(crate) fn inner_script(&self) -> Option<&str> {
        let is_option =
            |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        let words = self.candidates().find(|words| SHELLS.contains(&file_name(&words[0])))?;
        words.iter().skip_while(|word| !is_option(word)).nth(1).map(String::as_str)
    }

    /// The pattern that matches it and nothing else.
    pub(crate) fn to_pattern(&self) -> String {
        shell_words::join(&self.words) + if self.merges_output { MERGE_OUTPUT } else { "" }
    }

    fn is_wrapped(&self) -> bool {
        WRAPPERS.contains(&file_name(self.program()))
    }

    /// The commands that it could run: itself, and after a wrapper whatever starts at a later word.
    pub(crate) fn candidates(&self) -> impl Iterator<Item = &[String]> {
        let starts = if self.is_wrapped() { self.words.len() } else { self.words.len().min(1) };
        (0..starts).map(|start| &self.words[start..])
    }
}

/// A command line.
pub(crate) struct Script {
    pub commands: Vec<Words>,
    /// The first thing in it besides those commands, `;`, `&&`, `||` and new lines.
    pub obstacle: Option<Obstacle>,
}

impl Script {
    pub(crate) fn parse(source: &str) -> Self {
        let opaque = Self { commands: Vec::new(), obstacle: Some(Obstacle::Unparsed) };
        if !is_safe_to_parse(source) {
            return opaque;
        }
        // A panic in the parser must not end the hub's writer.
        std::panic::catch_unwind(|| Self::read(source)).ok().flatten().unwrap_or(opaque)
    }

    fn read(source: &str) -> Option<Self> {
        let program = Parser::new(source.as_bytes(), &ParserOptions::default()).parse_program().ok()?;
        let mut script = Self { commands: Vec::new(), obstacle: None };
        for item in program.complete_commands.iter().flat_map(|list| &list.0) {
            if !matches!(item.1, SeparatorOperator::Sequence) {
                script.note(Obstacle::Background);
            }
            let rest = item.0.additional.iter().map(|(AndOr::And(next) | AndOr::Or(next))| next);
            [&item.0.first].into_iter().chain(rest).for_each(|pipeline| script.add_pipeline(pipeline));
        }
        Some(script)
    }

    fn note(&mut self, obstacle: Obstacle) {
        self.obstacle.get_or_insert(obstacle);
    }

    fn add_pipeline(&mut self, pipeline: &Pipeline) {
        if pipeline.seq.len() != 1 {
            self.note(Obstacle::Pipe);
        }
        if pipeline.bang || pipeline.timed.is_some() {
            self.note(Obstacle::Compound);
        }
        for command in &pipeline.seq {
            match command {
                Command::Simple(command) => self.add_command(command),
                _ => self.note(Obstacle::Compound),
            }
        }
    }

    fn add_command(&mut self, command: &SimpleCommand) {
        if let Some(prefix) = &command.prefix {
            let is_redirect = matches!(prefix.0.first(), Some(CommandPrefixOrSuffixItem::IoRedirect(_)));
            self.note(if is_redirect { Obstacle::Redirect } else { Obstacle::Assignment });
        }
        let mut words = vec![command.word_or_name.as_ref().and_then(literal)];
        let mut merges_output = false;
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                CommandPrefixOrSuffixItem::Word(word)
                | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => {
                    words.push(literal(word));
                }
                CommandPrefixOrSuffixItem::IoRedirect(redirect) if is_merge(redirect) => merges_output = true,
                CommandPrefixOrSuffixItem::IoRedirect(_) => self.note(Obstacle::Redirect),
                CommandPrefixOrSuffixItem::ProcessSubstitution(..) => self.note(Obstacle::Expansion),
            }
        }
        if words.contains(&None) {
            self.note(Obstacle::Expansion);
        }
        self.commands.push(Words { words: words.into_iter().flatten().collect(), merges_output });
    }
}

fn is_merge(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(
            Some(2),
            IoFileRedirectKind::DuplicateOutput,
            IoFileRedirectTarget::Duplicate(word),
        ) => word.value == "1",
        _ => false,
    }
}

fn is_assignment(word: &str) -> bool {
    word.contains('=') && !word.starts_with('-')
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
pub(crate) struct Pattern {
    pub start: Words,
    is_open: bool,
}

impl Pattern {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let trimmed = text.trim();
        let unmerged = trimmed.strip_suffix(MERGE_OUTPUT);
        let open = unmerged.unwrap_or(trimmed).strip_suffix(" *");
        let script = Script::parse(open.unwrap_or(text));
        let [mut start] = <[_; 1]>::try_from(script.commands).ok().filter(|_| script.obstacle.is_none())?;
        start.merges_output |= unmerged.is_some() && open.is_some();
        Some(Self { start, is_open: open.is_some() })
    }

    /// For allowing: how many words of `command` it spells out, if it matches.
    pub(crate) fn matched_words(&self, command: &Words) -> Option<usize> {
        let permits_redirect = self.start.merges_output || !command.merges_output;
        (permits_redirect && self.matches(&command.words)).then_some(self.start.words.len())
    }

    /// Whether its words are among those of `command` in order, as `git push` is in `git -C a push`.
    pub(crate) fn is_subsequence_of(&self, command: &Words) -> bool {
        let mut rest = command.words.iter();
        self.is_open
            && self.start.words.iter().all(|own| rest.any(|word| word == own || file_name(word) == own))
    }

    /// For denying: it also matches with a folder before the program, or another program that runs it.
    pub(crate) fn matches_loosely(&self, command: &Words) -> bool {
        command.candidates().any(|as_written| {
            let mut bare = as_written.to_vec();
            bare[0] = file_name(&as_written[0]).to_owned();
            self.matches(as_written) || self.matches(&bare)
        })
    }

    fn matches(&self, words: &[String]) -> bool {
        words.strip_prefix(self.start.words.as_slice()).is_some_and(|rest| self.is_open || rest.is_empty())
    }
}

fn file_name(word: &str) -> &str {
    word.rsplit_once('/').map_or(word, |(_, name)| name)
}
