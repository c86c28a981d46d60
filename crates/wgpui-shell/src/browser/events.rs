//! From DOM events to wgpui's input.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{
    ClipboardEvent, DataTransfer, DragEvent, Element, Event, HtmlElement, KeyboardEvent, MouseEvent,
    PointerEvent, TouchEvent, WheelEvent,
};
use wgpui::{Input, Key, KeyPress, Modifiers, Point, PointerKind, Wheel};

use super::signal::{Signal, Sink};
use super::textarea::Textarea;
use super::{dom, history, mirror};
use crate::files;
use crate::menu_trigger::MenuTrigger;
use crate::pinch::Pinch;

/// A wheel event at least this large is a notch. Touchpads send many small ones.
const NOTCH_PIXELS: f64 = 50.0;
const LINE_PIXELS: f64 = 22.0;
const RIGHT_BUTTON: i16 = 2;
/// Safari reports the Enter that confirms a composition after its end, but with this code.
const COMPOSING_KEY_CODE: u32 = 229;

pub(super) fn listen<Message: 'static>(sink: &Sink<Message>, container: &HtmlElement, textarea: &Textarea) {
    let sender = || {
        let sink = Rc::clone(sink);
        move |input| sink(Signal::Input(input))
    };
    listen_to_pointer(container, sender);
    listen_for_context_menu(sink, container);

    let send = sender();
    let field = textarea.clone();
    dom::on(&dom::document(), "keydown", move |event: KeyboardEvent| {
        let is_composing = event.is_composing() || event.key_code() == COMPOSING_KEY_CODE;
        // Alt or Command with an arrow is the browser's Back and Forward.
        let is_history = event.key().starts_with("Arrow") && (event.alt_key() || event.meta_key());
        // Alt with a letter opens one of its menus.
        let is_menu =
            event.alt_key() && !event.ctrl_key() && event.key().parse().is_ok_and(char::is_alphabetic);
        let is_browsers = is_history || is_menu;
        let Some(press) = key_press(&event).filter(|_| !is_composing && !is_browsers) else { return };
        if event.repeat() && press.acts_once() {
            return event.prevent_default();
        }
        if !field.handles(press) && send(Input::Key(press)) {
            event.prevent_default();
        }
    });
    for (target, name) in [(container.as_ref(), "input"), (dom::document().as_ref(), "selectionchange")] {
        let send = sender();
        let field = textarea.clone();
        dom::on(target, name, move |_: Event| {
            if let Some(input) = field.read() {
                send(input);
            }
        });
    }

    listen_for_files(sink, container);

    let attention = || {
        Input::Event(wgpui::Event::Focused(
            !dom::document().hidden() && dom::document().has_focus().unwrap_or(true),
        ))
    };
    sender()(attention());
    for (target, name) in [
        (dom::window().as_ref(), "focus"),
        (dom::window().as_ref(), "blur"),
        (dom::document().as_ref(), "visibilitychange"),
    ] {
        let send = sender();
        dom::on(target, name, move |_: Event| _ = send(attention()));
    }

    let changed = || {
        let sink = Rc::clone(sink);
        move |_: Event| _ = sink(Signal::Changed)
    };
    dom::on(&dom::window(), "resize", changed());
    if let Some(visible) = dom::window().visual_viewport() {
        dom::on(&visible, "resize", changed());
        // Safari pushes the page up to show the field, which by then has moved above the keyboard.
        dom::on(&visible.clone(), "scroll", move |_: Event| {
            if visible.scale() == 1.0 {
                dom::window().scroll_to_with_x_and_y(0.0, 0.0);
            }
        });
    }
    let send = sender();
    dom::on(&dom::window(), "popstate", move |_: Event| {
        send(Input::Event(wgpui::Event::Navigated(history::address())));
    });
    dom::on(&dom::document(), "visibilitychange", changed());
    for query in [
        "(prefers-color-scheme: light)",
        "(prefers-reduced-motion: reduce)",
        "(resolution: 1dppx)",
        "(resolution: 2dppx)",
    ] {
        if let Ok(Some(list)) = dom::window().match_media(query) {
            dom::on(&list, "change", changed());
        }
    }
}

