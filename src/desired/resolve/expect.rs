//! The expectations of one router, with their expressions evaluated and their values looked over.

use minijinja::Value;

use super::values::{for_each_item, holds};
use crate::base::text::{Name, Printable};
use crate::desired::expr::{self, Record, Scope};
use crate::desired::syntax::expect::{ExpectationForm, Part};
use crate::desired::syntax::reader::invalid;
use crate::desired::{Choice, Claim, End, EndKind, Expectation, Hosts, Service};
use crate::error::{Result, Span, suggest};
use crate::net::{Addresses, Family};

const END_KEYS: [&str; 3] = ["interface", "address", "address-list"];

/// What one item of `expect` stands for: nothing if its `$if` is false, and more with `$each` or several claims.
pub(super) fn resolve(form: &ExpectationForm, scope: Scope) -> Result<Vec<Expectation>> {
    for_each_item(form.each.as_ref(), &form.place, 3, scope, |scope| {
        resolve_once(form, scope)
    })
}

fn resolve_once(form: &ExpectationForm, scope: Scope) -> Result<Vec<Expectation>> {
    let mut expectations = Vec::new();
    if !holds(form.condition.as_ref(), scope, true)? {
        return Ok(expectations);
    }
    let from = ends(&form.from, scope)?;
    if from.iter().any(|end| matches!(end.kind, EndKind::Router)) {
        let message = "an expectation is about connections that come to the router from outside";
        let remedy = "To test what the router itself reaches, use a `ping` under `checks`.";
        return Err(invalid(&form.from.place, message, remedy));
    }
    let to = ends(&form.to, scope)?;
    let name = match &form.name {
        Some(part) => Some(text(&value(part, scope)?, &part.place)?),
        None => None,
    };
    let family = form.family.as_ref().map(|part| family(part, scope));
    let family = family.transpose()?.flatten();
    for (claim, part) in &form.claims {
        expectations.push(Expectation {
            place: scope.place(&form.place),
            name: name.clone(),
            from: from.clone(),
            to: to.clone(),
            claim: *claim,
            services: services(part, *claim, scope)?,
            family,
        });
    }
    Ok(expectations)
}

fn value(part: &Part, scope: Scope) -> Result<Value> {
    let value = part.tree.value(&scope)?;
    if expr::holds_secret(&value) {
        let message =
            "an expectation cannot hold a secret, since its example packets would show it";
        return Err(invalid(&part.place, message, "Use a var for this value."));
    }
    Ok(value)
}

fn text(value: &Value, place: &Span) -> Result<String> {
    expr::render(value).map_err(|error| error.at(place))
}

/// The items of a list, or of a text with commas.
fn words(value: &Value, place: &Span) -> Result<Vec<String>> {
    let text = text(value, place)?;
    let words = text.split(',').map(|word| word.trim().to_owned());
    Ok(words.filter(|word| !word.is_empty()).collect())
}

fn family(part: &Part, scope: Scope) -> Result<Option<Family>> {
    match text(&value(part, scope)?, &part.place)?.as_str() {
        "ipv4" => Ok(Some(Family::V4)),
        "ipv6" => Ok(Some(Family::V6)),
        "both" => Ok(None),
        _ => {
            let remedy = "Write `ipv4` or `ipv6`, or leave it out for both.";
            Err(invalid(&part.place, "this is not a family", remedy))
        }
    }
}

/// As numbers of IP protocols these are long out of use, and a `deny` of one would hold while its port is open.
const EVERYDAY_PORTS: [u16; 16] = [
    20, 21, 22, 23, 25, 53, 67, 68, 69, 80, 110, 123, 143, 161, 162, 179,
];

fn services(part: &Part, claim: Claim, scope: Scope) -> Result<Vec<Service>> {
    let remedy =
        "Write `all`, a protocol such as `icmp`, or ports as in `[tcp/22, udp/5000-5100]`.";
    let mut services = Vec::new();
    for word in words(&value(part, scope)?, &part.place)? {
        // In `tcp/22,80` the 80 was meant as a port, and would be read as the number of a protocol.
        let is_stray_port = word.parse::<u16>().is_ok_and(|number| {
            EVERYDAY_PORTS.contains(&number) || matches!(services.last(), Some(Service::Ports(..)))
        });
        match Service::parse(&word) {
            Some(service) if !is_stray_port => services.push(service),
            _ => {
                let message = format!("`{}` is not a service", Printable(&word));
                return Err(invalid(&part.place, message, remedy));
            }
        }
    }
    let cannot_fail = match claim {
        Claim::Only => services.contains(&Service::All),
        Claim::Allow | Claim::Deny => services.is_empty(),
    };
    if cannot_fail {
        let message = "with these services the expectation could never fail";
        return Err(invalid(&part.place, message, remedy));
    }
    Ok(services)
}

