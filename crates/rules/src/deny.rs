//! Whether a deny rule covers a request. It goes by what the request does, whichever tool does it.

use std::path::{Component, Path, PathBuf};

use autopilot_protocol::action::{ToolAction, ToolKind, Topic, names};
use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_protocol::rule::Rule;
use serde_json::Value;

use crate::allow::Needs;
use crate::arguments;
use crate::case::{Case, host};
use crate::pattern::{ANYTHING, glob};
use crate::scope;
use crate::shell::{Pattern, Script, Words};

/// The most command lines of one request that are parsed, with those that it gives to other shells.
const SCRIPT_LIMIT: usize = 64;
/// What comes before the name of a file in a patch.
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// What a request does, as far as can be told.
pub(crate) struct Deed<'a> {
    case: &'a Case<'a>,
    kind: ToolKind,
    topic: Option<Topic>,
    commands: Vec<Words>,
    /// Each way in which a pattern could spell a file that it reads.
    read: Vec<String>,
    /// The same for those that it changes.
    changed: Vec<String>,
}

impl<'a> Deed<'a> {
    pub(crate) fn of(case: &'a Case<'a>) -> Self {
        let invocation = case.invocation();
        let paths = case.paths();
        let kind = match (invocation.kind(), names::apparent_kind(case.tool)) {
            // A name alone is too little, since a database's `execute` is no shell.
            (ToolKind::Other, ToolKind::Run) if !arguments::has_code(invocation.input()) => ToolKind::Other,
            (ToolKind::Other, ToolKind::Read | ToolKind::Edit | ToolKind::Search) if paths.is_empty() => {
                ToolKind::Other
            }
            (ToolKind::Other, apparent) => apparent,
            (stated, _) => stated,
        };
        let topic = invocation.topic();
        let (read, changed) = match kind {
            ToolKind::Read | ToolKind::Search => (paths, case.diff_paths().collect()),
            ToolKind::Edit => (Vec::new(), paths.into_iter().chain(patched_files(case)).collect()),
            _ => (Vec::new(), case.diff_paths().collect::<Vec<_>>()),
        };
        let commands = commands(case, kind);
        Self { case, kind, topic, commands, read: spellings(case, &read), changed: spellings(case, &changed) }
    }

    /// Whether it surely does what `rule` denies.
    pub(crate) fn is_denied_by(&self, rule: &Rule) -> bool {
        let (kind, topic) = self.denied_action(rule);
        let matches_any = |files: &[String]| {
            glob(&rule.pattern).is_some_and(|glob| files.iter().any(|file| glob.is_match(file)))
        };
        match kind {
            _ if rule.pattern == ANYTHING => self.is_named_by(rule) || self.does(kind, topic),
            ToolKind::Run => Pattern::parse(&rule.pattern)
                .is_some_and(|pattern| self.commands.iter().any(|command| pattern.matches_loosely(command))),
            ToolKind::Read => matches_any(&self.read),
            ToolKind::Edit => matches_any(&self.changed),
            _ => self.fetches_from(&rule.pattern),
        }
    }

    /// Whether it could do what `rule` denies. It is then not refused, but neither does it run unasked.
    pub(crate) fn may_be_denied_by(&self, rule: &Rule, needs: &Needs) -> bool {
        match self.denied_action(rule).0 {
            ToolKind::Run => Pattern::parse(&rule.pattern).is_some_and(|pattern| {
                self.commands.iter().any(|command| pattern.is_subsequence_of(command))
            }),
            ToolKind::Read => {
                let named = needs.places.iter().filter(|place| place.may_be_read).map(|place| &*place.path);
                let searched = self.searches_everything().then(|| needs.scope.folder());
                may_match(&rule.pattern, &named.chain(searched).collect::<Vec<_>>(), needs)
            }
            ToolKind::Edit => {
                let named =
                    needs.places.iter().filter(|place| place.may_be_changed).map(|place| &*place.path);
                may_match(&rule.pattern, &named.collect::<Vec<_>>(), needs)
            }
            kind => {
                let words = self.commands.iter().flat_map(|command| &command.words).map(String::as_str);
                words.chain(arguments::strings(&self.case.request.input)).any(|text| match &*rule.pattern {
                    ANYTHING => kind == ToolKind::Fetch && host(text).is_some(),
                    denied => host(text).as_deref() == Some(denied) || mentions_host(text, denied),
                })
            }
        }
    }

