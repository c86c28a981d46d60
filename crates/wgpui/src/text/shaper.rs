//! Shapes each distinct text once and keeps it while it is in use.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use cosmic_text::{
    Attrs, AttrsList, AttrsOwned, Buffer, BufferLine, Ellipsize, EllipsizeHeightLimit, FeatureTag,
    FontFeatures, FontSystem, LineEnding, Metrics, Shaping, Wrap, fontdb,
};

use super::description::{Align, FILL_PADDING, Family, Overflow, SpanStyle, Text, TextStyle};
use super::fonts::{FontData, Fonts};
use super::paragraph::Paragraph;
use super::word_count::WordCount;
use crate::color::Color;
use crate::geometry::Size;
use crate::id::{Map, fingerprint};

/// Shaped text weighs hundreds of times its source, so only this much off-screen source is kept.
const SPARE_BYTES: usize = 4 * 1024;

struct Cached {
    paragraph: Rc<Paragraph>,
    last_used: u64,
}

pub(crate) struct Shaper {
    system: FontSystem,
    family_names: [&'static str; 3],
    cache: Map<u64, Cached>,
    /// Counts loaded fonts, so that text shaped before one arrived gets a different key.
    font_count: usize,
    clock: u64,
    bytes_since_sweep: usize,
    words: WordCount,
    reported_missing: BTreeSet<char>,
    pub newly_missing: Vec<char>,
    pub bytes_shaped: usize,
}

impl Shaper {
    pub(crate) fn new(fonts: Fonts) -> Self {
        // A fixed locale and no system fonts: starting is quick, and every platform shapes alike.
        let system = FontSystem::new_with_locale_and_db("en-US".to_owned(), fontdb::Database::new());
        let mut shaper = Self {
            system,
            family_names: [fonts.sans, fonts.mono, fonts.icons],
            cache: Map::default(),
            font_count: 0,
            clock: 0,
            bytes_since_sweep: 0,
            words: WordCount::default(),
            reported_missing: BTreeSet::new(),
            newly_missing: Vec::new(),
            bytes_shaped: 0,
        };
        for file in fonts.files {
            shaper.load(file);
        }
        shaper
    }

    pub(crate) fn system(&mut self) -> &mut FontSystem {
        &mut self.system
    }

    pub(crate) fn load(&mut self, font: FontData) {
        self.system.db_mut().load_font_source(fontdb::Source::Binary(Arc::new(font)));
        self.system.shape_run_cache = cosmic_text::ShapeRunCache::default();
        self.cache.clear();
        self.font_count += 1;
    }

    /// The size of `text` when it may be `width` wide.
    pub(crate) fn measure(&mut self, text: &Text, key: u64, width: Option<f32>) -> Size {
        let known = self.cache.get(&key).and_then(|cached| cached.paragraph.known_size(width));
        known.unwrap_or_else(|| self.paragraph(text, key, width).size())
    }

    /// `text`, whose fingerprint is `key`, broken into lines at `width`.
    pub(crate) fn paragraph(&mut self, text: &Text, key: u64, width: Option<f32>) -> Rc<Paragraph> {
        self.clock += 1;
        if let Some(cached) = self.cache.get_mut(&key).filter(|cached| cached.paragraph.fits(width)) {
            cached.last_used = self.clock;
            return Rc::clone(&cached.paragraph);
        }
        let known = self.cache.remove(&key);
        let is_new = known.is_none();
        let mut paragraph = known.map_or_else(|| Rc::new(self.prepare(text, key)), |cached| cached.paragraph);
        // This copies only if a row on screen still shows the text at another width.
        Rc::make_mut(&mut paragraph).break_lines(&mut self.system, width);
        // A wider line may show what its ellipsis hid.
        if is_new || text.overflow == Overflow::Ellipsis {
            let missing =
                paragraph.missing_characters().filter(|missing| self.reported_missing.insert(*missing));
            self.newly_missing.extend(missing);
        }
        self.cache.insert(key, Cached { paragraph: Rc::clone(&paragraph), last_used: self.clock });
        paragraph
    }

