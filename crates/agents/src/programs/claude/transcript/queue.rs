//! What was typed while a turn ran. Depending on the version, the model's taking it shows as its removal from the
//! queue, as a line of its own, or as both, in either order.

use std::collections::VecDeque;

use serde_json::Value;

use super::input::Input;
use crate::json::str_field;

/// Of the reasons that newer versions give for a removal, the one which means that the model got it.
const ABSORBED: &str = "absorbed_mid_turn";

#[derive(Debug, Default)]
pub(super) struct Queue {
    /// Oldest first. One that is not to be shown keeps its place, as a removal may not say what it removes.
    waiting: VecDeque<Option<String>>,
    /// What was shown on its removal, since the model last spoke.
    removed: Vec<String>,
    /// What a line of its own has shown, since the model last spoke.
    written: Vec<String>,
    /// Whether the next prompt comes from the queue.
    has_dequeued: bool,
}

impl Queue {
    /// The prompt that the model has taken, if `line` is the first to say so.
    pub(super) fn on_operation(&mut self, line: &Value) -> Option<String> {
        let named = match Input::read(&line["content"], line) {
            Some(Input::Prompt(text)) => Some(text),
            _ => None,
        };
        match str_field(line, "operation") {
            "enqueue" => self.waiting.push_back(named),
            "dequeue" => {
                self.has_dequeued = true;
                self.waiting.pop_front();
            }
            "remove" => {
                let text =
                    if line["content"].is_null() { self.waiting.pop_front()? } else { self.take(named) }?;
                let was_dropped = line["reason"].as_str().is_some_and(|reason| reason != ABSORBED);
                if !was_dropped && !take_first(&mut self.written, |written| written.contains(&text)) {
                    self.removed.push(text.clone());
                    return Some(text);
                }
            }
            // They went back to the editor.
            "popOne" => _ = self.take(named),
            "popAll" => self.waiting.clear(),
            _ => {}
        }
        None
    }

    /// Whether a prompt in a line of its own has yet to be shown. That line may add an image to what was queued.
    pub(super) fn is_news(&mut self, text: &str) -> bool {
        let is_news = !take_first(&mut self.removed, |removed| text.contains(removed));
        self.written.extend(is_news.then(|| text.to_owned()));
        is_news
    }

    /// A turn begins. Unless its prompt was queued, whatever seems to wait was lost when the program quit.
    pub(super) fn on_turn(&mut self) {
        if !std::mem::take(&mut self.has_dequeued) {
            self.waiting.clear();
        }
    }

    pub(super) fn on_reply(&mut self) {
        self.removed.clear();
        self.written.clear();
    }

    fn take(&mut self, named: Option<String>) -> Option<String> {
        if let Some(index) = self.waiting.iter().position(|waiting| *waiting == named) {
            self.waiting.remove(index);
        }
        named
    }
}

fn take_first(texts: &mut Vec<String>, is_it: impl Fn(&str) -> bool) -> bool {
    texts.iter().position(|text| is_it(text)).map(|index| texts.remove(index)).is_some()
}
