//! `autopilot-hook`, which does what `autopilot hook` does.
//!
//! An agent waits for a hook at every tool call, and most of that wait is for the system to load the program. This
//! one leaves out the window and the hub, and so loads several times as fast.

fn main() {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    autopilot_hub::hooks::command::run_with(&arguments);
}
