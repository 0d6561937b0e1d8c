"""Input past the stated limits is refused by a process that has little memory."""

import gzip
import zipfile

import openpyxl
import pytest

resource = pytest.importorskip("resource")
MEMORY_CAP = 450 << 20


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b"a" * (8 << 20)) * 500)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book, book.open("xl/a.xml", "w") as part:
        part.writelines([b" " * (1 << 20)] * 600)


def far_row(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A777"] = "text", "hello"
    workbook.save(path)
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, content in parts.items():
            book.writestr(name, content.replace(b'777"', b'2000000000"') if "sheet1" in name else content)


def repeated_examples(path):
    examples = "".join(f"    - example {number}\n" for number in range(2000))
    path.write_text(f"nlu:\n- &a\n  intent: a\n  examples: |\n{examples}" + "- *a\n" * 5000)


def nested_aliases(path):
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 15))
    path.write_text(f"l0: &l0 [a]\n{levels}nlu:\n- intent: a\n  examples: *l14\n")


def aliases_in_a_key(path):
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 15))
    path.write_text(f"l0: &l0 [a]\n{levels}? *l14\n: 1\n? *l14\n: 2\nnlu: []\n")


def many_rows(path):
    path.write_bytes(b"text\n" * (path.suffix == ".csv") + (b"{}\n" if path.suffix == ".jsonl" else b"a\n") * 5_200_000)


def long_list(path):
    path.write_bytes(b"[" + b'{"text":"a"},' * 5_200_000 + b"{}]")


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.csv.gz", gzip_bomb, "more than 512 MB"),
        ("a.xlsx", zip_bomb, "unpacks to more than"),
        ("a.xlsx", far_row, "too far down"),
        ("a.yml", repeated_examples, "aliases repeat"),
        ("a.yml", nested_aliases, 'needs "text:"'),
        ("a.yml", aliases_in_a_key, "not valid YAML"),
        *((f"a.{extension}", many_rows, "5,000,000 rows") for extension in ("csv", "txt", "jsonl")),
        ("a.json", long_list, "5,000,000 rows"),
        ("a.tmx.gz", gzip_bomb, "not TMX"),
        ("a.gz", gzip_bomb, "line 1 is over 4 MB"),
    ],
)
def test_it_is_refused_under_a_cap_on_memory(project, monkeypatch, name, write, message):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    write(project.folder / name)
    command = ["phrases", "mine", name, "--pivot", "fr"] if name in ("a.gz", "a.tmx.gz") else ["import", name]
    process = project.start(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP,) * 2))
    assert message in process.communicate(timeout=120)[1]
    assert process.returncode == 2 and not (project.folder / "parapivot.db").exists()
