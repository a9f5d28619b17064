"""Runs the appendix's R, as printed, and compares it with the Python beside it.

It needs R with MASS, car and lmtest: on Debian, r-base-core, r-cran-mass, r-cran-car and
r-cran-lmtest.
"""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.xdist_group("r"),
    pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R"),
]
ROOT = Path(__file__).parents[2]
APPENDIX = (ROOT / "notebooks/sources/11-appendix.md").read_text(encoding="utf-8")
PHRASE_BOOK = APPENDIX.partition("## R and Python side by side")[2].partition("\n## ")[0]
ROWS = {
    task: (r, python)
    for task, r, python in re.findall(r"(?m)^\| (.+?) \| `(.+?)` \| `(.+?)` \|$", PHRASE_BOOK)
}

# For each row: the kind of model, and what to compare, where `it` is what the row's code gave.
SAME = "t(it)", "it"
COEFFICIENTS = "coef(it)", "it.params"
FORMULA = "sort(coef(lm(it, d)))", "sorted(smf.ols(it, d).fit().params)"
LEVELS = "levels(it)", "it.cat.categories"
COMPARED = {
    "Keep some rows": ("linear", "it$y", "it['y']"),
    "Make a factor": ("text", *LEVELS),
    "List its levels": ("linear", *SAME),
    "Put level B first": ("linear", *LEVELS),
    "Drop empty levels": ("filtered", *LEVELS),
    "Group means": ("linear", *SAME),
    "Cross-tabulate": ("logistic", *SAME),
    "Indicator columns": ("linear", *SAME),
    "Parallel lines": ("linear", *FORMULA),
    "A line for each level": ("linear", *FORMULA),
    "A number as a factor": ("linear", *FORMULA),
    "B as the reference": ("linear", *FORMULA),
    "A mean for each level": ("linear", *FORMULA),
    "Transformations": ("linear", *FORMULA),
    "A name with a dot": ("linear", *FORMULA),
    "The name of B's shift": ("name", "coef(fit)[it]", "fit.params[it]"),
    "Linear model": ("linear", *COEFFICIENTS),
    "With weights": ("linear", *COEFFICIENTS),
    "Logistic model": ("logistic", *COEFFICIENTS),
    "Summary": (
        "linear",
        "round(coef(it)[, 3], 3)",
        "[float(r[3]) for r in it.tables[1].data[1:]]",
    ),
    "Coefficients": ("linear", *SAME),
    "Their covariances": ("linear", *SAME),
    "Intervals, linear": ("linear", *SAME),
    "Intervals, logistic (Wald)": ("logistic", *SAME),
    "Fitted means or probabilities": ("linear logistic", *SAME),
    "Residuals, linear": ("linear", *SAME),
    "Confidence interval for a mean": ("linear", "t(it[, -1])", "it"),
    "Prediction interval": ("linear", "t(it[, -1])", "it"),
    "Predicted probability": ("logistic", *SAME),
    "Log-likelihood": ("linear logistic", "as.numeric(it)", "it"),
    "F-test of nested models": ("linear", "it[2, 5:6]", "it.loc[1, ['F', 'Pr(>F)']]"),
    "Each term, given the others": ("linear", "it[1:2, 4]", "it['PR(>F)'][:2]"),
    "Likelihood ratio": ("logistic", "it[2, 5]", "it"),
    "A contrast": ("linear logistic", "it[2, ncol(it)]", "it.pvalue"),
    "Shapiro–Wilk": ("linear", "it$p.value", "it.pvalue"),
    "Breusch–Pagan": ("linear", "it$p.value", "it[1]"),
    "RESET": ("linear", "it$p.value", "it.pvalue"),
}
CASES = [(task, kind) for task, (kinds, *_) in COMPARED.items() for kind in kinds.split()]

# What the prose says of R, and R code that is true if it is so. The data are R's own copies.
CLAIMS = {
    "R keeps it, but `pd.read_csv`": '"None" %in% read.csv("datasets/Cars93.csv")$AirBags',
    "Like R's `na.omit`": "nrow(na.omit(Cars93)) == 82",
    "The second coefficient is `Bwt` in R": 'names(coef(lm(Hwt ~ Bwt * Sex, cats)))[2] == "Bwt"',
    "R's `anova` gives 0.79": 'round(anova(lm(Hwt ~ Bwt + Sex, cats))["Sex", 5], 2) == 0.79',
    "In R, Male is the first level": 'levels(as.data.frame(UCBAdmissions)$Gender)[1] == "Male"',
    'puts "non-USA" before "USA"': (  # except in the C locale
        '!capabilities("ICU") || {icuSetCollate(locale = "en"); "non-USA" < "USA"}'
    ),
    "R's `read.csv` leaves text as text": 'is.character(read.csv("datasets/cats.csv")$Sex)',
    "polynomial contrasts (`.L`, `.Q`)": 'colnames(contrasts(ordered(1:3))) == c(".L", ".Q")',
    'R models the probability of the second level, "Yes"': (
        "abs(mean(fitted(smokes)) - mean(smoking$smoke == 'Yes')) < 1e-6"
    ),
    "R refuses plain text": "fails(glm(as.character(smoke) ~ age, binomial, smoking))",
    "agrees with R that smoking falls with age": "coef(smokes)['age'] < 0",
    "log-odds of −0.834, and a probability of 0.303": (
        "round(c(predict(smokes)[1], fitted(smokes)[1]), 3) == c(-0.834, 0.303)"
    ),
    "R's `lm` drops the empty level": (
        'length(coef(lm(Price ~ Type, subset(Cars93, Type != "Compact")))) == 5'
    ),
    "R's `confint.default` agrees": "round(exp(confint.default(births)[2, ]), 3) == wald",
    "its `confint` gives 1.338 to 10.082": (
        "round(exp(suppressMessages(confint(births))[2, ]), 3) == c(1.338, 10.082)"
    ),
    "RESET is an F-test in R": 'names(lmtest::resettest(fit)$parameter) == c("df1", "df2")',
    "`robust=False` matches R's `studentize = FALSE`": (
        "abs(lmtest::bptest(fit, studentize = FALSE)$p.value - unstudentised) < 1e-8"
    ),
    "neither version is `car::ncvTest`": (
        "abs(car::ncvTest(fit)$p - c(unstudentised, lmtest::bptest(fit)$p.value)) > 0.001"
    ),
}
R_SET_UP = """
if (!all(c("MASS", "car", "lmtest") %in% .packages(all.available = TRUE))) quit(status = 9)
library(MASS)
options(digits = 15)
fails <- function(code) inherits(try(code, silent = TRUE), "try-error")
show <- function(code) cat(tryCatch(unlist(code), error = \\(e) deparse(e$message, 500)), "\\n")
smoking <- read.csv("datasets/smoking.csv", stringsAsFactors = TRUE)
smokes <- glm(smoke ~ age, binomial, smoking)
births <- glm(low ~ factor(race) + smoke + lwt, binomial, birthwt)
new <- data.frame(x = c(2, 4), g = c("A", "C"))
use <- function(file, kind) {
  d <<- read.csv(file, stringsAsFactors = kind != "text")
  if (kind == "filtered") d <<- subset(d, g != "A")
  model <- if (kind == "logistic") \\(f) glm(f, binomial, d, epsilon = 1e-14) else \\(f) lm(f, d)
  small <<- model(y ~ x)
  fit <<- big <<- model(y ~ g + x)
}
"""


