import numpy as np
import pytest
import torch
from corpora import planted, themes_found
from scipy import sparse
from torch import nn

from octis_atm import ATM, InputError
from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import as_counts
from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.settings import ATMSettings


class PaperATM:
    """The paper's equations in torch.nn, in float64, starting from a trainer's weights."""

    def __init__(self, trainer, counts):
        s = self.settings = trainer.settings
        words, critic = counts.shape[1], []
        self.generator = nn.Sequential(
            nn.Linear(s.num_topics, s.generator_size),
            nn.LeakyReLU(s.leak),
            nn.BatchNorm1d(s.generator_size),
            nn.Linear(s.generator_size, words),
            nn.Softmax(dim=1),
        ).double()
        for layer in range(s.critic_layers):
            critic += [nn.Linear(s.critic_size if layer else words, s.critic_size), nn.LeakyReLU(s.leak)]
        self.critic = nn.Sequential(*critic, nn.Linear(s.critic_size, 1)).double()
        with torch.no_grad():
            for ours, theirs in zip(
                self.named(trainer.generator.parameters | trainer.critic.parameters), self.named(), strict=True
            ):
                theirs.copy_(ours)
        self.generator_adam, self.critic_adam = (
            torch.optim.Adam(net.parameters(), lr=1e-4, betas=(0.0, 0.9)) for net in (self.generator, self.critic)
        )
        weights = counts / counts.sum(1, keepdims=True) * np.log(len(counts) / (counts > 0).sum(0))
        self.tfidf = torch.tensor(weights / weights.sum(1, keepdims=True))

    def views(self, pick):
        g, d = self.generator, self.critic
        views = {"topics.weight": pick(g[0].weight).T, "topics.bias": pick(g[0].bias), "score": pick(d[-1].weight)[0]}
        views |= {"norm.weight": pick(g[2].weight), "norm.bias": pick(g[2].bias)}
        views |= {"embeddings": pick(g[3].weight), "word_bias": pick(g[3].bias)}
        for layer in range(self.settings.critic_layers):
            views |= {f"{layer}.weight": pick(d[2 * layer].weight).T, f"{layer}.bias": pick(d[2 * layer].bias)}
        return views

    def named(self, values=None):
        views = self.views(lambda parameter: parameter)
        return [(values or views)[name] for name in views]

    def gradients(self):
        return self.views(lambda p: torch.zeros_like(p) if p.grad is None else p.grad.clone())

    def iterate(self, thetas, batches, epsilons):
        """The gradients of each step, and the losses."""
        steps = []
        for theta, batch, epsilon in zip(thetas, batches, epsilons, strict=False):
            real, fake = self.tfidf[batch.rows.cpu()], self.generator(theta.double().cpu()).detach()
            share = epsilon.double().cpu()[:, None]
            between = (share * real[torch.arange(len(fake)) % len(real)] + (1 - share) * fake).requires_grad_()
            (slope,) = torch.autograd.grad(self.critic(between).sum(), between, create_graph=True)
            penalty = ((slope.norm(dim=1) - 1) ** 2).mean()
            distance = self.critic(real).mean() - self.critic(fake).mean()
            self.critic_adam.zero_grad()
            (10 * penalty - distance).backward()
            steps.append(self.gradients())
            self.critic_adam.step()
        loss = self.critic[-1].bias[0].detach() - self.critic(self.generator(thetas[-1].double().cpu())).mean()
        loss.backward()
        self.generator_adam.step()
        return [*steps, self.gradients()], torch.stack([distance, penalty, loss]).detach()


