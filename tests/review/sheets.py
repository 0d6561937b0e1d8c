"""Fills in a review sheet as a person would, and reads what is exported afterwards."""

import csv

import openpyxl

from tests.examples import LOST
from tests.project import UNJUDGED


def exported(project, *options, source=LOST):
    project("export", "out.jsonl", *UNJUDGED, "--flat", *options)
    return [row["text"] for row in project.read_lines("out.jsonl") if row["source"] == source]


def read_sheet(path):
    if path.suffix == ".xlsx":
        return [[cell or "" for cell in row] for row in openpyxl.load_workbook(path).active.values]
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def save_sheet(path, rows):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-16", newline="") as file:
            return csv.writer(file, delimiter=";").writerows(rows)
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)
