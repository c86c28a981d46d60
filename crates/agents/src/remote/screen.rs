//! Finds the box where prompts are typed on a terminal's screen.

/// What a terminal shows.
#[derive(Clone, Debug, Default)]
pub struct Screen {
    pub rows: Vec<String>,
    pub cursor_row: usize,
    pub shows_cursor: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Composer {
    Empty,
    /// The rows of it that show.
    Draft(String),
    /// Nothing but the label that stands for one long paste.
    Paste,
}

impl Screen {
    /// The row that starts the box which has the cursor. Earlier prompts look the same, but lack the cursor.
    pub(crate) fn composer_row(&self, markers: &[&str]) -> Option<usize> {
        let above = self.rows.get(..=self.cursor_row)?.iter().enumerate().rev();
        let mut in_box = above.take_while(|(_, row)| !is_border(row));
        in_box.find(|(_, row)| after_marker(row, markers).is_some()).map(|(index, _)| index)
    }

    /// `placeholders` are what an empty box shows.
    pub(crate) fn composer(&self, markers: &[&str], placeholders: &[&str]) -> Option<Composer> {
        let start = self.composer_row(markers)?;
        let below = self.rows[self.cursor_row + 1..].iter();
        let below = below.take_while(|row| !is_border(row) && !row.trim().is_empty());
        let later_rows = self.rows[start + 1..=self.cursor_row].iter().chain(below).map(String::as_str);
        let rows = Vec::from_iter(after_marker(&self.rows[start], markers).into_iter().chain(later_rows));
        let text = rows.join("\n").trim().to_owned();
        let is_label = text.starts_with("[Pasted ") && text.find(']') == Some(text.len() - 1);
        Some(match rows.len() {
            1 if placeholders.contains(&text.as_str()) => Composer::Empty,
            1 if is_label => Composer::Paste,
            _ => Composer::Draft(text),
        })
    }

    pub(crate) fn has_border_above(&self, row: usize) -> bool {
        row.checked_sub(1).is_some_and(|above| is_border(&self.rows[above]))
    }
}

fn after_marker<'a>(row: &'a str, markers: &[&str]) -> Option<&'a str> {
    markers.iter().find_map(|marker| row.strip_prefix(marker))
}

/// Whether it starts with a box-drawing or block character. Typed text is always indented.
fn is_border(row: &str) -> bool {
    row.starts_with(|first| ('\u{2500}'..='\u{259f}').contains(&first))
}
