//! The period's cost by model, repository, task or day.

use autopilot_model::calendar::Day;
use autopilot_model::period::PeriodMessage;
use autopilot_model::screens::cost::bars::series_of;
use autopilot_model::screens::cost::{CostScreen, Grouping, Measure, Message};
use autopilot_model::words;
use autopilot_protocol::ids::{BackendId, RoomId, TaskKey};
use autopilot_protocol::usage::{Cost, DayCost, ModelCost, RepositoryCost, TaskCost, UsageReport};
use autopilot_text::plain::plain;
use wgpui::{Color, Edges, Role, TextStyle, column, row, text};

use super::series::{self, TOKEN_KINDS};
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, aside, choice_row, page_row, swatch};

const COUNT_WIDTH: f32 = 76.0;
const COST_WIDTH: f32 = 120.0;

#[derive(Clone, Copy)]
enum Subject<'a> {
    Model(&'a ModelCost),
    Repository(&'a RepositoryCost),
    Task(&'a TaskCost),
    Day(&'a DayCost),
}

impl<'a> Subject<'a> {
    fn cost(self) -> &'a Cost {
        match self {
            Self::Model(ModelCost { cost, .. })
            | Self::Repository(RepositoryCost { cost, .. })
            | Self::Task(TaskCost { cost, .. })
            | Self::Day(DayCost { cost, .. }) => cost,
        }
    }
}

pub(super) struct Table<'a> {
    /// The latest day first, or else the largest.
    subjects: Vec<Subject<'a>>,
    report: &'a UsageReport,
    measure: Measure,
    cx: ViewContext<'a>,
}

impl<'a> Table<'a> {
    pub(super) fn new(screen: &CostScreen, report: &'a UsageReport, cx: ViewContext<'a>) -> Self {
        let measure = screen.measure;
        let mut subjects: Vec<_> = match screen.grouping {
            Grouping::Model => report.models.iter().map(Subject::Model).collect(),
            Grouping::Repository => report.repositories.iter().map(Subject::Repository).collect(),
            Grouping::Task => report.tasks.iter().map(Subject::Task).collect(),
            Grouping::Day => report.days.iter().rev().map(Subject::Day).collect(),
        };
        if screen.grouping != Grouping::Day {
            subjects.sort_by(|one, other| measure.of(other.cost()).total_cmp(&measure.of(one.cost())));
        }
        Self { subjects, report, measure, cx }
    }

    pub(super) fn len(&self) -> usize {
        self.subjects.len()
    }

    pub(super) fn row(&self, index: usize) -> TableRow {
        let rooms = &self.cx.model.stores.rooms;
        let look = self.cx.look;
        let subject = self.subjects[index];
        let to_room = |id| Some(RoomId::local(id)).filter(|id| rooms.get(id).is_some()).map(Link::Room);
        let mut color = None;
        let (name, detail, link) = match subject {
            Subject::Model(model) => {
                let series = series_of(model.model.as_deref(), self.report);
                color = (self.measure == Measure::Dollars).then(|| series::color(series, look.theme));
                (series::model_name(model), None, None)
            }
            Subject::Repository(spent) => {
                let name = rooms.title(&RoomId::local(&spent.room_id)).unwrap_or(&spent.name);
                (name.to_owned(), spent.repository.as_deref(), to_room(&spent.room_id))
            }
            Subject::Task(spent) => {
                let task = spent.task.as_ref().map(|id| Link::Task(BackendId::Local.task(id)));
                let name = spent.title.as_ref().unwrap_or(&spent.agent);
                let name = if task.is_some() { name } else { "A deleted task" }.to_owned();
                (name, rooms.title(&RoomId::local(&spent.room_id)), task.or_else(|| to_room(&spent.room_id)))
            }
            Subject::Day(spent) => match Day::parse(&spent.day) {
                Some(day) => (day.format("%a, %b %-d, %Y"), None, Some(Link::Day(day))),
                None => (spent.day.clone(), None, None),
            },
        };
        TableRow {
            name: plain(&name).into_owned(),
            detail: detail.map(|detail| plain(detail).into_owned()),
            color,
            cost: words::cost((*subject.cost()).into()),
            tokens: series::by_kind(subject.cost().tokens),
            link,
            measure: self.measure,
            look,
        }
    }
}

/// Where a row leads.
#[derive(Hash)]
enum Link {
    Room(RoomId),
    Task(TaskKey),
    Day(Day),
}

#[derive(Hash)]
pub(super) struct TableRow {
    name: String,
    detail: Option<String>,
    color: Option<Color>,
    cost: String,
    tokens: [u64; 4],
    link: Option<Link>,
    measure: Measure,
    look: Look,
}

impl TableRow {
    pub(super) fn view(self) -> Element<'static, Message> {
        let Self { name, detail, color, cost, tokens, link, measure, look } = self;
        let theme = look.theme;
        let total = words::compact(tokens.into_iter().fold(0, u64::saturating_add));
        let place = detail.as_ref().map(|detail| format!(" in {detail}")).unwrap_or_default();
        let label = format!("{name}{place}: {cost}, {total} tokens");
        let frame = match link {
            Some(Link::Room(room)) => choice_row(label, false, Message::OpenRoom(room), theme),
            Some(Link::Task(task)) => choice_row(label, false, Message::OpenTask(task), theme),
            Some(Link::Day(day)) => {
                choice_row(label, false, Message::Period(PeriodMessage::ChooseDays(day, day)), theme)
            }
            None => row().role(Role::Group).label(label),
        };

        let strong = theme.control();
        let muted = strong.color(theme.muted);
        let shown_detail = detail.filter(|_| !look.is_narrow);
        let line = row()
            .gap(space::S)
            .children(color.map(swatch))
            .child(text(name, theme.label()).ellipsis())
            .children(shown_detail.map(|detail| aside(text(detail, strong.color(theme.faint)))))
            .child(row().grow());
        let content = column().grow();
        let content = match (measure, look.is_narrow) {
            (Measure::Dollars, true) => content.child(line.child(text(cost, strong.tabular()))),
            (Measure::Dollars, false) => content
                .child(line.children([cell(total, COUNT_WIDTH, muted), cell(cost, COST_WIDTH, strong)])),
            (Measure::Tokens, true) => {
                let [input, output, read, written] = tokens.map(words::compact);
                let kinds = format!("{input} in · {output} out · cache {read} read, {written} written");
                content.children([line.child(text(total, strong.tabular())), text(kinds, theme.metadata())])
            }
            (Measure::Tokens, false) => {
                let kinds = tokens.map(|count| cell(words::compact(count), COUNT_WIDTH, muted));
                content.child(line.children(kinds).child(cell(total, COUNT_WIDTH, strong)))
            }
        };
        page_row(
            frame.min_height(look.target(size::ROW)).padding(Edges::xy(space::S, space::XS)).child(content),
        )
    }
}

