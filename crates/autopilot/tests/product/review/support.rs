//! A task whose turns the test fills itself, so that no edit races with a checkpoint.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use autopilot_protocol::review::{Changes, FileDiff, HunkRef, OperationState, Review, Span};
use autopilot_protocol::task::Task;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::hub::answer;
use crate::support::workshop::Workshop;
use crate::support::{Ran, User, eventually, finish};

pub(crate) struct Job<'a> {
    pub shop: &'a Workshop,
    pub task: Task,
    pub folder: PathBuf,
}

impl<'a> Job<'a> {
    /// Its first turn has changed nothing.
    pub(crate) fn start(shop: &'a Workshop, prompt: &str, flags: &[&str]) -> Self {
        Self::of(shop, shop.new_task(prompt, flags))
    }

    pub(crate) fn of(shop: &'a Workshop, task: Task) -> Self {
        Self { shop, folder: task.folder.clone().unwrap_or_default().into(), task }
    }

    pub(crate) fn run(&self, command: &str, arguments: &[&str]) -> Ran {
        self.shop.run(&[&[command, self.task.id.as_str()], arguments].concat())
    }

    #[track_caller]
    pub(crate) fn ok(&self, command: &str, arguments: &[&str]) -> String {
        self.shop.ok(&[&[command, self.task.id.as_str()], arguments].concat()).stdout
    }

    /// Returns once the turn has its first checkpoint.
    pub(crate) fn begin_turn(&self) {
        let number = self.shop.reread(&self.task).turn_count + 1;
        self.ok("send", &["Hang"]);
        eventually("the turn has begun", || {
            (self.shop.reread(&self.task).turn_count == number).then_some(())
        });
        self.changes(&format!("turn:{number}"));
    }

    pub(crate) fn end_turn(&self) {
        self.ok("stop", &[]);
        self.ok("wait", &[]);
    }

    /// A turn in which `script` runs.
    #[track_caller]
    pub(crate) fn turn(&self, script: &str) {
        self.begin_turn();
        self.sh(script);
        self.end_turn();
    }

    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        sh(&self.shop.user, &self.folder, script)
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    pub(crate) fn route(&self, rest: &str) -> String {
        format!("/api/tasks/{}/{rest}", self.task.id)
    }

    #[track_caller]
    pub(crate) fn get<T: DeserializeOwned>(&self, rest: &str) -> T {
        serde_json::from_value(self.shop.hub.api.get(&self.route(rest))).unwrap()
    }

    pub(crate) fn review(&self) -> Review {
        self.get("review")
    }

    #[track_caller]
    pub(crate) fn changes(&self, range: &str) -> Changes {
        self.get(&format!("changes?range={range}"))
    }

    #[track_caller]
    pub(crate) fn paths(&self, range: &str) -> Vec<String> {
        self.changes(range).files.into_iter().map(|file| file.path).collect()
    }

    pub(crate) fn diff(&self, span: &Span, path: &str) -> FileDiff {
        self.get(&format!("diff?{}&path={path}", query(span)))
    }

    /// The hunks of a file since the task's base.
    pub(crate) fn hunks(&self, path: &str) -> Vec<HunkRef> {
        let span = self.changes("all").span;
        let hunks = self.diff(&span, path).hunks.into_iter();
        hunks
            .map(|hunk| HunkRef {
                span: span.clone(),
                path: path.to_owned(),
                old_path: None,
                old: hunk.old,
                new: hunk.new,
            })
            .collect()
    }

    pub(crate) fn try_edit(&self, edit: &Value) -> (u16, Value) {
        answer(self.shop.hub.api.request(Method::PATCH, &self.route("review")).json(edit))
    }

    #[track_caller]
    pub(crate) fn edit(&self, edit: &Value) -> Review {
        let (status, review) = self.try_edit(edit);
        assert_eq!(status, 200, "{review}");
        serde_json::from_value(review).unwrap()
    }

    #[track_caller]
    pub(crate) fn operate(&self, operation: &Value) -> OperationState {
        self.edit(&json!({"action": "start", "operation": operation}));
        eventually("the operation ends", || {
            Some(self.review().operation?.state).filter(OperationState::is_final)
        })
    }

    /// The task as `task list --json` has it.
    pub(crate) fn listed(&self) -> Value {
        let tasks = self.shop.ok(&["list", "--all", "--json"]).json();
        tasks.as_array().unwrap().iter().find(|task| task["id"] == self.task.id.as_str()).unwrap().clone()
    }

    /// The last message that the agent was sent.
    pub(crate) fn last_prompt(&self) -> String {
        self.ok("wait", &[]);
        self.shop.texts(&self.task, "user").pop().unwrap()
    }
}

pub(crate) fn query(span: &Span) -> String {
    format!("from={}&to={}", span.from, span.to)
}

#[track_caller]
pub(crate) fn sh(user: &User, folder: &Path, script: &str) -> String {
    let ran = finish(user.program("sh").args(["-ec", script]).current_dir(folder));
    assert_eq!(ran.code, 0, "{script}: {}", ran.stderr);
    ran.stdout.trim_end().to_owned()
}

#[track_caller]
pub(crate) fn in_checkout(shop: &Workshop, script: &str) -> String {
    sh(&shop.user, &shop.shop, script)
}

pub(crate) fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub(crate) fn install_hook(shop: &Workshop, name: &str, body: &str) {
    write_script(&shop.shop.join(".git/hooks").join(name), body);
}

/// A user whose `git` first adds its arguments to `~/git.log`, and then runs `before`.
pub(crate) fn user_with_git_wrapper(before: &str) -> User {
    let user = User::new();
    let git = sh(&user, &user.path(""), "command -v git");
    write_script(&user.path("bin/git"), &format!("echo \"$*\" >> ~/git.log\n{before}\nexec {git} \"$@\""));
    let path = format!("{}:{}", user.path("bin").display(), std::env::var("PATH").unwrap());
    user.with("PATH", path)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    File { bytes: Vec<u8>, is_executable: bool },
    Link(PathBuf),
}

/// All that is in a checkout, apart from git's own state.
pub(crate) fn contents(top: &Path) -> BTreeMap<PathBuf, Node> {
    let mut nodes = BTreeMap::new();
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in
            fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git")
        {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let name = path.strip_prefix(top).unwrap().to_owned();
            if metadata.is_dir() {
                folders.push(path);
            } else if metadata.is_symlink() {
                nodes.insert(name, Node::Link(fs::read_link(path).unwrap()));
            } else {
                let is_executable = metadata.permissions().mode() & 0o100 != 0;
                nodes.insert(name, Node::File { bytes: fs::read(path).unwrap(), is_executable });
            }
        }
    }
    nodes
}

/// What a refused operation must leave as it was.
pub(crate) fn footprint(shop: &Workshop, folder: &Path) -> (BTreeMap<PathBuf, Node>, String) {
    let state = "git rev-parse HEAD; git for-each-ref refs/heads refs/remotes refs/stash; git ls-files --stage; git reflog";
    (contents(folder), sh(&shop.user, folder, state))
}
