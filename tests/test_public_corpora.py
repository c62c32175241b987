"""The command that builds the public corpora, run on tiny invented origins."""

import csv
import itertools
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "benchmarks"))

from public_corpora import command, octis_folder, origin, tokens  # noqa: E402
from public_corpora.catalogue import CORPORA  # noqa: E402

# Each theme fills a fifth of the documents, so that its words are neither too rare nor too common to keep.
THEMES = ("ant", "bee", "cat", "dog", "eel")
SIZE = 200


def theme(number):
    return THEMES[number % len(THEMES)]


def invented_text(number):
    words = [f"{theme(number)}{first}{second}" for first, second in itertools.product("abcde", "abcdefgh")]
    start = number // len(THEMES)
    return " ".join(words[start:] + words[:start])


def newsgroup_files():
    for number in range(SIZE):
        own, other = invented_text(number), invented_text(number + 1)
        post = f"Subject: {other}\n\n> {other}\n{own}\n{other.replace(' ', '/')}\n\n--\n{other}\n"
        yield f"20news-bydate-{'test' if number >= 160 else 'train'}/zoo.{theme(number)}/{number}", post


def reuters_story(number, topics, text):
    return (
        f'<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="{number}">\n<DATE> 3-MAY-1999 10:00:00.00</DATE>\n'
        f"<TOPICS>{''.join(f'<D>{topic}</D>' for topic in topics)}</TOPICS><PLACES><D>moon</D></PLACES>\n"
        f"{text}</REUTERS>\n"
    )


def reuters_files():
    stories = [
        reuters_story(
            number,
            ["rare", "common"] if number == 1 else ["common"] * (number % 2),
            f"<TEXT>&#2;<TITLE>NO &lt;{number}></TITLE><BODY>{invented_text(number)}\n Reuter\n&#3;</BODY></TEXT>",
        )
        for number in range(SIZE)
    ]
    yield "reut2-000.sgm", "".join(stories)
    yield (
        "reut2-001.sgm",
        reuters_story(900, [], '<TEXT TYPE="BRIEF"><TITLE>ONLY A TITLE</TITLE>Filler.</TEXT>')
        + reuters_story(901, [], '<TEXT TYPE="UNPROC">&#2;Never split.&#3;</TEXT>'),
    )


def wikipedia_files():
    pages = [(f"No {number}", f"<span>{invented_text(number)} formula_1 " * 9) for number in range(SIZE)]
    backwards = " ".join(reversed(invented_text(0).split()))
    pages += [(title, backwards) for title in ("List of ants", "1066", "May 3", "Ant (disambiguation)")]
    pages += [("Ant", f"Ant may refer to: {backwards}")]
    markup = '<doc id="{0}" url="none" title="{1}">\n{1}\n\n{2}\n</doc>\n'
    yield "AA/wiki_00", "".join(markup.format(number, *page) for number, page in enumerate(pages))


def ecbplus_files():
    sentences = ["http : / / zoo . example", "The ant ’ s hill ( a big one ) fell .", "Bees , too , left ."]
    markup = "".join(
        f'<token sentence="{number}">{token}</token>' for number, line in enumerate(sentences) for token in line.split()
    )
    return {f"7/7_1{kind}.xml": f"<Document>{markup}</Document>" for kind in ("ecb", "ecbplus")}


def newscluster_files():
    fields = {
        "title": "Ants",
        "date_publish": None,
        "url": "none",
        "newsCluster": {"Event": "march", "Category": "zoo"},
    }
    texts = {"a": invented_text(0), "duplicate": invented_text(0), "short": "Ants.", "textless": None}
    articles = {f"{name}.json": json.dumps({"dId": name, "text": text, **fields}) for name, text in texts.items()}
    return articles | {"empty.json": ""}


OCTIS_FILES = {"corpus.tsv": "ant bee\ttrain\tzoo\n", "vocabulary.txt": "ant\nbee\n", "metadata.json": "{}"}
ORIGIN_FILES = {
    **dict.fromkeys(["BBC_News", "M10", "DBLP", "DBPedia_IT"], OCTIS_FILES),
    "20ng": dict(newsgroup_files()),
    "reuters": dict(reuters_files()),
    "reuters_raw": dict(reuters_files()),
    "wiki": dict(wikipedia_files()),
    "events_ecbplus": ecbplus_files(),
    "events_newscluster": newscluster_files(),
    "banking77": dict.fromkeys(["train.csv", "test.csv"], 'text,category\r\n"two\nlines",ants\r\n'),
}