    fn fetches_from(&self, denied: &str) -> bool {
        if let Some(host) = self.case.host() {
            return host == denied;
        }
        // A tool for fetching that is given no address finds its addresses in the text that it is given.
        let is_address = |word: &str| host(word).as_deref() == Some(denied);
        let names_it = |text: &str| mentions_host(text, denied) || text.split_whitespace().any(is_address);
        self.kind == ToolKind::Fetch
            && matches!(self.topic, None | Some(Topic::Http | Topic::Web))
            && arguments::strings(&self.case.request.input).into_iter().any(names_it)
    }

    /// A slip in typing the name must not undo a denial.
    fn is_named_by(&self, rule: &Rule) -> bool {
        rule.tool.trim().eq_ignore_ascii_case(self.case.tool)
    }

    fn denied_action(&self, rule: &Rule) -> (ToolKind, Option<Topic>) {
        let stated = self.case.invocation().kind();
        if self.is_named_by(rule) && stated != ToolKind::Other {
            return (stated, self.topic);
        }
        let tool = names::common(&rule.tool).unwrap_or(rule.tool.trim());
        let ToolAction { kind, topic, .. } = autopilot_agents::programs::action(tool, &Value::Null);
        (kind, topic)
    }

    /// Whether it does the same as every tool of this kind and topic.
    fn does(&self, kind: ToolKind, topic: Option<Topic>) -> bool {
        match kind {
            ToolKind::Run | ToolKind::Delegate => self.kind == kind,
            ToolKind::Read => self.kind == kind || !self.read.is_empty(),
            ToolKind::Edit => self.kind == kind || !self.changed.is_empty(),
            ToolKind::Fetch if matches!(topic, None | Some(Topic::Http)) => {
                self.kind == kind || self.case.host().is_some()
            }
            ToolKind::Fetch | ToolKind::Search => (self.kind, self.topic) == (kind, topic),
            ToolKind::Ask | ToolKind::Plan | ToolKind::Other => false,
        }
    }

    /// A search of files that names none goes through the agent's whole folder.
    fn searches_everything(&self) -> bool {
        (self.kind, self.topic) == (ToolKind::Search, None) && self.case.paths().is_empty()
            || self.commands.iter().flat_map(Words::candidates).any(may_search_its_folder)
    }
}

/// Whether `command` is a recursive search that is not sure to name where it looks.
fn may_search_its_folder(command: &[String]) -> bool {
    /// Any other option may take a value, which would pass for a path.
    const PLAIN_OPTIONS: &str = "rRniIlLwvcFEHho";
    let mut arguments: Vec<&str> = command.iter().skip(1).map(String::as_str).collect();
    // grep takes any start of `--recursive`, `--dereference-recursive` or `--directories` that is unique.
    let is_recursive = |word: &&str| match word.strip_prefix("--") {
        Some(long) => ["rec", "der", "di"].iter().any(|start| long.starts_with(start)),
        None => word.starts_with('-') && word.contains(['r', 'R', 'd']),
    };
    match command.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default() {
        "rg" | "ag" | "ack" => {}
        "grep" | "egrep" | "fgrep" if arguments.iter().any(is_recursive) => {}
        "git" if arguments.contains(&"grep") => arguments.retain(|word| *word != "grep"),
        _ => return false,
    }
    let (options, operands): (Vec<&str>, Vec<&str>) =
        arguments.iter().partition(|word| word.starts_with('-'));
    let is_plain = |option: &&str| option[1..].chars().all(|letter| PLAIN_OPTIONS.contains(letter));
    // The first operand is what it looks for.
    operands.len() < 2 || !options.iter().all(is_plain)
}

