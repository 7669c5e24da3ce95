//! How a script can ask whether a field has a value.
//!
//! A script does not see the text that the API shows, but typed values: `tagged` is an array, and a
//! `lease-time` of `10m` prints as `00:10:00`. A comparison that is wrong about that finds nothing,
//! and the guard would leave the router cut off. So each value is compared in one of three ways:
//!
//! | Value | Comparison | Evidence |
//! |---|---|---|
//! | A name, a word, a number or an address | `find where name="lan"` | MikroTik's manual |
//! | A list of those | its `:tostr` holds each item, and is no longer | published scripts |
//! | Anything else | its `:tostr` is one of the likely spellings | none |
//!
//! The last is a *guess*. It never finds a row, and never holds back a step that concerns the way in.

use crate::base::text::Text;
use crate::catalog::{Field, Kind, Menu, Trait, Type, scalar};
use crate::model::Fields;
use crate::rsc::{Command, Expression, Function, Operator, Statement};

#[derive(Clone)]
pub struct Comparison<'a> {
    pub field: &'a Field,
    test: Test,
    is_negated: bool,
}

#[derive(Clone)]
enum Test {
    Is(Text),
    /// An unset boolean is not `yes`, but neither is it known to equal `no`.
    IsYes,
    IsUnset,
    /// Whatever the separator and the order of the items.
    Lists {
        items: Vec<Text>,
        longest: usize,
    },
    PrintsAs(Vec<Text>),
}

fn is_simple(kind: Type) -> bool {
    use Type::*;
    matches!(
        kind,
        String | Ref | Enum | Int | IntRange | Mac | Ip | Prefix | IpRange | Hostname
    )
}

pub fn is_boolean(field: &Field) -> bool {
    matches!(field.kind, Type::Bool | Type::Flag)
}

/// Whether the router is known to keep `text` as we spell it. It may drop host bits, or shorten IPv6 otherwise.
pub(super) fn is_spelling_certain(field: &Field, text: &Text) -> bool {
    if !matches!(field.kind, Type::Ip | Type::Prefix | Type::IpRange) {
        return true;
    }
    let keeps_host_bits =
        field.kind == Type::Prefix && field.name == "address" && !field.is_multiple();
    text.lossy().split(',').all(|item| {
        let has_host_bits =
            scalar::prefix(item.trim_start_matches('!')).is_some_and(|net| net != net.trunc());
        !item.contains(':') && (keeps_host_bits || !has_host_bits)
    })
}

/// What any spelling of the list contains. `10,11,12` may read `10-12`, and a host may lose its `/32`.
fn certain_items(field: &Field, text: &Text) -> Vec<Text> {
    if field.kind != Type::IntRange {
        let host = |item: &'_ [u8]| {
            Text::from(
                item.strip_suffix(b"/32")
                    .or(item.strip_suffix(b"/128"))
                    .unwrap_or(item),
            )
        };
        return text.items().map(host).collect();
    }
    let mut ranges: Vec<(u64, u64)> = text
        .lossy()
        .split(',')
        .filter_map(scalar::number_range)
        .collect();
    ranges.sort_unstable();
    let mut ends: Vec<u64> = Vec::new();
    for (low, high) in ranges {
        match ends.last_mut() {
            Some(end) if low <= end.saturating_add(1) => *end = high.max(*end),
            _ => ends.extend([low, high]),
        }
    }
    ends.dedup();
    ends.iter()
        .map(|number| number.to_string().into())
        .collect()
}

/// `1w2d03:00:00`, as the console prints a time.
fn clock_spelling(seconds: u64) -> String {
    let mut text = String::new();
    for (count, unit) in [(seconds / 604_800, 'w'), (seconds / 86_400 % 7, 'd')] {
        if count > 0 {
            text += &format!("{count}{unit}");
        }
    }
    text + &format!(
        "{:02}:{:02}:{:02}",
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60
    )
}

fn likely_spellings(field: &Field, text: &Text) -> Vec<Text> {
    let shown = text.lossy();
    let other = match (field.kind, &*shown) {
        (_, "yes") => Some("true".into()),
        (_, "no") => Some("false".into()),
        (_, "true") => Some("yes".into()),
        (_, "false") => Some("no".into()),
        _ if field.is_multiple() => Some(shown.replace(',', ";")),
        (Type::Duration, _) => {
            scalar::duration(&shown).map(|length| clock_spelling(length.as_secs()))
        }
        (Type::Hex, _) => scalar::integer(&shown).map(|number| number.to_string()),
        (Type::Rate, _) => Some(
            shown
                .split('/')
                .map(scalar::show_rate)
                .collect::<Vec<_>>()
                .join("/"),
        ),
        _ => None,
    };
    let mut spellings = vec![text.clone()];
    spellings.extend(other.map(Text::from));
    if is_simple(field.kind) {
        spellings.extend(field.other_spellings(text));
    }
    spellings.dedup();
    spellings
}

