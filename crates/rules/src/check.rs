//! Finds the rules that can never match, and what they were likely meant to say.

use std::path::{Component, Path};

use autopilot_agents::programs;
use autopilot_protocol::action::{ToolKind, names};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::rule::{Effect, Rule};
use serde_json::Value;

use crate::case::host;
use crate::obstacle::Obstacle;
use crate::pattern::{ANYTHING, glob};
use crate::scope;
use crate::shell::Pattern;

/// In bytes.
const FIELD_LIMIT: usize = 4096;

/// Refuses a rule that could never match, with the reason.
pub fn check(rule: &Rule) -> Result<(), Invalid> {
    let Rule { tool, pattern, repository, .. } = rule;
    for (field, value) in [("tool", tool), ("pattern", pattern), ("repository", repository)] {
        if value.trim().is_empty() || value.len() > FIELD_LIMIT {
            return Err(Invalid::new(field, format!("must have 1 to {FIELD_LIMIT} bytes")));
        }
    }
    check_tool(rule).map_err(|problem| Invalid::new("tool", problem))?;
    check_repository(rule).map_err(|problem| Invalid::new("repository", problem))?;
    check_pattern(rule).map_err(|problem| Invalid::new("pattern", problem))
}

/// `rule` with the evident slips in its tool and its pattern corrected.
pub(crate) fn corrected(rule: &Rule) -> Rule {
    let tool = meant_tool(rule).map_or_else(|| rule.tool.trim().to_owned(), str::to_owned);
    let rule = Rule { tool, ..rule.clone() };
    Rule { pattern: meant_pattern(&rule), ..rule }
}

fn kind(rule: &Rule) -> ToolKind {
    let tool = match rule.effect {
        Effect::Allow => &rule.tool,
        Effect::Deny => names::common(&rule.tool).unwrap_or(rule.tool.trim()),
    };
    programs::action(tool, &Value::Null).kind
}

fn check_tool(rule: &Rule) -> Result<(), String> {
    let tool = rule.tool.trim();
    if let Some(meant) = meant_tool(rule) {
        return Err(format!("{:?} is not the name of a tool. Did you mean {meant}?", rule.tool));
    }
    let is_server = tool.strip_prefix(names::MCP_PREFIX).is_some_and(|rest| !rest.contains("__"));
    if is_server || tool.contains('*') || (rule.effect == Effect::Allow && tool != rule.tool) {
        return Err("must be the whole name of one tool, such as Bash or mcp__server__tool".to_owned());
    }
    if names::is_for_a_person(names::common(tool).unwrap_or(tool)) {
        return Err("puts a question or a plan to you, and no rule answers those".to_owned());
    }
    Ok(())
}

/// The common tool that the rule's is a slip for. Agents name their own tools, so other names are taken on trust.
fn meant_tool(rule: &Rule) -> Option<&'static str> {
    if kind(rule) != ToolKind::Other {
        return None;
    }
    let tool = rule.tool.trim();
    if let Some(name) = names::common(tool) {
        // Agents differ in the case of these names, and an allow rule for such a tool takes a star or a host.
        let is_usual_case = rule.tool == name.to_lowercase() || (rule.tool == tool && !is_capitalised(name));
        let takes_pattern = rule.pattern == ANYTHING || ToolKind::of_tool(name) == ToolKind::Fetch;
        let could_be_real = is_usual_case && takes_pattern;
        return (!could_be_real).then_some(name);
    }
    // As in `Bash(make)` or `Edit|Write`.
    let first_of_several = tool.split_once(['(', '|', ',']).and_then(|(first, _)| names::common(first));
    // Names such as `read_file` have real neighbours, such as `read_files`.
    let mut distinct = names::COMMON.into_iter().filter(|name| !name.contains('_'));
    first_of_several.or_else(|| distinct.find(|name| is_one_slip_apart(name, tool)))
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn is_one_slip_apart(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    one.chars().next() == other.chars().next() && strsim::osa_distance(&one, &other) == 1
}

fn check_repository(rule: &Rule) -> Result<(), String> {
    let repository = &rule.repository;
    let climbs = Path::new(repository).components().any(|part| part == Component::ParentDir);
    match repository.parse() {
        Ok(Target::Folder(folder))
            if folder.starts_with(['.', '~']) || folder.starts_with("file:") || climbs => {}
        Ok(Target::Folder(folder)) if folder != *repository => {
            return Err(format!("must have no space or quotes around it. Did you mean {folder}?"));
        }
        Ok(Target::Folder(_)) => return Ok(()),
        Ok(Target::GitHub(_)) if rule.effect == Effect::Allow => {
            return Err(
                "must be a folder's whole path, since no rule allows anything behind a tunnel".to_owned()
            );
        }
        Ok(Target::GitHub(name)) if Path::new(&name.to_string()) == Path::new(repository) => return Ok(()),
        Ok(Target::GitHub(name)) => return Err(format!("must be owner/name. Did you mean {name}?")),
        Err(_) => {}
    }
    Err("must be a folder's whole path, such as /home/me/shop, or owner/name. A room's name is neither"
        .to_owned())
}

