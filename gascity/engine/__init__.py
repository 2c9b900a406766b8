"""A run's rules as a pure state machine: state and facts in, decisions out."""
