//! A backend that can be reached only through `HTTP_PROXY`, with a real proxy.

use std::fs;
use std::net::{TcpListener, TcpStream};

use serde_json::Value;

use crate::support::hub::Hub;
use crate::support::{Running, User, eventually};

/// No resolver knows this name. Only the proxy does, from a hosts file of its own.
const HOST: &str = "hub.invalid";

#[test]
fn requests_and_sockets_both_take_the_proxy_with_its_password() {
    let host = User::new();
    let free_port = || TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (port, proxy_port) = (free_port(), free_port());
    let url = format!("http://{HOST}:{port}");
    let hub = Hub::run(&mut host.autopilot(&[
        "serve",
        "--json",
        "--port",
        &port.to_string(),
        "--public-url",
        &url,
    ]));
    fs::write(host.path("hosts"), format!("127.0.0.1 {HOST}\n")).unwrap();
    fs::write(
        host.path("proxy.conf"),
        format!("Port {proxy_port}\nListen 127.0.0.1\nTimeout 600\nBasicAuth me secret\n"),
    )
    .unwrap();
    let inside = "--die-with-parent --dev-bind / / --ro-bind hosts /etc/hosts tinyproxy -d -c proxy.conf";
    let _proxy = Running::start(host.program("bwrap").args(inside.split(' ')));
    eventually("the proxy listens", || TcpStream::connect(("127.0.0.1", proxy_port)).ok());

    let user = User::new().with("HTTP_PROXY", format!("http://me:secret@127.0.0.1:{proxy_port}"));
    let remote = ["--url", &url, "--key", &hub.api.key];
    let room = user.ok(&[&["create-room", "far"], &remote[..]].concat());
    let listener =
        Running::start(user.autopilot(&["listen", &room, "--heartbeat", "--agent", "far"]).args(remote));
    // The heartbeat goes out as a request, and comes back over the socket.
    assert_eq!(serde_json::from_str::<Value>(&listener.line()).unwrap()["event"]["agent"], "far");
}
