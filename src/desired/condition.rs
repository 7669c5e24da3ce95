//! What a live row must show: the terms of a check's `where` and `expect`, and of `get --where`.
//!
//! The grammar is that of a selector, and adds comparisons: `">1000"`, `"<=5m"`, `"!=down"`. Most of these fields are
//! read-only and have no type in the catalog, so values are compared by what they look like: `yes` is `true`, and
//! `600s` is `10m`.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::base::text::{Name, Printable, Text};
use crate::base::words::closest;
use crate::catalog::{self, Menu, Version, scalar};
use crate::model::{Fields, Row};

/// One field, and the values of which it must have one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Typed", into = "Typed")]
pub struct Condition {
    /// The name of the field.
    pub field: Name,
    typed: Vec<Option<Text>>,
    any_of: Vec<Choice>,
}

/// A condition as it was written, which is how a journal stores it.
#[derive(Serialize, Deserialize)]
struct Typed(Name, Vec<Option<Text>>);

#[derive(Debug, Clone)]
enum Choice {
    /// `null`.
    Unset,
    Equal(Text),
    Glob(WildMatch),
    /// `!=`.
    Not(Box<Choice>),
    /// The orderings of the shown value against `bound` that will do.
    Compared {
        accepted: &'static [Ordering],
        bound: String,
    },
}

const OPERATORS: [(&str, &[Ordering]); 4] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
];

/// A number, a rate such as `10M`, or a duration in seconds. What follows a reading is passed over, as in `-65@HT20`
/// and `45%`.
fn quantity(text: &str) -> Option<f64> {
    let reading = text.split('@').next().unwrap_or_default().trim();
    let reading = reading.trim_end_matches("dBm").trim_end_matches('%');
    if reading.ends_with(|c: char| c.is_ascii_digit())
        && let Ok(number) = reading.parse()
    {
        return Some(number);
    }
    match scalar::scaled(reading, 1000) {
        Some(number) => Some(number as f64),
        None => scalar::duration(reading).map(|time| time.as_secs_f64()),
    }
}

/// 7.9 is older than 7.15, though it is the larger number.
fn holds_releases(field: &str) -> bool {
    field.ends_with("version") || field.ends_with("firmware")
}

fn compare(field: &str, shown: &str, bound: &str) -> Option<Ordering> {
    if holds_releases(field)
        && let (Ok(shown), Ok(bound)) = (shown.parse::<Version>(), bound.parse::<Version>())
    {
        return Some(shown.cmp(&bound));
    }
    quantity(shown)?.partial_cmp(&quantity(bound)?)
}

impl Choice {
    fn parse(field: &str, typed: &Text) -> Self {
        let Some(text) = typed.as_str() else {
            return Self::Equal(typed.clone());
        };
        if let Some(rest) = text.strip_prefix("!=") {
            return Self::Not(Box::new(Self::literal(rest.trim_start())));
        }
        for (operator, accepted) in OPERATORS {
            // Without a quantity behind it, `<` starts a name such as `<pppoe-anna>`.
            if let Some(bound) = text.strip_prefix(operator).map(str::trim)
                && compare(field, bound, bound).is_some()
            {
                let bound = bound.to_owned();
                return Self::Compared { accepted, bound };
            }
        }
        Self::literal(text)
    }

    fn literal(text: &str) -> Self {
        if text.contains(['*', '?']) {
            Self::Glob(WildMatch::new(text))
        } else {
            Self::Equal(text.into())
        }
    }

    fn holds(&self, menu: &Menu, field: &str, row: &Fields) -> bool {
        let shown = row.get(field).filter(|text| !text.is_empty());
        match self {
            Self::Unset => shown.is_none(),
            Self::Equal(wanted) => is_equal(menu, field, row, wanted),
            Self::Glob(glob) => shown.is_some_and(|text| fits(glob, &text.lossy())),
            Self::Not(choice) => !choice.holds(menu, field, row),
            Self::Compared { accepted, bound } => shown
                .and_then(|text| compare(field, &text.lossy(), bound))
                .is_some_and(|ordering| accepted.contains(&ordering)),
        }
    }
}

