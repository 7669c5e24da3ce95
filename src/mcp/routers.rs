//! Which routers a call is about: one by `routerId`, or a fleet by `routerIds` and `tags`.

use std::sync::Arc;

use super::call::Call;
use crate::base::text::Printable;
use crate::config::RouterConfig;
use crate::engine::fleet::Fleet;
use crate::error::{Code, Error, Result, suggest};

/// In `routerIds`, every router that the caller may use.
const EVERY_ROUTER: &str = "*";

impl Call {
    /// Whether the call asks for a fleet, which is answered router by router even if it has only one.
    pub fn names_fleet(&self) -> bool {
        !self.texts("routerIds").is_empty() || !self.texts("tags").is_empty()
    }

    /// `routerId`, or else the default router.
    pub fn named_or_default_router(&self) -> Result<String> {
        let engine = &self.server.engine;
        let id = engine
            .routers
            .resolve_id(self.text("routerId"), &engine.environment)?;
        Ok(id.to_owned())
    }

    /// The RouterOS routers that the caller may use, in the order of routers.yaml.
    pub fn usable_routers(&self) -> Vec<&RouterConfig> {
        let all = self.server.engine.routers.iter();
        all.filter(|router| {
            self.identity.allows_router(&router.id) && router.check_platform().is_ok()
        })
        .collect()
    }

    /// The routers of `routerId`, `routerIds` and `tags` together, or else the default one. All are admitted.
    ///
    /// A router that is named and not allowed is refused. A tag only ever picks allowed ones, so that it gives away
    /// nothing of the others.
    pub fn chosen_routers(&self) -> Result<Vec<String>> {
        let engine = &self.server.engine;
        if !self.names_fleet() {
            let id = self.named_or_default_router()?;
            self.access_request().admit(engine, &id, &[])?;
            return Ok(vec![id]);
        }
        let mut named = self.texts("routerIds");
        named.extend(self.given("routerId"));
        let wants_all = named.contains(&EVERY_ROUTER);
        named.retain(|id| *id != EVERY_ROUTER);
        for id in &named {
            self.access_request().admit(engine, id, &[])?;
        }
        let usable = self.usable_routers();
        let tags = self.texts("tags");
        for tag in &tags {
            check_tag(tag, &usable)?;
        }
        let mut chosen = Vec::new();
        for router in usable {
            let has_tag = router.tags.iter().any(|tag| tags.contains(&tag.as_str()));
            if wants_all || has_tag || named.contains(&router.id.as_str()) {
                self.access_request().admit(engine, &router.id, &[])?;
                chosen.push(router.id.clone());
            }
        }
        if chosen.is_empty() {
            let message = "there is no router that you may use";
            let remedy = "Check routers.yaml, and the identity's `allowedRouters`.";
            return Err(Error::new(Code::MissingRouterId, message, remedy));
        }
        Ok(chosen)
    }

    /// The server's engine, set to work on this many routers at once.
    pub fn fleet(&self, routers: usize) -> Fleet {
        Fleet::sharing(Arc::clone(&self.server.engine), routers)
    }
}

/// A mistyped tag must not quietly choose fewer routers.
fn check_tag(tag: &str, routers: &[&RouterConfig]) -> Result<()> {
    let known: Vec<&str> = routers
        .iter()
        .flat_map(|router| &router.tags)
        .map(String::as_str)
        .collect();
    if known.contains(&tag) {
        return Ok(());
    }
    let message = format!(
        "no router that you may use has the tag `{}`",
        Printable(tag)
    );
    let remedy = suggest(tag, known, "`list_routers` shows the tags.");
    Err(Error::new(Code::UnknownRouter, message, remedy))
}
