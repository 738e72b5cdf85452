# Even coverage of the declared distributions, for a failure rate or a baseline.
name: halton
tests: 100
