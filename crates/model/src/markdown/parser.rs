//! Flattens pulldown-cmark's events into blocks. Raw HTML stays text, and images become links.

use pulldown_cmark::{
    BlockQuoteKind, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset,
};

use super::block::{Alert, Alignment, Block, Content, Marker, Piece};
use super::inline::{CUT_REMARK, Emphasis, Inline, safe_link};
use crate::code::Code;
use crate::location::Location;

/// The most bytes of prose in one block.
pub(super) const PARAGRAPH_LIMIT: usize = 2048;
/// With these, the most text in a table's row is a few paragraphs' worth.
const CELL_LIMIT: usize = 1024;
const COLUMN_LIMIT: usize = 24;
/// Deeper nesting is shown at this depth, or no room would be left for text.
const DEEPEST: usize = 6;

/// What stands for an image, since none is fetched.
pub(crate) const IMAGE_MARK: &str = "[image] ";

/// Where in a repository a file's relative links start from.
#[derive(Clone, Copy, Debug)]
pub struct Base<'a> {
    pub folder: &'a str,
    /// The branch or the commit.
    pub at: Option<&'a str>,
}

/// The line on which a top-level element starts, and its first block.
pub(super) struct Start {
    pub byte: usize,
    pub block: usize,
}

#[derive(Default)]
pub(super) struct Parsed {
    pub blocks: Vec<Block>,
    pub starts: Vec<Start>,
}

/// Where Markdown is from. Raw HTML is never interpreted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// Its HTML stays as text.
    Reply,
    /// Its HTML is layout, so only the words in that are kept.
    File,
    /// Like a file, but each new line counts, as on GitHub.
    Comment,
}

pub(super) fn parse(source: &str, dialect: Dialect, base: Option<Base<'_>>) -> Parsed {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_GFM;
    let mut builder = Builder { source, base, ..Builder::default() };
    let mut depth = 0_usize;
    for (event, range) in TextMergeWithOffset::new(Parser::new_ext(source, options).into_offset_iter()) {
        builder.at = range.start;
        if depth == 0 {
            builder.began_at = None;
            let byte = builder.line_start(range.start);
            builder.parsed.starts.push(Start { byte, block: builder.parsed.blocks.len() });
        }
        match event {
            Event::End(TagEnd::HtmlBlock) if dialect != Dialect::Reply => {
                depth -= 1;
                let mut markup = builder.code.take().unwrap_or_default();
                if dialect == Dialect::Comment {
                    markup = markup.replace("<img", &format!("{IMAGE_MARK}<img"));
                }
                builder.text(&without_tags(&markup), false);
                builder.end_paragraph();
            }
            // The only way to break a line in a table's cell.
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                builder.text("\n", false)
            }
            // GitHub writes a pasted screenshot as HTML.
            Event::InlineHtml(tag) if dialect == Dialect::Comment && tag.starts_with("<img") => {
                builder.text(IMAGE_MARK, false);
            }
            Event::InlineHtml(_) if dialect != Dialect::Reply => {}
            // The parser also strikes between single tildes, which stand for a home folder or for "about".
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                if !source[range.start..].starts_with("~~") =>
            {
                builder.text("~", false);
            }
            Event::Start(tag) => {
                depth += 1;
                builder.start(tag);
            }
            Event::End(tag) => {
                depth -= 1;
                builder.end(tag);
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => builder.text(&text, false),
            Event::Code(text) => builder.text(&text, true),
            Event::SoftBreak if dialect == Dialect::Comment => builder.text("\n", false),
            Event::SoftBreak => builder.text(" ", false),
            Event::HardBreak => builder.text("\n", false),
            Event::Rule => {
                builder.end_paragraph();
                builder.push(Content::Rule, false);
            }
            Event::TaskListMarker(is_done) => builder.marker = Some(Marker::Task(is_done)),
            Event::FootnoteReference(name) => builder.text(&format!("[{name}]"), false),
            Event::InlineMath(_) | Event::DisplayMath(_) => {}
        }
    }
    builder.parsed
}

