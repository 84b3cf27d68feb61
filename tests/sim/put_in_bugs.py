#!/usr/bin/python3
"""Shows that the simulation can fail: puts one bug at a time into a copy of the tree, and runs seeds
until a promise is broken. Arguments choose bugs by number. With --check, it only checks that each
bug still has its place in the code."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build" / "bugs"


@dataclass
class Bug:
    name: str
    file: str
    right: str
    wrong: str


BUGS = [
    Bug("Drop a reservation once its pod is bound", "controllers/ledger/reservation_cache.cc",
        "!is_running_on(context_.caches.pod(reservation.uid), node) &&", ""),
    Bug("Drop a reservation after a timeout", "controllers/ledger/reservation_reaper.cc",
        "    fence(pod);",
        """const LiveReservation oldest = live.front();
           reservations_.mark_dead(oldest.node, oldest.reservation);"""),
    Bug("Take a cached pod version as proof", "controllers/ledger/reservation_reaper.cc",
        "    return verify(pod);",
        """for (const LiveReservation& one : std::vector(live)) {
             if (cached && cached->meta.resource_version != one.reservation.version) {
               reservations_.mark_dead(one.node, one.reservation);
             }
           }
           return verify(pod);"""),
    Bug("Overwrite a reservation", "controllers/ledger/ledger_writer.cc",
        "  faults_.write_into(next);",
        """for (Reservation& reservation : next.reservations) {
             const auto pod = context_.caches.pod(reservation.uid);
             if (pod && !pod->bound()) reservation = reservation_for(*pod);
           }
           faults_.write_into(next);"""),
    Bug("Bind without the version", "controllers/scheduling/binder.cc",
        "reservation.uid, reservation.version}", "reservation.uid}"),
    Bug("Give a pull the healthy deadline", "reconcilers/health/deadlines.cc",
        "return limits.image_pull_deadline;", "return limits.healthy_deadline;"),
    Bug("Start the healthy deadline at the bind", "reconcilers/health/deadlines.cc",
        "WallTime since = evidence_.first_seen.value_or(whole_seconds(now_));",
        "WallTime since = bound_;"),
    Bug("Let the progress deadline run out in a pull", "reconcilers/deployment/progress.cc",
        "return is_before_start(pod.stage) ||", "return"),
    Bug("Count a rejected pod as failed", "reconcilers/job/counting.cc",
        "status.health, events)) {", "status.health, events)) { ++status.failed;"),
    Bug("Forget that an index has a pod", "reconcilers/job/manage_pods.cc",
        "taken.push_back(tracked.index.value_or(-1));",
        "taken.push_back(tracked.pod ? -1 : tracked.index.value_or(-1));"),
    Bug("Believe the nodes' clocks", "controllers/workload/workload_controller.cc",
        "state.clock.restate(observed.pods, observed.events, now);", "std::ignore = now;"),
    Bug("Promote canaries as soon as they are available", "reconcilers/deployment/canary_steps.cc",
        "canaries_.passed < wanted", "canaries_.available < wanted"),
    Bug("Let a promotion pass every step", "model/canary.cc", ".value_or(0) >= step", ".value_or(0) >= 1"),
    Bug("Go on while a check still runs", "reconcilers/deployment/canary_steps.cc",
        '!(check && holds(check->status.conditions, "Complete"))', "!check"),
    Bug("Let a pod preempt its own workload", "packer/preemption/preemptor.cc",
        "!share_workload(pod, victim) &&", "(share_workload(pod, victim) || pod.may_preempt) &&"),
]


def run(*command: str) -> None:
    subprocess.run(command, cwd=COPY, check=True, stdout=subprocess.DEVNULL)


def first_violation(bug: Bug) -> str | None:
    path = COPY / bug.file
    sound = path.read_text()
    try:
        path.write_text(sound.replace(bug.right, bug.wrong))
        run("cmake", "--build", "build", "--target", "sim_test")
    finally:
        path.write_text(sound)
    output = subprocess.run(
        [COPY / "build/tests/sim_test", "--gtest_filter=Simulation.*", "--gtest_break_on_failure"],
        env={"STOWAGE_SEEDS": "1-20000", **os.environ}, capture_output=True, text=True, check=False)
    found = re.search(r"STOWAGE_SEEDS=(\d+) ([^:\n]+)", output.stdout)
    return f"seed {found[1]}, {found[2]}" if found else None


def main() -> None:
    for bug in BUGS:
        if (ROOT / bug.file).read_text().count(bug.right) != 1:
            sys.exit(f"error: {bug.file} no longer has the place for: {bug.name}")
    if sys.argv[1:] == ["--check"]:
        return
    COPY.mkdir(parents=True, exist_ok=True)
    run("git", "-C", str(ROOT), "checkout-index", "--all", "--force", f"--prefix={COPY}/")
    run("cmake", "--preset", "release")
    missed = False
    for number in [int(word) for word in sys.argv[1:]] or range(1, len(BUGS) + 1):
        violation = first_violation(BUGS[number - 1])
        print(f"{number}. {BUGS[number - 1].name}: {violation or 'NOT CAUGHT'}", flush=True)
        missed = missed or violation is None
    sys.exit(missed)


if __name__ == "__main__":
    main()
