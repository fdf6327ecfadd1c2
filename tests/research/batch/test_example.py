import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_example_is_answered_from_each_vendors_own_contract(desk):
    for folder in ("examples/batch", "examples/grid"):
        shutil.copytree(ROOT / folder, desk.folder / folder)
    desk.input, desk.config = (desk.folder / "examples/batch" / name for name in ("vendors.csv", "base.yaml"))
    with desk.config.open("a", encoding="utf-8") as config:
        config.write("judge: lexical\n")  # so that no model is needed
    desk.out = desk.folder / "answers.csv"
    assert desk.run().ended == 3
    assert desk.column("id") == ["001", "002", "003"]
    assert desk.column("url") == [f"examples/grid/contracts/{name}.md" for name in ("cleaning", "couriers", "hosting")]


def test_a_vendor_that_only_its_contracts_first_line_names_gets_no_other_vendors_terms(desk):
    question = "Within how many days are invoices from {Vendor} due?"
    desk.configure(question=question, sources=[{"docs": ROOT / "examples/grid/contracts"}], embedder="none")
    desk.input, desk.out = ROOT / "examples/batch/vendors.csv", desk.folder / "answers.csv"
    desk.run()
    assert [re.findall(r"due within (\d+)", answer) for answer in desk.column("answer")] == [["30"], ["45"], ["14"]]
