//! Whether the user's rules answer a request. Wherever there is doubt, they do not, and a person is asked.
//!
//! A rule applies to the tool that it names. What its pattern is matched against, a command, files or a
//! host, follows from the request's action.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

mod scope;
mod shell;
#[cfg(test)]
mod tests;

use std::path::Path;

use autopilot_agents::programs;
use autopilot_protocol::action::{Invocation, ToolKind};
use autopilot_protocol::approval::Approval;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::rule::{Effect, Rule};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use scope::{CheckoutScope, Reach};
use shell::{Pattern, Script};

const ANYTHING: &str = "*";
/// In bytes.
const PATTERN_LIMIT: usize = 4096;
/// Each string given to an unknown tool is looked up as a path, so a call with more than this asks.
const STRING_LIMIT: usize = 32;

/// A request, and where it was made.
pub struct Case<'a> {
    pub tool: &'a str,
    /// The request, with its secrets.
    pub request: &'a Approval,
    /// The repository of the agent's room.
    pub repository: &'a str,
    /// Whether the agent is on this machine. Elsewhere links cannot be followed, so nothing is allowed.
    pub is_local: bool,
    /// Autopilot's own, which no rule can open to an agent.
    pub data_folder: &'a Path,
}

/// What a pattern is matched against.
enum Subject<'a> {
    Script(Script),
    Files(Vec<&'a str>),
    Other { host: Option<String> },
}