/// The choice of rows, and the names of the columns.
#[derive(Hash)]
pub(super) struct Head {
    grouping: Grouping,
    measure: Measure,
    /// Says so if some rows are left out.
    remark: Option<String>,
    look: Look,
}

impl Head {
    pub(super) fn new(screen: &CostScreen, report: &UsageReport, look: Look) -> Self {
        let shown = report.tasks.len() as u64;
        let remark = (screen.grouping == Grouping::Task && report.task_count > shown)
            .then(|| format!("The {shown} most costly of {}", words::count(report.task_count, "task")));
        Self { grouping: screen.grouping, measure: screen.measure, remark, look }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        let look = self.look;
        let style = look.theme.metadata();
        let groupings = [
            ("Model", Grouping::Model),
            ("Repository", Grouping::Repository),
            ("Task", Grouping::Task),
            ("Day", Grouping::Day),
        ];
        let tabs = groupings.map(|(name, grouping)| {
            let button =
                Button::new(name, Message::SetGrouping(grouping)).selected(grouping == self.grouping);
            button.view(look).label(format!("By {}", name.to_lowercase()))
        });
        let columns = match self.measure {
            _ if look.is_narrow => Vec::new(),
            Measure::Dollars => vec![cell("Tokens", COUNT_WIDTH, style), cell("Cost", COST_WIDTH, style)],
            Measure::Tokens => {
                TOKEN_KINDS.into_iter().chain(["Total"]).map(|name| cell(name, COUNT_WIDTH, style)).collect()
            }
        };
        let line = row()
            .wrap()
            .padding(Edges::xy(0.0, space::XS))
            .border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
            .child(row().gap(space::XS).children(tabs))
            .child(row().grow())
            .child(row().gap(space::S).padding(Edges::xy(space::S, 0.0)).decorative().children(columns));
        let remark = self
            .remark
            .map(|words| column().padding(Edges::xy(space::S, space::XS)).child(text(words, style)));
        page_row(column().padding(Edges::xy(0.0, space::XS)).child(line).children(remark))
    }
}

fn cell(words: impl Into<String>, width: f32, style: TextStyle) -> Element<'static, Message> {
    row().justify_end().min_width(width).child(text(words, style.tabular()))
}
