//! Finds paths by a few of their letters, quickly enough to do so for each key.

use std::collections::BTreeSet;
use std::fmt;

use memchr::memmem;

#[derive(PartialEq, Eq)]
pub struct FileIndex {
    pub revision: String,
    /// Whether the checkout has more files than these.
    pub is_cut: bool,
    paths: Vec<String>,
    lowercase_paths: Lines,
    lowercase_names: Lines,
}

impl FileIndex {
    pub fn new(revision: String, paths: Vec<String>, is_cut: bool) -> Self {
        let names = paths.iter().map(|path| path.rsplit_once('/').map_or(path.as_str(), |(_, name)| name));
        let lowercase_names = Lines::lowercase(names);
        let lowercase_paths = Lines::lowercase(paths.iter().map(String::as_str));
        Self { revision, is_cut, paths, lowercase_paths, lowercase_names }
    }

    /// The paths that have the letters of `query` in order, best first. Those that fit alike keep their order.
    pub fn search(&self, query: &str, limit: usize) -> Vec<&str> {
        let query = query.to_lowercase();
        let at_start = format!("\n{query}");
        // These are lazy, so nothing is searched for a worse fit once there are enough better ones.
        let best_first = (self.lowercase_names.containing(&at_start))
            .chain(self.lowercase_names.containing(&query))
            .chain(self.lowercase_paths.containing(&query))
            .chain(self.lowercase_names.having_in_order(&query))
            .chain(self.lowercase_paths.having_in_order(&query));
        let mut seen = BTreeSet::new();
        best_first.filter(|index| seen.insert(*index)).take(limit).map(|index| &*self.paths[index]).collect()
    }
}

/// Many short texts as one, each after a line break. One search through that is far quicker than one in each.
#[derive(Default, PartialEq, Eq)]
struct Lines {
    text: String,
    /// Where each line ends.
    ends: Vec<usize>,
}

impl Lines {
    fn lowercase<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut this = Self::default();
        for line in lines {
            this.text.push('\n');
            if line.is_ascii() {
                this.text.push_str(line);
            } else {
                this.text.push_str(&line.to_lowercase());
            }
            this.ends.push(this.text.len());
        }
        this.text.make_ascii_lowercase();
        this
    }

    /// The index of the line of each occurrence.
    fn containing(&self, part: &str) -> impl Iterator<Item = usize> {
        let starts = memmem::find_iter(self.text.as_bytes(), part).filter(|start| *start < self.text.len());
        starts.map(|start| self.ends.partition_point(|end| *end <= start))
    }

    fn having_in_order(&self, letters: &str) -> impl Iterator<Item = usize> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let lines = starts.zip(&self.ends).map(|(start, end)| &self.text[*start..*end]);
        lines.enumerate().filter(move |(_, line)| has_in_order(line, letters)).map(|(index, _)| index)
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