fn ends(part: &Part, scope: Scope) -> Result<Vec<End>> {
    let value = value(part, scope)?;
    let place = scope.place(&part.place);
    let mut ends = Vec::new();
    for item in expr::items(&value).unwrap_or(std::slice::from_ref(&value)) {
        match item.downcast_object_ref::<Record>() {
            Some(record) => ends.push(end_of_mapping(record, &place)?),
            None => {
                for word in words(item, &place)? {
                    ends.push(end_of_word(word, &place)?);
                }
            }
        }
    }
    if ends.is_empty() {
        return Err(names_nothing(&place));
    }
    Ok(ends)
}

fn names_nothing(place: &Span) -> crate::error::Error {
    let remedy =
        "Name an interface, a list or an address. To switch the expectation off, give it an `$if`.";
    invalid(place, "this end names nothing", remedy)
}

fn end_of_word(word: String, place: &Span) -> Result<End> {
    let kind = match word.as_str() {
        "router" => EndKind::Router,
        "internet" => EndKind::Internet,
        "any" => EndKind::Hosts(Box::default()),
        _ => {
            let mut hosts = Hosts::default();
            let words = std::slice::from_ref(&word);
            if looks_like_address(word.trim_start_matches('!')) {
                hosts.addresses = choice(words, |word| addresses(word, place))?;
            } else {
                hosts.interfaces = choice(words, name)?;
            }
            EndKind::Hosts(Box::new(hosts))
        }
    };
    Ok(End {
        label: word,
        members: Vec::new(),
        place: place.clone(),
        kind,
    })
}

/// Also a mistyped one, which should not be looked for among the interfaces.
fn looks_like_address(word: &str) -> bool {
    let is_numeric = word
        .chars()
        .all(|c| c.is_ascii_digit() || "./-".contains(c));
    Addresses::parse(word).is_some() || (is_numeric && word.matches('.').count() >= 2)
}

fn end_of_mapping(record: &Record, place: &Span) -> Result<End> {
    let mut hosts = Hosts::default();
    let (mut label, mut members) = (Vec::new(), Vec::new());
    for (key, value) in record.fields() {
        let words = words(value, place)?;
        match key.as_str() {
            "interface" => hosts.interfaces = choice(&words, name)?,
            "address" => hosts.addresses = choice(&words, |word| addresses(word, place))?,
            "address-list" => hosts.address_lists = choice(&words, name)?,
            _ => {
                let usual = "An end takes `interface`, which may be a list's name, `address` and `address-list`.";
                let message = format!("unknown key `{}`", Printable(key));
                return Err(invalid(place, message, suggest(key, END_KEYS, usual)));
            }
        }
        if words.is_empty() {
            return Err(names_nothing(place));
        }
        label.push(format!("{key}={}", words.join(",")));
        members.push((key.clone(), words.join(",")));
    }
    if label.is_empty() {
        return Err(names_nothing(place));
    }
    Ok(End {
        label: label.join(" "),
        members,
        place: place.clone(),
        kind: EndKind::Hosts(Box::new(hosts)),
    })
}

/// As in RouterOS, a `!` before the first item covers all of them.
fn choice<T: Default>(words: &[String], parse: impl Fn(&str) -> Result<T>) -> Result<Choice<T>> {
    let mut choice = Choice::default();
    let excepts_all = words.first().is_some_and(|word| word.starts_with('!'));
    for word in words {
        match word.strip_prefix('!') {
            Some(rest) => choice.except.push(parse(rest)?),
            None if excepts_all => choice.except.push(parse(word)?),
            None => choice.only.push(parse(word)?),
        }
    }
    Ok(choice)
}

fn name(word: &str) -> Result<Name> {
    Ok(word.into())
}

fn addresses(word: &str, place: &Span) -> Result<Addresses> {
    Addresses::parse(word).ok_or_else(|| {
        let message = format!(
            "`{}` is not an address, a prefix or a range",
            Printable(word)
        );
        invalid(
            place,
            message,
            "Write it as in `192.0.2.5` or `192.0.2.0/24`.",
        )
    })
}
