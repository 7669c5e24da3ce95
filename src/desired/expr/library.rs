//! The filters and tests that expressions can name.

use std::sync::LazyLock;

use minijinja::machinery::ast::BinOpKind as Op;
use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, ErrorKind, State, UndefinedBehavior, Value, filters, tests};

use super::address::{self, prefix};
use super::value::{self, check_length, integer, is_true, kind, number, render};
use super::{fault, operators, sorting};
use crate::catalog::Version;
use crate::error::{Error, Result, suggest};
use crate::text::Printable;

struct Library {
    environment: Environment<'static>,
    filters: Vec<&'static str>,
    tests: Vec<&'static str>,
}

/// These take text. Given anything else, MiniJinja's would work on its spelling, such as `None` or `['a']`.
const TEXTUAL: [&str; 6] = ["capitalize", "lower", "split", "title", "trim", "upper"];
/// These take a list, or a mapping for its keys. MiniJinja's would take text for a list of letters.
const LISTWISE: [&str; 12] =
    ["groupby", "map", "max", "min", "reject", "rejectattr", "select", "selectattr", "sort", "sum", "unique", "zip"];

/// Carries our error through MiniJinja.
fn ours(error: Error) -> minijinja::Error {
    minijinja::Error::from(ErrorKind::InvalidOperation).with_source(error)
}

/// MiniJinja's own details may quote a value, so only the kind is kept.
fn theirs(name: &str, error: &minijinja::Error) -> Error {
    match std::error::Error::source(error).and_then(|source| source.downcast_ref::<Error>()) {
        Some(error) => error.clone(),
        None => fault(format!("`{name}` failed: {}", error.kind()), "Check what it is given, and its arguments."),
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
            .add_filter(name, move |given: Rest<Value>| filter(exactly(&given)?).map(T::into).map_err(ours));
    }

    fn test<const COUNT: usize>(
        &mut self,
        name: &'static str,
        test: impl Fn(&[Value; COUNT]) -> Result<bool> + Send + Sync + 'static,
    ) {
        self.tests.push(name);
        self.environment.add_test(name, move |given: Rest<Value>| test(exactly(&given)?).map_err(ours));
    }

    fn add_addresses(&mut self) {
        self.filter("address", |[net]| Ok(prefix(net)?.addr().to_string()));
        self.filter("network", |[net]| Ok(prefix(net)?.trunc().to_string()));
        self.filter("netmask", |[net]| Ok(prefix(net)?.netmask().to_string()));
        self.filter("prefixlen", |[net]| Ok(prefix(net)?.prefix_len()));
        self.filter("host", |[net, number]| Ok(address::host(prefix(net)?, number)?.to_string()));
        self.filter("host_cidr", |[net, number]| {
            let net = prefix(net)?;
            Ok(format!("{}/{}", address::host(net, number)?, net.prefix_len()))
        });
        self.filter("subnet", |[net, length, number]| address::subnet(prefix(net)?, length, number));
    }

    /// Those of MiniJinja's that would mistake text, or could grow without bound.
    fn add_replacements(&mut self) {
        self.filter("bool", |[value]| Ok(is_true(value)));
        self.filter("string", |[value]| render(value));
        self.filter("version", |[value]| version(value).map(in_three_parts));
        self.filter("replace", |[text, from, to]| {
            let (text, from, to) = (render(text)?, render(from)?, render(to)?);
            check_length(text.matches(&from).count().saturating_mul(to.len()) + text.len())?;
            Ok(text.replace(&from, &to))
        });
        self.filters.extend(["join", "format"].into_iter().chain(sorting::FILTERS));
        self.environment.add_filter("join", |list: &Value, separator: Option<&str>| {
            value::join(list, separator.unwrap_or_default()).map_err(ours)
        });
        self.environment.add_filter("format", |state: &mut State, pattern: &Value, given: Rest<ValueOrKwargs>| {
            let text = pattern.to_string();
            // MiniJinja panics on a key that is not ASCII, and we pass it no mapping anyway.
            if text.contains("%(") {
                return Err(ours(fault(
                    "`format` takes no `%(key)` fields",
                    "Give the values in order, as in `'%02d' | format(n)`.",
                )));
            }
            let widths = text.split('%').skip(1).filter_map(|spec| spec.split(char::is_alphabetic).next());
            let digits =
                widths.flat_map(|spec| spec.split(|c: char| !c.is_ascii_digit())).filter(|run| !run.is_empty());
            check_length(digits.fold(0, |sum: usize, run| sum.saturating_add(run.parse().unwrap_or(usize::MAX))))
                .map_err(ours)?;
            filters::format(state, pattern, given)
        });
    }

    fn add_tests(&mut self) {
        let comparisons = [
            (&["==", "eq", "equalto"][..], &Op::Eq),
            (&["!=", "ne"], &Op::Ne),
            (&["<", "lt"], &Op::Lt),
            (&["<=", "le"], &Op::Lte),
            (&[">", "gt"], &Op::Gt),
            (&[">=", "ge"], &Op::Gte),
            (&["in"], &Op::In),
        ];
        for (name, op) in comparisons.into_iter().flat_map(|(names, op)| names.iter().map(move |name| (name, op))) {
            self.test(name, |[left, right]| Ok(operators::apply(op, left, right)?.is_true()));
        }
        self.test("true", |[value]| Ok(is_true(value)));
        self.test("false", |[value]| Ok(!is_true(value)));
        self.test("none", |[value]| Ok(value.is_none()));
        self.test("string", |[value]| Ok(tests::is_string(value)));
        self.test("mapping", |[value]| Ok(tests::is_mapping(value)));
        self.test("sequence", |[value]| Ok(tests::is_sequence(value)));
        self.test("number", |[value]| Ok(number(value).is_some()));
        self.test("even", |[value]| Ok(integer(value)? % 2 == 0));
        self.test("odd", |[value]| Ok(integer(value)? % 2 != 0));
        self.test("startingwith", |[text, start]| Ok(render(text)?.starts_with(&render(start)?)));
        self.test("endingwith", |[text, end]| Ok(render(text)?.ends_with(&render(end)?)));
    }
}