impl<'a> Case<'a> {
    /// The rules that answer it: one that denies, or else one that allows for each part.
    pub fn judge<'r>(&self, rules: &'r [Rule]) -> Option<(Effect, Vec<&'r Rule>)> {
        let subject = self.subject()?;
        let scope = self.scope();
        let (denying, allowing): (Vec<_>, Vec<_>) = rules
            .iter()
            .filter(|rule| self.is_governed_by(rule))
            .partition(|rule| rule.effect == Effect::Deny);
        if let Some(rule) =
            denying.iter().find(|rule| self.is_denied(&subject, scope.as_ref(), &rule.pattern))
        {
            return Some((Effect::Deny, vec![rule]));
        }
        // A command that only resembles a denied one is not refused, but neither does it run unasked.
        if let Subject::Script(script) = &subject {
            let mut denied = denying.iter().filter_map(|rule| Pattern::parse(&rule.pattern));
            if denied.any(|pattern| script.commands.iter().any(|words| pattern.is_subsequence_of(words))) {
                return None;
            }
        }
        Some((Effect::Allow, self.allow(&subject, scope?, &allowing)?))
    }

    /// The narrowest rules that allow it: a command exactly, a file, a host. None if no rule could.
    pub fn propose(&self) -> Vec<Rule> {
        let scope = self.scope();
        let patterns = match self.subject() {
            None => Vec::new(),
            Some(Subject::Script(script)) => script.commands.iter().map(shell_words::join).collect(),
            Some(Subject::Files(paths)) => {
                let files = paths.iter().filter_map(|path| scope.as_ref()?.allowable_path(path));
                files.map(|file| globset::escape(&file)).collect()
            }
            Some(Subject::Other { host }) => vec![host.unwrap_or_else(|| ANYTHING.to_owned())],
        };
        let mut rules = Vec::new();
        for pattern in patterns {
            let rule = Rule {
                effect: Effect::Allow,
                tool: self.tool.to_owned(),
                pattern,
                repository: self.repository.to_owned(),
            };
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        let can_be_saved = rules.iter().all(|rule| check(rule).is_ok());
        if can_be_saved && self.judge(&rules).is_some() { rules } else { Vec::new() }
    }

    /// A remote agent's requests have no action, since the hub does not take its word for one.
    fn invocation(&self) -> Invocation<'a> {
        let Approval { action, input, .. } = self.request;
        Invocation::from_action(action.clone().unwrap_or_else(|| programs::action(self.tool, input)), input)
    }

    fn is_governed_by(&self, rule: &Rule) -> bool {
        let names_tool = match rule.effect {
            Effect::Allow => rule.tool == self.tool,
            // A slip in typing the name must not undo a denial.
            Effect::Deny => rule.tool.trim().eq_ignore_ascii_case(self.tool),
        };
        names_tool && is_same_repository(&rule.repository, self.repository)
    }

    fn scope(&self) -> Option<CheckoutScope> {
        let folder = self.request.folder.as_deref().filter(|_| self.is_local)?;
        CheckoutScope::find(Path::new(self.repository), Path::new(folder), self.data_folder)
    }

    /// Questions and plans have none, as only a person can answer them.
    fn subject(&self) -> Option<Subject<'a>> {
        let invocation = self.invocation();
        if !self.request.questions.is_empty() || invocation.is_plan() {
            return None;
        }
        if let Some(command) = invocation.command() {
            return Some(Subject::Script(Script::parse(command)));
        }
        if matches!(invocation.kind(), ToolKind::Read | ToolKind::Edit) {
            return Some(Subject::Files(invocation.paths().chain(self.diff_paths()).collect()));
        }
        Some(Subject::Other { host: invocation.url().and_then(host) })
    }

    fn diff_paths(&self) -> impl Iterator<Item = &'a str> {
        self.request.diffs.iter().map(|diff| diff.path.as_str())
    }

    fn is_denied(&self, subject: &Subject, scope: Option<&CheckoutScope>, pattern: &str) -> bool {
        match subject {
            _ if pattern == ANYTHING => true,
            Subject::Script(script) => Pattern::parse(pattern)
                .is_some_and(|pattern| script.commands.iter().any(|words| pattern.matches_loosely(words))),
            Subject::Files(paths) => {
                glob(pattern).is_ok_and(|glob| paths.iter().any(|path| self.could_name(&glob, path, scope)))
            }
            Subject::Other { host } => host.as_deref() == Some(pattern),
        }
    }

    /// Whether `glob` matches `path` as it is written, or as it resolves.
    fn could_name(&self, glob: &GlobMatcher, path: &str, scope: Option<&CheckoutScope>) -> bool {
        let folder = Path::new(self.request.folder.as_deref().unwrap_or_default());
        let as_written = folder.join(path);
        let matches_from = |base| as_written.strip_prefix(base).is_ok_and(|path| glob.is_match(path));
        matches_from(Path::new(self.repository))
            || matches_from(folder)
            || scope.and_then(|scope| scope.relative_path(path)).is_some_and(|path| glob.is_match(path))
    }

    /// A rule for each part of `subject`, if every part has one.
    fn allow<'r>(
        &self,
        subject: &Subject,
        mut scope: CheckoutScope,
        rules: &[&'r Rule],
    ) -> Option<Vec<&'r Rule>> {
        let invocation = self.invocation();
        let used: Option<Vec<_>> = match subject {
            _ if !invocation.input().is_object() => None,
            // A shell's other arguments, such as one that leaves a sandbox, are for a person to weigh.
            Subject::Script(script) if !script.is_plain || invocation.has_command_options() => None,
            Subject::Script(script) => {
                script.commands.iter().map(|words| allow_command(words, &mut scope, rules)).collect()
            }
            _ if invocation.has_code() => None,
            Subject::Files(paths) => paths.iter().map(|path| allow_file(path, &scope, rules)).collect(),
            Subject::Other { host } => {
                self.allow_other(host.as_deref(), &scope, rules).map(|rule| vec![rule])
            }
        };
        used.filter(|used| !used.is_empty())
    }

    /// Nothing says what an unknown tool does with its arguments, so any string among them could be a path.
    fn allow_other<'r>(
        &self,
        host: Option<&str>,
        scope: &CheckoutScope,
        rules: &[&'r Rule],
    ) -> Option<&'r Rule> {
        let rule = rules.iter().find(|rule| rule.pattern == ANYTHING || Some(&*rule.pattern) == host)?;
        let mut strings = self.diff_paths().collect();
        collect_strings(&self.request.input, &mut strings);
        strings.retain(|text| !text.is_empty());
        let is_safe = |text: &&str| {
            scope.argument_reach(text) != Reach::Protected && scope.path_reach(text) < Reach::Above
        };
        (strings.len() <= STRING_LIMIT && strings.iter().all(is_safe)).then_some(rule)
    }
}

