//! A user with a hub, a repository and an agent that answers at once.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::{Value, json};

use super::agents::example_agent;
use super::hub::{Hub, answer};
use super::{Ran, User, eventually, finish};

pub(crate) const AGENT: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/crates/autopilot/tests/data/quick-agent.js");

/// Gives the user the agents `quick` and `other`.
pub(crate) fn add_quick_agents(user: &User) {
    let [node, _] = example_agent();
    let agent = |name| json!({"name": name, "command": format!("'{node}' '{AGENT}'")});
    fs::create_dir(user.path("data")).unwrap();
    let settings = json!({"agents": [agent("quick"), agent("other")]});
    fs::write(user.path("data/settings.json"), settings.to_string()).unwrap();
}

pub(crate) struct Workshop {
    pub hub: Hub,
    pub user: User,
    /// Its path has a space in it.
    pub shop: PathBuf,
}

impl Workshop {
    pub(crate) fn start() -> Self {
        Self::with_quick_agents(User::new())
    }

    pub(crate) fn with_quick_agents(user: User) -> Self {
        add_quick_agents(&user);
        Self::of(user)
    }

    pub(crate) fn of(user: User) -> Self {
        let files: [(&str, &[u8]); 2] = [("cart.txt", b"ten\n"), (".gitignore", b".env\nbuild/\n")];
        let shop = user.repository("my shop", &files).canonicalize().unwrap();
        Self { hub: Hub::start(&user), user, shop }
    }

    /// Runs `autopilot task` in the repository.
    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        finish(self.user.autopilot(&["task"]).args(arguments).current_dir(&self.shop))
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &[&str]) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran
    }

    /// Starts a task, and waits until it has finished or needs the user.
    #[track_caller]
    pub(crate) fn new_task(&self, prompt: &str, flags: &[&str]) -> Task {
        serde_json::from_value(self.ok(&[&["new", prompt, "--wait", "--json"], flags].concat()).json())
            .unwrap()
    }

    /// Posts an order for the repository, with these fields in place of the usual ones.
    pub(crate) fn order(&self, fields: &Value) -> (u16, Value) {
        let mut order = json!({"prompt": "Fix it", "repository": self.shop});
        order.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        answer(self.hub.api.request(Method::POST, "/api/tasks").json(&order))
    }

    #[track_caller]
    pub(crate) fn ordered(&self, fields: &Value) -> Vec<Task> {
        let (status, tasks) = self.order(fields);
        assert_eq!(status, 201, "{tasks}");
        serde_json::from_value(tasks).unwrap()
    }

    pub(crate) fn tasks(&self, query: &str) -> Vec<Task> {
        serde_json::from_value(self.hub.api.get(&format!("/api/tasks?{query}"))).unwrap()
    }

    pub(crate) fn reread(&self, task: &Task) -> Task {
        serde_json::from_value(self.hub.api.get(&format!("/api/tasks/{}", task.id))).unwrap()
    }

    /// The entries of this kind in the task's conversation.
    pub(crate) fn entries(&self, task: &Task, kind: &str) -> Vec<Value> {
        let shown = self.ok(&["show", task.id.as_str(), "--json"]).json();
        let entries = shown["threads"][0]["entries"].as_array().unwrap();
        entries.iter().filter(|entry| entry["kind"] == kind).cloned().collect()
    }

    pub(crate) fn texts(&self, task: &Task, kind: &str) -> Vec<String> {
        self.entries(task, kind).iter().map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
    }

    /// Answers the task's request, once it has one.
    pub(crate) fn answer(&self, task: &Task, choice: &str) {
        let approval = eventually("the task asks", || self.reread(task).attention.first()?.approval.clone());
        self.hub
            .api
            .post(&format!("/api/rooms/{}/approvals/{approval}", task.room_id), &json!({"choice": choice}));
    }

    pub(crate) fn git(&self, folder: &Path, arguments: &[&str]) -> String {
        let ran = finish(self.user.program("git").current_dir(folder).args(arguments));
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.stdout.trim_end().to_owned()
    }

    /// All that a failed order must leave as it was: refs, worktrees, tasks and the checkout's bytes.
    pub(crate) fn footprint(&self) -> (String, String, usize, usize, BTreeMap<PathBuf, Vec<u8>>) {
        (
            self.git(&self.shop, &["for-each-ref"]),
            self.git(&self.shop, &["worktree", "list"]),
            files(&self.user.path("data-worktrees")).len(),
            self.tasks("all=true").len(),
            self.checkout(),
        )
    }

    /// The user's files, with their `HEAD`, index and configuration.
    pub(crate) fn checkout(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let git_folder = self.shop.join(".git");
        let own = ["HEAD", "index", "config"].map(|name| git_folder.join(name));
        let mut files = files(&self.shop);
        files.retain(|path, _| !path.starts_with(&git_folder) || own.contains(path));
        files
    }
}

pub(crate) fn folder(task: &Task) -> &Path {
    Path::new(task.folder.as_ref().unwrap())
}

pub(crate) fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path));
        } else if path.is_file() {
            found.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    found
}