fn listen_for_files<Message: 'static>(sink: &Sink<Message>, container: &HtmlElement) {
    let sink = Rc::clone(sink);
    let receive = move |data: &DataTransfer| {
        let files = files::read_all(data.files());
        let sink = Rc::clone(&sink);
        spawn_local(async move {
            for file in files.await {
                sink(Signal::Input(file.into()));
            }
        });
    };
    // Left alone, the browser would leave the page for the file.
    dom::on(container, "dragover", |event: Event| event.prevent_default());
    let on_drop = receive.clone();
    dom::on(container, "drop", move |event: DragEvent| {
        event.prevent_default();
        event.data_transfer().inspect(&on_drop);
    });
    dom::on(&dom::document(), "paste", move |event: ClipboardEvent| {
        // Text comes first, since a spreadsheet also offers its cells as a picture.
        let has_no_text = |data: &DataTransfer| data.get_data("text/plain").unwrap_or_default().is_empty();
        event.clipboard_data().filter(has_no_text).inspect(&receive);
    });
}

/// Where the application has no menu, the browser shows its own.
fn listen_for_context_menu<Message: 'static>(sink: &Sink<Message>, container: &HtmlElement) {
    let receiver = Rc::clone(sink);
    let surface = container.clone();
    dom::on(container, "contextmenu", move |event: MouseEvent| {
        // The toolkit times a long press itself, and the browser's menu for it would cancel the touch.
        if event.dyn_ref::<PointerEvent>().is_some_and(|event| event.pointer_type() == "touch") {
            return event.prevent_default();
        }
        // On a Mac, a click with Control is a right click. Anything else came from a key.
        let trigger = if event.button() == RIGHT_BUTTON || event.ctrl_key() {
            MenuTrigger::RightClick(position(&surface, &event))
        } else {
            MenuTrigger::Key
        };
        if receiver(Signal::ContextMenu(trigger)) {
            event.prevent_default();
        }
    });
    let receiver = Rc::clone(sink);
    dom::on(&dom::document(), "keydown", move |event: KeyboardEvent| {
        let is_menu_key = event.key() == "ContextMenu" || (event.key() == "F10" && event.shift_key());
        if is_menu_key && receiver(Signal::ContextMenu(MenuTrigger::Key)) {
            event.prevent_default();
        }
    });
}

