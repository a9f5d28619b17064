"""The families and links that a model can be judged in, between names and statsmodels' objects."""

from typing import Any

LINEAR, LOGISTIC, POISSON = "gaussian identity", "binomial logit", "poisson log"
FAMILY_NAMES = {LINEAR: "least squares", LOGISTIC: "logistic"}
# By their class in statsmodels. Each is a GLM under another name.
ESTIMATORS = {
    **dict.fromkeys(("OLS", "WLS"), LINEAR),
    **{"Logit": LOGISTIC, "Probit": "binomial probit", "Poisson": POISSON},
}
_POWERS = {1: "identity", -1: "inversepower", 0.5: "sqrt", -2: "inversesquared"}


def name_of(family: Any) -> str:
    """A GLM's family and link, as in `gamma log`."""
    link = type(family.link).__name__
    if (power := getattr(family.link, "power", None)) is not None:
        link = _POWERS.get(power, f"power({power:g})")
    return f"{type(family).__name__} {link}".lower()


def shape_of(family: Any) -> float:
    """The negative binomial's `alpha` or Tweedie's `var_power`. Other families have 0."""
    return float(getattr(family, "alpha", getattr(family, "var_power", 0)))


def has_fixed_scale(name: str) -> bool:
    """Whether the mean settles the variance, so that no dispersion is estimated by default."""
    return name.startswith(("binomial", "poisson", "negativebinomial"))


def family_named(name: str, shape: float) -> Any:
    """statsmodels' family with this name and shape, or None. The name is untrusted."""
    from statsmodels.genmod import families

    def find(module: Any, word: str, base: type) -> Any:
        classes = (each for each in vars(module).values() if isinstance(each, type))
        named = (each for each in classes if each.__name__.lower() == word)
        return next((each for each in named if base in each.__mro__[1:]), None)

    first, _, second = name.partition(" ")
    family = find(families, first, families.Family)
    link = find(families.links, second, families.links.Link)
    shaped = {"negativebinomial": {"alpha": shape}, "tweedie": {"var_power": shape}}
    return family(link(), **shaped.get(first, {})) if family and link else None
