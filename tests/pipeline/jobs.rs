//! The scripts of `examples/ci`, against lab routers. Only the steps that talk to GitHub or GitLab are left out.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use mikromcp::lab::{Lab, Options};
use serde_json::Value;

use super::{copy_example, example};
use crate::common::{Ran, World, factory, start};

const SUBSCRIBERS: &str = "origin/state/20-roles/subscribers.csv";

/// A job's script, and the environment whose credentials it gets.
struct Job {
    script: String,
    environment: String,
}

fn yaml(path: &Path) -> Value {
    let mut document: serde_yaml::Value =
        serde_yaml::from_slice(&std::fs::read(path).unwrap()).unwrap();
    document.apply_merge().unwrap();
    serde_json::to_value(document).unwrap()
}

impl Job {
    fn new<'a>(steps: impl Iterator<Item = &'a Value>, environment: &Value) -> Self {
        let steps: Vec<_> = steps.filter_map(Value::as_str).collect();
        assert!(
            !steps.concat().contains("${{"),
            "text from an event must reach a shell only through `env`"
        );
        let local = steps
            .into_iter()
            .filter(|step| !step.contains("gh ") && !step.contains("curl "));
        Self {
            script: local.collect::<Vec<_>>().join("\n"),
            environment: environment.as_str().unwrap().into(),
        }
    }

    fn of_github(name: &str) -> Self {
        let workflow = if name == "pull" { "drift" } else { name };
        let job = &yaml(&example(&format!("ci/github/{workflow}.yml")))["jobs"][name];
        Self::new(
            job["steps"]
                .as_array()
                .unwrap()
                .iter()
                .map(|step| &step["run"]),
            &job["environment"],
        )
    }

    fn of_gitlab(name: &str) -> Self {
        let job = &yaml(&example("ci/gitlab/gitlab-ci.yml"))[name];
        Self::new(
            job["script"].as_array().unwrap().iter(),
            &job["environment"]["name"],
        )
    }
}

/// The fleet example as a repository in `origin`, with a lab for each of its routers.
struct Team {
    world: World,
    labs: BTreeMap<String, Arc<Lab>>,
}

impl Team {
    fn new() -> Self {
        let (world, mut labs) = (World::new(), BTreeMap::new());
        copy_example(&world, "fleet", "origin");
        let mut config = yaml(&world.path("origin/routers.yaml"));
        let usual_version = config["defaults"]["rosVersion"].clone();
        for (id, router) in config["routers"].as_object_mut().unwrap() {
            let version = router.get("rosVersion").unwrap_or(&usual_version);
            let lab = start(Options {
                version: version.as_str().unwrap().parse().unwrap(),
                seed: "/user/group: [{name: review, policy: 'read,api,sensitive'}]\n\
                       /user: [{name: review, group: review, password: lab}]"
                    .into(),
                ..factory()
            });
            let local = lab.config(id, mikromcp::config::Transport::Api).entry();
            for key in ["host", "port", "tls"] {
                router[key] = local[key].clone();
            }
            labs.insert(id.clone(), lab);
        }
        world.write("origin/routers.yaml", format!("{config:#}"));
        let team = Self { world, labs };
        team.git("git init -b main && git add . && git commit -m fleet");
        team.git("git config receive.advertisePushOptions true");
        team
    }

    fn shell(&self, folder: &str, script: &str, variables: &[(&str, &str)]) -> Ran {
        let binary = Path::new(env!("CARGO_BIN_EXE_mikromcp")).parent().unwrap();
        let mut command = Command::new("bash");
        command
            .args(["-e", "-c", script])
            .current_dir(self.world.path(folder))
            .env_clear();
        command.env(
            "PATH",
            format!("{}:{}", binary.display(), std::env::var("PATH").unwrap()),
        );
        command
            .env("HOME", self.world.path("home"))
            .envs(variables.iter().copied());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        self.world.wait(command.spawn().unwrap())
    }

    fn git(&self, script: &str) -> String {
        let names = ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"]
            .map(|name| (name, "ops@example.com"));
        self.shell("origin", script, &names)
            .expect(0)
            .stdout
            .trim()
            .to_owned()
    }

    /// Runs a job in a fresh clone, `job`. `head` is the commit under review, and `plan` an earlier job's artifact.
    fn run(&self, job: &Job, head: &str, plan: Option<&str>) -> Ran {
        self.git("rm -rf ../job && git clone -b main . ../job");
        if let Some(plan) = plan {
            self.world.write("job/plan.json", plan);
        }
        let variables = [
            (
                "FLEET_USER",
                if job.environment == "routers-write" {
                    "admin"
                } else {
                    "review"
                },
            ),
            ("FLEET_PASS", "lab"),
            ("MIKROMCP_DATA_DIR", "data"),
            ("HEAD_SHA", head),
            ("CI_COMMIT_SHA", head),
            ("CI_DEFAULT_BRANCH", "main"),
            ("PUSH_URL", "../origin"),
            ("GITHUB_STEP_SUMMARY", "drift.md"),
        ];
        self.shell("job", &job.script, &variables)
    }

    /// Commits the working folder on a branch, and returns the comment and the artifact of its plan job.
    fn propose(&self, plan: &Job) -> (String, String) {
        let head =
            self.git("git switch -qC change && git add . && git commit -q --allow-empty -m change; git rev-parse @");
        let writes = self.writes();
        self.run(plan, &head, None).expect(0);
        assert_eq!(self.writes(), writes);
        (
            self.world.read("job/plan.md"),
            self.world.read("job/plan.json"),
        )
    }

    fn merge(&self, apply: &Job, plan: &str) -> Ran {
        self.git("git switch main && git merge --no-ff -m merge change");
        self.run(apply, "", Some(plan))
    }

