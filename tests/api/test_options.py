"""The command line and the Python API take the same options, and the API's errors leave users' text alone."""

import inspect
import subprocess
import sys

import pytest
import typer
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import parapivot
from parapivot.cli import app

ONLY_FOR_A_TERMINAL = {"db", "config", "as_json", "dry_run", "forget", "export_to", "port", "browser", "top"}


def test_each_method_has_its_commands_options_with_their_defaults():
    commands = typer.main.get_command(app).commands
    for name in commands.keys() - {"paraphrase", "predict", "engines", "phrases", "smt"}:
        method = getattr(parapivot.Project(), {"import": "import_files"}.get(name, name.replace("-", "_")))
        keywords = inspect.signature(method).parameters
        options = {each.name: each for each in commands[name].params if each.name not in ONLY_FOR_A_TERMINAL}
        assert options.keys() == keywords.keys(), name
        assert all(each.required or each.default == keywords[key].default for key, each in options.items()), name


def test_a_type_checker_sees_the_keywords(project):
    calls = 'p = parapivot.Project()\np.review(reviewed=True)\np.rank(order="2")\nparapivot.augment(["a"], balanse=1)\n'
    project.write("use.py", f"import parapivot\n{calls}")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--no-site-packages", "use.py"]
    project.monkeypatch.setenv("MYPYPATH", parapivot.__path__[0] + "/..")
    errors = [
        line for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines() if "error:" in line
    ]
    assert [line.split(":")[1] for line in errors] == ["4", "5"], errors


def test_an_error_names_keywords_and_quotes_the_user_exactly(project):
    api = parapivot.Project()
    for name in ("notes --draft-two.csv", "use --force now.csv"):
        with pytest.raises(parapivot.InputError, match=f"There is no file or folder {name}"):
            api.import_files(name)
    project.add_texts(["hello there"])
    with pytest.raises(parapivot.InputError, match='"run the same command with --force" is not a training'):
        api.decide("run the same command with --force", "x", "own")
    with pytest.raises(parapivot.ConsentNeeded, match="yes=True"):
        api.remove("texts")


def test_the_classifier_reads_markup_alike_when_it_fits_and_predicts(project):
    inner = make_pipeline(CountVectorizer(), MultinomialNB())
    model = parapivot.AugmentedClassifier(inner, per_utterance=0).fit(["fly to [Oslo](city)", "my city"], ["a", "b"])
    assert (model.predict_proba(["fly to [Oslo](city)"]) == model.predict_proba(["fly to Oslo"])).all()
    assert clone(model).get_params()["per_utterance"] == 0 and clone(model) != model
