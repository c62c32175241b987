"""Train ATM on the 300 news stories that come with gensim, and print its topics."""

from gensim.test.utils import datapath

import octis_atm

stories = octis_atm.read(datapath("lee_background.cor"))
model = octis_atm.ATM(num_topics=10, seed=0).fit(stories)
for topic, words in enumerate(model.top_words()):
    print(f"{topic:>2}  {', '.join(words)}")
