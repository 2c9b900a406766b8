"""The part of Go's text/template that prompts and templated settings use."""
