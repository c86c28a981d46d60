//! Importing, searching and pricing a month of sessions, beside agentsview; and a hub after a year of tasks.

mod ours;
mod peer;
mod process;
mod year;

use std::path::Path;

use autopilot_rig::history::{self, History, Shape};

use self::ours::Ours;
use self::peer::Peer;
use self::process::in_turns;
use crate::Result;
use crate::measured::Measured;

const MEGABYTE: f64 = 1e6;

pub(crate) fn measure(is_quick: bool) -> Result<Vec<Measured>> {
    let home = crate::artifacts::folder_on_disk()?;
    let history = history::write(home.path(), if is_quick { 20 } else { 1_000 }, &Shape::USUAL);
    let rounds = if is_quick { 3 } else { 15 };

    let (peer, peer_cost) = Peer::import(home.path())?;
    let ours = Ours::start(home.path())?;
    let first_sessions = ours.import()?;
    let cost = process::Cost::of(ours.process.id())?;
    let [stored, peer_stored] = [&ours.data, &peer.data].map(|folder| bytes_in(folder) as f64 / MEGABYTE);
    let about = format!("{} sessions of {:.0} MB", history.files.len(), history.bytes as f64 / MEGABYTE);
    let beside = |name: &str, ours: f64, peer: f64, target: f64, unit: &str| {
        let detail = format!("{ours:.2} and {peer:.2} {unit}, {about}");
        Measured::at_most(format!("history: {name}, over agentsview"), ours / peer, target, detail)
    };

    let usage = ours.usage()?;
    if usage.total.tokens != history.tokens {
        return Err(format!(
            "the history has {:?}, and the hub counts {:?}",
            history.tokens, usage.total.tokens
        )
        .into());
    }
    let peer_dollars = peer.dollars()?;
    let [usage_ms, peer_usage_ms] =
        in_turns(rounds.min(7), [&|| ours.usage().map(drop), &|| peer.dollars().map(drop)])?;
    let (query, [search_ms, peer_search_ms]) = slowest_search(&ours, &peer, &history, rounds)?;
    let mut results = vec![
        beside("CPU time of an import", cost.cpu_seconds, peer_cost.cpu_seconds, 0.5, "s"),
        beside("memory of an import", cost.peak_megabytes, peer_cost.peak_megabytes, 1.0, "MB"),
        Measured::at_most(
            "history: seconds until a client has the first sessions",
            first_sessions.as_secs_f64(),
            2.0,
            about.clone(),
        ),
        beside("bytes stored", stored, peer_stored, 1.2, "MB"),
        beside("the worst search over HTTP", search_ms, peer_search_ms, 1.0, &format!("ms for {query}")),
        beside("the whole process of `usage`", usage_ms, peer_usage_ms, 0.2, "ms"),
        Measured::at_most(
            "history: percent by which the dollars differ from agentsview's",
            (usage.total.cost_usd / peer_dollars - 1.0).abs() * 100.0,
            0.5,
            format!("${:.2} and ${peer_dollars:.2}, with every token exact", usage.total.cost_usd),
        ),
    ];
    drop((ours, peer));
    results.extend(year::measure(is_quick, rounds)?);
    Ok(results)
}

/// The query on which we do worst beside the peer, with the two times in milliseconds.
fn slowest_search(ours: &Ours, peer: &Peer, history: &History, rounds: usize) -> Result<(String, [f64; 2])> {
    let word = |rank: usize| &history.words[rank];
    let queries = [
        "marker7z".to_owned(),
        word(0).clone(),
        word(100).clone(),
        word(1_000).clone(),
        format!("{} {}", word(5), word(20)),
        format!("\"{} {}\"", word(0), word(1)),
    ];
    let mut times = Vec::new();
    for query in queries {
        let medians = in_turns(rounds, [&|| ours.search(&query), &|| peer.search(&query)])?;
        times.push((query, medians));
    }
    let ratio = |(_, [ours, peer]): &(String, [f64; 2])| ours / peer;
    Ok(times
        .into_iter()
        .max_by(|one, other| ratio(one).total_cmp(&ratio(other)))
        .ok_or("there is no query")?)
}

fn bytes_in(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| bytes_in(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