/// RouterOS shows a MAC address in capitals, and most other systems do not.
fn fits(glob: &WildMatch, shown: &str) -> bool {
    let is_mac = shown.contains(':') && scalar::mac(shown).is_some();
    glob.matches(shown) || (is_mac && glob.matches(&shown.to_ascii_lowercase()))
}

/// `7.24` of `7.24 (stable)` and of `7.24.0`. A [`Version`] would not do, since it takes `7.24rc1` for the same.
fn release(text: &str) -> Option<&str> {
    let word = text.split(' ').next()?;
    let is_release = word.contains('.') && word.parse::<Version>().is_ok();
    let short = word.strip_suffix(".0").filter(|short| short.contains('.'));
    is_release.then(|| short.unwrap_or(word))
}

fn is_equal(menu: &Menu, field: &str, row: &Fields, wanted: &Text) -> bool {
    // Whoever names the channel too means that one.
    if holds_releases(field)
        && let Some(wanted) = wanted.as_str().filter(|text| !text.contains(' '))
        && let (Some(shown), Some(wanted)) = (release(row.str(field)), release(wanted))
    {
        return shown == wanted;
    }
    if menu.field(field).is_some() {
        return row.get(field) == Some(wanted)
            || row.canonical(menu, field) == menu.canonical(field, wanted);
    }
    match row.get(field) {
        Some(shown) => catalog::loose(shown) == catalog::loose(wanted),
        // RouterOS leaves out most flags that are not set.
        None => wanted.is_empty() || scalar::boolean(&wanted.lossy()) == Some(false),
    }
}

fn are_flags(shown: &[&Text]) -> bool {
    shown
        .iter()
        .all(|text| **text == "true" || **text == "false")
}

fn is_impossible(menu: &Menu, name: &str, text: &Text, rows: &[Row]) -> bool {
    if let Some(field) = menu.field(name) {
        return field.is_contradicted_by(text) && field.read_back(text).is_err();
    }
    let typed = text.lossy();
    let shown: Vec<&Text> = rows.iter().filter_map(|row| row.fields.get(name)).collect();
    // A flag that is not set may be left out of every row, and then only a near miss tells.
    let is_flag = if shown.is_empty() {
        closest(&typed, ["true", "false"]).is_some()
    } else {
        are_flags(&shown)
    };
    is_flag && scalar::boolean(&typed).is_none()
}

impl Condition {
    /// `None` among `any_of` stands for a field that is unset.
    pub fn new(field: Name, any_of: Vec<Option<Text>>) -> Self {
        let mut choices = Vec::new();
        for typed in &any_of {
            choices.push(match typed {
                Some(text) => Choice::parse(&field, text),
                None => Choice::Unset,
            });
        }
        Self {
            field,
            typed: any_of,
            any_of: choices,
        }
    }

    /// Whether it is one comparison, such as `>1000` or `!=down`.
    pub fn is_comparison(&self) -> bool {
        matches!(self.any_of[..], [Choice::Compared { .. } | Choice::Not(_)])
    }

    /// Its values as they were written.
    pub fn typed(&self) -> &[Option<Text>] {
        &self.typed
    }

    /// Whether a row of `menu` meets it.
    pub fn holds(&self, menu: &Menu, row: &Fields) -> bool {
        let mut choices = self.any_of.iter();
        choices.any(|choice| choice.holds(menu, &self.field, row))
    }

    /// If it lists several plain values, a condition for each of them.
    pub fn each_listed(&self) -> Vec<Self> {
        let mut each = Vec::new();
        for choice in &self.any_of {
            if let (Choice::Equal(text), [_, _, ..]) = (choice, &self.any_of[..]) {
                each.push(Self::new(self.field.clone(), vec![Some(text.clone())]));
            }
        }
        each
    }

    /// A value behind `!=` that the field cannot have, so that any row would pass. `rows` show what kind of field it is
    /// where the catalog does not say.
    pub fn impossible_exception(&self, menu: &Menu, rows: &[Row]) -> Option<&Text> {
        for choice in &self.any_of {
            if let Choice::Not(inner) = choice
                && let Choice::Equal(text) = &**inner
                && !text.is_empty()
                && is_impossible(menu, &self.field, text, rows)
            {
                return Some(text);
            }
        }
        None
    }

