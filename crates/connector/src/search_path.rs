//! The `PATH` on which agents are found, and with which they run.
//!
//! A program that is started from a desktop's menu has not been through the user's shell, so it lacks whatever
//! nvm and the like add there.

use std::env;
use std::ffi::OsString;
use std::time::Duration;

use tokio::sync::OnceCell;

const SHELL_TIMEOUT: Duration = Duration::from_secs(5);
/// A shell's start-up files may print anything, so the answer is marked. No shell reads this specially.
const MARK: &str = "AUTOPILOT_PATH_FOLLOWS";

/// The login shell's folders, and then any others of this process. The shell is asked once.
pub async fn get() -> &'static OsString {
    static PATH: OnceCell<OsString> = OnceCell::const_new();
    PATH.get_or_init(async || {
        let own = env::var_os("PATH").unwrap_or_default();
        let Some(login) = of_login_shell().await else { return own };
        let mut folders: Vec<_> = env::split_paths(&login).collect();
        let others: Vec<_> = env::split_paths(&own).filter(|folder| !folders.contains(folder)).collect();
        folders.extend(others);
        folders.retain(|folder| folder.is_absolute());
        env::join_paths(folders).unwrap_or(own)
    })
    .await
}

async fn of_login_shell() -> Option<String> {
    // From a terminal this process has the user's `PATH` already, and an interactive shell would take that
    // terminal over.
    if cfg!(not(unix)) || std::fs::File::open("/dev/tty").is_ok() {
        return None;
    }
    let mut shell = tokio::process::Command::new(env::var_os("SHELL")?);
    shell.args(["-l", "-i", "-c", &format!("echo {MARK}; /usr/bin/printenv PATH")]);
    let output = shell.stdin(std::process::Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(SHELL_TIMEOUT, output).await.ok()?.ok()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.lines().skip_while(|line| !line.ends_with(MARK)).nth(1).map(str::to_owned)
}