    /// Drops the oldest paragraphs that nothing shows.
    pub(crate) fn sweep(&mut self) {
        if self.bytes_since_sweep < SPARE_BYTES {
            return;
        }
        self.bytes_since_sweep = 0;
        if self.words.ends_generation() {
            self.system.shape_run_cache.trim(1);
        }
        let mut spare: Vec<_> = (self.cache.iter())
            .filter(|(_, cached)| Rc::strong_count(&cached.paragraph) == 1)
            .map(|(key, cached)| (cached.last_used, *key, cached.paragraph.content().len() + 1))
            .collect();
        spare.sort_unstable();
        let mut kept_bytes = 0;
        for (_, key, bytes) in spare.into_iter().rev() {
            kept_bytes += bytes;
            if kept_bytes > SPARE_BYTES {
                self.cache.remove(&key);
            }
        }
    }

    fn prepare(&mut self, text: &Text, key: u64) -> Paragraph {
        self.bytes_shaped += text.content.len();
        self.bytes_since_sweep += text.content.len() + 1;
        self.words.add(&text.content);
        let mut buffer = Buffer::new_empty(Metrics::new(text.style.size, text.style.line_height));
        buffer.set_tab_width(4);
        buffer.set_wrap(if text.overflow == Overflow::Run { Wrap::None } else { Wrap::WordOrGlyph });
        if text.overflow == Overflow::Ellipsis {
            buffer.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(1)));
        }

        let base = self.attributes(text.style, &SpanStyle::default());
        let mut line_starts = Vec::new();
        let mut start = 0;
        for line in text.content.split('\n') {
            let end = start + line.len();
            let mut attributes = AttrsList::new(&base);
            if !text.spans.is_empty() && !line.is_empty() {
                // cosmic-text splits a word only between spans, so a comma after code would be set as code.
                attributes.add_span(0..line.len(), &base);
            }
            for span in text.spans.iter().filter(|span| span.range.start < end && span.range.end > start) {
                let range = span.range.start.saturating_sub(start)..span.range.end.min(end) - start;
                attributes.add_span(range.clone(), &self.attributes(text.style, &span.style));
                if span.style.background.is_some() {
                    for edge in [range.start, range.end] {
                        widen_character_before(
                            &mut attributes,
                            &line[..edge],
                            FILL_PADDING / text.style.size,
                        );
                    }
                }
            }
            let mut line =
                BufferLine::new(without_breaks(line), LineEnding::None, attributes, Shaping::Advanced);
            // Never left to the script, since a box that is as wide as its text is measured from the left.
            line.set_align(Some(match text.align {
                Align::Left => cosmic_text::Align::Left,
                Align::Center => cosmic_text::Align::Center,
                Align::Right => cosmic_text::Align::Right,
            }));
            buffer.lines.push(line);
            line_starts.push(start);
            start = end + 1;
        }
        let shape_key = fingerprint((key, self.font_count));
        Paragraph::new(buffer, text, line_starts, shape_key)
    }

    fn attributes(&self, base: TextStyle, span: &SpanStyle) -> Attrs<'static> {
        let family = if span.code { Family::Mono } else { base.family };
        let mut attributes =
            Attrs::new().family(cosmic_text::Family::Name(self.family_names[family as usize]));
        if family == Family::Sans {
            attributes.weight = cosmic_text::Weight(span.weight.unwrap_or(base.weight) as u16);
        }
        if span.code {
            attributes = attributes.metrics(Metrics::new(base.size - 1.0, base.line_height));
        }
        if span.italic {
            attributes.style = cosmic_text::Style::Italic;
        }
        if base.tabular {
            let mut features = FontFeatures::new();
            features.enable(FeatureTag::new(b"tnum"));
            attributes.font_features = features;
        }
        attributes.color_opt = span
            .color
            .map(|Color([red, green, blue, alpha])| cosmic_text::Color::rgba(red, green, blue, alpha));
        attributes
    }
}

/// Makes room after the last character of `before`, without adding to the text.
fn widen_character_before(attributes: &mut AttrsList, before: &str, ems: f32) {
    if let Some((start, _)) = before.char_indices().next_back() {
        let own = AttrsOwned::new(&attributes.get_span(start));
        attributes.add_span(start..before.len(), &own.as_attrs().letter_spacing(ems));
    }
}

/// Blanks out, byte for byte, the characters that would start a new paragraph inside a line:
/// the shaper panics if those paragraphs run in different directions.
fn without_breaks(line: &str) -> String {
    let mut clean = String::with_capacity(line.len());
    for character in line.chars() {
        match character {
            '\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2029}' => {
                clean.extend(std::iter::repeat_n(' ', character.len_utf8()));
            }
            _ => clean.push(character),
        }
    }
    clean
}
