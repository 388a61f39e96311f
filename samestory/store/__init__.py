"""Where articles are remembered: in memory, in a file or in Redis, behind `interface.Store`."""
