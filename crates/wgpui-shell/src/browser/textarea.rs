//! A real, invisible textarea over the focused field. It owns editing, so input methods, dictation,
//! phone keyboards and the clipboard work as on any page. The scene draws what it holds.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{HtmlDocument, HtmlElement, HtmlTextAreaElement};
use wgpui::{FieldState, Input, Key, KeyPress, Selection};

use super::dom;

/// At 16 px, iOS does not zoom in on focus. A caret that blinks, even unseen, keeps an idle tab busy.
const STYLE: &str = "position:absolute;left:0;top:0;margin:0;padding:6px;border:0;box-sizing:border-box;\
    opacity:0;pointer-events:none;resize:none;overflow:hidden;font:16px/22px sans-serif;caret-animation:manual";

/// A position as the DOM counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Utf16Offset(u32);

impl Utf16Offset {
    fn from_byte(text: &str, byte: usize) -> Self {
        Self(text[..byte].encode_utf16().count() as u32)
    }

    fn to_byte(self, text: &str) -> usize {
        let mut units = 0;
        let past = text.char_indices().find(|(_, character)| {
            units += character.len_utf16() as u32;
            units > self.0
        });
        past.map_or(text.len(), |(byte, _)| byte)
    }
}

#[derive(Clone)]
pub(super) struct Textarea {
    plain: HtmlTextAreaElement,
    /// It stands in for a secret field, since a screen reader gets a textarea's value however it is styled. It is an
    /// `input`, which has the same properties for its text and its selection.
    password: HtmlTextAreaElement,
    /// The keys that the focused field has taken from the editing.
    claimed_keys: Rc<RefCell<Vec<Key>>>,
}

impl Textarea {
    pub(super) fn new(container: &HtmlElement) -> Self {
        let [plain, password] = ["textarea", "input"].map(|tag| {
            let element: HtmlTextAreaElement = dom::create(tag, STYLE);
            for name in ["autocapitalize", "autocomplete", "autocorrect"] {
                dom::set_attribute(&element, name, Some("off"));
            }
            element.set_spellcheck(false);
            element.set_hidden(true);
            dom::report(container.append_child(&element));
            element
        });
        dom::set_attribute(&password, "type", Some("password"));
        // Password managers ignore "off", and would offer one server's key for another.
        dom::set_attribute(&password, "autocomplete", Some("one-time-code"));
        Self { plain, password, claimed_keys: Rc::default() }
    }

    /// The one that is in use.
    fn element(&self) -> &HtmlTextAreaElement {
        if self.password.hidden() { &self.plain } else { &self.password }
    }

    pub(super) fn has_focus(&self) -> bool {
        dom::document().active_element().is_some_and(|active| active == ***self.element())
    }

    /// Whether a key is editing, which the browser does, rather than something for the interface.
    pub(super) fn handles(&self, press: KeyPress) -> bool {
        let is_multiline = self.element().has_attribute("aria-multiline");
        let value = self.element().value();
        let selected = self.selection(&value).unwrap_or_default().range();
        let is_editing = match press.key {
            Key::Enter => is_multiline && press.modifiers.shift,
            Key::Up => value[..selected.start].contains('\n'),
            Key::Down => value[selected.end..].contains('\n'),
            Key::Home | Key::End | Key::Character('?') => !value.is_empty(),
            Key::Character('a') if press.modifiers.command => !value.is_empty(),
            Key::Character('c') if press.modifiers.command => !selected.is_empty(),
            Key::Escape | Key::F2 | Key::Tab | Key::PageUp | Key::PageDown => false,
            Key::Character(letter) if press.modifiers.command => "vxyz".contains(letter),
            Key::Backspace | Key::Delete | Key::Left | Key::Right | Key::Character(_) => true,
        };
        let is_claimed = self.claimed_keys.borrow().iter().any(|key| press == KeyPress::from(*key));
        is_editing && !is_claimed && self.has_focus()
    }

    pub(super) fn set_claimed_keys(&self, keys: Vec<Key>) {
        self.claimed_keys.replace(keys);
    }

    /// What it holds, while it has the focus.
    pub(super) fn read(&self) -> Option<Input> {
        let value = self.has_focus().then(|| self.element().value())?;
        let selection = self.selection(&value)?;
        Some(Input::FieldChanged(value, selection))
    }

    fn selection(&self, value: &str) -> Option<Selection> {
        let start = Utf16Offset(self.element().selection_start().ok()??).to_byte(value);
        let end = Utf16Offset(self.element().selection_end().ok()??).to_byte(value);
        let is_backward = self.element().selection_direction().ok()?.as_deref() == Some("backward");
        Some(if is_backward {
            Selection { anchor: end, focus: start }
        } else {
            Selection { anchor: start, focus: end }
        })
    }

    /// Mirrors the focused field. Nothing is written that is so already, as that would end a composition.
    pub(super) fn show(&self, field: Option<&FieldState>, is_secret: bool) {
        let before = self.element();
        // An input would drop line breaks.
        let is_password = is_secret && field.is_some_and(|field| !field.multiline);
        if *before == self.password && !is_password {
            self.password.set_value("");
        }
        self.plain.set_hidden(field.is_none() || is_password);
        self.password.set_hidden(!is_password);
        let Some(field) = field else { return dom::report(before.blur()) };
        let element = self.element();
        dom::place(element, field.rect);
        dom::set_attribute(element, "aria-label", Some(&field.label));
        dom::set_attribute(element, "aria-multiline", field.multiline.then_some("true"));
        if element.value() != field.value {
            element.set_value(&field.value);
        }
        if self.selection(&field.value) != Some(field.selection) {
            let range = field.selection.range();
            let [start, end] =
                [range.start, range.end].map(|byte| Utf16Offset::from_byte(&field.value, byte).0);
            let direction =
                if field.selection.focus < field.selection.anchor { "backward" } else { "forward" };
            dom::report(element.set_selection_range_with_direction(start, end, direction));
        }
        if !self.has_focus() {
            dom::report(element.focus());
        }
    }

    pub(super) fn copy(&self, text: &str) {
        if dom::window().is_secure_context() {
            let writing = JsFuture::from(dom::window().navigator().clipboard().write_text(text));
            return spawn_local(async { dom::report(writing.await) });
        }
        // Plain HTTP off localhost has no clipboard object, so this copies by selection.
        let focused = dom::document().active_element();
        let carrier: HtmlTextAreaElement = dom::create("textarea", STYLE);
        carrier.set_value(text);
        // Or a phone would show its keyboard.
        carrier.set_read_only(true);
        dom::report(self.plain.after_with_node_1(&carrier));
        carrier.select();
        dom::report(dom::document().unchecked_into::<HtmlDocument>().exec_command("copy"));
        carrier.remove();
        focused.inspect(|focused| dom::report(focused.unchecked_ref::<HtmlElement>().focus()));
    }
}
