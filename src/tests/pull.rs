//! The promises of a pull, checked with random hand edits to the routers of the fleet example and of imported exports.
//!
//! Afterwards the router plans empty, no other router's state has changed, every comment is still there, and no part
//! of the edit could have been left out. `SEEDS=50` tries more, and `EXPORTS=folder` tries each export in a folder.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use tempfile::TempDir;

use super::every_menu::pool;
use super::rig::lines;
use super::styles::restyled;
use crate::apply::{self, Planned, Status};
use crate::base::text::Name;
use crate::catalog::{self, Kind, Menu, Trait};
use crate::config::{Environment, Routers, Transport};
use crate::desired::{self, Files};
use crate::engine::{self, Engine};
use crate::error::Warning;
use crate::lab::{self, Lab, Lockout, Preset};
use crate::model::Fields;
use crate::pull::{self, Revision};
use crate::{export, import, plan};

/// Menus that a hand edit may add to, although the files do not mention them.
const UNMENTIONED: [&str; 5] = [
    "/ip/socks",
    "/ip/dns",
    "/system/note",
    "/ip/firewall/raw",
    "/ip/dns/static",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse().unwrap());
    number("FIRST_SEED").unwrap_or(0)..number("SEEDS").unwrap_or(usual)
}

/// One lab, as the router `id` of an inventory.
struct Trial {
    lab: Lab,
    id: String,
    engine: Engine,
    folder: TempDir,
}

impl Trial {
    async fn new(options: lab::Options, id: &str, inventory: &Routers) -> Self {
        let options = lab::Options {
            lockout: Lockout::Never,
            ..options
        };
        let (lab, folder) = (Lab::start(options).await.unwrap(), TempDir::new().unwrap());
        let environment = Environment::default()
            .with("HOME", folder.path().to_str().unwrap())
            .with("USERPROFILE", folder.path().to_str().unwrap())
            .with("LAB_USER", lab.login().user)
            .with("LAB_PASS", lab.login().password);
        let routers = inventory.iter().map(|listed| crate::config::RouterConfig {
            tags: listed.tags.clone(),
            vars: listed.vars.clone(),
            ..lab.config(&listed.id, Transport::Api)
        });
        Self {
            engine: Engine::new(environment, routers.collect()),
            id: id.into(),
            lab,
            folder,
        }
    }

    fn state(&self) -> PathBuf {
        self.folder.path().join("state")
    }

