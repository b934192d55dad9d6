//! A job, with all that deciding about it needs, for tests.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::settle::Frame;
use super::sizer::Sizer;
use super::spec::Spec;
use super::sweep::Sweep;
use crate::api::SimulationJob;
use crate::operator::LauncherImage;
use crate::operator::history::{Methods, Models};
use crate::operator::resources::{Room, Surroundings, Wishes};

pub const MIB: u64 = 1 << 20;

pub struct Fixture {
    pub job: SimulationJob,
    pub spec: Spec,
    pub sweep: Sweep,
    pub room: Room,
    pub models: Models,
}

pub fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

/// A template that asks for 100 MiB, with `more` merged into its container.
pub fn template(more: Value) -> Value {
    let requests = json!({ "cpu": 1, "memory": "100Mi" });
    let container =
        json!({ "name": "sim", "image": "lammps", "command": ["lmp"], "resources": { "requests": requests } });
    json!({ "spec": { "containers": [merged(container, more)] } })
}

pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

impl Fixture {
    /// A job with `more` merged into its spec, under a profile that allows 1000 MiB and has no history.
    pub fn new(more: Value) -> Self {
        let metadata = json!({ "name": "melt", "uid": "0123abcd-ef" });
        let job = json!({ "metadata": metadata, "spec": merged(json!({ "template": template(json!({})) }), more) });
        let job: SimulationJob = serde_json::from_value(job).unwrap();
        let launcher = LauncherImage { name: "simsize".into(), pull_policy: "Never".into() };
        let spec = Spec::new(&job, Some(&launcher)).unwrap();
        let memory = Wishes { min: None, max: Some((1000 * MIB) as f64) };
        Self {
            sweep: Sweep::new(&job.spec.sweep.clone().unwrap_or_default(), None).unwrap(),
            room: Room::new(
                &spec.template.pod,
                &spec.template.sized,
                memory,
                Wishes::default(),
                &Surroundings::default(),
            ),
            models: Models::fit("melt", Vec::new(), Methods::default()),
            spec,
            job,
        }
    }

    pub fn sizer(&self, second: i64) -> Sizer<'_> {
        let frame = Frame { spec: &self.spec, sweep: &self.sweep, room: &self.room, now: at(second) };
        Sizer { frame, models: &self.models }
    }

    pub fn first_attempt(&self) -> Attempt {
        self.sizer(0).attempt(0, None, 0)
    }
}
