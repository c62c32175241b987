"""What only a model with given word embeddings can show."""

from octis_atm.analysis import embeddings
from octis_atm.estimators.octis import TopicModel


class WithGivenEmbeddings(TopicModel):
    @property
    def coverage_(self) -> dict[str, float] | None:
        """The shares of the training words and tokens that the given embeddings had."""
        coverage = self.fitted.coverage
        return None if coverage is None else dict(zip(("words", "tokens"), coverage.tolist(), strict=True))

    def unseen_words(self, count: int = 10, candidates: list[str] | None = None) -> list[list[str]]:
        """For each topic, the best words that the training documents never used.

        They come from `candidates`, or from the whole embeddings file, which is read again.
        """
        return embeddings.unseen_words(self.fitted, count, candidates, self.hyperparameters["embeddings_path"])
