//! From winit's events to wgpui's input.

use std::collections::BTreeMap;

use wgpui::{Event, Input, Key, KeyPress, Modifiers, Point, PointerKind, Wheel};
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, Ime, KeyEvent, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{self, ModifiersState, NamedKey, PhysicalKey};

use crate::files;
use crate::keyboard_layout::shortcut_key;
use crate::menu_trigger::MenuTrigger;
use crate::pinch::Pinch;

/// Three lines of prose.
const NOTCH_DISTANCE: f32 = 66.0;

#[derive(Default)]
pub(super) struct Translator {
    pointer: Point,
    modifiers: ModifiersState,
    fingers: BTreeMap<u64, Point>,
    pinch: Pinch,
}

impl Translator {
    pub(super) fn menu_trigger(&self, event: &WindowEvent) -> Option<MenuTrigger> {
        match event {
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                let is_control_click =
                    cfg!(target_os = "macos") && *button == MouseButton::Left && self.modifiers.control_key();
                (*button == MouseButton::Right || is_control_click)
                    .then_some(MenuTrigger::RightClick(self.pointer))
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                let is_shift_f10 = event.logical_key == NamedKey::F10 && self.modifiers.shift_key();
                (event.logical_key == NamedKey::ContextMenu || is_shift_f10).then_some(MenuTrigger::Key)
            }
            _ => None,
        }
    }

    pub(super) fn translate(&mut self, event: WindowEvent, scale: f64) -> Vec<Input> {
        let logical = |at: PhysicalPosition<f64>| Point::new((at.x / scale) as f32, (at.y / scale) as f32);
        let input = match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                return Vec::new();
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = logical(position);
                Input::PointerMoved(self.pointer)
            }
            WindowEvent::CursorLeft { .. } => Input::PointerLeft,
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => match state {
                ElementState::Pressed => {
                    Input::PointerPressed(self.pointer, PointerKind::Mouse, self.modifiers())
                }
                ElementState::Released => Input::PointerReleased(self.pointer),
            },
            WindowEvent::PinchGesture { delta, .. } => Input::Pinch(self.pointer, 1.0 + delta as f32),
            WindowEvent::Touch(touch)
                if let Some(pinch) = self.finger(touch.id, touch.phase, logical(touch.location)) =>
            {
                pinch
            }
            WindowEvent::Touch(touch) => match touch.phase {
                TouchPhase::Started => {
                    Input::PointerPressed(logical(touch.location), PointerKind::Touch, self.modifiers())
                }
                TouchPhase::Moved => Input::PointerMoved(logical(touch.location)),
                TouchPhase::Ended => Input::PointerReleased(logical(touch.location)),
                TouchPhase::Cancelled => Input::PointerLeft,
            },
            WindowEvent::MouseWheel { delta, .. } => {
                let (distance, kind): (_, fn(f32) -> Wheel) = match delta {
                    MouseScrollDelta::LineDelta(x, y) => {
                        (Point::new(x * NOTCH_DISTANCE, y * NOTCH_DISTANCE), Wheel::Notch)
                    }
                    MouseScrollDelta::PixelDelta(distance) => (logical(distance), Wheel::Smooth),
                };
                match distance {
                    Point { x, y } if self.modifiers.shift_key() => {
                        Input::WheelSideways(self.pointer, -x - y)
                    }
                    Point { x, y } if x.abs() > y.abs() => Input::WheelSideways(self.pointer, -x),
                    Point { y, .. } => Input::Wheel(self.pointer, kind(-y)),
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                return self.key(&event);
            }
            WindowEvent::DroppedFile(path) => files::read(&path).into(),
            WindowEvent::Focused(is_focused) => Input::Event(Event::Focused(is_focused)),
            WindowEvent::Ime(Ime::Preedit(text, _)) => Input::Composition(text),
            WindowEvent::Ime(Ime::Commit(text)) => Input::Text(text),
            WindowEvent::Ime(Ime::Disabled) => Input::Composition(String::new()),
            _ => return Vec::new(),
        };
        vec![input]
    }

    fn finger(&mut self, id: u64, phase: TouchPhase, point: Point) -> Option<Input> {
        match phase {
            TouchPhase::Started | TouchPhase::Moved => self.fingers.insert(id, point),
            TouchPhase::Ended | TouchPhase::Cancelled => self.fingers.remove(&id),
        };
        self.pinch.follow(&Vec::from_iter(self.fingers.values().copied()))
    }

    fn modifiers(&self) -> Modifiers {
        let state = self.modifiers;
        // Control with Alt is AltGr on Windows, which types a character.
        let control = state.control_key() && !state.alt_key();
        let (command, word) =
            if cfg!(target_os = "macos") { (state.super_key(), state.alt_key()) } else { (control, control) };
        Modifiers { shift: state.shift_key(), command, word }
    }

    fn key(&self, event: &KeyEvent) -> Vec<Input> {
        if matches!(event.logical_key, keyboard::Key::Character(_)) && is_for_system(self.modifiers) {
            return Vec::new();
        }
        let modifiers = self.modifiers();
        let code = match event.physical_key {
            // winit names its codes as the standard does.
            PhysicalKey::Code(code) => format!("{code:?}"),
            PhysicalKey::Unidentified(_) => String::new(),
        };
        let press = key(&event.logical_key).map(|key| KeyPress { key: shortcut_key(key, &code), modifiers });
        let press = press.filter(|press| !(event.repeat && press.acts_once())).map(Input::Key);
        let typed = event.text.as_ref().filter(|text| !modifiers.command && !text.contains(char::is_control));
        press.into_iter().chain(typed.map(|text| Input::Text(text.to_string()))).collect()
    }
}

/// Whether a modifier is held that [`Modifiers`] cannot tell of. With it, a letter must not pass for the bare one.
fn is_for_system(state: ModifiersState) -> bool {
    if cfg!(target_os = "macos") {
        state.control_key()
    } else {
        state.super_key() || (state.alt_key() && !state.control_key())
    }
}

fn key(key: &keyboard::Key) -> Option<Key> {
    let keyboard::Key::Named(named) = key else {
        return key.to_text()?.chars().flat_map(char::to_lowercase).next().map(Key::Character);
    };
    Some(match named {
        NamedKey::ArrowDown => Key::Down,
        NamedKey::ArrowLeft => Key::Left,
        NamedKey::ArrowRight => Key::Right,
        NamedKey::ArrowUp => Key::Up,
        NamedKey::Backspace => Key::Backspace,
        NamedKey::Delete => Key::Delete,
        NamedKey::End => Key::End,
        NamedKey::Enter => Key::Enter,
        NamedKey::Escape => Key::Escape,
        NamedKey::F2 => Key::F2,
        NamedKey::Home => Key::Home,
        NamedKey::PageDown => Key::PageDown,
        NamedKey::PageUp => Key::PageUp,
        NamedKey::Space => Key::Character(' '),
        NamedKey::Tab => Key::Tab,
        _ => return None,
    })
}
