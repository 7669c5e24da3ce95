//! `import`: a router, or its export, as desired state.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::progress::Bar;
use super::{Context, Exit, Format, Output, planning};
use crate::base::text::{Name, Printable};
use crate::base::words::count;
use crate::catalog;
use crate::config::DotEnv;
use crate::desired::menu_path;
use crate::engine::selection::Selection;
use crate::engine::survey::Survey;
use crate::error::{Code, Error, Result, Warning, WarningCode};
use crate::files::private;
use crate::import::{self, Imported, Options, gaps};
use crate::model::Model;
use crate::render::FORMAT_VERSION;
use crate::render::diagnostics::Findings;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("files").multiple(true))]
pub(super) struct Args {
    /// The output of `/export`. Without it, the router itself is read
    #[arg(value_name = "EXPORT.rsc")]
    export: Option<PathBuf>,
    /// Only this menu, or the menus of an area such as /ip/firewall (repeatable)
    #[arg(long, short, value_name = "MENU")]
    menu: Vec<String>,
    /// Write to this file instead of stdout
    #[arg(long, short, value_name = "FILE", group = "files")]
    out: Option<PathBuf>,
    /// Write the values of the secrets to this `.env` file, which only you can read
    #[arg(long, value_name = "FILE", group = "files")]
    secrets_out: Option<PathBuf>,
    /// Replace the file of --out, and update that of --secrets-out, if they exist
    #[arg(long, requires = "files")]
    force: bool,
    /// The router to read, or the one that the export is of
    #[arg(long, short, value_name = "ID")]
    router: Option<String>,
}

/// The menus that `--menu` names. `is_known` adds those that the catalog lacks.
fn menus(typed: &[String], is_known: impl Fn(&str) -> bool) -> Result<Vec<Name>> {
    let mut menus = Vec::new();
    for path in typed.iter().map(|typed| menu_path(typed)) {
        let is_below = |menu: &Name| catalog::is_below(menu, &path);
        let is_menu = catalog::menu(&path).is_some() || is_known(&path);
        let named: Vec<_> = if is_menu {
            vec![path.clone()]
        } else {
            import::menus().into_iter().filter(is_below).collect()
        };
        if named.is_empty() {
            return Err(catalog::unknown_menu(&path, "mikromcp explain"));
        }
        menus.extend(named);
    }
    Ok(menus)
}

/// A name under `--menu` that the source has no menu for would quietly import less than was asked.
fn check_present(typed: &[String], model: &Model, unread: &[Name], source: &str) -> Result<()> {
    for path in typed.iter().map(|typed| menu_path(typed)) {
        let mut present = model.tables().map(|table| &table.menu().path).chain(unread);
        if !present.any(|menu| *menu == path || catalog::is_below(menu, &path)) {
            let remedy = "Leave that `--menu` out. The menu may need a package, other hardware or a newer release.";
            return Err(Error::new(
                Code::UnknownMenu,
                format!("{source} has no {path}"),
                remedy,
            ));
        }
    }
    Ok(())
}

async fn read(args: &Args, context: &mut Context) -> Result<Imported> {
    let selection = Selection::only(args.router.as_slice());
    if let Some(path) = &args.export {
        if let Some(id) = &args.router {
            context.offline_engine(&selection)?.routers.get(id)?;
        }
        let export = planning::read_export(path)?;
        let menus = menus(&args.menu, |path| export.model.table(path).is_some())?;
        check_present(&args.menu, &export.model, &[], "the export")?;
        let options = Options {
            menus,
            router: args.router.clone(),
            ..Options::for_export(&export)
        };
        let imported = import::write(&export.model, &options);
        return Ok(Imported {
            notes: [export.notes, imported.notes].concat(),
            ..imported
        });
    }
    read_router(args, &selection, context).await
}