    /// A value of it that is neither yes nor no, if `rows` show that the field is a flag. Other fields are not judged,
    /// since a dynamic row may have a value that cannot be set.
    pub fn slip(&self, menu: &Menu, rows: &[Row]) -> Option<&Text> {
        let shown: Vec<&Text> = rows
            .iter()
            .filter_map(|row| row.fields.get(&self.field))
            .collect();
        if shown.is_empty() || !are_flags(&shown) {
            return None;
        }
        let mut literals = self.literals()?.into_iter();
        literals.find(|text| !text.is_empty() && is_impossible(menu, &self.field, text, rows))
    }

    /// The values that it takes, if each is a plain one.
    pub fn literals(&self) -> Option<Vec<&Text>> {
        let mut literals = Vec::new();
        for choice in &self.any_of {
            let Choice::Equal(text) = choice else {
                return None;
            };
            literals.push(text);
        }
        Some(literals)
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", Printable(&self.field))?;
        let mut separator = if self.is_comparison() { "" } else { "=" };
        for typed in &self.typed {
            match typed {
                Some(text) => write!(f, "{separator}{text}")?,
                None => write!(f, "{separator}null")?,
            }
            separator = "|";
        }
        Ok(())
    }
}

impl From<Typed> for Condition {
    fn from(Typed(field, any_of): Typed) -> Self {
        Self::new(field, any_of)
    }
}

impl From<Condition> for Typed {
    fn from(condition: Condition) -> Self {
        Self(condition.field, condition.typed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desired::menu_or_unknown;

    #[test]
    fn values_are_compared_by_what_they_mean() {
        let menu = menu_or_unknown("/some/status");
        let cases = [
            ("established", "yes", Some("true"), true),
            ("established", "yes", None, false),
            ("established", "no", None, true),
            ("name", "transit*", Some("transit-1"), true),
            ("name", "*", None, false),
            ("name", "wan*", Some("WAN1"), false),
            ("mac-address", "02:00:5e:*", Some("02:00:5E:10:00:0A"), true),
            ("name", "<pppoe-anna>", Some("<pppoe-anna>"), true),
            ("name", "<pppoe-*", Some("<pppoe-anna>"), true),
            ("prefix-count", ">1000", Some("999"), false),
            ("prefix-count", ">1000", Some("1000"), false),
            ("prefix-count", ">= 1k", Some("1000"), true),
            ("prefix-count", "<5", None, false),
            ("prefix-count", "<5", Some("many"), false),
            ("prefix-count", ">5", Some("inf"), false),
            ("uptime", ">5m", Some("1h2s"), true),
            ("uptime", "10m", Some("00:10:00"), true),
            ("signal", ">-70", Some("-65@HT20"), true),
            ("rate", ">=1Gbps", Some("100Mbps"), false),
            ("version", "<7.15", Some("7.9.2 (stable)"), true),
            ("version", ">=7.15.1", Some("7.20 (stable)"), true),
            ("version", "7.24", Some("7.24 (stable)"), true),
            ("version", "7.24.0", Some("7.24 (stable)"), true),
            ("version", "!=7.24", Some("7.24 (stable)"), false),
            ("version", "7.24", Some("7.24.1 (stable)"), false),
            ("version", "7.24", Some("7.24rc1 (testing)"), false),
            ("version", "7.24rc1", Some("7.24rc1 (testing)"), true),
            ("version", "7.24 (stable)", Some("7.24 (stable)"), true),
            ("version", "7.24 (testing)", Some("7.24 (stable)"), false),
            ("current-firmware", "7.2", Some("7.20"), false),
            ("status", "!=bound", Some("searching..."), true),
            ("status", "!=b*", Some("bound"), false),
        ];
        for (field, wanted, shown, expected) in cases {
            let row: Fields = shown.map(|text| (field, text)).into_iter().collect();
            let condition = Condition::new(field.into(), vec![Some(wanted.into())]);
            assert_eq!(
                condition.holds(&menu, &row),
                expected,
                "{condition} {shown:?}"
            );
        }
    }
}
