"""The corpora, each with its pinned origin, terms and credit."""

from . import events, newsgroups, octis_folder, reuters, unchanged, wikipedia
from .corpus import Corpus
from .origin import Origin


def from_octis(name: str, description: str, credit: str) -> Corpus:
    return Corpus(
        description=description,
        origin=Origin(
            "MIND-Lab/OCTIS",
            "8f9a0ac5a12e3b72ecd77dcba4f181c77e4595f1",
            f"preprocessed_datasets/{name}",
            unchanged.OCTIS_FILES,
        ),
        build=unchanged.copy_octis_dataset,
        files=unchanged.OCTIS_FILES,
        terms="OCTIS has the MIT licence, and gives no terms of its own for the data.",
        credit=f"{credit} Prepared for OCTIS by Terragni et al. (EACL 2021).",
        preparation="The files are copied unchanged. OCTIS describes its preprocessing in metadata.json.",
    )


REUTERS_ORIGIN = Origin("Arthur-sauvage/Reuter", "d0a779dd9cc078074c4185f1cac45e5a840a124c", "data", ("reut2-*.sgm",))
REUTERS_TERMS = (
    "Reuters Ltd. holds the copyright, and allows free distribution for research purposes only. A publication must "
    'call the data "Reuters-21578, Distribution 1.0" and tell its readers that David D. Lewis\'s page offers it.'
)
REUTERS_CREDIT = "Reuters Ltd., Carnegie Group, Inc. and David D. Lewis."
PAN_CREDIT = "Pan, Wu, Zhu, Zhang and Wang (IJCAI 2016)."

CORPORA = {
    "BBC_News": from_octis("BBC_News", "BBC news articles.", "The BBC; Greene and Cunningham (ICML 2006)."),
    "M10": from_octis("M10", "Titles of scientific papers from ten fields.", PAN_CREDIT),
    "DBLP": from_octis("DBLP", "Titles of computer science papers.", PAN_CREDIT),
    "DBPedia_IT": from_octis("DBPedia_IT", "Italian abstracts.", "DBpedia and the Italian Wikipedia's contributors."),
    "20ng": Corpus(
        description='20 Newsgroups, in the "bydate" version: Usenet posts, labelled with their group.',
        origin=Origin(
            "YunomiXavia/20news-bydate",
            "2298b3e1c9f66cc3f2d8bf6da5dd68f15b37eb88",
            "20news-bydate",
            ("20news-bydate-train/*/*", "20news-bydate-test/*/*"),
        ),
        build=newsgroups.build,
        files=octis_folder.FILES,
        terms="The origin states none. The posts were public, and are commonly shared for research.",
        credit="Ken Lang (ICML 1995) collected the posts, and Jason Rennie made this version.",
        preparation=(
            f"Headers, signatures, quotations and uuencoded lines are removed. {newsgroups.LIMITS.describe()} "
            "The test set is the official one, and a random 15% of the other posts are for validation."
        ),
    ),
    "reuters": Corpus(
        description="Reuters-21578, Distribution 1.0: newswire stories of 1987.",
        origin=REUTERS_ORIGIN,
        build=reuters.build,
        files=octis_folder.FILES,
        terms=REUTERS_TERMS,
        credit=REUTERS_CREDIT,
        preparation=(
            "A document is a story's title and body. Its label is the most common of its topic tags, or 'none'. "
            f"{reuters.LIMITS.describe()} The split is random, 70/15/15."
        ),
    ),
    "wiki": Corpus(
        description="The openings of the English Wikipedia's oldest articles, from a dump of 2015 or earlier.",
        origin=Origin("jason-feng/wikiVisual", "1c0fac92f29f17c1603bfffbe864e0dfdff66897", "text", ("*/wiki_*",)),
        build=wikipedia.build,
        files=octis_folder.FILES,
        terms="Wikipedia's text is under CC BY-SA 3.0 and the GFDL.",
        credit="Wikipedia's contributors. ids.txt gives the page id and title of each row.",
        preparation=(
            "Lists, dates, years and disambiguation pages are left out, and each article is cut to its first "
            f"{wikipedia.OPENING_WORDS} words. {wikipedia.LIMITS.describe()} The split is random, 70/15/15."
        ),
    ),
    "reuters_raw": Corpus(
        description="Reuters-21578, Distribution 1.0: newswire stories of 1987, as cased text with their tags.",
        origin=REUTERS_ORIGIN,
        build=reuters.build_raw,
        files=(reuters.RAW_FILE,),
        terms=REUTERS_TERMS,
        credit=REUTERS_CREDIT,
        preparation="Every story is kept, without its markup, control characters and closing 'Reuter'.",
    ),
    "events_ecbplus": Corpus(
        description="ECB+: news articles, labelled with events. Each topic holds two events of the same kind.",
        origin=Origin("cltl/ECB-parser", "eba7c4d1caa758816bcee3139bdd4e6688dee00d", "ECB+", ("*/*.xml",)),
        build=events.build_ecbplus,
        files=(events.FILE,),
        terms="The annotation is under CC BY 3.0. The articles come from news sites.",
        credit="Agata Cybulska and Piek Vossen (LREC 2014), who extended the ECB of Bejan and Harabagiu (2010).",
        preparation="The tokens are joined again, a sentence to a line, and lines that start with a URL are dropped.",
    ),
    "events_newscluster": Corpus(
        description="News-Cluster: news articles from many outlets, labelled with events.",
        origin=Origin(
            "fhamborg/Giveme5W1H",
            "fb427b8ed9cf07ed7450a01146244903053018a3",
            "Giveme5W1H/examples/datasets/news_cluster/data_raw",
            ("*.json",),
        ),
        build=events.build_newscluster,
        files=(events.FILE,),
        terms="The repository has the Apache 2.0 licence. The publishers keep the copyright of their articles.",
        credit="Felix Hamborg and the Giveme5W1H contributors.",
        preparation=f"Duplicates and texts of up to {events.LONGEST_STUB} characters are dropped.",
    ),
    "banking77": Corpus(
        description="BANKING77: customers' short queries to a bank, labelled with 77 intents.",
        origin=Origin(
            "PolyAI-LDN/task-specific-datasets",
            "57ec275d8078af65b7731c2a98be812d844a6d6b",
            "banking_data",
            unchanged.BANKING_FILES,
        ),
        build=unchanged.copy_banking77,
        files=unchanged.BANKING_FILES,
        terms="CC BY 4.0.",
        credit="Casanueva, Temcinas, Gerz, Henderson and Vulic of PolyAI (2020).",
        preparation="The files are copied unchanged.",
    ),
}
