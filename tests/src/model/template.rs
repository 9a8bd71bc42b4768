//! The settings that the model takes from `template.yaml`.

use std::time::Duration;

use anyhow::ensure;
use serde_norway::Value;

/// With any other, the model would go on as if it had its default.
const MODELLED: [&str; 7] = [
    "SenderConcurrency",
    "SlowSenderConcurrency",
    "WorkerConcurrency",
    "DispatchersPerShard",
    "FairQueues",
    "WarmWriteUnits",
    "CloudWatchDashboard",
];

#[derive(Clone)]
pub struct Template(Value);

#[derive(Clone, Copy)]
pub struct FunctionSettings {
    pub megabytes: f64,
    pub timeout: Duration,
}

pub struct QueueSettings {
    pub function: String,
    pub batch: usize,
    pub concurrency: usize,
    pub visibility: Duration,
    pub most_receives: u32,
}

fn text(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_else(|| panic!("{other:?} is neither text nor a number")).to_owned(),
    }
}

impl Default for Template {
    fn default() -> Self {
        Self(serde_norway::from_str(include_str!("../../../template.yaml")).expect("the template is YAML"))
    }
}

impl Template {
    /// With a parameter's value in place of its default.
    pub fn with(mut self, name: &str, value: impl ToString) -> anyhow::Result<Self> {
        ensure!(MODELLED.contains(&name), "the model takes only these parameters: {}", MODELLED.join(", "));
        let value = value.to_string();
        let parameter = &mut self.0["Parameters"][name];
        if let Some(allowed) = parameter["AllowedValues"].as_sequence() {
            let allowed: Vec<_> = allowed.iter().map(text).collect();
            ensure!(allowed.contains(&value), "{name} must be one of {}", allowed.join(", "));
        } else {
            let [least, most] = ["MinValue", "MaxValue"].map(|bound| parameter[bound].as_u64().unwrap_or_default());
            ensure!(value.parse().is_ok_and(|n| (least..=most).contains(&n)), "{name} must be from {least} to {most}");
        }
        parameter["Default"] = value.into();
        Ok(self)
    }

    pub fn parameter(&self, name: &str) -> String {
        text(&self.0["Parameters"][name]["Default"])
    }

    /// A number, or a `!Ref` to a parameter that is one.
    fn number(&self, value: &Value) -> u64 {
        let text = if let Value::Tagged(name) = value { self.parameter(&text(&name.value)) } else { text(value) };
        text.parse().expect("a whole number")
    }

    fn resources(&self) -> impl Iterator<Item = (String, &Value)> {
        self.0["Resources"].as_mapping().into_iter().flatten().map(|(name, resource)| (text(name), resource))
    }

    fn properties(&self, resource: &str) -> &Value {
        &self.0["Resources"][resource]["Properties"]
    }

    /// Each trigger of this type, with its function's name.
    fn triggers(&self, kind: &str) -> impl Iterator<Item = (String, &Value)> {
        self.resources().flat_map(move |(function, resource)| {
            let events = resource["Properties"]["Events"].as_mapping().into_iter().flatten().map(|(_, event)| event);
            events.filter(move |event| event["Type"] == kind).map(move |event| (function.clone(), &event["Properties"]))
        })
    }

    pub fn function(&self, name: &str) -> FunctionSettings {
        let setting = |key| self.number(self.properties(name).get(key).unwrap_or(&self.0["Globals"]["Function"][key]));
        FunctionSettings { megabytes: setting("MemorySize") as f64, timeout: Duration::from_secs(setting("Timeout")) }
    }

    pub fn queue(&self, name: &str) -> QueueSettings {
        let is_its_trigger = |(_, trigger): &(String, &Value)| text(&trigger["Queue"]) == format!("{name}.Arn");
        let (function, trigger) = self.triggers("SQS").find(is_its_trigger).expect("the queue has a trigger");
        assert!(trigger.get("MaximumBatchingWindowInSeconds").is_none(), "the model has no batching window");
        let queue = self.properties(name);
        QueueSettings {
            function,
            batch: self.number(&trigger["BatchSize"]) as usize,
            concurrency: self.number(&trigger["ScalingConfig"]["MaximumConcurrency"]) as usize,
            visibility: Duration::from_secs(self.number(&queue["VisibilityTimeout"])),
            most_receives: self.number(&queue["RedrivePolicy"]["maxReceiveCount"]) as u32,
        }
    }

    /// The stream's batch size, and the batches at once from each shard.
    pub fn stream(&self) -> (usize, usize) {
        let (_, trigger) = self.triggers("DynamoDB").next().expect("the stream has a trigger");
        assert!(trigger.get("MaximumBatchingWindowInSeconds").is_none(), "the model has no batching window");
        (self.number(&trigger["BatchSize"]) as usize, self.number(&trigger["ParallelizationFactor"]) as usize)
    }

    pub fn repair_interval(&self) -> Duration {
        let (_, trigger) = self.triggers("Schedule").next().expect("repair has a schedule");
        let minutes: String = text(&trigger["Schedule"]).chars().filter(char::is_ascii_digit).collect();
        Duration::from_mins(minutes.parse().expect("a rate in minutes"))
    }

    pub fn polled_queues(&self) -> usize {
        self.triggers("SQS").count()
    }

    /// How many resources of this type a stack has with these parameters.
    pub fn count(&self, kind: &str) -> usize {
        let is_made = |resource: &Value| {
            resource.get("Condition").is_none_or(|condition| self.holds(&self.0["Conditions"][text(condition)]))
        };
        self.resources().filter(|(_, resource)| resource["Type"] == kind && is_made(resource)).count()
    }

    fn holds(&self, condition: &Value) -> bool {
        match condition {
            Value::Tagged(not) if not.tag == "Not" => !self.holds(&not.value[0]),
            Value::Tagged(equals) if equals.tag == "Equals" => {
                self.parameter(&text(&equals.value[0])) == text(&equals.value[1])
            }
            other => panic!("the model cannot read the condition {other:?}"),
        }
    }
}
