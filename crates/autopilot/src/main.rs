//! The `autopilot` program: the window, the hub and the command line.
//!
//! Its code is internal. Only its commands, flags and output are a stable interface.

mod backend;
mod cli;
mod commands;
mod local_hub;
mod logging;
mod output;
mod signals;
mod storage;
mod window_hub;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;

use cli::{Cli, Command, RunnerOptions};
use commands::{ask, doctor, explore, replay, rooms, serve, window};

/// A frame makes and drops thousands of small allocations. The benchmark uses the same one.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if commands::hooks::intercept(&std::env::args_os().skip(1).collect::<Vec<_>>()) {
        return ExitCode::SUCCESS;
    }
    let cli = Cli::from_arguments();
    match logging::start().and_then(|_flushes_the_trace| run(cli)) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read the output has had enough of it, as `head` does.
        Err(error) if error.is::<output::OutputClosed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("autopilot: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new().context("cannot start the runtime")?;
    let remote = &cli.remote;
    let outcome = match cli.command {
        None => window::open(&runtime, remote, &cli.window, cli.subject.opening()),
        Some(Command::Replay { file, json: true, original, .. }) => {
            replay::print(&file, replay::masking(original))
        }
        Some(Command::Replay { file, original, window, .. }) => {
            replay::opening(&file, replay::masking(original))
                .and_then(|opening| window::open(&runtime, remote, &window, opening))
        }
        Some(Command::Demo { serve, view, window }) => commands::demo::run(&runtime, serve, view, &window),
        Some(Command::Serve(options)) => runtime.block_on(serve::run(remote, options)),
        Some(Command::Task(command)) => runtime.block_on(commands::task::run(remote, command)),
        Some(Command::Publish(options)) => runtime.block_on(commands::publish::run(options)),
        Some(Command::Runner(RunnerOptions { command: Some(command), .. })) => {
            runtime.block_on(commands::runners::run(remote, command))
        }
        Some(Command::Runner(options)) => runtime.block_on(commands::runner::run(remote, options)),
        Some(Command::Hub(command)) => runtime.block_on(commands::hub::run(command)),
        Some(Command::Explore { repo, json }) => runtime.block_on(explore::run(remote, repo, json)),
        Some(Command::Ask { text, json }) => runtime.block_on(ask::run(remote, text, json)),
        Some(Command::Connect(options)) => runtime.block_on(commands::connect::run(options)),
        Some(Command::Hooks(command)) => commands::hooks::change(&command),
        Some(Command::Hook { home, agent }) => {
            autopilot_hub::hooks::command::run(home, agent);
            Ok(())
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "autopilot", &mut script);
            output::text(String::from_utf8_lossy(&script).trim_end())
        }
        Some(Command::Doctor) => runtime.block_on(doctor::run(remote)),
        Some(Command::History(command)) => runtime.block_on(commands::history::run(remote, command)),
        Some(Command::Room(command)) => runtime.block_on(rooms::run(remote, command)),
    };
    // A lookup that hangs must not keep the program from ending.
    runtime.shutdown_background();
    outcome
}
