//! Importing, signing and exporting a certificate.
//!
//! | Command | What is relied on | Known from |
//! |---|---|---|
//! | `import file-name= name= passphrase=` | It takes a file of `/file`. A key joins the certificate that it belongs to. | MikroTik's manual |
//! | `sign number= ca=` | It can take minutes. The template goes, and the certificate has its name. | MikroTik's manual |
//! | `export-certificate numbers= file-name= export-passphrase=` | It writes `NAME.crt`, and `NAME.key` encrypted. | MikroTik's manual |
//!
//! Nothing relies on the name that an import gives, on the id that a signed certificate has, or on the counts in a reply.

use super::transfer::{Transfer, random_word};
use super::{Awaited, LONG_WAIT, Runner, SHORT_WAIT};
use crate::base::text::Text;
use crate::base::x509::Certificate;
use crate::catalog::{CERTIFICATES, Menu, SETTABLE_WHEN_SIGNED};
use crate::error::{Code, Error, Result};
use crate::model::{Fields, Id, Row};
use crate::plan::Upload;
use crate::router::Write;

fn by_fingerprint(upload: &Upload) -> Awaited<'static> {
    Awaited {
        menu: CERTIFICATES,
        key: (
            "fingerprint",
            upload.certificate.fingerprint.as_str().into(),
        ),
        fields: &[],
        is_ready: |_| true,
        otherwise: "the router took the file, but imported no certificate",
    }
}

fn import_command(file: &str, name: Option<&Text>, passphrase: &Text) -> Write {
    let mut arguments = Fields::from([("file-name", file)]);
    if let Some(name) = name {
        arguments.set("name", name.clone());
    }
    arguments.set("passphrase", passphrase.clone());
    Write::command(CERTIFICATES, "import", arguments)
}

impl Runner<'_> {
    /// Makes the row that has `fields`.
    pub(crate) async fn import(
        &mut self,
        menu: &Menu,
        fields: &Fields,
        upload: &Upload,
    ) -> Result<Row> {
        let transfer = self.begin_transfer().await?;
        let outcome = self.import_through(&transfer, menu, fields, upload).await;
        self.end_transfer(transfer).await;
        outcome
    }

    async fn import_through(
        &self,
        transfer: &Transfer,
        menu: &Menu,
        fields: &Fields,
        upload: &Upload,
    ) -> Result<Row> {
        // Older releases take only 4 kB in a file's `contents`, so the certificate and its key go apart.
        let file = transfer.certificate_file();
        self.upload(&file, upload.certificate.pem().into()).await?;
        let import = import_command(&file, fields.get("name"), &Text::default());
        let row = self
            .send(import, &by_fingerprint(upload), SHORT_WAIT)
            .await?;
        // First the name, by which an undo finds the row if the key then fails.
        self.adjust(menu, &row, fields).await?;
        self.import_key_through(transfer, upload).await?;
        Ok(row)
    }

    pub(crate) async fn import_key(&mut self, upload: &Upload) -> Result<()> {
        let transfer = self.begin_transfer().await?;
        let outcome = self.import_key_through(&transfer, upload).await;
        self.end_transfer(transfer).await;
        outcome
    }

    async fn import_key_through(&self, transfer: &Transfer, upload: &Upload) -> Result<()> {
        let Some(key) = &upload.key else {
            return Ok(());
        };
        let file = transfer.key_file();
        self.upload(&file, key.clone()).await?;
        let with_key = Awaited {
            is_ready: |certificate| certificate.is_true("private-key"),
            otherwise: "the router took the file, but imported no key",
            ..by_fingerprint(upload)
        };
        let import = import_command(&file, None, &upload.passphrase);
        self.send(import, &with_key, SHORT_WAIT).await?;
        Ok(())
    }

    /// Gives a certificate those of `fields` that importing or signing has set otherwise, as both do with `trusted`.
    async fn adjust(&self, menu: &Menu, row: &Row, fields: &Fields) -> Result<()> {
        let mut due = fields.clone();
        due.retain(|name, text| {
            SETTABLE_WHEN_SIGNED.contains(&name)
                && row.fields.canonical(menu, name) != menu.canonical(name, text)
        });
        if !due.is_empty() {
            self.client
                .write(Write::set(CERTIFICATES, &[row.id], due, &[]))
                .await?;
        }
        Ok(())
    }

    pub(crate) async fn sign(
        &self,
        menu: &Menu,
        fields: &Fields,
        authority: Option<&Text>,
    ) -> Result<Row> {
        let listed = Awaited {
            menu: CERTIFICATES,
            key: ("name", fields.get("name").cloned().unwrap_or_default()),
            fields: &[],
            is_ready: |_| true,
            otherwise: "its template did not appear",
        };
        let add = Write::add(CERTIFICATES, fields.clone(), None);
        let template = self.send(add, &listed, SHORT_WAIT).await?;
        let mut arguments = Fields::from([("number", template.id)]);
        if let Some(authority) = authority {
            arguments.set("ca", authority.clone());
        }
        let signed = Awaited {
            is_ready: |certificate| certificate.has("fingerprint"),
            otherwise: "the router did not sign it",
            ..listed
        };
        let sign = Write::command(CERTIFICATES, "sign", arguments);
        let row = self.send(sign, &signed, LONG_WAIT).await?;
        self.adjust(menu, &row, fields).await?;
        Ok(row)
    }

    /// The certificate of `row`, and its key under a passphrase that is made for this.
    pub(crate) async fn export(&mut self, id: Id, row: &Fields) -> Result<Upload> {
        let transfer = self.begin_transfer().await?;
        let outcome = self.export_through(&transfer, id, row).await;
        self.end_transfer(transfer).await;
        outcome
    }

    async fn export_through(&self, transfer: &Transfer, id: Id, row: &Fields) -> Result<Upload> {
        let mut arguments = Fields::from([("file-name", transfer.stem.as_str()), ("type", "pem")]);
        arguments.set("numbers", id);
        let has_key = row.is_true("private-key");
        let mut passphrase = Text::default();
        if has_key {
            passphrase = Text::from(random_word()?).as_secret();
            arguments.set("export-passphrase", passphrase.clone());
        }
        let export = Write::command(CERTIFICATES, "export-certificate", arguments);
        if let Err(error) = self.client.write(export).await
            && !error.is_outcome_unknown()
        {
            return Err(error);
        }
        let pem = self.download(&transfer.certificate_file()).await?;
        let mut exported = Certificate::all_in(&pem.lossy()).into_iter().flatten();
        let Some(certificate) = exported.find(|found| found.fingerprint == row.str("fingerprint"))
        else {
            let message = "the router exported another certificate";
            return Err(Error::new(Code::VerifyFailed, message, "Apply again."));
        };
        let mut key = None;
        if has_key {
            key = Some(self.download(&transfer.key_file()).await?.as_secret());
        }
        Ok(Upload {
            certificate,
            key,
            passphrase,
        })
    }
}
