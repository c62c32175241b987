"""Counts and corpora larger than 32 bits, or than one fit needs."""

from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import octis_atm
from octis_atm import ATM, ETM, InputError, ops
from octis_atm import counts as counts_module
from octis_atm.models.catalog import TRAINERS
from octis_atm.text.tokens import Tokens

pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


@pytest.mark.parametrize("model", [ATM(2, seed=0, num_iterations=20), ETM(2, 3, seed=0)], ids=["atm", "etm"])
def test_counts_past_2_to_the_31(model):
    Path("vocab.big.txt").write_text("ant\nbee\ncat\n")
    Path("docword.big.txt").write_text(f"3\n3\n5\n1 1 {2**33}\n1 2 3\n2 1 {2**31}\n2 3 1\n3 3 2\n")
    documents = octis_atm.read("docword.big.txt")
    table = model.fit(documents).documents_frame(documents)
    assert table["words"].tolist() == [2**33 + 3, 2**31 + 1, 2]
    assert model.fitted.word_counts.tolist() == [2**33 + 2**31, 3, 3]
    np.testing.assert_allclose(model.document_topics_.sum(axis=1), 1)
    with pytest.raises(InputError, match=r"from 0 to 1e\+12"):
        model.fit(np.array([[2**62, 1], [0, 1]]))


def test_entries_past_2_to_the_31():
    """The files are holes, but for their last three entries."""
    size = 2**31 + 3
    indices, values = (torch.from_numpy(np.memmap(kind, kind, "w+", shape=size)) for kind in ("int32", "float32"))
    indices[-3:], values[-3:] = torch.tensor([0, 2, 3]), torch.tensor([1.0, 2.0, 5.0])
    counts = ops.SparseCounts(torch.tensor([0, size - 3, size]), indices, values, 4)
    for kernels in ops.available_kernels():
        with ops.using_kernels(kernels):
            assert ops.tfidf_batch(counts, torch.ones(4), torch.tensor([1])).tolist() == [[0.125, 0, 0.25, 0.625]]


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=6), min_size=1), st.integers(1, 9))
def test_totals_found_in_pieces(documents, piece):
    tokens = Tokens.from_lists(documents)
    counts, whole = tokens.count(), tokens.count().toarray()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counts_module, "_ENTRIES_AT_ONCE", piece)
        np.testing.assert_array_equal(counts_module.row_totals(counts), whole.sum(axis=1))
        np.testing.assert_array_equal(counts_module.column_totals(counts), whole.sum(axis=0))
        np.testing.assert_array_equal(ops.SparseCounts.from_matrix(counts).raised(2).counts, counts.data**2)
    np.testing.assert_array_equal(tokens.frequencies, [whole.sum(axis=0), (whole > 0).sum(axis=0)])


@pytest.mark.parametrize(("epochs", "steps"), [("auto", 250), (1, 1000)])
def test_an_automatic_etm_fit_does_not_grow_with_a_huge_corpus(epochs, steps):
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(2, (4000, 20)))
    settings = ETM.Settings.parse({"num_topics": 2, "batch_size": 4, "num_epochs": epochs, "seed": 0})
    corpus = octis_atm.Documents(counts=counts).encode(settings).for_training
    assert TRAINERS[ETM.Settings.KIND](corpus, settings, torch.device("cpu")).total_steps == steps
