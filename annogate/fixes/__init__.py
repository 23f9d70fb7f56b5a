"""Rewriting annotation files in place: `lint --fix`, and the steps that `merge` shares."""