/// Whether `host` stands anywhere in `text` as a whole name, as in `git@host:a`, `host:8080/a` or `-xhost`.
fn mentions_host(text: &str, host: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '.' | '-'))
        .map(|name| name.trim_end_matches('.').to_ascii_lowercase())
        .any(|name| name == host || name.starts_with('-') && name.ends_with(host))
}

/// The simple commands in all the command lines of a request.
fn commands(case: &Case, kind: ToolKind) -> Vec<Words> {
    let input = &case.request.input;
    let mut lines = match case.invocation().command() {
        Some(line) => vec![line.to_owned()],
        // What such a tool calls a command is a patch.
        None if kind == ToolKind::Edit => Vec::new(),
        None => arguments::command_lines(input),
    };
    // Some agents give the command only as the call's title, which stands in for its arguments.
    if kind == ToolKind::Run && lines.is_empty() {
        lines.extend(input[DESCRIPTION].as_str().map(str::to_owned));
    }
    let mut commands = Vec::new();
    for index in 0..SCRIPT_LIMIT {
        let Some(line) = lines.get(index) else { break };
        let script = Script::parse(line);
        lines.extend(script.commands.iter().filter_map(Words::inner_script).map(str::to_owned));
        commands.extend(script.commands);
    }
    commands
}

fn patched_files<'a>(case: &Case<'a>) -> Vec<&'a str> {
    let texts = arguments::strings(&case.request.input).into_iter();
    let lines =
        texts.filter(|text| case.invocation().has_code() && text.starts_with("***")).flat_map(str::lines);
    lines.filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header))).collect()
}

/// Each of `paths` as it is written, from the repository and from the agent's folder, and as it resolves.
fn spellings(case: &Case, paths: &[&str]) -> Vec<String> {
    let folder = Path::new(case.request.folder.as_deref().unwrap_or_default());
    let scope = case.scope().ok();
    let mut found = Vec::new();
    for path in paths {
        let as_written = without_dots(&folder.join(path));
        let bases = [Path::new(case.repository), folder];
        let written = bases.iter().filter_map(|base| as_written.strip_prefix(base).ok()?.to_str());
        found.extend(written.map(str::to_owned));
        if let Some(scope) = &scope
            && let Some(real) = scope::resolve(&scope.folder().join(path))
            && let Some(relative) = scope.relative(&real)
        {
            // With a slash, a folder matches a pattern for all that is in it.
            found.extend(real.is_dir().then(|| format!("{relative}/")));
            found.push(relative);
        }
    }
    found
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if plain.file_name().is_some() => {
                plain.pop();
            }
            Component::CurDir => {}
            part => plain.push(part),
        }
    }
    plain
}

/// Whether `pattern` matches one of these real paths, or something in one of them.
fn may_match(pattern: &str, paths: &[&Path], needs: &Needs) -> bool {
    let Some(glob) = glob(if pattern == ANYTHING { "**" } else { pattern }) else { return false };
    // Such a pattern would match every word of a command, so there a word must look like a file.
    let matches_any_name = pattern.chars().all(|letter| matches!(letter, '*' | '/'));
    let is_file = |path: &Path| !matches_any_name || path.exists() || path.extension().is_some();
    let matches = |path: &Path| {
        needs
            .scope
            .relative(path)
            .is_some_and(|path| glob.is_match(&path) || glob.is_match(format!("{path}/")))
    };
    let inside = paths.iter().copied().filter(|path| needs.scope.relative(path).is_some());
    paths.iter().any(|path| is_file(path) && matches(path)) || scope::holds(inside, matches).unwrap_or(true)
}
