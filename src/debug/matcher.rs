//! Tries a condition on a game as it stands.

use std::collections::BTreeSet;
use std::ops::Range;

use super::condition::{Condition, ConditionError, Operand, Test};
use super::field::{EntityId, Field};
use super::grammar::Operator;
use crate::engine::{GameKind, PoolId, PoolRows, World};
use crate::spelling::suggestion;
use crate::state::{Path, Scalar, Source, leaves_of, parts_of, show_value};

/// Entities are tried this many at a time, so that their fields stay in the cache.
const BLOCK_ROWS: usize = 256;
/// So many different texts of a field are remembered.
const MOST_TEXTS: usize = 64;
/// An example for a message has at most this many items.
const MOST_EXAMPLE_ITEMS: usize = 10_000;

/// What has been seen of one test, to tell one that is false from one that is misspelt.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    pub(super) has_held: bool,
    /// Whether both of its sides have ever had a value.
    pub(super) has_had_values: bool,
    pub(super) texts: BTreeSet<String>,
}

pub(super) struct Matcher<'a> {
    condition: &'a Condition,
    kind: &'a GameKind,
    /// One for each test.
    pub(super) evidence: Vec<Evidence>,
    /// The values of a test's two sides: one for each row of a block, or one for them all.
    sides: [Vec<Scalar>; 2],
}

impl<'a> Matcher<'a> {
    pub(super) fn new(condition: &'a Condition, kind: &'a GameKind) -> Self {
        Self {
            condition,
            kind,
            evidence: vec![Evidence::default(); condition.tests.len()],
            sides: Default::default(),
        }
    }

    /// The field that makes the condition hold, if it does.
    pub(super) fn first_match(
        &mut self,
        world: &mut dyn World,
    ) -> Result<Option<Field>, ConditionError> {
        self.check_untried_tests(world)?;
        for clause in &self.condition.clauses {
            if let Some(field) = self.match_clause(clause, world)? {
                return Ok(Some(field));
            }
        }
        Ok(None)
    }

    /// The rows of `pool` whose entities make the condition hold, in order.
    pub(super) fn matching_rows(
        &mut self,
        pool: PoolId,
        world: &mut dyn World,
    ) -> Result<Vec<usize>, ConditionError> {
        self.check_untried_tests(world)?;
        let mut rows = Vec::new();
        for clause in &self.condition.clauses {
            let is_of_pool = |test: &usize| self.condition.tests[*test].pool == Some(pool);
            let (own, others): (Vec<usize>, Vec<usize>) =
                clause.iter().copied().partition(is_of_pool);
            if self.match_clause(&others, world)?.is_some() {
                rows.extend(self.rows_passing(&own, Some(pool), usize::MAX, world)?);
            }
        }
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }

    /// A mistake must show even in a test that an earlier one keeps from being reached.
    fn check_untried_tests(&mut self, world: &mut dyn World) -> Result<(), ConditionError> {
        for (index, test) in self.condition.tests.iter().enumerate() {
            if !self.evidence[index].has_had_values {
                self.rows_passing(&[index], test.pool, 1, world)?;
            }
        }
        Ok(())
    }

    fn match_clause(
        &mut self,
        clause: &[usize],
        world: &mut dyn World,
    ) -> Result<Option<Field>, ConditionError> {
        let tests = &self.condition.tests;
        let mut field = Field::default();
        for (position, &index) in clause.iter().enumerate() {
            let Test { pool, sides, .. } = &tests[index];
            let is_tried = clause[..position]
                .iter()
                .any(|&earlier| tests[earlier].pool == *pool);
            if is_tried {
                continue;
            }
            let Some(&row) = self.rows_passing(clause, *pool, 1, world)?.first() else {
                return Ok(None);
            };

            // The first entity is what the user looks for, and the rest only narrows the search.
            if field.entity.is_none() && (pool.is_some() || position == 0) {
                field.entity = pool.map(|pool| EntityId::of_row(world, pool, row));
                field.path = path_to_blame(sides).cloned().unwrap_or_default();
            }
        }
        Ok(Some(field))
    }

