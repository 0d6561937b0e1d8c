"""Four processes on PostgreSQL beside one, against a service that takes a second a request."""

import os
import uuid
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import create_engine, make_url

from benchmarks.loopback import CRAWL, workplace
from benchmarks.support import clocked, report


def crawl_seconds(server, processes):
    url, name = make_url(server), f"benchmark_{uuid.uuid4().hex}"
    with create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT").connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            with workplace(12_800, latency=1, concurrency=4) as place, ThreadPoolExecutor(processes) as threads:
                place.db = url.set(database=name).render_as_string(hide_password=False)
                place("import", "texts.csv")
                seconds = clocked(lambda: list(threads.map(lambda _: place(*CRAWL), range(processes))))[1]
                assert place("status", "--json").json["spend"][0]["requests"] < 1050
        finally:
            admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    return seconds


def main():
    if not (server := os.environ.get("PARAPIVOT_TEST_POSTGRES")):
        return print("Skipped: set PARAPIVOT_TEST_POSTGRES to a server's URL.")
    report("Four processes, 128,000 hops", crawl_seconds(server, 4), "one process", crawl_seconds(server, 1))
