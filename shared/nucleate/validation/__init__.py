"""Validations: a frozen model, a probability sample, and the estimates that they give."""
