"""How much of a 20-requests-a-second sliding window a crawl uses, against the Yandex stand-in with 50 ms of latency."""

import os
import tempfile
from pathlib import Path

from benchmarks.support import parapivot, write_csv
from tests.standins.server import KEY
from tests.standins.vendors import Yandex

QUOTA, REQUEST_CHARACTERS = 20, 10_000
CASES = [
    ("limit as configured", QUOTA, 1, None),
    ("limit as configured, three processes", QUOTA, 3, None),
    ("twice the real limit configured", 2 * QUOTA, 1, None),
    ("twice the real limit, with Retry-After: 1", 2 * QUOTA, 1, 1),
]


def measure(configured, processes, retry_after):
    from concurrent.futures import ThreadPoolExecutor

    texts = [f"please tell me when parcel number {number} will arrive at my house" for number in range(20_000)]
    with Yandex(latency=0.05) as service, tempfile.TemporaryDirectory() as folder:
        service.request_window, service.retry_after = (QUOTA, 1), retry_after
        settings = f'url = "{service.url}"\nrequests_per_second = {configured}\ncharacters_per_minute = 100_000_000'
        Path(folder, "parapivot.toml").write_text(f"[engines.yandex]\n{settings}\n")
        options = {"cwd": folder, "env": os.environ | {"YANDEX_API_KEY": KEY}}
        parapivot("import", write_csv(Path(folder, "texts.csv"), ["text"], zip(texts)), **options)
        command = ["crawl", "--engine", "yandex", "--pivot", "de,fr,zh", "--max-cost", 1000]
        with ThreadPoolExecutor(processes) as threads:
            list(threads.map(lambda _: parapivot(*command, **options), range(processes)))
    served = service.served
    used = (len(served) - 1) / (served[-1].at - served[0].at) / QUOTA
    return len(served), used, service.billed / len(served) / REQUEST_CHARACTERS, service.refused / service.calls


def main():
    for name, *case in CASES:
        count, used, full, refused = measure(*case)
        print(f"{name}: {count} requests, {used:.1%} of the quota, {full:.1%} full, {refused:.1%} refused", flush=True)
