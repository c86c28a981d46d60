//! The colour of an agent that asked for none.

use std::collections::BTreeMap;

/// Neighbours differ in hue. Red is left to failures.
const COLORS: [&str; 9] = ["blue", "orange", "teal", "magenta", "yellow", "cyan", "pink", "green", "purple"];

/// The colour of `name`, which is one of `agents`. While there are enough colours, no two agents share one.
/// In a larger room, the agents of one program still go through all of them in turn.
pub(crate) fn assigned<T>(name: &str, agents: &BTreeMap<String, T>) -> &'static str {
    if agents.len() > COLORS.len() {
        return COLORS[preferred(name)];
    }
    let mut names: Vec<_> = agents.keys().collect();
    // A later agent of a program has a higher number, and so takes no earlier one's colour.
    names.sort_by_key(|name| split(name).1);
    let mut is_taken = [false; COLORS.len()];
    for other in names {
        let mut candidates = (preferred(other)..).take(COLORS.len()).map(|index| index % COLORS.len());
        let index = candidates.find(|index| !is_taken[*index]).unwrap_or_default();
        if other == name {
            return COLORS[index];
        }
        is_taken[index] = true;
    }
    COLORS[preferred(name)]
}

fn preferred(name: &str) -> usize {
    let (stem, number) = split(name);
    let hash = stem
        .bytes()
        .fold(0_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1).rotate_left(13));
    (hash as usize % COLORS.len() + usize::from(number)) % COLORS.len()
}

/// `claude-2` is the second `claude`.
fn split(name: &str) -> (&str, u16) {
    name.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse().ok()?))).unwrap_or((name, 1))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::assigned;

    fn colors(room: &[String], of: &[String]) -> Vec<&'static str> {
        let agents: BTreeMap<_, _> = room.iter().map(|name| (name.clone(), ())).collect();
        of.iter().map(|name| assigned(name, &agents)).collect()
    }

    #[test]
    fn nine_agents_have_nine_colours_and_a_later_one_changes_none() {
        let names =
            ["claude", "codex", "gemini", "lead", "opencode", "claude-2", "codex-2", "claude-3", "claude-4"];
        let names = names.map(str::to_owned);
        assert_eq!(BTreeSet::from_iter(colors(&names, &names)).len(), 9);
        assert_eq!(colors(&names[..5], &names[..5]), colors(&names, &names[..5]));
    }

    #[test]
    fn in_a_large_room_the_latest_agents_of_a_program_differ() {
        let names: Vec<_> = (2..100).map(|number| format!("claude-{number}")).collect();
        assert_eq!(BTreeSet::from_iter(colors(&names, &names[89..])).len(), 9);
    }
}
