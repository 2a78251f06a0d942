library(nucleate)

news <- read.csv("headlines.csv", colClasses = c(id = "character")) # id, text, year, topic
concepts <- c(Immigration = "Migrants, refugees and borders.", Energy = "Oil, gas and power.")
code <- function(texts) { # stands in for your coders, with the topics that the file has already
  topic <- news$topic[match(texts$document_id, news$id)]
  for (name in names(concepts)) texts[[name]] <- topic == name
  texts
}
news$words <- lengths(strsplit(news$text, " "))
corpus <- nuc_import(news[c("id", "text", "year", "words")], "Headlines")
study <- nuc_create_study(corpus, "Two topics", concepts, seed = 1)
nuc_label(study, code(nuc_search(study, "immigra* OR refugee*", size = 15))) # the nucleus
nuc_label(study, code(nuc_search(study, concept = "Energy", size = 15)))
for (round in 1:5) {
  batch <- nuc_draw(study, 40)
  nuc_label(study, code(batch), coder = "first")
  nuc_label(study, code(head(batch, 10)), coder = "second")
}
print(nuc_agreement(study))
plot(print(nuc_diagnostics(study)))
validation <- nuc_validate(study, 500, by = "year")
nuc_label(study, code(validation$items), coder = "first")
print(nuc_estimates(validation))
plot(nuc_prevalence_by(validation, "year"))
print(nuc_regress(validation, Immigration ~ year + words, keep = "Table 1"))
trend <- nuc_trend(validation, "year", keep = "Figure 1")
print(attr(trend, "slopes"))
nuc_chart(trend, "trend.svg")
nuc_report(study, "report.html")
