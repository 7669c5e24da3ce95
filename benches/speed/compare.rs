//! The same change by mikromcp, OpenTofu and Ansible, from the same starting point, on the same router.

use mikromcp::lab::Latency;
use mikromcp::router::{Client, DEFAULT_TIMEOUT, Query};
use serde_json::{Value, json};

use crate::rig::{RUNTIME, Rig, SATELLITE, Seconds, WAN, table, typical};
use crate::terraform::{NTP_SERVERS, PARALLELISMS, Terraform};
use crate::workloads::{self, Workload};
use crate::{Args, Link, Result, ansible};

const OUR_COLUMNS: [&str; 6] = [
    "workload",
    "steps",
    "API",
    "round trips",
    "REST",
    "round trips",
];

pub fn run(args: &Args) -> Result<()> {
    let mut workloads = match &args.workloads {
        Some(folder) => workloads::read(folder)?,
        None => workloads::built_in(args.seed),
    };
    workloads.retain(|(name, _)| args.wants(name));
    let mut rig = Rig::chosen(args)?;
    if rig.lab.is_none() {
        return compare("Your router", args, &rig, &workloads, true);
    }
    for link in &args.link {
        let latency: Latency = match link {
            Link::Wan => WAN,
            Link::Satellite => SATELLITE,
        };
        rig.set_latency(latency);
        let title = format!("{} ms away", latency.round_trip.as_millis());
        // At 600 ms, a peer that sends 10,000 rows one by one takes hours.
        compare(&title, args, &rig, &workloads, *link == Link::Wan)?;
    }
    Ok(())
}

fn compare(
    title: &str,
    args: &Args,
    rig: &Rig,
    workloads: &[(String, Workload)],
    with_peers: bool,
) -> Result<()> {
    let mut columns = OUR_COLUMNS.map(str::to_owned).to_vec();
    let mut terraform = None;
    if with_peers && !args.no_terraform {
        terraform = Some(Terraform::new(args, rig)?);
        columns.extend(PARALLELISMS.map(|width| format!("OpenTofu, {width} at a time")));
    }
    let has_ansible = with_peers && !args.no_ansible;
    if has_ansible {
        columns.push("Ansible".into());
    }
    if terraform.is_some() || has_ansible {
        columns.push("API against the fastest peer".into());
    }
    table(title, &Vec::from_iter(columns.iter().map(String::as_str)));

    for (name, workload) in workloads {
        write_states(rig, workload)?;
        let race = |has_work| Race {
            args,
            rig,
            terraform: terraform.as_ref(),
            has_ansible,
            workload,
            has_work,
        };
        println!("| `{name}` | {} |", race(true).run()?);
        if name == "site" {
            println!("| `{name}`, nothing to do | {} |", race(false).run()?);
        }
        rig.reset("blank.yaml")?;
    }
    Ok(())
}

fn write_states(rig: &Rig, Workload { seed, desired }: &Workload) -> Result<()> {
    let blank = blank(rig, desired)?;
    let mut start = blank.clone();
    for (menu, rows) in seed.as_object().into_iter().flatten() {
        start[menu] = rows.clone();
    }
    let mut for_provider = desired.clone();
    if let Some(menus) = for_provider.as_object_mut() {
        menus.shift_remove(NTP_SERVERS);
    }
    rig.home.state("blank.yaml", &blank)?;
    rig.home.state("start.yaml", &start)?;
    rig.home.state("desired.yaml", desired)?;
    rig.home.state("provider.yaml", &for_provider)
}

/// The workload's lists empty, and its settings as the router has them now.
fn blank(rig: &Rig, desired: &Value) -> Result<Value> {
    let client = Client::new(&rig.api, rig.login.clone(), DEFAULT_TIMEOUT)?;
    let mut state = json!({});
    for (menu, content) in desired.as_object().into_iter().flatten() {
        state[menu] = match content.as_object() {
            None => json!([]),
            Some(settings) => {
                let live = rig
                    .untimed(|| RUNTIME.block_on(client.read(&Query::all(menu))))?
                    .and_then(|mut rows| rows.pop());
                let live = live.ok_or(format!("the router has no {menu}"))?.fields;
                settings
                    .keys()
                    .map(|name| (name.clone(), json!(live.get(name))))
                    .collect()
            }
        };
    }
    Ok(state)
}