fn check_pattern(rule: &Rule) -> Result<(), String> {
    let problem = pattern_problem(rule);
    let Some(problem) = problem else { return Ok(()) };
    let meant = Rule { pattern: meant_pattern(rule), ..rule.clone() };
    if meant.pattern.is_empty() || pattern_problem(&meant).is_some() {
        return Err(problem);
    }
    Err(format!("{problem}. Did you mean “{}”?", meant.pattern))
}

fn pattern_problem(rule: &Rule) -> Option<String> {
    let pattern = &rule.pattern;
    let is_allow = rule.effect == Effect::Allow;
    let always_asks = |obstacle: Obstacle| format!("can never be allowed, because {obstacle}");
    let unless = |is_valid: bool, requirement: &str| (!is_valid).then(|| requirement.to_owned());
    match kind(rule) {
        _ if !is_allow && pattern == ANYTHING => None,
        ToolKind::Run => match Pattern::parse(pattern) {
            Some(pattern) => command_obstacle(&pattern).filter(|_| is_allow).map(always_asks),
            None => Some(
                "must be one plain command, such as `cargo test`. A last * stands for any more arguments"
                    .to_owned(),
            ),
        },
        ToolKind::Read | ToolKind::Edit if is_allow && scope::names_protected(Path::new(pattern)) => {
            Some(always_asks(Obstacle::Protected))
        }
        ToolKind::Read | ToolKind::Edit => glob_problem(rule).map(str::to_owned),
        ToolKind::Fetch => {
            unless(pattern == ANYTHING || is_host(pattern), "must be * or a host, such as docs.rs")
        }
        ToolKind::Other => unless(
            pattern == ANYTHING || is_host(pattern),
            "must be * or a host, as this tool is not known to take a command or a path. Bash, Read and Edit are",
        ),
        _ => unless(
            pattern == ANYTHING,
            "must be * for this tool. To keep files from a search, deny Read for them",
        ),
    }
}

/// What would keep the command from being allowed in any checkout.
fn command_obstacle(pattern: &Pattern) -> Option<Obstacle> {
    let mut pieces = pattern.start.arguments().flat_map(|(_, word)| scope::pieces(word).unwrap_or_default());
    pattern.start.obstacle().or_else(|| {
        pieces.find_map(|piece| match Path::new(piece) {
            _ if scope::climbs(piece) => Some(Obstacle::Climbs),
            // A whole path may lead to a worktree that is kept in such a folder.
            path if path.is_relative() && scope::names_protected(path) => Some(Obstacle::Protected),
            _ => None,
        })
    })
}

fn glob_problem(rule: &Rule) -> Option<&'static str> {
    let pattern = &rule.pattern;
    let has_part = |wanted: &[&str]| pattern.split('/').any(|part| wanted.contains(&part));
    if unwrapped(pattern) != pattern {
        Some("must have no space or quotes around it")
    } else if pattern.starts_with(['/', '~']) || has_part(&[".."]) {
        Some("must be a path within the repository, such as src/**")
    } else if pattern.ends_with('/') || names_folder(&rule.repository, pattern) {
        Some("names a folder, and so matches none of the files in it")
    } else if has_part(&["", "."]) || pattern.contains('\\') {
        Some("must have no ./, // or \\, since paths are compared without those")
    } else if pattern.starts_with('!') && pattern.contains('*') {
        Some("cannot be negated with !. Add a deny rule for the exception")
    } else if glob(pattern).is_none() {
        Some("must be a glob such as src/**, with each [ and { closed")
    } else {
        None
    }
}

fn names_folder(repository: &str, pattern: &str) -> bool {
    let path = Path::new(repository).join(pattern);
    path.is_absolute() && path.is_dir()
}

fn is_host(pattern: &str) -> bool {
    let is_plain = !pattern.contains('*') && !pattern.ends_with('.');
    is_plain && url::Host::parse(pattern).is_ok_and(|host| host.to_string() == pattern)
}

fn unwrapped(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`'])
}

fn meant_pattern(rule: &Rule) -> String {
    let pattern = rule.pattern.trim();
    match kind(rule) {
        _ if pattern == ANYTHING => ANYTHING.to_owned(),
        // As in `git push*`, or `git push:*`.
        ToolKind::Run => {
            // Text that is pasted from a page may have no-break spaces.
            let pattern = pattern.replace('\u{a0}', " ");
            match pattern.strip_suffix('*') {
                Some(start) => format!("{} *", start.trim_end_matches([' ', ':', '*'])),
                None => pattern,
            }
        }
        ToolKind::Read | ToolKind::Edit => meant_glob(&rule.repository, unwrapped(pattern)),
        _ => host(pattern).or_else(|| host(&format!("https://{pattern}"))).unwrap_or_default(),
    }
}

fn meant_glob(repository: &str, pattern: &str) -> String {
    let within = Path::new(pattern).strip_prefix(repository).ok().and_then(Path::to_str);
    let parts = within.unwrap_or(pattern).split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let plain = parts.collect::<Vec<_>>().join("/");
    let is_folder = pattern.ends_with(['/', '\\']) || names_folder(repository, &plain);
    match plain.as_str() {
        "" => "**".to_owned(),
        folder if is_folder && !folder.ends_with("**") => format!("{folder}/**"),
        _ => plain,
    }
}
