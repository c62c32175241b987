# Written by tools/generate.py from octis_atm/settings. Do not edit it.
# fmt: off
from typing import Literal

from octis_atm.estimators.embedded import WithGivenEmbeddings
from octis_atm.estimators.octis import TopicModel

class ATM(TopicModel):
    """Wang, Zhou and He, ATM: Adversarial-neural Topic Model, Information Processing & Management 2019.

    `preset="paper"` is the published algorithm.

    Parameters
    ----------
    num_topics : default=10
        Number of topics, or auto to choose it from the documents.
    preset : default='default'
        Which values auto stands for: the measured recipe, or the published algorithm.
    runs : default='auto'
        Adversarial runs whose topics are pooled. More gives steadier topics. Auto: from 1 to 4.
    oversampling : default='auto'
        Topics that a run trains for each one wanted. Merging them gives topics their unequal sizes. Auto: 1.8, or
        2 under ten topics.
    core_words : default='auto'
        The runs use only this many words, the most widespread. Auto: more for more topics.
    num_iterations : default='auto'
        Generator steps in a run.
    alpha : default='auto'
        Concentration of the Dirichlet prior on a fake document's topics. Auto: 0.5/topics, less for titles.
    tf_power : default='auto'
        A word weighs count^tf_power × IDF^idf_power.
    idf_power : default='auto'
        Higher gives rarer, more specific topic words.
    sampling : default='auto'
        How real documents are drawn: favouring long and thematic ones, or all alike.
    focus : default='auto'
        How much informative sampling favours documents with a clear theme. Higher gives narrower topics.
    batch_size : default='auto'
        Fake documents in a step.
    real_batch_size : default='auto'
        Real documents in a step. Auto: by K; in the paper, batch_size.
    fakes : default='auto'
        One fake batch an iteration, its main topics taking turns, or a new one for every step.
    critic_steps : default='auto'
        Critic steps for each generator step.
    gradient_penalty : default='auto'
        λ, the weight of the gradient penalty.
    generator_size : default='auto'
        S, the width of the generator and of word embeddings.
    critic_size : default='auto'
        H, the width of the critic.
    critic_layers : default=1
        The critic's hidden layers. Above 1 is several times slower.
    leak : default='auto'
        LeakyReLU's slope below zero.
    start : default='auto'
        Starting weights: random mixtures of the corpus's main directions, or torch's defaults.
    generator_lr : default='auto'
        The generator's first learning rate.
    critic_lr : default='auto'
        The critic's learning rate.
    lr_decay : default='auto'
        The share of generator_lr that is gone by the last iteration.
    beta1 : default='auto'
        Adam's first decay rate.
    beta2 : default='auto'
        Adam's second decay rate.
    generator_epsilon : default='auto'
        Adam's epsilon in the generator.
    critic_decay : default='auto'
        Decoupled weight decay on the critic's first layer. Auto: by the number of documents.
    averaging : default='auto'
        Topics are the generator's, averaged over about this last share of training.
    sharpness : default=0.5
        Higher gives narrower topics with more coherent words; lower covers the corpus more fully.
    settle : default='auto'
        Fit the trained topics to the documents by EM, or else keep the network's own.
    skip_copies : default='auto'
        Learn from one of each group of near-copies. They all count in the shares.
    max_documents : default='auto'
        Learn from a sample of this many, if there are more. They all count in the shares.
    encoder : default=None
        A sentence-transformers model, by name or folder, such as sentence-transformers/all-MiniLM-L6-v2. ATM then
        groups documents by their meaning too, and ETM takes its word embeddings from it.
    encoder_cache : default=None
        A file that keeps the encoder's vectors between fits. By default nothing is kept.
    seed : default='auto'
        The same seed gives the same model. Auto: a new one.
    device : default='auto'
        cpu, cuda or cuda:N. Auto: the CPU.
    progress : default=True
        Show progress on standard error. Searches never show a model's.
    language : default='auto'
        Raw text: its languages, such as en or german, separated by commas. Auto: found from the text.
    stop_words : default='auto'
        Raw text: words to drop. Any of auto (the function words of its languages), none, a language, a file of
        words and a +word, separated by commas. In Python or YAML, also a list of words.
    lemmas : default=True
        Raw text: count a word's forms, such as bag and bags, as one.
    phrases : default=True
        Raw text: count words that belong together, such as interest rate, as one.
    keep_case : default=True
        Raw text: show each word in its commonest letter case, and not in lower case.
    segment : default=True
        Raw text: find the words of Chinese, Japanese, Korean and Thai.
    strip_markup : default=True
        Raw text: drop HTML, Markdown, reStructuredText, links and handles.
    min_df : default='auto'
        Raw text: keep words found in at least this many documents or, below 1, this share of them. Auto: 1 to 5,
        by corpus size.
    max_df : default=1.0
        Raw text: keep words found in at most this share of the documents.
    max_words : default=20000
        Raw text: keep at most this many words, the most widespread.
    use_partitions : default=True
        Train only on a dataset's training partition, if it has partitions.
    random_state : default=None
        scikit-learn's name for seed, which it overrides. Also a RandomState.
    """

    def __init__(
        self,
        num_topics: int | Literal["auto"] = 10,
        *,
        preset: Literal["default", "paper"] = "default",
        runs: int | Literal["auto"] = "auto",
        oversampling: float | Literal["auto"] = "auto",
        core_words: int | Literal["auto"] = "auto",
        num_iterations: int | Literal["auto"] = "auto",
        alpha: float | Literal["auto"] = "auto",
        tf_power: float | Literal["auto"] = "auto",
        idf_power: float | Literal["auto"] = "auto",
        sampling: Literal["auto", "informative", "uniform"] = "auto",
        focus: float | Literal["auto"] = "auto",
        batch_size: int | Literal["auto"] = "auto",
        real_batch_size: int | Literal["auto"] = "auto",
        fakes: Literal["auto", "balanced", "independent"] = "auto",
        critic_steps: int | Literal["auto"] = "auto",
        gradient_penalty: float | Literal["auto"] = "auto",
        generator_size: int | Literal["auto"] = "auto",
        critic_size: int | Literal["auto"] = "auto",
        critic_layers: int = 1,
        leak: float | Literal["auto"] = "auto",
        start: Literal["auto", "spectral", "random"] = "auto",
        generator_lr: float | Literal["auto"] = "auto",
        critic_lr: float | Literal["auto"] = "auto",
        lr_decay: float | Literal["auto"] = "auto",
        beta1: float | Literal["auto"] = "auto",
        beta2: float | Literal["auto"] = "auto",
        generator_epsilon: float | Literal["auto"] = "auto",
        critic_decay: float | Literal["auto"] = "auto",
        averaging: float | Literal["auto"] = "auto",
        sharpness: float = 0.5,
        settle: bool | Literal["auto"] = "auto",
        skip_copies: bool | Literal["auto"] = "auto",
        max_documents: int | Literal["auto"] = "auto",
        encoder: str | None = None,
        encoder_cache: str | None = None,
        seed: int | Literal["auto"] = "auto",
        device: str = "auto",
        progress: bool = True,
        language: str = "auto",
        stop_words: str | list[str] = "auto",
        lemmas: bool = True,
        phrases: bool = True,
        keep_case: bool = True,
        segment: bool = True,
        strip_markup: bool = True,
        min_df: float | Literal["auto"] = "auto",
        max_df: float = 1.0,
        max_words: int = 20000,
        use_partitions: bool = True,
        random_state: int | None = None,
    ) -> None: ...

