"""Local engines, on tiny models and on the real FLAN-T5."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from parapivot.crawler.engines.registry import Registry
from tests import tiny_models
from tests.examples import example_texts
from tests.project import EXAMPLE, UNJUDGED, sentences
from tests.standins.server import RefusingHub
from tests.tiny_models import reverse

TEXTS = [
    "I forgot my password",
    "Get me a human please",
    "how can I add a second shipping address",
    "My card was declined",
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    plain = tiny_models.marian(folder / "plain", TEXTS)
    tagged = tiny_models.marian(folder / "tagged", TEXTS, "en", "pt", (">>pob<<", ">>por<<"))
    return folder, {"plain": plain, "tagged": tagged}


@pytest.fixture
def own_cache(models, monkeypatch):
    monkeypatch.setenv("PARAPIVOT_CACHE", str(models[0] / "cache"))
    return models[0] / "cache"


def translate(name, texts, pair):
    engine = Registry()[name]
    asyncio.run(engine.connect([pair]))
    assert engine.supports(pair)
    return asyncio.run(engine.translate(texts, pair)).outcomes


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize(("name", "pivot", "token"), [("plain", "de", ""), ("tagged", "pt", ">>por<< ")])
def test_opus_mt_equals_transformers_token_for_token(project, models, own_cache, name, pivot, token, beam):
    from parapivot.crawler.engines.local.tokens import Tokens
    from parapivot.models.cache import converted_folder

    model, tokenizer = models[1][name]
    folder = models[0] / name
    project.write("parapivot.toml", f"[engines.opus-mt]\nbeam_size = {beam}\nmodels.en-{pivot} = '{folder}'")
    inputs = tokenizer([token + text for text in TEXTS], return_tensors="pt", padding=True)
    outputs = model.generate(**inputs, num_beams=beam, max_new_tokens=60)
    expected = tokenizer.batch_decode(outputs, skip_special_tokens=True)
    assert translate("opus-mt", TEXTS, ("en", pivot)) == expected == list(map(reverse, TEXTS))
    ours = Tokens(converted_folder(str(folder), "ctranslate2-int8"))
    for text in example_texts():
        assert tokenizer.convert_tokens_to_ids(ours.encode(text, ("en", pivot))) == tokenizer(token + text).input_ids


@pytest.mark.parametrize("family", ["m2m100", "nllb"])
def test_a_multilingual_model_is_told_both_languages(project, own_cache, family):
    tiny_models.multilingual(project.folder / family, TEXTS, family)
    project.configure("local", model=family)
    assert translate("local", TEXTS, ("en", "de")) == list(map(reverse, TEXTS))
    assert translate("local", TEXTS, ("en", "fr")) == TEXTS


@pytest.mark.parametrize("family", ["mbart", "bart"])
def test_any_other_architecture_is_taken_once_ctranslate2s_tool_has_converted_it(project, own_cache, family):
    from ctranslate2.converters import TransformersConverter

    source = project.folder / family
    tiny_models.bart(source, TEXTS) if family == "bart" else tiny_models.multilingual(source, TEXTS, family)
    project.configure("local", model=family)
    assert "ct2-transformers-converter" in project.refuses("run", EXAMPLE, "--engine", "local", *UNJUDGED, code=1)
    TransformersConverter(str(source), copy_files=["tokenizer.json", "tokenizer_config.json"]).convert("converted")
    project.configure("local", model="converted")
    assert translate("local", TEXTS, ("en", "de")) == list(map(reverse, TEXTS))


def test_a_folder_is_known_by_its_contents_and_a_wrong_direction_is_refused(project, models, own_cache):
    project.add_texts(TEXTS)
    project.configure("local", model=str(models[0] / "plain"))
    project("crawl", "--engine", "local", "--pivot", "de")
    assert [(row[6], row[7]) for row in project.rows()] == [(reverse(text), text) for text in sorted(TEXTS)]
    shutil.copytree(models[0] / "plain", "moved")
    project.configure("local", model="moved", threads=1)
    assert "hops" not in project("crawl").stderr
    project.configure("local", beam_size=2)
    assert "has changed" in project("crawl").stderr
    project.configure("local", model=str(models[0] / "tagged"))
    assert "local has no pt to en" in project.refuses("crawl", "--engine", "local", "--pivot", "pt")


def test_a_failed_conversion_leaves_nothing_in_the_cache_or_the_store(project, models, own_cache):
    shutil.copytree(models[0] / "plain", "broken")
    project.write("broken/model.safetensors", b"cut short")
    project.configure("local", model="broken")
    before = {path for path in own_cache.glob("*/*") if path.is_dir()}
    assert "Could not convert" in project.refuses("run", EXAMPLE, "--engine", "local", *UNJUDGED, code=1)
    assert {path for path in own_cache.glob("*/*") if path.is_dir()} == before
    assert not (project.folder / "parapivot.db").exists()


def test_a_model_that_cannot_be_had_is_named_with_the_cause_and_another_way(project):
    with RefusingHub() as hub:
        places = {"HF_ENDPOINT": hub.url, "HF_HOME": "hub", "PARAPIVOT_CACHE": "cache"}
        process = project.start("run", EXAMPLE, "--pivot", "he", *UNJUDGED, env=os.environ | places)
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and not (project.folder / "parapivot.db").exists()
    assert "opus-mt-en-he: the hub answered HTTP 403. Try --engine flan-t5" in message


def test_flan_t5_loses_no_sentence_and_needs_neither_pytorch_nor_the_network(project):
    texts = [
        "My card broke. Send a new one. Is it free?",
        "The house is red.\nThe dog is black.",
        "The dog is black. " * 334,
    ]
    project.add_texts(texts)
    translate("flan-t5", ["Hello"], ("en", "de"))
    script = (
        "import sys; from parapivot.cli import app;"
        "app(['crawl', '--engine=flan-t5', '--pivot=de'], standalone_mode=False);"
        "assert not {'torch', 'transformers', 'huggingface_hub', 'aiohttp'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    results = {row[1]: row[7] for row in project.rows()}
    assert all(word in results[texts[0]] for word in ("card", "new", "free"))
    assert results[texts[1]].count("\n") == 1
    assert results[texts[2]].count("dog") == 334


def test_output_is_capped_relative_to_input(project, monkeypatch):
    monkeypatch.setattr("parapivot.crawler.engines.local.runner.output_cap", lambda tokens: tokens // 2)
    (outcome,) = translate("flan-t5", ["The house on the hill is red and very old."], ("en", "de"))
    assert outcome.cause == "cut off"


def test_a_gpu_that_cannot_translate_gives_way_to_the_cpu(project, models, own_cache, monkeypatch):
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    project.add_texts(TEXTS)
    project.configure("local", model=str(models[0] / "plain"), device="cuda")
    assert "cuBLAS 12" in project("crawl", "--engine", "local", "--pivot", "de", code=1).stderr
    project.configure("local", device="auto")
    assert "Using the CPU" in project("crawl").stderr and len(project.rows()) == len(TEXTS)


def test_a_converted_model_is_kept_only_if_it_translates(project, models, own_cache):
    from safetensors.torch import load_file, save_file

    shutil.copytree(models[0] / "plain", "broken")
    weights = {
        name: each * float("nan") if "norm" in name else each
        for name, each in load_file("broken/model.safetensors").items()
    }
    save_file({name: each.clone() for name, each in weights.items()}, "broken/model.safetensors", {"format": "pt"})
    project.configure("local", model="broken")
    assert "trial translation" in project.refuses("run", EXAMPLE, "--engine", "local", *UNJUDGED, code=1)


def test_a_local_crawl_shows_progress_within_a_request_and_ctrl_c_stores_what_is_finished(project):
    texts = [f"{text} {ending}" for text in sentences(120) for ending in ("today", "as soon as you can, please")]
    project.add_texts(texts)
    project.configure("flan-t5", threads=1)
    process = project.start("crawl", "--engine", "flan-t5", "--pivot", "de")
    # One request holds them all, and its first batch has ended once over half of them are done.
    while int((re.findall(r"flan-t5: (\d+) of", process.stderr.readline()) or [0])[0]) < 170:
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert process.wait() == 1
    outward = "SELECT sent, returned FROM translations WHERE source_language = 'en'"
    stored = dict(project.sql(outward))
    assert len(stored) > 50
    project("discard", "flan-t5", "--yes")
    assert not project.sql(outward)
    # None was cut short: the model gives the same when it is left alone.
    whole = dict(zip(stored, translate("flan-t5", list(stored), ("en", "de")), strict=True))
    assert sum(whole[sent] != returned for sent, returned in stored.items()) <= len(stored) // 50