async fn read_router(
    args: &Args,
    selection: &Selection,
    context: &mut Context,
) -> Result<Imported> {
    // Only the router can say whether it has a menu that the catalog lacks.
    let is_beyond_catalog =
        |path: &str| !catalog::paths().any(|known| known == path || catalog::is_below(known, path));
    let menus = menus(&args.menu, is_beyond_catalog)?;
    let engine = context.engine(selection)?;
    let id = engine
        .routers
        .resolve(args.router.as_deref(), &engine.environment)?
        .id
        .clone();
    let engine = context.connect(engine, std::slice::from_ref(&id)).await?;
    let _bar = Bar::reading(context, 1);
    let to_read = if menus.is_empty() {
        import::menus()
    } else {
        import::with_profiles(&menus)
    };
    let Survey {
        model,
        mut failures,
        described,
    } = engine.survey(&id, &to_read).await?;
    for path in &menus {
        if is_beyond_catalog(path) && model.knows(path) && model.table(path).is_none() {
            return Err(catalog::unknown_menu(path, "mikromcp explain"));
        }
    }
    let has_read_any = model
        .tables()
        .any(|table| menus.is_empty() || menus.contains(&table.menu().path));
    if !has_read_any && !failures.is_empty() {
        let (path, mut error) = failures.remove(0);
        error.message = format!("{} could not be read: {}", Printable(&path), error.message);
        return Err(error);
    }
    let failed: Vec<Name> = failures.iter().map(|(path, _)| path.clone()).collect();
    check_present(&args.menu, &model, &failed, "the router")?;
    let mut notes: Vec<Warning> = failures
        .iter()
        .map(|(path, cause)| gaps::unread_menu(path, cause))
        .collect();
    if menus.is_empty() {
        notes.extend(gaps::beyond_catalog(
            engine.menus_beyond_catalog(&id, &model).await,
        ));
    }
    if menus.is_empty() && args.secrets_out.is_some() {
        let read = engine.read(&id, &[catalog::CERTIFICATES.into()]).await;
        notes.extend(gaps::certificates_left_behind(read));
    }
    let options = Options {
        owns_all_but: menus.is_empty().then_some(failed),
        menus,
        router: Some(id),
        described,
        ..Options::default()
    };
    let mut imported = import::write(&model, &options);
    imported.notes.splice(..0, notes);
    Ok(imported)
}

/// Whether the file of `flag` may replace one that is there. It is an error if there is one, and it may not.
async fn may_replace(path: Option<&Path>, flag: &str, args: &Args, output: Output) -> Result<bool> {
    let Some(path) = path.filter(|path| !args.force && path.exists()) else {
        return Ok(args.force);
    };
    if output.is_attended()
        && output
            .confirm(&format!("Replace {}?", path.display()))
            .await
    {
        return Ok(true);
    }
    let remedy = format!("Give `{flag}` another name, or add `--force` to replace it.");
    Err(Error::new(
        Code::FileNotWritten,
        format!("{} exists", path.display()),
        remedy,
    ))
}

fn check_files_differ(args: &Args) -> Result<()> {
    let real = |path: &Option<PathBuf>| {
        let path = std::path::absolute(path.as_ref()?).ok()?;
        let folder = path.parent()?;
        Some(
            folder
                .canonicalize()
                .unwrap_or(folder.into())
                .join(path.file_name()?),
        )
    };
    let secrets = real(&args.secrets_out);
    if secrets.is_some() && (secrets == real(&args.out) || secrets == real(&args.export)) {
        let message = "`--secrets-out` names a file that this import also reads or writes";
        let remedy = "Give it a file of its own, outside your repository.";
        return Err(Error::new(Code::ValidationError, message, remedy));
    }
    Ok(())
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let output = context.output;
    check_files_differ(args)?;
    let replaces = may_replace(args.out.as_deref(), "--out", args, output).await?;
    let replaces_secrets =
        may_replace(args.secrets_out.as_deref(), "--secrets-out", args, output).await?;
    let Imported {
        yaml,
        mut notes,
        rows,
        secrets,
    } = read(args, context).await?;
    if let Some(path) = &args.secrets_out {
        let mut file = DotEnv::read(path)?;
        let (written, gaps) = import::env_file::fill(&mut file, &secrets);
        let stored = if replaces_secrets {
            private::rewrite(path, file.text())
        } else {
            private::write(path, file.text().as_bytes(), false)
        };
        stored.map_err(|cause| Error::unwritable(path, &cause))?;
        notes.extend(gaps);
        output.note(&format!(
            "wrote {} to {}, in the clear: keep it out of version control",
            count(written, "secret"),
            path.display()
        ));
    }
    if rows == 0 {
        notes.push(Warning::new(
            WarningCode::NotImported,
            "there was nothing to import",
            "The menus are empty, or as they came.",
        ));
    }
    if let Some(out) = &args.out {
        private::write(out, yaml.as_bytes(), replaces)
            .map_err(|cause| Error::unwritable(out, &cause))?;
    }
    match (output.format, &args.out) {
        (Format::Json, _) => {
            output.json(&json!({"formatVersion": FORMAT_VERSION, "rows": rows, "warnings": notes, "state": yaml}))?
        }
        (_, None) => output.data(&yaml)?,
        _ => {}
    }
    let mut findings = Findings::default();
    findings.add_warnings(None, &notes);
    Output {
        verbose: true,
        ..output
    }
    .findings(&findings);
    if let Some(out) = &args.out {
        output.note(&format!(
            "wrote {} to {}",
            count(rows, "row"),
            out.display()
        ));
    }
    Ok(Exit::Done)
}
