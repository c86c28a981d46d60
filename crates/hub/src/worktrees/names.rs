//! Names for branches and folders.

use std::path::Path;

use autopilot_git::command::{git, git_text};
use autopilot_text::plain::first_characters;
use autopilot_text::redact::{MASK, redact};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::error::{Result, WorktreeError};

/// The last part of a sandboxed task's branch.
pub(super) const SANDBOXED: &str = "sandbox";
const WORD_LIMIT: usize = 5;
/// A name that is cut after one of these reads as broken off.
const DANGLING_WORDS: [&str; 12] =
    ["a", "an", "and", "at", "for", "from", "in", "of", "on", "the", "to", "with"];
const LENGTH_LIMIT: usize = 40;
/// In characters. A secret that starts among the first words is seen whole within this.
const EXAMINED_LENGTH: usize = 4_000;

/// The first words of `text`, in lower-case ASCII with hyphens between them. It never holds a secret.
pub(super) fn slug(text: &str, fallback: &str) -> String {
    let text = redact(first_characters(text, EXAMINED_LENGTH)).replace(MASK, " ").replace(['\'', '’'], "");
    // Upper case spells ß as SS, and decomposing parts a letter from its accent.
    let text: String = text.to_uppercase().nfd().filter(|letter| !is_combining_mark(*letter)).collect();
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let mut slug = String::new();
    for word in words.filter(|word| !word.is_empty() && word.is_ascii()).take(WORD_LIMIT) {
        if slug.is_empty() {
            slug.push_str(first_characters(word, LENGTH_LIMIT));
        } else if slug.len() + word.len() < LENGTH_LIMIT {
            slug.extend(["-", word]);
        } else {
            break;
        }
    }
    slug.make_ascii_lowercase();
    while let Some((start, _)) = slug.rsplit_once('-').filter(|(_, last)| DANGLING_WORDS.contains(last)) {
        slug.truncate(start.len());
    }
    if slug.is_empty() { fallback.to_owned() } else { slug }
}

/// A name from the prompt that no branch, tag or remote branch has, and that is not `reserved`.
pub(super) async fn free_branch(repository: &Path, prompt: &str, reserved: &[String]) -> Result<String> {
    let mut taken = ref_names(repository, "lstrip=2", &["refs/heads", "refs/tags"]).await?;
    taken.extend(ref_names(repository, "lstrip=3", &["refs/remotes"]).await?);
    taken.extend_from_slice(reserved);
    // Where the file system ignores case, git would take `head` for this.
    taken.push("HEAD".to_owned());
    let stem = slug(prompt, "task");
    let mut name = stem.clone();
    let mut number = 1;
    while taken.iter().any(|other| collide(&name, other)) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    Ok(name)
}

/// Fails unless a branch can be made under the `name` that the user chose.
pub(super) async fn require_free_branch(repository: &Path, name: &str, reserved: &[String]) -> Result<()> {
    let is_special = name.starts_with('-') || name.eq_ignore_ascii_case("HEAD") || name == "@";
    if is_special || git(repository, &["check-ref-format", &format!("refs/heads/{name}")]).await.is_err() {
        return Err(WorktreeError::BadBranch(name.to_owned()));
    }
    let taken = ref_names(repository, "lstrip=2", &["refs/heads", "refs/tags"]).await?;
    if let Some(other) = taken.into_iter().find(|other| collide(name, other)) {
        return Err(WorktreeError::BranchExists(name.to_owned(), other));
    }
    match reserved.iter().find(|other| collide(name, other)) {
        Some(other) => Err(WorktreeError::BranchReserved(name.to_owned(), other.clone())),
        None => Ok(()),
    }
}

async fn ref_names(repository: &Path, part: &str, prefixes: &[&str]) -> Result<Vec<String>> {
    let format = format!("--format=%(refname:{part})");
    let listing = git_text(repository, &[&["for-each-ref", &format], prefixes].concat()).await?;
    Ok(listing.lines().map(str::to_owned).collect())
}

/// Git keeps refs as files, so `fix` rules out `Fix` and `fix/cart`. A sandboxed task's branch takes its whole folder.
fn collide(one: &str, other: &str) -> bool {
    let other =
        other.rsplit_once('/').filter(|(_, last)| *last == SANDBOXED).map_or(other, |(folder, _)| folder);
    one.split('/').zip(other.split('/')).all(|(one, other)| one.eq_ignore_ascii_case(other))
}