    fn writes(&self) -> Vec<u64> {
        self.labs
            .values()
            .map(|lab| lab.counters().writes)
            .collect()
    }

    fn queues(&self, router: &str) -> Vec<String> {
        let rows = self.labs[router].rows("/queue/simple");
        rows.iter()
            .map(|row| format!("{} {}", row.str("name"), row.str("max-limit")))
            .collect()
    }
}

/// The edit comes back as a branch, and merging that writes to no router.
fn keep_a_hand_edit(team: &Team, job: fn(&str) -> Job) {
    let [plan, apply, drift, pull] = ["plan", "apply", "drift", "pull"].map(job);
    team.run(&pull, "", None).expect(0);
    assert_eq!(team.git("git branch --list hand-edits"), "");
    let raise = "/queue/simple/set [find name=farm] max-limit=1G/1G";
    team.labs["tartu-tower"].edit(raise).unwrap();
    let writes = team.writes();
    team.run(&pull, "", None).expect(0);
    assert!(
        team.world
            .read("job/pull.md")
            .contains("/queue/simple `farm` was changed")
    );
    let changed = team.git("git switch -q hand-edits && git diff --name-only main");
    assert_eq!(changed, "state/40-exceptions/tartu-tower.yaml");
    team.merge(&apply, &team.propose(&plan).1).expect(0);
    team.run(&drift, "", None).expect(0);
    assert_eq!(team.writes(), writes);
}

fn a_week_of_work(job: fn(&str) -> Job) {
    let (team, [plan, apply, drift]) = (Team::new(), ["plan", "apply", "drift"].map(job));
    team.run(&drift, "", None).expect(2);
    team.merge(&apply, &team.propose(&plan).1).expect(0);
    team.run(&drift, "", None).expect(0);

    // One subscriber leaves and another comes. Only their tower is written to.
    let subscribers = team
        .world
        .read(SUBSCRIBERS)
        .replace("sawmill,tartu-tower,11", "dairy,tartu-tower,12");
    team.world
        .write(SUBSCRIBERS, subscribers.replace("53:21", "53:22"));
    let ((comment, saved), writes) = (team.propose(&plan), team.writes());
    assert!(
        ["tartu-tower", "sawmill", "dairy"]
            .iter()
            .all(|word| comment.contains(word)),
        "{comment}"
    );
    team.merge(&apply, &saved).expect(0);
    let agreed = ["farm 10000000/50000000", "dairy 20000000/100000000"];
    assert_eq!(team.queues("tartu-tower"), agreed);
    assert_eq!(team.writes()[..3], writes[..3]);
    assert_eq!(
        std::fs::read_dir(team.world.path("job/data/journal"))
            .unwrap()
            .count(),
        1
    );

    let raise = |limit| {
        team.labs["tartu-tower"].edit(&format!(
            "/queue/simple/set [find name=farm] max-limit={limit}"
        ))
    };
    raise("1G/1G").unwrap();
    team.run(&drift, "", None).expect(2);
    let report = team.world.read("job/drift.md");
    assert!(
        report.contains("tartu-tower") && report.contains("/queue/simple"),
        "{report}"
    );

    // An empty pull request repairs it, unless the router has changed again since the review.
    let (_, saved) = team.propose(&plan);
    raise("2G/2G").unwrap();
    let refused = team.merge(&apply, &saved).expect(1);
    assert!(refused.stderr.contains("PLAN_STALE"), "{refused}");
    assert_eq!(team.queues("tartu-tower")[0], "farm 2000000000/2000000000");
    team.merge(&apply, &team.propose(&plan).1).expect(0);
    assert_eq!(team.queues("tartu-tower"), agreed);
    team.run(&drift, "", None).expect(0);

    keep_a_hand_edit(&team, job);

    // A pull request's own routers.yaml gets no connection, and its links are not followed.
    let stranger = start(factory());
    let mut config = yaml(&team.world.path("origin/routers.yaml"));
    config["routers"]["riga-office"]["port"] = stranger.port(mikromcp::lab::Service::Api).into();
    team.world.write("origin/routers.yaml", config.to_string());
    std::os::unix::fs::symlink("../routers.yaml", team.world.path("origin/state/link.txt"))
        .unwrap();
    team.propose(&plan);
    assert_eq!(stranger.counters().connections, 0);
    assert_eq!(team.world.read("job/state/link.txt"), "../routers.yaml");
}

#[test]
fn the_github_workflows_carry_a_change_and_repair_drift() {
    a_week_of_work(Job::of_github);
}

#[test]
fn the_gitlab_jobs_carry_a_change_and_repair_drift() {
    a_week_of_work(Job::of_gitlab);
}

#[test]
fn the_pods_of_the_kubernetes_job_apply_each_router_once() {
    let (team, job) = (Team::new(), yaml(&example("ci/kubernetes/job.yaml")));
    let (_, saved) = team.propose(&Job::of_github("plan"));
    let command = job["spec"]["template"]["spec"]["containers"][0]["command"][2]
        .as_str()
        .unwrap();
    let mut applies = vec![0; team.labs.len()];
    for index in 0..job["spec"]["completions"].as_u64().unwrap() {
        let pod = Job {
            script: format!("JOB_COMPLETION_INDEX={index}\n{command}"),
            environment: "routers-write".into(),
        };
        for lab in team.labs.values() {
            lab.reset_counters();
        }
        team.run(&pod, "", Some(&saved)).expect(0);
        for (applies, lab) in applies.iter_mut().zip(team.labs.values()) {
            if lab.counters().requests > 0 {
                *applies += 1;
            }
        }
    }
    assert_eq!(applies, [1; 4]);
    team.run(&Job::of_github("drift"), "", None).expect(0);
}
