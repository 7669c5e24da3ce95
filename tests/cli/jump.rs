//! Routers behind a jump host: a real `sshd` on loopback, and the system's `ssh`.

use std::net::TcpListener;
use std::process::{Child, Command};
use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault, Lab, Options, Service};
use serde_json::json;

use crate::common::tools::{self, assert_ended, eventually};
use crate::common::{World, blank, factory, filters, signal};

/// A world whose routers all lie behind one `sshd`.
struct Behind {
    world: World,
    server: Child,
    port: u16,
}

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

impl Behind {
    /// `settings` go into the server's configuration.
    fn bastion(settings: &str) -> Option<Self> {
        if tools::lacks(&["ssh", "sshd", "ssh-keygen"]) {
            return None;
        }
        let mut world = World::new();
        world.with_tools();
        let (root, port) = (world.path("ssh").display().to_string(), free_port());
        world.write(
            "ssh/server",
            format!(
                "{settings}\nListenAddress 127.0.0.1:{port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\n\
                 PidFile none\nStrictModes no\nUsePAM no\nKexAlgorithms curve25519-sha256\n\
                 # The account has no shell, as on many bastions.\nMaxSessions 0\n"
            ),
        );
        world.write(
            "ssh/client",
            format!(
                "Host bastion\n  HostName 127.0.0.1\n  Port {port}\n\
                 Host *\n  IdentityFile {root}/user\n  IdentitiesOnly yes\n  UserKnownHostsFile {root}/known\n  \
                 GlobalKnownHostsFile /dev/null\n  ControlMaster auto\n  ControlPersist 1h\n"
            ),
        );
        world.shell(&format!(
            "cd ssh; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
             echo \"[127.0.0.1]:{port} $(cat host.pub)\" > known"
        ));
        // ssh finds its configuration by the account, whatever HOME says.
        let ssh = tools::find("ssh").unwrap();
        world.program(
            "ssh",
            &format!(
                "echo $$ >> {root}/processes\nexec {} -F {root}/client \"$@\"",
                ssh.display()
            ),
        );
        let mut sshd = Command::new(tools::find("sshd").unwrap());
        sshd.arg("-f").arg(world.path("ssh/server"));
        let tested = sshd.arg("-t").output().unwrap();
        if !tested.status.success() {
            tools::skip(&format!(
                "sshd cannot run here: {}",
                String::from_utf8_lossy(&tested.stderr).trim()
            ));
            return None;
        }
        world.write("ssh/log", "");
        let server = Command::new(sshd.get_program())
            .args([
                "-D",
                "-f",
                &format!("{root}/server"),
                "-E",
                &format!("{root}/log"),
            ])
            .spawn()
            .unwrap();
        eventually("sshd does not listen", || {
            world.read("ssh/log").contains("Server listening")
        });
        world.config["defaults"] = json!({"jump": "bastion"});
        Some(Self {
            world,
            server,
            port,
        })
    }

    fn logins(&self) -> usize {
        self.world
            .read("ssh/log")
            .matches("Accepted publickey")
            .count()
    }

    fn assert_no_ssh_is_left(&self) {
        assert_ended(&self.world.read("ssh/processes"));
    }

    fn router(&mut self, id: &str, service: Service, options: Options) -> Arc<Lab> {
        let transport = if service.is_rest() {
            Transport::Rest
        } else {
            Transport::Api
        };
        let listen = vec![(service, 0)];
        self.world
            .router(id, transport, Options { listen, ..options })
    }
}

impl Drop for Behind {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

const NAMED: &str = "/system/identity: {name: '${{ router.id }}'}";

#[test]
fn a_fleet_shares_one_login_over_every_service() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    let services = [Service::Www, Service::WwwSsl, Service::Api, Service::ApiSsl];
    let labs = services.map(|service| behind.router(service.name(), service, blank()));
    behind.world.write("state.yaml", NAMED);
    behind
        .world
        .run("apply state.yaml --all --yes --guard always --parallel 2")
        .expect(0);
    for (lab, service) in labs.iter().zip(services) {
        assert_eq!(lab.rows("/system/identity")[0].str("name"), service.name());
    }
    assert_eq!(behind.logins(), 1);
    behind.assert_no_ssh_is_left();