pub(super) fn language_of_fence(info: &str) -> String {
    info.chars()
        .take_while(|letter| letter.is_ascii_alphanumeric() || "+#".contains(*letter))
        .take(24)
        .collect()
}

fn alert(kind: BlockQuoteKind) -> Alert {
    match kind {
        BlockQuoteKind::Note => Alert::Note,
        BlockQuoteKind::Tip => Alert::Tip,
        BlockQuoteKind::Important => Alert::Important,
        BlockQuoteKind::Warning => Alert::Warning,
        BlockQuoteKind::Caution => Alert::Caution,
    }
}

fn alignment(alignment: pulldown_cmark::Alignment) -> Alignment {
    match alignment {
        pulldown_cmark::Alignment::None | pulldown_cmark::Alignment::Left => Alignment::Start,
        pulldown_cmark::Alignment::Center => Alignment::Center,
        pulldown_cmark::Alignment::Right => Alignment::End,
    }
}

/// The words between the tags and comments of `markup`.
fn without_tags(markup: &str) -> String {
    let mut rest = markup;
    let mut text = String::new();
    while let Some((before, tag)) = rest.split_once('<') {
        text.extend([before, " "]);
        rest =
            tag.split_once(if tag.starts_with("!--") { "-->" } else { ">" }).map_or("", |(_, after)| after);
    }
    let entities =
        [("&nbsp;", " "), ("&middot;", "·"), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    let text = entities.iter().fold(text + rest, |text, (entity, character)| text.replace(entity, character));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    base: Option<Base<'a>>,
    /// Where the present event starts.
    at: usize,
    /// Where the next block starts, once any of it was seen.
    began_at: Option<usize>,
    language: String,
    alignments: Vec<Alignment>,
    footnote: Option<String>,
    parsed: Parsed,
    inline: Inline,
    emphases: Vec<Emphasis>,
    /// The next number of each open list, or `None` for bullets.
    lists: Vec<Option<u64>>,
    quote_depth: usize,
    marker: Option<Marker>,
    code: Option<String>,
    table: Vec<Vec<(Inline, Alignment)>>,
}

impl Builder<'_> {
    fn line_start(&self, byte: usize) -> usize {
        self.source[..byte].rfind(['\n', '\r']).map_or(0, |newline| newline + 1)
    }

    fn text(&mut self, text: &str, code: bool) {
        self.began_at.get_or_insert(self.at);
        if let Some(lines) = &mut self.code {
            return lines.push_str(text);
        }
        if let Some(name) = self.footnote.take() {
            self.inline.push(&format!("[{name}] "), &Emphasis::default());
        }
        self.inline
            .push_with_links(text, &Emphasis { code, ..self.emphases.last().cloned().unwrap_or_default() });
    }

    fn start(&mut self, tag: Tag) {
        let mut emphasis = self.emphases.last().cloned().unwrap_or_default();
        // An image in a link is a badge, whose words say all that it does.
        let is_picture = matches!(tag, Tag::Image { .. }) && emphasis.link.is_none();
        match tag {
            Tag::Emphasis => emphasis.italic = true,
            Tag::Strong => emphasis.strong = true,
            Tag::Strikethrough => emphasis.struck = true,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                emphasis.link = Some(format!("mailto:{dest_url}").into())
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                emphasis.link = emphasis.link.or_else(|| safe_link(&dest_url)).or_else(|| {
                    let Base { folder, at } = self.base?;
                    Some(Location::of_link(&dest_url, folder, at)?.link().into())
                });
            }
            block => return self.start_block(&block),
        }
        self.emphases.push(emphasis);
        if is_picture {
            self.text(IMAGE_MARK, false);
        }
    }

    fn start_block(&mut self, tag: &Tag) {
        // The text of a tight list's item has no paragraph around it.
        self.end_paragraph();
        self.began_at.get_or_insert(self.at);
        match tag {
            Tag::BlockQuote(kind) => {
                self.quote_depth += 1;
                if let Some(kind) = kind {
                    self.push(Content::Alert(alert(*kind)), false);
                }
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.code = Some(String::new());
                self.language = language_of_fence(info);
            }
            Tag::CodeBlock(_) | Tag::HtmlBlock => {
                self.code = Some(String::new());
                self.language = String::new();
            }
            Tag::FootnoteDefinition(name) => self.footnote = Some(name.to_string()),
            Tag::Table(alignments) => self.alignments = alignments.iter().copied().map(alignment).collect(),
            Tag::List(first_number) => self.lists.push(*first_number),
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                self.marker = Some(
                    number.map_or(Marker::Bullet, |next| Marker::Number(std::mem::replace(next, *next + 1))),
                );
            }
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => {
                self.emphases.pop();
            }
            TagEnd::Heading(level) => {
                let pieces = std::mem::take(&mut self.inline).split(PARAGRAPH_LIMIT);
                self.push_pieces(pieces, |inline, _| Content::Heading(level as u8, inline));
            }
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                let code = self.code.take().unwrap_or_default();
                let code = Code::new(code.strip_suffix('\n').unwrap_or(&code), &self.language);
                self.push_pieces(code.rows().collect(), Content::Code);
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.inline);
                let Some(row) = self.table.last_mut() else { return };
                let alignment = self.alignments.get(row.len()).copied().unwrap_or(Alignment::Start);
                match row.len() {
                    ..COLUMN_LIMIT => row.push((cell.cut(CELL_LIMIT), alignment)),
                    COLUMN_LIMIT => {
                        row.push((Inline { text: CUT_REMARK.to_owned(), spans: Vec::new() }, alignment))
                    }
                    _ => {}
                }
            }
            TagEnd::Table => {
                let mut rows = std::mem::take(&mut self.table);
                // Markdown has no table without a header, so people write an empty one.
                let has_header =
                    rows.first().is_some_and(|cells| cells.iter().any(|(cell, _)| !cell.text.is_empty()));
                rows.drain(..usize::from(!has_header).min(rows.len()));
                self.push_pieces(rows, |cells, piece| Content::TableRow {
                    cells,
                    is_header: has_header && piece.is_first,
                    piece,
                });
            }
            TagEnd::BlockQuote(_) => self.quote_depth -= 1,
            TagEnd::List(_) => _ = self.lists.pop(),
            TagEnd::Item if self.marker.is_some() && self.inline.text.is_empty() => {
                self.push(Content::Paragraph(Inline::default()), false);
            }
            _ => self.end_paragraph(),
        }
    }

    fn end_paragraph(&mut self) {
        let inline = std::mem::take(&mut self.inline);
        if !inline.text.is_empty() {
            self.push_pieces(inline.split(PARAGRAPH_LIMIT), |inline, _| Content::Paragraph(inline));
        }
    }

    fn push_pieces<T>(&mut self, pieces: Vec<T>, content: impl Fn(T, Piece) -> Content) {
        let count = pieces.len();
        for (index, piece) in pieces.into_iter().enumerate() {
            self.push(content(piece, Piece { is_first: index == 0, is_last: index + 1 == count }), index > 0);
        }
    }

    fn push(&mut self, content: Content, continues: bool) {
        let began_at = self.began_at.take().unwrap_or(self.at);
        let source_start = match self.parsed.blocks.last().filter(|_| continues) {
            Some(previous) => previous.source_start,
            None => self.line_start(began_at),
        };
        self.parsed.blocks.push(Block {
            source_start,
            has_sibling_before: self
                .parsed
                .starts
                .last()
                .is_some_and(|start| start.block < self.parsed.blocks.len()),
            content,
            list_depth: self.lists.len().min(DEEPEST) as u8,
            quote_depth: self.quote_depth.min(DEEPEST) as u8,
            marker: self.marker.take(),
            continues,
        });
    }
}
