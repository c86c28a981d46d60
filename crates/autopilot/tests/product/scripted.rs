//! Each real program follows one script in its terminal, without Autopilot. A failure here is the rig's.

use crate::support::agents::{Model, Program, Tui, bash, edit, hang, read, say, think, todos, write};
use crate::support::eventually;

fn pixel() -> Vec<u8> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 1, 1).write_header().unwrap().write_image_data(&[0]).unwrap();
    file
}

fn follows_the_script(program: Program) {
    let model = Model::start();
    let user = model.user_of(program);
    let folder = user.repository("shop", &[("price.txt", b"ten\n"), ("logo.png", &pixel())]);
    let [price, note, logo] = ["price.txt", "note.txt", "logo.png"].map(|name| folder.join(name));
    model.script("Plan the work", [vec![think("Hm."), todos(&["Count stock"])], vec![say("Planned.")]]);
    model.script(
        "Raise the price",
        [vec![read(&price)], vec![say("Now the edit."), edit(&price, "ten", "twelve")], vec![say("Raised.")]],
    );
    model.script("Leave a note", [vec![write(&note, "Sold out\n")], vec![say("Noted.")]]);
    model.script("Mark it", [vec![bash("touch marked")], vec![say("Marked.")]]);
    model.script("Remove the note", [vec![bash("rm note.txt")]]);
    model.script("Think long", [vec![say("One moment please.\n\n"), hang()]]);
    model.script("Where were we", [vec![say("At the price.")]]);

    let tui = Tui::start(program, &model, &user, &folder);
    tui.prompt("Plan the work");
    if program == Program::Gemini {
        tui.allow();
    }
    tui.pane.wait_for("Planned.");
    for (prompt, reply) in
        [("Raise the price", "Raised."), ("Leave a note", "Noted."), ("Mark it", "Marked.")]
    {
        tui.prompt(prompt);
        tui.allow();
        tui.pane.wait_for(reply);
    }
    tui.prompt("Remove the note");
    tui.deny();
    tui.prompt("Think long");
    tui.pane.wait_for("One moment");
    assert!(model.is_hanging());
    tui.stop();
    eventually("the program hangs up", || (!model.is_hanging()).then_some(()));
    drop(tui);

    let tui = Tui::resume(program, &model, &user, &folder);
    if program == Program::Gemini {
        // It leaves out an image that a prompt names, and shows one that its tool reads.
        model.script("Look at the logo", [vec![read(&logo)], vec![say("It is black.")]]);
        tui.prompt("Look at the logo");
        tui.pane.wait_for("It is black.");
    } else {
        tui.pane.paste(logo.to_str().unwrap());
        tui.pane.wait_for("[Image");
    }
    tui.prompt("Where were we");
    tui.pane.wait_for("At the price.");

    assert_eq!(std::fs::read_to_string(price).unwrap(), "twelve\n");
    assert_eq!(std::fs::read_to_string(note).unwrap(), "Sold out\n");
    assert!(folder.join("marked").exists());
    let last = model.requests().pop().unwrap();
    assert!(last.text().contains("Raised."), "it has the earlier turns");
    assert_eq!(last.model, program.models()[0]);
    assert_eq!(last.images().len(), 1);
    let effort = match program {
        Program::Claude => Some("high"),
        Program::Codex => Some("medium"),
        Program::Gemini | Program::Opencode => None,
    };
    assert_eq!(last.effort.as_deref(), effort);
}

#[test]
fn claude() {
    follows_the_script(Program::Claude);
}

#[test]
fn codex() {
    follows_the_script(Program::Codex);
}

#[test]
fn gemini() {
    follows_the_script(Program::Gemini);
}

#[test]
fn opencode() {
    follows_the_script(Program::Opencode);
}
