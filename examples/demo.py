"""Train ATM on the 300 news stories that come with gensim, print its topics, and write a report on them."""

from gensim.test.utils import datapath

import octis_atm

stories = octis_atm.read(datapath("lee_background.cor"))
model = octis_atm.ATM(num_topics=12, seed=0).fit(stories)
for topic, words in enumerate(model.top_words()):
    print(f"{topic:>2}  {', '.join(words)}")

octis_atm.write_report("demo-report.html", model, stories, title="Topics in 300 news stories")
print("Open demo-report.html in a browser to explore them.")
