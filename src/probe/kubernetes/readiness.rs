//! When each kind is ready, unless the user says. The rules are those of kstatus, except that a Job
//! must have finished, a Pod must not have failed, and a load balancer must have an address.

use super::object::Object;
use crate::kubernetes::GroupVersion;
use crate::verdict::{Shut, Verdict};

pub type Rule = fn(Object<'_>) -> Verdict;

/// `None` for a kind that is ready by existing.
pub fn rule(api: &GroupVersion, kind: &str) -> Option<Rule> {
    Some(match (api.group.as_str(), kind) {
        ("apps", "Deployment") => deployment,
        ("apps", "StatefulSet") => stateful_set,
        ("apps", "DaemonSet") => daemon_set,
        ("batch", "Job") => job,
        ("", "Pod") => pod,
        ("", "PersistentVolumeClaim") => |claim| phase(claim, "Bound"),
        ("", "Service") => service,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => definition,
        _ if api.is_built_in() => return None,
        _ => custom,
    })
}

fn deployment(deployment: Object<'_>) -> Verdict {
    let progress = deployment.condition("Progressing");
    let reason = progress.map(|condition| condition.text("reason"));
    if reason.as_deref() == Some("ProgressDeadlineExceeded") {
        return Err(Shut::hopeless("its rollout has stalled (ProgressDeadlineExceeded)"));
    }
    let wanted = replicas(deployment)?;
    at_least(deployment, wanted, "status.updatedReplicas", "updated")?;
    none_spare(deployment, wanted)?;
    at_least(deployment, wanted, "status.readyReplicas", "ready")?;
    at_least(deployment, wanted, "status.availableReplicas", "available")?;
    // Without a deadline, the controller does not keep this condition.
    let has_deadline =
        deployment.number("spec.progressDeadlineSeconds").is_some_and(|it| it < i32::MAX.into());
    if has_deadline && reason.as_deref() != Some("NewReplicaSetAvailable") {
        let reason = progress.map(Object::reason).unwrap_or_default();
        return Err(Shut::not_yet(format!("its rollout has not finished{reason}")));
    }
    deployment.require("Available", "True")
}

fn stateful_set(set: Object<'_>) -> Verdict {
    let wanted = replicas(set)?;
    at_least(set, wanted, "status.readyReplicas", "ready")?;
    none_spare(set, wanted)?;
    if set.text("spec.updateStrategy.type") == "OnDelete" {
        return Ok(());
    }
    let held_back = set.number("spec.updateStrategy.rollingUpdate.partition").unwrap_or_default();
    at_least(set, wanted.saturating_sub(held_back), "status.updatedReplicas", "updated")
}

fn daemon_set(set: Object<'_>) -> Verdict {
    ensure_seen(set)?;
    let wanted = set.number("status.desiredNumberScheduled").unwrap_or_default();
    at_least(set, wanted, "status.currentNumberScheduled", "scheduled")?;
    at_least(set, wanted, "status.updatedNumberScheduled", "updated")?;
    at_least(set, wanted, "status.numberReady", "ready")?;
    at_least(set, wanted, "status.numberAvailable", "available")
}

fn job(job: Object<'_>) -> Verdict {
    if let Some(failure) = job.condition("Failed").filter(|it| it.text("status") == "True") {
        return Err(Shut::hopeless(format!("it has failed{}", failure.reason())));
    }
    job.require("Complete", "True").map_err(|_| {
        let [active, succeeded, failed] = ["status.active", "status.succeeded", "status.failed"]
            .map(|path| job.number(path).unwrap_or_default());
        Shut::not_yet(format!(
            "it has not finished: {active} active, {succeeded} succeeded and {failed} failed"
        ))
    })
}

fn pod(pod: Object<'_>) -> Verdict {
    let verdict = phase(pod, "Succeeded")
        .or_else(|_| phase(pod, "Running").and_then(|()| pod.require("Ready", "True")));
    verdict.map_err(|mut shut| {
        let containers = ["status.initContainerStatuses", "status.containerStatuses"].into_iter();
        let mut containers =
            containers.filter_map(|path| pod.at(path)).flat_map(|it| it.children());
        let waiting = containers.find_map(|it| Object(it).word("state.waiting.reason"));
        let cause = waiting.or_else(|| pod.condition("PodScheduled")?.word("reason"));
        shut.reason.extend(cause.map(|cause| format!(": {cause}")));
        shut
    })
}

fn service(service: Object<'_>) -> Verdict {
    if service.text("spec.type") == "LoadBalancer"
        && service.at("status.loadBalancer.ingress").is_none()
    {
        return Err(Shut::not_yet("its load balancer has no address"));
    }
    Ok(())
}

fn definition(definition: Object<'_>) -> Verdict {
    definition.require("NamesAccepted", "True")?;
    definition.require("Established", "True")
}

fn custom(object: Object<'_>) -> Verdict {
    object.require("Ready", "True").map_err(|shut| {
        if object.condition("Ready").is_some() {
            return shut;
        }
        let example = object.conditions().into_iter().find_map(|condition| condition.word("type"));
        shut.with_cure(format!(
            "If its controller sets none, say what to wait for: conditions = {{ {} = \"True\" }}, \
             \"fields\" or \"same\". conditions = {{}} asks only that it exists.",
            example.as_deref().unwrap_or("TYPE")
        ))
    })
}

fn phase(object: Object<'_>, wanted: &str) -> Verdict {
    match object.word("status.phase") {
        Some(phase) if phase == wanted => Ok(()),
        Some(phase) => Err(Shut::not_yet(format!("it is {phase}"))),
        None => Err(Shut::not_yet("it has no phase")),
    }
}

/// The server gives a new workload a status of zeros, which would satisfy one that wants no pods.
fn ensure_seen(workload: Object<'_>) -> Verdict {
    let observed = workload.at("status.observedGeneration");
    observed.map(drop).ok_or_else(|| Shut::not_yet("its controller has not seen it"))
}

fn replicas(workload: Object<'_>) -> Verdict<i64> {
    ensure_seen(workload).map(|()| workload.number("spec.replicas").unwrap_or(1))
}

fn at_least(workload: Object<'_>, wanted: i64, path: &str, state: &str) -> Verdict {
    match workload.number(path).unwrap_or_default() {
        count if count >= wanted => Ok(()),
        count => Err(Shut::not_yet(format!("{count} of {wanted} replicas are {state}"))),
    }
}

fn none_spare(workload: Object<'_>, wanted: i64) -> Verdict {
    match workload.number("status.replicas").unwrap_or_default() {
        count if count <= wanted => Ok(()),
        count => Err(Shut::not_yet(format!("it has {count} replicas, and wants {wanted}"))),
    }
}
