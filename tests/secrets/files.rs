//! Files and scripts from `text()` are shown as diffs, without what the router may hold of secrets.

use super::world_with;

#[test]
fn a_file_or_a_script_from_text_is_shown_as_a_diff() {
    let (world, lab) = world_with(
        r#"/file/add name=motd.txt contents="Welcome\npassword=hunter2\nto the old site\n"
/file/add name=other.txt contents="hunter3"
/system/script/add name=backup source=":log info start\n/export file=old\n""#,
    );
    world.write("motd.txt", "Welcome\nto the new site\n");
    world.write("backup.rsc", ":log info start\n/export file=new\n");
    world.write(
        "state.yaml",
        r#"
prune: false
vars: {motd: "${{ text('motd.txt') }}"}
/file:
  - {name: motd.txt, contents: "${{ motd }}"}
  - {name: other.txt, contents: "${{ motd }}"}
  - {name: loud.txt, contents: "${{ text('motd.txt') | upper }}"}
  - {name: typed.txt, contents: hunter4}
  - {name: secret.txt, contents: {file: motd.txt}}
/system/script:
  - {name: backup, source: "${{ text('backup.rsc') }}"}
"#,
    );
    insta::assert_snapshot!(world.run("plan state.yaml").expect(0).stdout, @"
    Plan for edge

    /file
      + loud.txt
          name=loud.txt
          contents:
            + WELCOME
            + TO THE NEW SITE
      + typed.txt
          name=typed.txt contents=(secret)
      + secret.txt
          name=secret.txt contents=(secret)
      ~ motd.txt
          contents:
            | Welcome
            - password=(secret)
            - to the old site
            + to the new site
      ~ other.txt
          contents:
            - (secret)
            + Welcome
            + to the new site

    /system/script
      ~ backup
          source:
            | :log info start
            - /export file=old
            + /export file=new

    Plan: 3 to create, 3 to update.
    ");
    world.run("apply state.yaml --yes").expect(0);
    assert_eq!(lab.rows("/file")[0].str("contents"), world.read("motd.txt"));
    world.run("drift state.yaml").expect(0);
}
