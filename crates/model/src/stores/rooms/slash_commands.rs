//! Which of an agent's slash commands fit what is in its composer.

use autopilot_protocol::menus::SlashCommand;

/// Those whose names start with what follows the slash, and then those that hold it. A name may have spaces.
pub(super) fn matching<'a>(commands: &'a [SlashCommand], draft: &str) -> Vec<&'a SlashCommand> {
    let Some(typed) = draft.strip_prefix('/').map(str::to_lowercase) else { return Vec::new() };
    let position = |command: &SlashCommand| command.name.to_lowercase().find(&typed);
    let (exact, others): (Vec<_>, Vec<_>) = commands.iter().partition(|command| command.name == typed);
    let starting = others.iter().filter(|command| position(command) == Some(0));
    let holding = others.iter().filter(|command| position(command) > Some(0) && !typed.contains(' '));
    exact.iter().chain(starting).chain(holding).copied().collect()
}

/// Whether Enter is to send `draft` as it is, rather than complete it to `selected`.
pub(super) fn is_complete(draft: &str, selected: &SlashCommand, index: usize) -> bool {
    // A space after a whole name offers its longer forms, but none of them has been chosen yet.
    draft.strip_prefix('/') == Some(&selected.name) || (draft.ends_with(' ') && index == 0)
}

#[cfg(test)]
mod tests {
    use super::{SlashCommand, matching};

    #[test]
    fn the_best_fit_comes_first_and_arguments_end_the_offer() {
        let names = ["code-review", "review-branch", "review", "memory", "memory show"];
        let commands = names.map(|name| SlashCommand { name: name.to_owned(), ..SlashCommand::default() });
        let offered =
            |draft| Vec::from_iter(matching(&commands, draft).into_iter().map(|command| &*command.name));
        assert_eq!(offered("/"), names);
        assert_eq!(offered("/review"), ["review", "review-branch", "code-review"]);
        assert_eq!(offered("/Memory s"), ["memory show"]);
        assert_eq!(offered("/review the tests"), [""; 0]);
        assert_eq!(offered("review"), [""; 0]);
    }
}