def git(repository, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", "-C", repository, *settings, *arguments], text=True).strip()


@pytest.fixture(scope="module", autouse=True)
def local_git_only():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_ALLOW_PROTOCOL", "file")
        for variable in (*origin.REPOSITORY_VARIABLES, "OCTIS_ATM_DATA"):
            patch.delenv(variable, raising=False)
        yield


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    return tmp_path_factory.mktemp("local copies")


@pytest.fixture(scope="module")
def corpora(mirror):
    """The real catalogue, pinned to invented repositories in which a later commit has deleted the data."""
    for name, corpus in CORPORA.items():
        for file, text in (ORIGIN_FILES[name] | {"unneeded.bin": "large"}).items():
            path = mirror / corpus.origin.repository / corpus.origin.folder / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    commits = {}
    for repository in {corpus.origin.repository for corpus in CORPORA.values()}:
        for step in ("init -q", "add .", "commit -qm Add", "rm -rq .", "commit -qm Delete"):
            git(mirror / repository, *step.split())
        commits[repository] = git(mirror / repository, "rev-parse", "HEAD~")
    return {name: moved(corpus, commit=commits[corpus.origin.repository]) for name, corpus in CORPORA.items()}


def moved(corpus, **changes):
    return replace(corpus, origin=replace(corpus.origin, **changes))


@pytest.fixture(scope="module")
def built(corpora, mirror, tmp_path_factory):
    output = tmp_path_factory.mktemp("built")
    assert command.main(["--output", str(output), "--mirror", str(mirror)], corpora) == 0
    return output


@pytest.fixture
def output(tmp_path):
    return tmp_path / "output"


@pytest.fixture
def run(corpora, mirror, output, capsys):
    """Runs the command, with some corpora replaced, and returns its exit code, output and errors."""

    def run(*names, **replaced):
        status = command.main([*names, "--output", str(output), "--mirror", str(mirror)], corpora | replaced)
        return status, *capsys.readouterr()

    return run


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines()


def records_of(path):
    return [json.loads(line) for line in lines_of(path)]


def rows_by_id(folder):
    rows = csv.reader(lines_of(folder / "corpus.tsv"), delimiter="\t")
    return dict(zip(lines_of(folder / "ids.txt"), rows, strict=True))


def test_every_corpus_is_built_with_its_origin_terms_and_credit(built, corpora):
    assert names_in(built) == set(CORPORA)
    for name, corpus in corpora.items():
        assert names_in(built / name) == {*corpus.files, "SOURCE.txt"}
        note = (built / name / "SOURCE.txt").read_text(encoding="utf-8")
        for fact in (corpus.origin.repository, corpus.origin.commit, corpus.terms, corpus.credit):
            assert fact in note


@pytest.mark.parametrize(("name", "count"), [("M10", 1), ("banking77", 2)])
def test_published_files_are_copied_unchanged(built, name, count):
    for file, text in ORIGIN_FILES[name].items():
        assert (built / name / file).read_bytes() == text.encode()
    assert lines_of(built / name / "SOURCE.txt")[-1] == f"Documents: {count}"


@pytest.mark.parametrize(
    ("name", "sizes"), [("20ng", (136, 24, 40)), ("reuters", (140, 30, 30)), ("wiki", (140, 30, 30))]
)
def test_a_built_octis_folder_has_ordered_partitions_and_its_own_vocabulary(built, name, sizes):
    rows = rows_by_id(built / name).values()
    assert [row[1] for row in rows] == ["train"] * sizes[0] + ["val"] * sizes[1] + ["test"] * sizes[2]
    assert lines_of(built / name / "vocabulary.txt") == sorted({word for row in rows for word in row[0].split()})


def test_a_post_keeps_only_its_own_words_and_its_official_partition(built):
    for post, (text, partition, label) in rows_by_id(built / "20ng").items():
        number = int(post.split("/")[1])
        assert (text, label) == (invented_text(number), f"zoo.{theme(number)}")
        assert (partition == "test") == (number >= 160)


def test_a_story_is_labelled_with_its_most_common_topic(built):
    rows = rows_by_id(built / "reuters")
    assert (rows["0"][2], rows["1"][2]) == ("none", "common")


def test_raw_stories_lose_only_their_markup(built):
    first, *_, brief, unsplit = records_of(built / "reuters_raw/reuters.jsonl")
    assert (first["title"], first["text"]) == ("NO <0>", invented_text(0))
    assert (first["date"], first["places"]) == ("1999-05-03", ["moon"])
    assert (brief["title"], brief["text"], unsplit["text"]) == ("ONLY A TITLE", "", "Never split.")


def test_wikipedia_keeps_the_openings_of_articles_only(built):
    rows = rows_by_id(built / "wiki")
    assert set(rows) == {f"{number}\tNo {number}" for number in range(SIZE)}
    assert {len(text.split()) for text, _ in rows.values()} == {300}


def test_ecbplus_tokens_become_sentences(built):
    articles = records_of(built / "events_ecbplus/articles.jsonl")
    assert [(article["label"], article["topic"]) for article in articles] == [("7_ecb", 7), ("7_ecbplus", 7)]
    assert articles[0]["text"] == "The ant’s hill (a big one) fell.\nBees, too, left."


def test_newscluster_drops_empty_short_and_repeated_articles(built):
    (article,) = records_of(built / "events_newscluster/articles.jsonl")
    assert (article["id"], article["label"], article["text"]) == ("a", "march", invented_text(0))


def test_words_are_plain_letters_without_stop_words_or_addresses():
    text = "The _Computer_ didn't see ant@zoo.example, http://zoo.example/ants, r2d2, Françoise or an ox. Bees did."
    assert tokens.tokenize(text) == ["computer", "bees"]


def test_pruning_drops_rare_and_common_words_and_then_short_and_repeated_documents():
    texts = ["all ant bee rare", "all ant bee", "all bee ant", "all cat", "all cat"]
    documents = [octis_folder.Document(str(number), text.split()) for number, text in enumerate(texts)]
    pruned = octis_folder.prune(documents, octis_folder.Limits(2, 0.8, 2))
    assert {document.id: document.words for document in pruned} == {"0": ["ant", "bee"], "2": ["bee", "ant"]}


def test_only_the_needed_files_are_downloaded(corpora, mirror, tmp_path):
    folder = origin.download(corpora["M10"].origin, str(mirror), tmp_path / "checkout")
    assert (names_in(folder.parent), names_in(folder)) == ({"M10"}, set(OCTIS_FILES))
    objects = git(folder, "rev-list", "--objects", "--missing=print", "HEAD").splitlines()
    assert sum(line.startswith("?") for line in objects) == 1


def test_a_mirror_may_be_a_url(corpora, mirror, output):
    assert command.main(["M10", "--output", str(output), "--mirror", f"{mirror.as_uri()}/"], corpora) == 0


def test_a_complete_folder_is_not_fetched_again(run, corpora):
    assert run("M10")[0] == 0
    status, printed, _ = run("M10", M10=moved(corpora["M10"], repository="gone/away"))
    assert status == 0
    assert "M10: already complete" in printed


def test_each_failure_is_reported_and_the_other_corpora_are_built(run, corpora, output):
    def fail_halfway(source, target):
        (target / "corpus.tsv").write_text("ant")
        raise ValueError("a broken file")

    broken = {
        "M10": moved(corpora["M10"], repository="gone/away"),
        "DBLP": moved(corpora["DBLP"], commit="1" * 40),
        "wiki": moved(corpora["wiki"], folder="elsewhere"),
        "20ng": replace(corpora["20ng"], build=fail_halfway),
        "reuters": replace(corpora["reuters"], build=lambda source, target: 0),
    }
    status, _, errors = run(*broken, "banking77", **broken)
    assert status == 1
    assert names_in(output) == {"banking77"}
    reasons = dict(re.findall(r"^  (\w+): (.*)", errors, re.MULTILINE))
    assert set(reasons) == set(broken)
    assert "gone/away" in reasons["M10"]
    assert "commit 1111111" in reasons["DBLP"]
    assert "has no */wiki_*" in reasons["wiki"]
    assert "a broken file" in reasons["20ng"]
    assert "no documents" in reasons["reuters"]


def test_ctrl_c_leaves_nothing_behind(run, corpora, output):
    def interrupt(source, target):
        raise KeyboardInterrupt

    assert run("M10", "DBLP", M10=replace(corpora["M10"], build=interrupt))[0] == 130
    assert names_in(output) == set()


def test_an_empty_folder_is_filled_but_other_files_are_left_alone(run, output):
    for name in ("M10", "DBLP"):
        (output / name).mkdir(parents=True)
    (output / "M10/corpus.tsv").write_text("mine")
    status, _, errors = run("M10", "DBLP")
    assert status == 1
    assert "lacks vocabulary.txt" in errors
    assert (output / "M10/corpus.tsv").read_text() == "mine"
    assert (output / "DBLP/corpus.tsv").exists()


def test_a_missing_git_is_named(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "M10: git is not installed" in run("M10")[2]


def test_the_output_folder_comes_from_the_environment(corpora, mirror, output, monkeypatch):
    monkeypatch.setenv("OCTIS_ATM_DATA", str(output))
    assert command.main(["M10", "--mirror", str(mirror)], corpora) == 0
    assert names_in(output) == {"M10"}


@pytest.mark.parametrize(("name", "message"), [("M11", "no corpus named M11"), ("M10", "give --output")])
def test_bad_arguments_are_explained(name, message, mirror, capsys):
    with pytest.raises(SystemExit):
        command.main([name, "--mirror", str(mirror)])
    assert message in capsys.readouterr().err


def test_the_folder_runs_as_a_program(output, tmp_path):
    program = [sys.executable, ROOT / "benchmarks/public_corpora", "M10", "--output", output, "--mirror", tmp_path]
    done = subprocess.run(program, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Could not get these corpora:\n  M10: git could not fetch" in done.stderr
