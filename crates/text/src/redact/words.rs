//! Splits names and values into words, and tells what a person wrote from what a machine drew at random.

/// The runs of digits and the words of `text`, in any naming style: `AWSAccess_key2` has `AWS`, `Access`, `key` and `2`.
pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let run =
            |from: usize, class: fn(&u8) -> bool| bytes[from..].iter().take_while(|byte| class(byte)).count();
        let length = match run(0, u8::is_ascii_uppercase) {
            0 => run(0, u8::is_ascii_digit) + run(0, u8::is_ascii_lowercase),
            1 => 1 + run(1, u8::is_ascii_lowercase),
            capitals if bytes.get(capitals).is_some_and(u8::is_ascii_lowercase) => capitals - 1,
            capitals => capitals,
        };
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word).filter(|word| !word.is_empty())
    })
}

/// Whether `word` is in `list`, whose words are separated by white space, in any case.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether any word of `text` is in `list`.
pub(super) fn has_any(text: &str, list: &str) -> bool {
    split(text).any(|word| is_among(word, list))
}

pub(super) fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` holds a long stretch that reads as no words do.
pub(super) fn is_random(text: &str) -> bool {
    text.split(['.', ' ']).any(|stretch| {
        let count = |class: fn(&u8) -> bool| stretch.bytes().filter(class).count();
        let (length, letters) = (count(u8::is_ascii_alphanumeric), count(u8::is_ascii_alphabetic));
        if length < 16 || letters == 0 {
            return false;
        }
        let numbers = split(stretch).filter(|word| is_number(word)).count();
        // A word that starts after a separator says less of chance than one that starts by its case.
        let words = split(stretch).count().saturating_sub((stretch.len() - length) / 2);
        let has_few_vowels = count(|byte| b"aeiouAEIOU".contains(byte)) * 4 < letters;
        let is_evenly_cased =
            count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) * 10 > letters * 3;
        let is_hexadecimal = count(|byte| byte.is_ascii_hexdigit() || *byte == b'-') == stretch.len();
        let signs = [numbers >= 3, has_few_vowels && numbers > 0, is_evenly_cased && length >= 24];
        let is_long_word = |word: &&str| {
            word.len() >= 5 && word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase)
        };
        let is_camel_case = split(stretch).filter(is_long_word).map(str::len).sum::<usize>() * 2 > length;
        words * 3 > length
            || words * 5 > length && signs.contains(&true) && !is_camel_case
            || is_hexadecimal && numbers > 0
    })
}
