import pandas as pd

from nucleate.client import Nucleate

news = pd.read_csv("headlines.csv", dtype={"id": str})  # id, text, year, topic
concepts = {"Immigration": "Migrants, refugees and borders.", "Energy": "Oil, gas and power."}


def code(texts):  # stands in for your coders, with the topics that the file has already
    topic = texts["document_id"].map(news.set_index("id")["topic"])
    return texts.assign(**{name: topic == name for name in concepts})


news["words"] = news["text"].str.count(" ") + 1
corpus = Nucleate().import_corpus(news[["id", "text", "year", "words"]], "Headlines")
study = corpus.create_study("Two topics", concepts, seed=1)
study.label(code(study.search("immigra* OR refugee*", size=15)))  # the nucleus
study.label(code(study.search(concept="Energy", size=15)))
for _ in range(5):
    study.label(code(batch := study.draw(40)), coder="first")
    study.label(code(batch.head(10)), coder="second")
print(study.agreement(), study.diagnostics(), sep="\n")
validation = study.validate(500, by="year")
study.label(code(validation.items), coder="first")
print(validation.estimates().iloc[:, :5], validation.prevalence_by("year").iloc[:, :8], sep="\n")
print(validation.regress("Immigration ~ year + words", keep="Table 1"))
trend = validation.trend("year", keep="Figure 1")
print(trend.slopes)
trend.save_chart("trend.svg")
study.report("report.html")
