//! Changes the type of an element's messages, so that a part of a screen can have its own.

use std::hash::Hash;
use std::rc::Rc;

use super::{Description, Element, Kind, LazyRow, List, ListSource};
use crate::field::FieldSpec;
use crate::id::fingerprint;
use crate::mark::{Highlight, ItemKey};
use crate::menu::MenuItem;
use crate::plot::Plot;
use crate::semantics::Semantics;
use crate::splitter::Splitter;

/// Composition.
impl<'a, Message: 'static> Element<'a, Message> {
    /// Passes every message of this element, and of all that it holds, through `wrap`.
    ///
    /// `wrap` is a plain function, because lists keep their rows and the messages in them: a captured value
    /// could change without those rows knowing. To add a value, use [`Self::map_with`].
    ///
    /// ```
    /// use wgpui::{Element, row};
    ///
    /// enum CostMessage {
    ///     Refresh,
    /// }
    ///
    /// enum Message {
    ///     Cost(CostMessage),
    /// }
    ///
    /// let screen: Element<CostMessage> = row().on_activate(CostMessage::Refresh);
    /// let element: Element<Message> = screen.map(Message::Cost);
    /// ```
    pub fn map<Outer: 'static>(self, wrap: fn(Message) -> Outer) -> Element<'a, Outer> {
        Mapper { function: Rc::new(wrap), revision: fingerprint(wrap) }.element(self)
    }

    /// Like [`Self::map`], but `wrap` is also given `value`, such as the id of the pane that the element
    /// shows. Rows of lists are built again when `value` changes.
    pub fn map_with<Value, Outer>(self, value: Value, wrap: fn(Value, Message) -> Outer) -> Element<'a, Outer>
    where
        Value: Clone + Hash + 'static,
        Outer: 'static,
    {
        let revision = fingerprint((&value, wrap));
        Mapper { function: Rc::new(move |message| wrap(value.clone(), message)), revision }.element(self)
    }
}

struct Mapper<Inner, Outer> {
    function: Rc<dyn Fn(Inner) -> Outer>,
    /// Equal for two mappers only if they make the same messages.
    revision: u64,
}

impl<Inner, Outer> Clone for Mapper<Inner, Outer> {
    fn clone(&self) -> Self {
        Self { function: Rc::clone(&self.function), revision: self.revision }
    }
}

