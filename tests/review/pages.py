"""Drives the review page as a person would."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.project import UNJUDGED


def start_review(project, *options):
    process = project.start("review", *UNJUDGED, *options, stdout=subprocess.PIPE)
    url = process.stdout.readline().strip()
    assert url, process.stderr.read()
    return process, url


def open_page(project, browser, url, **options):
    page = project.enter_context(browser.new_context(**options)).new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(url)
    expect(page.locator(".row.current:focus")).to_have_count(1)
    return settled(page)


def settled(page):
    page.wait_for_function("() => document.querySelector('main').ariaBusy === 'false'", polling=10)
    return page


def search(page, text):
    page.keyboard.press("/")
    page.keyboard.insert_text(text) if text else page.keyboard.press("Delete")
    page.keyboard.press("Enter")
    settled(page)


def decisions(project):
    return project.sql("SELECT paraphrase, decision, edited FROM reviewed ORDER BY paraphrase")
