"""A class on the hub of docs/hosting.md, on loopback. As root: python -m benchmarks.hub [STUDENTS]

Each student logs in for the first time and runs a lesson. Then each moves one of its step sliders
once a second. One student does so alone first, as the baseline.
"""

import asyncio
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import numpy as np
import psutil

from tests.support.hub import get_skip_reason, run_hub

STUDENT_COUNT = 30
LESSON = "03_batch_gradient_descent.ipynb"
BASELINE_MOVE_COUNT = 40
MOVE_COUNT = 15


async def run_lesson(student, stack):
    """Run the lesson in a new kernel. Return it, and the state of each step slider by its id."""
    kernel = await stack.enter_async_context(student.open_kernel())
    sliders = {}
    for cell in await asyncio.to_thread(student.read_code_cells, LESSON):
        for message_type, reply in await kernel.run(cell):
            if (
                message_type == "comm_open"
                and reply["data"]["state"]["_model_name"] == "IntSliderModel"
            ):
                sliders[reply["comm_id"]] = reply["data"]["state"]
    return kernel, sliders


async def move_slider(kernel, sliders, rng):
    """Move a random slider, and return the seconds until the new frame arrives."""
    slider, state = rng.choice(list(sliders.items()))
    state["value"] = rng.choice([n for n in range(state["max"] + 1) if n != state["value"]])
    update = {"method": "update", "state": {"value": state["value"]}, "buffer_paths": []}
    start_time = time.perf_counter()
    seconds = None
    async for _, reply in kernel.send("comm_msg", comm_id=slider, data=update):
        if 'class="gd-status"' in str(reply.get("data", {}).get("state", {}).get("value")):
            seconds = time.perf_counter() - start_time
    if seconds is None:
        raise RuntimeError("A move drew no frame, or an error.")
    return seconds


async def move_repeatedly(session, seed):
    """Move a slider once a second, and return the latency of each move."""
    rng = random.Random(seed)
    first_move_time = time.perf_counter() + rng.random()
    latencies = []
    for second in range(MOVE_COUNT):
        due_time = first_move_time + second
        await asyncio.sleep(due_time - time.perf_counter())
        delay = time.perf_counter() - due_time  # waiting for the last frame counts too
        latencies.append(delay + await move_slider(*session, rng))
    return latencies


def measure_cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def measure_megabytes(processes):
    """Return the total proportional set size, which counts a shared page once."""
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def print_latencies(name, latencies):
    median, percentile_95 = 1000 * np.percentile(latencies, [50, 95])
    print(
        f"{name}: median {median:.0f} ms, 95th percentile {percentile_95:.0f} ms, "
        f"{len(latencies)} moves"
    )


async def run_benchmark(hub, students):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(len(students)))
    errors = []

    def list_hub_processes():
        return [hub.process, *hub.process.children(recursive=True)]

    async def run_concurrently(name, jobs):
        start_time = time.perf_counter()
        initial_cpu_seconds = measure_cpu_seconds(list_hub_processes())
        system_times = psutil.cpu_times()
        results = await asyncio.gather(*jobs, return_exceptions=True)
        errors.extend(result for result in results if isinstance(result, Exception))
        seconds = time.perf_counter() - start_time
        cpu_seconds = measure_cpu_seconds(list_hub_processes()) - initial_cpu_seconds
        idle_seconds = psutil.cpu_times().idle - system_times.idle
        print(
            f"{name}: {seconds:.0f} s, {cpu_seconds:.1f} s of processor, {idle_seconds:.1f} s idle",
            flush=True,
        )
        return [result for result in results if not isinstance(result, Exception)]

    async with AsyncExitStack() as stack:
        await run_concurrently("All log in", [asyncio.to_thread(s.log_in) for s in students])
        server_mb = measure_megabytes(hub.list_processes())
        sessions = await run_concurrently(
            "All run the lesson", [run_lesson(s, stack) for s in students]
        )
        rng = random.Random(0)
        print_latencies(
            "Alone", [await move_slider(*sessions[0], rng) for _ in range(BASELINE_MOVE_COUNT)]
        )
        jobs = [move_repeatedly(session, seed) for seed, session in enumerate(sessions)]
        moves = await run_concurrently("All move", jobs)
        print_latencies(f"{len(moves)} students", np.ravel(moves))
        kernel_mb = measure_megabytes(hub.list_processes()) - server_mb
    hub_mb = measure_megabytes({hub.process, *hub.process.children()} - set(hub.list_processes()))
    print(f"MB: {server_mb / len(students):.0f} a server, {kernel_mb / len(students):.0f} a kernel")
    print(f"MB: {hub_mb:.0f} for hub and proxy, {hub_mb + server_mb + kernel_mb:.0f} in all")
    print(f"Errors: {len(errors)}", *map(repr, errors), sep="\n")


if __name__ == "__main__":
    if reason := get_skip_reason():
        sys.exit(reason)
    with run_hub() as hub:
        student_count = int(sys.argv[1]) if sys.argv[1:] else STUDENT_COUNT
        asyncio.run(run_benchmark(hub, hub.add_students(*range(student_count))))
