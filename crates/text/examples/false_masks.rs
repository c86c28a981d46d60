//! Prints each mask in folders of ordinary code, and fails if more than one in 100,000 lines is false.
//!
//! `false_masks CREDENTIALS FOLDER…`, which `scripts/masking-corpus` runs. `CREDENTIALS` lists the lines on which a
//! mask was judged to cover a credential. Every other mask counts as false.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use autopilot_text::redact::{MASK, find_secrets, redact};

const FEWEST_LINES: usize = 500_000;
const LINES_PER_FALSE_MASK: usize = 100_000;

#[derive(Default)]
struct Tally {
    lines: BTreeMap<&'static str, usize>,
    masks: usize,
    false_masks: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args_os().skip(1).map(PathBuf::from);
    let list = fs::read_to_string(arguments.next().ok_or("usage: false_masks CREDENTIALS FOLDER…")?)?;
    let credentials = judged_lines(&list)?;
    let mut tally = Tally::default();
    for folder in arguments {
        for path in files(&folder)? {
            let name = path.strip_prefix(folder.parent().unwrap_or(&folder))?.to_string_lossy();
            let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            if let Some(language) = language(&name, &text) {
                *tally.lines.entry(language).or_default() +=
                    text.lines().filter(|line| !line.trim().is_empty()).count();
                tally.print_masks(&name, &text, &credentials);
            }
        }
    }

    let lines: usize = tally.lines.values().sum();
    println!("{lines} lines that are not blank: {:?}", tally.lines);
    println!("{} masks, {} of them false", tally.masks, tally.false_masks);
    if lines < FEWEST_LINES {
        return Err(format!("fewer than {FEWEST_LINES} lines were read").into());
    }
    if tally.false_masks * LINES_PER_FALSE_MASK > lines {
        return Err(format!("more than one false mask in {LINES_PER_FALSE_MASK} lines").into());
    }
    Ok(())
}

impl Tally {
    fn print_masks(&mut self, file: &str, text: &str, credentials: &HashSet<(&str, usize)>) {
        let secrets = find_secrets(text);
        if !secrets.is_empty() {
            let later =
                redact(text).matches(MASK).count().saturating_sub(text.matches(MASK).count() + secrets.len());
            for _ in 0..later {
                println!("FALSE {file}: a mask from a later pass");
            }
            self.masks += later;
            self.false_masks += later;
        }
        for secret in secrets {
            let (before, after) = (&text[..secret.start], &text[secret.end..]);
            let line = before.matches('\n').count() + 1;
            let is_false = !credentials.contains(&(file, line));
            self.masks += 1;
            self.false_masks += usize::from(is_false);
            let before =
                before[before.floor_char_boundary(before.len().saturating_sub(60))..].rsplit('\n').next();
            println!(
                "{} {file}:{line}: {}«{:.40}»{:.20}",
                if is_false { "FALSE" } else { "credential" },
                before.unwrap_or_default().trim_start(),
                &text[secret],
                after.lines().next().unwrap_or_default(),
            );
        }
    }
}

/// Each entry of `list` is a file and its lines, as in `folder/file.rs 7 12-30`.
fn judged_lines(list: &str) -> Result<HashSet<(&str, usize)>, Box<dyn Error>> {
    let mut judged = HashSet::new();
    for entry in list.lines().filter(|entry| !entry.starts_with('#')) {
        let Some((file, spans)) = entry.split_once(' ') else { continue };
        for span in spans.split(' ') {
            let (first, last) = span.split_once('-').unwrap_or((span, span));
            judged.extend((first.parse()?..=last.parse()?).map(|line| (file, line)));
        }
    }
    Ok(judged)
}

/// The files under `folder` in order, without links.
fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            found.extend(files(&entry.path())?);
        } else if entry.file_type()?.is_file() {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}

fn language(name: &str, text: &str) -> Option<&'static str> {
    match name.rsplit('.').next()? {
        "rs" => Some("Rust"),
        "py" => Some("Python"),
        "js" | "mjs" | "cjs" => Some("JavaScript"),
        "ts" | "tsx" => Some("TypeScript"),
        "go" => Some("Go"),
        "yml" | "yaml" => Some("YAML"),
        "toml" => Some("TOML"),
        "sh" | "bash" => Some("shell"),
        _ => text
            .lines()
            .next()
            .filter(|first| {
                first.starts_with('#') && (first.ends_with("sh") || first.contains("shell-script"))
            })
            .map(|_| "shell"),
    }
}
