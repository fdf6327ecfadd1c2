"""With a config, a page starts runs. A form gives nothing but the question."""

from research.config.question_file import load_settings
from tests.support import kiln
from tests.support.audited import events_of, sql
from tests.support.batches import until


def configured(settings):
    return load_settings(given={"question": "?", "embedder": "none"} | settings)


def test_a_question_and_its_follow_up_are_asked_from_the_keyboard(start_viewer, browser, tmp_path):
    site = start_viewer(configured(kiln.folder(tmp_path)))
    browser.open(site.at())
    assert "token" not in browser.value("location.href")
    browser.leave_by("q", *"What does the Team plan cost?", "Enter")
    browser.value("window.same = true")
    browser.wait_to_read("40 euros", ".claim")
    assert browser.value("window.same")
    browser.leave_by("q", *"And the Solo plan?", "Enter")
    browser.wait_to_read("9 euros", ".claim")
    assert "Follows" in browser.text("aside") and not browser.complaints


def test_with_scripts_off_a_question_is_followed_to_its_original(start_viewer, browser, tmp_path):
    site = start_viewer(configured(kiln.folder(tmp_path)))
    browser.open(site.at(), scripts=False)
    browser.value("document.getElementById('question').focus()")
    browser.leave_by(*"What is the largest upload?", "Enter")
    browser.wait_for("document.readyState == 'complete' && document.querySelector('.sources a') != null")
    browser.value("document.querySelector('.sources a').focus()")
    browser.leave_by("Enter")
    assert "250 MB" in browser.text(".document mark")


def test_a_report_has_its_sections_and_can_be_saved(start_viewer, tmp_path):
    site = start_viewer(configured(kiln.folder(tmp_path) | {"outline": kiln.OUTLINE[:2]}))
    path = site.post("/ask", question="Limits", kind="report").headers["location"]
    until(lambda: "Record verified" in site.read(path))
    assert all(f"{heading} its run" in site.read(path) for heading in kiln.OUTLINE[:2])
    assert "250 MB" in site.http.get(f"{path}/download/md").text
    last = site.http.get(path).text.count('class="citation"')
    assert "<mark>The largest upload is 250 MB" in site.http.get(f"{path}/original/{last}").text


def test_a_report_that_plans_itself_has_its_page_at_phone_width(start_viewer, browser, tmp_path):
    site = start_viewer(configured(kiln.folder(tmp_path)))
    browser.open(site.at(), width=360)
    assert browser.value("[...document.querySelectorAll('.ask button')].every(one => one.offsetHeight < 50)")
    browser.leave_by("q", *"Backups", "Tab", "Tab", "Enter")
    browser.wait_to_read("Record verified")
    assert "Backup schedule" in browser.text(".contents") and "Each is a run of its own" in browser.text()
    assert browser.value("document.documentElement.scrollWidth") <= 360 and not browser.complaints


def test_a_form_can_name_no_source(start_viewer, tmp_path, db):
    site = start_viewer(config := configured(kiln.folder(tmp_path)))
    path = site.post("/ask", question="What is the largest upload?", sources="x", docs=tmp_path).headers["location"]
    until(lambda: "250 MB" in site.read(path))
    given = events_of(db, path.rpartition("/")[2])[0]["data"]["settings"]
    assert given["sources"] == config.model_dump(mode="json")["sources"]


def test_a_run_over_other_sources_cannot_be_followed(recorded, start_viewer, tmp_path):
    site = start_viewer(configured(kiln.folder(tmp_path)))
    assert "Ask a follow-up" not in site.http.get(f"/runs/{recorded.id}").text
    assert site.post("/ask", question="And then?", follow=recorded.id).status_code == 400


def test_a_start_that_fails_says_why_and_keeps_the_question(start_viewer, tmp_path):
    site = start_viewer(configured(kiln.folder(tmp_path)))
    (tmp_path / "kiln").rename(tmp_path / "moved")
    shown = site.post("/ask", question="What is the largest upload?").text
    assert "could not be asked" in shown and "kiln" in shown and 'value="What is the largest upload?"' in shown
    assert "Type a question" in site.post("/ask", question="  ").text


def test_with_no_config_nothing_can_be_started(recorded, site, db):
    assert 'action="/ask"' not in site.http.get("/").text
    assert site.post("/ask", question="Why?").status_code == 403 and len(sql(db, "select 1 from runs")) == 1
