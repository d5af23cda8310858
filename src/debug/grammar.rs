//! The text of a condition, as a tree.

use std::cmp::Ordering;

use winnow::ascii::{Caseless, digit1, multispace0};
use winnow::combinator::{alt, cut_err, delimited, opt, preceded, repeat, separated, terminated};
use winnow::error::{ContextError, ErrMode, StrContext};
use winnow::token::{one_of, take_till, take_while};
use winnow::{ModalResult, Parser};

use crate::state::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    /// Whether it holds of two values that are in this order, or in none.
    #[inline]
    pub(super) fn accepts(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order == Some(Ordering::Equal),
            Self::NotEqual => order != Some(Ordering::Equal),
            Self::Less => order == Some(Ordering::Less),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order == Some(Ordering::Greater),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Term {
    Value(Scalar),
    Path(Vec<String>),
    /// How many entities the pool of this name has.
    Count(String),
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Any(Vec<Expression>),
    All(Vec<Expression>),
    Comparison(Term, Operator, Term),
}

pub(super) fn parse_condition(text: &str) -> Result<Expression, String> {
    parse_all(text, any_of)
}

pub(super) fn parse_path(text: &str) -> Result<Vec<String>, String> {
    parse_all(text, spaced(path))
}

fn parse_all<'a, T>(
    text: &'a str,
    mut parser: impl Parser<&'a str, T, ErrMode<ContextError>>,
) -> Result<T, String> {
    parser.parse(text).map_err(|error| {
        let expected = match error.inner().context().next() {
            Some(StrContext::Label(label)) => label,
            _ => "`&&`, `||` or the end",
        };
        match text[error.offset()..].trim() {
            "" => format!("expected {expected} at the end"),
            rest => format!("expected {expected} at `{rest}`"),
        }
    })
}

fn spaced<'a, T>(
    parser: impl Parser<&'a str, T, ErrMode<ContextError>>,
) -> impl Parser<&'a str, T, ErrMode<ContextError>> {
    delimited(multispace0, parser, multispace0)
}

fn any_of(input: &mut &str) -> ModalResult<Expression> {
    separated(1.., all_of, "||")
        .map(Expression::Any)
        .parse_next(input)
}

fn all_of(input: &mut &str) -> ModalResult<Expression> {
    let closing = cut_err(')').context(StrContext::Label("`)`"));
    let group = delimited('(', any_of, closing);
    separated(1.., spaced(alt((group, comparison))), "&&")
        .map(Expression::All)
        .parse_next(input)
}

fn comparison(input: &mut &str) -> ModalResult<Expression> {
    let left = term(input)?;
    let Some(operator) = opt(spaced(operator)).parse_next(input)? else {
        // A flag stands for itself.
        let is_true = Term::Value(Scalar::Flag(true));
        return Ok(Expression::Comparison(left, Operator::Equal, is_true));
    };
    Ok(Expression::Comparison(left, operator, term(input)?))
}

fn operator(input: &mut &str) -> ModalResult<Operator> {
    alt((
        alt(("==", "=")).value(Operator::Equal),
        "!=".value(Operator::NotEqual),
        "<=".value(Operator::LessOrEqual),
        ">=".value(Operator::GreaterOrEqual),
        "<".value(Operator::Less),
        ">".value(Operator::Greater),
    ))
    .parse_next(input)
}

fn term(input: &mut &str) -> ModalResult<Term> {
    let text = quoted.map(|text| Term::Value(Scalar::Text(text.to_owned().into())));
    let count = delimited("count(", spaced(word), ')').map(|pool| Term::Count(pool.into()));
    cut_err(alt((
        number.map(Term::Value),
        text,
        count,
        path.map(path_or_keyword),
    )))
    .context(StrContext::Label("a field or a value"))
    .parse_next(input)
}

fn path_or_keyword(names: Vec<String>) -> Term {
    let value = match names.join(".").to_lowercase().as_str() {
        "true" => Scalar::Flag(true),
        "false" => Scalar::Flag(false),
        "none" => Scalar::Nothing,
        "nan" => Scalar::Double(f64::NAN),
        "inf" => Scalar::Double(f64::INFINITY),
        _ => return Term::Path(names),
    };
    Term::Value(value)
}

fn number(input: &mut &str) -> ModalResult<Scalar> {
    let digits = || take_while(0.., ('0'..='9', '_', '.'));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let finite = (opt('-'), one_of(('0'..='9', '.')), digits(), opt(exponent)).take();
    alt((finite, Caseless("-inf")))
        .verify_map(|text: &str| {
            let text = text.replace('_', "");
            let whole = text.parse().map(Scalar::Whole);
            whole.or_else(|_| text.parse().map(Scalar::Double)).ok()
        })
        .parse_next(input)
}

fn quoted<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let quote = one_of(['"', '\'']).parse_next(input)?;
    let closing = cut_err(quote).context(StrContext::Label("a closing quote"));
    terminated(take_till(0.., quote), closing).parse_next(input)
}

fn word<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    // A pool's name, or a renamed field, may have hyphens.
    (one_of(is_letter), take_while(0.., (is_letter, '-')))
        .take()
        .parse_next(input)
}

fn path(input: &mut &str) -> ModalResult<Vec<String>> {
    let bracketed = || delimited('[', alt((digit1, quoted)), ']');
    let field = preceded('.', cut_err(word).context(StrContext::Label("a field")));
    let first = alt((word, bracketed())).parse_next(input)?;
    let rest: Vec<&str> = repeat(0.., alt((field, bracketed()))).parse_next(input)?;
    Ok([first].into_iter().chain(rest).map(str::to_owned).collect())
}
