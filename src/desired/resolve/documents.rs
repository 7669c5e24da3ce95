//! Which documents count for a router, with which vars, and the modules that they use.
//!
//! A module is evaluated like the files of a router, in a namespace of its own: its parameters stand where the
//! router's vars would. Its blocks are merged where its `use` stands.

use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;

use super::values::{as_list, holds};
use super::{Resolver, check_variable, checks, expect, item_label};
use crate::base::text::{Name, Text};
use crate::desired::expr::{self, Context, Definition, Namespace, Record, Scope, Secrets};
use crate::desired::load::data::DataFiles;
use crate::desired::syntax::document::{Arguments, Document, Module, Use};
use crate::desired::syntax::own::Own;
use crate::desired::{Desired, Resolved, Subject};
use crate::error::{Code, Error, Result, Source, Span};

/// The state of one router, from the documents that apply to it.
pub fn resolve(
    documents: &[&Document],
    router: &Subject,
    data: &DataFiles,
    env: &dyn Fn(&str) -> Option<String>,
) -> Resolved {
    let is_inline = documents.iter().any(|document| document.is_inline);
    // An empty secret counts as missing: that is what CI makes of one that was never stored.
    let read_variable = &|name: &str| {
        check_variable(router, name)?;
        Ok(env(name).filter(|value| !value.is_empty()).map(Text::from))
    };
    let context = Context::new(
        router,
        data,
        Secrets::new(read_variable, &router.secrets),
        is_inline,
    );
    let mut resolver = Resolver {
        router,
        read_variable,
        inherited_prune: None,
        used_for: Vec::new(),
        menus: IndexMap::new(),
        own: Own::default(),
        checks: Vec::new(),
        expect: Vec::new(),
        problems: Vec::new(),
        warnings: Vec::new(),
    };
    // Whoever passes a state inline could print them, and routers.yaml is not theirs to read.
    let own_vars = router.vars.as_object().filter(|_| !is_inline);
    let own_vars = own_vars.into_iter().flatten();
    let surroundings = Surroundings {
        context: &context,
        module: None,
        weaker: Vec::new(),
        stronger: own_vars
            .map(|(name, json)| (name.as_str(), Definition::OfRouter(json)))
            .collect(),
    };
    resolver.documents(documents, &surroundings);
    // A broken var or data file is met by every row that uses it.
    let mut seen = foldhash::HashSet::default();
    resolver.problems.retain(|problem| {
        seen.insert((
            problem.message.clone(),
            problem.place.as_ref().map(Span::to_string),
        ))
    });
    let owned = resolver.own.menus();
    let mut menus = IndexMap::new();
    for (path, merger) in resolver.menus {
        let is_owned = owned.contains_key(&path);
        menus.insert(path, merger.finish(is_owned));
    }
    let Resolver {
        checks,
        expect,
        problems,
        warnings,
        ..
    } = resolver;
    Resolved {
        desired: Desired {
            references: context.secrets.take_references(),
            menus,
            owned,
            checks: checks::distinct(checks),
            expect,
        },
        problems,
        warnings,
        reads_router: context.reads_router(),
        reads_version: context.reads_version(),
        #[cfg(test)]
        steps: context.budget.steps_taken(),
    }
}

/// What some documents see besides their own vars.
struct Surroundings<'a, 'c> {
    context: &'a Context<'c>,
    /// For the documents of a module, its file as this use reaches it.
    module: Option<Arc<Source>>,
    /// The defaults of parameters.
    weaker: Vec<(&'c str, Definition<'c>)>,
    /// The router's vars in routers.yaml, or the arguments of a use.
    stronger: Vec<(&'c str, Definition<'c>)>,
}

impl<'c> Surroundings<'_, 'c> {
    /// The vars of `documents`, of which the later wins, between the weaker names and the stronger.
    fn namespace(&self, documents: &[&'c Document]) -> Namespace<'c> {
        let mut definitions = self.weaker.clone();
        for document in documents {
            for (name, tree) in &document.vars {
                definitions.push((name.as_str(), Definition::OfFile(tree, &document.folder)));
            }
        }
        definitions.extend(self.stronger.iter().cloned());
        Namespace::new(definitions, self.module.clone())
    }

    fn scope<'s>(&'s self, document: &'s Document, vars: &'s Namespace<'c>) -> Scope<'s, 'c> {
        Scope {
            context: self.context,
            vars,
            folder: &document.folder,
            item: None,
        }
    }
}

