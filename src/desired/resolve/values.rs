//! Evaluates the values of a form: conditions, lists, and the items of a field.

use minijinja::Value;

use crate::base::text::Text;
use crate::desired::expr::{self, List, Scope, Template, Tree};
use crate::desired::syntax::form::{FieldForm, Given};
use crate::desired::syntax::reader::invalid;
use crate::error::{Code, Error, Result, Span};

/// Every outcome, or else every problem among them.
pub fn gather<T>(outcomes: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut made, mut problems) = (Vec::with_capacity(outcomes.len()), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(one) => made.push(one),
            Err(problem) => problems.push(problem),
        }
    }
    Error::all(problems).map(|()| made)
}

pub fn holds(condition: Option<&Tree>, scope: Scope, otherwise: bool) -> Result<bool> {
    condition.map_or(Ok(otherwise), |tree| tree.holds(&scope))
}

/// `value` as the list that `key` takes.
pub fn as_list<'v>(value: &'v Value, key: &str, place: &Span) -> Result<&'v List> {
    List::inside(value).ok_or_else(|| {
        let message = format!("`{key}` needs a list, not {}", expr::kind(value));
        let remedy = "Use `| items` on a mapping and `| split(\",\")` on text, or write `[]`.";
        Error::new(Code::InvalidExpression, message, remedy).at(place)
    })
}

/// What `resolve` makes of a check or an expectation: once, or for each item of its `$each`. `size` is what the budget
/// counts for one of them.
pub fn for_each_item<T>(
    each: Option<&Tree>,
    place: &Span,
    size: usize,
    scope: Scope,
    resolve: impl Fn(Scope) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let Some(each) = each else {
        return resolve(scope);
    };
    let value = each.value(&scope)?;
    let list = as_list(&value, "$each", place)?;
    let spent = scope.budget().repeat_row(list.items.len(), size);
    spent.map_err(|error| error.at(place))?;
    let mut all = Vec::new();
    for item in &list.items {
        let item = Some(item);
        all.extend(resolve(Scope { item, ..scope })?);
    }
    Ok(all)
}

/// The items of a value, where `None` is `null`.
pub fn alternatives(given: &Given, form: &FieldForm, scope: Scope) -> Result<Vec<Option<Text>>> {
    scope.budget().take_steps(1)?;
    match given {
        Given::Unset => Ok(vec![None]),
        Given::Text(Template::Whole(expression)) => {
            let value = expression.evaluate(&scope)?;
            let text = |item: &Value| {
                (!item.is_none())
                    .then(|| expression.text_of(item, &scope))
                    .transpose()
            };
            expr::items(&value)
                .unwrap_or(std::slice::from_ref(&value))
                .iter()
                .map(text)
                .collect()
        }
        Given::Text(Template::Fixed(text)) => {
            // An item of a list or a selector is copied for each row.
            scope.budget().yield_text(text.as_bytes().len())?;
            Ok(vec![Some(text.clone())])
        }
        Given::Text(template) => Ok(vec![Some(template.text(&scope)?)]),
        Given::List(items) => {
            Ok(gather(items.iter().map(|item| alternatives(item, form, scope)))?.concat())
        }
        Given::Secret(_) => {
            let message = "a secret cannot be an item of a list, or pick out rows";
            Err(invalid(
                &form.value_place,
                message,
                "Make it the whole value of a declared field.",
            ))
        }
    }
}
