"""What the index finds, the judges must see too, so each case is put to both."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.model.document import Document, Passage
from orchestrator.ports.index import File, IndexEntry, Update
from orchestrator.text.terms import coverage, stems, terms
from stores.caches import index_tables
from stores.caches.document_index import DocumentIndex


def store(index, texts, version="1"):
    for path, text in texts.items():
        entry = IndexEntry(path, quote(path), version, Document("", (Passage(text),)))
        index.store([Update(File(path, version, version), (entry,))])


@pytest.fixture
def index(tmp_path):
    with closing(DocumentIndex(tmp_path / "index.db")) as opened:
        yield opened


def found(index, query):
    return [hit.id for hit in index.search(query, 10)]


def covered(question, text):
    return coverage(dict.fromkeys(terms(question), 1.0), stems(text))


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("queries", "The query is slow."),
        ("cafe", "Meet at the CAFÉ."),
        ("office", "The oﬃce is shut."),
        ("Acme", "It is made by Acme™ alone."),
        ("Mueller", "Ask Ms Müller about it."),
        ("Who is Müller?", "Ask Ms Mueller about it."),
        ("Lodz", "The plant is in Łódź now."),
        ("Bussgelder", "Auf dem Gehweg droht ein Bußgeld."),
        ("Wo ist der Schluessel?", "Der Schlüssel hängt im Schrank."),
        ("Häuser", "Das Haus steht am See."),
        ("Haus", "Die Häuser stehen am See."),
        ("Versicherungen", "Die Fahrradversicherung übernimmt der Arbeitgeber."),
        ("Urlaub", "Der Urlaubsantrag geht an die Leitung."),
        ("Versicherung", "Den Krankenversicherungsbeitrag zahlt die Firma."),
        ("Reisekosten", "Die Kosten der Reise trägt die Firma."),
        ("Kündigung", "Kündigungsfrist: drei Monate"),
        ("Versicherung", "Die Ver\u00adsiche\u00adrung zahlt das nicht."),
        ("verzekering", "De fietsverzekering wordt door de werkgever betaald."),
        ("försäkringen", "Företaget betalar en cykelförsäkring till alla."),
        ("vakuutukset", "Työnantaja maksaa matkavakuutuksen."),
        ("talo", "Hän asuu talossa, joka on järven rannalla."),
        ("Où est l'école ?", "Les écoles sont fermées en août."),
        ("journal", "Les journaux d’entreprise sont dans la salle."),
        ("¿Cuándo se paga?", "Los sueldos son pagados el día 25."),
        ("informacion", "Las informaciones están en la red."),
        ("ISPARTA ışık", "Isparta'da IŞIK ve su var."),
        ("istanbul kitap", "Bu kitapları İstanbul'da bir dükkândan aldık."),
        ("umowa", "Termin jest podany w umowie, która została podpisana."),
        ("доставка", "За доставку мы берём 350 рублей."),
        ("новый отчет", "В новом отчёте три главы."),
        ("ΑΔΕΙΕΣ", "Η ετήσια άδεια είναι 24 ημέρες."),
        ("رسوم مكتبة", "رُسُومُ الْمَكْتَبَةِ 40 دِينَارًا."),
        ("اجازة 30", "مدة الإجازة ٣٠ يوما."),
        ("كتاب", "جاء الطالب والكتاب معه."),
        ("ספרייה", "הספרים נמצאים בַּסִּפְרִיָּיה."),
        ("किताब", "किताबें मेज़ पर हैं।"),
        ("주차장 요금", "주차장의 요금은 2,000원입니다."),
        ("휴가는 얼마입니까?", "휴가를 15일 드립니다."),
        ("VPNとは", "自宅からはＶＰＮで接続します。"),
        ("駐輪場はどこですか", "駐輪場は建物の北側です。"),
        ("会社のごみの出し方を教えてください", "会社でのごみの出し方です。"),
        ("パスワード", "ﾊﾟｽﾜｰﾄﾞを変更します。"),
        ("大门高度是多少？", "⼤⻔⾼度：四⽶"),
        ("米", "高度是四米。"),
        ("ค่าจอดรถเท่าไหร่", "ค่าจอดรถชั่วโมงละยี่สิบบาท"),
    ],
)
def test_a_word_is_found_in_the_forms_that_a_reader_takes_for_it(index, question, text):
    store(index, {"1.md": "Lunch is served at noon.", "2.md": text})
    assert found(index, question) == ["2.md"]
    assert covered(question, text) == 1


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("दान", "एक दिन की सीमा है।"),
        ("Ort", "Die Antwort steht in dem Brief."),
        ("word", "The password is on the note."),
        ("What does the WHO say?", "Those who came were glad."),
        ("IT", "It is late and it rains."),
    ],
)
def test_a_word_is_not_found_in_one_that_only_looks_like_it(index, question, text):
    store(index, {"1.md": text})
    assert found(index, question) == []
    assert covered(question, text) == 0


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What does the du command show?", "On any server the du command shows sizes.", "The df command shows it."),
        ("du command", "On any server the du command shows sizes.", "The df command shows it."),
        ("Which uses the MIT licence?", "Since May it uses the MIT licence.", "It uses the BSD licence."),
        ("What is the cost to the US?", "By air to the US the cost is 24.", "The cost to us is 12."),
        ("Was kostet das MIT?", "Am MIT kostet es viel mehr als hier.", "Es kostet mit Bahn 3."),
        ("What is due in May?", "The rent for the hall is due in May.", "Tax is due."),
        ("What does the dir function do?", "In short, the dir function lists names.", "The directory function."),
    ],
)
def test_a_name_that_is_a_stop_word_elsewhere_counts(index, question, right, wrong):
    store(index, {"1.md": wrong, "2.md": right, "3.md": "Lunch.", "4.md": "Tea.", "5.md": "Supper."})
    assert found(index, question)[0] == "2.md"
    assert covered(question, right) > covered(question, wrong)


@pytest.mark.parametrize(
    "path", ["quillon.md", "Quillon/plan.md", "2024_quillon-plan.v2.pdf", "ProjectQuillon2024.docx", "Quillón Plan.txt"]
)
def test_a_file_is_found_by_its_name_and_its_folders(index, path):
    store(index, dict.fromkeys(["a/larkspur.md", path, "z/dunmere.md"], "The cutover is on Monday."))
    assert found(index, "When is the Quillon cutover?")[0] == path


def test_the_word_itself_comes_before_a_compound_that_holds_it(index):
    texts = {"1.md": "Die Reiseversicherung zahlt der Chef.", "2.md": "Die Versicherung zahlt der Chef."}
    store(index, texts | {f"{n}.txt": "Die Kantine ist von 11 bis 14 Uhr offen." for n in range(5)})
    assert found(index, "Versicherung") == ["2.md", "1.md"]


def test_a_changed_document_leaves_no_word_behind(index):
    store(index, {"Räder/US.md": "Die Fahrradversicherung für --force zahlt die EU. 四米"})
    store(index, {"Räder/US.md": "Lunch."}, "2")
    with closing(sqlite3.connect(index.file)) as connection:
        connection.execute("create virtual table temp.held using fts5vocab(main, passage_terms, col)")
        assert connection.execute("select term from held where col in ('body', 'parts')").fetchall() == [("lunch",)]


def test_an_index_made_with_other_stemmers_starts_afresh(index, monkeypatch):
    store(index, {"1.md": "Lunch."})
    index.close()
    monkeypatch.setattr(index_tables, "FORMAT", index_tables.FORMAT.replace("3.1", "3.0"))
    assert index.compare([File("1.md", "1")]) == 1


@settings(max_examples=30, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from('"*:^()-_+# aÄ中'), max_size=30))
def test_no_question_is_read_as_query_syntax(tmp_path_factory, question):
    with closing(DocumentIndex(tmp_path_factory.getbasetemp() / "syntax.db")) as index:
        store(index, {"1.md": "Das Boot ist im Hafen."})
        assert found(index, f"Hafen {question}") == ["1.md"]
