import numpy as np
import pytest
import torch

from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import as_counts
from octis_atm.models.atm import trainer as atm
from octis_atm.ops import dense, tape
from octis_atm.settings import ATMSettings


@pytest.mark.parametrize("settings", [{}, {"runs": 3}, {"preset": "paper", "batch_size": 9}])
def test_a_tape_does_all_that_the_iteration_does(settings, threads, monkeypatch):
    counts = as_counts(np.random.default_rng(0).poisson(0.3, (80, 131)))
    corpus = Corpus.of_counts(counts, list(map(str, range(131))))

    def state_after_training():
        trainer = atm.ATMTrainer(
            corpus, ATMSettings.parse({"num_topics": 4, "seed": 0, **settings}), torch.device("cpu")
        )
        for trainer.steps_taken in range(6):
            trainer.step()
        return trainer.state()

    threads(2)
    played = state_after_training()
    monkeypatch.setattr(atm, "replayed", lambda steps, *_: lambda: [step() for step in steps])
    torch.testing.assert_close(played, state_after_training(), rtol=0, atol=0)


def test_a_tape_reads_the_tensors_as_they_are_when_played():
    factor, total = torch.ones(1, 1), torch.zeros(1, 1)
    recorded = tape.Tape(lambda: dense.matmul(dense.product(factor, torch.full((1, 1), 3.0)), factor, total, True))
    factor.fill_(2)
    tape.play([recorded])
    assert total.item() == 3 + 12


def test_a_tape_refuses_a_copy_that_it_could_not_repeat():
    def step():
        dense.word_softmax(torch.ones(2, 3).T, torch.ones(5, 2), torch.ones(5), torch.empty(5, 3))

    with pytest.raises(RuntimeError, match="hidden must be contiguous"):
        tape.Tape(step)
    step()
