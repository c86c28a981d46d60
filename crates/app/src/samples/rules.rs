//! What a hub says of its rules.

use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_protocol::client::{FleetReply, Reply};
use autopilot_protocol::rule::{Effect, Flag, Rule, RuleBook};

/// What leads to the settings, with two sound rules and two entries that are flagged.
pub fn settings() -> Vec<Message> {
    let rule = |effect, tool: &str, pattern: &str| Rule {
        effect,
        tool: tool.to_owned(),
        pattern: pattern.to_owned(),
        repository: "/work/shop".to_owned(),
    };
    let folder = rule(Effect::Deny, "Edit", "migrations/");
    let flag = |position, rule, problem: &str| Flag { position, rule, problem: problem.to_owned() };
    let book = RuleBook {
        file: "/home/me/.local/share/autopilot/rules.json".to_owned(),
        rules: vec![
            rule(Effect::Allow, "Bash", "cargo test *"),
            rule(Effect::Deny, "Bash", "git push *"),
            folder.clone(),
        ],
        flagged: vec![
            flag(
                3,
                Some(folder),
                "pattern names a folder, and so matches none of the files in it. Did you mean \
                 “migrations/**”?",
            ),
            flag(4, None, "missing field `repository`"),
        ],
    };
    vec![Command::Show(ScreenKind::Settings).into(), Reply::Fleet(FleetReply::Rules(Ok(book))).into()]
}
