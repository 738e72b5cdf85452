"""A campaign as one HTML file that needs no network."""

from anticarla_ros.findings.report.writing import reporting, write_report

__all__ = ["reporting", "write_report"]
