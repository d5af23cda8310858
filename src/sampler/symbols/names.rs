//! A function's name as its source spells it. A symbol also lists the types that it was built
//! for, which can fill several lines and would split one function into many.

/// The name without generic arguments, and without the brackets around a method's type.
pub(super) fn plain_name(symbol: &str) -> String {
    // A C++ operator's brackets need not pair up.
    let Some(name) = without_generic_arguments(symbol) else {
        return symbol.to_owned();
    };
    let qualified = name
        .strip_prefix('<')
        .and_then(|rest| rest.split_once(">::"));
    let Some((owner, method)) = qualified else {
        return name;
    };
    match owner.rsplit_once(" as ") {
        Some((implementor, trait_path)) => {
            let trait_name = trait_path.rsplit("::").next().unwrap_or(trait_path);
            format!("<{implementor} as {trait_name}>::{method}")
        }
        None => format!("{owner}::{method}"),
    }
}

/// Leaves out all that is in angle brackets, except for a pair that opens the name.
fn without_generic_arguments(symbol: &str) -> Option<String> {
    let mut name = String::new();
    let mut depth = 0_usize;
    let mut is_in_owner = symbol.starts_with('<');
    let mut previous = ' ';
    for character in symbol.chars() {
        let is_closing = character == '>' && previous != '-';
        previous = character;
        if character == '<' {
            depth += 1;
            // The colons of `function::<T>` go with the arguments.
            name.truncate(name.trim_end_matches("::").len());
        }
        if depth == 0 || (depth == 1 && is_in_owner) {
            name.push(character);
        }
        if is_closing {
            depth = depth.checked_sub(1)?;
            if depth == 0 {
                is_in_owner = false;
            }
        }
    }
    if depth == 0 { Some(name) } else { None }
}

#[cfg(test)]
mod tests {
    use super::plain_name;

    #[test]
    fn a_name_loses_its_generic_arguments_and_keeps_its_type_and_trait() {
        let cases = [
            ("malloc", "malloc"),
            ("<game::Tree>::insert", "game::Tree::insert"),
            (
                "game::refill::<Map<Iter<u8>, fn(u8) -> u8>>",
                "game::refill",
            ),
            (
                "<game::Tree<f32>>::walk::<<a::B as c::D>::e::{closure#0}>::{closure#1}",
                "game::Tree::walk::{closure#1}",
            ),
            (
                "<a::Pool<b::Tank> as core::ops::Index<usize>>::index",
                "<a::Pool as Index>::index",
            ),
            ("push<game::Spark>", "push"),
            ("b2Vec::operator<(b2Vec)", "b2Vec::operator<(b2Vec)"),
        ];
        for (symbol, expected) in cases {
            assert_eq!(plain_name(symbol), expected);
        }
    }
}