def recording(owner, name, keep=lambda arguments, result: result):
    original, calls = getattr(owner, name), []

    def record(*arguments):
        result = original(*arguments)
        calls.append(keep(arguments, result))
        return result

    setattr(owner, name, record)
    return calls


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize(
    ("words", "topics", "generator", "critic", "fakes", "reals"),
    [(1031, 7, 37, 19, 33, 33), (97, 3, 5, 67, 6, 41), (301, 20, 100, 100, 70, 9)],
)
def test_an_iteration_equals_autograd(kernels, device, layers, words, topics, generator, critic, fakes, reals):
    counts = np.random.default_rng(0).poisson(0.4, (50, words)).astype(float)
    settings = ATMSettings.parse(
        {"preset": "paper", "seed": 1, "num_topics": topics, "generator_size": generator, "critic_size": critic}
        | {"batch_size": fakes, "real_batch_size": reals, "critic_layers": layers, "alpha": 0.3}
    )
    corpus = Corpus.of_counts(as_counts(counts), list(map(str, range(words))))
    (trainer,) = ATMTrainer(corpus, settings, torch.device(device)).runs
    paper = PaperATM(trainer, counts)
    draws = [recording(trainer, name) for name in ("draw_theta", "draw_real", "draw_epsilon")]
    steps = [
        recording(adam, "step", lambda arguments, _: {name: g.clone() for name, g in arguments[0].items()})
        for adam in (trainer.critic_adam, trainer.generator_adam)
    ]
    losses = trainer.iterate()
    expected_steps, expected_losses = paper.iterate(*draws)

    assert [len(calls) for calls in draws] == [6, 5, 5]
    # Through autograd a bias that cancels still gets rounding error, and so steps, which shift the score.
    compared = slice(3 if layers == 1 else 2)
    torch.testing.assert_close(losses.double().cpu()[compared], expected_losses[compared], rtol=1e-4, atol=1e-6)
    is_signal = {}
    for ours, theirs in zip(steps[0] + steps[1], expected_steps, strict=True):
        for name, grad in ours.items():
            scale = float(theirs[name].abs().max())
            torch.testing.assert_close(grad.double().cpu(), theirs[name], rtol=1e-4, atol=2e-4 * scale + 3e-8)
            # Adam turns a gradient that is only rounding error into a full step of either sign.
            is_signal[name] = is_signal.get(name, True) & (theirs[name].abs() > 1e-3 * scale + 1e-7)
    expected = paper.views(torch.Tensor.detach)
    for name, weight in (trainer.generator.parameters | trainer.critic.parameters).items():
        gap = (weight.double().cpu() - expected[name]).abs()
        assert (gap * is_signal[name]).max() < 2e-6, name
        assert gap.max() < 2e-3, name
    assert is_signal["0.weight"].float().mean() > 0.5
    one_hot = paper.generator.eval()(torch.eye(topics).double()).detach()
    torch.testing.assert_close(trainer.generator.topics().T.double().cpu(), one_hot, rtol=2e-3, atol=1e-7)


def test_the_paper_preset_is_as_published(documents):
    used = ATM(num_topics=5, preset="paper", num_iterations=1).fit(documents).settings_
    published = {"gradient_penalty": 10, "batch_size": 512, "real_batch_size": 512, "critic_steps": 5, "alpha": 0.1}
    published |= {"generator_lr": 1e-4, "critic_lr": 1e-4, "beta1": 0, "beta2": 0.9, "generator_size": 100}
    published |= {"critic_size": 100, "leak": 0.2, "averaging": 0, "critic_decay": 0, "lr_decay": 0}
    assert {name: used[name] for name in published} == published
    assert ATMSettings.parse({"preset": "paper"}).num_iterations == 5000


def test_the_paper_preset_reads_the_final_generator(documents):
    corpus = ATM(num_iterations=1).fit(documents).count(documents)
    settings = ATMSettings.parse({"preset": "paper", "num_iterations": 170, "batch_size": 8})
    trainer = ATMTrainer(Corpus.of_counts(corpus, [""] * corpus.shape[1]), settings, torch.device("cpu"))
    for trainer.steps_taken in range(170):
        trainer.step()
    assert np.array_equal(trainer.result().topics.T, trainer.runs[0].generator.topics().numpy())


@pytest.mark.parametrize("options", [{"critic_layers": 2}, {"start": "random"}, {"num_iterations": 800}], ids=str)
def test_variants_recover_planted_topics(documents, options):
    assert len(themes_found(ATM(num_topics=4, seed=0, **options).fit(documents).top_words(8))) == 4


def test_titles_get_their_own_recipe():
    titles, articles = (ATM(4, seed=0).fit(planted(400, length)[0]) for length in (5, 200))
    assert titles.settings_["alpha"] == pytest.approx(0.05 / 8)
    assert articles.settings_["alpha"] == pytest.approx(0.5 / 8)
    assert len(themes_found(titles.top_words(5))) == 4


def test_documents_that_weigh_nothing_are_refused():
    with pytest.raises(InputError, match="every word is in every one"):
        ATM(num_topics=2).fit([["a", "b"], ["b", "a", "a"]])


def test_no_array_of_documents_by_words():
    """It would take 800 GB."""
    rng = np.random.default_rng(0)
    entries = np.ones(3_000_000), rng.integers(200_000, size=3_000_000), np.arange(0, 3_000_001, 3)
    model = ATM(3, num_iterations=2, generator_size=4, critic_size=4).fit(sparse.csr_matrix(entries))
    assert model.document_topics_.shape == (1_000_000, 3)


@pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")
def test_a_wide_model_is_the_same_on_any_threads(threads):
    counts, results = np.random.default_rng(0).poisson(0.05, (600, 1501)), []
    for count in (1, 3):
        threads(count)
        results.append(ATM(201, seed=0, num_iterations=4, device="cpu").fit_transform(counts))
    assert np.array_equal(*results)
