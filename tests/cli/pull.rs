//! `pull`, through the real binary.

use std::sync::Arc;

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::Lab;

use crate::common::{World, blank};

const BASE: &str = r#"# Every router.
prune: true
vars: {lan: 10.0.0.0/24}

/ip/dns: {servers: 192.0.2.53}

/ip/pool:
  - {name: lan, ranges: "${{ lan | host(10) }}-${{ lan | host(99) }}"}

/ip/firewall/address-list:
  scope: {list: admins}
  rows:
    - {$each: [192.0.2.1, 192.0.2.2], list: admins, address: "${{ item }}"}

/ip/firewall/filter:
  - {chain: forward, action: accept, protocol: tcp, dst-port: 22, comment: ssh}
  - {chain: forward, action: accept, protocol: icmp}
  - {chain: forward, action: drop}
"#;

const OWN: &str = r#"routers: [edge]
own: [/ip/socks, /ppp/secret, /system/script]
prune: true

/interface/ethernet:
  - {default-name: ether2, name: lan}

/ip/address:
  - address: '10.0.0.1/24'   # the gateway
    interface: lan

/ip/firewall/raw:
  # Keep the noise out.
  - {chain: output, action: accept, protocol: udp, dst-port: 53}
  - {chain: output, action: accept, protocol: icmp}
  - {chain: output, action: accept, protocol: gre} # for the old tunnel
  # Last.
  - {chain: output, action: log}
"#;

/// `edge`, as `files` have it, in an inventory with one more router.
fn applied(files: &[(&str, &str)]) -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, blank());
    world.add(&lab.config("other", Transport::Api));
    world.env("ANN", "first-password");
    for (name, text) in files {
        world.write(&format!("state/{name}"), text);
    }
    world.run("apply state -r edge --yes").expect(0);
    (world, lab)
}

#[test]
fn what_is_the_routers_own_is_edited_in_place() {
    let (world, lab) = applied(&[("edge.yaml", OWN)]);
    let edits = r#"/interface ethernet set [find name=lan] name=office
        /ip address set [find interface=office] address=10.0.0.254/24
        /ip firewall raw set [find dst-port=53] dst-port=123
        /ip firewall raw remove [find protocol=gre]
        /ip firewall raw move [find action=log] destination=[find protocol=udp]
        /ip socks set enabled=yes
        /ppp secret add name=bob password=bobs-password
        /system script add name=ddns source=":local pwd \"hunter2-x\"\r\n:put 1""#;
    lab.edit(edits).unwrap();
    let unasked = world.run("pull state").expect(1);
    assert!(
        unasked.stderr.contains("CONFIRMATION_REQUIRED"),
        "{unasked}"
    );
    let dry = world.run("pull state --dry-run").expect(0);
    assert_eq!(world.read("state/edge.yaml"), OWN);
    assert_snapshot!(dry.stdout);

    let writes = lab.counters().writes;
    world.run("pull state --yes").expect(0);
    assert_eq!(lab.counters().writes, writes);
    let text = world.read("state/edge.yaml");
    assert!(
        !text.contains("hunter2") && !text.contains("bobs"),
        "{text}"
    );
    world.run("drift state").expect(0);
    let again = world.run("pull state --yes").expect(0);
    assert_eq!(again.stdout, "Nothing to pull. 1 router as declared.\n");
    lab.edit("/ip socks set enabled=no").unwrap();
    let part = world.run("pull state --yes --menu /ip/address").expect(0);
    assert_eq!(
        part.stdout,
        "Nothing to pull. 1 router as declared in the chosen menus.\n"
    );
}

#[test]
fn what_is_shared_or_computed_is_overridden_in_a_file_of_the_routers_own() {
    let (world, lab) = applied(&[("base.yaml", BASE)]);
    let other = world.run("validate state --show -r other").stdout;
    let edits = "/ip dns set servers=192.0.2.54; /ip pool set [find] ranges=10.0.0.10-10.0.0.199
        /ip firewall address-list remove [find address=192.0.2.2]
        /ip firewall address-list add list=admins address=192.0.2.9
        /ip firewall filter set [find comment=ssh] dst-port=2222
        /ip firewall filter set [find protocol=icmp] disabled=yes
        /ip firewall filter add chain=forward action=accept protocol=gre place-before=[find action=drop]";
    lab.edit(edits).unwrap();
    let json = world
        .run("pull state -r edge --yes --format json")
        .expect(0)
        .json();
    assert_eq!(json["routers"][0]["status"], "pulled");
    assert_eq!(json["routers"][0]["changes"].as_array().unwrap().len(), 7);
    assert_eq!(world.read("state/base.yaml"), BASE);
    assert_snapshot!(world.read("state/routers/edge.yaml"));
    assert_eq!(world.run("validate state --show -r other").stdout, other);
    world.run("drift state -r edge").expect(0);
}