class EmbeddedTopicModel(WithGivenEmbeddings):
    """Dieng, Ruiz and Blei, Topic Modeling in Embedding Spaces, TACL 2020.

    It takes every argument of OCTIS's ETM.

    Parameters
    ----------
    num_topics : default=10
        Number of topics, or auto to choose it from the documents.
    num_epochs : default='auto'
        Most passes over the training documents. Auto: by corpus size.
    t_hidden_size : default=128
        Width of the encoder's two hidden layers.
    rho_size : default='auto'
        Width of embeddings that are not read from a file. Auto: by K.
    embedding_size : default='auto'
        Width of given embeddings. It always comes from the file.
    activation : default='tanh'
        The encoder's activation.
    dropout : default=0.0
        Dropout on the encoder's last hidden layer.
    lr : default=0.005
        Learning rate.
    optimizer : default='adam'
        The optimiser. Only adam is fused.
    batch_size : default=128
        Documents in a step.
    clip : default=0.0
        Largest norm of the gradient; 0 for no limit.
    wdecay : default=1.2e-06
        Weight decay, added to the gradient.
    bow_norm : default=True
        Divide the encoder's input by the document's length.
    device : default='auto'
        cpu, cuda or cuda:N. Auto: the CPU.
    train_embeddings : default='auto'
        Let training change the word embeddings. Auto: unless they are given.
    embeddings_path : default=None
        A file of word vectors, or a saved model, to take embeddings from.
    embeddings_type : default='auto'
        That file's format. keyedvectors and pickle can run code, so auto never reads them.
    binary_embeddings : default='auto'
        Whether a word2vec file is binary. Auto: from the file.
    headerless_embeddings : default='auto'
        Whether a text file lacks the line of sizes, as GloVe's do. Auto: from the file.
    use_partitions : default=True
        Train only on a dataset's training partition, if it has partitions.
    supplement_embeddings : default='auto'
        Add the corpus's own embeddings to the given ones. Auto: if those cannot tell its themes apart.
    overlap_penalty : default='auto'
        Cost, for each token, of the mean cosine between topics. 0 is the paper's loss.
    start : default='corpus'
        Start the topics, the encoder and any embeddings not given from the corpus, or at random.
    kl_warmup : default=0.6
        The share of training over which the KL term's weight rises from 0 to 1.
    patience : default=5
        Stop after this many epochs without a better validation loss.
    sharpness : default=0.5
        Higher gives narrower topics with more coherent words; lower covers the corpus more fully.
    settle : default='auto'
        Fit the trained topics to the documents by EM, or else keep the network's own.
    skip_copies : default='auto'
        Learn from one of each group of near-copies. They all count in the shares.
    max_documents : default='auto'
        Learn from a sample of this many, if there are more. They all count in the shares.
    encoder : default=None
        A sentence-transformers model, by name or folder, such as sentence-transformers/all-MiniLM-L6-v2. ATM then
        groups documents by their meaning too, and ETM takes its word embeddings from it.
    encoder_cache : default=None
        A file that keeps the encoder's vectors between fits. By default nothing is kept.
    seed : default='auto'
        The same seed gives the same model. Auto: a new one.
    progress : default=True
        Show progress on standard error. Searches never show a model's.
    language : default='auto'
        Raw text: its languages, such as en or german, separated by commas. Auto: found from the text.
    stop_words : default='auto'
        Raw text: words to drop. Any of auto (the function words of its languages), none, a language, a file of
        words and a +word, separated by commas. In Python or YAML, also a list of words.
    lemmas : default=True
        Raw text: count a word's forms, such as bag and bags, as one.
    phrases : default=True
        Raw text: count words that belong together, such as interest rate, as one.
    keep_case : default=True
        Raw text: show each word in its commonest letter case, and not in lower case.
    segment : default=True
        Raw text: find the words of Chinese, Japanese, Korean and Thai.
    strip_markup : default=True
        Raw text: drop HTML, Markdown, reStructuredText, links and handles.
    min_df : default='auto'
        Raw text: keep words found in at least this many documents or, below 1, this share of them. Auto: 1 to 5,
        by corpus size.
    max_df : default=1.0
        Raw text: keep words found in at most this share of the documents.
    max_words : default=20000
        Raw text: keep at most this many words, the most widespread.
    random_state : default=None
        scikit-learn's name for seed, which it overrides. Also a RandomState.
    """

    def __init__(
        self,
        num_topics: int | Literal["auto"] = 10,
        num_epochs: int | Literal["auto"] = "auto",
        t_hidden_size: int = 128,
        rho_size: int | Literal["auto"] = "auto",
        embedding_size: int | Literal["auto"] = "auto",
        activation: Literal["relu", "tanh", "sigmoid", "softplus", "rrelu", "leakyrelu", "elu", "selu", "glu"] = "tanh",
        dropout: float = 0.0,
        lr: float = 0.005,
        optimizer: Literal["adam", "adagrad", "adadelta", "rmsprop", "asgd", "sgd"] = "adam",
        batch_size: int = 128,
        clip: float = 0.0,
        wdecay: float = 1.2e-06,
        bow_norm: bool = True,
        device: str = "auto",
        train_embeddings: bool | Literal["auto"] = "auto",
        embeddings_path: str | None = None,
        embeddings_type: Literal["auto", "word2vec", "glove", "fasttext", "model", "keyedvectors", "pickle"] = "auto",
        binary_embeddings: bool | Literal["auto"] = "auto",
        headerless_embeddings: bool | Literal["auto"] = "auto",
        use_partitions: bool = True,
        *,
        supplement_embeddings: bool | Literal["auto"] = "auto",
        overlap_penalty: float | Literal["auto"] = "auto",
        start: Literal["corpus", "random"] = "corpus",
        kl_warmup: float = 0.6,
        patience: int = 5,
        sharpness: float = 0.5,
        settle: bool | Literal["auto"] = "auto",
        skip_copies: bool | Literal["auto"] = "auto",
        max_documents: int | Literal["auto"] = "auto",
        encoder: str | None = None,
        encoder_cache: str | None = None,
        seed: int | Literal["auto"] = "auto",
        progress: bool = True,
        language: str = "auto",
        stop_words: str | list[str] = "auto",
        lemmas: bool = True,
        phrases: bool = True,
        keep_case: bool = True,
        segment: bool = True,
        strip_markup: bool = True,
        min_df: float | Literal["auto"] = "auto",
        max_df: float = 1.0,
        max_words: int = 20000,
        random_state: int | None = None,
    ) -> None: ...

