//! Keeps JSON with very many values as text.
//!
//! A parsed value takes about a hundred bytes, however short it is written, so 11 MiB of `[0,0,…]` would take over a
//! gigabyte. Such a field is *bulk*. The room's logic gets a small stand-in for it, and the stored frame gets its text.

#[cfg(test)]
mod tests;

use std::borrow::Cow;

use autopilot_protocol::room::{Invalid, Record};
use autopilot_protocol::tunnel::Up;
use autopilot_text::cut;
use serde::de::Error as _;

use crate::mask::json::mask_text;
use crate::post::{DEPTH_LIMIT, too_deep};
use crate::raw_json::{self, Shape, has_more_values};

/// JSON of up to this many values is parsed whole.
pub const VALUE_LIMIT: usize = 50_000;
/// In larger JSON, a part of up to this many values is still parsed.
const SMALL_VALUES: usize = 64;
/// Of a body with bulk, and of a stand-in.
const FIELD_LIMIT: usize = 200;
/// Enough for any preview.
const EXCERPT_BYTES: usize = 4 * 1024;
/// The fields of a call or an event that may hold any JSON.
const FREE_FIELDS: [&str; 4] = ["input", "result", "error_details", "data"];

/// The masked text of each field of a post that is too large to parse.
#[derive(Debug, Default)]
pub struct Bulk(Vec<(String, String)>);

impl Bulk {
    /// Gives the body of a post with a stand-in for each such field.
    pub fn split(body: &[u8]) -> Result<(Cow<'_, [u8]>, Self), Invalid> {
        let mut bulk = Self::default();
        if !has_more_values(body, VALUE_LIMIT) {
            return Ok((body.into(), bulk));
        }
        if Shape::of(body).depth > DEPTH_LIMIT + 1 {
            return Err(too_deep());
        }
        let malformed = |cause: String| Invalid::new("body", format!("must be a JSON object: {cause}"));
        let body = str::from_utf8(body).map_err(|error| malformed(error.to_string()))?;
        let mut lean = String::new();
        let mut count = 0;
        let mut split_field = |name: Option<&str>, value: &str, out: &mut String| {
            count += 1;
            let Some(name) = name.filter(|_| count <= FIELD_LIMIT) else {
                return Err(serde_json::Error::custom(format!("expected at most {FIELD_LIMIT} fields")));
            };
            bulk.0.retain(|(earlier, _)| earlier != name);
            if is_small(value) {
                out.push_str(value);
                return Ok(());
            }
            let masked = mask_text(value)?;
            write_stand_in(&masked, EXCERPT_BYTES, out)?;
            if FREE_FIELDS.contains(&name) {
                bulk.0.push((name.to_owned(), masked));
            }
            Ok(())
        };
        raw_json::rewrite(body.trim_start_matches('\u{feff}'), &mut lean, &mut split_field)
            .map_err(|error| malformed(error.to_string()))?;
        Ok((lean.into_bytes().into(), bulk))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts each field in the place of its stand-in, in the frame of a call or an event.
    pub fn restore_in(&self, frame: String) -> serde_json::Result<String> {
        if self.is_empty() {
            return Ok(frame);
        }
        let capacity = frame.len() + self.0.iter().map(|(_, text)| text.len()).sum::<usize>();
        rewrite_free_fields(&frame, capacity, &mut |name, value, out| {
            out.push_str(self.0.iter().find(|(own, _)| own == name).map_or(value, |(_, text)| text));
            Ok(())
        })
    }
}

/// Parses a stored frame. What is too large to parse becomes a string of its JSON, in which words can still be found.
pub fn read_record(frame: &str) -> serde_json::Result<Record> {
    if !has_more_values(frame.as_bytes(), VALUE_LIMIT) {
        return serde_json::from_str(frame);
    }
    let lean = rewrite_free_fields(frame, frame.len(), &mut |_, value, out| {
        if is_small(value) {
            out.push_str(value);
            return Ok(());
        }
        write_stand_in(value, usize::MAX, out)
    })?;
    serde_json::from_str(&lean)
}

/// Parses a connector's frame. A result that is too large to parse becomes a string of its JSON.
pub fn read_tunnel_frame(frame: &str) -> serde_json::Result<Up> {
    if !has_more_values(frame.as_bytes(), VALUE_LIMIT) {
        return serde_json::from_str(frame);
    }
    let mut lean = String::with_capacity(frame.len());
    flatten_results(frame, &[Some("reports"), None, Some("call"), Some("result")], &mut lean)?;
    serde_json::from_str(&lean)
}

/// `path` leads to the results, with `None` for each item of a list.
fn flatten_results(json: &str, path: &[Option<&str>], out: &mut String) -> serde_json::Result<()> {
    if !has_more_values(json.as_bytes(), VALUE_LIMIT) {
        out.push_str(json);
        return Ok(());
    }
    let Some((step, rest)) = path.split_first() else {
        out.push_str(&serde_json::to_string(&mask_text(json)?)?);
        return Ok(());
    };
    raw_json::rewrite(json, out, &mut |name, value, out| {
        if name == *step {
            return flatten_results(value, rest, out);
        }
        out.push_str(value);
        Ok(())
    })
}

type RewriteField<'a> = dyn FnMut(&str, &str, &mut String) -> serde_json::Result<()> + 'a;

fn rewrite_free_fields(frame: &str, capacity: usize, write: &mut RewriteField) -> serde_json::Result<String> {
    let mut rewritten = String::with_capacity(capacity);
    raw_json::rewrite(frame, &mut rewritten, &mut |name, content, out| {
        if !matches!(name, Some("call" | "event")) {
            out.push_str(content);
            return Ok(());
        }
        raw_json::rewrite(content, out, &mut |name, value, out| match name {
            Some(name) if FREE_FIELDS.contains(&name) => write(name, value, out),
            _ => {
                out.push_str(value);
                Ok(())
            }
        })
    })?;
    Ok(rewritten)
}

fn is_small(json: &str) -> bool {
    !has_more_values(json.as_bytes(), SMALL_VALUES)
}

/// An object keeps its first fields, so that an event still has its status and a call its command.
fn write_stand_in(json: &str, excerpt_bytes: usize, out: &mut String) -> serde_json::Result<()> {
    let as_string =
        |json: &str| serde_json::to_string(&json[..cut::floor(json, excerpt_bytes.min(json.len()))]);
    if !json.starts_with('{') {
        out.push_str(&as_string(json)?);
        return Ok(());
    }
    out.push('{');
    let mut count = 0;
    raw_json::for_each_child(json, &mut |name, value| {
        count += 1;
        if count <= FIELD_LIMIT {
            let value =
                if is_small(value.get()) { Cow::from(value.get()) } else { as_string(value.get())?.into() };
            out.extend([if count > 1 { "," } else { "" }, &serde_json::to_string(&name)?, ":", &value]);
        }
        Ok(())
    })?;
    out.push('}');
    Ok(())
}
