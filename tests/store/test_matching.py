"""Importing a file again, when its first rows are as they were and the rest are not."""


def test_rows_after_an_unchanged_start_keep_their_ids_and_only_true_twins_conflict(either):
    def stored():
        query = "SELECT u.id, text FROM utterances u JOIN texts t ON t.id = text_id WHERE NOT retired ORDER BY position"
        return either.sql(query)

    start = [("pay 1.5 now", "pay"), ("stop it", "stop"), ("go on", "go")]
    either.json("import", either.write_csv("a.csv", [*start, ("help me", "help"), ("stop it", "stop")]))
    before = stored()
    rest = [("pay 15 now", "other"), ("stop it", "stop"), ("Go on!", "other"), ("help me", "aid")]
    report = either.json("import", either.write_csv("a.csv", [*start, *rest]))
    assert [report[name] for name in ("added", "unchanged", "relabelled", "under_several_labels")] == [2, 4, 1, 1]
    assert [stored()[at] for at in (0, 1, 2, 6, 4)] == before
    report = either.json("import", either.write_csv("a.csv", start[:2]))
    assert (report["unchanged"], report["retired"], stored()) == (2, 5, before[:2])
