use std::io::{self, IsTerminal};

use anyhow::{Context, Result, bail};
use autopilot_net::Client;
use autopilot_protocol::import::{ImportRun, ImportState, Unreadable};
use autopilot_text::numbers::count;
use serde_json::json;

use crate::output;

pub(super) async fn run(client: &Client, as_json: bool) -> Result<()> {
    let mut run = client.start_import().await?;
    while run.is_running() {
        show_progress(Some(&run));
        run = client
            .import_run()
            .await?
            .context("the hub was restarted. It goes on with the import by itself")?;
    }
    show_progress(None);
    for Unreadable { path, cause } in &run.unreadable {
        output::note(format_args!("autopilot: cannot read {path:?} ({cause})"));
    }
    if as_json { output::json(json!(run)) } else { output::text(summary(&run)) }?;
    match run.state {
        ImportState::Failed { cause } => {
            bail!("{cause} What was taken in stays, and the next import goes on from there.")
        }
        ImportState::Stopped => bail!("the import was stopped. Run it again to go on"),
        ImportState::Running | ImportState::Done => Ok(()),
    }
}

pub(super) async fn stop(client: &Client) -> Result<()> {
    client.stop_import().await?;
    output::text("Sessions are no longer imported.")
}

/// Rewrites one line of a terminal, or clears it.
fn show_progress(run: Option<&ImportRun>) {
    if io::stderr().is_terminal() {
        let line = run
            .map(|run| format!("Importing: {} of {}", run.sessions_done(), count(run.sessions, "session")));
        eprint!("\r\x1b[K{}", line.unwrap_or_default());
    }
}

fn summary(run: &ImportRun) -> String {
    if run.sessions == 0 {
        return "Found no sessions of Claude Code, Codex, Gemini CLI or opencode.".to_owned();
    }
    let ImportRun { added, updated, unchanged, left_out, .. } = run;
    let mut text = format!(
        "Found {}: {added} new, {updated} updated, {unchanged} unchanged, {left_out} left out.",
        count(run.sessions, "session")
    );
    if run.skipped_lines > 0 {
        text += &format!(" Skipped {} as torn, damaged or unknown.", count(run.skipped_lines, "line"));
    }
    text
}
