//! What the desktop says about motion. winit does not tell, so each system's own tool is asked.

use std::process::{Command, Stdio};

/// This waits for another program, so it is not for the thread that draws.
pub(super) fn prefers_reduced_motion() -> bool {
    let (program, arguments, answer): (_, &[&str], _) = if cfg!(target_os = "macos") {
        ("defaults", &["read", "com.apple.universalaccess", "reduceMotion"], "1")
    } else if cfg!(windows) {
        ("reg", &["query", r"HKCU\Control Panel\Desktop\WindowMetrics", "/v", "MinAnimate"], "0")
    } else {
        ("gsettings", &["get", "org.gnome.desktop.interface", "enable-animations"], "false")
    };
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    output
        .is_ok_and(|output| String::from_utf8_lossy(&output.stdout).split_whitespace().last() == Some(answer))
}
