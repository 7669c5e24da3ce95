//! The filters and functions that expressions can name.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, ErrorKind, State, UndefinedBehavior, Value, filters};

use super::address::{self, prefix};
use super::budget::Budget;
use super::cache::Memo;
use super::fault::{fault, known};
use super::memo::remembered;
use super::value::{self, List, check_length, integer, is_true, kind, number, render};
use super::{opaque, selecting, sorting, version};
use crate::error::{Error, Result};

struct Library {
    environment: Environment<'static>,
    filters: Vec<&'static str>,
}

/// These take text. Given anything else, MiniJinja's would work on its spelling, such as `None` or `['a']`.
const TEXTUAL: [&str; 6] = ["capitalize", "lower", "split", "title", "trim", "upper"];
/// These take a list, or a mapping for its keys. MiniJinja's would take text for a list of letters.
const LISTWISE: [&str; 12] = [
    "groupby",
    "map",
    "max",
    "min",
    "reject",
    "rejectattr",
    "select",
    "selectattr",
    "sort",
    "sum",
    "unique",
    "zip",
];

/// Carries our error through MiniJinja.
fn ours(error: Error) -> minijinja::Error {
    minijinja::Error::from(ErrorKind::InvalidOperation).with_source(error)
}

/// MiniJinja's own details may quote a value, so only the kind is kept.
fn theirs(name: &str, error: &minijinja::Error) -> Error {
    match std::error::Error::source(error).and_then(|source| source.downcast_ref::<Error>()) {
        Some(error) => error.clone(),
        None => fault(
            format!("`{name}` failed: {}", error.kind()),
            "Check what it is given, and its arguments.",
        ),
    }
}

impl Library {
    fn filter<const COUNT: usize, T: Into<Value>>(
        &mut self,
        name: &'static str,
        filter: impl Fn(&[Value; COUNT]) -> Result<T> + Send + Sync + 'static,
    ) {
        self.filters.push(name);
        self.environment
            .add_filter(name, move |given: Rest<Value>| {
                filter(exactly(&given)?).map(T::into).map_err(ours)
            });
    }

    fn add_addresses(&mut self) {
        self.filter("address", |[net]| Ok(prefix(net)?.addr().to_string()));
        self.filter("network", |[net]| Ok(prefix(net)?.trunc().to_string()));
        self.filter("netmask", |[net]| Ok(prefix(net)?.netmask().to_string()));
        self.filter("prefixlen", |[net]| Ok(prefix(net)?.prefix_len()));
        self.filter("host", |[net, number]| {
            Ok(address::host(prefix(net)?, number)?.to_string())
        });
        self.filter("host_cidr", |[net, number]| {
            let net = prefix(net)?;
            Ok(format!(
                "{}/{}",
                address::host(net, number)?,
                net.prefix_len()
            ))
        });
        self.filter("subnet", |[net, length, number]| {
            address::subnet(prefix(net)?, length, number)
        });
    }

    /// Those of MiniJinja's that would mistake text, or could grow without bound.
    fn add_replacements(&mut self) {
        self.filter("bool", |[value]| Ok(is_true(value)));
        self.filter("string", |[value]| render(value));
        self.filter("wg_public", |[private]| super::secret::wg_public(private));
        self.filter("version", |[value]| version::convert(value));
        self.filter("replace", |[text, from, to]| {
            let (text, from, to) = (render(text)?, render(from)?, render(to)?);
            check_length(text.matches(&from).count().saturating_mul(to.len()) + text.len())?;
            Ok(text.replace(&from, &to))
        });
        self.filters.extend(
            ["join", "format"]
                .into_iter()
                .chain(sorting::FILTERS)
                .chain(selecting::FILTERS),
        );
        self.environment
            .add_filter("join", |list: &Value, separator: Option<&str>| {
                value::join(list, separator.unwrap_or_default()).map_err(ours)
            });
        self.environment.add_filter(
            "format",
            |state: &mut State, pattern: &Value, given: Rest<ValueOrKwargs>| {
                let text = pattern.to_string();
                // MiniJinja panics on a key that is not ASCII, and we pass it no mapping anyway.
                if text.contains("%(") {
                    return Err(ours(fault(
                        "`format` takes no `%(key)` fields",
                        "Give the values in order, as in `'%02d' | format(n)`.",
                    )));
                }
                let widths = text
                    .split('%')
                    .skip(1)
                    .filter_map(|spec| spec.split(char::is_alphabetic).next());
                let digits = widths
                    .flat_map(|spec| spec.split(|c: char| !c.is_ascii_digit()))
                    .filter(|run| !run.is_empty());
                check_length(digits.fold(0, |sum: usize, run| {
                    sum.saturating_add(run.parse().unwrap_or(usize::MAX))
                }))
                .map_err(ours)?;
                filters::format(state, pattern, given)
            },
        );
    }
}

