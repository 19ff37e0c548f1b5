"""Generated universes to try the product on."""
