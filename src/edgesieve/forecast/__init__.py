"""The Bayesian model of the true Sharpe ratios, what it predicts, and the verdict."""
