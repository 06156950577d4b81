"""What happens to a request on its way out, and to its response on the way back."""