impl Resolver<'_> {
    /// Evaluates the files of the router, or the documents of one module.
    fn documents<'c>(&mut self, documents: &[&'c Document], surroundings: &Surroundings<'_, 'c>) {
        let documents = self.switched_on(documents, surroundings);
        let vars = surroundings.namespace(&documents);
        for document in documents {
            self.document(document, surroundings.scope(document, &vars));
        }
    }

    /// The documents whose `$if` holds. One that is switched off gives no vars, so a condition sees those of the
    /// documents that have no `$if`, those of the earlier ones that are on, and its own.
    fn switched_on<'c>(
        &mut self,
        documents: &[&'c Document],
        surroundings: &Surroundings<'_, 'c>,
    ) -> Vec<&'c Document> {
        let mut is_on: Vec<bool> = documents
            .iter()
            .map(|document| document.condition.is_none())
            .collect();
        let chosen = |is_on: &[bool]| -> Vec<&'c Document> {
            let on = documents.iter().zip(is_on).filter(|(_, is_on)| **is_on);
            on.map(|(document, _)| *document).collect()
        };
        let cost: usize = documents.iter().map(|one| 1 + one.vars.len()).sum();
        for (position, document) in documents.iter().enumerate() {
            let Some(condition) = &document.condition else {
                continue;
            };
            is_on[position] = true;
            let vars = surroundings.namespace(&chosen(&is_on));
            let scope = surroundings.scope(document, &vars);
            let outcome = scope
                .budget()
                .take_steps(cost)
                .and_then(|()| condition.holds(&scope));
            is_on[position] = matches!(outcome, Ok(true));
            self.report(outcome.map(drop), "", scope);
            if self.must_stop(scope) {
                break;
            }
        }
        chosen(&is_on)
    }

    /// One document of a state file, or of a module for one use of it.
    fn document<'c>(&mut self, document: &'c Document, scope: Scope<'_, 'c>) {
        self.own.add(&document.own);
        let above = document.uses.first().map_or(0, |one| one.blocks_above);
        self.blocks(document, 0..above, scope);

        let outer_prune = self.inherited_prune;
        self.inherited_prune = document.prune.or(outer_prune);
        for one in &document.uses {
            let outcome = self.use_module(one, scope);
            self.report(outcome, "", scope);
            if self.must_stop(scope) {
                break;
            }
        }
        self.inherited_prune = outer_prune;

        self.blocks(document, above..document.blocks.len(), scope);
        for form in &document.expect {
            match expect::resolve(form, scope) {
                Ok(expectations) => self.expect.extend(expectations),
                Err(problem) => self.report(Err(problem), "", scope),
            }
        }
        for form in &document.checks {
            match checks::resolve(form, scope) {
                Ok(checks) => self.checks.extend(checks),
                Err(problem) => self.report(Err(problem), "", scope),
            }
        }
    }

    fn blocks(&mut self, document: &Document, which: std::ops::Range<usize>, scope: Scope) {
        for block in &document.blocks[which] {
            if self.must_stop(scope) {
                break;
            }
            let outcome = self.block(block, scope);
            self.report(outcome, "", scope);
        }
    }

    fn use_module<'c>(&mut self, one: &'c Use, scope: Scope<'_, 'c>) -> Result<()> {
        let Some(module) = one.module.get() else {
            return Ok(());
        };
        let Some((place, list)) = &one.each else {
            return self.use_once(one, module, scope).map(drop);
        };
        let list = list.value(&scope)?;
        let list = as_list(&list, "each", place)?;
        let candidates = one
            .condition
            .as_ref()
            .and_then(|condition| condition.candidates(list, &scope));
        let known = self.problems.len();
        let mut is_unused = true;
        for position in candidates.unwrap_or_else(|| (0..list.items.len()).collect()) {
            let item = Some(&list.items[position]);
            let origin = scope.context.place_of(&list.items[position]);
            self.used_for.push(item_label(position, origin.as_ref()));
            let outcome = self.use_once(one, module, Scope { item, ..scope });
            is_unused &= matches!(outcome, Ok(false));
            self.report(outcome.map(drop), "", scope);
            self.used_for.pop();
            if self.must_stop(scope) || self.gives_up_on(list, position, known, &scope.place(place))
            {
                break;
            }
        }
        if is_unused {
            self.own_without_rows(one, module, scope);
        }
        Ok(())
    }

    /// Returns whether the `$if` of the use held.
    fn use_once<'c>(
        &mut self,
        one: &'c Use,
        module: &'c Module,
        scope: Scope<'_, 'c>,
    ) -> Result<bool> {
        scope
            .budget()
            .repeat_row(1, 1)
            .map_err(|error| error.at(&one.place))?;
        if !holds(one.condition.as_ref(), scope, true)? {
            return Ok(false);
        }
        scope
            .budget()
            .make_items(size_of(module))
            .map_err(|error| error.at(&one.place))?;
        let arguments = arguments(one, module, scope)?;
        let mut surroundings = inside(one, module, scope);
        for param in module.params() {
            if let Some((_, value)) = arguments.iter().find(|(name, _)| *name == param.name) {
                let argument = Definition::Argument(value.clone());
                surroundings.stronger.push((param.name.as_str(), argument));
            }
        }
        self.documents(&self.documents_of(module), &surroundings);
        Ok(true)
    }

    fn documents_of<'c>(&self, module: &'c Module) -> Vec<&'c Document> {
        let applies = |document: &&Document| document.applies_to(self.router);
        module.documents.iter().filter(applies).collect()
    }

    /// With an empty `each`, the lists that a module prunes are still its own, as those of an empty `$each` are.
    /// Otherwise the last VLAN to leave a list would stay on the router. A block that needs an argument to say what
    /// it owns, or whether it counts, owns nothing.
    fn own_without_rows<'c>(&mut self, one: &Use, module: &'c Module, scope: Scope<'_, 'c>) {
        let mut surroundings = inside(one, module, scope);
        surroundings.weaker.clear();
        let vars = surroundings.namespace(&[]);
        for document in self.documents_of(module) {
            for form in &document.blocks {
                let is_certain = document.condition.is_none() && form.condition.is_none();
                if is_certain
                    && self.prune_of(form) == Some(true)
                    && let Ok(menu) = self.open(form, surroundings.scope(document, &vars))
                {
                    self.menus[menu].note_empty_feed();
                }
            }
        }
    }
}

