//! Shortcuts under a keyboard layout that has no Latin letters.

use wgpui::Key;

/// Where the Latin letters end, with their accents, in Unicode.
const LAST_LATIN: char = '\u{24f}';

/// The key as shortcuts know it. One that types a letter of another script counts as the key in its place on a
/// US keyboard. `code` names that place, as the UI Events standard does.
pub(crate) fn shortcut_key(key: Key, code: &str) -> Key {
    match key {
        Key::Character(letter) if letter > LAST_LATIN && letter.is_alphabetic() => {
            us_character(code).map_or(key, Key::Character)
        }
        _ => key,
    }
}

fn us_character(code: &str) -> Option<char> {
    Some(match code {
        "Backquote" => '`',
        "Backslash" => '\\',
        "BracketLeft" => '[',
        "BracketRight" => ']',
        "Comma" => ',',
        "Period" => '.',
        "Slash" => '/',
        _ => code.strip_prefix("Key")?.parse::<char>().ok()?.to_ascii_lowercase(),
    })
}

#[cfg(test)]
mod tests {
    use super::{Key, shortcut_key};

    #[test]
    fn only_a_letter_of_another_script_goes_by_its_place() {
        // Russian twice, Greek, French, Dvorak, German, and a key that is nowhere on a US keyboard.
        let cases = [
            ('ш', "KeyI", 'i'),
            ('б', "Comma", ','),
            ('κ', "KeyK", 'k'),
            ('a', "KeyQ", 'a'),
            ('c', "KeyI", 'c'),
            ('ü', "BracketLeft", 'ü'),
            ('ろ', "IntlRo", 'ろ'),
        ];
        for (typed, code, expected) in cases {
            assert_eq!(shortcut_key(Key::Character(typed), code), Key::Character(expected));
        }
    }
}