    // One router of the fleet can go without it.
    behind.world.config["routers"]["api"]["jump"] = "none".into();
    behind.world.run("drift state.yaml --router api").expect(0);
    assert_eq!(behind.logins(), 1);
}

#[test]
fn init_pins_the_certificate_through_the_jump_host() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    let lab = behind.router("edge", Service::WwwSsl, blank());
    let (port, jump) = (
        lab.port(Service::WwwSsl).unwrap(),
        format!("127.0.0.1:{}", behind.port),
    );
    let init = format!(
        "init 127.0.0.1:{port} --jump {jump} --id far --env-prefix LAB --yes --config new.yaml"
    );
    behind.world.run(&init).expect(0);
    let written = behind.world.read("new.yaml");
    assert!(
        written.contains(&jump) && written.contains(lab.rows("/certificate")[0].str("fingerprint"))
    );
    assert_eq!(behind.logins(), 2);
}

#[test]
fn a_lock_out_is_judged_by_the_address_that_the_router_sees() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    let lab = behind.router("edge", Service::Api, factory());
    for (source, exit) in [
        (lab.arrival().client.to_string(), 1),
        ("127.0.0.1".into(), 0),
    ] {
        let rule = format!("{{chain: prerouting, action: drop, src-address: {source}}}");
        behind
            .world
            .write("state.yaml", format!("/ip/firewall/raw: [{rule}]"));
        let ran = behind.world.run("plan state.yaml").expect(exit);
        assert_eq!(ran.to_string().contains("LOCKOUT"), exit == 1, "{ran}");
    }
}

#[test]
fn what_ssh_refuses_is_said_in_its_own_words() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    behind.router("a", Service::Www, blank());
    behind.router("b", Service::Api, blank());
    behind.world.write("state.yaml", NAMED);
    let failure = |world: &World, router: &str| {
        let report = world
            .run(&format!("plan state.yaml --router {router} --format json"))
            .expect(1)
            .json();
        let error = &report["routers"][0]["error"];
        format!(
            "{} {}",
            error["code"].as_str().unwrap(),
            error["message"].as_str().unwrap()
        )
    };
    let _filters = filters();

    for router in ["a", "b"] {
        behind.world.config["routers"][router]["port"] = free_port().into();
    }
    insta::assert_snapshot!([failure(&behind.world, "a"), failure(&behind.world, "b")].join("\n"), @"
    ECONNREFUSED router `a` at 127.0.0.1:[PORT] behind bastion cannot be reached from there: connect failed: Connection refused
    ECONNREFUSED router `b` at 127.0.0.1:[PORT] behind bastion cannot be reached from there: connect failed: Connection refused
    ");

    behind.world.shell(
        "cd ssh; rm user; ssh-keygen -q -t ed25519 -N '' -f other; cp other user; : > user.pub",
    );
    let refused = failure(&behind.world, "a");
    assert!(
        refused.starts_with("JUMP_FAILED") && refused.contains("Permission denied"),
        "{refused}"
    );
    let attempts = || behind.world.read("ssh/processes").lines().count();
    let before = attempts();
    behind
        .world
        .run("plan state.yaml --all --parallel 1")
        .expect(1);
    assert_eq!(attempts(), before + 1);

    behind.world.write("ssh/known", "");
    insta::assert_snapshot!(failure(&behind.world, "b"), @"JUMP_FAILED router `b` at 127.0.0.1:[PORT] behind bastion cannot be reached, since ssh failed: Host key verification failed.");
    behind.assert_no_ssh_is_left();
}

