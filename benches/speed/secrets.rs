//! Secrets from one source, and certificates, at two sizes.

use mikromcp::lab::Options;
use serde_json::{Value, json};

use crate::Result;
use crate::rig::{Home, Rig, Seconds, table, typical};

/// The source is `cat`, so that the time is ours and not that of the decryption.
fn from_one_source(size: usize) -> Result<Seconds> {
    let mut home = Home::new()?;
    home.set("PATH", std::env::var_os("PATH").unwrap_or_default());
    let passwords: Value = (0..size)
        .map(|number| (format!("user{number}"), format!("word{number}")))
        .collect();
    home.write("secrets.json", passwords.to_string())?;
    let config = json!({
        "secrets": {"all": {"command": ["cat", "secrets.json"], "format": "json"}},
        "routers": {"edge": {"host": "127.0.0.1", "credentials": {"source": "env"}}},
    });
    home.write("routers.yaml", config.to_string())?;
    home.write(
        "blank.rsc",
        "# 2026-01-01 00:00:00 by RouterOS 7.20\n/system identity\nset name=edge\n",
    )?;
    let row = json!({"$each": format!("range({size})"), "name": "user${{ item }}", "password": {"secret": "all:user${{ item }}"}});
    home.state("state.yaml", &json!({"/ppp/secret": [row]}))?;
    typical(|| {
        home.time(
            "plan state.yaml --config routers.yaml --against blank.rsc",
            0,
        )
    })
}

/// The first import, the plan that finds nothing to do, and the renewal of all.
fn certificates(size: usize) -> Result<[Seconds; 3]> {
    let rig = Rig::lab(Options::default())?;
    let issue = || -> Result<()> {
        for number in 0..size {
            let made = rcgen::generate_simple_self_signed([format!("host{number}")])?;
            rig.home.write(&format!("{number}.pem"), made.cert.pem())?;
            rig.home
                .write(&format!("{number}.key"), made.signing_key.serialize_pem())?;
        }
        Ok(())
    };
    let import = json!({"file": "${{ item }}.pem", "key": {"file": "${{ item }}.key"}});
    let row =
        json!({"$each": format!("range({size})"), "name": "host${{ item }}", "$import": import});
    rig.home
        .state("state.yaml", &json!({"/certificate": [row]}))?;
    issue()?;
    let imported = rig.home.time("apply state.yaml -r api --yes", 0)?;
    let unchanged = typical(|| rig.home.time("drift state.yaml -r api", 0))?;
    issue()?;
    Ok([
        imported,
        unchanged,
        rig.home.time("apply state.yaml -r api --yes", 0)?,
    ])
}

pub fn run() -> Result<()> {
    table(
        "Secrets and certificates",
        &["run", "small", "ten times as large"],
    );
    let [small, large] = [from_one_source(2000)?, from_one_source(20_000)?];
    println!("| `plan --against`: 2,000 secrets of one source | {small} | {large} |");
    let (small, large) = (certificates(10)?, certificates(100)?);
    for (position, title) in ["`apply`: import", "`drift`: compare", "`apply`: renew"]
        .iter()
        .enumerate()
    {
        println!(
            "| {title} 10 certificates | {} | {} |",
            small[position], large[position]
        );
    }
    Ok(())
}
