"""What makes an order fire."""
