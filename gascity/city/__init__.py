"""A city's configuration: packs, rigs, agents, prompts and orders."""