fn allow_command<'r>(words: &[String], scope: &mut CheckoutScope, rules: &[&'r Rule]) -> Option<&'r Rule> {
    let reaches: Vec<_> = words.iter().map(|word| scope.argument_reach(word)).collect();
    let furthest = if words.first()? == "cd" { Reach::Above } else { Reach::Outside };
    scope.follow(words)?;
    if reaches.iter().any(|reach| *reach > furthest) {
        return None;
    }
    // What a rule spells out may lie outside the checkout. What its star stands for may not.
    rules.iter().copied().find(|rule| {
        let spelled_out = Pattern::parse(&rule.pattern).and_then(|pattern| pattern.matched_words(words));
        spelled_out.is_some_and(|count| reaches[count..].iter().all(|reach| *reach == Reach::Inside))
    })
}

fn allow_file<'r>(path: &str, scope: &CheckoutScope, rules: &[&'r Rule]) -> Option<&'r Rule> {
    let path = scope.allowable_path(path)?;
    rules.iter().copied().find(|rule| glob(&rule.pattern).is_ok_and(|glob| glob.is_match(&path)))
}

/// Refuses a rule that could never apply, or that would allow far more than it seems to.
pub fn check(rule: &Rule) -> Result<(), Invalid> {
    let Rule { effect, tool, pattern, repository } = rule;
    for (field, value) in [("tool", tool), ("pattern", pattern), ("repository", repository)] {
        if value.trim().is_empty() || value.len() > PATTERN_LIMIT {
            return Err(Invalid::new(field, format!("must have 1 to {PATTERN_LIMIT} bytes")));
        }
    }
    if ["~", "$", "./", "../", " "].iter().any(|start| repository.starts_with(start)) || repository == "." {
        return Err(Invalid::new("repository", "must be a folder's whole path, or owner/name"));
    }
    if *effect == Effect::Deny && pattern == ANYTHING {
        return Ok(());
    }
    let (is_valid, requirement) = match programs::action(tool, &Value::Null).kind {
        ToolKind::Run => (
            Pattern::parse(pattern).is_some(),
            "must be one plain command, such as `cargo test`. A last * stands for any more arguments",
        ),
        ToolKind::Read | ToolKind::Edit => {
            (is_relative_glob(pattern), "must be a path within the repository, such as src/**")
        }
        _ => (
            pattern == ANYTHING || is_host(pattern),
            "must be * or, for a tool that takes a url, a host such as docs.rs",
        ),
    };
    if is_valid { Ok(()) } else { Err(Invalid::new("pattern", requirement)) }
}

/// Whether two names of a repository differ in no more than a last slash.
pub fn is_same_repository(one: &str, other: &str) -> bool {
    Path::new(one) == Path::new(other)
}

fn is_relative_glob(pattern: &str) -> bool {
    !pattern.starts_with(['/', '~']) && pattern.split('/').all(|part| part != "..") && glob(pattern).is_ok()
}

fn is_host(pattern: &str) -> bool {
    !pattern.contains('*') && url::Host::parse(pattern).is_ok_and(|host| host.to_string() == pattern)
}

fn host(address: &str) -> Option<String> {
    Some(url::Url::parse(address).ok()?.host_str()?.trim_end_matches('.').to_owned())
}

fn glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build()?.compile_matcher())
}

fn collect_strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| collect_strings(field, found)),
        _ => {}
    }
}
