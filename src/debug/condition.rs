//! A condition on a game's state, with its pools looked up and its `||` multiplied out.

use super::grammar::{Expression, Operator, Term, parse_condition};
use crate::engine::{GameKind, PoolId};
use crate::spelling::suggestion;
use crate::state::{Path, Scalar};

const MAX_LENGTH_BYTES: usize = 2000;
const MAX_PARENTHESES: usize = 32;
const MAX_CLAUSES: usize = 256;

/// Why a condition or a path cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConditionError(pub(super) String);

/// One side of a comparison.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Value(Scalar),
    Count(PoolId),
    State(Path),
    /// A field of the entity that is being tried.
    Entity(Path),
}

impl Operand {
    pub(super) fn path(&self) -> Option<&Path> {
        match self {
            Self::State(path) | Self::Entity(path) => Some(path),
            Self::Value(_) | Self::Count(_) => None,
        }
    }
}

/// One comparison.
#[derive(Clone, Debug)]
pub(super) struct Test {
    /// The pool whose entities are tried, unless the test is of the state alone.
    pub(super) pool: Option<PoolId>,
    pub(super) sides: [Operand; 2],
    pub(super) operator: Operator,
}

/// It holds when all the tests of any clause do. Within a clause, the tests of one pool must hold
/// of one entity.
#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub(super) tests: Vec<Test>,
    /// Each is a list of positions in `tests`.
    pub(super) clauses: Vec<Vec<usize>>,
}

impl Condition {
    /// Reads `text`. A path that begins with no pool's name is taken to be in `usual_pool`, or
    /// without that in the state.
    pub(super) fn parse(
        text: &str,
        kind: &GameKind,
        usual_pool: Option<PoolId>,
    ) -> Result<Self, ConditionError> {
        if text.len() > MAX_LENGTH_BYTES || text.matches('(').count() > MAX_PARENTHESES {
            return Err(ConditionError(format!(
                "a condition has at most {MAX_LENGTH_BYTES} bytes and {MAX_PARENTHESES} pairs of parentheses"
            )));
        }
        let expression = parse_condition(text).map_err(ConditionError)?;
        let mut builder = Builder {
            kind,
            usual_pool,
            tests: Vec::new(),
        };
        let clauses = builder.clauses_of(expression).map_err(ConditionError)?;
        Ok(Self {
            tests: builder.tests,
            clauses,
        })
    }
}

struct Builder<'a> {
    kind: &'a GameKind,
    usual_pool: Option<PoolId>,
    tests: Vec<Test>,
}

impl Builder<'_> {
    fn clauses_of(&mut self, expression: Expression) -> Result<Vec<Vec<usize>>, String> {
        let mut clauses = Vec::new();
        match expression {
            Expression::Comparison(left, operator, right) => {
                clauses.push(vec![self.tests.len()]);
                let test = self.test_of(left, operator, right)?;
                self.tests.push(test);
            }
            Expression::Any(parts) => {
                for part in parts {
                    clauses.extend(self.clauses_of(part)?);
                }
            }
            Expression::All(parts) => {
                clauses.push(Vec::new());
                for part in parts {
                    clauses = multiply(&clauses, &self.clauses_of(part)?)?;
                }
            }
        }
        Ok(clauses)
    }

    fn test_of(&self, left: Term, operator: Operator, right: Term) -> Result<Test, String> {
        let (left, left_pool) = self.operand_of(left)?;
        let (right, right_pool) = self.operand_of(right)?;
        if left_pool.is_some() && right_pool.is_some() && left_pool != right_pool {
            return Err("one comparison cannot be between the entities of two pools".into());
        }
        if let (Operand::Value(_), Operand::Value(_)) = (&left, &right) {
            return Err("a comparison needs a field on one side".into());
        }
        Ok(Test {
            pool: left_pool.or(right_pool),
            sides: [left, right],
            operator,
        })
    }

    fn operand_of(&self, term: Term) -> Result<(Operand, Option<PoolId>), String> {
        let names = match term {
            Term::Value(value) => return Ok((Operand::Value(value), None)),
            Term::Count(name) => return Ok((Operand::Count(pool_named(self.kind, &name)?), None)),
            Term::Path(names) => names,
        };
        let operand = match (pool_named(self.kind, &names[0]), self.usual_pool) {
            (Ok(pool), _) => (Operand::Entity(Path::of(&names[1..])), Some(pool)),
            (Err(_), Some(pool)) => (Operand::Entity(Path::of(&names)), Some(pool)),
            (Err(_), None) => (Operand::State(Path::of(&names)), None),
        };
        Ok(operand)
    }
}

pub(super) fn pool_named(kind: &GameKind, name: &str) -> Result<PoolId, String> {
    match kind.pools.iter().find(|pool| pool.name == name) {
        Some(pool) => Ok(pool.id),
        None => {
            let hint = suggestion(name, kind.pools.iter().map(|pool| pool.name));
            Err(format!("there is no pool `{name}`; {hint}"))
        }
    }
}

/// Each of the first clauses joined with each of the second.
fn multiply(first: &[Vec<usize>], second: &[Vec<usize>]) -> Result<Vec<Vec<usize>>, String> {
    if first.len() * second.len() > MAX_CLAUSES {
        return Err(format!(
            "a condition has at most {MAX_CLAUSES} alternatives"
        ));
    }
    let mut products = Vec::new();
    for left in first {
        for right in second {
            products.push([left.as_slice(), right].concat());
        }
    }
    Ok(products)
}
