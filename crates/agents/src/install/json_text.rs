//! Adds to a JSON text and removes from it, and leaves every other byte as it is, comments included.
//!
//! The parser's own editor lays a container out anew when it adds to it, so removing would not give the user's
//! file back.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast};
use serde_json::Value;

const INDENT: &str = "  ";

/// One step from a container to what is in it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

pub(super) struct JsonText {
    byte_order_mark: &'static str,
    text: String,
    allows_comments: bool,
}

impl JsonText {
    /// A blank text stands for an empty object.
    pub(super) fn new(text: &str, allows_comments: bool) -> Self {
        let (byte_order_mark, text) =
            text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest));
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        Self { byte_order_mark, text: text.to_owned(), allows_comments }
    }

    pub(super) fn into_text(self) -> String {
        [self.byte_order_mark, &self.text].concat()
    }

    pub(super) fn value(&self) -> Result<Value, String> {
        self.parse().map(Value::from)
    }

    /// Adds `value` to the end of the container at `path`: to an object under `name`, or else to an array.
    pub(super) fn append(&mut self, path: &[Step], name: Option<&str>, value: &Value) -> Result<(), String> {
        let (inside, members) = self.container(path)?;
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let line_start = |depth: usize| format!("{newline}{}", INDENT.repeat(depth));
        let key = name.map(|name| format!("{}: ", Value::from(name))).unwrap_or_default();
        let mut member = format!("\n{key}{value:#}").replace('\n', &line_start(path.len() + 1));
        let content_end = inside.start + self.text[inside.clone()].trim_end().len();
        if inside.is_empty() {
            member.push_str(&line_start(path.len()));
        }
        self.text.insert_str(content_end, &member);
        if let Some(last) = members.last() {
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    /// Removes what is at `path`, with one comma and the space before it.
    pub(super) fn remove(&mut self, path: &[Step]) -> Result<(), String> {
        let Some((step, parent)) = path.split_last() else { return Ok(()) };
        let index = position(&self.node(parent)?, *step).ok_or(NOT_FOUND)?;
        let (inside, members) = self.container(parent)?;
        let member = members[index].clone();
        let (before, after) =
            (self.text[inside.start..member.start].trim_end(), &self.text[member.end..inside.end]);
        if before.is_empty() && after.trim().is_empty() {
            self.text.replace_range(inside, "");
            return Ok(());
        }
        // The line's end must stay if it may be what closes a comment.
        let follows_comment = before.lines().last().is_some_and(|line| line.contains("//"));
        let keeps_space = follows_comment && !after.starts_with(['\r', '\n']);
        let start = if keeps_space { member.start } else { inside.start + before.len() };
        let gap = match members.get(index + 1) {
            Some(next) => Some(member.end..next.start),
            None => index.checked_sub(1).map(|previous| members[previous].end..member.start),
        };
        let comma = gap.and_then(|gap| self.comma_in(gap));
        let mut cuts: Vec<_> = comma.into_iter().chain(std::iter::once(start..member.end)).collect();
        cuts.sort_by_key(|cut| cut.start);
        for cut in cuts.into_iter().rev() {
            self.text.replace_range(cut, "");
        }
        Ok(())
    }

    fn parse(&self) -> Result<Node<'_>, String> {
        let options = ParseOptions {
            allow_comments: self.allows_comments,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let parsed = parse_to_ast(&self.text, &CollectOptions::default(), &options);
        let root = parsed.map_err(|error| format!("it is no JSON object: {error}"))?.value;
        root.filter(|root| root.as_object().is_some()).ok_or_else(|| "it is no JSON object".to_owned())
    }

    fn node(&self, path: &[Step]) -> Result<Node<'_>, String> {
        let child = |node, step: &Step| match (position(&node, *step)?, node) {
            (index, Node::Object(mut object)) => Some(object.properties.swap_remove(index).value),
            (index, Node::Array(mut array)) => Some(array.elements.swap_remove(index)),
            _ => None,
        };
        Ok(path.iter().try_fold(self.parse()?, child).ok_or(NOT_FOUND)?)
    }

    /// The span between the brackets of the container at `path`, and that of each of its members.
    fn container(&self, path: &[Step]) -> Result<(Range<usize>, Vec<Range<usize>>), String> {
        let node = self.node(path)?;
        let members = match &node {
            Node::Object(object) => {
                object.properties.iter().map(|field| field.start()..field.end()).collect()
            }
            Node::Array(array) => array.elements.iter().map(|item| item.start()..item.end()).collect(),
            _ => return Err(NOT_FOUND.to_owned()),
        };
        Ok((node.start() + 1..node.end() - 1, members))
    }

    /// The comma between two members. A comment there may hold others.
    fn comma_in(&self, gap: Range<usize>) -> Option<Range<usize>> {
        let mut scanner = Scanner::new(&self.text[gap.clone()], &ScannerOptions::default());
        while scanner.scan().ok()?? != Token::Comma {}
        Some(gap.start + scanner.token_start()..gap.start + scanner.token_end())
    }
}

const NOT_FOUND: &str = "its hooks are not laid out as expected";

/// Of two fields with one name, the last counts.
fn position(node: &Node, step: Step) -> Option<usize> {
    match (node, step) {
        (Node::Object(object), Step::Field(name)) => {
            object.properties.iter().rposition(|field| field.name.as_str() == name)
        }
        (Node::Array(array), Step::Item(index)) => (index < array.elements.len()).then_some(index),
        _ => None,
    }
}