impl<'a> Comparison<'a> {
    fn new(field: &'a Field, test: Test) -> Self {
        Self {
            field,
            test,
            is_negated: false,
        }
    }

    /// That the field has this value.
    pub fn with_value(menu: &Menu, field: &'a Field, text: &Text) -> Self {
        if is_boolean(field) {
            return Self {
                is_negated: field.canonical(text) != "true",
                ..Self::new(field, Test::IsYes)
            };
        }
        let is_free_text = matches!(field.name.as_str(), "name" | "comment");
        // Beside other words, the console may take `yes` for a word or for a boolean.
        let may_be_boolean =
            field.kind != Type::String && matches!(&*text.lossy(), "yes" | "no" | "true" | "false");
        let is_known = is_simple(field.kind)
            && !field.is(Trait::Pair)
            && !may_be_boolean
            && field.other_spellings(text).is_empty();
        let is_one_port =
            field.kind == Type::IntRange && menu.holds_rules() && text.items().count() == 1;
        let test = if is_free_text || (is_known && (!field.is_multiple() || is_one_port)) {
            Test::Is(text.clone())
        } else if is_known && !field.is(Trait::Completed) && !text.as_bytes().contains(&b'!') {
            Test::Lists {
                items: certain_items(field, text),
                longest: text.as_bytes().len(),
            }
        } else {
            Test::PrintsAs(likely_spellings(field, text))
        };
        Self::new(field, test)
    }

    /// That the field is as in `row`. `None` where the router may have filled in a value that we do not know.
    pub fn with_row(menu: &Menu, field: &'a Field, row: &Fields) -> Option<Self> {
        match row.get(&field.name) {
            Some(text) if !field.is_as_absent(text) => Some(Self::with_value(menu, field, text)),
            _ if is_boolean(field) => Some(Self::with_value(
                menu,
                field,
                &row.canonical(menu, &field.name),
            )),
            _ if field.is(Trait::Optional) && field.default.is_none() => Some(Self::unset(field)),
            _ if field.is_multiple() && field.default.as_deref() == Some("") => Some(Self::new(
                field,
                Test::Lists {
                    items: Vec::new(),
                    longest: 0,
                },
            )),
            _ => None,
        }
    }

    pub fn unset(field: &'a Field) -> Self {
        Self::new(field, Test::IsUnset)
    }

    /// That the field has been cleared, or set to its default, which a row may or may not show.
    pub fn with_absence(field: &'a Field) -> Self {
        let mut spellings = vec![Text::default()];
        for usual in [&field.default, &field.clear].into_iter().flatten() {
            let Ok(text) = field.read_back(&usual.as_str().into()) else {
                continue;
            };
            spellings.extend(likely_spellings(field, &text));
        }
        spellings.dedup();
        Self::new(field, Test::PrintsAs(spellings))
    }

    #[must_use]
    pub fn negated(self) -> Self {
        Self {
            is_negated: !self.is_negated,
            ..self
        }
    }

    pub fn is_guess(&self) -> bool {
        matches!(self.test, Test::PrintsAs(_))
    }

    /// The value that every row which passes has, if there is one.
    pub fn required_value(&self) -> Option<&Text> {
        match &self.test {
            Test::Is(text) if !self.is_negated => Some(text),
            _ => None,
        }
    }

    /// What the router will answer for `row`.
    pub fn holds_for(&self, menu: &Menu, row: &Fields) -> bool {
        let (field, name) = (self.field, &self.field.name);
        let passes = match &self.test {
            Test::Is(text) => {
                row.get(name) == Some(text) || row.canonical(menu, name) == field.canonical(text)
            }
            Test::IsYes => row.canonical(menu, name) == "true",
            Test::IsUnset => row.get(name).is_none_or(|text| field.is_as_absent(text)),
            Test::Lists { items, longest } => {
                let default = field.default.as_deref().unwrap_or_default().as_bytes();
                let list = row.get(name).map_or(default, Text::as_bytes);
                list.len() <= *longest
                    && items
                        .iter()
                        .all(|item| bstr::ByteSlice::contains_str(list, item.as_bytes()))
            }
            Test::PrintsAs(spellings) => spellings
                .iter()
                .any(|text| row.canonical(menu, name) == field.canonical(text)),
        };
        passes != self.is_negated
    }

    /// As a condition of `find where`, if it can be one.
    pub fn as_filter(&self) -> Option<Expression> {
        let field = Expression::field(&self.field.name);
        let operator = if self.is_negated {
            Operator::NotEqual
        } else {
            Operator::Equal
        };
        match &self.test {
            Test::Is(text) => Some(field.binary(operator, self.operand(text))),
            Test::IsYes if self.field.kind == Type::Flag => Some(if self.is_negated {
                field.negated()
            } else {
                field
            }),
            Test::IsYes => Some(field.binary(operator, Expression::word("yes"))),
            Test::IsUnset if !self.is_negated => Some(field.negated()),
            _ => None,
        }
    }

