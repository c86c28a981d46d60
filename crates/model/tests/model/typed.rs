//! What a person types shows as they typed it.

use autopilot_model::markdown::{Content, Document};
use autopilot_model::screens::repository;
use autopilot_model::thread::Body;
use autopilot_model::{Action, Message};

use crate::support::Client;

fn shown(typed: &str) -> Vec<String> {
    let mut client = Client::in_room();
    client.write(typed);
    let Body::Said(said) = &client.conversation().thread.entries()[0].body else { panic!("a message") };
    said.document().blocks().flat_map(|block| block.parts()).map(str::to_owned).collect()
}

#[test]
fn only_code_is_set_apart() {
    for typed in ["one\ntwo", "__init__.py", "a*b*c", "[todo]: tomorrow", "# 1\n- a", "<b>&amp;\\*", "a ` b"]
    {
        assert_eq!(shown(typed), [typed]);
    }
    assert_eq!(shown("Run `a*b`:\n```sh\nx\n\ny\n```\ndone"), ["Run a*b:", "x\n\ny", "done"]);
}

#[test]
fn only_two_tildes_strike() {
    let document = Document::parse("~5 to ~6~ and ~~gone~~");
    let Content::Paragraph(words) = &document.blocks().next().unwrap().content else { panic!("prose") };
    assert_eq!(words.text, "~5 to ~6~ and gone");
    assert_eq!(words.spans.iter().map(|(bytes, _)| &words.text[bytes.clone()]).collect::<Vec<_>>(), ["gone"]);
}

#[test]
fn a_command_is_recalled_as_typed_and_can_be_chosen_by_key() {
    let mut client = Client::in_room();
    client.send(Action::Explore("octo/widgets".parse().unwrap()));
    let mut draft_after = |messages: &[repository::Message]| {
        messages.iter().for_each(|message| client.send(Message::from(message.clone())));
        client.model.repository.as_ref().unwrap().draft.clone()
    };
    let write = |text: &str| repository::Message::QuestionChanged(text.to_owned());
    let (ask, step) = (repository::Message::Ask, repository::Message::RecallQuestion);
    assert_eq!(draft_after(&[write("/search a.price * b"), ask.clone(), step(-1)]), "/search a.price * b");
    assert_eq!(draft_after(&[write("/"), ask.clone()]), "/search ");
    assert_eq!(draft_after(&[write("/"), step(1), ask, step(-1)]), "/deps");
}
