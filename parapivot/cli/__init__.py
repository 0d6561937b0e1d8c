"""Every command: parse, call, print. Each imports its workflow only when it runs, so that --help is quick."""

from parapivot.cli import (
    advise,
    audit,
    crawl,
    deleting,
    experiment,
    export,
    imports,
    inspecting,
    phrases,
    rank,
    review,
    run,
    show,
    smt,
    train,
)
from parapivot.cli.groups import add_commands
from parapivot.cli.program import make_program

app = make_program()
add_commands(
    app,
    run.run,
    audit.audit,
    review.review,
    rank.rank,
    export.export,
    show.show,
    show.paraphrase,
    experiment.experiment,
    advise.advise,
    train.train,
    train.predict,
    experiment.report,
    imports.import_,
    imports.import_paraphrases,
    crawl.crawl,
    inspecting.status,
    inspecting.engines,
    deleting.remove,
    deleting.discard,
)
# A query may start with a comment, which looks like an option.
app.command(context_settings={"ignore_unknown_options": True})(inspecting.sql)
app.add_typer(phrases.app, name="phrases")
app.add_typer(smt.app, name="smt")