#[test]
fn a_run_of_one_shared_file_gets_a_document_in_it() {
    let (world, lab) = applied(&[("base.yaml", BASE)]);
    lab.edit("/ip dns set servers=192.0.2.54").unwrap();
    world.run("pull state/base.yaml -r edge --yes").expect(0);
    let added = "---\nrouters: [edge]\n\n/ip/dns:\n  servers: 192.0.2.54\n  $override: true\n";
    assert_eq!(world.read("state/base.yaml"), format!("{BASE}{added}"));
}

#[test]
fn what_lies_outside_the_chosen_menus_stays_drift_for_apply() {
    let (world, lab) = applied(&[("edge.yaml", OWN)]);
    let edits = "/interface ethernet set [find name=lan] name=office; /ip socks set enabled=yes
        /ip address add address=10.1.0.1/24 interface=office";
    lab.edit(edits).unwrap();
    world.run("pull state --yes --menu /ip/adress").expect(1);
    world.run("pull state --yes --menu /ip/address").expect(0);
    // The port gets its name back, so the new address is declared under that.
    let added = "    interface: lan\n  - {address: 10.1.0.1/24, interface: lan}\n";
    assert_eq!(
        world.read("state/edge.yaml"),
        OWN.replace("    interface: lan\n", added)
    );
    let applied = world
        .run("apply state --yes --format json")
        .expect(0)
        .json();
    assert_eq!(applied["routers"][0]["steps"].as_array().unwrap().len(), 2);
}

/// `script` gives the command a terminal, and types what it is fed.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_each_change_is_asked_for() {
    if crate::common::tools::lacks(&["script"]) {
        return;
    }
    let (mut world, lab) = applied(&[("edge.yaml", OWN)]);
    let edits =
        "/ip address set [find interface=lan] address=10.0.0.254/24; /ip socks set enabled=yes
        /ip firewall raw set [find dst-port=53] dst-port=123; /ppp secret add name=bob";
    lab.edit(edits).unwrap();
    let typing = r"printf 'n\nwhat\ny\nq\n' | script -qec 'mikromcp pull state' /dev/null";
    let screen = world.with_tools().shell(typing);
    assert!(
        screen.contains("(3/4) Keep this") && !screen.contains("(4/4)"),
        "{screen}"
    );
    assert!(
        screen.contains("a - write this and all that follow"),
        "{screen}"
    );
    assert_eq!(world.read("state/edge.yaml"), OWN.replace("53}", "123}"));
    world.run("apply state --yes").expect(0);
    assert_eq!(lab.rows("/ip/firewall/raw")[0].str("dst-port"), "123");
    assert_eq!(lab.rows("/ip/socks")[0].str("enabled"), "false");
    assert!(lab.rows("/ppp/secret").is_empty());
}

#[test]
fn no_secret_reaches_a_file_or_the_diff() {
    let state = r#"routers: [edge]
prune: true
/ppp/secret:
  - {name: ann, password: {env: ANN}}
  - {name: bob, password: in-the-clear}
/system/script:
  - {name: a, source: ":put \"${{ env('ANN') }}\""}
"#;
    let (world, lab) = applied(&[("edge.yaml", state)]);
    let edits = r#"/ppp secret set [find name=ann] password=second-password comment=new
        /ppp secret set [find name=bob] password=third-password
        /system script add name=b source=":log info first-password""#;
    lab.edit(edits).unwrap();
    let ran = world.run("pull state --yes").expect(2);
    let all = format!("{ran}{}", world.read("state/edge.yaml"));
    assert!(
        !all.contains("-password") && !all.contains("in-the-clear"),
        "{all}"
    );
    assert_snapshot!(ran);
}