    fn write(&self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.state().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn files(&self) -> Files {
        Files::load(&[self.state()], &[], &[]).unwrap()
    }

    fn states_of_the_others(&self, files: &Files) -> Vec<String> {
        let others = self.engine.routers.iter().filter(|it| it.id != self.id);
        others
            .map(|other| desired::show(&self.engine.resolve(files, Some(other)).desired))
            .collect()
    }

    /// Returns the commands that the router took.
    fn edit_by_hand(&self, files: &Files, rng: &mut Rng) -> String {
        let router = self.engine.routers.get(&self.id).ok();
        let declared = self.engine.resolve(files, router).desired.menus;
        let mut paths: Vec<&str> = declared.keys().map(|path| path.as_str()).collect();
        // Rules are where most can go wrong. Our own login must stay.
        paths.extend(["/ip/firewall/filter"; 10].into_iter().chain(UNMENTIONED));
        paths.retain(|path| !path.starts_with("/user") && *path != "/ip/service");
        let mut edits = String::new();
        for _ in 0..rng.usize(1..8) {
            let menu = catalog::menu(rng.choice(&paths).unwrap()).unwrap();
            if let Some(edit) = hand_edit(menu, &self.lab.rows(&menu.path), rng)
                && self.lab.edit(&edit).is_ok()
            {
                edits += &format!("{edit}\n");
            }
        }
        edits
    }

    /// Makes a few hand edits, pulls them, and checks the promises. Returns whether all could be pulled.
    async fn round(&self, rng: &mut Rng, context: &str) -> bool {
        let before = self.files();
        let edits = self.edit_by_hand(&before, rng);
        let context = format!("{context}\n{edits}");
        let planned = self
            .engine
            .preview_state(&self.id, &before, &plan::Options::for_drift())
            .await
            .unwrap();
        let both = self.engine.pull(&planned, &before, async |pull| {
            let changes = pull.changes();
            let declined: Vec<_> = changes.iter().filter(|_| rng.bool()).collect();
            let menus: Vec<Name> = declined.iter().map(|it| it.menu.clone()).collect();
            Ok((pull.without(&[])?, pull.without(&declined)?, menus))
        });
        let (whole, part, declined_menus) = both
            .await
            .unwrap_or_else(|error| panic!("{context}{error}"));
        let revisions = pull::revisions(&before, &whole.files);
        let diffs = revisions.iter().map(crate::render::pull::FileDiff::new);
        let context = context + &diffs.map(|file| file.diff).collect::<String>();

        let others = self.states_of_the_others(&before);
        assert!(
            others == self.states_of_the_others(&part.files),
            "{context}"
        );
        engine::pull::save(&revisions).unwrap();
        let after = self.files();
        assert!(others == self.states_of_the_others(&after), "{context}");
        for revision in &revisions {
            assert_keeps_its_form(revision, &context);
        }
        assert_excused(&whole.left, &context);
        if !whole.left.is_empty() {
            return false;
        }
        // What was declined is still there to pull, and nothing that was taken is.
        let rest = self
            .engine
            .pull(&planned, &part.files, async |pull| Ok(pull.changes()));
        let rest = rest.await.unwrap();
        for change in &rest {
            assert!(
                declined_menus.contains(&change.menu),
                "{context}left: {}",
                change.sentence()
            );
        }
        // A hand edit may well break an expectation.
        let planning = plan::Options {
            no_expect: true,
            no_traffic: true,
            ..plan::Options::default()
        };
        let report = self
            .engine
            .preview_state(&self.id, &after, &planning)
            .await
            .unwrap()
            .report();
        assert!(
            report.status == Status::NoChange,
            "{context}{}",
            lines(&report)
        );
        for revision in &revisions {
            self.assert_all_is_needed(revision, &after, &planned, &context)
                .await;
        }
        true
    }

    /// Takes back each stretch of changed lines by itself. The files must then be wrong.
    async fn assert_all_is_needed(
        &self,
        revision: &Revision<'_>,
        after: &Files,
        planned: &Planned,
        context: &str,
    ) {
        let Some(old) = &revision.old else { return };
        let [old, new] = [*old, revision.new]
            .map(|it| it.source.text().split_inclusive('\n').collect::<Vec<_>>());
        for (tag, olds, news) in capture_diff_slices(Algorithm::Myers, &old, &new)
            .iter()
            .map(|it| it.as_tag_tuple())
        {
            let is_filler = |line: &&str| line.trim().is_empty() || line.trim().starts_with('#');
            let (olds, others) = (&old[olds], &new[news.clone()]);
            if tag == DiffTag::Equal || olds.iter().chain(others).all(is_filler) {
                continue;
            }
            let text = [&new[..news.start], olds, &new[news.end..]]
                .concat()
                .concat();
            let files = after.with_text(&revision.new.path, text);
            let changes = self
                .engine
                .pull(planned, &files, async |pull| Ok(pull.changes().len()));
            assert!(
                !matches!(changes.await, Ok(0)),
                "{context}needless: {olds:?} to {others:?}"
            );
        }
    }
}

fn assert_excused(left: &[Warning], context: &str) {
    // A row that names a removed interface cannot be declared.
    for warning in left {
        let is_excused = ["was removed", "told from", "tells it from", "from a secret"]
            .iter()
            .any(|words| warning.message.contains(words));
        assert!(is_excused, "{context}{}", warning.message);
        println!("{}", warning.message);
    }
}

fn assert_keeps_its_form(revision: &Revision, context: &str) {
    let (Some(old), new) = (&revision.old, revision.new.source.text()) else {
        return;
    };
    for line in old.source.text().split_inclusive('\n') {
        if let Some(start) = line.find("# ") {
            let is_in_a_script = !line[start..].starts_with("# note") && line.starts_with("    ");
            let is_in_a_value =
                line[..start].contains(['"', '\'']) && !line[start..].starts_with("# note");
            assert!(
                is_in_a_script || is_in_a_value || new.contains(&line[start..]),
                "{context}lost: {line}"
            );
        }
    }
    if old.source.text().contains("\r\n") {
        assert!(!new.replace("\r\n", "").contains('\n'), "{context}");
    }
    if revision.new.path.ends_with("base.json") {
        assert!(
            serde_json::from_str::<serde_json::Value>(new).is_ok(),
            "{context}"
        );
    }
}

/// A console command that adds, changes, removes or moves a row, or changes a setting. The router may refuse it.
fn hand_edit(menu: &Menu, rows: &[Fields], rng: &mut Rng) -> Option<String> {
    let path = &menu.path;
    let rows: Vec<&Fields> = rows.iter().filter(|row| !row.is_routers_own()).collect();
    let row = rng.choice(&rows).copied().cloned().unwrap_or_default();
    let mut fields: Vec<_> = menu.fields.values().collect();
    fields.retain(|field| field.reads_back() && field.becomes.is_none() && !pool(field).is_empty());
    // People mostly change what is set already.
    if rng.u8(..4) > 0 && row.settings(menu).count() > 0 {
        fields.retain(|field| {
            row.settings(menu).any(|(name, _)| *name == field.name)
                || ["comment", "disabled"].contains(&&*field.name)
        });
    }
    let field = rng.choice(fields)?;
    let assignment = format!("{}={}", field.name, rng.choice(pool(field))?);
    let id = row.str(".id");
    Some(match (rng.u8(..8), menu.kind) {
        (_, Kind::Settings) => format!("{path}/set {assignment}"),
        (0, Kind::List | Kind::Ordered) => format!("{path}/remove {id}"),
        (1 | 2, Kind::Ordered) => format!(
            "{path}/move {id} destination={}",
            rng.choice(&rows)?.str(".id")
        ),
        (1 | 3 | 4, Kind::List | Kind::Ordered) => {
            let mut command = format!("{path}/add {assignment}");
            for (name, text) in row.settings(menu) {
                let is_copied = *name != field.name && (name != "comment" || rng.bool());
                if name == "name" && is_copied {
                    command += &format!(" name=copy{}", rng.u16(..));
                } else if is_copied
                    && !menu.is_script(name)
                    && !menu.field_is(name, Trait::Generated)
                {
                    command += &format!(" {name}=\"{}\"", text.lossy());
                }
            }
            if rows.is_empty() && menu.group.is_some() {
                command += " chain=output";
            } else if menu.kind == Kind::Ordered && rng.bool() {
                command += &format!(" place-before={}", rng.choice(&rows)?.str(".id"));
            }
            command
        }
        (5, _) if row.has("comment") => format!("{path}/set {id} comment=\"\""),
        _ => format!("{path}/set {id} {assignment}"),
    })
}

#[tokio::test]
async fn hand_edits_to_the_fleet_example() {
    let example = root().join("examples/desired-state/fleet");
    let inventory =
        Routers::load(Some(&example.join("routers.yaml")), &Environment::default()).unwrap();
    let mut whole = 0;
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let id = &inventory
            .iter()
            .nth(seed as usize % inventory.len())
            .unwrap()
            .id;
        let options = lab::Options {
            preset: Preset::Factory,
            ..lab::Options::default()
        };
        let trial = Trial::new(options, id, &inventory).await;
        for entry in walkdir::WalkDir::new(example.join("state"))
            .into_iter()
            .flatten()
        {
            if let Ok(text) = std::fs::read(entry.path()) {
                trial.write(
                    entry.path().strip_prefix(example.join("state")).unwrap(),
                    text,
                );
            }
        }
        let planning = plan::Options::default();
        let planned = trial
            .engine
            .plan_state(id, &trial.files(), &planning)
            .await
            .unwrap();
        let report = trial
            .engine
            .apply(&planned, &apply::Options::default())
            .await;
        assert!(report.is_success(), "{}", lines(&report));
        // Later rounds edit what earlier ones have written.
        for round in 0..3 {
            if !trial
                .round(rng, &format!("seed {seed}, round {round}"))
                .await
            {
                break;
            }
            whole += 1;
        }
    }
    println!("{whole} rounds were pulled whole");
    assert!(whole > seeds(4).count());
}

