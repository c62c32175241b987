"""Plots, exports and the HTML report. See docs/own-text.md."""