#[test]
fn the_diff_hides_a_row_that_is_commented_out_and_shows_all_of_a_script() {
    let state = "routers: [edge]\nprune: true\n/system/script:\n  - {name: a, source: ':put 1'}\n  # - {password: old-one}\n";
    let (world, lab) = applied(&[("edge.yaml", state)]);
    lab.edit(r#"/system script set [find] source=":put \" #\"; /user disable numbers=0""#)
        .unwrap();
    let diff = world.run("pull state --dry-run").expect(0).stdout;
    assert!(
        diff.contains("/user disable numbers=0") && diff.contains("# (hidden)"),
        "{diff}"
    );
    assert!(!diff.contains("old-one"), "{diff}");
}

#[test]
fn what_cannot_be_read_back_is_named_also_in_a_pull_of_one_menu() {
    let state = "routers: [edge]\nprune: false\n/file: [{name: a.txt, contents: one}]\n";
    let (world, lab) = applied(&[("edge.yaml", state)]);
    lab.edit("/file set [find name=a.txt] contents=two")
        .unwrap();
    for flags in ["", "--menu /file"] {
        let ran = world.run(&format!("pull state --yes {flags}")).expect(2);
        assert!(ran.stderr.contains("NOT_PULLED"), "{ran}");
    }
    assert_eq!(world.read("state/edge.yaml"), state);
}

#[test]
fn a_file_keeps_its_encoding_its_permissions_and_its_link() {
    let utf16 = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let (world, lab) = applied(&[("edge.yaml", OWN)]);
    world.write("state/edge.yaml", utf16(OWN));
    #[cfg(unix)]
    let private = {
        std::fs::rename(world.path("state/edge.yaml"), world.path("state/.real")).unwrap();
        std::os::unix::fs::symlink(".real", world.path("state/edge.yaml")).unwrap();
        let private: std::fs::Permissions = std::os::unix::fs::PermissionsExt::from_mode(0o100640);
        std::fs::set_permissions(world.path("state/.real"), private.clone()).unwrap();
        private
    };
    #[cfg(unix)]
    let owner = || {
        use std::os::unix::fs::MetadataExt;
        let metadata = world.path("state/.real").metadata().unwrap();
        (metadata.uid(), metadata.gid())
    };
    #[cfg(unix)]
    let owner_before = {
        // Only root can.
        let _ = std::os::unix::fs::chown(world.path("state/.real"), Some(1234), Some(1235));
        owner()
    };
    lab.edit("/ip firewall raw set [find dst-port=53] dst-port=123")
        .unwrap();
    world.run("pull state --yes").expect(0);
    let written = std::fs::read(world.path("state/edge.yaml")).unwrap();
    assert!(written == utf16(&OWN.replace("53}", "123}")));
    #[cfg(unix)]
    {
        assert!(world.path("state/edge.yaml").is_symlink());
        assert_eq!(owner(), owner_before);
        assert_eq!(
            world.path("state/.real").metadata().unwrap().permissions(),
            private
        );
    }
}

#[test]
fn a_file_that_changes_meanwhile_is_not_overwritten() {
    let (world, lab) = applied(&[("edge.yaml", OWN)]);
    lab.edit("/ip socks set enabled=yes").unwrap();
    let (path, saved) = (
        world.path("state/edge.yaml"),
        format!("{OWN}# Just typed.\n"),
    );
    let typed = saved.clone();
    let fault = mikromcp::lab::Fault::new(mikromcp::lab::Effect::Pass).menu("/ip/socks");
    lab.inject(fault.hook(move |_| std::fs::write(&path, &typed).unwrap()));
    let ran = world.run("pull state --yes").expect(1);
    assert!(ran.stderr.contains("PLAN_STALE"), "{ran}");
    assert_eq!(world.read("state/edge.yaml"), saved);
    assert_eq!(world.path("state").read_dir().unwrap().count(), 1);
}

#[test]
fn the_lab_is_not_pulled_into_the_files_of_real_routers() {
    let (world, _lab) = applied(&[("base.yaml", BASE)]);
    for flags in ["", "-r edge"] {
        let ran = world
            .run(&format!("pull state --lab --yes {flags}"))
            .expect(1);
        assert!(ran.stderr.contains("PULL_REFUSED"), "{ran}");
        assert_eq!(world.read("state/base.yaml"), BASE);
    }
    world.write(
        "lab.yaml",
        "routers: [lab]\n/ip/dns: {servers: 192.0.2.53}\n",
    );
    world.run("pull lab.yaml --lab --yes").expect(0);
}

#[test]
fn a_menu_that_the_router_lacks_stays_drift_and_the_rest_is_pulled() {
    let base = "prune: true\n/ip/pool: []\n";
    let (world, lab) = applied(&[("base.yaml", base)]);
    lab.edit("/ip pool add name=guest ranges=10.0.0.2-10.0.0.9")
        .unwrap();

    world.write("state/base.yaml", format!("{base}/contaner/envs: []"));
    let ran = world.run("pull state -r edge --yes").expect(1);
    assert!(ran.to_string().contains("UNKNOWN_MENU"), "{ran}");

    let containers =
        "/container/envs: [{list: a, key: b, value: c}]\n/container/config: {tmpdir: a}";
    world.write("state/base.yaml", format!("{base}{containers}"));
    let ran = world.run("pull state -r edge --yes").expect(2);
    assert_eq!(ran.stderr.matches("has no menu").count(), 2, "{ran}");
    assert!(ran.stderr.contains("NOT_PULLED"), "{ran}");
    assert!(world.read("state/routers/edge.yaml").contains("guest"));
    world
        .run("pull state -r edge --yes --menu /ip/pool")
        .expect(0);
}

/// Applies `state` with `TOKEN` set, makes the `edits`, and pulls them. Returns the files, which hold no secret.
fn pulled_with_token(state: &str, edits: &str, exit: i32) -> (World, Arc<Lab>, String) {
    let (mut world, lab) = applied(&[("edge.yaml", "prune: true")]);
    world.env("TOKEN", "winter").write("state/edge.yaml", state);
    world.run("apply state -r edge --yes").expect(0);
    lab.edit(edits).unwrap();
    let ran = world
        .run("pull state -r edge --yes --format markdown")
        .expect(exit);
    let own = std::fs::read_to_string(world.path("state/routers/edge.yaml"));
    let files = world.read("state/edge.yaml") + &own.unwrap_or_default();
    let all = format!("{ran}{files}").to_lowercase();
    assert!(
        !all.contains("winter") && !all.contains("first-password"),
        "{all}"
    );
    (world, lab, files)
}

const WITH_SECRETS: &str = r#"prune: true
/ppp/secret:
  - {name: ann, password: {env: ANN}}
/system/script:
  - name: alert
    source: |
      $notify "${{ env("TOKEN") }}" one
      :put 1
/tool/netwatch:
  - {host: 192.0.2.1, down-script: '$notify "${{ env("TOKEN") }}"'}
/system/note: {note: 'door code ${{ env("TOKEN") }}'}
"#;

#[test]
fn a_secret_that_has_grown_stays_drift() {
    let edits = r#"/tool netwatch set [find] down-script="\$notify \"winter2\""; /system note set note="door code winter56"
        /system script set [find] source="\$notify \"winter2025\" one\n:put 1\n""#;
    for head in ["", "routers: [edge]\n"] {
        let state = format!("{head}{WITH_SECRETS}");
        assert_eq!(pulled_with_token(&state, edits, 2).2, state);
    }
}

#[test]
fn a_reference_outlives_the_edits_around_it() {
    let edits = r#"/ppp secret set [find] name=anne; /tool netwatch set [find] host=192.0.2.2
        /system script set [find] name=alarm source="\$notify \"winter\" two\r\n:put 2\r\n""#;
    for head in ["", "routers: [edge]\n"] {
        let (mut world, lab, files) = pulled_with_token(&format!("{head}{WITH_SECRETS}"), edits, 0);
        assert!(!files.contains("optional"), "{files}");
        world.run("drift state -r edge").expect(0);
        world.env("ANN", "second").env("TOKEN", "summer");
        world.run("apply state -r edge --yes").expect(0);
        let value = |menu, name| lab.rows(menu)[0].str(name).to_owned();
        assert_eq!(
            value("/ppp/secret", "name") + &value("/ppp/secret", "password"),
            "annesecond"
        );
        assert_eq!(
            value("/system/script", "source"),
            "$notify \"summer\" two\n:put 2\n"
        );
        assert_eq!(value("/tool/netwatch", "down-script"), "$notify \"summer\"");
    }
}

#[test]
fn a_computed_secret_is_not_replaced_and_one_that_is_not_set_keeps_its_name() {
    let script = |secret: &str| {
        format!(
            "routers: [edge]\nprune: true\n/system/script:\n  - name: a\n    source: |-\n      $notify \"${{{{ {secret} }}}}\"\n      :put 1\n"
        )
    };
    let edit =
        |token: &str| format!(r#"/system script set [find] source="\$notify \"{token}\"\n:put 2""#);
    let computed = script("env('TOKEN') | upper");
    assert_eq!(pulled_with_token(&computed, &edit("WINTER"), 2).2, computed);

    let optional = script(r#"env("TOKEN", optional=true)"#);
    let (mut world, lab, _) = pulled_with_token(&optional, ":put 1", 0);
    lab.edit(&edit("winter")).unwrap();
    world.env("TOKEN", "").run("pull state --yes").expect(0);
    assert_eq!(
        world.read("state/edge.yaml"),
        optional.replace(":put 1", ":put 2")
    );
}

#[test]
fn a_secret_of_the_files_is_found_wherever_the_router_repeats_it() {
    let state =
        format!("routers: [edge]\nown: [/system/scheduler, /ip/firewall/raw]\n{WITH_SECRETS}");
    let edits = r#"/system scheduler add name=a on-event="\$login \"ann\" \"first-password\"; \$n winter77"
        /ip firewall raw add chain=output action=accept comment="uses winter""#;
    let (mut world, lab, files) = pulled_with_token(&state, edits, 0);
    assert!(
        files.contains("$login") && !files.contains("}}77"),
        "{files}"
    );
    world.run("drift state").expect(0);

    world
        .env("ANN", "Zq/a$b@Zq")
        .run("apply state --yes")
        .expect(0);
    lab.edit(r#"/system scheduler add name=b on-event=":put \"a Zq/a\\\$b@Zq b\"""#)
        .unwrap();
    let ran = world.run("pull state --yes").expect(0);
    let all = format!("{ran}{}", world.read("state/edge.yaml"));
    assert!(!all.contains("Zq"), "{all}");
    world.run("drift state").expect(0);
}

#[test]
fn a_short_password_that_a_new_script_repeats_stays_out_of_the_files() {
    let (mut world, lab) = applied(&[("edge.yaml", "prune: true")]);
    let state = "routers: [edge]\nown: [/system/scheduler, /ppp/secret]\n/ppp/secret: [{name: ann, password: {env: ANN}}]\n";
    world.env("ANN", "Zq71").write("state/edge.yaml", state);
    world.run("apply state --yes").expect(0);
    lab.edit(r#"/system scheduler add name=c on-event=":put Zq71""#)
        .unwrap();
    let ran = world.run("pull state --yes").expect(0);
    let all = format!("{ran}{}", world.read("state/edge.yaml"));
    assert!(!all.contains("Zq"), "{all}");
    world.run("drift state").expect(0);
}

/// Applies a shared `base`, and pulls after each of the `edits`. Returns the router's own file.
fn pulled_over(base: &str, edits: &[&str]) -> (World, Arc<Lab>, String) {
    let (world, lab) = applied(&[("base.yaml", base)]);
    for edit in edits {
        lab.edit(edit).unwrap();
        world.run("pull state -r edge --yes").expect(0);
        world.run("drift state -r edge").expect(0);
    }
    let own = world.read("state/routers/edge.yaml");
    (world, lab, own)
}

#[test]
fn a_shared_row_that_is_written_anew_leaves_its_kept_fields_to_someone_else() {
    let base = "prune: true
/ppp/secret:
  - {name: ann, password: {env: ANN}, service: pppoe, $keep: [disabled, service], $replace: true}
";
    let renamed = "/ppp secret set [find] name=bea service=l2tp disabled=yes";
    let (world, lab, own) = pulled_over(base, &[renamed]);
    assert_snapshot!(own, @"
    routers: [edge]

    /ppp/secret:
      - {name: ann, $absent: true, $override: true}
      - {name: bea, password: {env: ANN}, service: pppoe, $keep: [disabled, service], $replace: true}
    ");
    lab.edit("/ppp secret set [find] disabled=no").unwrap();
    world.run("drift state -r edge").expect(0);
}

#[test]
fn a_pulled_edit_that_is_undone_by_hand_gives_the_row_back_to_the_shared_file() {
    let base = "prune: true\n/ip/firewall/address-list: [{list: admins, address: 192.0.2.1, comment: ann}]";
    let to = |last: u8| {
        format!("/ip firewall address-list set [find comment=ann] address=192.0.2.{last}")
    };
    let (_, _, own) = pulled_over(base, &[&to(2), &to(1)]);
    assert!(!own.contains("192.0.2"), "{own}");

    let forbidding = base.replace(
        "}]",
        "}, {list: admins, address: 192.0.2.9, $absent: true}]",
    );
    let (_, _, own) = pulled_over(&forbidding, &[&to(9)]);
    assert!(own.contains("192.0.2.9, comment: ann, $override"), "{own}");
}

#[test]
fn a_stock_row_that_is_as_it_came_overrides_a_shared_change_of_its_key() {
    let base = "own: [/ipv6/nd]\n/ipv6/nd: [{default: yes, interface: ether2}]";
    let (_, _, own) = pulled_over(base, &["/ipv6 nd set [find] interface=all"]);
    assert!(own.contains("{interface: ether2, $absent: true"), "{own}");
}

#[test]
fn shared_rules_that_are_just_like_each_other_go_with_one_absent() {
    let twin = "  - {chain: output, action: accept, protocol: gre}\n";
    let base =
        format!("prune: true\n/ip/firewall/raw:\n{twin}  - {{chain: output, action: log}}\n{twin}");
    let (_, _, own) = pulled_over(&base, &["/ip firewall raw remove [find protocol=gre]"]);
    assert_eq!(own.matches("$absent").count(), 1, "{own}");

    let add = "/ip firewall raw add chain=output action=accept protocol=gre";
    let edits = [
        "/ip firewall raw remove [find protocol=gre]",
        &format!("{add}; {add}"),
    ];
    pulled_over(&base, &edits);
}

#[test]
fn an_absent_for_a_comment_with_stars_spares_the_rules_that_come_later() {
    let base = "prune: true\n/ip/firewall/raw:\n  - {chain: output, action: log, comment: '*** WAN ***'}\n";
    let (world, lab, _) = pulled_over(base, &["/ip firewall raw remove [find]"]);
    let later = "  - {chain: prerouting, action: drop, protocol: gre, comment: no WAN tunnels}\n";
    world.write("state/base.yaml", format!("{base}{later}"));
    world.run("apply state -r edge --yes").expect(0);
    assert_eq!(lab.rows("/ip/firewall/raw").len(), 1);
}

#[test]
fn a_secret_in_a_shared_scope_is_not_copied_into_the_routers_file() {
    let block = "/ip/pool:\n  scope: {comment: \"${{ env('ANN') }}\"}\n  rows:";
    let base =
        format!("prune: true\n{block} [{{name: a, ranges: 10.0.0.1, comment: {{env: ANN}}}}]");
    let (world, lab) = applied(&[("base.yaml", &base)]);
    lab.edit("/ip pool set [find] ranges=10.0.0.2").unwrap();
    let refused = world.run("pull state -r edge --yes").expect(1).to_string();
    assert!(
        refused.contains("PULL_REFUSED") && !refused.contains("first-password"),
        "{refused}"
    );
    assert!(!world.path("state/routers").exists());

    world.write("state/edge.yaml", format!("routers: [edge]\n{block} []\n"));
    world.run("pull state -r edge --yes").expect(0);
    let own = world.read("state/edge.yaml");
    assert!(
        own.contains("10.0.0.2") && !own.contains("first-password"),
        "{own}"
    );
}

#[test]
fn a_shared_rule_that_is_written_anew_keeps_its_anchor() {
    let base = "prune: false
/ip/firewall/raw:
  - {chain: output, action: log, protocol: udp, dst-port: 53, $before: {comment: theirs}}
";
    let (world, lab) = applied(&[("base.yaml", "prune: false")]);
    lab.edit("/ip firewall raw add chain=output action=log comment=theirs")
        .unwrap();
    world.write("state/base.yaml", base);
    world.run("apply state -r edge --yes").expect(0);
    lab.edit("/ip firewall raw set [find dst-port=53] dst-port=123")
        .unwrap();
    world.run("pull state -r edge --yes").expect(0);

    lab.edit("/ip firewall raw remove [find dst-port=123]")
        .unwrap();
    world.run("apply state -r edge --yes").expect(0);
    assert_eq!(lab.rows("/ip/firewall/raw")[0].str("dst-port"), "123");
}

#[test]
fn an_override_that_fits_an_absent_by_what_it_leaves_out_still_changes_its_rule() {
    let base = "prune: true
/ip/firewall/raw:
  - {chain: c, action: accept, protocol: tcp, dst-port: 22, comment: ssh}
  - {chain: c, action: accept}
";
    let own = "routers: [edge]
/ip/firewall/raw:
  - {chain: c, action: accept, protocol: null, $absent: true, $override: true}
  - {chain: c, comment: ssh, log: yes, $override: true}
";
    let (_, lab) = applied(&[("base.yaml", base), ("edge.yaml", own)]);
    let rules = lab.rows("/ip/firewall/raw");
    assert_eq!(rules.len(), 1);
    assert!(rules[0].str("dst-port") == "22" && rules[0].is_true("log"));

    let edits = "/ip firewall raw set *2 action=log
        /ip firewall raw set [find comment=ssh] log=yes";
    pulled_over(base, &[edits]);
}
