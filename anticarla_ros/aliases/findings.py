"""Where the released modules of `findings` are now."""

MOVED = {
    "findings.explaining.inquiry": "findings.explaining.analysis",
    "findings.explaining.knobs": "findings.explaining.parameters",
    "findings.identity": "findings.comparison",
    "findings.report.thinning": "findings.report.rows",
}
RENAMED = {"Inquiry": "FailureAnalysis", "Knob": "ReducibleParameter", "Knobs": "ReducibleParameters"}
