pub(crate) mod agents;
pub(crate) mod desktop;
pub(crate) mod github;
pub(crate) mod headless;
pub(crate) mod hub;
pub(crate) mod link;
pub(crate) mod openapi;
pub(crate) mod picture;
pub(crate) mod recorded;
pub(crate) mod sway;
pub(crate) mod tmux;
pub(crate) mod workshop;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use autopilot_rig::{PATIENCE, Running, browser, eventually, serve};
use serde_json::Value;
use tempfile::TempDir;

const WEB_DIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/dist");

/// A release build to test instead, with its own browser client.
fn installed() -> Option<PathBuf> {
    std::env::var_os("AUTOPILOT_UNDER_TEST").map(PathBuf::from)
}

pub(crate) fn binary() -> PathBuf {
    installed().unwrap_or_else(|| env!("CARGO_BIN_EXE_autopilot").into())
}

/// The library that, in `LD_PRELOAD`, moves a process's clock.
pub(crate) fn libfaketime() -> String {
    let search = "ls /usr/lib*/*/faketime/libfaketimeMT.so.1 /usr/lib*/faketime/libfaketimeMT.so.1";
    let listing = finish(Command::new("sh").args(["-c", search])).stdout;
    listing.lines().next().expect("libfaketime; run scripts/test to set up").to_owned()
}

/// A field of a process's status, in kilobytes.
pub(crate) fn kilobytes(process: &Running, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.trim_matches([':', ' ', '\t', 'k', 'B']).parse().ok())
        .unwrap()
}

/// A user with an empty home folder and an empty environment.
pub(crate) struct User {
    folder: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

/// What a command printed.
pub(crate) struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON in {:?}, with {:?}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, code: i32, words: &[&str]) {
        assert_eq!(self.code, code, "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in {:?}", self.stderr);
        }
    }
}

impl User {
    pub(crate) fn new() -> Self {
        Self::in_folder(&std::env::temp_dir())
    }

    pub(crate) fn in_folder(parent: &Path) -> Self {
        // Until a test gives it a server, GitHub is a port that has just been closed.
        let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let user = Self {
            folder: tempfile::tempdir_in(parent).unwrap(),
            variables: vec![("GITHUB_API_URL", format!("http://{closed}"))],
        };
        std::fs::write(
            user.path(".gitconfig"),
            "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n",
        )
        .unwrap();
        user
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command.env("HOME", self.folder.path()).env("XDG_RUNTIME_DIR", self.folder.path()).env("TZ", "UTC");
        command
            .envs(installed().is_none().then_some(("AUTOPILOT_WEB_DIR", WEB_DIST)))
            .env("AUTOPILOT_HOME", self.path("data"))
            .envs(self.variables.clone());
        command
    }

    pub(crate) fn autopilot(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(arguments);
        command
    }

    pub(crate) fn browser(&self, flags: &[&str]) -> browser::Browser {
        assert!(installed().is_some() || Path::new(WEB_DIST).is_dir(), "run scripts/build-web first");
        browser::Browser::chromium(&mut self.program("chromedriver"), flags)
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        finish(&mut self.autopilot(arguments))
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.stdout.trim_end().to_owned()
    }

    pub(crate) fn git(&self, folder: &Path, arguments: &[&str]) {
        let ran = finish(self.program("git").current_dir(folder).args(arguments));
        assert_eq!(ran.code, 0, "{}", ran.stderr);
    }

    /// A git folder with one commit of these files, or with none if there are none.
    pub(crate) fn repository(&self, name: &str, files: &[(&str, &[u8])]) -> PathBuf {
        let root = self.path(name);
        std::fs::create_dir_all(&root).unwrap();
        self.git(&root, &["init"]);
        for (path, content) in files {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), content).unwrap();
        }
        if !files.is_empty() {
            self.git(&root, &["add", "."]);
            self.git(&root, &["commit", "-m", "First commit\n\nWith a body."]);
        }
        root
    }
}

impl Drop for User {
    fn drop(&mut self) {
        agents::codex_daemon::kill(self);
    }
}

pub(crate) fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Software rendering takes every core, so those tests take turns.
pub(crate) fn graphics_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
