"""The R client through the parts of a study that the tutorial leaves out."""

from tests.planted import planted


def run_script(run, folder, script):
    (folder / "script.R").write_text(f"library(nucleate)\noptions(warn = 2)\n{script}")
    assert run(folder, "Rscript", "script.R") == ""


def test_r_leads_a_study_from_its_metadata_to_its_deletion(run, tmp_path):
    planted(600).write_parquet(tmp_path / "news.parquet")
    planted(600).drop("vector").write_csv(tmp_path / "news.csv")
    script = """
        refusal <- function(call) tryCatch(call, error = conditionMessage)
        news <- read.csv("news.csv")
        corpus <- nuc_import("news.parquet", "Led from R", vector_column = "vector")
        eras <- data.frame(year = 2000:2003, era = c("a", "a", "b", "b"))
        stopifnot(grepl("2003", refusal(nuc_add_metadata(corpus, eras[1:3, ], "year",
                                                         preview = TRUE))))
        stopifnot(nuc_add_metadata(corpus, eras, "year")$effect$columns$filled == 600)
        stopifnot(identical(nuc_documents(corpus)$era == "a", news$year < 2002))
        stopifnot(nuc_metadata_imports(corpus)$joined_by == "year")

        study <- nuc_create_study(corpus, "Led", "Deep red", seed = 1)
        code <- function(texts) {
          truth <- news$truth[match(texts$document_id, news$id)]
          data.frame(texts, `Deep red` = truth == "Red")
        }
        none <- nuc_disputes(study)
        none$answer <- logical()
        stopifnot(nuc_adjudicate(study, none) == 0)
        ids <- c(head(news$id[news$truth == "Red"], 6), head(news$id[news$truth != "Red"], 20))
        old <- code(data.frame(document_id = ids))
        stopifnot(nuc_import_labels(study, old, "one", preview = TRUE)$effect$new == 26)
        stopifnot(nuc_import_labels(study, old, "one")$effect$answers == 26)
        other <- nuc_import_labels(study, transform(old[1:2, ], Deep.red = FALSE), "two")
        stopifnot(nrow(other$effect$changes) == 2, nrow(nuc_label_imports(study)) == 2)
        disputes <- nuc_disputes(study)
        stopifnot(disputes$votes == "one: yes; two: no")
        disputes$answer <- c(TRUE, NA)
        stopifnot(nuc_adjudicate(study, disputes) == 1, nrow(nuc_disputes(study)) == 1)
        nuc_exclude(study, "two", since = Sys.time() - 3600)
        stopifnot(nrow(nuc_disputes(study)) == 0)
        nuc_include(study, "two")
        stopifnot(nrow(nuc_disputes(study)) == 1, nuc_withdraw(study, import_id = other$id) == 2)
        stopifnot(nuc_withdraw(study, document_id = ids[26]) == 1)

        nuc_add_concept(study, "Green")
        stopifnot(nrow(nuc_change_concept(study, "Green", retired = TRUE)) == 0)
        again <- nuc_change_concept(study, "Deep red", definition = "Dark.", meaning = "narrowed")
        stopifnot(nuc_label(study, code(again)) == 6)
        stopifnot(identical(nuc_codebook(study)$retired, c(FALSE, TRUE)))
        stopifnot(nrow(nuc_codebook(study, history = TRUE)) == 7)
        stopifnot(nuc_method(study, recall_weight = 2)$recall_weight == 2)

        plan <- nuc_plan_validation(study, 60)
        validation <- nuc_validate(study, 60, by = "era")
        nuc_label(study, code(validation$items))
        more <- nuc_top_up(study, validation, width = plan$prevalence / 2)
        stopifnot(plan$size == 60, nrow(more) > 0, nuc_label(study, code(more)) == nrow(more))

        stopifnot(nuc_team(study, coders = "one", shown = "era")$coders == "one")
        stopifnot(identical(nuc_team(study, coders = NULL)[c("coders", "shown")],
                            list(coders = NULL, shown = "era")))
        for (name in c("third", "fourth")) nuc_create_token(name)
        batch <- nuc_draw(study, 4, "random", coders = "third")
        stopifnot(nuc_reassign(study, "third", "fourth") == 4, "fourth" %in% nuc_coders(study)$name)
        secret <- nuc_create_token("From R")
        coder <- nuc_connect(token = secret)
        stopifnot(nuc_call(coder, "GET", "/v1/me")$role == "coder")
        nuc_revoke_token(subset(nuc_tokens(), name == "From R")$id)
        stopifnot(grepl("revoked", refusal(nuc_call(coder, "GET", "/v1/me"))))

        stopifnot(grepl("Its name is", refusal(nuc_delete(study, "Another"))))
        nuc_delete(study, "Led")
        nuc_delete(corpus, "Led from R")
        stopifnot(!"Led from R" %in% nuc_corpora()$name)
    """
    run_script(run, tmp_path, script)


def test_r_splits_a_corpus_and_classifies_new_texts_by_outside_examples(run, tmp_path):
    script = """
        news <- data.frame(text = c("Oil is dear. The play is long.", "Gas is cheap. We won."))
        sentences <- nuc_split(nuc_import(news, "Whole"), "sentence")
        stopifnot(identical(nuc_documents(sentences)$parent_id, c("1", "1", "2", "2")))
        study <- nuc_create_study(sentences, "Outside", "Oil")
        old <- data.frame(
          text = c("Oil prices rise", "Crude oil exports fall", "A ballet opens", "The team wins"),
          Oil = c(1, 1, 0, 0)
        )
        imported <- nuc_import_labels(study, old, "pilot", outside_examples = TRUE)
        stopifnot(identical(nuc_examples(study)$text, old$text))
        found <- nuc_predict(study, c("Oil gets dearer", "The ballet closes"))
        stopifnot(identical(found$index, 1:2), diff(found$probability) < 0)
        stopifnot(nrow(nuc_predict(study, "Oil")) == 1)
        nuc_withdraw(study, import_id = imported$id)
        stopifnot(nrow(nuc_examples(study)) == 0)
    """
    run_script(run, tmp_path, script)
