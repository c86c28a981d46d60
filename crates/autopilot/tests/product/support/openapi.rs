//! GitHub's own description of its API, to which the stand-ins are held.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::agents::{example_agent, installation};
use super::{User, finish};

const CHECKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/autopilot/tests/data/check-openapi.js");

fn description() -> PathBuf {
    installation().with_file_name("github-openapi").join("api.github.com.json")
}

/// Its sample replies, by name.
pub(crate) fn examples() -> Value {
    let text = fs::read(description()).expect("GitHub's description; run scripts/test to set up");
    serde_json::from_slice::<Value>(&text).unwrap()["components"]["examples"].take()
}

/// How these requests and replies depart from it.
pub(crate) fn faults(exchanges: &[Value], user: &User) -> String {
    let file = user.path("exchanges.json");
    fs::write(&file, json!(exchanges).to_string()).unwrap();
    let [node, _] = example_agent();
    let mut command = user.program(node);
    command.env("NODE_PATH", installation().join("node_modules")).arg(CHECKER).args([description(), file]);
    let ran = finish(&mut command);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran.stdout
}
