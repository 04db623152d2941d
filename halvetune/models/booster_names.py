"""The names that LightGBM and XGBoost understand. Both take any name and ignore the unknown."""

from collections.abc import Iterator, Mapping
from functools import cache

from halvetune.errors import KeyPath, Mistake
from halvetune.models.parameters import comes_from, constructor_defaults

_XGBOOST_ALIASES = {
    "eta": "learning_rate",
    "min_split_loss": "gamma",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "seed": "random_state",
    "nthread": "n_jobs",
}
# XGBoost has no list to ask for: these reach its core, but are not in its constructors.
_XGBOOST_EXTRAS = """
    aft_loss_distribution aft_loss_distribution_scale boost_from_average default_direction
    disable_default_eval_metric feature_selector huber_slope lambdarank_bias_norm
    lambdarank_normalization lambdarank_num_pair_per_sample lambdarank_pair_method
    lambdarank_score_normalization lambdarank_unbiased max_cached_hist_node ndcg_exp_gain
    normalize_type num_class num_target one_drop opt_dense_col process_type quantile_alpha
    rate_drop refresh_leaf sample_type seed_per_iteration skip_drop sparse_threshold top_k
    tweedie_variance_power updater
"""


def main_names(owner: type) -> dict[str, str]:
    """Each extra name of a booster, to the parameter that it sets. Empty for other classes."""
    if comes_from(owner, "lightgbm"):
        return _lightgbm_names()
    if comes_from(owner, "xgboost"):
        return {name: name for name in _XGBOOST_EXTRAS.split()} | _XGBOOST_ALIASES
    return {}


@cache
def _lightgbm_names() -> dict[str, str]:
    from lightgbm.basic import _ConfigAliases

    aliases = _ConfigAliases._get_all_param_aliases()
    return {alias: main for main, names in aliases.items() for alias in names}


def clashes(owner: type, given: Mapping[str, KeyPath], fixed: list[str]) -> Iterator[Mistake]:
    """The given names that another name, given or fixed, or a default would overrule."""
    mains = main_names(owner)
    taken = {mains.get(name, name): name for name in fixed}
    for name, key in given.items():
        rival = taken.setdefault(mains.get(name, name), name)
        if rival != name:
            both = f"{name} and {rival} are one parameter of {owner.__name__}"
            yield Mistake(key, f"{both}; use only one of the names")
        elif stronger := _overruling_default(owner, name, mains):
            problem = f"LightGBM ignores {name} in favour of the default of {stronger}"
            yield Mistake(key, f"{problem}; use {stronger}")


def _overruling_default(owner: type, name: str, mains: dict[str, str]) -> str | None:
    # LightGBM prefers the main name, then the shortest alias; rounds are settled before that.
    main = mains.get(name, name)
    if not comes_from(owner, "lightgbm") or main in (name, "num_iterations"):
        return None
    for other, default in constructor_defaults(owner).items():
        is_rival = default is not None and mains.get(other) == main
        if is_rival and (other == main or (len(other), other) < (len(name), name)):
            return other
    return None
