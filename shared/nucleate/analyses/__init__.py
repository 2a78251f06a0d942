"""Regressions, tables, trends and comparisons that rest on validations."""
