//! Whether the user's rules answer a request. Wherever there is doubt, they do not, and a person is asked.

mod scope;
mod shell;
#[cfg(test)]
mod tests;

use std::path::Path;

use autopilot_protocol::approval::Approval;
use autopilot_protocol::arguments;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::rule::{Effect, Rule};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use scope::{CheckoutScope, Reach};
use shell::{Pattern, Script};

const ANYTHING: &str = "*";
const PATTERN_LIMIT: usize = 4096;
/// Each text of an unknown tool is looked up as a path, so one with more than this asks.
const TEXT_LIMIT: usize = 32;
/// A shell's other arguments, such as one that leaves a sandbox, are for a person to weigh.
const HARMLESS_SHELL_ARGUMENTS: [&str; 4] = ["command", "description", "timeout", "run_in_background"];
/// Another tool with one of these runs something that nothing here can parse.
const PROGRAM_ARGUMENTS: [&str; 5] = ["command", "cmd", "script", "code", "patch"];

/// A request, and where it was made.
pub struct Case<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// The request, with its secrets.
    pub request: &'a Approval,
    /// The repository of the agent's room.
    pub repository: &'a str,
    /// Whether the agent is on this machine. Elsewhere links cannot be followed, so nothing is allowed.
    pub is_local: bool,
    /// Autopilot's own.
    pub data_folder: &'a Path,
}

/// What a pattern is matched against.
enum Subject<'a> {
    Script(Script),
    Files(Vec<&'a str>),
    Other { host: Option<String> },
}

