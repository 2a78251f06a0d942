from tests.analyses.conftest import with_metadata
from tests.planted import CONCEPTS, answers_for, planted
from tests.serving import ids_of
from tests.validation.training import train


def test_a_regression_in_r_works_with_the_usual_functions(api, run, tmp_path):
    news = with_metadata(planted(2000, (0.1, 0.1)))
    train(api, study := api.study(api.corpus(news), CONCEPTS), news, 100)
    for years in ([2000, 2001], [2002, 2003]):
        drawn = api.post(f"{study}/validations", size=300, where={"year": years})
        api.label(study, answers_for(news, ids_of(drawn)), batch_id=drawn["batch_id"])
    (tmp_path / "script.R").write_text(
        f"""
        library(nucleate)
        study <- nuc_study("{study.rpartition("/")[2]}")
        later <- nuc_validation(study)
        earlier <- nuc_validation(study, 1)
        fit <- nuc_regress(later, Red ~ outlet * size, references = list(outlet = "Sun"),
          cluster = "author", pool = earlier)
        tidied <- broom::tidy(fit, conf.int = TRUE)
        stopifnot(
          identical(names(coef(fit)), c("(Intercept)", "outlet[BBC]", "size", "outlet[BBC]:size")),
          all.equal(unname(confint(fit)[, 1]), fit$table$lower, tolerance = 1e-6),
          all.equal(tidied$conf.high, fit$table$upper, tolerance = 1e-6),
          all.equal(unname(sqrt(diag(vcov(fit)))), tidied$std.error),
          nobs(fit) == 2000,
          nrow(nuc_table(later, "outlet", "year", concepts = "Red")) == 4,
          nrow(attr(nuc_trend(later, "date", period = "quarter"), "slopes")) == 2,
          nrow(nuc_overlaps(later)) == 2,
          nrow(nuc_compare(later, earlier)) == 8
        )
        nuc_chart(print(fit), "fit.svg")
        """
    )
    assert "A corrected logit regression of Red" in run(tmp_path, "Rscript", "script.R")
    assert "outlet[BBC]:size" in (tmp_path / "fit.svg").read_text()