class NVDM(TopicModel):
    """Miao, Yu and Blunsom, Neural Variational Inference for Text Processing, ICML 2016.

    Its latent vector is not a mixture; `transform` gives the softmax of its mean.

    Parameters
    ----------
    num_topics : default=10
        Number of topics, or auto to choose it from the documents.
    num_epochs : default='auto'
        Most passes over the training documents. Auto: by corpus size.
    t_hidden_size : default=128
        Width of the encoder's two hidden layers.
    activation : default='tanh'
        The encoder's activation.
    dropout : default=0.0
        Dropout on the encoder's last hidden layer.
    lr : default=0.005
        Learning rate.
    optimizer : default='adam'
        The optimiser. Only adam is fused.
    batch_size : default=128
        Documents in a step.
    clip : default=0.0
        Largest norm of the gradient; 0 for no limit.
    wdecay : default=1.2e-06
        Weight decay, added to the gradient.
    bow_norm : default=True
        Divide the encoder's input by the document's length.
    kl_warmup : default=0.6
        The share of training over which the KL term's weight rises from 0 to 1.
    patience : default=5
        Stop after this many epochs without a better validation loss.
    seed : default='auto'
        The same seed gives the same model. Auto: a new one.
    device : default='auto'
        cpu, cuda or cuda:N. Auto: the CPU.
    progress : default=True
        Show progress on standard error. Searches never show a model's.
    language : default='auto'
        Raw text: its languages, such as en or german, separated by commas. Auto: found from the text.
    stop_words : default='auto'
        Raw text: words to drop. Any of auto (the function words of its languages), none, a language, a file of
        words and a +word, separated by commas. In Python or YAML, also a list of words.
    lemmas : default=True
        Raw text: count a word's forms, such as bag and bags, as one.
    phrases : default=True
        Raw text: count words that belong together, such as interest rate, as one.
    keep_case : default=True
        Raw text: show each word in its commonest letter case, and not in lower case.
    segment : default=True
        Raw text: find the words of Chinese, Japanese, Korean and Thai.
    strip_markup : default=True
        Raw text: drop HTML, Markdown, reStructuredText, links and handles.
    min_df : default='auto'
        Raw text: keep words found in at least this many documents or, below 1, this share of them. Auto: 1 to 5,
        by corpus size.
    max_df : default=1.0
        Raw text: keep words found in at most this share of the documents.
    max_words : default=20000
        Raw text: keep at most this many words, the most widespread.
    use_partitions : default=True
        Train only on a dataset's training partition, if it has partitions.
    random_state : default=None
        scikit-learn's name for seed, which it overrides. Also a RandomState.
    """

    def __init__(
        self,
        num_topics: int | Literal["auto"] = 10,
        *,
        num_epochs: int | Literal["auto"] = "auto",
        t_hidden_size: int = 128,
        activation: Literal["relu", "tanh", "sigmoid", "softplus", "rrelu", "leakyrelu", "elu", "selu", "glu"] = "tanh",
        dropout: float = 0.0,
        lr: float = 0.005,
        optimizer: Literal["adam", "adagrad", "adadelta", "rmsprop", "asgd", "sgd"] = "adam",
        batch_size: int = 128,
        clip: float = 0.0,
        wdecay: float = 1.2e-06,
        bow_norm: bool = True,
        kl_warmup: float = 0.6,
        patience: int = 5,
        seed: int | Literal["auto"] = "auto",
        device: str = "auto",
        progress: bool = True,
        language: str = "auto",
        stop_words: str | list[str] = "auto",
        lemmas: bool = True,
        phrases: bool = True,
        keep_case: bool = True,
        segment: bool = True,
        strip_markup: bool = True,
        min_df: float | Literal["auto"] = "auto",
        max_df: float = 1.0,
        max_words: int = 20000,
        use_partitions: bool = True,
        random_state: int | None = None,
    ) -> None: ...

