//! A comparison as Markdown, for a pull request.

use super::{Comparison, ScopeComparison};
use crate::format::printable;
use crate::profile::FunctionChanges;

/// A comment has room for this many rows of a table.
const MOST_ROWS: usize = 25;

impl Comparison {
    /// `gate` says in a word or two how the gate ended, if there was one.
    pub(crate) fn markdown(
        &self,
        subject: &str,
        gate: Option<&str>,
        functions: Option<&FunctionChanges>,
    ) -> String {
        let gate = gate.map(|gate| format!("{gate}: ")).unwrap_or_default();
        let mut blocks = vec![format!(
            "### {}",
            escape(&format!("{gate}{subject}, {}", self.headline()))
        )];

        let mut sentences = vec![self.verdict_sentence(), self.state_sentence()];
        sentences.extend(self.warning_sentences());
        sentences.push(self.coverage_sentences().join(" "));
        blocks.extend(sentences.iter().map(|sentence| escape(sentence)));

        let mut scopes = vec![ScopeComparison::TITLES.map(String::from).to_vec()];
        scopes.extend(self.scopes.iter().map(|scope| scope.cells()));
        blocks.extend(table(scopes));
        if let Some(functions) = functions {
            blocks.push(escape(&functions.sentence()));
            blocks.extend(table(functions.table().into_iter().collect()));
        }
        blocks.join("\n\n") + "\n"
    }
}

/// The first row holds the titles. There is no table without another.
fn table(rows: Vec<Vec<String>>) -> Option<String> {
    let column_count = rows.get(1)?.len();
    let mut lines = Vec::new();
    for row in rows.iter().take(MOST_ROWS + 1) {
        let cells: Vec<String> = row.iter().map(|cell| escape(cell)).collect();
        lines.push(format!("| {} |", cells.join(" | ")));
    }
    lines.insert(1, "| --- ".repeat(column_count) + "|");
    Some(lines.join("\n"))
}

/// Keeps a name from being read as markup, a link or the end of a cell.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        if "\\`*_[]<>|~&#@!$".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_text_in_its_cell() {
        let rows = vec![vec!["scope".into()], vec!["<b>a|b</b> [x](y)".into()]];
        let expected = "| scope |\n| --- |\n| \\<b\\>a\\|b\\</b\\> \\[x\\](y) |";
        assert_eq!(super::table(rows).unwrap(), expected);
    }
}
