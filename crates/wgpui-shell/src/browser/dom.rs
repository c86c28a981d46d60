//! Small helpers for the DOM.

use wasm_bindgen::prelude::{Closure, JsCast, JsValue};
use web_sys::{AddEventListenerOptions, Document, Element, EventTarget, HtmlElement, Window};
use wgpui::Rect;

pub(super) fn window() -> Window {
    web_sys::window().expect("the shell runs in a page")
}

pub(super) fn document() -> Document {
    window().document().expect("a page has a document")
}

/// A new element. Styles are set as properties, which a strict content security policy allows.
pub(super) fn create<Kind: JsCast>(tag: &str, style: &str) -> Kind {
    let element: HtmlElement = document().create_element(tag).expect("the tag is valid").unchecked_into();
    element.style().set_css_text(style);
    element.unchecked_into()
}

pub(super) fn place(element: &HtmlElement, rect: Rect) {
    for (name, value) in [("left", rect.x), ("top", rect.y), ("width", rect.width), ("height", rect.height)] {
        report(element.style().set_property(name, &format!("{value}px")));
    }
}

/// Sets or removes an attribute, unless it is so already.
pub(super) fn set_attribute(element: &Element, name: &str, value: Option<&str>) {
    if element.get_attribute(name).as_deref() != value {
        report(
            value.map_or_else(|| element.remove_attribute(name), |value| element.set_attribute(name, value)),
        );
    }
}

pub(super) fn matches(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

/// Listens for as long as the page lives.
pub(super) fn on<Event: JsCast>(target: &EventTarget, name: &str, handler: impl Fn(Event) + 'static) {
    let closure = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| handler(event.unchecked_into()));
    let options = AddEventListenerOptions::new();
    options.set_passive(false);
    let function = closure.into_js_value();
    report(target.add_event_listener_with_callback_and_add_event_listener_options(
        name,
        function.unchecked_ref(),
        &options,
    ));
}

/// Logs the failure of a call that the interface can do without.
pub(super) fn report<T>(result: Result<T, JsValue>) {
    if let Err(error) = result {
        web_sys::console::warn_1(&error);
    }
}