class LEM(TopicModel):
    """Zhou, Chen and He, A Simple Bayesian Modelling Approach to Event Extraction from Twitter, ACL 2014.

    A word's set is its prefix, as in "loc:Paris". Untagged words form one set.

    Parameters
    ----------
    num_topics : default=10
        Number of topics, or auto to choose it from the documents.
    num_sweeps : default=30
        Gibbs sweeps over the documents.
    event_prior : default=1.0
        Dirichlet prior on the events' sizes.
    word_prior : default=0.002
        Dirichlet prior on an event's words.
    seed : default='auto'
        The same seed gives the same model. Auto: a new one.
    device : default='auto'
        cpu, cuda or cuda:N. Auto: the CPU.
    progress : default=True
        Show progress on standard error. Searches never show a model's.
    language : default='auto'
        Raw text: its languages, such as en or german, separated by commas. Auto: found from the text.
    stop_words : default='auto'
        Raw text: words to drop. Any of auto (the function words of its languages), none, a language, a file of
        words and a +word, separated by commas. In Python or YAML, also a list of words.
    lemmas : default=True
        Raw text: count a word's forms, such as bag and bags, as one.
    phrases : default=True
        Raw text: count words that belong together, such as interest rate, as one.
    keep_case : default=True
        Raw text: show each word in its commonest letter case, and not in lower case.
    segment : default=True
        Raw text: find the words of Chinese, Japanese, Korean and Thai.
    strip_markup : default=True
        Raw text: drop HTML, Markdown, reStructuredText, links and handles.
    min_df : default='auto'
        Raw text: keep words found in at least this many documents or, below 1, this share of them. Auto: 1 to 5,
        by corpus size.
    max_df : default=1.0
        Raw text: keep words found in at most this share of the documents.
    max_words : default=20000
        Raw text: keep at most this many words, the most widespread.
    use_partitions : default=True
        Train only on a dataset's training partition, if it has partitions.
    random_state : default=None
        scikit-learn's name for seed, which it overrides. Also a RandomState.
    """

    def __init__(
        self,
        num_topics: int | Literal["auto"] = 10,
        *,
        num_sweeps: int = 30,
        event_prior: float = 1.0,
        word_prior: float = 0.002,
        seed: int | Literal["auto"] = "auto",
        device: str = "auto",
        progress: bool = True,
        language: str = "auto",
        stop_words: str | list[str] = "auto",
        lemmas: bool = True,
        phrases: bool = True,
        keep_case: bool = True,
        segment: bool = True,
        strip_markup: bool = True,
        min_df: float | Literal["auto"] = "auto",
        max_df: float = 1.0,
        max_words: int = 20000,
        use_partitions: bool = True,
        random_state: int | None = None,
    ) -> None: ...

ETM = EmbeddedTopicModel
