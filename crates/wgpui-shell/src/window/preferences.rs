//! What the desktop says about motion and colours, where winit does not tell.

use std::process::{Command, Stdio};

use winit::window::Theme;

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

/// Calls `changed` with the desktop's theme, and again whenever it changes. It returns only if there is none.
#[cfg(target_os = "linux")]
pub(super) fn follow_theme(changed: impl Fn(Theme)) {
    if let Err(error) = follow_portal(changed) {
        tracing::debug!(%error, "no desktop portal names a theme");
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn follow_theme(_: impl Fn(Theme)) {}

#[cfg(target_os = "linux")]
fn follow_portal(changed: impl Fn(Theme)) -> zbus::Result<()> {
    use zbus::blocking::{Connection, Proxy};
    use zbus::zvariant::OwnedValue;

    const NAMESPACE: &str = "org.freedesktop.appearance";
    const KEY: &str = "color-scheme";
    /// The other values are "light" and "no preference", which is what GNOME calls its light style.
    const DARK: u32 = 1;

    let portal = Proxy::new(
        &Connection::session()?,
        "org.freedesktop.portal.Desktop",
        "/org/freedesktop/portal/desktop",
        "org.freedesktop.portal.Settings",
    )?;
    let mut changes = portal.receive_signal_with_args("SettingChanged", &[(0, NAMESPACE), (1, KEY)])?;
    loop {
        let scheme: OwnedValue = portal.call("Read", &(NAMESPACE, KEY))?;
        changed(if scheme.downcast_ref::<u32>()? == DARK { Theme::Dark } else { Theme::Light });
        if changes.next().is_none() {
            return Ok(());
        }
    }
}