fn exactly<const COUNT: usize>(given: &[Value]) -> Result<&[Value; COUNT], minijinja::Error> {
    let kind = if given.len() < COUNT {
        ErrorKind::MissingArgument
    } else {
        ErrorKind::TooManyArguments
    };
    given.try_into().map_err(|_| kind.into())
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library {
        environment: Environment::empty(),
        filters: Vec::new(),
    };
    library
        .environment
        .set_undefined_behavior(UndefinedBehavior::Strict);
    macro_rules! borrow {
        ($($filter:ident)*) => {
            $(library.filters.push(stringify!($filter));
            library.environment.add_filter(stringify!($filter), filters::$filter);)*
        };
    }
    borrow! {
        abs capitalize default first float groupby int items last length list lower map reverse round split sum title
        trim unique upper zip
    }
    library.add_addresses();
    library.add_replacements();
    library
});

pub fn find_filter(name: &str) -> Result<&'static str> {
    known("filter", name, &LIBRARY.filters)
}

/// `operand | name(arguments)`.
pub fn filter(name: &str, operand: &Value, arguments: &[Value], budget: &Budget) -> Result<Value> {
    budget.take_steps(1)?;
    match (name, arguments) {
        ("list", []) if List::inside(operand).is_some() => Ok(operand.clone()),
        ("string", []) if opaque::is_version(operand) => Ok(operand.clone()),
        // It may return an argument, whose weight is no concern of the operand's.
        ("default", _) => borrowed(name, operand, arguments),
        _ => remembered(operand, name, arguments, || {
            compute(name, operand.clone(), arguments.to_vec(), budget)
        }),
    }
}

/// A filter that is registered with MiniJinja.
fn borrowed(name: &str, operand: &Value, arguments: &[Value]) -> Result<Value> {
    let given = [std::slice::from_ref(operand), arguments].concat();
    LIBRARY
        .environment
        .empty_state()
        .apply_filter(name, &given)
        .map_err(|error| theirs(name, &error))
}

fn compute(
    name: &str,
    mut operand: Value,
    mut arguments: Vec<Value>,
    budget: &Budget,
) -> Result<Value> {
    let pays_as_it_goes = selecting::FILTERS.contains(&name) && List::inside(&operand).is_some();
    let takes_one_look =
        matches!(name, "bool" | "first" | "last" | "length") && List::inside(&operand).is_some();
    if !pays_as_it_goes && !takes_one_look {
        budget.read(&operand)?;
        for argument in &arguments {
            budget.read(argument)?;
        }
    }
    prepare(name, &mut operand, &mut arguments)?;
    let result = match (name, List::inside(&operand), arguments.as_slice()) {
        (_, Some(list), _) if selecting::FILTERS.contains(&name) => {
            let kept = selecting::apply(name, list, &arguments, budget)?;
            budget.make(&kept)?;
            kept
        }
        ("map", Some(list), [inner, inner_arguments @ ..]) if let Some(inner) = inner.as_str() => {
            let inner = find_filter(inner)?;
            budget.make_items(list.items.len())?;
            let mapped = list
                .items
                .iter()
                .map(|item| filter(inner, item, inner_arguments, budget));
            value::list(mapped.collect::<Result<_>>()?)?
        }
        ("groupby", ..) => {
            let groups = adopt(borrowed(name, &operand, &arguments)?, budget)?;
            value::list(sorting::sort(
                value::items(&groups).unwrap_or_default().to_vec(),
                "0",
                sorting::Order::default(),
            )?)?
        }
        _ if sorting::FILTERS.contains(&name) => {
            budget.make_items(operand.len().unwrap_or_default().saturating_mul(2))?;
            sorting::apply(name, &operand, &arguments)?
        }
        _ => {
            let result = borrowed(name, &operand, &arguments)?;
            if result.as_str().is_some() {
                budget.make(&result)?;
            }
            adopt(result, budget)?
        }
    };
    if result.is_undefined() {
        return Err(fault(
            format!("`{name}` found nothing"),
            "Check that the list has the item for every router.",
        ));
    }
    Ok(result)
}