#[test]
fn a_bastion_that_forwards_nothing_says_so() {
    let Some(mut behind) = Behind::bastion("AllowTcpForwarding no") else {
        return;
    };
    behind.router("edge", Service::WwwSsl, blank());
    behind.world.write("state.yaml", NAMED);
    let refused = behind.world.run("plan state.yaml").expect(1).to_string();
    assert!(
        refused.contains("JUMP_FAILED") && refused.contains("AllowTcpForwarding"),
        "{refused}"
    );
}

#[test]
fn ssh_ends_even_when_mikromcp_is_killed() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    let lab = behind.router("edge", Service::Api, blank());
    behind.world.write("state.yaml", NAMED);
    behind.world.write("scratch/.keep", "");
    let scratch = behind.world.path("scratch");
    behind.world.env("TMPDIR", scratch.to_str().unwrap());
    lab.inject(Fault::new(Effect::Stall).menu("/system/identity"));
    let child = behind.world.spawn("plan state.yaml");
    eventually("no request came", || lab.counters().requests > 1);
    signal(child.id(), "KILL");
    behind.world.wait(child);
    behind.assert_no_ssh_is_left();
    assert_eq!(scratch.read_dir().unwrap().count(), 1);
}

#[test]
fn a_tmpdir_that_does_not_suit_ssh_is_passed_over() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    behind.router("edge", Service::Api, blank());
    for name in ["50%", "a:b", &"long".repeat(30)] {
        behind.world.write(&format!("{name}/.keep"), "");
        let folder = behind.world.path(name);
        behind.world.env("TMPDIR", folder.to_str().unwrap());
        behind.world.run("get /system/identity").expect(0);
    }
}

#[test]
fn an_apply_outlives_its_ssh() {
    let Some(mut behind) = Behind::bastion("") else {
        return;
    };
    let lab = behind.router("edge", Service::Www, blank());
    behind.world.write("state.yaml", NAMED);
    let processes = behind.world.path("ssh/processes");
    lab.inject(
        Fault::new(Effect::Pass)
            .menu("/system/identity")
            .writes()
            .hook(move |_| {
                let master = std::fs::read_to_string(&processes).unwrap();
                signal(master.lines().next().unwrap().parse().unwrap(), "KILL");
            }),
    );
    behind.world.run("apply state.yaml --yes").expect(0);
    assert_eq!(lab.rows("/system/identity")[0].str("name"), "edge");
    assert_eq!(behind.logins(), 2);
    behind.assert_no_ssh_is_left();
}

#[test]
fn a_jump_that_would_be_an_option_fails_the_file() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, blank());
    world.config["routers"]["edge"]["jump"] = "-oProxyCommand=true".into();
    let refused = world.run("doctor").expect(1).to_string();
    assert!(
        refused.contains("`routers.edge.jump` is not an SSH server"),
        "{refused}"
    );
}

#[test]
fn ssh_stays_our_child_whatever_its_configuration_says_and_however_old_it_is() {
    let Some(mut behind) = Behind::bastion("LogLevel VERBOSE") else {
        return;
    };
    behind.router("edge", Service::Api, blank());
    behind.world.write("state.yaml", NAMED);
    let client = behind.world.read("ssh/client");
    let forking = "IgnoreUnknown ForkAfterAuthentication\nForkAfterAuthentication yes\n";
    behind
        .world
        .write("ssh/client", format!("{forking}{client}"));
    behind.world.run("plan state.yaml").expect(0);
    eventually("the login is still open", || {
        let log = behind.world.read("ssh/log");
        log.contains("Close session")
            || log.contains("Connection closed")
            || log.contains("Connection reset")
    });

    behind.world.write("ssh/client", client);
    let current = behind.world.read("bin/ssh");
    let refusal = "command-line: line 0: Bad configuration option: forkafterauthentication";
    let old =
        format!("case \"$*\" in *ForkAfter*) echo '{refusal}' >&2; exit 255;; esac\n{current}");
    behind.world.program("ssh", &old);
    behind.world.run("plan state.yaml").expect(0);
}