fn listen_to_pointer<Send: Fn(Input) -> bool + 'static>(container: &HtmlElement, sender: impl Fn() -> Send) {
    let on_pointer = |name: &str, translate: fn(&PointerEvent, Point) -> Option<Input>| {
        let send = sender();
        let surface = container.clone();
        dom::on(container, name, move |event: PointerEvent| {
            if event.is_primary()
                && let Some(input) = translate(&event, position(&surface, &event))
            {
                send(input);
            }
        });
    };
    on_pointer("pointermove", |_, point| Some(Input::PointerMoved(point)));
    on_pointer("pointerleave", |_, _| Some(Input::PointerLeft));
    on_pointer("pointercancel", |_, _| Some(Input::PointerLeft));
    on_pointer("pointerup", |event, point| (event.button() == 0).then_some(Input::PointerReleased(point)));
    on_pointer("pointerdown", |event, point| {
        let surface: Element = event.current_target().filter(|_| event.button() == 0)?.unchecked_into();
        dom::report(surface.set_pointer_capture(event.pointer_id()));
        let kind = if event.pointer_type() == "touch" { PointerKind::Touch } else { PointerKind::Mouse };
        Some(Input::PointerPressed(
            point,
            kind,
            Modifiers { shift: event.shift_key(), ..Modifiers::default() },
        ))
    });
    let pinch = Rc::new(RefCell::new(Pinch::default()));
    for name in ["touchstart", "touchmove", "touchend", "touchcancel"] {
        let send = sender();
        let pinch = Rc::clone(&pinch);
        let surface = container.clone();
        dom::on(container, name, move |event: TouchEvent| {
            let touches = (0..event.touches().length()).filter_map(|index| event.touches().get(index));
            let fingers: Vec<_> =
                touches.map(|touch| within(&surface, touch.client_x(), touch.client_y())).collect();
            let input = pinch.borrow_mut().follow(&fingers);
            if input.is_some_and(&send) && event.cancelable() {
                event.prevent_default();
            }
        });
    }
    // Left alone, the browser would take the focus from the textarea.
    dom::on(container, "mousedown", |event: Event| event.prevent_default());

    // The mirror ignores the pointer, so a click on it comes from assistive technology.
    let send = sender();
    dom::on(container, "click", move |event: Event| {
        if let Some(id) = mirror::id_of(&event) {
            send(Input::Activate(id));
        }
    });

    let send = sender();
    let surface = container.clone();
    dom::on(container, "wheel", move |event: WheelEvent| {
        // A touchpad's pinch comes as this too. Where nothing here zooms, the page does.
        if event.ctrl_key() {
            let factor = (-event.delta_y().clamp(-NOTCH_PIXELS, NOTCH_PIXELS) / 100.0).exp() as f32;
            if send(Input::Pinch(position(&surface, &event), factor)) {
                event.prevent_default();
            }
            return;
        }
        event.prevent_default();
        let sideways = if event.shift_key() { event.delta_x() + event.delta_y() } else { event.delta_x() };
        if event.shift_key() || sideways.abs() > event.delta_y().abs() {
            let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { LINE_PIXELS };
            send(Input::WheelSideways(position(&surface, &event), (sideways * unit) as f32));
            return;
        }
        let wheel = match (event.delta_mode(), event.delta_y()) {
            (WheelEvent::DOM_DELTA_PIXEL, pixels) if pixels.abs() < NOTCH_PIXELS => {
                Wheel::Smooth(pixels as f32)
            }
            (WheelEvent::DOM_DELTA_PIXEL, pixels) => Wheel::Notch(pixels as f32),
            (WheelEvent::DOM_DELTA_LINE, lines) => Wheel::Notch((lines * LINE_PIXELS) as f32),
            (_, pages) => Wheel::Notch(pages as f32 * surface.client_height() as f32),
        };
        send(Input::Wheel(position(&surface, &event), wheel));
    });
}

fn position(container: &HtmlElement, event: &MouseEvent) -> Point {
    within(container, event.client_x(), event.client_y())
}

fn within(container: &HtmlElement, x: i32, y: i32) -> Point {
    let bounds = container.get_bounding_client_rect();
    Point::new((f64::from(x) - bounds.left()) as f32, (f64::from(y) - bounds.top()) as f32)
}

fn key_press(event: &KeyboardEvent) -> Option<KeyPress> {
    let key = match event.key().as_str() {
        "ArrowDown" => Key::Down,
        "ArrowLeft" => Key::Left,
        "ArrowRight" => Key::Right,
        "ArrowUp" => Key::Up,
        "Backspace" => Key::Backspace,
        "Delete" => Key::Delete,
        "End" => Key::End,
        "Enter" => Key::Enter,
        "Escape" => Key::Escape,
        "F2" => Key::F2,
        "Home" => Key::Home,
        "PageDown" => Key::PageDown,
        "PageUp" => Key::PageUp,
        "Tab" => Key::Tab,
        name => crate::keyboard_layout::shortcut_key(
            Key::Character(name.to_lowercase().parse().ok()?),
            &event.code(),
        ),
    };
    let command = event.ctrl_key() || event.meta_key();
    Some(KeyPress { key, modifiers: Modifiers { shift: event.shift_key(), command, word: event.alt_key() } })
}
