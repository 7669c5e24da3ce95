//! The recipes for secrets, WireGuard and certificates, run as they are written, with the real programs.

use mikromcp::config::Transport;
use mikromcp::lab::{Options, Service};

use crate::common::page::Page;
use crate::common::{World, blank, factory, tools};

/// Writes the recipe's files, and returns its shell blocks.
fn set_up(world: &mut World, recipe: &str) -> Vec<String> {
    let page = Page::read(&format!("docs/recipes/{recipe}.md"));
    page.write_files(world.with_tools());
    page.blocks("sh")
}

#[test]
fn sops_with_age() {
    if tools::lacks(&["sops", "age-keygen"]) {
        return;
    }
    let mut world = World::new();
    let commands = set_up(&mut world, "secrets");
    let printed = world.shell(
        &(commands[..2].concat()
            + "mikromcp import --lab --router edge-01 --menu /ppp/secret --secrets-out seen.env"),
    );
    assert!(
        printed.contains("Applied") && !printed.contains("battery"),
        "{printed}"
    );
    assert!(world.read("seen.env").contains("ANN_PASSWORD='battery'"));

    // The lab has a login of its own, so the one in the file is tried on a router that takes it.
    let seed = "/user: [{name: automation, group: full, password: correct-horse}]".into();
    let lab = crate::common::start(Options { seed, ..blank() });
    let address = format!(
        "host: 127.0.0.1\n    port: {}\n    tls: {{enabled: false}}",
        lab.port(Service::Www).unwrap()
    );
    world.write(
        "routers.yaml",
        world
            .read("routers.yaml")
            .replace("host: 192.0.2.1", &address),
    );
    world.shell("SOPS_AGE_KEY_FILE=$PWD/age.key mikromcp apply subscribers.yaml --config routers.yaml --yes");
    assert!(
        lab.rows("/ppp/secret")
            .iter()
            .any(|row| row.str("name") == "bob" && row.str("password") == "staple")
    );
}

#[test]
fn pass() {
    if tools::lacks(&["pass", "gpg"]) {
        return;
    }
    let mut world = World::new();
    let commands = set_up(&mut world, "secrets");
    let store = "mkdir -p home; trap 'gpgconf --kill all' EXIT
        gpg --batch --passphrase '' --quick-generate-key ops@example future-default default never
        pass init ops@example\n";
    let look = "mikromcp import --lab --router edge-01 --menu /system/script --secrets-out seen.env > seen.yaml";
    let printed = world.shell(&[store, &commands[2..].concat(), look].concat());
    assert!(
        printed.contains("https://chat.example/(secret)/send") && !printed.contains("hunter2"),
        "{printed}"
    );
    let on_router = world.read("seen.env") + &world.read("seen.yaml");
    assert!(
        on_router.contains("hunter2") && !on_router.contains("used by"),
        "{on_router}"
    );
}

#[test]
fn a_mesh_of_five_applies_in_one_run_with_matching_keys() {
    if tools::lacks(&["sops", "age-keygen", "openssl"]) {
        return;
    }
    let mut world = World::new();
    let commands = set_up(&mut world, "wireguard");
    let ids = ["riga", "tartu", "oulu", "lund", "cork"];
    let mut config = world.read("routers.yaml");
    let labs = ids.map(|_| crate::common::start(factory()));
    for (number, lab) in (1..).zip(&labs) {
        let address = format!(
            "host: 127.0.0.1, port: {}, tls: {{enabled: false}}",
            lab.port(Service::Www).unwrap()
        );
        config = config.replace(&format!("host: 192.0.2.{number}"), &address);
    }
    world.write("labs.yaml", config);
    world.env("ROUTER_USER", "admin").env("ROUTER_PASS", "lab");
    let printed =
        world.shell(&(commands.concat() + "mikromcp apply mesh.yaml --config labs.yaml --yes"));

    for (id, lab) in ids.iter().zip(&labs) {
        let interface = lab.rows("/interface/wireguard").remove(0);
        let public = interface.str("public-key");
        assert!(printed.contains(public) && !printed.contains(interface.str("private-key")));
        let mut peers = Vec::from_iter(
            labs.iter()
                .flat_map(|other| other.rows("/interface/wireguard/peers")),
        );
        peers.retain(|peer| peer.str("name") == *id);
        assert_eq!(
            Vec::from_iter(peers.iter().map(|peer| peer.str("public-key"))),
            [public; 4]
        );
    }
}

#[test]
fn a_certificate_of_openssl_is_bound_renewed_and_rolled_back_over_tls() {
    if tools::lacks(&["openssl"]) {
        return;
    }
    let mut world = World::new();
    let commands = set_up(&mut world, "certificates");
    let as_written = world.shell(&commands.concat());
    assert!(
        as_written.contains("No drift") && as_written.contains("imported from the journal"),
        "{as_written}"
    );

    let listen = vec![(Service::WwwSsl, 0)];
    let lab = world.router("edge", Transport::Rest, Options { listen, ..blank() });
    let port = lab.port(Service::WwwSsl).unwrap();
    let fingerprint = |world: &World, source: &str| {
        let printed = world.shell(&format!(
            "{source} | openssl x509 -noout -fingerprint -sha256"
        ));
        printed
            .trim()
            .rsplit('=')
            .next()
            .unwrap()
            .replace(':', "")
            .to_lowercase()
    };
    let handshake = format!(
        "openssl s_client -connect 127.0.0.1:{port} -CAfile ca.pem -verify_return_error < /dev/null"
    );
    let mut fingerprints = Vec::new();
    for _ in 0..2 {
        world.shell(&commands[0]);
        let new = fingerprint(&world, "cat web.pem");
        let applied = world.run("apply web.yaml --yes").expect(0).to_string();
        assert!(
            applied.contains("PIN_CHANGES") && applied.contains(&format!("to {new}")),
            "{applied}"
        );
        assert_eq!(fingerprint(&world, &handshake), new);
        assert!(
            world
                .run("drift web.yaml")
                .expect(1)
                .to_string()
                .contains("TLS_FINGERPRINT_MISMATCH")
        );
        world.config["routers"]["edge"]["tls"]["fingerprint"] = new.as_str().into();
        fingerprints.push(new);
    }
    world.run("rollback last --yes").expect(0);
    let handshake = format!("openssl s_client -connect 127.0.0.1:{port} < /dev/null");
    assert_eq!(fingerprint(&world, &handshake), fingerprints[0]);
    assert_eq!(lab.rows("/file"), []);
}
