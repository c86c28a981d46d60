//! Syntax highlighting. A language's patterns are compiled when it first shows.

use std::cell::Cell;
use std::ops::Range;

use synoptic::{Highlighter, TokOpt};

/// What a stretch of code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Comment,
    Keyword,
    String,
    Constant,
    Function,
    Type,
    Inserted,
    Deleted,
}

thread_local! {
    /// The last one that was used, with its language. A new one's patterns have yet to build their automata, which
    /// takes longer than highlighting a row.
    static LAST_HIGHLIGHTER: Cell<Option<(String, Highlighter)>> = const { Cell::new(None) };
}

pub(crate) fn tokens(text: &str, language: &str) -> Vec<(Range<usize>, Token)> {
    if language.is_empty() {
        return Vec::new();
    }
    let known =
        LAST_HIGHLIGHTER.take().filter(|(last, _)| last == language).map(|(_, highlighter)| highlighter);
    // With a tab one column wide, the highlighter's pieces are as long as the source's.
    let highlighter = known.or_else(|| synoptic::from_extension(extension(&language.to_lowercase()), 1));
    let Some(mut highlighter) = highlighter else { return Vec::new() };
    let tokens = highlight(&mut highlighter, text, language);
    LAST_HIGHLIGHTER.set(Some((language.to_owned(), highlighter)));
    tokens
}

/// The tokens of each line, where a string or a comment may span several.
pub(crate) fn tokens_of_lines(lines: &[&str], language: &str) -> Vec<Vec<(Range<usize>, Token)>> {
    let lines: Vec<_> = lines.iter().map(|line| styled_part(line)).collect();
    let mut tokens = tokens(&lines.join("\n"), language).into_iter().peekable();
    let mut next = 0;
    let of_line = |line: &str| {
        let (start, end) = (next, next + line.len());
        next = end + 1;
        let own = std::iter::from_fn(|| tokens.next_if(|(bytes, _)| bytes.start <= end));
        own.map(|(bytes, token)| (bytes.start - start..bytes.end - start, token)).collect()
    };
    lines.into_iter().map(of_line).collect()
}

/// A very long line is data, and is left plain.
pub(crate) fn styled_part(line: &str) -> &str {
    const STYLED_LINE_BYTES: usize = 400;
    if line.len() > STYLED_LINE_BYTES { "" } else { line }
}

/// A file's extension, or else its name.
pub(crate) fn language_of(path: &str) -> &str {
    path.rsplit(['/', '.']).next().unwrap_or_default()
}

fn highlight(highlighter: &mut Highlighter, text: &str, language: &str) -> Vec<(Range<usize>, Token)> {
    let lines: Vec<_> = text.split('\n').map(str::to_owned).collect();
    highlighter.run(&lines);
    let mut tokens = Vec::new();
    let mut line_start = 0;
    for (number, line) in lines.iter().enumerate() {
        let mut start = line_start;
        for piece in highlighter.line(number, line) {
            let (length, kind) = match piece {
                TokOpt::Some(text, kind) => (text.len(), token(&kind)),
                TokOpt::None(text) => (text.len(), None),
            };
            let is_key =
                kind == Some(Token::String) && language == "json" && text[start + length..].starts_with(':');
            if let Some(kind) = kind {
                tokens.push((start..start + length, if is_key { Token::Function } else { kind }));
            }
            start += length;
        }
        line_start += line.len() + 1;
    }
    tokens
}

/// Fences name languages, and the highlighter knows them by their files.
fn extension(language: &str) -> &str {
    match language {
        "rust" => "rs",
        "python" | "python3" => "py",
        "javascript" | "jsx" | "mjs" | "cjs" => "js",
        "typescript" => "ts",
        "shell" | "zsh" | "console" | "dockerfile" => "sh",
        "golang" => "go",
        "csharp" | "c#" => "cs",
        "kotlin" => "kt",
        "haskell" => "hs",
        "jsonc" | "jsonl" => "json",
        "patch" => "diff",
        "scss" => "css",
        "svg" => "xml",
        "latex" => "tex",
        other => other,
    }
}

fn token(kind: &str) -> Option<Token> {
    Some(match kind {
        "comment" => Token::Comment,
        "keyword" | "kw" | "tag" | "heading" | "header" | "table" => Token::Keyword,
        "string" | "character" => Token::String,
        "digit" | "boolean" => Token::Constant,
        "function" | "macro" | "key" | "link" => Token::Function,
        "struct" | "attribute" => Token::Type,
        "insertion" => Token::Inserted,
        "deletion" => Token::Deleted,
        _ => return None,
    })
}
