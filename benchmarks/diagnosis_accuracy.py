"""How often `gd.diagnose` names the right cause, and what taking its advice does.

python -m benchmarks.diagnosis_accuracy [planted|hard|unseen] [runs of each kind] [first seed]
"""

import argparse
from collections import defaultdict

import numpy as np

import gdlib as gd
from tests.support import hard_runs, planted_runs
lazy from benchmarks import autograd_runs, unseen_runs  # these need PyTorch


def generate_cases(set_name, seed):
    """Yield each run's kind, its accepted causes, its trace, and any `Case` to be fixed."""
    if set_name == "planted":
        for cause in planted_runs.CAUSES:
            case = planted_runs.plant_cause(cause, planted_runs.FAMILIES["held-out"], seed)
            is_retryable = cause in planted_runs.RETRYABLE_CAUSES
            yield cause, [cause], case.trace, case if is_retryable else None
        return
    modules = [hard_runs, autograd_runs] if set_name == "hard" else [unseen_runs]
    for module in modules:
        for scenario in module.SCENARIOS:
            yield scenario.__name__, scenario.causes, scenario(np.random.default_rng(seed)), None


def score_diagnosis(diagnosis, causes, case):
    """Return whether `diagnosis` passes each measure that applies to it."""
    outcomes = {"named first": diagnosis.causes[0] in causes}
    if diagnosis.changes:
        is_worse = hard_runs.is_worse_after_retry(diagnosis.trace, diagnosis)
        outcomes["no worse after retry()"] = not is_worse
    if case:
        outcomes["cured by one retry()"] = planted_runs.is_fixed_by_retry(case, diagnosis)
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", choices=["planted", "hard", "unseen"], default="unseen")
    parser.add_argument("run_count", nargs="?", type=int, default=5)
    parser.add_argument("first_seed", nargs="?", type=int, default=0)
    options = parser.parse_args()
    results = defaultdict(list)
    for seed in range(options.first_seed, options.first_seed + options.run_count):
        for kind, causes, trace, case in generate_cases(options.set, seed):
            diagnosis = gd.diagnose(trace)
            outcomes = score_diagnosis(diagnosis, causes, case)
            for measure, passed in outcomes.items():
                results[measure].append(passed)
            if not all(outcomes.values()):
                print(f"{kind}, {outcomes}:\n{diagnosis}\n", flush=True)
    for measure, passes in results.items():
        print(f"{measure}: {sum(passes)} of {len(passes)}")


if __name__ == "__main__":
    main()
