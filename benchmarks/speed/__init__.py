"""Speed and memory beside the peers. `make bench` runs it all; `python -m benchmarks.speed --help` lists its parts."""
