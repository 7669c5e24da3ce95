//! A lab router of some release, and the three things that must hold for what a device takes or shows.
//!
//! ```ignore
//! for (shown, declared) in CASES {
//!     Router::new("7.16", shown).plans_empty(declared);
//! }
//! ```

use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::{Lab, Options};

use crate::common::{Ran, World, blank};

pub struct Router {
    pub world: World,
    pub lab: Arc<Lab>,
}

/// A blank router of this release that holds `seed`. Naming a menu there, even with `[]`, installs it.
pub fn release(version: &str, seed: &str) -> Options {
    Options {
        version: version.parse().unwrap(),
        seed: seed.into(),
        ..blank()
    }
}

impl Router {
    /// Over REST. See [`release`].
    pub fn new(version: &str, seed: &str) -> Self {
        Self::over(Transport::Rest, release(version, seed))
    }

    pub fn over(transport: Transport, options: Options) -> Self {
        let mut world = World::new();
        let lab = world.router("edge", transport, options);
        Self { world, lab }
    }

    /// Runs a command such as `plan` on `state`, and checks its exit code.
    #[track_caller]
    pub fn run(&self, command: &str, state: &str, code: i32) -> Ran {
        self.world.write("state.yaml", state);
        let ran = self.world.run(&format!("{command} state.yaml"));
        assert_eq!(ran.code, Some(code), "`{command}` of\n{state}\n{ran}");
        ran
    }

    /// Returns the plan.
    #[track_caller]
    pub fn plans_empty(&self, state: &str) -> Ran {
        self.run("plan --detailed-exitcode", state, 0)
    }

    /// `state` validates, the router takes it, and a second plan is empty. Returns the apply.
    #[track_caller]
    pub fn applies(&self, state: &str) -> Ran {
        self.run("validate", state, 0);
        let applied = self.run("apply --yes", state, 0);
        self.plans_empty(state);
        applied
    }

    /// What `import` writes validates and plans empty. Returns the import, with the state in its `stdout`.
    #[track_caller]
    pub fn import_holds(&self) -> Ran {
        let imported = self.world.run("import").expect(0);
        self.run("validate", &imported.stdout, 0);
        self.plans_empty(&imported.stdout);
        imported
    }

    /// One field of the last row of a menu, as the router shows it.
    pub fn shows(&self, menu: &str, field: &str) -> Option<String> {
        self.lab
            .rows(menu)
            .last()?
            .get(field)
            .map(ToString::to_string)
    }
}