/// A lab that has what the export says, as far as a lab can.
fn seed_from(export: &export::Export, lab: &Lab) {
    lab.edit("/ip/dhcp-client/remove [find]").unwrap();
    for table in export
        .model
        .tables()
        .filter(|it| !it.menu().path.starts_with("/user"))
    {
        let menu = table.menu();
        for row in table
            .rows()
            .filter(|row| row.fields.settings(menu).count() > 0)
        {
            let fields = row
                .fields
                .iter()
                .map(|(name, text)| (name.to_string(), text.lossy()));
            let mut rows: serde_json::Value = fields.collect();
            if menu.kind != Kind::Settings {
                rows = vec![rows].into();
            }
            let _ = lab.seed(&serde_json::json!({menu.path.as_str(): rows}).to_string());
        }
    }
}

#[tokio::test]
async fn hand_edits_to_imported_exports_in_every_style() {
    let exports: Vec<PathBuf> = match std::env::var_os("EXPORTS") {
        Some(folder) => {
            let paths = std::fs::read_dir(folder)
                .unwrap()
                .map(|it| it.unwrap().path());
            paths
                .filter(|path| path.extension().is_some_and(|it| it == "rsc"))
                .collect()
        }
        None => vec![root().join("tests/fixtures/home.rsc")],
    };
    let listed = |id: &str| crate::config::RouterConfig {
        id: id.into(),
        ..Default::default()
    };
    let inventory: Routers = [listed("edge"), listed("other")].into_iter().collect();
    let mut whole = 0;
    for (export, seed) in exports
        .iter()
        .flat_map(|it| seeds(4).map(move |seed| (it, seed)))
    {
        let rng = &mut Rng::with_seed(seed + export.file_name().unwrap().len() as u64 * 1000);
        let read = export::read("export", &std::fs::read(export).unwrap()).unwrap();
        let options = lab::Options {
            version: read.model.version,
            has_every_menu: true,
            ..lab::Options::default()
        };
        let trial = Trial::new(options, "edge", &inventory).await;
        seed_from(&read, &trial.lab);
        let model = trial.engine.read("edge", &import::menus()).await.unwrap();
        // Without `routers`, the import is shared with the other router.
        let options = import::Options {
            router: (seed % 3 != 2).then(|| "edge".into()),
            owns_all_but: Some(Vec::new()),
            ..import::Options::default()
        };
        let (name, text) = restyled(&import::write(&model, &options).yaml, rng);
        trial.write(name, text);
        for round in 0..2 {
            let context = format!("{} seed {seed}, round {round}", export.display());
            if !trial.round(rng, &context).await {
                break;
            }
            whole += 1;
        }
    }
    println!("{whole} rounds were pulled whole");
    assert!(whole > seeds(4).count() * exports.len());
}
