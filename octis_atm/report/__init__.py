"""The HTML report, plots and exports. See docs/report.md."""
