//! What a sandbox adds to the start of an agent.

use std::time::Duration;

use autopilot_net::{Client, new_idempotency_key};
use autopilot_protocol::task::{Place, TaskOrder};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::bench::Bench;
use crate::Result;
use crate::measured::{Measured, Times};
use crate::sandbox::sandboxed;

const STARTS: usize = 21;
/// It answers each request at once, and notes in its folder that it has had a prompt.
const AGENT: &str = r#"while read -r line; do
    case $line in *session/prompt*) : > prompted ;; esac
    id=${line#*'"id":'}
    echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%[,\}]*},\"result\":{\"protocolVersion\":1,\"sessionId\":\"$$\",\"stopReason\":\"end_turn\"}}"
done"#;

/// From the order until the agent has its prompt. The two places take turns.
pub(super) async fn measure(bench: &Bench) -> Result<Measured> {
    let folder = tempfile::tempdir()?;
    let script = "git init -q shop; cd shop; git -c user.name=bench -c user.email=bench@localhost commit -q --allow-empty -m First";
    sandboxed("sh", folder.path())?.args(["-c", script]).status()?;
    let agent = folder.path().join("agent");
    std::fs::write(&agent, AGENT)?;
    let agents = [json!({"name": "instant", "command": format!("sh '{}'", agent.display())})];
    let settings = json!({"agents": agents, "worktree_folder": folder.path().join("worktrees")});
    std::fs::write(bench.home.path().join("settings.json"), settings.to_string())?;

    let operator = Client::for_hub(&bench.hub.url, Some(&bench.hub.keys.operator))?;
    let repository = folder.path().join("shop").display().to_string();
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..STARTS {
        for (place, times) in [Place::Sandbox, Place::Local].into_iter().zip(&mut times) {
            let order = TaskOrder {
                prompt: "Go".to_owned(),
                repository: repository.clone(),
                place,
                ..TaskOrder::default()
            };
            times.push(time_start(&operator, &order).await?);
        }
    }
    let [inside, outside] = times.map(|times| Times::of(times).median);
    let detail = format!("medians of {inside:.0} ms and {outside:.0} ms");
    Ok(Measured::at_most("hub: what a sandbox adds to an agent's start, ms", inside - outside, 100.0, detail))
}

async fn time_start(operator: &Client, order: &TaskOrder) -> Result<Duration> {
    let started = Instant::now();
    let task = operator.start_tasks(order, &new_idempotency_key()).await?.remove(0);
    let mark = std::path::Path::new(task.folder.as_deref().ok_or("the task has no folder")?).join("prompted");
    while !mark.exists() {
        if started.elapsed() > autopilot_rig::PATIENCE {
            return Err("the agent never got its prompt".into());
        }
        sleep(Duration::from_millis(1)).await;
    }
    let time = started.elapsed();
    operator.wait_for_task(&task.id).await?;
    operator.delete_task(&task.id, autopilot_protocol::task::Discard::Everything).await?;
    Ok(time)
}