/// One row of the table.
struct Race<'a> {
    args: &'a Args,
    rig: &'a Rig,
    terraform: Option<&'a Terraform>,
    has_ansible: bool,
    workload: &'a Workload,
    /// Otherwise each tool finds the router as it should be.
    has_work: bool,
}

impl Race<'_> {
    /// Ours goes first, so that a workload which would lock us out is refused before a peer runs it.
    fn run(&self) -> Result<String> {
        self.go_to_start()?;
        let plan = self.plan("desired.yaml", if self.has_work { 2 } else { 0 })?;
        let steps = plan["routers"][0]["steps"].as_array().map_or(0, Vec::len);
        let (api, api_trips) = self.ours(&self.rig.api.id)?;
        let (rest, rest_trips) = self.ours(&self.rig.rest.id)?;
        let mut cells = vec![
            steps.to_string(),
            api.to_string(),
            api_trips,
            rest.to_string(),
            rest_trips,
        ];

        let mut theirs = Vec::new();
        if let Some(terraform) = self.terraform {
            for parallelism in PARALLELISMS {
                theirs.push(self.with_terraform(terraform, parallelism)?);
            }
        }
        if self.has_ansible {
            theirs.push(self.with_ansible()?);
        }
        let stopped = || format!("stopped after {} s", self.args.limit);
        cells.extend(
            theirs
                .iter()
                .map(|time| time.map_or_else(stopped, |it| it.to_string())),
        );
        if !theirs.is_empty() {
            let fastest = theirs.iter().flatten().map(|time| time.0).reduce(f64::min);
            cells.push(fastest.map_or_else(String::new, |time| format!("{:.1}x", time / api.0)));
        }
        Ok(cells.join(" | "))
    }

    fn go_to_start(&self) -> Result<()> {
        let file = if self.has_work {
            "start.yaml"
        } else {
            "desired.yaml"
        };
        self.rig.reset(file)
    }

    fn plan(&self, file: &str, expected: i32) -> Result<Value> {
        let rig = self.rig;
        let plan = format!("plan {file} --detailed-exitcode --router {}", rig.api.id);
        Ok(rig.untimed(|| rig.home.json(&plan, expected))?.1)
    }

    /// The median time, and the fewest serial round trips. Only a lab counts those.
    fn ours(&self, router_id: &str) -> Result<(Seconds, String)> {
        let lab = self.rig.lab.as_ref();
        let mut round_trips = Vec::new();
        let time = typical(|| {
            self.go_to_start()?;
            if let Some(lab) = lab {
                lab.reset_counters();
            }
            let apply = format!("apply desired.yaml --yes --router {router_id}");
            let time = self.rig.home.time(&apply, 0)?;
            round_trips.extend(lab.map(|lab| lab.round_trips()));
            self.plan("desired.yaml", 0)?;
            Ok(time)
        })?;
        let fewest = round_trips.iter().min();
        Ok((time, fewest.map_or_else(String::new, u64::to_string)))
    }

    /// It knows only the rows that it has made, so it makes the starting ones too, off the clock.
    /// `None` if either run was stopped, as when the provider hangs.
    fn with_terraform(&self, terraform: &Terraform, parallelism: usize) -> Result<Option<Seconds>> {
        let Workload { seed, desired } = self.workload;
        let limit = self.args.limit;
        self.rig.reset("blank.yaml")?;
        terraform.forget()?;
        let start = if self.has_work { seed } else { desired };
        if terraform.apply(start, PARALLELISMS[1], limit)?.is_none() {
            return Ok(None);
        }
        let time = terraform.apply(desired, parallelism, limit)?;
        if time.is_some() {
            self.plan("provider.yaml", 0)?;
        }
        Ok(time)
    }

    fn with_ansible(&self) -> Result<Option<Seconds>> {
        self.go_to_start()?;
        let time = ansible::apply(self.args, self.rig, &self.workload.desired)?;
        if time.is_some() {
            self.plan("desired.yaml", 0)?;
        }
        Ok(time)
    }
}
