//! What a person typed, as blocks. Nobody means `__init__.py` to be bold, so only code and addresses stand out.

use super::block::{Block, Content, Piece};
use super::inline::{Emphasis, Inline};
use super::parser::{PARAGRAPH_LIMIT, language_of_fence};
use crate::code::Code;

pub(super) fn blocks(source: &str) -> Vec<Block> {
    let mut next = 0;
    let with_start = |line: &'_ str| {
        next += line.len();
        next - line.len()
    };
    let starts: Vec<_> = source.split_inclusive('\n').map(with_start).collect();
    let lines: Vec<_> = source.lines().collect();
    let mut blocks = Vec::new();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        let rest = &lines[index + 1..];
        let (contents, length): (Vec<_>, _) = if let Some((fence, info)) = fence_of(line) {
            let closes =
                |line: &&str| fence_of(line).is_some_and(|(other, info)| other >= fence && info.is_empty());
            let inside = rest.iter().position(closes).unwrap_or(rest.len());
            (code(&rest[..inside], info), inside + 2)
        } else if line.trim().is_empty() {
            (Vec::new(), 1)
        } else {
            let more =
                rest.iter().take_while(|line| !line.trim().is_empty() && fence_of(line).is_none()).count();
            (paragraph(&lines[index..=index + more]), more + 1)
        };
        blocks.extend(contents.into_iter().enumerate().map(|(piece, content)| Block {
            content,
            list_depth: 0,
            quote_depth: 0,
            marker: None,
            continues: piece > 0,
            has_sibling_before: false,
            source_start: starts[index],
        }));
        index += length;
    }
    blocks
}

/// How many backticks a fence has, and what follows them.
fn fence_of(line: &str) -> Option<(usize, &str)> {
    let line = line.trim();
    let info = line.trim_start_matches('`');
    Some((line.len() - info.len(), info)).filter(|(length, info)| *length >= 3 && !info.contains('`'))
}

fn code(lines: &[&str], info: &str) -> Vec<Content> {
    let rows: Vec<_> = Code::new(&lines.join("\n"), &language_of_fence(info)).rows().collect();
    let count = rows.len();
    let piece = |index| Piece { is_first: index == 0, is_last: index + 1 == count };
    rows.into_iter().enumerate().map(|(index, row)| Content::Code(row, piece(index))).collect()
}

fn paragraph(lines: &[&str]) -> Vec<Content> {
    let plain = Emphasis::default();
    let mut inline = Inline::default();
    for (index, line) in lines.iter().enumerate() {
        inline.push(if index > 0 { "\n" } else { "" }, &plain);
        let mut rest = *line;
        while let Some((before, after)) = rest.split_once('`')
            && let Some((code, after)) = after.split_once('`').filter(|(code, _)| !code.is_empty())
        {
            inline.push_with_links(before, &plain);
            inline.push(code, &Emphasis { code: true, ..Emphasis::default() });
            rest = after;
        }
        inline.push_with_links(rest, &plain);
    }
    inline.split(PARAGRAPH_LIMIT).into_iter().map(Content::Paragraph).collect()
}
