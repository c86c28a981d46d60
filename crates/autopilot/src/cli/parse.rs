//! Parsers for the values of arguments. Each error says what to give instead.

use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::{NotARepo, Target};
use serde_json::{Map, Value};
use url::Url;
use wgpui::Size;

/// A folder that exists wins over a repository of the same name.
pub(super) fn target(text: &str) -> Result<Target, NotARepo> {
    if Path::new(text).exists()
        && let Ok(path) = std::path::absolute(text)
        && let Some(folder) = path.to_str()
    {
        return Ok(Target::Folder(folder.to_owned()));
    }
    text.parse()
}

/// A time with no zone is the user's, and a length counts back from now.
pub(super) fn time(text: &str) -> Result<Timestamp, &'static str> {
    let now = jiff::ZonedDateTime::now();
    let local = || now.time_zone().to_timestamp(text.parse().ok()?).ok();
    let ago = || Some(now.checked_sub(text.parse::<jiff::Span>().ok()?.abs()).ok()?.timestamp());
    let time = text.parse::<jiff::Timestamp>().ok().or_else(local).or_else(ago);
    let time = time.ok_or("give a time such as 2026-02-09T10:30, or a length such as 90m, 2h or 3d")?;
    Ok(Timestamp(time.as_millisecond()))
}

/// The end of a period. A day with no time is part of it, as in the Cost view.
pub(super) fn end(text: &str) -> Result<Timestamp, &'static str> {
    let day = text.parse::<jiff::civil::Date>().ok().filter(|day| day.to_string() == text);
    match day.and_then(|day| day.tomorrow().ok()) {
        Some(next_day) => time(&next_day.to_string()),
        None => time(text),
    }
}

pub(super) fn size(text: &str) -> Result<Size, &'static str> {
    const REMEDY: &str = "give a width and a height from 1 to 16384, such as 1280x800";
    let side = |text: &str| match text.parse::<u16>() {
        Ok(length @ 1..=16_384) => Ok(f32::from(length)),
        _ => Err(REMEDY),
    };
    let (width, height) = text.split_once(['x', 'X']).ok_or(REMEDY)?;
    Ok(Size::new(side(width)?, side(height)?))
}

pub(super) fn scale(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|scale| (1.0..=4.0).contains(scale)).ok_or("give a number from 1 to 4")
}

pub(super) fn web_address(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.path() == "/" => Ok(url),
        _ => Err("give an address with no path, such as https://hub.example.com"),
    }
}

pub(super) fn json_object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text)
        .map_err(|error| format!(r#"data must be a JSON object, such as '{{"status":"working"}}' ({error})"#))
}