/// The surroundings of a module, before it is given its arguments.
fn inside<'a, 'c>(one: &Use, module: &'c Module, scope: Scope<'a, 'c>) -> Surroundings<'a, 'c> {
    let mut defaults = Vec::new();
    for document in &module.documents {
        for param in document.params.iter().flatten() {
            if let Some(tree) = &param.default {
                let default = Definition::OfFile(tree, &document.folder);
                defaults.push((param.name.as_str(), default));
            }
        }
    }
    Surroundings {
        context: scope.context,
        module: Some(module.source.used_at(&scope.place(&one.place))),
        weaker: defaults,
        stronger: Vec::new(),
    }
}

/// The values under `with`, evaluated where the use stands.
fn arguments(one: &Use, module: &Module, scope: Scope) -> Result<Vec<(Name, Value)>> {
    let mut values = Vec::new();
    match &one.arguments {
        Arguments::Named(named) => {
            for (name, _, tree) in named {
                values.push((name.clone(), tree.value(&scope)?));
            }
        }
        Arguments::Computed(place, tree) => {
            let value = tree.value(&scope)?;
            let Some(record) = value.downcast_object_ref::<Record>() else {
                let message = format!("`with` needs a mapping, not {}", expr::kind(&value));
                let remedy = "Name each parameter, as in `{name: \"${{ item }}\"}`.";
                return Err(Error::new(Code::InvalidExpression, message, remedy).at(place));
            };
            for (name, value) in record.fields() {
                values.push((name.clone(), value.clone()));
            }
            let given: Vec<_> = values
                .iter()
                .map(|(name, _)| (name.as_str(), place))
                .collect();
            module.check_arguments(&given, &one.place)?;
        }
    }
    Ok(values)
}

/// How many blocks, fields and names one use of `module` makes, for the budget.
fn size_of(module: &Module) -> usize {
    let mut size = module.params().count();
    for document in &module.documents {
        size += 1 + document.vars.len() + document.blocks.len();
        for row in document.blocks.iter().flat_map(|block| &block.rows) {
            size += row.fields.len();
        }
    }
    size
}
