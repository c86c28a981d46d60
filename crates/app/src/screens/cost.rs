//! Tokens and cost by day, model, repository and task, and the budget.

mod budget;
mod chart;
mod prices;
mod series;
mod summary;
mod table;

use autopilot_model::Message;
use autopilot_model::modals::picker::Picker;
use autopilot_model::period::{Period, PeriodChoice, PeriodMessage};
use autopilot_model::screens::cost::{self, CostScreen, Measure, Usage};
use wgpui::{Edges, Id, LazyRow, List, column, list, row};

use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::views::period::date_fields;
use crate::widgets::{Button, empty_state, error_notice, page_row, spacer};
use budget::Budget;
use chart::Chart;
use prices::Prices;
use summary::Summary;
use table::Table;

const ADVICE: &str = "Agents that you start or hook report their tokens by themselves, and others can post a \
    metric event. Earlier sessions count once your own hub imports them.";

/// What comes before the rows of the table.
#[derive(Clone, Copy)]
enum Block<'a> {
    Budget,
    Periods,
    Failure(&'a str),
    Nothing,
    Summary(&'a Usage),
    Chart(&'a Usage),
    Prices(&'a Usage),
    TableHead(&'a Usage),
}

pub(super) fn view<'a>(screen: &'a CostScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let look = cx.look;
    let mut blocks = vec![Block::Budget, Block::Periods];
    blocks.extend(screen.usage_error.as_ref().map(|error| Block::Failure(&error.message)));
    let mut table = None;
    match &screen.usage {
        Some(usage) if usage.report.days.is_empty() => blocks.extend([Block::Nothing, Block::Prices(usage)]),
        Some(usage) => {
            blocks.extend(
                [Block::Summary, Block::Chart, Block::Prices, Block::TableHead].map(|block| block(usage)),
            );
            table = Some(Table::new(screen, &usage.report, cx));
        }
        None => {}
    }
    let count = blocks.len() + table.as_ref().map_or(0, Table::len);
    let rows = List::from_fn(count, move |index| match (index.checked_sub(blocks.len()), &table) {
        (Some(index), Some(table)) => LazyRow::new(table.row(index), |row| row.view().map(Message::from)),
        _ => block(blocks[index], screen, cx),
    });
    let measure = |label, measure| {
        Button::new(label, cost::Message::SetMeasure(measure)).selected(screen.measure == measure).view(look)
    };
    Page::new("Cost")
        .controls([spacer(), measure("Dollars", Measure::Dollars), measure("Tokens", Measure::Tokens)])
        .child(list(Id::new("cost"), rows.take_keys()))
}

fn block<'a>(block: Block<'a>, screen: &'a CostScreen, cx: ViewContext<'a>) -> LazyRow<'a, Message> {
    let look = cx.look;
    match block {
        Block::Budget => LazyRow::new(Budget::new(screen, cx), |budget| budget.view().map(Message::from)),
        Block::Periods => LazyRow::new((&screen.period, look), periods),
        Block::Failure(error) => LazyRow::new((error, look), failure),
        Block::Nothing => LazyRow::new(look, |look| {
            let content = empty_state("Nothing spent in this period", ADVICE, look.theme);
            page_row(column().padding(Edges::xy(0.0, space::L)).child(content.max_width(size::EMPTY_STATE)))
        }),
        Block::Summary(usage) => LazyRow::new(Summary::new(usage, screen.measure, look), Summary::view),
        Block::Chart(usage) => {
            LazyRow::new(Chart::new(usage, screen.measure, cx), |chart| chart.view().map(Message::from))
        }
        Block::Prices(usage) => LazyRow::new(Prices::new(&usage.report, look), Prices::view),
        Block::TableHead(usage) => {
            LazyRow::new(table::Head::new(screen, &usage.report, look), |head| head.view().map(Message::from))
        }
    }
}

fn periods((choice, look): (&PeriodChoice, Look)) -> Element<'static> {
    let to_message = |message| cost::Message::Period(message).into();
    let buttons = if look.is_narrow {
        let name = choice.period.name();
        let button = Button::new(name, Message::OpenPicker(Picker::CostPeriod)).outlined().opens_list();
        vec![button.view(look).key("period").label(format!("Period: {name}"))]
    } else {
        let button = |period: Period| {
            let button = Button::new(period.name(), to_message(PeriodMessage::Choose(period)));
            button.selected(period == choice.period).view(look).label(format!("Period: {}", period.name()))
        };
        Period::ALL.map(button).into()
    };
    page_row(
        column()
            .gap(space::S)
            .padding(Edges::xy(0.0, space::M))
            .child(row().wrap().gap(space::XS).children(buttons))
            .children(date_fields("cost", choice, look).map(|fields| fields.map(to_message))),
    )
}

fn failure((error, look): (&str, Look)) -> Element<'static> {
    let theme = look.theme;
    page_row(
        row()
            .gap(space::M)
            .padding(Edges { bottom: space::M, ..Edges::ZERO })
            .child(error_notice(error, theme.control(), theme).grow())
            .child(Button::new("Try again", cost::Message::Retry).outlined().view(look)),
    )
}
