"""Every rule of the product. Knows no vendor and no transport."""
