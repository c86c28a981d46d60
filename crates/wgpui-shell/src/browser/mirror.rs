//! The accessibility tree as invisible DOM elements, patched by id.

use accesskit::{Action, Node, NodeId, Orientation, Role, TreeUpdate};
use rustc_hash::FxHashMap;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};
use wgpui::{Application, Id, Rect, Time, Ui};

use super::dom;
use crate::mirror_throttle::MirrorThrottle;

const ID_ATTRIBUTE: &str = "data-node";
const ROOT_STYLE: &str =
    "position:absolute;inset:0;opacity:0;pointer-events:none;overflow:hidden;contain:strict";
const NODE_STYLE: &str = "position:fixed;overflow:hidden";

/// The element that an event on the mirror stands for.
pub(super) fn id_of(event: &Event) -> Option<Id> {
    event.target()?.dyn_into::<Element>().ok()?.get_attribute(ID_ATTRIBUTE)?.parse().ok().map(Id)
}

/// What a screen reader finds in place of the canvas. [`run`](super::run) keeps one up to date.
pub struct Mirror {
    pub(super) throttle: MirrorThrottle,
    cue: u64,
    root: HtmlElement,
    shown: FxHashMap<NodeId, (HtmlElement, Node)>,
    focused: Option<NodeId>,
}

impl Mirror {
    /// An empty one, within `container`.
    pub fn new(container: &HtmlElement) -> Self {
        let root: HtmlElement = dom::create("div", ROOT_STYLE);
        dom::report(container.append_child(&root));
        Self { throttle: MirrorThrottle::default(), cue: 0, root, shown: FxHashMap::default(), focused: None }
    }

    /// Takes in the frame that `ui` has just made, and says whether that changed the page. During a scroll or a
    /// stream it takes in one frame a second, and each that announces something or moves the focus.
    pub fn follow<App: Application>(&mut self, ui: &Ui<App>, now: Time) -> bool {
        if std::mem::replace(&mut self.cue, ui.accessibility_cue()) != self.cue {
            self.throttle.end_streak();
        }
        if !self.throttle.admit(now) {
            return false;
        }
        let has_changed = self.update(ui.accessibility_tree());
        self.throttle.note_followed(has_changed, now);
        has_changed
    }

    /// When to call [`Self::follow`] again, even if nothing has changed by then.
    pub fn due(&self) -> Option<Time> {
        self.throttle.due()
    }

    /// Children come before their parents in `tree`. A node that goes changes its parent.
    fn update(&mut self, tree: TreeUpdate) -> bool {
        let mut has_changed = false;
        let mut before = std::mem::take(&mut self.shown);
        for (id, node) in tree.nodes {
            let (element, old) = match before.remove(&id) {
                Some((element, old)) => (element, Some(old)),
                None if node.role() == Role::Window => (self.root.clone(), None),
                None => (dom::create("div", NODE_STYLE), None),
            };
            if old.as_ref() != Some(&node) {
                has_changed = true;
                patch(&element, id, &node, old.as_ref());
                if old.is_none_or(|old| old.children() != node.children()) {
                    self.order_children(&element, node.children());
                }
            }
            self.shown.insert(id, (element, node));
        }
        for (element, _) in before.into_values() {
            element.remove();
        }
        // A reader follows the page's focus.
        if self.focused.replace(tree.focus) != Some(tree.focus)
            && let Some((element, node)) = self.shown.get(&tree.focus)
            && takes_page_focus(node)
        {
            dom::report(element.focus());
        }
        has_changed
    }

    /// Moves only what is out of place, since a reader loses its position in an element that moves.
    fn order_children(&self, parent: &HtmlElement, children: &[NodeId]) {
        let mut next: Option<&HtmlElement> = None;
        for (child, _) in children.iter().rev().filter_map(|id| self.shown.get(id)) {
            let precedes = |next: &HtmlElement| {
                child.compare_document_position(next) & web_sys::Node::DOCUMENT_POSITION_FOLLOWING != 0
            };
            if child.parent_element().as_ref() != Some(parent.as_ref()) || !next.is_none_or(precedes) {
                dom::report(parent.insert_before(child, next.map(AsRef::as_ref)));
            }
            next = Some(child);
        }
    }
}

fn patch(element: &HtmlElement, id: NodeId, node: &Node, old: Option<&Node>) {
    let Some(bounds) = node.bounds() else { return };
    if old.and_then(Node::bounds) != Some(bounds) {
        let rect =
            Rect::new(bounds.x0 as f32, bounds.y0 as f32, bounds.width() as f32, bounds.height() as f32);
        dom::place(element, rect);
    }
    let has_only_moved = old.cloned().is_some_and(|mut moved| {
        moved.set_bounds(bounds);
        moved == *node
    });
    if !has_only_moved {
        describe(element, id, node, old);
    }
}

fn describe(element: &HtmlElement, id: NodeId, node: &Node, old: Option<&Node>) {
    let flag = |value: Option<bool>| value.map(|value| if value { "true" } else { "false" });
    dom::set_attribute(element, ID_ATTRIBUTE, Some(&id.0.to_string()));
    dom::set_attribute(element, "role", aria_role(node.role()));
    // A heading is read, and a live region announced, by its text and not by its name.
    let text = |node: &Node| {
        let is_spoken =
            matches!(node.role(), Role::Heading | Role::Status | Role::Alert) && node.children().is_empty();
        node.value().or(node.label().filter(|_| is_spoken)).map(str::to_owned)
    };
    dom::set_attribute(element, "aria-label", node.label());
    dom::set_attribute(element, "aria-level", node.level().map(|level| level.to_string()).as_deref());
    dom::set_attribute(element, "tabindex", takes_page_focus(node).then_some("-1"));
    dom::set_attribute(element, "aria-expanded", flag(node.is_expanded()));
    dom::set_attribute(element, "aria-disabled", node.is_disabled().then_some("true"));
    dom::set_attribute(element, "aria-current", flag(node.is_selected()));
    if node.role() == Role::Splitter {
        let is_upright = node.orientation() == Some(Orientation::Vertical);
        dom::set_attribute(
            element,
            "aria-orientation",
            Some(if is_upright { "vertical" } else { "horizontal" }),
        );
        for (name, value) in [
            ("aria-valuenow", node.numeric_value()),
            ("aria-valuemin", node.min_numeric_value()),
            ("aria-valuemax", node.max_numeric_value()),
        ] {
            dom::set_attribute(element, name, value.map(|value| (value as i64).to_string()).as_deref());
        }
    }
    if old.and_then(text) != text(node) {
        element.set_text_content(text(node).as_deref());
    }
}

/// A field's focus goes to the textarea instead.
fn takes_page_focus(node: &Node) -> bool {
    node.supports_action(Action::Click)
        || (node.supports_action(Action::Focus) && node.role() != Role::TextInput)
}

fn aria_role(role: Role) -> Option<&'static str> {
    Some(match role {
        Role::Alert => "alert",
        Role::Button => "button",
        Role::Dialog => "dialog",
        Role::Group | Role::ScrollView => "group",
        Role::Heading => "heading",
        Role::Image => "img",
        Role::Link => "link",
        Role::Log => "log",
        Role::Menu => "menu",
        Role::MenuItem => "menuitem",
        Role::Navigation => "navigation",
        Role::ProgressIndicator => "progressbar",
        Role::Region => "region",
        Role::Search => "search",
        Role::Splitter => "separator",
        Role::Status => "status",
        Role::TextInput => "textbox",
        _ => return None,
    })
}
