//! The samples in `corpus/`, each as it is and as the listings of an agent's tools show it.

use std::collections::BTreeMap;

use autopilot_text::redact::{MASK, redact};

use crate::made_up::Maker;

const DRAWS: u64 = 10;

/// What each listing puts before the line with this number.
const LISTINGS: [fn(usize) -> String; 7] = [
    |_| String::new(),
    |_| "-".to_owned(),
    |_| "+".to_owned(),
    |number| format!("{number:>6}\t"),
    |number| format!("{number:>6}→"),
    |number| format!("deploy/Shop2/settings.txt:{number}:"),
    |number| format!("settings.txt-{number}-"),
];

fn listed(text: &str, margin: fn(usize) -> String) -> String {
    text.split('\n').zip(8..).map(|(line, number)| format!("{}{line}\n", margin(number))).collect()
}

fn samples<'a>(file: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    file.split(separator).map(str::trim_end).filter(|sample| !sample.is_empty() && !sample.starts_with("##"))
}

/// The sample with its secrets drawn, and the same with a mask for each.
fn fill(sample: &str, maker: &mut Maker) -> (String, String) {
    let (mut text, mut masked) = (String::new(), String::new());
    for piece in sample.split_inclusive(['»', '›']) {
        let (plain, kind) = piece.split_once(['«', '‹']).unwrap_or((piece, "nothing"));
        let drawn = maker.make(kind.trim_end_matches(['»', '›']));
        text.extend([plain, &drawn]);
        masked.extend([plain, if kind.ends_with('»') { MASK } else { &drawn }]);
    }
    (text, masked)
}

#[test]
fn every_made_up_secret_is_masked_and_nothing_else() {
    let samples: Vec<_> = samples(include_str!("../../corpus/secrets.txt"), "\n\n").collect();
    let mut wrong = BTreeMap::new();
    for seed in 0..DRAWS {
        let mut maker = Maker(fastrand::Rng::with_seed(seed));
        for sample in &samples {
            let (text, masked) = fill(sample, &mut maker);
            for margin in LISTINGS {
                let (text, masked) = (listed(&text, margin), listed(&masked, margin));
                if let Some(got) = [redact(&text), redact(&masked)].into_iter().find(|got| *got != masked) {
                    wrong.entry(sample).or_insert(got.into_owned());
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    let secrets: usize = samples.iter().map(|sample| sample.matches('«').count()).sum();
    assert_eq!((samples.len(), secrets), (150, 178), "docs/security.md gives these figures");
}

#[test]
fn names_references_types_and_placeholders_stay_whole() {
    let lines = samples(include_str!("../../corpus/ordinary.txt"), "\n");
    let wrong: Vec<_> = lines
        .flat_map(|line| LISTINGS.map(|margin| listed(line, margin)))
        .filter_map(|text| Some(redact(&text).into_owned()).filter(|masked| *masked != text))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
