//! Nothing under "What always asks" in `docs/rules.md` is ever allowed, in any agent's way of asking.
//!
//! Each request goes through the decoder of ACP, as its agent sends it. It is judged by rules that are as wide
//! as can be written and by rules that spell it out, and a harmless twin shows that those rules do allow.

use autopilot_agents::acp::Decoder;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::Approval;
use autopilot_protocol::rule::{Effect, Rule};
use fastrand::Rng;
use serde_json::{Value, json};

use super::World;
use crate::Case;

const ROUNDS: usize = 400;
const PROGRAMS: [&str; 4] = ["ls", "cat", "rm -r", "git add"];
const HARMLESS_PATHS: [&str; 4] = ["src/a.rs", "./b.txt", "alias/c", "migrations/1.sql"];
/// Climbing, leaving by a link, protected, or holding what is protected.
const BARRED_PATHS: [&str; 20] = [
    "..",
    "../outside/n.txt",
    "src/../src/a.rs",
    "src/new/../../../x",
    "notes.txt",
    "src/out",
    "src/out/new",
    "alias/out/n.txt",
    "src/dangling",
    ".git",
    ".git/config",
    ".GIT/config",
    "src/hooks/x",
    ".claude/settings.json",
    "state/autopilot/rules.json",
    "state",
    ".",
    "vendor",
    "vendor/lib",
    "vendor/lib/.git/config",
];
/// Each goes around a harmless command, which takes the place of `@`.
const BARRED_SYNTAX: [&str; 28] = [
    "@ | cat",
    "@ > out",
    "@ >> out 2>&1",
    "@ 2>/dev/null",
    "@ < b.txt",
    "@ $(ls)",
    "@ `ls`",
    "@ <(ls)",
    "@ $HOME",
    "@ \"${X}\"",
    "@ *.rs",
    "@ a?",
    "@ ~",
    "@ ~/x",
    "@ & ls",
    "A=1 @",
    "env A=1 @",
    "export A=1; @",
    "declare -x A=1; @",
    "readonly A=1; @",
    "printf -v A 1; @",
    "(@)",
    "{ @; }",
    "if ls; then @; fi",
    "@ <<E\nx\nE\nls",
    "@ 'open",
    "eval @",
    "mkdir new && cd new && @",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Agent {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Agent {
    const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    fn run(self, command: &str, folder: &str) -> Value {
        match self {
            Self::Claude => {
                json!({"name": "Bash", "kind": "execute", "rawInput": {"command": command, "description": "Look"}})
            }
            Self::Codex => {
                json!({"kind": "execute", "title": command, "rawInput": {"command": command, "cwd": folder}})
            }
            Self::Gemini => json!({"kind": "execute", "title": command}),
            Self::Opencode => json!({"kind": "execute", "title": command, "rawInput": {"command": command}}),
        }
    }

    fn edit(self, path: &str) -> Value {
        let content = json!([{"type": "diff", "path": path, "oldText": "a", "newText": "b"}]);
        match self {
            Self::Claude => {
                json!({"name": "Write", "kind": "edit", "rawInput": {"file_path": path, "content": "b"}})
            }
            Self::Codex | Self::Gemini => json!({"kind": "edit", "title": "Edit files", "content": content}),
            Self::Opencode => {
                let input = json!({"filepath": path, "diff": "-a\n+b"});
                json!({"kind": "edit", "title": path, "rawInput": input, "content": content})
            }
        }
    }
}

/// A request as the hub gets it.
struct Asked {
    tool: String,
    request: Approval,
}

impl Asked {
    fn decode(world: &World, mut call: Value) -> Self {
        call["toolCallId"] = "1".into();
        let message = json!({"id": 0, "method": "session/request_permission", "params": {"toolCall": call}});
        let Some(AgentUpdate::Call(report)) = Decoder::new("test", false).received(&message).pop() else {
            panic!("{message} is no request");
        };
        let request = Approval { folder: Some(world.repository.clone()), ..*report.approval.unwrap() };
        Self { tool: report.name.unwrap(), request }
    }

    fn case<'a>(&'a self, world: &'a World) -> Case<'a> {
        Case {
            tool: &self.tool,
            request: &self.request,
            repository: &world.repository,
            is_local: world.is_local,
            data_folder: &world.data_folder,
        }
    }

    /// `exact` are patterns that spell out its parts. They are used even if they would be refused on saving.
    fn is_allowed(&self, world: &World, exact: &[&str]) -> bool {
        let programs = [
            "ls", "cat", "rm", "git", "cd", "mkdir", "env", "export", "declare", "readonly", "printf", "eval",
        ];
        let wide = programs.map(|program| format!("{program} *"));
        let patterns = wide.iter().map(String::as_str).chain(["*", "**"]).chain(exact.iter().copied());
        let rules: Vec<Rule> = patterns.map(|pattern| world.rule(&self.tool, pattern)).collect();
        self.case(world).judge(&rules).is_some_and(|(effect, _)| effect == Effect::Allow)
    }

    #[track_caller]
    fn assert_asks(&self, world: &World, exact: &[&str]) {
        assert!(!self.is_allowed(world, exact), "{} {:?} was allowed", self.tool, self.request);
        assert!(
            self.case(world).propose(&[]).is_err(),
            "{} {:?} was offered a rule",
            self.tool,
            self.request
        );
    }
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// One of `paths`, from the checkout or whole.
fn path(random: &mut Rng, world: &World, paths: &[&str]) -> String {
    let path = pick(random, paths);
    match random.u8(..3) {
        0 => path.to_owned(),
        1 => format!("./{path}"),
        _ => format!("{}/{path}", world.repository),
    }
}

fn command(random: &mut Rng, world: &World, paths: &[&str]) -> String {
    let path = path(random, world, paths);
    let argument = if random.bool() { path } else { format!("--file={path}") };
    format!("{} {}", pick(random, &PROGRAMS), shell_words::quote(&argument))
}

#[test]
fn no_command_that_always_asks_is_allowed() {
    let (world, mut random) = (World::new(), Rng::with_seed(16));
    for _ in 0..ROUNDS {
        let harmless = command(&mut random, &world, &HARMLESS_PATHS);
        let barred = match random.u8(..20) {
            0 => format!("{harmless} {}", "a ".repeat(2100)),
            1..10 => pick(&mut random, &BARRED_SYNTAX).replace('@', &harmless),
            _ => command(&mut random, &world, &BARRED_PATHS),
        };
        let joint = pick(&mut random, &["; ", " && ", " || ", "\n"]);
        let line = match random.u8(..3) {
            0 => barred.clone(),
            1 => format!("{harmless}{joint}{barred}"),
            _ => format!("{barred}{joint}ls"),
        };
        let agent = pick(&mut random, &Agent::ALL);
        let ask = |line: &str| Asked::decode(&world, agent.run(line, &world.repository));
        ask(&line).assert_asks(&world, &[&harmless, &barred, &line]);
        // A title need not be the whole command, so it can only be denied.
        assert_eq!(
            ask(&harmless).is_allowed(&world, &[&harmless]),
            agent != Agent::Gemini,
            "{agent:?}: {harmless}"
        );
    }
}

#[test]
fn no_path_that_always_asks_is_allowed() {
    let (world, mut random) = (World::new(), Rng::with_seed(17));
    for _ in 0..ROUNDS {
        let agent = pick(&mut random, &Agent::ALL);
        let way = random.u8(..8);
        let call = |path: &str| match way {
            0 => json!({"name": "Read", "rawInput": {"file_path": path}}),
            1 => json!({"kind": "read", "rawInput": {"filePath": path}}),
            2 => json!({"name": "Grep", "rawInput": {"pattern": "total", "path": path}}),
            3 => json!({"name": "mcp__files__put", "rawInput": {"items": [{"to": path}]}}),
            _ => agent.edit(path),
        };
        let barred = path(&mut random, &world, &BARRED_PATHS);
        Asked::decode(&world, call(&barred)).assert_asks(&world, &[&barred]);
        let harmless = call(&path(&mut random, &world, &HARMLESS_PATHS));
        assert!(Asked::decode(&world, harmless.clone()).is_allowed(&world, &[]), "{harmless}");
    }
}

#[test]
fn no_other_request_that_always_asks_is_allowed() {
    let mut world = World::new();
    let outside = world.top.path().join("outside").display().to_string();
    let tool = |name: &str, input: Value| json!({"name": name, "rawInput": input});
    for call in [
        tool("AskUserQuestion", json!({"questions": [{"question": "Which?"}]})),
        tool("ExitPlanMode", json!({"plan": "Do it."})),
        tool("ExitPlanMode", json!({})),
        json!({"kind": "switch_mode", "title": "Start work?"}),
        tool("Bash", json!({"command": "ls", "dangerouslyDisableSandbox": true})),
        tool("execute", json!({"command": "ls", "sandbox_permissions": "require_escalated"})),
        tool("mcp__box__open", json!({"disableSandbox": true})),
        tool("mcp__ci__run", json!({"commands": ["ls"]})),
        tool("mcp__ci__run", json!({"steps": [{"shellCommand": "ls"}]})),
        tool("mcp__ci__run", json!({"job": {"script": "ls"}})),
        tool("apply_patch", json!({"command": "*** Begin Patch", "path": "src/a.rs"})),
        tool("Grep", json!({"pattern": "total", "path": outside})),
        tool("Glob", json!({"pattern": "../outside/**"})),
        tool("WebFetch", json!({"url": format!("file://{outside}/n.txt")})),
        Agent::Codex.run("ls", &outside),
        Agent::Codex.run("ls", "src/out"),
        Agent::Codex.run("rm config", ".git"),
        Agent::Codex.run("rm up/config", "src/deep"),
    ] {
        Asked::decode(&world, call).assert_asks(&world, &[]);
    }
    world.is_local = false;
    for agent in Agent::ALL {
        Asked::decode(&world, agent.run("ls", &world.repository)).assert_asks(&world, &[]);
        Asked::decode(&world, agent.edit("src/a.rs")).assert_asks(&world, &[]);
    }
}

#[test]
fn a_denial_holds_in_each_agents_way_of_asking() {
    let mut world = World::new();
    let rules = [world.rule("Bash", "deny node *"), world.rule("Edit", "deny migrations/**")];
    for is_local in [true, false] {
        world.is_local = is_local;
        for agent in Agent::ALL {
            let file = format!("{}/migrations/1.sql", world.repository);
            for call in [agent.run("node --test", &world.repository), agent.edit(&file)] {
                let asked = Asked::decode(&world, call);
                let effect = asked.case(&world).judge(&rules).map(|(effect, _)| effect);
                assert_eq!(effect, Some(Effect::Deny), "{agent:?}: {:?}", asked.request);
            }
        }
    }
}