    /// A number goes bare. An unquoted address or name silently matches nothing.
    fn operand(&self, text: &Text) -> Expression {
        match text.lossy().parse::<u32>() {
            Ok(number) if self.field.kind == Type::Int => Expression::word(number),
            _ => Expression::Quoted(text.clone()),
        }
    }

    /// As a condition on `printed`, the field's `:tostr`.
    fn on_text(&self, printed: &Expression) -> Option<Expression> {
        let is = |text: &Text| printed.clone().equals(Expression::Quoted(text.clone()));
        let condition = match &self.test {
            Test::Is(text) => is(text),
            Test::IsYes => is(&"true".into()),
            Test::IsUnset => is(&Text::default()),
            Test::PrintsAs(spellings) => {
                Expression::joined(Operator::Or, spellings.iter().map(is))?
            }
            Test::Lists { items, longest } => {
                let length = Function::Len.call([printed.clone()]);
                let mut conditions =
                    vec![length.binary(Operator::LessOrEqual, Expression::word(longest))];
                for item in items {
                    let place =
                        Function::Find.call([printed.clone(), Expression::Quoted(item.clone())]);
                    conditions.push(
                        Function::TypeOf
                            .call([place])
                            .equals(Expression::quoted("num")),
                    );
                }
                Expression::joined(Operator::And, conditions)?
            }
        };
        Some(if self.is_negated {
            condition.negated()
        } else {
            condition
        })
    }

    /// Adds to `lines` a `get` of the field from `$row`, and returns the condition on what it read.
    /// A menu of settings has no row.
    pub fn after_reading(&self, menu: &Menu, lines: &mut Vec<Statement>) -> Option<Expression> {
        let mut get = Command::new(&menu.path, "get");
        if menu.kind != Kind::Settings {
            get = get.on(Expression::variable("row"));
        }
        let variable = format!("v{}", lines.len());
        lines.push(Statement::local(
            &variable,
            Function::ToStr.call([get.on(Expression::word(&self.field.name)).into()]),
        ));
        self.on_text(&Expression::variable(&variable))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;

    fn comparison(path: &str, name: &str, text: &str) -> (&'static Menu, Comparison<'static>) {
        let menu = catalog::menu(path).unwrap();
        (
            menu,
            Comparison::with_value(menu, menu.field(name).unwrap(), &text.into()),
        )
    }

    #[test]
    fn only_single_plain_values_go_into_a_filter() {
        let cases = [
            ("/ip/address", "address", "192.0.2.1/24", "filter"),
            ("/interface/vlan", "vlan-id", "10", "filter"),
            ("/ip/firewall/filter", "dst-port", "80", "filter"),
            ("/ip/firewall/filter", "dst-port", "80,443", "list"),
            (
                "/ip/firewall/filter",
                "connection-state",
                "established,related",
                "list",
            ),
            ("/interface/bridge/vlan", "tagged", "bridge,ether2", "list"),
            ("/interface/bridge/vlan", "vlan-ids", "10", "list"),
            (
                "/ip/firewall/filter",
                "connection-state",
                "!invalid",
                "guess",
            ),
            ("/ip/dhcp-server", "lease-time", "10m", "guess"),
            ("/queue/simple", "max-limit", "1000000/1000000", "guess"),
        ];
        for (path, name, text, expected) in cases {
            let (_, comparison) = comparison(path, name, text);
            let way = match comparison.as_filter() {
                Some(_) => "filter",
                None if comparison.is_guess() => "guess",
                None => "list",
            };
            assert_eq!(way, expected, "{name}={text}");
        }
    }

    #[test]
    fn a_list_is_recognised_in_any_order_and_with_its_ranges_merged() {
        let cases = [
            ("tagged", "bridge,ether2", "ether2;bridge", true),
            ("tagged", "bridge,ether2", "bridge;ether2;ether3", false),
            ("tagged", "bridge,ether2", "bridge;ether3", false),
            ("vlan-ids", "10,11,12,20", "10-12;20", true),
            ("vlan-ids", "10", "100", false),
        ];
        for (name, ours, theirs, expected) in cases {
            let (menu, comparison) = comparison("/interface/bridge/vlan", name, ours);
            assert_eq!(
                comparison.holds_for(menu, &[(name, theirs)].into()),
                expected,
                "{ours} and {theirs}"
            );
        }
    }

    #[test]
    fn a_time_is_also_spelled_as_the_console_prints_it() {
        assert_eq!(
            [600, 86_400, 788_400].map(clock_spelling),
            ["00:10:00", "1d00:00:00", "1w2d03:00:00"]
        );
    }

    #[test]
    fn a_value_that_releases_spell_differently_is_only_a_guess() {
        let menu = crate::catalog::menu("/container/mounts").unwrap();
        let path = Comparison::with_value(menu, menu.field("dst").unwrap(), &"/data".into());
        let Test::PrintsAs(spellings) = path.test else {
            panic!("the guard would miss a mount that an older release shows as `data`");
        };
        assert_eq!(spellings, ["/data", "data"]);
    }
}