impl Case<'_> {
    /// The rules that answer it: one that denies, or else one that allows for each part.
    pub fn judge<'r>(&self, rules: &'r [Rule]) -> Option<(Effect, Vec<&'r Rule>)> {
        let (subject, ground) = (self.subject()?, self.ground());
        let own = |effect| {
            let is_own = move |rule: &&Rule| match rule.effect {
                _ if rule.effect != effect => false,
                Effect::Allow => rule.tool == self.tool,
                // A slip of the pen must not undo a denial.
                Effect::Deny => rule.tool.trim().eq_ignore_ascii_case(self.tool),
            };
            rules.iter().filter(is_own).filter(|rule| is_same_repository(&rule.repository, self.repository))
        };
        if let Some(rule) =
            own(Effect::Deny).find(|rule| self.is_denied(&subject, ground.as_ref(), &rule.pattern))
        {
            return Some((Effect::Deny, vec![rule]));
        }
        let mut denied = own(Effect::Deny).filter_map(|rule| Pattern::parse(&rule.pattern));
        if let Subject::Script(script) = &subject
            && denied.any(|pattern| script.commands.iter().any(|words| pattern.is_among(words)))
        {
            return None;
        }
        Some((Effect::Allow, self.allowing(&subject, ground?, &own(Effect::Allow).collect::<Vec<_>>())?))
    }

    /// The narrowest rules that allow it: a command exactly, a file, a host. None if no rule could.
    pub fn propose(&self) -> Vec<Rule> {
        let ground = self.ground();
        let patterns = match self.subject() {
            None => Vec::new(),
            Some(Subject::Script(script)) => script.commands.iter().map(shell_words::join).collect(),
            Some(Subject::Files(paths)) => {
                paths.iter().filter_map(|path| Some(globset::escape(&ground.as_ref()?.file(path)?))).collect()
            }
            Some(Subject::Other { host }) => vec![host.unwrap_or_else(|| ANYTHING.to_owned())],
        };
        let mut rules = Vec::new();
        for pattern in patterns {
            let (tool, repository) = (self.tool.to_owned(), self.repository.to_owned());
            let rule = Rule { effect: Effect::Allow, tool, pattern, repository };
            rules.extend((!rules.contains(&rule)).then_some(rule));
        }
        let can_be_saved = rules.iter().all(|rule| check(rule).is_ok());
        if can_be_saved && self.judge(&rules).is_some() { rules } else { Vec::new() }
    }

    fn ground(&self) -> Option<CheckoutScope> {
        let folder = self.request.folder.as_deref().filter(|_| self.is_local)?;
        CheckoutScope::survey(Path::new(self.repository), Path::new(folder), self.data_folder)
    }

    fn subject(&self) -> Option<Subject<'_>> {
        let Approval { input, diffs, questions, .. } = self.request;
        if !questions.is_empty() || input.get("plan").is_some() {
            return None;
        }
        if let Some(command) = arguments::command(self.tool, input) {
            return Some(Subject::Script(Script::parse(command)));
        }
        if arguments::takes_paths(self.tool) {
            return Some(Subject::Files(
                arguments::paths(input).chain(diffs.iter().map(|diff| &*diff.path)).collect(),
            ));
        }
        let host =
            |address: &str| Some(url::Url::parse(address).ok()?.host_str()?.trim_end_matches('.').to_owned());
        Some(Subject::Other { host: input["url"].as_str().and_then(host) })
    }

    fn is_denied(&self, subject: &Subject, ground: Option<&CheckoutScope>, pattern: &str) -> bool {
        match subject {
            _ if pattern == ANYTHING => true,
            Subject::Script(script) => Pattern::parse(pattern)
                .is_some_and(|pattern| script.commands.iter().any(|words| pattern.resembles(words))),
            Subject::Files(paths) => glob(pattern).is_ok_and(|glob| {
                let folder = Path::new(self.request.folder.as_deref().unwrap_or_default());
                paths.iter().any(|path| {
                    let as_written = folder.join(path);
                    let is_listed =
                        |base| as_written.strip_prefix(base).is_ok_and(|path| glob.is_match(path));
                    is_listed(Path::new(self.repository))
                        || is_listed(folder)
                        || ground
                            .and_then(|ground| ground.locate(path))
                            .is_some_and(|path| glob.is_match(path))
                })
            }),
            Subject::Other { host } => host.as_deref() == Some(pattern),
        }
    }

    fn allowing<'r>(
        &self,
        subject: &Subject,
        mut ground: CheckoutScope,
        rules: &[&'r Rule],
    ) -> Option<Vec<&'r Rule>> {
        let (input, mut rules) = (self.request.input.as_object()?, rules.iter().copied());
        let has_program = PROGRAM_ARGUMENTS.iter().any(|name| input.contains_key(*name));
        let used: Vec<_> = match subject {
            Subject::Script(script) => {
                let is_harmless = |(name, value): (&String, &Value)| {
                    HARMLESS_SHELL_ARGUMENTS.contains(&&**name) || *value == false
                };
                if !script.is_plain || !input.iter().all(is_harmless) {
                    return None;
                }
                let allow = |words: &Vec<String>| {
                    let reaches: Vec<_> = words.iter().map(|word| ground.reach(word)).collect();
                    let worst = if words.first()? == "cd" { Reach::Above } else { Reach::Beyond };
                    ground.follow(words)?;
                    // What a rule spells out may lie outside. What its star stands for may not.
                    let covers = |spelled: usize| {
                        reaches.iter().all(|reach| *reach <= worst)
                            && reaches[spelled..].iter().all(|reach| *reach == Reach::Inside)
                    };
                    rules.clone().find(|rule| {
                        Pattern::parse(&rule.pattern).and_then(|own| own.spells(words)).is_some_and(covers)
                    })
                };
                script.commands.iter().map(allow).collect::<Option<_>>()?
            }
            _ if has_program => return None,
            Subject::Files(paths) => {
                let allow = |path: &&str| {
                    let path = ground.file(path)?;
                    rules.clone().find(|rule| glob(&rule.pattern).is_ok_and(|glob| glob.is_match(&path)))
                };
                paths.iter().map(allow).collect::<Option<_>>()?
            }
            Subject::Other { host } => {
                let mut texts = self.request.diffs.iter().map(|diff| &*diff.path).collect();
                strings(&self.request.input, &mut texts);
                let rule =
                    rules.find(|rule| rule.pattern == ANYTHING || Some(&rule.pattern) == host.as_ref())?;
                let is_clear = |text: &&str| {
                    ground.reach(text) != Reach::Protected && ground.reach_of(text) < Reach::Above
                };
                texts.retain(|text| !text.is_empty());
                vec![(texts.len() <= TEXT_LIMIT && texts.iter().all(is_clear)).then_some(rule)?]
            }
        };
        (!used.is_empty()).then_some(used)
    }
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
    let problem = match pattern.as_str() {
        ANYTHING if *effect == Effect::Deny => None,
        _ if arguments::is_shell(tool) => Pattern::parse(pattern).is_none().then_some(
            "must be one plain command, such as `cargo test`. A last * stands for any more arguments",
        ),
        _ if arguments::takes_paths(tool) => {
            let leaves = pattern.starts_with(['/', '~']) || pattern.split('/').any(|part| part == "..");
            (leaves || glob(pattern).is_err())
                .then_some("must be a path within the repository, such as src/**")
        }
        ANYTHING => None,
        _ => (!url::Host::parse(pattern).is_ok_and(|host| host.to_string() == *pattern)
            || pattern.contains('*'))
        .then_some("must be * or, for a tool that takes a url, a host such as docs.rs"),
    };
    problem.map_or(Ok(()), |problem| Err(Invalid::new("pattern", problem)))
}

/// Whether two names of a repository differ in no more than a last slash.
pub fn is_same_repository(one: &str, other: &str) -> bool {
    Path::new(one) == Path::new(other)
}

fn glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build()?.compile_matcher())
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, found)),
        _ => {}
    }
}
