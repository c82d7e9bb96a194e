"""From samples with times to steps: clocks, the sampler, and what it warns of."""
