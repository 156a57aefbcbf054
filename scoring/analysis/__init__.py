"""Evaluation, controls, other estimators and simulation. Start at `evaluation.evaluate`."""