def data(kind):
    rng = np.random.default_rng(1)
    d = pd.DataFrame({"g": rng.choice(list("ABC"), 90), "x": rng.integers(1, 7, 90)})
    d["y"] = 20 + d["x"] + (d["g"] == "B") + rng.normal(0, 1 + d["x"] / 4)
    d["w"], d["MPG.highway"] = rng.uniform(1, 3, 90), 2 * d["y"]
    return d.assign(y=(d["y"] > 24).astype(int)) if kind == "logistic" else d


def python_names(kind):
    d = data(kind) if kind == "text" else data(kind).astype({"g": "category"})
    model = smf.logit if kind == "logistic" else smf.ols
    small, fit = (model(formula, d).fit() for formula in ("y ~ x", "y ~ g + x"))
    new = pd.DataFrame({"x": [2, 4], "g": ["A", "C"]})
    names = {"d": d[d["g"] != "A"] if kind == "filtered" else d, "new": new, "small": small}
    return names | {
        "fit": fit,
        "big": fit,
        "np": np,
        "pd": pd,
        "sm": sm,
        "smf": smf,
        "stats": stats,
    }


def code_of(task, kind):
    """The row's R and Python. A coefficient's name is not code until it is quoted."""
    return [repr(each) if kind == "name" else each for each in ROWS[task]]


@pytest.fixture(scope="module")
def from_r(tmp_path_factory):
    """The words that R prints for each case and each claim, from one run."""
    folder, script = tmp_path_factory.mktemp("r"), [R_SET_UP]
    for task, kind in CASES:
        data(kind).to_csv(folder / kind, index=False)
        script.append(f'use("{(folder / kind).as_posix()}", "{kind}")')
        script.append(f"show({{it <- {code_of(task, kind)[0]}; {COMPARED[task][1]}}})")
    fit, births = python_names("linear")["fit"], pd.read_csv(ROOT / "datasets/birthwt.csv")
    p = sm.stats.het_breuschpagan(fit.resid, fit.model.exog, robust=False)[1]
    logit = smf.logit("low ~ C(race) + smoke + lwt", births).fit(disp=False)
    wald = np.exp(logit.conf_int().loc["C(race)[T.2]"]).round(3)
    script.append(f'use("{(folder / "linear").as_posix()}", "linear")')
    script.append(f"unstudentised <- {p}; wald <- c({wald[0]}, {wald[1]})")
    script += [f"show({code})" for code in CLAIMS.values()]
    (folder / "appendix.R").write_text("\n".join(script))
    ran = subprocess.run(
        ["Rscript", folder / "appendix.R"], cwd=ROOT, capture_output=True, text=True
    )
    if ran.returncode == 9:
        pytest.skip("needs R's MASS, car and lmtest packages")
    assert (ran.returncode, ran.stderr) == (0, "")
    return dict(zip([*CASES, *CLAIMS], map(str.split, ran.stdout.splitlines()), strict=True))


def test_every_row_of_the_phrase_book_is_compared():
    assert list(ROWS) == list(COMPARED)
    assert len(ROWS) == len(re.findall(r"(?m)^\|.*`", PHRASE_BOOK))


@pytest.mark.parametrize(("task", "kind"), CASES)
def test_r_and_python_agree(from_r, task, kind):
    names = python_names(kind)
    names["it"] = eval(code_of(task, kind)[1], names)
    python = np.ravel(eval(COMPARED[task][2], names)).tolist()
    if isinstance(python[0], str):
        assert from_r[task, kind] == python
    else:
        assert list(map(float, from_r[task, kind])) == pytest.approx(python, rel=1e-5)


@pytest.mark.parametrize("claim", CLAIMS)
def test_what_the_prose_says_of_r_is_true(from_r, claim):
    assert set(from_r[claim]) == {"TRUE"}
    assert claim in " ".join(APPENDIX.split())
