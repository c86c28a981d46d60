//! A hub with a clone of a repository, and machines that have only a link to it.

use std::fs;
use std::net::{Shutdown, TcpStream};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::agents::example_agent;
use crate::support::hub::{Api, Hub, Kind, answer};
use crate::support::link::Link;
use crate::support::workshop::add_quick_agents;
use crate::support::{Ran, Running, User, binary, eventually, finish};

const FORWARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/autopilot/tests/data/forward.js");

pub(crate) struct Desk {
    pub hub: Hub,
    pub user: User,
    pub shop: PathBuf,
}

impl Desk {
    pub(crate) fn start(kind: Kind) -> Self {
        let user = User::new();
        let shop = user.repository("shop", &[("cart.txt", b"ten\n")]);
        Self { hub: kind.start(&user), user, shop }
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        let mut command = self.user.autopilot(arguments);
        finish(
            command
                .env("AUTOPILOT_URL", &self.hub.api.url)
                .env("AUTOPILOT_KEY", &self.hub.api.key)
                .current_dir(&self.shop),
        )
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &[&str]) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran
    }

    #[track_caller]
    pub(crate) fn new_task(&self, prompt: &str, flags: &[&str]) -> Task {
        serde_json::from_value(self.ok(&[&["task", "new", prompt, "--json"], flags].concat()).json()).unwrap()
    }

    pub(crate) fn reread(&self, task: &Task) -> Task {
        serde_json::from_value(self.hub.api.get(&format!("/api/tasks/{}", task.id))).unwrap()
    }

    pub(crate) fn shown(&self, task: &Task) -> String {
        self.ok(&["task", "show", task.id.as_str()]).stdout
    }

    pub(crate) fn restart(&mut self) {
        self.hub.process.kill();
        self.hub.restart(&self.user);
    }
}

pub(crate) fn code(api: &Api) -> String {
    api.post("/api/runners/codes", &json!({}))["code"].as_str().unwrap().to_owned()
}

pub(crate) fn order(api: &Api, fields: &Value, key: &str) -> (u16, Value) {
    let mut order = json!({"prompt": "Fix it", "repository": "shop", "place": "any"});
    order.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    answer(api.request(Method::POST, "/api/tasks").header("idempotency-key", key).json(&order))
}

/// A user in network and process namespaces of their own.
pub(crate) struct Machine {
    process: Option<Running>,
    pub user: User,
    pub clone: PathBuf,
    pub link: Link,
    /// The only ones that it reaches.
    ports: Vec<String>,
}

impl Machine {
    /// It has the agents `quick` and `other`.
    pub(crate) fn with_quick_agents(hub: &Api, origin: &Path) -> Self {
        let user = User::new();
        add_quick_agents(&user);
        Self::of(user, hub, origin)
    }

    pub(crate) fn of(user: User, hub: &Api, origin: &Path) -> Self {
        user.git(&user.path(""), &["clone", origin.to_str().unwrap(), "my clone"]);
        let mut machine = Self {
            process: None,
            clone: user.path("my clone"),
            user,
            link: Link::to(&hub.url),
            ports: Vec::new(),
        };
        machine.reach(&machine.link.url.clone());
        machine
    }

    pub(crate) fn reach(&mut self, url: &str) {
        let port = url.rsplit(':').next().unwrap().to_owned();
        let listener = UnixListener::bind(self.user.path(&format!("{port}.sock"))).unwrap();
        let address = format!("127.0.0.1:{port}");
        std::thread::spawn(move || {
            for mut near in listener.incoming().flatten() {
                let Ok(mut far) = TcpStream::connect(&address) else { continue };
                let (mut near_too, mut far_too) = (near.try_clone().unwrap(), far.try_clone().unwrap());
                std::thread::spawn(move || {
                    (std::io::copy(&mut near, &mut far), far.shutdown(Shutdown::Both))
                });
                std::thread::spawn(move || {
                    (std::io::copy(&mut far_too, &mut near_too), near_too.shutdown(Shutdown::Both))
                });
            }
        });
        self.ports.push(port);
    }

    pub(crate) fn command(&self, flags: &[&str]) -> Command {
        let [node, _] = example_agent();
        let mut command = self.user.program("unshare");
        command.args(["--map-root-user", "--pid", "--mount-proc", "--kill-child"]);
        // Bubblewrap brings the new network's loopback up.
        command.args(["bwrap", "--dev-bind", "/", "/", "--unshare-net", &node, FORWARD]);
        command
            .arg(self.user.path(""))
            .arg(self.ports.join(","))
            .arg(binary())
            .arg("runner")
            .args(flags)
            .current_dir(&self.clone);
        command
    }

    pub(crate) fn pair(&mut self, api: &Api, name: &str, flags: &[&str]) {
        self.start(
            &[&["--url", &self.link.url.clone(), "--code", &code(api), "--name", name], flags].concat(),
        );
    }

    /// Returns once it is connected.
    pub(crate) fn start(&mut self, flags: &[&str]) {
        self.spawn(flags);
        self.wait_for("connected, and taking tasks");
    }

    pub(crate) fn spawn(&mut self, flags: &[&str]) {
        self.process = Some(Running::start(
            self.command(flags).stderr(fs::File::create(self.user.path("log")).unwrap()),
        ));
    }

    pub(crate) fn wait_for(&self, words: &str) {
        let log = || fs::read_to_string(self.user.path("log")).unwrap();
        eventually(&format!("the runner says {words:?}"), || {
            let log = log();
            assert!(log.contains(words) || !log.contains("autopilot: "), "{log}");
            log.contains(words).then_some(())
        });
    }

    pub(crate) fn interrupt(&mut self) {
        let mut outermost = self.process.take().unwrap();
        let child_of = |parent: &String| {
            let children = finish(self.user.program("pgrep").args(["-P", parent])).stdout;
            children.lines().next().map(str::to_owned)
        };
        let is_runner =
            |id: &String| fs::read_link(format!("/proc/{id}/exe")).is_ok_and(|file| file == binary());
        let runner =
            std::iter::successors(Some(outermost.id().to_string()), child_of).find(is_runner).unwrap();
        finish(self.user.program("kill").args(["-INT", &runner]));
        outermost.wait();
        fs::File::open(self.user.path("data/runner/hub.lock")).unwrap().lock().unwrap();
    }

    /// As a loss of power would. It returns once the runner's lock is free.
    pub(crate) fn kill(&mut self) {
        self.process.take().unwrap().kill();
        fs::File::open(self.user.path("data/runner/hub.lock")).unwrap().lock().unwrap();
    }
}
