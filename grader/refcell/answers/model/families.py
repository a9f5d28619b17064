"""Converts between the names of GLM families and links and statsmodels' objects for them."""

from typing import Any

LINEAR, LOGISTIC, POISSON = "gaussian identity", "binomial logit", "poisson log"
FAMILY_NAMES = {LINEAR: "least squares", LOGISTIC: "logistic"}
# These statsmodels classes are GLMs under other names.
ESTIMATORS = {
    **dict.fromkeys(("OLS", "WLS"), LINEAR),
    **{"Logit": LOGISTIC, "Probit": "binomial probit", "Poisson": POISSON},
}
_POWERS = {1: "identity", -1: "inversepower", 0.5: "sqrt", -2: "inversesquared"}


def name_of(family: Any) -> str:
    """Names a GLM's family and link, as in `gamma log`."""
    link = type(family.link).__name__
    if (power := getattr(family.link, "power", None)) is not None:
        link = _POWERS.get(power, f"power({power:g})")
    return f"{type(family).__name__} {link}".lower()


def shape_of(family: Any) -> float:
    """Returns the negative binomial's `alpha`, Tweedie's `var_power`, or otherwise 0."""
    return float(getattr(family, "alpha", getattr(family, "var_power", 0)))


def has_fixed_scale(name: str) -> bool:
    """True if the named family estimates no dispersion, as with binomial and Poisson."""
    return name.startswith(("binomial", "poisson", "negativebinomial"))


def family_named(name: str, shape: float) -> Any:
    """Builds the statsmodels GLM family for an untrusted name such as "gamma log", or returns None.

    `shape` is the negative binomial's `alpha` or Tweedie's `var_power`.
    """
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
