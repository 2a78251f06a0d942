from importlib.resources import files

from tests.models.downloads import manifest_of

SCRIPT = """
library(nucleate)
corpus <- nuc_import(commandArgs(TRUE), "Headlines")
study <- nuc_create_study(corpus, "Models", "Housing")
documents <- nuc_documents(corpus)
rents <- head(documents$id[grepl("rent", documents$text, ignore.case = TRUE)], 6)
nuc_label(study, data.frame(document_id = rents, Housing = TRUE))
validation <- nuc_validate(study, 20)
texts <- c(rep("Chess is fun", 1000), "Landlords raise rents")
new <- nuc_predict(validation, texts)
stopifnot(identical(new$index, seq_along(texts)), new$probability[1001] > new$probability[1])
stopifnot(nrow(nuc_predict(study, "One text")) == 1)
words <- nuc_words(study, "Housing", size = 5)
stopifnot(nrow(words) == 10, any(startsWith(words$word[1:5], "rent")))
themes <- nuc_themes(validation, "Housing", size = 2)
stopifnot(identical(names(themes), c("theme", "predicted", "words", "document_id", "text")))
why <- nuc_explain(study, "Housing", themes$document_id[1], size = 2)
stopifnot(why$predicted, nzchar(why$sentence), identical(why$examples$label, c("yes", "yes")))
nuc_save_model(validation, "model.zip")
"""


def test_r_saves_applies_and_looks_into_a_model(run, tmp_path):
    (tmp_path / "script.R").write_text(SCRIPT)
    run(tmp_path, "Rscript", "script.R", files("nucleate.cli") / "example_headlines.csv")
    assert manifest_of(tmp_path / "model.zip")["validation"] == 1
