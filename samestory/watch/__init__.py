"""Watch rules: named conditions on what a passage says. `watcher.Watcher` tries them."""
