use autopilot_model::code::{Code, split_lines};
use autopilot_model::markdown::{Content, Document, Inline, code, escape};
use proptest::prelude::{Strategy, prop, proptest};

const PIECES: [&str; 24] = [
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "word ",
    "晴れ",
    "# ",
    "- ",
    "1. ",
    "> ",
    "  ",
    "    ",
    "```",
    "```sh\n",
    "**",
    "`",
    "---",
    "===",
    "| a | b |\n",
    "|--|--|",
    "[x] ",
    "<div>",
    "[l](https://example.com)",
    "~~",
];

fn source() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40).prop_map(|pieces| pieces.concat())
}

fn paragraphs(source: &str) -> Vec<Inline> {
    let inline = |block: &autopilot_model::markdown::Block| match &block.content {
        Content::Paragraph(inline) => Some(inline.clone()),
        _ => None,
    };
    Document::parse(source).blocks().filter_map(inline).collect()
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn streamed_markdown_equals_whole_markdown(source in source(), step in 1..9_usize) {
        let mut streamed = Document::default();
        for (end, _) in source.char_indices().step_by(step).chain([(source.len(), ' ')]) {
            streamed.grow(&source[..end]);
        }
        // A plain last line leaves nothing held back.
        let source = source + "\n\nend";
        streamed.grow(&source);
        assert_eq!(streamed.blocks().collect::<Vec<_>>(), Document::parse(&source).blocks().collect::<Vec<_>>());
    }

    #[test]
    fn escaped_text_is_shown_as_it_is(text in "[!-~]([ -~晴]{0,30}[!-~])?") {
        assert_eq!(paragraphs(&escape(&text)), [Inline { text: text.clone(), spans: Vec::new() }]);
        assert_eq!(paragraphs(&format!("a {}", code(&text)))[0].text, format!("a {text}"));
    }

    #[test]
    fn colours_lie_in_order_on_whole_characters(
        text in "([\"'/*#\\\\\t\n(){}<>: ]|晴|e\u{301}|fn |12|\x1b\\[3[0-7]m|\r){0,30}",
        language in prop::sample::select(&["rust", "py", "ts", "json", "sh", "yaml", "html", "diff", "md"][..]),
    ) {
        for row in Code::new(&text, language).rows() {
            let inks = row.inks();
            assert!(inks.iter().all(|(bytes, _)| row.text().get(bytes.clone()).is_some()));
            assert!(inks.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));
        }
    }

    #[test]
    fn splitting_into_rows_loses_nothing(lengths in prop::collection::vec(prop::sample::select(&[0, 1, 30, 900][..]), 1..80)) {
        let text = lengths.iter().map(|length| "晴".repeat(*length)).collect::<Vec<_>>().join("\n");
        let rows: Vec<_> = split_lines(&text).collect();
        assert!(rows.iter().all(|row| row.len() <= 2048 && row.lines().count() <= 32));
        assert_eq!(rows.concat().replace('\n', ""), text.replace('\n', ""));
    }
}

#[test]
fn only_web_and_mail_addresses_become_links() {
    let source = "[a](https://example.com) [b](javascript:alert(1)) [c](file:///etc/passwd) [d](docs/x.md) ![e](http://example.com/x.png) <me@example.com>";
    let links: Vec<_> =
        paragraphs(source).remove(0).spans.into_iter().filter_map(|(_, emphasis)| emphasis.link).collect();
    assert_eq!(
        links,
        ["https://example.com".into(), "http://example.com/x.png".into(), "mailto:me@example.com".into()]
    );
}

#[test]
fn a_huge_paragraph_is_many_small_rows() {
    let rows = paragraphs(&"x".repeat(100_000));
    assert!(rows.iter().all(|row| row.text.len() <= 2048));
    assert_eq!(rows.iter().map(|row| row.text.len()).sum::<usize>(), 100_000);
}

#[test]
fn a_comment_keeps_its_lines_where_a_file_joins_them() {
    let documents = [Document::parse_comment("one\r\ntwo"), Document::parse_file("one\r\ntwo", None)];
    for (document, expected) in documents.iter().zip(["one\ntwo", "one two"]) {
        let content = &document.blocks().next().unwrap().content;
        assert!(matches!(content, Content::Paragraph(inline) if inline.text == expected), "{content:?}");
    }
}

#[test]
fn a_comment_marks_its_images_however_they_are_written() {
    for source in ["![](https://example.com/a.png)", "<img src=a.png />", "See <img src=a.png /> here"] {
        let document = Document::parse_comment(source);
        let content = &document.blocks().next().unwrap().content;
        assert!(matches!(content, Content::Paragraph(inline) if inline.text.contains("[image]")), "{source}");
    }
}