    /// The rows that pass all those tests of `clause` that are of `pool`; at least the first
    /// `enough` of them. The state counts as one row.
    fn rows_passing(
        &mut self,
        clause: &[usize],
        pool: Option<PoolId>,
        enough: usize,
        world: &mut dyn World,
    ) -> Result<Vec<usize>, ConditionError> {
        let row_count = pool.map_or(1, |pool| world.pool(pool).stats().live);
        let mut passing = Vec::new();
        for start in (0..row_count).step_by(BLOCK_ROWS) {
            let rows = start..row_count.min(start + BLOCK_ROWS);
            let passes = &mut [true; BLOCK_ROWS][..rows.len()];
            for &index in clause {
                if self.condition.tests[index].pool == pool && passes.contains(&true) {
                    self.try_test(index, rows.clone(), passes, world)?;
                }
            }
            if passes.contains(&true) {
                passing.extend(rows.filter(|row| passes[row - start]));
            }
            if passing.len() >= enough {
                break;
            }
        }
        Ok(passing)
    }

    /// Clears the flag in `passes` of each of `rows` that fails the test at `index`.
    fn try_test(
        &mut self,
        index: usize,
        rows: Range<usize>,
        passes: &mut [bool],
        world: &mut dyn World,
    ) -> Result<(), ConditionError> {
        let test = &self.condition.tests[index];
        for (operand, values) in test.sides.iter().zip(&mut self.sides) {
            read_operand(operand, test.pool, rows.clone(), world, values);
        }

        let [lefts, rights] = &self.sides;
        let evidence = &mut self.evidence[index];
        for (offset, passes) in passes.iter_mut().enumerate() {
            let left = lefts.get(offset).unwrap_or(&lefts[0]);
            let right = rights.get(offset).unwrap_or(&rights[0]);
            let Some(holds) = judge(left, test.operator, right) else {
                let row = rows.start + offset;
                return Err(explain(test, [left, right], row, self.kind, world));
            };
            *passes &= holds;
            if !evidence.has_held {
                evidence.add(left, right, holds);
            }
        }
        Ok(())
    }
}