impl<Inner: 'static, Outer: 'static> Mapper<Inner, Outer> {
    fn element<'a>(&self, element: Element<'a, Inner>) -> Element<'a, Outer> {
        let Description { identity, layout, style, semantics, expires, kind } = *element.0;
        let kind = match kind {
            Kind::Box(children) => Kind::Box(children.into_iter().map(|child| self.element(child)).collect()),
            Kind::Image(image, fit) => Kind::Image(image, fit),
            Kind::Text(text) => Kind::Text(text),
            Kind::Field(field) => Kind::Field(Box::new(self.field(*field))),
            Kind::List(list) => Kind::List(Box::new(self.list(*list))),
            Kind::Plot(plot) => Kind::Plot(self.plot(plot)),
        };
        let semantics = self.semantics(semantics);
        Element(Box::new(Description { identity, layout, style, semantics, expires, kind }))
    }

    fn semantics(&self, semantics: Semantics<Inner>) -> Semantics<Outer> {
        // Nothing shares an element's message before it is painted.
        let on_activate = semantics.on_activate.and_then(Rc::into_inner);
        Semantics {
            role: semantics.role,
            label: semantics.label,
            expanded: semantics.expanded,
            selected: semantics.selected,
            decorative: semantics.decorative,
            on_activate: on_activate.map(|message| Rc::new((self.function)(message))),
            blocks_pointer: semantics.blocks_pointer,
            is_deliberate: semantics.is_deliberate,
            skips_tab: semantics.skips_tab,
            focus_home: semantics.focus_home,
            part: semantics.part,
            heading_level: semantics.heading_level,
            is_disabled: semantics.is_disabled,
            menu: semantics.menu.into_iter().map(|item| self.menu_item(item)).collect(),
            splitter: semantics.splitter.map(|inner| {
                Box::new(Splitter { divider: inner.divider, on_resize: self.callback(inner.on_resize) })
            }),
        }
    }

    fn menu_item(&self, item: MenuItem<Inner>) -> MenuItem<Outer> {
        let MenuItem { label, message, shortcut, color, is_enabled, starts_group } = item;
        MenuItem { label, message: (self.function)(message), shortcut, color, is_enabled, starts_group }
    }

    fn field(&self, field: FieldSpec<Inner>) -> FieldSpec<Outer> {
        FieldSpec {
            value: field.value,
            style: field.style,
            placeholder: field.placeholder,
            placeholder_color: field.placeholder_color,
            max_lines: field.max_lines,
            is_secret: field.is_secret,
            autofocus: field.autofocus,
            on_change: self.callback(field.on_change),
            on_submit: (self.function)(field.on_submit),
            on_previous: field.on_previous.map(&*self.function),
            on_next: field.on_next.map(&*self.function),
            claimed_keys: field
                .claimed_keys
                .into_iter()
                .map(|(key, message)| (key, (self.function)(message)))
                .collect(),
        }
    }

    fn list<'a>(&self, list: List<'a, Inner>) -> List<'a, Outer> {
        let function = Rc::clone(&self.function);
        List {
            source: Box::new(MappedSource { source: list.source, mapper: self.clone() }),
            start: list.start,
            follows_end: list.follows_end,
            takes_keys: list.takes_keys,
            takes_focus: list.takes_focus,
            has_columns: list.has_columns,
            away_from_end: list.away_from_end.map(|element| self.element(element)),
            on_near_start: list.on_near_start.map(&*self.function),
            on_shown: list.on_shown.map(|(item, message)| (item, function(message))),
            on_scroll: list.on_scroll.map(|inner| Box::new(move |scroll| function(inner(scroll))) as _),
            on_visible: list.on_visible.map(|inner| {
                let function = Rc::clone(&self.function);
                Box::new(move |visible| function(inner(visible))) as _
            }),
            on_copy: list.on_copy.map(|inner| self.callback(inner)),
        }
    }

    fn plot(&self, Plot { shapes, labels, on_gesture }: Plot<Inner>) -> Plot<Outer> {
        let function = Rc::clone(&self.function);
        Plot { shapes, labels, on_gesture: Rc::new(move |gesture| on_gesture(gesture).map(&*function)) }
    }

    fn callback<Value: 'static>(&self, inner: Rc<dyn Fn(Value) -> Inner>) -> Rc<dyn Fn(Value) -> Outer> {
        let function = Rc::clone(&self.function);
        Rc::new(move |value| function(inner(value)))
    }
}

/// Maps each row when it is built, so that mapping a list costs nothing for the rows that are not.
struct MappedSource<'a, Inner, Outer> {
    source: Box<dyn ListSource<Inner> + 'a>,
    mapper: Mapper<Inner, Outer>,
}

impl<Inner: 'static, Outer: 'static> ListSource<Outer> for MappedSource<'_, Inner, Outer> {
    fn item_count(&self) -> usize {
        self.source.item_count()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.source.key(index)
    }

    fn row_count(&self, index: usize) -> usize {
        self.source.row_count(index)
    }

    fn row(&self, index: usize, row: usize) -> LazyRow<'_, Outer> {
        let LazyRow { revision, build, can_refit } = self.source.row(index, row);
        LazyRow {
            revision: fingerprint((revision, self.mapper.revision)),
            build: Box::new(move |now| self.mapper.element(build(now))),
            can_refit,
        }
    }

    fn highlights(&self, index: usize, row: usize) -> Vec<Highlight> {
        self.source.highlights(index, row)
    }

    fn is_placeholder(&self, index: usize) -> bool {
        self.source.is_placeholder(index)
    }

    fn heading(&self, index: usize) -> Option<usize> {
        self.source.heading(index)
    }
}
