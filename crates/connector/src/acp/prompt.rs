//! A message as ACP's blocks of content, with the files that it mentions.

use std::fs;
use std::path::{Path, PathBuf};

use autopilot_protocol::image::IMAGE_LIMIT;
use autopilot_protocol::queue::{Image, ImageType, Prompt};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use url::Url;

/// The most files of one message that are looked up.
const MENTION_LIMIT: usize = 32;

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// Each `@path` that names something in `folder` follows the text as a link, or as an image if it is one.
pub(super) fn blocks(prompt: &Prompt, folder: &Path, takes_images: bool) -> Vec<Value> {
    let context = prompt.context.iter().filter(|_| prompt.takes_context());
    // A message may be only images, and models refuse a text that is empty.
    let texts = context.chain([&prompt.text]).filter(|text| !text.trim().is_empty());
    let mut blocks: Vec<_> = texts.map(|text| text_block(text)).collect();
    blocks.extend(prompt.images.iter().filter(|_| takes_images).map(image_block));
    for (name, path) in mentioned_files(&prompt.text, folder) {
        match takes_images.then(|| read_image(&path)).flatten() {
            Some(image) => blocks.push(image_block(&image)),
            None => blocks.extend(link_block(name, &path)),
        }
    }
    blocks
}

fn image_block(image: &Image) -> Value {
    json!({"type": "image", "mimeType": image.mime_type, "data": image.data})
}

fn link_block(name: &str, path: &Path) -> Option<Value> {
    Some(json!({"type": "resource_link", "name": name, "uri": Url::from_file_path(path).ok()?.as_str()}))
}

fn read_image(path: &Path) -> Option<Image> {
    let mime_type = match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "png" => ImageType::Png,
        "jpg" | "jpeg" => ImageType::Jpeg,
        "gif" => ImageType::Gif,
        "webp" => ImageType::Webp,
        _ => return None,
    };
    fs::metadata(path)
        .ok()
        .filter(|file| file.is_file() && (1..=IMAGE_LIMIT as u64).contains(&file.len()))?;
    Some(Image { mime_type, data: BASE64_STANDARD.encode(fs::read(path).ok()?) })
}

/// The far end of a tunnel writes the text, so nothing outside `folder` is found, by whatever link.
fn mentioned_files<'a>(text: &'a str, folder: &Path) -> Vec<(&'a str, PathBuf)> {
    let Ok(root) = folder.canonicalize() else { return Vec::new() };
    let is_inside = |name: &&str| root.join(name).canonicalize().is_ok_and(|real| real.starts_with(&root));
    let mut files = Vec::new();
    for mention in mentions(text).take(MENTION_LIMIT) {
        let spellings = [mention, mention.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '`', '\''])];
        if let Some(name) = spellings.into_iter().filter(|name| !name.is_empty()).find(is_inside)
            && files.iter().all(|(known, _)| *known != name)
        {
            files.push((name, folder.join(name)));
        }
    }
    files
}

/// What follows each `@` that starts a word: up to the next space, or what is between double quotes.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('@').filter_map(|(at, _)| {
        let starts_word =
            text[..at].chars().next_back().is_none_or(|before| before.is_whitespace() || before == '(');
        let rest = Some(&text[at + 1..]).filter(|_| starts_word)?;
        match rest.strip_prefix('"') {
            Some(quoted) => Some(quoted.split_once('"')?.0),
            None => rest.split(char::is_whitespace).next(),
        }
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::{Value, json};

    use super::{Prompt, blocks};

    fn added(text: &str, takes_images: bool) -> Vec<Value> {
        let home = tempfile::tempdir().unwrap();
        let shop = home.path().join("shop");
        fs::create_dir(&shop).unwrap();
        for path in ["shop/a.js", "shop/read me.md", "shop/logo.PNG", "secret"] {
            fs::write(home.path().join(path), "abc").unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink("../secret", shop.join("link")).unwrap();
        let prompt = Prompt { text: text.to_owned(), ..Prompt::default() };
        let blocks = blocks(&prompt, &shop, takes_images).into_iter().skip(1);
        blocks.map(|block| block.get("name").cloned().unwrap_or(block)).collect()
    }

    #[test]
    fn a_mention_of_a_file_in_the_folder_becomes_a_link_once() {
        assert_eq!(added(r#"See @a.js, (@"read me.md") and @a.js."#, true), ["a.js", "read me.md"]);
    }

    #[test]
    fn any_other_at_sign_is_only_text() {
        assert_eq!(added("me@a.js @nobody @ @../secret @link @/etc/passwd @\"a.js", true), [""; 0]);
    }

    #[test]
    fn an_image_is_sent_as_one_where_the_agent_takes_images() {
        assert_eq!(
            added("@logo.PNG", true),
            [json!({"type": "image", "mimeType": "image/png", "data": "YWJj"})]
        );
        assert_eq!(added("@logo.PNG", false), ["logo.PNG"]);
    }
}