impl Evidence {
    #[inline]
    fn add(&mut self, left: &Scalar, right: &Scalar, holds: bool) {
        self.has_held = holds;
        self.has_had_values |= !matches!((left, right), (Scalar::Absent, _) | (_, Scalar::Absent));
        if let Scalar::Text(text) = left
            && self.texts.len() < MOST_TEXTS
            && !self.texts.contains(text.as_ref())
        {
            self.texts.insert(text.to_string());
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.has_held |= other.has_held;
        self.has_had_values |= other.has_had_values;
        self.texts.extend(other.texts);
    }
}

/// The path of a test's entity, or else of the state.
pub(super) fn path_to_blame(sides: &[Operand; 2]) -> Option<&Path> {
    match sides {
        [Operand::State(_), Operand::Entity(path)] => Some(path),
        [left, right] => left.path().or(right.path()),
    }
}

fn read_operand(
    operand: &Operand,
    pool: Option<PoolId>,
    rows: Range<usize>,
    world: &mut dyn World,
    values: &mut Vec<Scalar>,
) {
    values.clear();
    match (operand, pool) {
        (Operand::Value(value), _) => values.push(value.clone()),
        (Operand::Count(pool), _) => {
            values.push(Scalar::Whole(world.pool(*pool).stats().live as i128));
        }
        (Operand::Entity(path), Some(pool)) => {
            PoolRows(world.pool(pool), rows).scalars(path, values);
        }
        (Operand::State(path) | Operand::Entity(path), _) => world.scalars(path, values),
    }
}

/// Whether a comparison holds, or `None` if it makes no sense.
#[inline(always)]
fn judge(left: &Scalar, operator: Operator, right: &Scalar) -> Option<bool> {
    if let Some(order) = left.compare(right) {
        return Some(operator.accepts(Some(order)));
    }
    match (left, right) {
        (Scalar::NoSuchField, _) | (_, Scalar::NoSuchField) => None,
        (Scalar::Absent, _) | (_, Scalar::Absent) => Some(false),
        (Scalar::Nothing, _) | (_, Scalar::Nothing) => Some(operator.accepts(None)),
        // One of two numbers is NaN.
        _ if left.number().is_some() && right.number().is_some() => Some(operator.accepts(None)),
        _ => None,
    }
}

/// Says why `values`, which are those of `test` in `row`, cannot be compared.
#[cold]
fn explain(
    test: &Test,
    values: [&Scalar; 2],
    row: usize,
    kind: &GameKind,
    world: &mut dyn World,
) -> ConditionError {
    let mut descriptions = Vec::new();
    for (operand, value) in test.sides.iter().zip(values) {
        let Some(path) = operand.path() else {
            descriptions.push(describe(value).to_owned());
            continue;
        };
        let pool = test.pool.filter(|_| matches!(operand, Operand::Entity(_)));
        let name = Field::name_in_pool(kind, pool, path);
        if matches!(value, Scalar::NoSuchField | Scalar::Compound) {
            return ConditionError(explain_path(&name, path, pool, row, kind, world));
        }
        descriptions.push(format!("`{name}`, which is {},", describe(value)));
    }
    let sentence = descriptions.join(" cannot be compared with ");
    ConditionError(sentence.trim_end_matches(',').into())
}

fn describe(value: &Scalar) -> &'static str {
    match value {
        Scalar::Flag(_) => "true or false",
        Scalar::Text(_) => "a text",
        _ => "a number",
    }
}

/// Says why `path` does not lead to a plain value, and names the nearest field that there is.
fn explain_path(
    name: &str,
    path: &Path,
    pool: Option<PoolId>,
    row: usize,
    kind: &GameKind,
    world: &mut dyn World,
) -> String {
    let whole = Path::default();
    let example = match pool {
        Some(pool) => PoolRows(world.pool(pool), row..row + 1).json(&whole, &[], usize::MAX),
        None => world.json(&whole, &[], MOST_EXAMPLE_ITEMS),
    };
    let example = example.unwrap_or_default();
    let (reached, missing) = path.follow(&example);
    let mut parts: Vec<String> = parts_of(reached).map(|(part, _)| part).collect();

    let Some(missing) = missing else {
        let first = parts.first().map_or("0", String::as_str);
        let part = Field::name_in_pool(kind, pool, &path.join(first));
        return format!("`{name}` has parts; compare one of them, such as `{part}`");
    };
    if parts.is_empty() {
        let value = show_value(reached);
        return format!("there is no `{name}`: what comes before `{missing}` is {value}");
    }
    let is_first_name = pool.is_none() && std::ptr::eq(reached, &example);
    if is_first_name {
        parts.extend(kind.pools.iter().map(|pool| pool.name.to_owned()));
        parts.sort();
        parts.dedup();
    }
    let ending = format!(".{path}");
    let leaves = leaves_of(&example, MOST_EXAMPLE_ITEMS, |_| true);
    if let Some(deeper) = leaves
        .iter()
        .find(|leaf| leaf.to_string().ends_with(&ending))
    {
        let deeper = Field::name_in_pool(kind, pool, deeper);
        return format!("there is no `{name}`; did you mean `{deeper}`?");
    }
    let hint = suggestion(missing, parts);
    let is_bare_word = *path == Path::of([missing]) && pool.is_none();
    if is_bare_word {
        format!("there is no `{name}`, and a text goes in quotes; {hint}")
    } else {
        format!("there is no `{name}`; {hint}")
    }
}
