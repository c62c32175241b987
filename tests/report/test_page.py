"""The report, as a reader meets it in a browser."""

import io
import re

import pandas as pd
import pytest

from octis_atm import ATM, write_report
from octis_atm.report.wording import percent

ATTACK = "</script></svg><script>window.attacked=1</script><img src=x onerror='window.attacked=1'>$\\bad{$"
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *")]
    .filter((part) => part.checkVisibility() && [...part.childNodes].some((node) => node.data?.trim()))
    .map((part) => parseFloat(getComputedStyle(part).fontSize)))"""


def topic_with(model, word):
    return next(topic for topic, words in enumerate(model.top_words(8)) if word in words)


def found_topics(page, query):
    page.fill("#search", query)
    return page.eval_on_selector_all("#matches .best a", "links => links.map((link) => +link.hash.slice(7))")


def is_on_screen(locator):
    box = locator.bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= 800


def test_the_first_screen_says_what_is_in_the_collection(visit, report):
    page = visit(report)
    summary = page.inner_text("#summary")
    assert "1,401 documents were sorted into 14 topics under 7 themes" in summary
    assert not re.search(r"(?i)coheren|npmi|model|loss|corpus|vocabulary|\b1 documents", summary)
    assert is_on_screen(page.locator("#themes"))
    counts = [int(text.split()[0]) for text in page.locator("#themes > ol > li .count:visible").all_inner_texts()]
    assert (sum(counts), counts[:-1]) == (1401, sorted(counts[:-1], reverse=True))
    assert page.inner_text("#unplaced .count") == "1 document"
    assert f"quotes {page.locator('.quote').count()} documents (5.0% of all), in full" in page.inner_text("#holds")


def test_every_topics_numbers_are_pythons(visit, report, model, stories):
    page, topics, documents = visit(report), model.topics_frame(), model.documents_frame(stories)
    table = pd.read_html(io.StringIO(page.inner_html("#measures .scroll")), thousands=None)[0].set_index("Number")
    assert table["Topic"].tolist() == model.topic_names_
    assert table["Documents"].tolist() == topics["documents"].tolist()
    assert table["Share of words"].tolist() == [f"{share:.1%}" for share in topics["share"]]
    assert table["Steadiness"].tolist() == [f"{value:.0%}" for value in topics["steadiness"]]
    typical = model.typical_documents(stories, count=5)
    for topic, share in (documents["topic"].value_counts() / len(stories)).items():
        assert page.text_content(f"#topic-{topic} .share") == f"{share:.1%}"
        assert page.text_content(f"#themes [href='#topic-{topic}'] .share") == f"{share:.1%}"
        assert page.locator(f"#topic-{topic} .words li").all_text_contents() == model.top_words(15)[topic]
        sources = page.locator(f"#topic-{topic} .source bdi").all_text_contents()
        assert sources == typical["id"][typical["topic"] == topic].tolist()


def test_groups_and_trends_are_pythons(visit, report, model, stories):
    page, weather, war = visit(report), topic_with(model, "rain"), topic_with(model, "troops")
    assert re.match("north has more|south has less", page.locator("#groups .finding p").first.inner_text())
    assert model.topic_names_[weather] == page.locator("#groups h3").first.inner_text()
    assert re.search("rose to .* from 15 July 2021 on", page.locator("#trends .finding p").first.inner_text())
    for topic, asked, rows in (
        (weather, {"by": "region"}, ".intervals li"),
        (war, {"over": "date"}, ".numbers tr:has(td)"),
    ):
        table = model.prevalence(stories, **asked).query(f"topic == {topic}")
        shown = [
            re.findall(r"<?\d*\.?\d+%", " ".join(row.locator("b, small, td").all_text_contents()))
            for row in page.locator(f"#topic-{topic} {rows}").all()
        ]
        assert shown == table[["share", "low", "high"]].map(percent).to_numpy().tolist()
    for finding in model.findings(stories, by="region")["sentence"]:
        assert finding in page.text_content("#groups")


def test_search_ranks_by_relevance_and_reads_the_query_as_text(visit, report, model):
    page = visit(report)
    crude, cooking, war = (topic_with(model, word) for word in ("OPEC", "garlic", "troops"))
    assert found_topics(page, "oil") == found_topics(page, '"OILS"') == [crude, cooking]
    for query in "opec", "OPEC's", "oil prices", "the oil prices", "refineries", "Barrel!":
        assert found_topics(page, query) == [crude], query
    assert (found_topics(page, "garlic zebra"), page.locator("#matches .rows a").count()) == ([], 1)
    assert found_topics(page, "war") == [war]
    assert set(page.locator("#matches mark").all_inner_texts()) == {"war"}
    assert found_topics(page, "warr") == found_topics(page, "constructor (") == found_topics(page, "telesc") == []
    page.click("#matches a:text('telescope')")
    assert page.inner_text("#found").startswith("1 topic and 5 quoted documents")


def test_a_search_counts_the_documents_that_have_the_word(visit, report, model, stories):
    is_cooking = model.documents_frame(stories)["topic"] == topic_with(model, "garlic")
    count = (is_cooking & stories["text"].str.contains("garlic")).sum()
    assert visit(report, "#search=garlic").inner_text(".reason") == f"“garlic” in {count} documents"


def test_back_returns_to_where_the_reader_was(visit, report, model):
    page, crude = visit(report), topic_with(model, "OPEC")
    page.locator(".map a").last.scroll_into_view_if_needed()
    scroll = page.evaluate("scrollY")
    page.locator(".map a").last.click()
    page.locator("#search").press_sequentially("oil")
    page.click("#matches .best a")
    assert page.locator("article:visible").get_attribute("id") == f"topic-{crude}"
    page.go_back()
    assert (page.input_value("#search"), page.locator("#matches .best a:visible").count()) == ("oil", 2)
    page.go_back()
    page.go_back()
    assert (page.input_value("#search"), page.evaluate("scrollY")) == ("", scroll)
    assert page.locator(".map a:focus").count() == 1
    assert visit(report, f"#topic-{crude}").inner_text("article:visible h2") == model.topic_names_[crude]


def test_a_document_can_be_read_in_full_with_its_words_marked(visit, report, model, stories):
    page = visit(report, f"#topic-{topic_with(model, 'rocket')}")
    quote = page.locator(".quote:visible").first
    text = stories["text"][int(quote.locator(".source bdi").inner_text())]
    assert text not in quote.inner_text()
    quote.locator("summary").click()
    assert text in quote.inner_text()
    assert quote.locator("mark:visible").all_inner_texts() == re.findall(r"(?i)the (\w+)", text)


def test_the_keyboard_reaches_a_topic_by_the_list_the_search_and_the_map(visit, report):
    page = visit(report)
    page.focus("#themes summary")
    for key in "Enter", "Tab", "Enter":
        page.keyboard.press(key)
    assert page.locator("article:focus").is_visible()
    page.fill("#search", "rocket")
    for key in "Enter", "Enter":
        page.keyboard.press(key)
    assert "rocket" in page.inner_text("article:focus .words")
    page.press("nav [href='#map']", "Enter")
    page.keyboard.press("Tab")
    top = page.locator(".map a:focus").bounding_box()["y"]
    page.keyboard.press("ArrowDown")
    assert (page.locator(".map a:focus").bounding_box()["y"] > top, page.locator(".near").count()) == (True, 3)
    page.keyboard.press("Enter")
    assert page.locator("article:focus").is_visible()


@pytest.mark.parametrize("fragment", ["#map", "#topic-0", "#search=oil"])
def test_a_phone_shows_everything_legibly(visit, report, fragment):
    page = visit(report, fragment, width=390)
    page.eval_on_selector_all("details", "all => all.forEach((details) => (details.open = true))")
    assert page.evaluate(SMALLEST_TEXT) >= 12
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("width", [390, 800, 1280])
def test_the_top_bar_hides_nothing(visit, report, width):
    page = visit(report, "#groups", width=width)
    bar = page.locator(".bar").bounding_box()
    assert max(0, bar["y"] + bar["height"]) <= page.locator("#groups h2").bounding_box()["y"] < 100


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious(visit, report, scheme, width):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    for fragment in "", "#topic-0", "#search=oil%20pricx":
        page = visit(report, fragment, width, color_scheme=scheme, bypass_csp=True)
        page.eval_on_selector_all("details", "all => all.forEach((details) => (details.open = true))")
        violations = axe.run(page).response["violations"]
        assert not [found for found in violations if found["impact"] in ("serious", "critical")]


def test_the_dark_theme_follows_the_system_and_the_button(visit, report):
    page, paper = visit(report, color_scheme="dark"), "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(paper) == "rgb(20, 24, 29)"
    page.click("#dark")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"


def test_a_print_and_a_page_without_scripts_have_every_topic_and_example(visit, report):
    printed, preview = visit(report, "#search=oil"), visit(report, java_script_enabled=False)
    printed.emulate_media(media="print")
    for page in printed, preview:
        assert (page.locator("article:visible").count(), page.locator(".excerpt:visible").count()) == (14, 70)
        assert (page.is_visible("#themes"), page.is_visible("#search")) == (True, False)


def test_users_text_stays_text(visit, documents):
    table = pd.DataFrame({"text": [[ATTACK] * 9 + words if n % 4 == 0 else words for n, words in enumerate(documents)]})
    table = table.assign(id=ATTACK, label=[f"{ATTACK}{n % 4}" for n in table.index], title=ATTACK)
    write_report("a.html", ATM(4, seed=0, runs=1).fit(table), table, title=ATTACK, by="label")
    page = visit("a.html")
    assert page.inner_text("h1") == ATTACK
    assert (ATTACK in page.inner_text(".map"), ATTACK in page.inner_text("#groups")) == (True, True)
    page.fill("#search", ATTACK)
    assert ATTACK in page.inner_text("#found")
    assert (page.evaluate("window.attacked"), page.locator("script, img").count()) == (None, 3)


def two_subjects(first, second, template, between):
    words = [pd.Series(subject.split()) for subject in (first, second)]
    return [template.format(between.join(words[n % 2].sample(5, random_state=n))) for n in range(80)]


def test_right_to_left_text_runs_the_right_way_after_a_tag(visit):
    texts = two_subjects("نفط أسعار برميل خام إنتاج تصدير", "كرة فريق مباراة ملعب هدف لاعب", "<p>RT @news: {}</p>", " ")
    write_report("a.html", ATM(2, seed=0, runs=1).fit(texts), texts)
    page = visit("a.html")
    parts = ".excerpt, .words, .name bdi, .listed"
    assert set(page.eval_on_selector_all(parts, "all => all.map((part) => getComputedStyle(part).direction)")) == {
        "rtl"
    }
    assert len(found_topics(page, "اسعار")) == 1


def test_chinese_is_found_and_marked(visit):
    texts = two_subjects("人工智能 算法 模型 数据 芯片 机器人", "足球 球员 冠军 联赛 教练 球迷", "{}。", "和")
    model = ATM(2, seed=0, runs=1).fit(texts)
    write_report("a.html", model, texts)
    page = visit("a.html")
    for query in "人工智能", "人工智能的算法":
        assert found_topics(page, query) == [topic_with(model, "算法")]
    assert "人工智能" in page.locator(".excerpt mark").all_text_contents()
