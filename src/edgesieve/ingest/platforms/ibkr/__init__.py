"""Interactive Brokers: Flex queries, activity statements and PortfolioAnalyst reports."""