/// A mistyped attribute must not quietly select nothing.
fn exactly<const COUNT: usize>(given: &[Value]) -> Result<&[Value; COUNT], minijinja::Error> {
    value::list(given.to_vec()).map_err(ours)?;
    let kind = if given.len() < COUNT { ErrorKind::MissingArgument } else { ErrorKind::TooManyArguments };
    given.try_into().map_err(|_| kind.into())
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library { environment: Environment::empty(), filters: Vec::new(), tests: Vec::new() };
    library.environment.set_undefined_behavior(UndefinedBehavior::Strict);
    macro_rules! borrow {
        (filters: $($filter:ident)*; tests: $($name:literal $test:ident)*) => {
            $(library.filters.push(stringify!($filter));
            library.environment.add_filter(stringify!($filter), filters::$filter);)*
            $(library.tests.push($name);
            library.environment.add_test($name, tests::$test);)*
        };
    }
    borrow! {
        filters: abs capitalize default first float groupby int items last length list lower map reject rejectattr
            reverse round select selectattr split sum title trim unique upper zip;
        tests: "defined" is_defined "undefined" is_undefined
    }
    library.add_addresses();
    library.add_replacements();
    library.add_tests();
    library
});

/// Two sides of `<` or its kin. `is_stated` marks one that is a router's version, where `7` stands for any 7.x.
pub fn as_versions(sides: [Value; 2], is_stated: [bool; 2]) -> Result<[Value; 2]> {
    let [left, right] = [version(&sides[0])?, version(&sides[1])?];
    let is_vague = |side: usize| is_stated[side] && !sides[side].to_string().contains('.');
    if left.major == right.major && left != right && (is_vague(0) || is_vague(1)) {
        let remedy = "Give the router's `rosVersion` in routers.yaml with its release, as in \"7.20\".";
        return Err(fault("the version has only one part, so it could be either older or newer", remedy));
    }
    Ok([left, right].map(in_three_parts))
}

fn version(value: &Value) -> Result<Version> {
    render(value)?.parse().map_err(|_| {
        fault("expected a version such as 7.20", "`router.version` is the router's `rosVersion` in routers.yaml.")
    })
}

/// So that it is compared part by part, and not as a number.
fn in_three_parts(Version { major, minor, patch }: Version) -> Value {
    format!("{major}.{minor}.{patch}").into()
}

fn known(what: &str, name: &str, names: &[&'static str]) -> Result<&'static str> {
    names.iter().copied().find(|known| *known == name).ok_or_else(|| {
        let remedy = suggest(name, names.iter().copied(), format!("There are: {}.", names.join(", ")));
        fault(format!("there is no {what} `{}`", Printable(name)), remedy)
    })
}

pub fn find_filter(name: &str) -> Result<&'static str> {
    known("filter", name, &LIBRARY.filters)
}

pub fn find_test(name: &str) -> Result<&'static str> {
    known("test", name, &LIBRARY.tests)
}

