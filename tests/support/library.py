"""A small corpus and a small manual of made-up facts, for judges to be tried on."""

import json

import research

ARTICLES = {
    "Gull Rock Light": "Gull Rock Light is a lighthouse off the coast of Tarn. It was designed by Ada Brook and first lit in 1874.",  # noqa: E501
    "Ada Brook": "Ada Brook was a civil engineer. She was born in Port Ellis in 1831, and studied at Marlow College.",
    "Tern Point Light": "Tern Point Light is a lighthouse that was designed by Hugo Vance. It is 31 metres tall.",
    "Hugo Vance": "Hugo Vance was an architect, born in Dunmere in 1802.",
    "Tarn": "Tarn is a county with a long coast, three harbours and a mild climate.",
    "Dunmere": "Dunmere is a county that has 12 harbours.",
    "Marlow College": "Marlow College is a school of engineering that opened in 1790.",
}
MANUAL = {
    "backup.md": "# Backups\n\n## Schedule\n\nA backup runs nightly. By default, old backups are kept for 14 days.\n"
    "\n## Restoring\n\nRun `kiln restore` with the name of a backup. The server must be stopped first.\n",
    "limits.md": "# Limits\n\n## Largest upload\n\nAn upload may be up to 250 MB. A larger one is refused.\n",
    "errors.md": "# Errors\n\n## (41) KILN_LOCKED\n\nAnother process holds the store. Wait, and try again.\n"
    "\n## (42) KILN_FULL\n\nThe disk has no room left.\n",
}


def corpus(folder, articles=ARTICLES):
    rows = (json.dumps({"id": title, "title": title, "text": text}) for title, text in articles.items())
    (file := folder / "corpus.jsonl").write_text("\n".join(rows), encoding="utf-8")
    return file


def manual(folder):
    (root := folder / "manual").mkdir()
    for name, text in MANUAL.items():
        (root / name).write_text(text, encoding="utf-8")
    return root


def ask(question, docs, judge, **settings):
    result = research.run(question, sources=[{"docs": str(docs)}], judge=judge, **settings)
    assert result.judge == judge
    return result
