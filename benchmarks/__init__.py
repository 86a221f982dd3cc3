"""Each job beside its peer, in one run. `make bench` prints the table of docs/performance.md."""
