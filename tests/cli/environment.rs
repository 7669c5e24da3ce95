//! The `.env` file and the home folder.

use mikromcp::config::Transport;

use crate::common::{World, blank};

#[test]
fn the_env_file_yields_to_the_process() {
    let mut world = World::new();
    let _labs = ["core", "edge"].map(|id| world.router(id, Transport::Rest, blank()));
    let text = "\u{feff}MIKROMCP_DEFAULT_ROUTER=edge\r\nLAB_PASS=hunter2\r\n";
    world.write("home/.mikromcp/.env", text);
    world.run("import --menu /ip/pool").expect(0);
    world
        .env("MIKROMCP_DEFAULT_ROUTER", "")
        .run("import --menu /ip/pool")
        .expect(0);

    world.write("home/.mikromcp/.env", b"LAB_PASS=caf\xE9\r\n");
    let ran = world.run("import --menu /ip/pool").expect(1);
    assert!(
        ran.stderr.contains("Save it as UTF-8.") && !ran.stderr.contains("LAB_PASS"),
        "{ran}"
    );
}

#[cfg(unix)]
#[test]
fn a_home_that_is_no_folder_has_no_files() {
    World::new().env("HOME", "/dev/null").run("serve").expect(0);
}
