//! Where the prices come from, and what has none.

use autopilot_protocol::usage::{PriceSource, UsageReport};
use autopilot_text::plain::plain;
use wgpui::{Edges, column, text};

use super::series::model_name;
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{error_notice, notice, page_row};

/// The table by model has them all.
const MOST_NAMED: usize = 8;

#[derive(Hash)]
pub(super) struct Prices {
    source: String,
    unpriced: Option<String>,
    problem: Option<String>,
    look: Look,
}

impl Prices {
    pub(super) fn new(report: &UsageReport, look: Look) -> Self {
        let PriceSource { as_of, credit, problem, .. } = &report.prices;
        let source = format!(
            "List prices as of {as_of}, from {}. Your plan may charge less.",
            credit.trim_end_matches('.')
        );
        let problem = problem.as_ref().map(|problem| format!("Your own prices are not in use: {problem}"));
        Self { source, unpriced: unpriced(report), problem, look }
    }

    pub(super) fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        let warning = theme.control().color(theme.warning);
        page_row(
            column()
                .gap(space::S)
                .padding(Edges::xy(0.0, space::M))
                .children(self.problem.map(|problem| error_notice(&plain(&problem), theme.control(), theme)))
                .children(self.unpriced.map(|words| notice(Icon::Warning, &plain(&words), warning)))
                .child(text(plain(&self.source), theme.metadata())),
        )
    }
}

fn unpriced(report: &UsageReport) -> Option<String> {
    let models = report.models.iter().filter(|model| model.cost.unpriced_tokens > 0);
    let (named, unnamed): (Vec<_>, Vec<_>) = models.partition(|model| model.model.is_some());
    let mut sentences = Vec::new();
    if !named.is_empty() {
        let mut names: Vec<_> = named.iter().take(MOST_NAMED).map(|model| model_name(model)).collect();
        if named.len() > MOST_NAMED {
            names.push(format!("and {} more", named.len() - MOST_NAMED));
        }
        sentences.push(format!("No price is known for {}.", names.join(", ")));
        sentences.push(match &report.prices.file {
            Some(file) => format!("You can add prices in {file}."),
            None => "The hub's operator can add prices.".to_owned(),
        });
    }
    if !unnamed.is_empty() {
        sentences.push("Some tokens cannot be priced, since their agent named no model.".to_owned());
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
