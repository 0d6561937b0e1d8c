import os
import shutil
import uuid
from pathlib import Path

import pytest
from huggingface_hub import constants
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import create_engine, make_url
from threadpoolctl import threadpool_limits

from tests import remembering
from tests.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Some tests load models with Transformers, whose client cannot connect if its timeout is one of years.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 3600)


@pytest.fixture(scope="session", autouse=True)
def no_wasted_work(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch, threadpool_limits(1):
        # Idle threads of BLAS and OpenMP spin, on the core that another test needs.
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            monkeypatch.setenv(variable, "1")
        # Containers often set this, and each process that a test starts would then compile every module again.
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        remembering.remember_the_commands(monkeypatch)
        remembering.remember_the_schema(monkeypatch, tmp_path_factory.mktemp("schema"))
        remembering.remember_what_models_say(monkeypatch)
        yield


def server_url(variable, what):
    if variable not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: set {variable}, as .ci/servers does")
    return os.environ[variable]


@pytest.fixture
def apertium_url():
    return server_url("PARAPIVOT_TEST_APERTIUM", "an Apertium server")


@pytest.fixture
def postgres_url():
    url = make_url(server_url("PARAPIVOT_TEST_POSTGRES", "a PostgreSQL server"))
    name = f"test_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture(scope="session")
def data():
    if "PARAPIVOT_DATA" not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the public corpora: set PARAPIVOT_DATA")
    return Path(__file__).parent.parent / os.environ["PARAPIVOT_DATA"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder to work in, with a SQLite store."""
    monkeypatch.chdir(tmp_path)
    for variable in [
        name for name in os.environ if name.startswith(("OPENAI_", "AZURE_", "DEEPL_", "GOOGLE_", "YANDEX_"))
    ]:
        monkeypatch.delenv(variable)
    monkeypatch.delenv("PARAPIVOT_DB", raising=False)
    monkeypatch.delenv("PARAPIVOT_DEBUG", raising=False)
    with Project(tmp_path, monkeypatch) as project:
        yield project


@pytest.fixture
def brief_pauses(monkeypatch):
    """For a test of what follows a service's faults, and not of how long the crawler waits."""
    for module in ("pacing", "courier"):
        monkeypatch.setattr(f"parapivot.crawler.scheduling.{module}.backoff", lambda *_, **__: 0.01)


@pytest.fixture
def no_experiment(monkeypatch):
    """For a test of what `run` buys and writes. The experiment comes after both, and would take most of the time."""
    monkeypatch.setattr("parapivot.workflows.running.try_default_experiment", lambda *_: "This test needs none.")


@pytest.fixture(params=["sqlite", "postgres"])
def either(request, project, monkeypatch):
    """The same, once on each database."""
    if request.param == "postgres":
        monkeypatch.setenv("PARAPIVOT_DB", request.getfixturevalue("postgres_url"))
    return project


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium, which .ci/servers installs")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
