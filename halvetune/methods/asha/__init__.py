"""The rungs and defaults of Optuna's `SuccessiveHalvingPruner`."""
