//! Looks into JSON text without building a tree of it.

use std::fmt;

use serde::Deserializer as _;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// How much of a tree some JSON would make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// At least the number of its values.
    pub values: usize,
    pub depth: usize,
}

impl Shape {
    /// The text need not be valid.
    pub fn of(json: &[u8]) -> Self {
        let mut shape = Self { values: 1, depth: 0 };
        let mut depth = 0_usize;
        let mut at = 0;
        while let Some(byte) = json.get(at) {
            at += 1;
            match byte {
                b'"' => at = end_of_string(json, at),
                b',' => shape.values += 1,
                b'[' | b'{' => {
                    depth += 1;
                    shape.values += 1;
                    shape.depth = shape.depth.max(depth);
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        shape
    }
}

/// The place after the quote that closes the string in which `at` lies.
fn end_of_string(json: &[u8], mut at: usize) -> usize {
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found;
        if json[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
    json.len()
}

/// Whether `json` has more than `limit` values. Each takes a byte, so most texts need no look.
pub fn has_more_values(json: &[u8], limit: usize) -> bool {
    json.len() > limit && Shape::of(json).values > limit
}

/// A field of an object with its name, or an item of an array with none.
type Visit<'a, 'json> = dyn FnMut(Option<String>, &'json RawValue) -> serde_json::Result<()> + 'a;

/// Gives each field or item of `json` to `visit`. It fails for anything but an object or an array.
pub fn for_each_child<'json>(json: &'json str, visit: &mut Visit<'_, 'json>) -> serde_json::Result<()> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.deserialize_any(Children(visit))?;
    reader.end()
}

/// The last field of an object that has this name, as a parser would have it.
pub fn field<'json>(object: &'json str, wanted: &str) -> serde_json::Result<Option<&'json RawValue>> {
    let mut found = None;
    for_each_child(object, &mut |name, value| {
        if name.as_deref() == Some(wanted) {
            found = Some(value);
        }
        Ok(())
    })?;
    Ok(found)
}

/// Writes a field or an item again, given its name, its value and the text so far.
type Rewrite<'a, 'json> = dyn FnMut(Option<&str>, &'json str, &mut String) -> serde_json::Result<()> + 'a;

/// Appends an object or an array to `out`, with the values that `write_value` gives its children.
pub fn rewrite<'json>(
    json: &'json str,
    out: &mut String,
    write_value: &mut Rewrite<'_, 'json>,
) -> serde_json::Result<()> {
    rewrite_renaming(json, out, &|name| name.to_owned(), write_value)
}

pub(crate) fn rewrite_renaming<'json>(
    json: &'json str,
    out: &mut String,
    rename: &dyn Fn(&str) -> String,
    write_value: &mut Rewrite<'_, 'json>,
) -> serde_json::Result<()> {
    let is_object = json.trim_start().starts_with('{');
    out.push(if is_object { '{' } else { '[' });
    let start = out.len();
    for_each_child(json, &mut |name, value| {
        if out.len() > start {
            out.push(',');
        }
        if let Some(name) = &name {
            out.push_str(&serde_json::to_string(&rename(name))?);
            out.push(':');
        }
        write_value(name.as_deref(), value.get(), out)
    })?;
    out.push(if is_object { '}' } else { ']' });
    Ok(())
}

struct Children<'a, 'json>(&'a mut Visit<'a, 'json>);

impl<'json> Visitor<'json> for Children<'_, 'json> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<Map: MapAccess<'json>>(self, mut fields: Map) -> Result<(), Map::Error> {
        while let Some((name, value)) = fields.next_entry()? {
            (self.0)(Some(name), value).map_err(Map::Error::custom)?;
        }
        Ok(())
    }

    fn visit_seq<List: SeqAccess<'json>>(self, mut items: List) -> Result<(), List::Error> {
        while let Some(item) = items.next_element()? {
            (self.0)(None, item).map_err(List::Error::custom)?;
        }
        Ok(())
    }
}