/// `given` is the operand, and then the arguments.
pub fn filter(name: &str, mut given: Vec<Value>) -> Result<Value> {
    prepare(name, &mut given)?;
    let borrowed =
        || LIBRARY.environment.empty_state().apply_filter(name, &given).map_err(|error| theirs(name, &error));
    let result = match (name, given.as_slice()) {
        ("map", [list, inner, arguments @ ..]) if let Some(inner) = inner.as_str() => {
            let (inner, items) = (find_filter(inner)?, value::items(list).unwrap_or_default());
            value::list(
                items.into_iter().map(|item| filter(inner, [&[item], arguments].concat())).collect::<Result<_>>()?,
            )?
        }
        ("groupby", _) => sorting::sort(value::items(&borrowed()?).unwrap_or_default(), "0", false, false)?.into(),
        (_, [operand, arguments @ ..]) if sorting::FILTERS.contains(&name) => sorting::apply(name, operand, arguments)?,
        _ => borrowed()?,
    };
    if result.is_undefined() {
        return Err(fault(format!("`{name}` found nothing"), "Check that the list has the item for every router."));
    }
    value::items(&result).map_or(Ok(result), value::list)
}

/// Makes of `given` what the filter takes, and refuses what it would quietly make nonsense of.
fn prepare(name: &str, given: &mut Vec<Value>) -> Result<()> {
    let Some((operand, arguments)) = given.split_first_mut() else { return Ok(()) };
    if LISTWISE.contains(&name) && operand.kind() == ValueKind::Map {
        *operand = operand.try_iter().map_err(|error| theirs(name, &error))?.collect::<Vec<_>>().into();
    }
    let is_list = matches!(operand.kind(), ValueKind::Seq | ValueKind::Iterable);
    if operand.is_none() && !matches!(name, "bool" | "default") || LISTWISE.contains(&name) && !is_list {
        let remedy = "Give `none` a fallback with `or`, and make a list of text with `| split(\",\")`.";
        return Err(fault(format!("`{name}` cannot work on {}", kind(operand)), remedy));
    }
    let as_number = |value: &Value| number(value).unwrap_or_else(|| value.clone());
    let items = |list: &Value| value::items(list).unwrap_or_default();
    match (name, arguments) {
        _ if TEXTUAL.contains(&name) => *operand = render(operand)?.into(),
        ("abs" | "round", _) => *operand = as_number(operand),
        ("sum", _) => *operand = items(operand).iter().map(as_number).collect::<Vec<_>>().into(),
        ("format", arguments) => {
            for argument in arguments.iter_mut().filter(|argument| !argument.is_kwargs()) {
                // Only where the number prints as the same text, so `007` stays.
                let text = render(argument)?;
                *argument = number(argument)
                    .filter(|number| render(number).is_ok_and(|own| own == text))
                    .unwrap_or(text.into());
            }
        }
        // With a mistyped attribute, all the items would be alike.
        ("groupby" | "unique", arguments) if sorting::named(arguments, "default").is_none() => {
            let path = sorting::named(arguments, "attribute").or(arguments.first().cloned());
            if let Some(path) = path.as_ref().and_then(Value::as_str) {
                items(operand).iter().try_for_each(|item| sorting::attribute(item, path).map(drop))?;
            }
        }
        // With no test named, MiniJinja would take the text `no` as true.
        ("select" | "reject", []) | ("selectattr" | "rejectattr", [_]) => given.push("true".into()),
        _ => {}
    }
    Ok(())
}

pub fn test(name: &str, given: &[Value]) -> Result<Value> {
    LIBRARY.environment.empty_state().perform_test(name, given).map(Value::from).map_err(|error| theirs(name, &error))
}

pub fn range(given: &[Value]) -> Result<Value> {
    let numbers = given.iter().map(integer).collect::<Result<Vec<_>>>()?;
    let (start, stop, step) = match numbers[..] {
        [stop] => (0, stop, 1),
        [start, stop] => (start, stop, 1),
        [start, stop, step] if step != 0 => (start, stop, step),
        _ => {
            return Err(fault("`range` has the wrong arguments", "Write `range(stop)` or `range(start, stop, step)`."));
        }
    };
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let numbers = numbers.take_while(|number| if step > 0 { *number < stop } else { *number > stop });
    value::list(numbers.take(value::MAX_ITEMS + 1).map(Value::from).collect())
}
