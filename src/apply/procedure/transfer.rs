//! The files through which a certificate and its key go to a router, or come from it.
//!
//! They are removed whatever happens. In case we die or are cut off, a job that removes them is started on the router
//! before they exist. And in case a reboot ends that job too, each transfer removes the files of all earlier ones.

use std::time::Duration;

use super::{Awaited, Runner, SHORT_WAIT};
use crate::apply::lease::rows::JOBS;
use crate::base::cipher::random;
use crate::base::text::Text;
use crate::error::{Error, Result, Warning, WarningCode};
use crate::model::{Fields, Id};
use crate::router::{Query, Write};
use crate::rsc::{Command, Expression, Script, Statement};

const FILES: &str = "/file";
const PREFIX: &str = "mikromcp-transfer-";

/// How long the job sleeps.
const LIFETIME: Duration = Duration::from_secs(120);

pub(super) struct Transfer {
    /// The name of its files, without their endings.
    pub stem: String,
    job: Option<Id>,
}

pub(super) fn random_word() -> Result<String> {
    let bytes =
        random::<16>().map_err(|cause| Error::internal(format!("no randomness: {cause}")))?;
    Ok(hex::encode(bytes))
}

impl Transfer {
    pub fn certificate_file(&self) -> String {
        format!("{}.crt", self.stem)
    }

    pub fn key_file(&self) -> String {
        format!("{}.key", self.stem)
    }

    fn cleaning_job(&self) -> Script {
        let mut lines = vec![Statement::Delay(Expression::word(format!(
            "{}s",
            LIFETIME.as_secs()
        )))];
        for name in [self.key_file(), self.certificate_file()] {
            let file = Command::find_by(FILES, &[("name", &name)]);
            let remove = Command::new(FILES, "remove").on(file);
            lines.push(Statement::attempt(vec![remove.into()], Vec::new()));
        }
        Script(lines)
    }
}

impl Runner<'_> {
    /// Whatever follows, [`Runner::end_transfer`] must be called.
    pub(super) async fn begin_transfer(&self) -> Result<Transfer> {
        let mut transfer = Transfer {
            stem: format!("{PREFIX}{}", &random_word()?[..8]),
            job: None,
        };
        let job = Write::background(transfer.cleaning_job().to_string().into());
        transfer.job = self.client.write(job).await?.id;
        Ok(transfer)
    }

    pub(super) async fn upload(&self, name: &str, contents: Text) -> Result<()> {
        let fields = Fields::from([("name", Text::from(name)), ("contents", contents)]);
        let listed = Awaited {
            menu: FILES,
            key: ("name", name.into()),
            fields: &["name", "size"],
            is_ready: |file| file.str("size") != "0",
            otherwise: "the uploaded file did not appear",
        };
        self.send(Write::add(FILES, fields, None), &listed, SHORT_WAIT)
            .await?;
        Ok(())
    }

    /// A PEM file that a command has just written.
    pub(super) async fn download(&self, name: &str) -> Result<Text> {
        let written = Awaited {
            menu: FILES,
            key: ("name", name.into()),
            fields: &["name", "contents"],
            is_ready: |file| file.str("contents").contains("-----END "),
            otherwise: "the router did not export it",
        };
        let file = self
            .wait(&written, SHORT_WAIT.min(self.client.timeout()))
            .await?;
        Ok(file.fields.get("contents").cloned().unwrap_or_default())
    }

    pub(super) async fn end_transfer(&mut self, transfer: Transfer) {
        // A removal can fail because the import has just deleted the file itself, so there is a second look.
        let mut outcome = self.remove_transfer_files().await;
        if outcome.is_err() {
            outcome = self.remove_transfer_files().await;
        }
        match (outcome, transfer.job) {
            // Without its files the job does nothing, so a failure to end it is harmless.
            (Ok(()), Some(job)) => drop(self.client.write(Write::remove(JOBS, &[job])).await),
            (Ok(()), None) => {}
            (Err(error), _) => self.warnings.push(Warning::new(
                WarningCode::FileLeft,
                format!("the files `{}.*` may still be on the router: {error}", transfer.stem),
                format!(
                    "A job there removes them within {} seconds. If it restarts before that, remove them by hand: one may hold a private key.",
                    LIFETIME.as_secs()
                ),
            )),
        }
    }

    async fn remove_transfer_files(&self) -> Result<()> {
        let client = self.client.past_breaker();
        let names = Query {
            fields: vec!["name".into()],
            ..Query::all(FILES)
        };
        let files = client.read(&names).await?.into_iter().flatten();
        let ours = files.filter(|file| file.fields.str("name").starts_with(PREFIX));
        let ids: Vec<Id> = ours.map(|file| file.id).collect();
        if !ids.is_empty() {
            client.write(Write::remove(FILES, &ids)).await?;
        }
        Ok(())
    }
}
