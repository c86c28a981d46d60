//! Flattens pulldown-cmark's events into blocks. Raw HTML stays text, and images become links.

use autopilot_protocol::plain::plain;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Block, Content, Emphasis, Inline, Marker, Piece, split_lines};

/// The most bytes of prose in one block.
const PARAGRAPH_LIMIT: usize = 2048;
/// Deeper nesting is shown at this depth, or no room would be left for text.
const DEEPEST: usize = 6;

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

/// What becomes of raw HTML. It is never interpreted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Html {
    AsText,
    Stripped,
}

pub(super) fn parse(source: &str, html: Html) -> Parsed {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut builder = Builder::default();
    let mut depth = 0_usize;
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        if depth == 0 {
            let byte = source[..range.start].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
            builder.parsed.starts.push(Start { byte, block: builder.parsed.blocks.len() });
        }
        match event {
            Event::End(TagEnd::HtmlBlock) if html == Html::Stripped => {
                depth -= 1;
                let markup = builder.code.take().unwrap_or_default();
                builder.text(&without_tags(&markup), false);
                builder.end_paragraph();
            }
            Event::InlineHtml(_) if html == Html::Stripped => {}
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
            Event::SoftBreak => builder.text(" ", false),
            Event::HardBreak => builder.text("\n", false),
            Event::Rule => {
                builder.end_paragraph();
                builder.push(Content::Rule, false);
            }
            Event::TaskListMarker(is_done) => builder.marker = Some(Marker::Task(is_done)),
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }
    builder.parsed
}

/// The words between the tags and comments of `markup`.
fn without_tags(markup: &str) -> String {
    let (mut rest, mut text) = (markup, String::new());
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
struct Builder {
    parsed: Parsed,
    inline: Inline,
    emphases: Vec<Emphasis>,
    /// The next number of each open list, or `None` for bullets.
    lists: Vec<Option<u64>>,
    quote_depth: usize,
    marker: Option<Marker>,
    code: Option<String>,
    table: Vec<Vec<Inline>>,
}

impl Builder {
    fn text(&mut self, text: &str, code: bool) {
        match &mut self.code {
            Some(lines) => lines.push_str(text),
            None => self
                .inline
                .push(text, &Emphasis { code, ..self.emphases.last().cloned().unwrap_or_default() }),
        }
    }

    fn start(&mut self, tag: Tag) {
        let mut emphasis = self.emphases.last().cloned().unwrap_or_default();
        match tag {
            Tag::Emphasis => emphasis.italic = true,
            Tag::Strong => emphasis.strong = true,
            Tag::Strikethrough => emphasis.struck = true,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                emphasis.link = Some(format!("mailto:{dest_url}").into())
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let scheme = dest_url.split(':').next().unwrap_or_default().to_ascii_lowercase();
                let is_safe =
                    dest_url.contains(':') && matches!(scheme.as_str(), "http" | "https" | "mailto");
                emphasis.link = emphasis.link.or_else(|| is_safe.then(|| (*dest_url).into()));
            }
            block => return self.start_block(&block),
        }
        self.emphases.push(emphasis);
    }

    fn start_block(&mut self, tag: &Tag) {
        // The text of a tight list's item has no paragraph around it.
        self.end_paragraph();
        match tag {
            Tag::BlockQuote(_) => self.quote_depth += 1,
            Tag::CodeBlock(_) | Tag::HtmlBlock => self.code = Some(String::new()),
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
                let code = plain(code.strip_suffix('\n').unwrap_or(&code));
                self.push_pieces(split_lines(&code).map(str::to_owned).collect(), Content::Code);
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.inline);
                if let Some(row) = self.table.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::Table => {
                let mut rows = std::mem::take(&mut self.table);
                // Markdown has no table without a header, so people write an empty one.
                let has_header =
                    rows.first().is_some_and(|cells| cells.iter().any(|cell| !cell.text.is_empty()));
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
        self.parsed.blocks.push(Block {
            content,
            list_depth: self.lists.len().min(DEEPEST) as u8,
            quote_depth: self.quote_depth.min(DEEPEST) as u8,
            marker: self.marker.take(),
            continues,
        });
    }
}
