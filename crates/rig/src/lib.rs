//! Drives processes, a display and Chromium, for the tests and the benchmarks. Any failure panics.
#![expect(clippy::unwrap_used, reason = "a failure here is a failed test")]

pub mod chromium;
mod process;

use std::time::Duration;

pub use process::Running;

/// Not a measure of speed: only what keeps a broken test from hanging.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = web_time::Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Serves `router` on loopback until the program ends, and gives its address.
pub fn serve(router: axum::Router) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    listener.set_nonblocking(true).unwrap();
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await
        })
    });
    address
}
