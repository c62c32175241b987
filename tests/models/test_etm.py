import inspect

import numpy as np
import pytest
import torch
from corpora import planted, themes_found
from torch.nn import functional

from octis_atm import ETM, NVDM, Documents, TrainingWarning
from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import as_counts
from octis_atm.models.catalog import TRAINERS
from octis_atm.text.tokens import Tokens

COUNTS = np.random.default_rng(0).poisson(0.4, (37, 1031)).astype(float)


def trainer_for(model, device="cpu", **options):
    settings = model.Settings.parse({"num_topics": 7, "t_hidden_size": 19, "seed": 0, "batch_size": 37} | options)
    return TRAINERS[model.Settings.KIND](
        Corpus.of_counts(as_counts(COUNTS), [""] * COUNTS.shape[1]), settings, torch.device(device)
    )


def dense_loss(p, settings, noise):
    """The model as its paper writes it, on dense float64 tensors."""
    counts, activation = torch.tensor(COUNTS), getattr(functional, settings.activation)
    inputs = counts / counts.sum(1, keepdim=True) if settings.bow_norm else counts
    hidden = activation(inputs @ p["input.weight"] + p["input.bias"])
    hidden = activation(hidden @ p["hidden.weight"] + p["hidden.bias"])
    mean, log_variance = (hidden @ p["gaussian.weight"] + p["gaussian.bias"]).chunk(2, 1)
    latent, penalty = mean + noise * (log_variance / 2).exp(), 0
    if "word_bias" in p:
        words = (latent @ p["word_embeddings"].T + p["word_bias"]).softmax(1)
    else:
        beta = (p["topic_embeddings"] @ p["word_embeddings"].T).softmax(1)
        words, cosines = latent.softmax(1) @ beta, functional.cosine_similarity(beta[:, None], beta[None], dim=2)
        penalty = settings.overlap_penalty * counts.sum(1).mean() * cosines[~torch.eye(7, dtype=bool)].mean()
    reconstruction = -(counts * words.log()).sum(1).mean()
    divergence = -0.5 * (1 + log_variance - mean**2 - log_variance.exp()).sum(1).mean()
    return reconstruction + divergence + penalty, torch.stack([reconstruction, divergence])


def one_step(trainer):
    """Our gradients, and the dense model after its backward pass on the same weights and noise."""
    dense = {name: value.detach().double().cpu().requires_grad_() for name, value in trainer.parameters.items()}
    batch = trainer.counts.batch(torch.arange(37, device=trainer.device), trainer.ones, False)
    gradients, losses = trainer.gradients(batch, 1.0)
    trainer.draws.start_step(0)
    noise = trainer.draws.normal(37, 7).cpu()
    loss, expected_losses = dense_loss(dense, trainer.settings, noise)
    loss.backward()
    torch.testing.assert_close(losses.double().cpu(), expected_losses.detach(), rtol=1e-4, atol=1e-5)
    return batch, gradients, dense


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (ETM, {"overlap_penalty": 0, "rho_size": 33}),
        (ETM, {"activation": "relu", "start": "random", "bow_norm": 0}),
        (ETM, {"activation": "glu", "train_embeddings": False}),
        (NVDM, {}),
    ],
    ids=str,
)
def test_loss_and_gradients_equal_dense_autograd(kernels, device, model, options):
    trainer = trainer_for(model, device, **options)
    _, gradients, dense = one_step(trainer)
    inputs = COUNTS / COUNTS.sum(1, keepdims=True) if trainer.settings.bow_norm else COUNTS
    gradients["input.weight"] = torch.tensor(inputs.T) @ gradients["input.weight"].double().cpu()
    assert ("word_embeddings" in gradients) == options.get("train_embeddings", True)
    for name, grad in gradients.items():
        scale = float(dense[name].grad.abs().max())
        torch.testing.assert_close(grad.double().cpu(), dense[name].grad, rtol=1e-3, atol=1e-4 * scale)


@pytest.mark.parametrize("clip", [0, 0.5])
@pytest.mark.parametrize("optimizer", ["Adam", "Adagrad", "Adadelta", "RMSprop", "ASGD", "SGD"])
def test_a_step_equals_torchs_optimizer(optimizer, clip):
    trainer = trainer_for(ETM, optimizer=optimizer.lower(), clip=clip, wdecay=0.01, lr=0.003)
    batch, gradients, dense = one_step(trainer)
    trainer.update(gradients, batch)
    if clip:
        torch.nn.utils.clip_grad_norm_(dense.values(), clip)
    getattr(torch.optim, optimizer)(dense.values(), lr=0.003, weight_decay=0.01).step()
    for name, expected in dense.items():
        assert torch.isclose(trainer.parameters[name].double(), expected, rtol=0, atol=1e-5).float().mean() > 0.99


def test_takes_octis_arguments_in_octis_order(documents):
    theirs = inspect.signature(pytest.importorskip("octis.models.ETM").ETM).parameters
    assert list(inspect.signature(ETM).parameters)[: len(theirs)] == list(theirs)
    values = {name: parameter.default for name, parameter in theirs.items()} | {"num_epochs": 1}
    used = ETM(*values.values()).fit(documents).settings_
    assert used.items() >= {name: value for name, value in values.items() if name != "use_partitions"}.items()


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "softplus", "rrelu", "leakyrelu", "elu", "selu", "glu"])
def test_every_activation_trains_reproducibly(documents, activation):
    first, second = (ETM(4, 8, activation=activation, dropout=0.2, seed=0).fit(documents) for _ in range(2))
    assert len(themes_found(first.top_words(8))) == 4
    assert np.array_equal(first.document_topics_, second.document_topics_)


def test_stops_early_and_keeps_the_best_epoch():
    tokens = Tokens.from_lists(planted(120, 10)[0])
    split = Documents(tokens=tokens, partitions=np.repeat([0, 1], [20, 100]))
    options = {"num_topics": 8, "seed": 0, "kl_warmup": 0, "patience": 3, "lr": 0.02}
    stopped = ETM(num_epochs=500, **options).fit(split)
    losses = stopped.history_["validation_loss"]
    assert len(losses) == losses.argmin() + 4 < 500
    assert np.array_equal(stopped.components_, ETM(num_epochs=losses.argmin() + 1, **options).fit(split).components_)


@pytest.mark.parametrize("options", [{"lr": 1e6}, {"lr": 1e4, "optimizer": "sgd", "activation": "relu"}], ids=str)
def test_divergence_keeps_a_sound_state(documents, options):
    with pytest.warns(TrainingWarning, match="diverged"):
        model = ETM(4, 20, seed=0, **options).fit(documents)
    assert len(themes_found(model.top_words(8))) == 4
    assert np.isfinite(model.document_topics_).all()
