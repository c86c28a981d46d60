//! Finds paths by a few of their letters, quickly enough to do so for each key.

use std::fmt;
use std::ops::Range;

/// How well a path fits, best first.
#[derive(Clone, Copy)]
enum Fit {
    StartsName,
    InName,
    InPath,
    ScatteredInName,
    ScatteredInPath,
}

const FITS: [Fit; 5] =
    [Fit::StartsName, Fit::InName, Fit::InPath, Fit::ScatteredInName, Fit::ScatteredInPath];

#[derive(PartialEq, Eq)]
struct Entry {
    /// Its bytes in [`FileIndex::lowercase`].
    path: Range<usize>,
    /// Where its file's name starts, within the path.
    name_start: usize,
}

#[derive(PartialEq, Eq)]
pub struct FileIndex {
    pub revision: String,
    /// Whether the checkout has more files than these.
    pub is_cut: bool,
    paths: Vec<String>,
    /// All paths in one piece, which a search reads from end to end.
    lowercase: String,
    entries: Vec<Entry>,
}

impl FileIndex {
    pub fn new(revision: String, paths: Vec<String>, is_cut: bool) -> Self {
        let mut lowercase = String::new();
        let entry = |path: &String| {
            let start = lowercase.len();
            lowercase.push_str(&path.to_lowercase());
            let name_start = lowercase[start..].rfind('/').map_or(0, |slash| slash + 1);
            Entry { path: start..lowercase.len(), name_start }
        };
        let entries = paths.iter().map(entry).collect();
        Self { revision, is_cut, paths, lowercase, entries }
    }

    /// The paths that have the letters of `query` in order, best first. Those that fit alike keep their order.
    pub fn search(&self, query: &str, limit: usize) -> Vec<&str> {
        let query = query.to_lowercase();
        let mut found: [Vec<&str>; FITS.len()] = Default::default();
        // Once there are enough that fit well, no path need be tried for a worse fit.
        let mut wanted = FITS.len();
        for (entry, original) in self.entries.iter().zip(&self.paths) {
            let path = &self.lowercase[entry.path.clone()];
            if !has_in_order(path, &query) {
                continue;
            }
            let name = &path[entry.name_start..];
            let Some(rank) = FITS[..wanted].iter().position(|fit| fit.holds(path, name, &query)) else {
                continue;
            };
            found[rank].push(original);
            while wanted > 0 && found[..wanted].iter().map(Vec::len).sum::<usize>() >= limit {
                wanted -= 1;
            }
            if wanted == 0 {
                break;
            }
        }
        found.into_iter().flatten().take(limit).collect()
    }
}

impl Fit {
    /// For a path that is known to have the letters in order.
    fn holds(self, path: &str, name: &str, query: &str) -> bool {
        match self {
            Self::StartsName => name.starts_with(query),
            Self::InName => name.contains(query),
            Self::InPath => path.contains(query),
            Self::ScatteredInName => has_in_order(name, query),
            Self::ScatteredInPath => true,
        }
    }
}

fn has_in_order(text: &str, letters: &str) -> bool {
    if letters.is_ascii() {
        let mut rest = text.bytes();
        letters.bytes().all(|letter| rest.any(|byte| byte == letter))
    } else {
        let mut rest = text.chars();
        letters.chars().all(|letter| rest.any(|character| character == letter))
    }
}

impl fmt::Debug for FileIndex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "FileIndex({} paths)", self.paths.len())
    }
}

#[cfg(test)]
mod tests {
    use super::FileIndex;

    fn index(paths: impl IntoIterator<Item = impl Into<String>>) -> FileIndex {
        FileIndex::new(String::new(), paths.into_iter().map(Into::into).collect(), false)
    }

    #[test]
    fn a_name_fits_better_than_a_folder_and_a_run_better_than_scattered_letters() {
        let worst_first = ["c/a/r/t", "src/chart.js", "cart/index.js", "src/my_cart.js", "src/Cart.js"];
        let files = index(worst_first.into_iter().chain(["README.md"]));
        assert_eq!(files.search("cArt", 10), Vec::from_iter(worst_first.into_iter().rev()));
    }

    #[test]
    fn letters_of_any_script_are_found_in_either_case() {
        assert_eq!(index(["İİ/Übersicht 検査.md", "other"]).search("ü検", 10), ["İİ/Übersicht 検査.md"]);
    }

    #[test]
    fn a_short_list_is_the_start_of_the_whole_one() {
        let letter = |number: usize| ["a", "b", "/"][number % 3];
        let word = |number: usize, length: u32| {
            String::from_iter((0..length).map(|at| letter(number / 3usize.pow(at))))
        };
        let files = index((0..729).map(|number| word(number * 11 % 729, 6)));
        for query in (0..4).flat_map(|length| (0..27).map(move |number| word(number, length))) {
            let whole = files.search(&query, usize::MAX);
            for limit in [1, 7, 50] {
                assert_eq!(files.search(&query, limit), whole[..limit.min(whole.len())], "{query}");
            }
        }
    }
}
