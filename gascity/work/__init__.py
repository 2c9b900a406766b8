"""What commands and activities both do: cook, sling, claim, close, check."""
