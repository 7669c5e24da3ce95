//! Signing, exporting and importing, with certificates of ours that nothing uses or trusts.

use tokio_util::sync::CancellationToken;

use super::bench::{Bench, NAME, Seen, catalog_menu, ensure, same};
use crate::apply::procedure::Runner;
use crate::catalog::CERTIFICATES;
use crate::model::Fields;
use crate::router::Write;

fn template(name: &str, usage: &str) -> Fields {
    Fields::from([
        ("name", name),
        ("common-name", name),
        ("organization", NAME),
        // An RSA key takes minutes on a small router.
        ("key-size", "prime256v1"),
        ("key-usage", usage),
        ("days-valid", "1"),
        ("trusted", "no"),
    ])
}

/// A renewal of a signed certificate removes the one before. Some releases may only let that be revoked.
pub async fn signing(bench: &Bench) -> Seen {
    let (menu, never) = (catalog_menu(CERTIFICATES)?, CancellationToken::new());
    let runner = Runner::new(&bench.client, &never);
    runner
        .sign(menu, &template(NAME, "key-cert-sign,crl-sign"), None)
        .await?;
    bench.pass(std::time::Duration::from_secs(1)).await;
    let server = template(&format!("{NAME}-server"), "tls-server");
    let issued = runner.sign(menu, &server, Some(&NAME.into())).await?;
    same("its `ca`", issued.fields.str("ca"), NAME)?;
    same("it has its key", issued.fields.is_true("private-key"), true)?;
    bench
        .client
        .write(Write::remove(CERTIFICATES, &[issued.id]))
        .await?;
    let left = issued.fields.str("expires-after");
    let is_readable = crate::catalog::scalar::duration(left).is_some();
    ensure(is_readable, format!("`expires-after` reads `{left}`"))
}

/// What a renewal and its rollback do. It takes the policies `ftp` and `sensitive`.
pub async fn round_trip(bench: &Bench) -> Seen {
    let (menu, never) = (catalog_menu(CERTIFICATES)?, CancellationToken::new());
    let mut runner = Runner::new(&bench.client, &never);
    let signed = runner
        .sign(menu, &template(NAME, "tls-server"), None)
        .await?;
    let exported = runner.export(signed.id, &signed.fields).await?;
    bench
        .client
        .write(Write::remove(CERTIFICATES, &[signed.id]))
        .await?;
    let fields = Fields::from([("name", NAME), ("trusted", "no")]);
    let imported = runner.import(menu, &fields, &exported).await?;
    bench
        .client
        .write(Write::remove(CERTIFICATES, &[imported.id]))
        .await?;
    same("files left", runner.warnings.len(), 0)
}
