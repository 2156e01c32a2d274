//! Markdown tables. Cells wrap, so that none is cut.

use pulldown_cmark::Alignment;
use ratatui::text::{Line, Span};

use super::{Lines, wrap};
use crate::theme;

const GAP: &str = " │ ";
const GAP_WIDTH: usize = 3;
const NARROWEST_COLUMN: usize = 4;

type Cell = Vec<Span<'static>>;

pub struct Table {
    pub alignments: Vec<Alignment>,
    /// The first is the head.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn lines(&self, width: usize) -> Lines {
        let Some(widths) = self.column_widths(width) else {
            let run_on = |row: &Vec<Cell>| wrap(&row.join(&Span::styled(GAP, theme::MUTED)), width);
            return self.rows.iter().flat_map(run_on).collect();
        };
        let mut rows: Vec<_> = self.rows.iter().map(|row| self.row(row, &widths)).collect();
        let rule: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
        rows.insert(rows.len().min(1), vec![Span::styled(rule.join("─┼─"), theme::MUTED).into()]);
        rows.concat()
    }

    /// The widest columns give way first. None if there are too many for columns.
    fn column_widths(&self, width: usize) -> Option<Vec<usize>> {
        let widest = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.iter().map(Span::width).sum()).max().unwrap_or(0)
        };
        let natural: Vec<usize> = (0..self.alignments.len()).map(widest).collect();
        let room = width.checked_sub(GAP_WIDTH * natural.len().saturating_sub(1))?;
        let capped = |cap: usize| natural.iter().map(move |&width| width.min(cap));
        let cap =
            (NARROWEST_COLUMN..=room).rev().find(|&cap| capped(cap).sum::<usize>() <= room)?;
        Some(capped(cap).collect())
    }

    fn row(&self, cells: &[Cell], widths: &[usize]) -> Lines {
        let cells: Vec<_> = cells.iter().zip(widths).map(|(it, &width)| wrap(it, width)).collect();
        let mut lines = vec![Line::default(); cells.iter().map(Vec::len).max().unwrap_or(0)];
        for (row, line) in lines.iter_mut().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                let text = cell.get(row).cloned().unwrap_or_default();
                let spare = widths[column].saturating_sub(text.width());
                let before = match self.alignments[column] {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                line.spans.extend((column > 0).then(|| Span::styled(GAP, theme::MUTED)));
                line.spans.push(" ".repeat(before).into());
                line.spans.extend(text.spans);
                line.spans.push(" ".repeat(spare - before).into());
            }
        }
        lines
    }
}