/// Makes of the operand and arguments what the filter takes, and refuses what it would quietly make nonsense of.
fn prepare(name: &str, operand: &mut Value, arguments: &mut [Value]) -> Result<()> {
    if name != "version"
        && let Some(text) = opaque::version_text(operand)
    {
        *operand = text.into();
    }
    if LISTWISE.contains(&name) && operand.kind() == ValueKind::Map {
        *operand = List::value(
            operand
                .try_iter()
                .map_err(|error| theirs(name, &error))?
                .collect(),
        );
    }
    let lacks_list = LISTWISE.contains(&name) && List::inside(operand).is_none();
    if lacks_list || (operand.is_none() && name != "bool") {
        let remedy =
            "Give `none` a fallback with `or`, and make a list of text with `| split(\",\")`.";
        return Err(fault(
            format!("`{name}` cannot work on {}", kind(operand)),
            remedy,
        ));
    }
    let as_number = |value: &Value| number(value).unwrap_or_else(|| value.clone());
    match (name, arguments) {
        _ if TEXTUAL.contains(&name) => *operand = render(operand)?.into(),
        ("abs" | "round", _) => *operand = as_number(operand),
        ("sum", _) => {
            *operand = List::value(
                value::items(operand)
                    .unwrap_or_default()
                    .iter()
                    .map(as_number)
                    .collect(),
            )
        }
        ("format", arguments) => {
            *operand = render(operand)?.into();
            let mut length = 0;
            for argument in arguments
                .iter_mut()
                .filter(|argument| !argument.is_kwargs())
            {
                // Only where the number prints as the same text, so `007` stays.
                let text = render(argument)?;
                length += text.len();
                check_length(length)?;
                *argument = number(argument)
                    .filter(|number| render(number).is_ok_and(|own| own == text))
                    .unwrap_or(text.into());
            }
        }
        // With a mistyped attribute, all the items would be alike.
        ("groupby" | "unique", arguments) if sorting::named(arguments, "default").is_none() => {
            let path = sorting::named(arguments, "attribute").or(arguments.first().cloned());
            if let Some(path) = path.as_ref().and_then(Value::as_str) {
                for item in value::items(operand).unwrap_or_default() {
                    sorting::attribute(item, path)?;
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// `memo` belongs to the call, so that `item in range(10, 5000)` builds its list once.
pub fn range(given: &[Value], memo: &Memo, budget: &Budget) -> Result<Value> {
    memo.get_or("range", given, || count_out(given, budget))
}

fn count_out(given: &[Value], budget: &Budget) -> Result<Value> {
    let numbers = given.iter().map(integer).collect::<Result<Vec<_>>>()?;
    let (start, stop, step) = match numbers[..] {
        [stop] => (0, stop, 1),
        [start, stop] => (start, stop, 1),
        [start, stop, step] if step != 0 => (start, stop, step),
        _ => {
            return Err(fault(
                "`range` has the wrong arguments",
                "Write `range(stop)` or `range(start, stop, step)`.",
            ));
        }
    };
    let is_empty = if step > 0 {
        start >= stop
    } else {
        start <= stop
    };
    let count = if is_empty {
        0
    } else {
        start.abs_diff(stop).div_ceil(step.unsigned_abs())
    };
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    value::check_count(count)?;
    budget.make_items(count)?;
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    Ok(List::value(numbers.take(count).map(Value::from).collect()))
}

/// What a filter of MiniJinja's returned, with its lists made ours.
fn adopt(value: Value, budget: &Budget) -> Result<Value> {
    if List::inside(&value).is_some()
        || !matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable)
    {
        return Ok(value);
    }
    let is_group = value
        .get_attr("grouper")
        .is_ok_and(|grouper| !grouper.is_undefined());
    let mut items = Vec::new();
    for item in value
        .try_iter()
        .into_iter()
        .flatten()
        .take(value::MAX_ITEMS + 1)
    {
        items.push(adopt(item, budget)?);
    }
    value::check_items(&items)?;
    // The list itself takes the room of a few items, which matters for the pairs of `zip` and `items`.
    budget.make_items(items.len() + 3)?;
    Ok(if is_group {
        List::group(items)
    } else {
        List::value(items)
    })
}
